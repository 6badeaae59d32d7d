"""Prolific's REST API, with failures sorted by whether the call may have taken effect."""

from collections.abc import Iterator
from functools import cache
from itertools import count
from typing import Any

import httpx

from recruiting.recruiters.errors import Busy, OutcomeUnknown, Refused, redact, with_backoff

NEVER_SENT = (httpx.ConnectError, httpx.ConnectTimeout, httpx.PoolTimeout, httpx.LocalProtocolError)

# Loading the certificates takes longer than most synchronisations, each of which has a client of its own.
_ssl_context = cache(httpx.create_ssl_context)


class NotFound(Refused):
    pass


class ProlificClient:
    def __init__(self, *, endpoint: str, token: str, timeout: float = 30, first_pause: float = 1) -> None:
        if not (token and token.isascii() and token.isprintable()):
            raise Refused("Prolific needs a valid PROLIFIC_API_TOKEN in the environment.")
        self._token = token
        self._first_pause = first_pause
        self._http = httpx.Client(
            base_url=endpoint,
            headers={"Authorization": f"Token {token}"},
            timeout=timeout,
            verify=_ssl_context(),
        )

    def close(self) -> None:
        self._http.close()

    def get(self, path: str, **query: Any) -> dict[str, Any]:
        return self.ask("GET", path, params=query)

    def ask(self, method: str, path: str, **request: Any) -> dict[str, Any]:
        """Make a call that changes nothing, and so may be repeated after any fault."""
        return with_backoff(
            lambda: self._document(self._request(method, path, request)),
            read_only=True,
            first_pause=self._first_pause,
        )

    def send(self, method: str, path: str, body: dict[str, Any] | None = None) -> httpx.Response:
        """Make a call that changes something. Some replies are bare text."""
        return with_backoff(
            lambda: self._request(method, path, {"json": body}),
            read_only=False,
            first_pause=self._first_pause,
        )

    def create(self, path: str, body: dict[str, Any]) -> dict[str, Any]:
        return self._document(self.send("POST", path, body))

    def rows(self, path: str, **query: Any) -> Iterator[dict[str, Any]]:
        # Pages are counted here: following the link in a reply could send the token to another host.
        for number in count(1):
            try:
                page = self.get(path, **query, page=number, page_size=100)
            except NotFound:
                if number == 1:
                    raise
                return
            yield from page["results"]
            if not ((page.get("_links") or {}).get("next") or {}).get("href"):
                return

    def _request(self, method: str, path: str, request: dict[str, Any]) -> httpx.Response:
        # `from None`: the original exceptions can quote the request's headers.
        try:
            response = self._http.request(method, path, **request)
        except NEVER_SENT:
            raise Busy("Prolific could not be reached.") from None
        except httpx.HTTPError as error:
            raise OutcomeUnknown(f"Prolific did not answer ({type(error).__name__}).") from None
        status = response.status_code
        if response.is_success:
            return response
        if status == 429:
            raise Busy("Prolific is limiting our requests.")
        if not response.is_client_error or status == 408:
            raise OutcomeUnknown(f"Prolific reported a fault of its own (HTTP {status}).")
        message = redact(f"Prolific refused: {_detail(response)} (HTTP {status})", [self._token])
        raise NotFound(message) if status == 404 else Refused(message)

    @staticmethod
    def _document(response: httpx.Response) -> dict[str, Any]:
        try:
            document = response.json()
        except ValueError:
            document = None
        if not isinstance(document, dict):
            raise OutcomeUnknown("Prolific's answer could not be read.")
        return document


def _detail(response: httpx.Response) -> str:
    try:
        return _flatten(response.json()["error"]["detail"])
    except (ValueError, KeyError, TypeError):
        return response.reason_phrase


def _flatten(detail: Any) -> str:
    if isinstance(detail, dict):
        return "; ".join(f"{field}: {_flatten(problem)}" for field, problem in detail.items())
    return " ".join(map(_flatten, detail)) if isinstance(detail, list) else str(detail)
