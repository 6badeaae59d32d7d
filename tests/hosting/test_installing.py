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
from tests.support.tunnel import StandIn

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
    def __init__(self, folder):
        self.programs, self.work = folder / "venv" / "bin", folder / "work"
        run(sys.executable, "-m", "venv", "--without-pip", folder / "venv")
        self.env = WITHOUT_OUR_ENVIRONMENT | {"PATH": str(self.programs), "OMP_NUM_THREADS": "1"}
        self.env["EXPLAINEE_HOME"] = str(folder / "home")
        self.work.mkdir()
        for name in ("analysis", "studies", "server", "annotation"):
            (self.work / f"{name}.py").write_text(
                "raise SystemExit('The researcher’s own file was imported.')"
            )

    def pip(self, *arguments):
        run(sys.executable, "-m", "pip", "--python", self.programs / "python", *arguments)

    def install(self, requirement):
        """In place of any earlier Explainee. What it depends on is the same, and is installed only once."""
        self.pip("uninstall", "--yes", "explainee")
        # Compiling every module of SciPy and pandas would take longer than the rest together.
        self.pip("install", "--no-compile", requirement)

    def __call__(self, *arguments, program="explainee"):
        return run(self.programs / program, *arguments, cwd=self.work, env=self.env)


@pytest.fixture(scope="module")
def explainee(tmp_path_factory):
    return Installation(tmp_path_factory.mktemp("installed"))


def test_the_wheel_has_one_top_level_name(wheel):
    names = {name.partition("/")[0] for name in zipfile.ZipFile(wheel).namelist()}
    assert {name for name in names if not name.endswith(".dist-info")} == {"explainee"}


NOTEBOOK = """
import explainee

texts = [f"Review {number} is {word}" for number, word in enumerate(["good", "bad"] * 4)]
classes = ["good", "bad"] * 4
items = explainee.make_items(texts, predictions=classes, truths=sorted(classes), explanations={"llm": texts})
study = explainee.connect().create("advice", items, places=4)
study.rehearse()
study.launch()
print(len(study.ratings()), "answers")
"""


def test_from_a_wheel_the_demo_analyze_and_a_public_study_work_without_r(wheel, explainee, tmp_path):
    explainee.install(wheel)
    assert shutil.which("R", path=explainee.env["PATH"]) is None
    port, tunnel = free_port(), StandIn(tmp_path, free_port())
    printed = explainee("demo", "--no-serve", "--out", "demo", "--port", port)
    explainee("analyze", "demo/ratings.csv", "--out", "again")
    demo, again = (json.loads((explainee.work / name / "fit.json").read_text()) for name in ("demo", "again"))
    assert demo["engine"] == again["engine"] == "builtin"
    assert again["n_used"] == demo["n_used"] > 4000
    assert again["cut_points"] == pytest.approx(demo["cut_points"])

    env = explainee.env | tunnel.environment(explainee.env["PATH"])
    options = ["--port", port, "--public", "--public-port", free_port()]
    with (log := tmp_path / "log.txt").open("w") as out:
        command = list(map(str, [explainee.programs / "explainee", "serve", *options]))
        server = subprocess.Popen(command, cwd=explainee.work, env=env, stdout=out, stderr=out)
    try:
        wait_until(lambda: "Admin panel" in log.read_text() or server.poll() is not None)
        link = printed.partition("Open study:")[2].split()[0]
        with httpx.Client(base_url=f"http://127.0.0.1:{port}", follow_redirects=True, trust_env=False) as web:
            assert 'value="agree"' in web.get(link).text
            assert "runTrials" in web.get("/static/annotation/participant.js").text

            def send(path, **fields):
                web.get(path)
                return web.post(path, data=fields | {"csrfmiddlewaretoken": web.cookies["csrftoken"]}).text

            send(
                "/admin/login/", username="researcher", password=printed.partition("Password:")[2].split()[0]
            )
            assert "were saved" in send(
                "/admin/lab/", name="a lab", contact="a@example.org", retention="a year"
            )
            assert "advice.webp" in web.get("/admin/studies/study/add/").text
            assert "Making items" in web.get("/admin/manual/python.md").text
        said = explainee("-P", "-c", NOTEBOOK, program="python")
        assert ("All participants are simulated" in said, "\n0 answers" in said) == (True, True)
        link = said.partition("The study is open at ")[2].split()[0]
        assert link.startswith(tunnel.url)
        assert (
            "It is run by a lab."
            in httpx.get(link, verify=False, follow_redirects=True, trust_env=False).text
        )
        assert "note   R " in (report := explainee("doctor", "--port", port))
        assert "ok     Long jobs" in report
    finally:
        kill_tree(server)


def test_from_a_git_address_the_demo_works(repository, explainee, tmp_path):
    explainee.install(f"git+{repository.as_uri()}")
    explainee.env["EXPLAINEE_HOME"] = str(tmp_path / "home")
    assert "Open study:" in explainee("demo", "--no-serve", "--out", tmp_path / "demo")
    assert "<html" in (tmp_path / "demo" / "report.html").read_text()
