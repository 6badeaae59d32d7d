"""What both fakes share: a loopback server, a record of calls and money, and injected faults."""

import json
import threading
from collections import Counter, defaultdict, deque
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit


@dataclass
class Request:
    method: str
    path: str
    query: dict
    headers: dict
    body: bytes


@dataclass
class Reply:
    status: int
    body: object
    content_type: str = "application/json"


class ContractError(Exception):
    def __init__(self, reply):
        self.reply = reply


class FakePlatform:
    """Subclasses provide `route(request) -> (operation, handler)`, and replies `throttled` and `broken`."""

    def __init__(self):
        self.calls = Counter()
        self.paid = defaultdict(list)  # worker id -> [(kind, minor units)]
        self.lock = threading.RLock()
        self._faults = defaultdict(deque)
        self._late = []
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.platform = self
        self.origin = f"http://127.0.0.1:{self._server.server_port}"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *exception):
        self._server.shutdown()
        self._server.server_close()

    def inject(self, operation, fault, when="before", times=1):
        """Spoil the next calls of an operation.

        `fault` is "timeout" (silence until the caller hangs up), "5xx", "throttle", "disconnect", or a
        function to run in place of answering. The call never takes effect if the fault comes "before", takes
        effect first if "after", and takes effect at `catch_up()` if "late". With "twice", it is repeated.
        """
        self._faults[operation].extend([(fault, when)] * times)

    def has_faults(self):
        with self.lock:
            return any(self._faults.values())

    def recover(self):
        with self.lock:
            self._faults.clear()

    def has_late_calls(self):
        with self.lock:
            return bool(self._late)

    def catch_up(self):
        with self.lock:
            while self._late:
                self._run(self._late.pop(0))

    def answer(self, request):
        """Return a reply, or the fault that takes its place."""
        with self.lock:
            try:
                operation, handler = self.route(request)
            except ContractError as error:
                return error.reply
            self.calls[operation] += 1
            if not self._faults[operation]:
                return self._run(handler)
            fault, when = self._faults[operation].popleft()
            if when == "twice":
                self._run(handler)
                return self._run(handler)
            if when == "after":
                self._run(handler)
            elif when == "late":
                self._late.append(handler)
            return {"5xx": self.broken, "throttle": self.throttled}.get(fault, fault)

    def _run(self, handler):
        try:
            result = handler()
        except ContractError as error:
            return error.reply
        return result if isinstance(result, Reply) else Reply(200, json.loads(json.dumps(result)))


class _Handler(BaseHTTPRequestHandler):
    def handle_request(self):
        address = urlsplit(self.path)
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        request = Request(self.command, address.path, dict(parse_qsl(address.query)), self.headers, body)
        reply = self.server.platform.answer(request)
        if reply == "timeout":
            self.rfile.read(1)
        elif callable(reply):
            reply()
        elif isinstance(reply, Reply):
            content = (reply.body if isinstance(reply.body, str) else json.dumps(reply.body)).encode()
            self.send_response(reply.status)
            self.send_header("Content-Type", reply.content_type)
            self.send_header("Content-Length", str(len(content)))
            self.end_headers()
            self.wfile.write(content)

    do_GET = do_POST = do_PATCH = do_DELETE = handle_request

    def log_message(self, *arguments):
        pass
