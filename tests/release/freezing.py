"""Freezes the installation that a release's make.py has filled, and records what it answers.

This module runs with that release's code, so it uses only what every frozen release has.
"""

import atexit
import itertools
import json
import lzma
import os
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing, contextmanager
from datetime import UTC, datetime, timedelta
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp

import django
from django.conf import settings
from django.core.management import call_command
from django.db import connection
from django.utils import timezone

from tests.release import pages
from tests.release.records import SECRET_KEY
from tests.support.services import Postgres

DESIGN = ("title", "template", "kind", "language", "places", "conditions", "within_subjects")


class Recorder:
    def __init__(self, release):
        """Set up Django on an empty installation. Models can be imported only after this."""
        self.release, self.home = release, Path(mkdtemp())
        atexit.register(shutil.rmtree, self.home)
        compare = ["git", "diff", "--quiet", release.commit, "--", ":!tests/release"]
        if subprocess.run(compare, cwd=release.folder.parents[2]).returncode:
            raise SystemExit(f"This checkout's code is not that of {release.commit}.")
        # A scripted clock in the past, so that every seat has been idle for long whenever the tests run.
        ticks = itertools.count()
        timezone.now = lambda: (
            datetime(2024, 3, 4, 9, tzinfo=UTC) + next(ticks) * timedelta(milliseconds=250.001)
        )
        os.environ |= {
            "DJANGO_SETTINGS_MODULE": "server.settings",
            "EXPLAINEE_HOME": str(self.home),
            "EXPLAINEE_SECRET_KEY": SECRET_KEY,
            "DATABASE_URL": "",
            "REDIS_URL": "",
        }
        django.setup()
        settings.ALLOWED_HOSTS.append("testserver")
        call_command("migrate", verbosity=0)

    def write(self, name, content):
        path = self.release.folder / name
        path.parent.mkdir(exist_ok=True)
        if path.suffix == ".xz":
            content = lzma.compress(content, preset=6 | lzma.PRESET_EXTREME)
        path.write_bytes(content)

    def record(self, name, value):
        self.write(f"{name}.json.xz", json.dumps(value, indent=1, ensure_ascii=False).encode())

    def freeze_databases(self):
        from server.backups.writing import write_backup
        from tests.release.installation import Installation

        with (self.release.folder / "backup.zip").open("wb") as file:
            write_backup(file, lambda *_: None)
        connection.close()
        with closing(sqlite3.connect(self.home / "explainee.sqlite3")) as database:
            database.execute("VACUUM")
        self.write("explainee.sqlite3.xz", (self.home / "explainee.sqlite3").read_bytes())
        with Postgres() as postgres, TemporaryDirectory() as folder:
            url = postgres.new_database()
            Installation(self.release, Path(folder), url).restore()
            dump = subprocess.check_output(["pg_dump", "--no-owner", "--no-privileges", url])
        self.write("postgresql.sql.xz", dump)

    def record_answers(self, lab, addresses, admin_pages, study_pages, uncompressed_studies=()):
        """Record what the frozen installation answers, and return its tables by their addresses.

        `lab` has the `studies` and the participants who `stopped`, both by name. Of `study_pages`, those are
        recorded that their study has.
        """
        with self._opened("restore") as site:
            restored = site.read(addresses)
        with self._opened("upgrade_in_place") as site:
            answers = site.read(addresses)
            assert (restored["resources"], restored["files"]) == (answers["resources"], answers["files"])
            changed = {
                path: text for path, text in restored["tables"].items() if text != answers["tables"][path]
            }
            for path in admin_pages:
                site.get(path)
            opening = admin_pages + [path for path in study_pages if site.panel.get(path).status_code == 200]
            more = {"tables_after_restore": changed, "admin_pages": opening, "routes": site.routes()}
            self.record("answers/installation", answers | more)
            self._record_stopped(site, lab.stopped)
            self._record_study_files(site, lab.studies, uncompressed_studies)
        return answers["tables"]

    def record_calls(self):
        with TemporaryDirectory() as folder:
            script = [sys.executable, "-m", "tests.release.documented_calls", self.release.commit, folder]
            self.record("answers/calls", json.loads(subprocess.check_output(script)))

    @contextmanager
    def _opened(self, how):
        from tests.release.installation import Installation

        with TemporaryDirectory() as folder:
            site = Installation(self.release, Path(folder))
            getattr(site, how)()
            with site.serving():
                yield site

    def _record_stopped(self, site, addresses):
        stopped = {}
        for name, address in addresses.items():
            before, visit = site.trials(address), site.go_on(address)
            stopped[name] = {"address": address, "trials_before": before, "code": visit.code}
            stopped[name] |= vars(visit) | {"pages": _steps_of(visit)}
        self.record("answers/stopped", stopped)

    def _record_study_files(self, site, studies, uncompressed):
        files, imports = {}, {}
        for name, study in studies.items():
            content = site.get(f"/api/v1/studies/{study.pk}/exports/study.json").content
            draft = site.import_study(content)
            imports[name] = {"id": study.pk, "draft": {key: draft[key] for key in DESIGN}, "visit": None}
            if study.items.exists():
                visit = site.first_visit(draft)
                imports[name]["visit"] = {"pages": _steps_of(visit), "trial_count": len(visit.trials)}
            if name in uncompressed:
                self.write(f"studies/{name}.json", content)
            else:
                files[name] = content.decode()
        self.record("studies/others", files)
        self.record("answers/imports", imports)


def _steps_of(visit):
    def passages(page):
        return [pages.text_of(part) for part in page.select(".prose, .sheet-end > p:not(.code)")]

    return [{"step": pages.step_of(page), "passages": passages(page)} for page in visit.pages]
