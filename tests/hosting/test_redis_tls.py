"""A rediss:// address is used only if its certificate is trusted and names the host."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support import needs
from tests.support.services import Redis, free_port

# The web process and the scheduler write, a worker reads, and the doctor has a client of its own.
TRY_EVERY_CLIENT = """
import json
from kombu.exceptions import OperationalError
from server.celery import app
from server.doctor import services

def outcome(connection):
    try:
        connection.ensure_connection(max_retries=0)
    except OperationalError as error:
        return str(error)
    return "connected"

connections, doctor = (app.connection_for_write(), app.connection_for_read()), services._broker()
verdict = "connected" if doctor.verdict == services.OK else doctor.detail
print(json.dumps([*map(outcome, connections), verdict]))
"""


class TlsRedis(Redis):
    """A Redis with a second port, whose self-signed certificate names 127.0.0.1 alone."""

    def prepare(self):
        self.tls_port, self.certificate, key = (
            free_port(),
            self.folder / "redis.crt",
            self.folder / "redis.key",
        )
        request = "req -x509 -newkey rsa:2048 -nodes -subj /CN=redis -addext subjectAltName=IP:127.0.0.1"
        command = ["openssl", *request.split(), "-keyout", key, "-out", self.certificate]
        subprocess.run(command, check=True, capture_output=True)
        self.options = ["--tls-port", str(self.tls_port), "--tls-auth-clients", "no"]
        self.options += ["--tls-cert-file", self.certificate, "--tls-key-file", key]


@pytest.fixture(scope="module")
def redis():
    with TlsRedis() as service:
        yield service


@needs.postgres
@pytest.mark.parametrize(
    ("host", "trusted_by", "expected"),
    [
        ("127.0.0.1", None, "self-signed certificate"),
        ("127.0.0.1", "the address", "connected"),
        ("127.0.0.1", "the system", "connected"),
        ("localhost", "the address", "Hostname mismatch"),
        ("localhost", "the system", "Hostname mismatch"),
    ],
)
def test_every_client_checks_the_certificate(redis, tmp_path, host, trusted_by, expected):
    env = {"EXPLAINEE_HOME": str(tmp_path), "REDIS_URL": f"rediss://{host}:{redis.tls_port}/0"}
    if trusted_by == "the address":
        env["REDIS_URL"] += f"?ssl_ca_certs={redis.certificate}"
    if trusted_by == "the system":
        env["SSL_CERT_FILE"] = str(redis.certificate)
    shell = [sys.executable, Path(__file__).parents[2] / "manage.py", "shell", "-v", "0"]

    outcomes = json.loads(subprocess.check_output([*shell, "-c", TRY_EVERY_CLIENT], env=os.environ | env))

    assert [expected in each for each in outcomes] == [True] * 3, outcomes
