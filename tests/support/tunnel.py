"""An HTTPS proxy on loopback, and a stand-in for Tailscale's command that runs it. No real tunnel starts."""

import json
import ssl
import subprocess
import sys
from http.client import HTTPConnection
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path


def proxy(folder, port, target):
    """End TLS, and forward each request with the headers that Funnel adds."""

    class Forwarding(BaseHTTPRequestHandler):
        def forward(self):
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            added = {"X-Forwarded-For": "203.0.113.7", "X-Forwarded-Proto": "https", "Connection": "close"}
            if (folder / "dropped").exists():
                return self.send_error(502)
            server = HTTPConnection("127.0.0.1", target, timeout=30)
            try:
                server.request(self.command, self.path, body, dict(self.headers) | added)
                reply = server.getresponse()
            except OSError:
                return self.send_error(502)
            self.send_response_only(reply.status)
            for name, value in reply.getheaders():
                if name.lower() != "transfer-encoding":
                    self.send_header(name, value)
            self.end_headers()
            return self.wfile.write(reply.read())

        do_GET = do_POST = do_HEAD = forward

        def log_message(self, *arguments):
            pass

    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(folder / "certificate.pem", folder / "key.pem")
    server = ThreadingHTTPServer(("127.0.0.1", port), Forwarding)
    server.socket = context.wrap_socket(server.socket, server_side=True, do_handshake_on_connect=False)
    server.handle_error = lambda *_: None
    return server


class StandIn:
    """A folder with a certificate for localhost, and with a program called tailscale."""

    def __init__(self, folder, port):
        self.folder, self.port, self.url = folder, port, f"https://localhost:{port}"
        self.certificate = folder / "certificate.pem"
        key = ["-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:prime256v1", "-nodes", "-keyout", "key.pem"]
        name = ["-subj", "/CN=localhost", "-addext", "subjectAltName=DNS:localhost"]
        request = ["openssl", "req", "-x509", *key, *name, "-days", "2", "-out", self.certificate]
        subprocess.run(request, cwd=folder, check=True, capture_output=True)
        program = folder / "tailscale"
        program.write_text(f'#!/bin/sh\nexec "{sys.executable}" -I "{__file__}" "{folder}" {port} "$@"\n')
        program.chmod(0o755)

    def environment(self, path):
        return {"PATH": f"{self.folder}:{path}", "SSL_CERT_FILE": str(self.certificate), "NO_PROXY": "*"}

    def drop(self):
        (self.folder / "dropped").touch()

    def mend(self):
        (self.folder / "dropped").unlink()


def _act_as_tailscale(folder, port, *arguments):
    """The fields are those of `ipnstate.Status`. A real name has no port, since Funnel listens on 443."""
    if arguments == ("status", "--json"):
        state = "NeedsLogin" if (folder / "signed-out").exists() else "Running"
        own = {"DNSName": f"localhost:{port}.", "Online": not (folder / "offline").exists()}
        print(json.dumps({"BackendState": state, "Self": own}))
    else:
        command, target = arguments
        assert command == "funnel"
        proxy(folder, int(port), int(target)).serve_forever()


if __name__ == "__main__":
    _act_as_tailscale(Path(sys.argv[1]), *sys.argv[2:])
