"""R lives in a process of its own, which may be killed, cancelled or run out of time."""

import os
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import psutil
import pytest

import explainee
from explainee.perception.settings import specify
from explainee.stats import mgcv
from explainee.stats.frame import Term
from tests.support import needs
from tests.support.simulated_study import simulate_ratings

SMALL = simulate_ratings(5, 30)[["saliency", "word_length", "human_importance_rating", "worker_id"]]


def r_processes(parent=None):
    children = psutil.Process(parent).children()
    return [child for child in children if child.status() != "zombie" and "child.py" in str(child.cmdline())]


def fit(**options):
    return explainee.fit(SMALL, engine="mgcv", checks=False, **options)


@needs.mgcv
def test_of_two_fits_the_one_whose_r_is_killed_says_so_and_can_be_retried():
    killed = []

    def kill_one_when_both_run(share, activity):
        if not killed and len(running := r_processes()) == 2:
            killed.append(running[0])
            running[0].kill()

    with ThreadPoolExecutor() as pool:
        attempts = [pool.submit(fit, progress=kill_one_when_both_run), pool.submit(fit)]
    (error,) = [attempt.exception() for attempt in attempts if attempt.exception()]
    (finished,) = [attempt.result() for attempt in attempts if not attempt.exception()]
    assert isinstance(error, explainee.InputError)
    assert "The R process was killed (signal 9)" in str(error)
    assert fit().cut_points == finished.cut_points
    assert "rpy2.robjects" not in sys.modules


@needs.mgcv
def test_cancelling_ends_r():
    seen = []

    def cancel(share, activity):
        seen.extend(r_processes())
        if seen:
            raise InterruptedError

    with pytest.raises(InterruptedError):
        fit(progress=cancel)
    assert not seen[0].is_running()


@needs.mgcv
def test_the_time_limit_ends_r():
    with pytest.raises(explainee.InputError, match=r"time limit of 0\.01 seconds"):
        fit(time_limit=0.01)
    assert r_processes() == []


@needs.mgcv
def test_r_does_not_outlive_a_killed_worker(tmp_path):
    script = """
import explainee
from tests.support.simulated_study import simulate_ratings
def tell(share, activity):
    if share > 0.01:
        print(flush=True)
explainee.fit(simulate_ratings(50, 150), "interactions", progress=tell)
"""
    environment = os.environ | {"TMPDIR": str(tmp_path)}
    with subprocess.Popen([sys.executable, "-c", script], stdout=subprocess.PIPE, env=environment) as worker:
        worker.stdout.readline()
        (r,) = r_processes(worker.pid)
        worker.send_signal(signal.SIGKILL)
    try:
        psutil.wait_procs([r], timeout=20)
        assert not r.is_running() or r.status() == "zombie"
    finally:
        if r.is_running():
            r.kill()


def test_without_r_the_default_is_builtin_and_asking_for_mgcv_says_what_to_install(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.delenv("R_HOME", raising=False)
    assert not mgcv.is_installed()
    assert explainee.fit(SMALL, checks=False).engine == "builtin"
    with pytest.raises(explainee.InputError, match="needs R"):
        fit()


@needs.mgcv
def test_a_broken_r_is_not_blamed_on_the_ratings(monkeypatch, tmp_path):
    monkeypatch.setenv("R_HOME", str(tmp_path))
    with pytest.raises(explainee.InputError, match="R could not be started"):
        fit()


@needs.mgcv
def test_a_model_that_defeats_r_gives_a_plain_statement_or_the_other_engine(monkeypatch):
    specification = specify(SMALL)
    # More basis functions than there are word lengths.
    impossible = replace(specification, terms=(Term("smooth", ("word_length",), k=60),))
    real = mgcv.fit_model
    monkeypatch.setattr(mgcv, "fit_model", lambda _, **options: real(impossible, **options))
    with pytest.raises(explainee.InputError, match=r"^mgcv found no solution: .* builtin engine\.$"):
        fit()
    by_default = explainee.fit(SMALL, checks=False)
    assert by_default.engine == "builtin"
    assert "mgcv found no solution for these ratings, so the built-in engine fitted them." in by_default.notes
