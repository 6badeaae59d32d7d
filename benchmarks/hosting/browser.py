"""A scripted participant. The client shares the server's cores, so it is as light as Python's can be."""

import json
import random
import time
from collections.abc import Callable
from http.client import HTTPConnection
from urllib.parse import urlencode, urlsplit


class Browser:
    """One kept-alive connection. It never retries: any failure ends the benchmark."""

    def __init__(self, port: int, headers: dict[str, str] | None = None, timeout: float = 600) -> None:
        self.connection, self.headers = HTTPConnection("127.0.0.1", port, timeout=timeout), headers or {}
        self.path = ""

    def open(
        self, path: str, *, form: dict | None = None, document: dict | None = None, method: str = "POST"
    ) -> bytes:
        """Follows redirects, and remembers where they led."""
        body, kind = None, {}
        if form is not None:
            body, kind = urlencode(form).encode(), {"Content-Type": "application/x-www-form-urlencoded"}
        if document is not None:
            body, kind = json.dumps(document).encode(), {"Content-Type": "application/json"}
        self.connection.request("GET" if body is None else method, path, body, self.headers | kind)
        response = self.connection.getresponse()
        content, self.path = response.read(), path
        if response.status >= 400:
            raise RuntimeError(f"status {response.status}")
        location = response.getheader("Location")
        return self.open(urlsplit(location).path) if location else content


def take_study(browser: Browser, key: str, number: int, think: Callable[[], None]) -> list[float]:
    """From the link to the completion code. Returns the seconds that each answer took to be stored."""
    browser.open(f"/join/{key}/?id=scripted-{number}")
    page, chance, waits = browser.path, random.Random(number), []
    for step in ("agree", "start"):
        think()
        browser.open(page, form={"step": step, "version": 1})
    answers, position = f"/api/v1/participation/{page.split('/')[2]}/answers/", 0
    while position is not None:
        think()
        answer = {"position": position, "answer": {"rating": chance.randint(1, 7)}, "time_ms": 4000}
        start = time.perf_counter()
        position = json.loads(browser.open(answers, document=answer))["position"]
        waits.append(time.perf_counter() - start)
    browser.open(page)
    return waits
