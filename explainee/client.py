"""`explainee.connect`: making, launching and reading studies from a notebook, through the server's API."""

import io
import sys
import time
import warnings
from collections.abc import Iterable
from dataclasses import dataclass
from decimal import Decimal
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

import httpx

from explainee.errors import InputError, InputNote
from explainee.home import running_server

if TYPE_CHECKING:
    import pandas as pd

    from explainee.items.making import Items

AMOUNTS = ("reward", "screen_out_reward", "right_answer_bonus", "top_up_budget")
SECONDS_BETWEEN_LOOKS = 0.5


def connect(url: str | None = None, *, token: str | None = None) -> "Server":
    """Connect to a running Explainee.

    Args:
        url: The address of a server. Without it, this finds the one that runs on this machine, and acts as
            its first researcher.
        token: With `url`, your token from the panel's page “API token”.

    Returns:
        The server, whose `create` makes a study.

    Example:
        >>> items = explainee.make_items(["Why is ice slippery?"], explanations={"llm": ["It is wet."]})
        >>> study = explainee.connect().create("explanation-rating", items, places=10)
        >>> len(study.ratings())
        0
    """
    if url is None:
        local = running_server()
        return Server(local.url, token or local.token)
    if not token:
        raise InputError(
            "Give your token too, as in connect(url, token=...). The panel's page API token makes one."
        )
    return Server(url.rstrip("/").removesuffix("/admin"), token)


class Server:
    """The result of `explainee.connect`."""

    def __init__(self, url: str, token: str) -> None:
        parts = urlsplit(url)
        is_local = parts.hostname in ("127.0.0.1", "localhost", "::1")
        if parts.scheme != "https" and not (is_local and parts.scheme == "http"):
            raise InputError("The address must begin with https://, so that nobody can read your token.")
        self.url = url
        self._http = httpx.Client(
            base_url=f"{url}/api/v1/",
            headers={"Authorization": f"Token {token.strip()}"},
            timeout=httpx.Timeout(300, connect=10),
            # A proxy from the environment has no business with this machine's own server.
            trust_env=parts.scheme == "https",
        )
        self._call("HEAD", "studies/")

    def create(self, template: str, items: "Items", **choices: Any) -> "Study":
        """Return a new draft with these items, in which each of their explanations is a condition.

        Args:
            template: The name of a template, such as "advice". The panel's page New study shows them all.
            items: What `explainee.make_items` returned.
            choices: Fields of the study file, such as title, places, language or within_subjects.
        """
        if not hasattr(items, "json_lines"):
            raise InputError("Give the items as explainee.make_items returns them.")
        first = {name: choices.pop(name) for name in ("title", "language") if name in choices}
        study = Study(self, self._call("POST", "studies/", json={"template": template, **first}).json()["id"])
        try:
            upload = {"content": items.json_lines.encode(), "params": {"name": "notebook.jsonl"}}
            draft = study._call("POST", "items/", **upload).json()
            for name, content in items.pictures.items():
                study._call("PUT", f"pictures/{name}", content=content)
            if choices:
                study._call("PATCH", "design/", json=choices)
        except InputError:
            study._call("DELETE", "")
            raise
        _note(draft["notes"])
        return study

    def study(self, number: int) -> "Study":
        """Return a study that exists. Its number is its `id`, and stands in its address in the panel."""
        return Study(self, self._call("GET", f"studies/{int(number)}/").json()["id"])

    def _call(self, method: str, path: str, **content: Any) -> httpx.Response:
        try:
            while (reply := self._http.request(method, path, **content)).status_code == 429:
                time.sleep(float(reply.headers.get("Retry-After", 1)))
        except httpx.HTTPError as error:
            raise InputError(f"{self.url} does not answer ({error}). Is Explainee running there?") from None
        if reply.status_code == 401:
            raise InputError(
                f"{self.url} does not take this token. If the server has been restarted or the token "
                "replaced, call explainee.connect again."
            )
        if not reply.is_success:
            raise InputError(_reason(reply))
        return reply

    def _finished(self, job: dict[str, Any]) -> dict[str, Any]:
        while job["state"] in ("queued", "running"):
            time.sleep(SECONDS_BETWEEN_LOOKS)
            job = self._call("GET", f"jobs/{job['id']}/").json()
        if job["state"] != "finished":
            raise InputError(f"{job['title']}: {job['error'] or 'it was cancelled.'}")
        return job

    def __repr__(self) -> str:
        return f"<Explainee at {self.url}>"


@dataclass(frozen=True, repr=False)
class Report:
    """A study's report. It shows itself in a notebook, and prints as its main findings."""

    html: str
    findings: list[str]

    def save(self, path: str | PathLike[str]) -> None:
        """Write it as an .html file."""
        from explainee.files import write_files

        write_files(Path(path).parent, {Path(path).name: self.html})

    def __repr__(self) -> str:
        return "\n".join(self.findings)

    def _repr_html_(self) -> str:
        from explainee.report.page import in_a_notebook

        return in_a_notebook(self.html)


@dataclass(frozen=True, repr=False)
class Study:
    """A study on a server. Whatever these methods leave out is done in the panel, at `panel`."""

    server: Server
    id: int

    @property
    def panel(self) -> str:
        """The address of the study's pages in the admin panel."""
        return f"{self.server.url}/admin/studies/study/{self.id}/overview"

    @property
    def link(self) -> str:
        """The address for participants, which works once the study is launched."""
        return self._call("GET", "").json()["link"]

    def rehearse(self, participants: int | None = None) -> None:
        """Send simulated participants through a copy of the study, and show the copy's report.

        By default there are as many as the study has places. Nobody is recruited or paid.
        """
        asked = {} if participants is None else {"participants": participants}
        job = self.server._finished(self._call("POST", "rehearse/", json=asked).json())
        # The built-in engine takes seconds where mgcv takes minutes.
        _show(Study(self.server, job["study"])._analysed(engine="builtin"))

    def recruit(self, route: str, **settings: Any) -> None:
        """Choose how the study finds and pays its participants. Without this, it has a plain link and no pay.

        Args:
            route: "link", "prolific", "prolific_link", "sona" or "mturk".
            settings: Those of the panel's page Recruiting, such as description, minutes, currency and
                countries. The amounts reward, screen_out_reward, right_answer_bonus and top_up_budget are
                written as people write them, such as 2.50.
        """
        amounts = {name: _in_minor_units(settings[name], name) for name in AMOUNTS if name in settings}
        self._call("PATCH", "recruiting/", json={"route": route, **settings, **amounts})

    def launch(self, confirm_total: float | None = None) -> None:
        """Freeze the draft, and open it to participants.

        A launch that spends money is refused, with an account of its cost, until `confirm_total` repeats the
        most that it can spend, such as 126.50.
        """
        check = self._call("GET", "launch/").json()
        if check["problems"]:
            raise InputError(" ".join([*check["problems"], f"The study is at {self.panel}"]))
        total = check["total"]
        if total is not None and (
            confirm_total is None or _in_minor_units(confirm_total, "The total") != total
        ):
            facts = [f"{name}: {fact}" for name, fact in check["facts"].items()]
            advice = f"Nothing was launched. To spend this, call launch(confirm_total={total / 100:.2f})."
            raise InputError("\n".join(["This launch spends money.", *facts, *check["warnings"], advice]))
        self._call("POST", "launch/", json={} if total is None else {"confirmed_total": total})
        _note(check["warnings"])
        print("The study is open." if total is not None else f"The study is open at {self.link}")

    def ratings(self) -> "pd.DataFrame":
        """Return the answers so far, as ratings.csv has them: one row for each trial of the task.

        People who were excluded or have not finished are in it, with their `exclusion_reason`.
        """
        import pandas as pd

        from explainee.files.output import unescaped

        content = self._call("GET", "exports/ratings.csv").content
        # A class may well be called None or NA.
        frame = pd.read_csv(io.BytesIO(content), keep_default_na=False, na_values=[""], low_memory=False)
        return frame.map(lambda cell: unescaped(cell) if isinstance(cell, str) else cell)

    def report(self) -> Report:
        """Analyse the answers so far, and return the report. The panel keeps it under Results."""
        return self._analysed()

    def _analysed(self, **options: Any) -> Report:
        job = self.server._finished(self._call("POST", "fits/", json=options).json())
        html = self.server._call("GET", f"jobs/{job['id']}/files/report.html").text
        findings = job["result"]["answer"][: job["result"]["sentences_on_first_screen"]]
        is_simulated = self._call("GET", "").json()["simulated"]
        mark = ["All participants are simulated. Nothing here is about people."] if is_simulated else []
        return Report(html, [*mark, *findings, f"The whole report is under Results at {self.panel}"])

    def _call(self, method: str, path: str, **content: Any) -> httpx.Response:
        return self.server._call(method, f"studies/{self.id}/{path}", **content)

    def __repr__(self) -> str:
        return f"<Study {self.id} at {self.panel}>"


def _in_minor_units(amount: Any, name: str) -> int:
    try:
        minor = round(Decimal(str(amount)) * 100, 6)
        if minor == int(minor):
            return int(minor)
    except (ArithmeticError, ValueError):
        pass
    raise InputError(f"{name} must be an amount such as 2.50, with at most two decimals, and not {amount!r}.")


def _reason(reply: httpx.Response) -> str:
    if reply.status_code < 500 and reply.content and "json" in reply.headers.get("Content-Type", ""):
        reasons = reply.json()
        return reasons.get("detail") or " ".join(f"{name}: {each[0]}" for name, each in reasons.items())
    return (
        f"{reply.url} answers with status {reply.status_code}. Check that this is the address of Explainee's "
        "panel, and look at the server's log."
    )


def _note(notes: Iterable[str]) -> None:
    for note in notes:
        warnings.warn(note, InputNote, stacklevel=3)


def _show(report: Report) -> None:
    """In a notebook, as a page. Elsewhere, as text."""
    display = getattr(sys.modules.get("IPython.display"), "display", print)
    display(report)
