"""A frozen installation, opened as a researcher and a participant would: by commands and over HTTP."""

import hashlib
import json
import os
import sqlite3
import subprocess
import sys
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import httpx

from tests.release import pages
from tests.release.records import API_TOKEN, PASSWORD, SECRET_KEY, USERNAME
from tests.support.commands import explainee
from tests.support.live import Server
from tests.support.services import kill_tree, wait_until

PUBLIC_URL = "http://studies.example.org"

TRIALS = """
    SELECT t.position, i.name, t.condition, t.display_index, t.shown, t.answer, t.comment, t.time_ms
    FROM annotation_trial t
    LEFT JOIN studies_item i ON i.id = t.item_id
    JOIN studies_participant p ON p.id = t.participant_id
    WHERE p.pseudonym = %s ORDER BY t.position
"""


def trials_of(cursor, pseudonym, placeholder="%s"):
    cursor.execute(TRIALS.replace("%s", placeholder), [pseudonym])
    names = ("position", "item", "condition", "display_index", "shown", "answer", "comment", "time_ms")
    trials = [dict(zip(names, row, strict=True)) for row in cursor.fetchall()]
    for trial in trials:
        for name in ("shown", "answer"):
            if isinstance(trial[name], str):
                trial[name] = json.loads(trial[name])
    return trials


@dataclass
class Visit:
    pages: list
    screens: list
    """What each trial showed."""
    pictures: list
    """The hashes of the pictures in the instructions."""
    trials: list
    """The participant's rows afterwards."""

    @property
    def code(self):
        code = self.pages[-1].select_one("#completion-code")
        return code and code.text


class Installation:
    def __init__(self, release, folder, database_url=""):
        self.release, self.folder, self.database_url = release, folder, database_url
        # With no key given, the one in the folder is used, which a restore puts there.
        settings = {"EXPLAINEE_SECRET_KEY": "", "EXPLAINEE_PUBLIC_URL": PUBLIC_URL}
        self.server = Server(folder, settings | {"DATABASE_URL": database_url})

    def command(self, *arguments):
        result = explainee(*arguments, env=self.server.env)
        assert result.returncode == 0, result.stdout + result.stderr
        return result.stdout

    def upgrade_in_place(self):
        (self.folder / "secret-key").write_text(SECRET_KEY)
        if self.database_url:
            load = ["psql", "--no-psqlrc", "--set=ON_ERROR_STOP=1", "--single-transaction", self.database_url]
            dump = self.release.read("postgresql.sql")
            subprocess.run(load, input=dump, check=True, stdout=subprocess.DEVNULL)
        else:
            (self.folder / "explainee.sqlite3").write_bytes(self.release.read("explainee.sqlite3"))
        self.command("migrate")

    def restore(self):
        self.command("restore", self.release.folder / "backup.zip")

    def run_queued_jobs(self):
        """Do the workers' part, and return when no job is left."""
        code = "from tests.support.studies import run_queued_jobs; run_queued_jobs()"
        command = [sys.executable, Path(__file__).parents[2] / "manage.py", "shell", "-c", code]
        subprocess.run(command, env=os.environ | self.server.env, check=True, stdout=subprocess.DEVNULL)

    @contextmanager
    def serving(self):
        """The web server alone. Without a scheduler, nothing changes unless a request changes it."""
        process = self.server.spawn("web", "--bind", f"127.0.0.1:{self.server.port}", "--processes", 1)
        try:
            with self.browser() as self.api, self.browser() as self.panel:
                wait_until(lambda: self._is_up() or process.poll() is not None, what="the web server")
                assert process.poll() is None, self.server.log.read_text()
                self.api.headers["Authorization"] = f"Token {API_TOKEN}"
                self._log_in()
                yield self
        finally:
            kill_tree(process)

    def browser(self):
        return httpx.Client(base_url=self.server.url, trust_env=False, verify=False, timeout=120)

    def _is_up(self):
        with suppress(httpx.TransportError):
            return self.api.get("/health/").is_success

    def _log_in(self):
        self.panel.get("/admin/login/")
        form = {"username": USERNAME, "password": PASSWORD}
        form["csrfmiddlewaretoken"] = self.panel.cookies["csrftoken"]
        assert self.panel.post("/admin/login/", data=form).is_redirect

    def get(self, path):
        client = self.api if path.startswith("/api/") else self.panel
        return client.get(path).raise_for_status()

    def post(self, path, **content):
        response = self.api.post(path, **content)
        assert response.is_success, response.text
        return response.json()

    def routes(self):
        paths = self.get("/api/v1/schema/").json()["paths"]
        return {path: dict.fromkeys(methods, True) for path, methods in paths.items()}

    def read(self, addresses):
        """What these addresses give: JSON for a resource, the text of a table, the hash of a file."""
        return {
            "resources": {path: self.get(path).json() for path in addresses["resources"]},
            "tables": {path: self.get(path).content.decode() for path in addresses["tables"]},
            "files": {
                path: hashlib.sha256(self.get(path).content).hexdigest() for path in addresses["files"]
            },
        }

    @contextmanager
    def cursor(self):
        """Open the database. Yields a cursor, and the way in which its queries write a parameter."""
        if not self.database_url:
            with closing(sqlite3.connect(self.folder / "explainee.sqlite3")) as connection:
                yield connection.cursor(), "?"
            return
        import psycopg2

        with closing(psycopg2.connect(self.database_url)) as connection:
            yield connection.cursor(), "%s"

    def trials(self, address):
        """The rows of the participant whose page has this address."""
        with self.cursor() as (cursor, placeholder):
            return trials_of(cursor, _token_in(address).partition(".")[0], placeholder)

    def pseudonym_of(self, study, platform_id):
        query = "SELECT pseudonym FROM studies_participant WHERE study_id = %s AND platform_id = %s"
        with self.cursor() as (cursor, placeholder):
            cursor.execute(query.replace("%s", placeholder), [study, platform_id])
            return cursor.fetchone()[0]

    def import_study(self, content):
        headers = {"Content-Type": "application/json"}
        return self.post("/api/v1/studies/import/", content=content, headers=headers)

    def first_visit(self, study):
        """Launch a draft, and take its first participant from the link to the end."""
        launched = self.post(f"/api/v1/studies/{study['id']}/launch/", json={})
        with self.browser() as browser:
            address = browser.get(launched["link"].removeprefix(PUBLIC_URL)).headers["Location"]
        return self.go_on(address)

    def go_on(self, address):
        """Take a participant to their last page, and return what they saw and what was stored."""
        seen, screens, pictures = [], [], []
        with self.browser() as browser:
            while len(seen) < 20:
                page = pages.parsed(browser.get(address).raise_for_status().text)
                seen.append(page)
                pictures += _pictures_in(browser, page.select(".prose img"))
                step = pages.step_of(page)
                if step == "end":
                    return Visit(seen, screens, pictures, self.trials(address))
                if step == "trials":
                    screens += _answer_the_rest(browser, address)
                else:
                    assert browser.post(address, data=_form_for(step, page)).is_redirect
        raise AssertionError(f"The participant is stuck at the step {step}.")


def _token_in(address):
    return address.split("/")[2]


def _form_for(step, page):
    if step == "consent":
        return {"step": "agree", "version": page.select_one("input[name=version]")["value"]}
    if step == "screen":
        return {"step": "screen", "width": 1280, "digit": pages.read_plates(page)}
    number = page.select_one("input[name=page]")
    return {"step": "start", "page": number["value"] if number else 0}


def _pictures_in(browser, images):
    return [
        hashlib.sha256(browser.get(each["src"]).raise_for_status().content).hexdigest() for each in images
    ]


def _answer_the_rest(browser, address):
    api = f"/api/v1/participation/{_token_in(address)}/answers/"
    screens = []
    waiting = browser.get(api).raise_for_status().json()
    while (position := waiting["position"]) is not None:
        trial = pages.read_trial(waiting["html"])
        pictures = _pictures_in(browser, pages.parsed(waiting["html"]).select("img"))
        screens.append({"position": position, "pictures": pictures} | trial)
        reply = {"position": position, "answer": pages.scripted_answer(trial, position), "time_ms": 4000}
        waiting = browser.post(api, json=reply).raise_for_status().json()
        assert waiting["position"] != position, "The answer was not stored."
    return screens
