import re
import socket

import pytest

from server.doctor import parts, services
from server.doctor.findings import Verdict
from studies.models import Job
from tests.support.commands import explainee

SECRET = "Wq7-never-printed"


def verdicts(result):
    return {subject: verdict for verdict, subject in re.findall(r"^(\w+) +(.+?)  ", result.stdout, re.M)}


@pytest.fixture
def dead_port():
    """Ours for the length of the test, and not listening."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield held.getsockname()[1]


def test_a_running_server_is_found_sound(live):
    credentials = {"PROLIFIC_API_TOKEN": SECRET, "PROLIFIC_WORKSPACE_ID": "workspace"}
    result = explainee("doctor", env=live.env | credentials)
    assert result.returncode == 0, result.stdout + result.stderr
    found = verdicts(result)
    sound = ["Folder", "Database", "Broker", "Web server", "Short jobs", "Long jobs", "Scheduler", "Prolific"]
    assert {subject: found[subject] for subject in sound} == dict.fromkeys(sound, "ok")
    assert (found["HTTPS"], "MTurk" in found) == ("note", False)
    assert SECRET not in result.stdout + result.stderr
    assert not Job.objects.filter(title="Doctor's probe").exists()


def test_each_fault_has_a_hint_and_no_password_is_printed(tmp_path, dead_port):
    result = explainee(
        "doctor",
        env={
            "EXPLAINEE_HOME": str(tmp_path),
            "EXPLAINEE_SECRET_KEY": SECRET,
            "EXPLAINEE_PUBLIC_URL": f"https://127.0.0.1:{dead_port}",
            "DATABASE_URL": f"postgres://explainee:{SECRET}@127.0.0.1:{dead_port}/explainee",
            "REDIS_URL": f"redis://:{SECRET}@127.0.0.1:{dead_port}/0",
            "NO_PROXY": "127.0.0.1",
        },
    )
    faults = [subject for subject, verdict in verdicts(result).items() if verdict == "FAULT"]
    assert (result.returncode, faults) == (1, ["Database", "Broker", "Secret key", "Web server"])
    assert not re.search(r"^(FAULT|note).*\n(?! {23}\w)", result.stdout, re.M)
    assert SECRET not in result.stdout + result.stderr


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("DATABASE_URL", f"postgres://explainee:{SECRET}/1@127.0.0.1/explainee"),
        ("REDIS_URL", f":{SECRET}@127.0.0.1"),
        ("EXPLAINEE_PUBLIC_URL", "studies.example.org"),
        ("EXPLAINEE_TIME_ZONE", "Berlin"),
    ],
)
def test_a_malformed_setting_is_named_and_not_quoted(tmp_path, dead_port, name, value):
    result = explainee("doctor", "--port", dead_port, env={"EXPLAINEE_HOME": str(tmp_path), name: value})
    assert (result.returncode, verdicts(result), result.stderr) == (1, {"Settings": "FAULT"}, "")
    assert f"{name} must" in result.stdout and SECRET not in result.stdout


def test_a_busy_queue_is_told_from_one_without_a_worker(db, monkeypatch):
    monkeypatch.setattr(services, "SECONDS_FOR_WORKERS", 0)
    Job.objects.create(kind="report", title="A long fit", state=Job.State.RUNNING)
    found = {finding.subject: finding.verdict for finding in services._workers()}
    assert found == {"Short jobs": Verdict.FAULT, "Long jobs": Verdict.NOTE}


def test_mturks_sandbox_is_told_by_the_endpoint(settings, monkeypatch):
    for name in ("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY"):
        monkeypatch.setenv(name, "dummy")
    assert "the sandbox" in parts._mturk().detail
    settings.MTURK_ENDPOINT = settings.MTURK_ENDPOINT.replace("-sandbox", "")
    assert "real money" in parts._mturk().detail
