"""Explainee as pip installs it: from a wheel and from git, with no R, beside a researcher's own modules."""

import json
import os
import shutil
import subprocess
import sys
import zipfile

import httpx
import pytest

from tests.hosting.deployment import ROOT
from tests.support.services import free_port, kill_tree, wait_until

WITHOUT_OUR_ENVIRONMENT = {
    name: value
    for name, value in os.environ.items()
    if not name.startswith(("PYTHON", "R_", "DJANGO_", "EXPLAINEE_", "CONDA_", "GIT_"))
}


def run(*command, cwd=None, env=WITHOUT_OUR_ENVIRONMENT):
    result = subprocess.run(list(map(str, command)), cwd=cwd, env=env, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """The working tree as a commit, so that changes that are not committed yet are tested too."""
    folder = tmp_path_factory.mktemp("repository")
    shutil.copytree(ROOT, folder, dirs_exist_ok=True, ignore=shutil.ignore_patterns(".*", "__pycache__"))
    run("git", "init", cwd=folder)
    run("git", "add", ".", cwd=folder)
    author = ["-c", "user.name=Test", "-c", "user.email=test@example.org", "-c", "commit.gpgsign=false"]
    run("git", *author, "commit", "--no-verify", "--message", "Test", cwd=folder)
    return folder


@pytest.fixture(scope="module")
def wheel(repository, tmp_path_factory):
    run(
        sys.executable,
        "-m",
        "pip",
        "wheel",
        "--no-deps",
        repository,
        cwd=(out := tmp_path_factory.mktemp("wheel")),
    )
    return next(out.glob("explainee-*.whl"))


class Installation:
    def __init__(self, requirement, folder):
        programs, self.work = folder / "venv" / "bin", folder / "work"
        run(sys.executable, "-m", "venv", "--without-pip", folder / "venv")
        # Compiling every module of SciPy and pandas would take longer than the rest together.
        run(
            sys.executable,
            "-m",
            "pip",
            "--python",
            programs / "python",
            "install",
            "--no-compile",
            requirement,
        )
        self.program = programs / "explainee"
        self.env = WITHOUT_OUR_ENVIRONMENT | {"PATH": str(programs), "EXPLAINEE_HOME": str(folder / "home")}
        self.work.mkdir()
        for name in ("analysis", "studies", "server", "annotation"):
            (self.work / f"{name}.py").write_text(
                "raise SystemExit('The researcher’s own file was imported.')"
            )

    def __call__(self, *arguments):
        return run(self.program, *arguments, cwd=self.work, env=self.env)


def test_the_wheel_has_one_top_level_name(wheel):
    names = {name.partition("/")[0] for name in zipfile.ZipFile(wheel).namelist()}
    assert {name for name in names if not name.endswith(".dist-info")} == {"explainee"}


def test_from_a_wheel_the_demo_analyze_and_serve_work_without_r(wheel, tmp_path):
    explainee = Installation(wheel, tmp_path)
    assert shutil.which("R", path=explainee.env["PATH"]) is None
    port = free_port()
    printed = explainee("demo", "--no-serve", "--out", "demo", "--port", port)
    explainee("analyze", "demo/ratings.csv", "--out", "again")
    demo, again = (json.loads((explainee.work / name / "fit.json").read_text()) for name in ("demo", "again"))
    assert demo["engine"] == again["engine"] == "builtin"
    assert again["n_used"] == demo["n_used"] > 4000
    assert again["cut_points"] == pytest.approx(demo["cut_points"])

    with (log := tmp_path / "log.txt").open("w") as out:
        command = [explainee.program, "serve", "--port", str(port)]
        server = subprocess.Popen(command, cwd=explainee.work, env=explainee.env, stdout=out, stderr=out)
    try:
        wait_until(lambda: "Admin panel" in log.read_text() or server.poll() is not None)
        link = printed.partition("Open study:")[2].split()[0]
        with httpx.Client(base_url=f"http://127.0.0.1:{port}", follow_redirects=True, trust_env=False) as web:
            assert 'value="agree"' in web.get(link).text
            assert "runTrials" in web.get("/static/annotation/participant.js").text
        assert "note   R " in (report := explainee("doctor", "--port", port))
        assert "ok     Long jobs" in report
    finally:
        kill_tree(server)


def test_from_a_git_address_the_demo_works(repository, tmp_path):
    explainee = Installation(f"git+{repository.as_uri()}", tmp_path)
    assert "Open study:" in explainee("demo", "--no-serve", "--out", "demo")
    assert "<html" in (explainee.work / "demo" / "report.html").read_text()
