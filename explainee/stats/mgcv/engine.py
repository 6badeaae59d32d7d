"""Runs the R process, watches it, and reads what it found."""

import json
import logging
import math
import os
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path

import numpy as np

from explainee.errors import MissingExtra
from explainee.progress import Progress, silent
from explainee.stats.estimate import Estimate, FitError, TermEstimate
from explainee.stats.frame import ModelFrame
from explainee.stats.mgcv.script import r_names, script_files
from explainee.wording import counted

TIME_LIMIT = 3600.0
POLL_SECONDS = 0.5

_ENVIRONMENT = {
    # More threads barely speed up bam, and would starve a second fit.
    **dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1"),
    # mgcv comes compiled. Compiling the few functions that a fit makes would take a second, and gain nothing.
    "R_ENABLE_JIT": "0",
}

_NO_SOLUTION = (
    "mgcv found no solution: these ratings are too few, or too uniform, to tell the model's terms apart. "
    "Collect more ratings, or use the builtin engine."
)


class NoSolution(FitError):
    """R ran, and the ratings defeated it. Trying again would not help."""


def is_installed() -> bool:
    return bool(find_spec("rpy2") and (os.environ.get("R_HOME") or shutil.which("R")))


def fit_model(
    frame: ModelFrame,
    *,
    seed: int = 0,
    progress: Progress = silent,
    time_limit: float = TIME_LIMIT,
) -> Estimate:
    """mgcv starts from the same point every time, so the seed has no effect. A limit of 0 means none."""
    if not is_installed():
        raise MissingExtra(
            "The mgcv engine needs R, and Explainee's 'mgcv' extra. Install both, or use the builtin engine."
        )
    names = r_names(frame)
    grids = [
        {}
        if term.categorical
        else {names[name]: values.tolist() for name, values in frame.grid(term).items()}
        for term in frame.terms
        if not term.parametric
    ]
    with tempfile.TemporaryDirectory(prefix="explainee-mgcv-") as name:
        folder = Path(name)
        for file, content in script_files(frame).items():
            (folder / file).write_bytes(content)
        (folder / "grids.json").write_text(json.dumps(grids))
        status = _run(folder, progress, _expected_seconds(frame), time_limit or math.inf)
        if status:
            raise _failure(folder, status)
        with np.load(folder / "results.npz") as results:
            return _estimate(frame, dict(results), json.loads((folder / "versions.json").read_text()))


def _expected_seconds(frame: ModelFrame) -> float:
    """mgcv cannot tell how far it is. This rough guess only paces the progress bar."""
    return 3 + frame.size**2 * len(frame.terms) / 250_000


def _run(folder: Path, progress: Progress, expected_seconds: float, time_limit: float) -> int:
    with (
        (folder / "log.txt").open("wb") as log,
        subprocess.Popen(
            [sys.executable, "-P", Path(__file__).with_name("child.py")],
            cwd=folder,
            env=os.environ | _ENVIRONMENT | {"TMPDIR": str(folder)},
            stdin=subprocess.PIPE,  # the child ends when this closes, even if we are killed
            stdout=log,
            stderr=log,
        ) as process,
    ):
        start = time.monotonic()
        try:
            while (elapsed := time.monotonic() - start) < time_limit:
                progress(1 - math.exp(-elapsed / expected_seconds), "Fitting the model with mgcv")
                with suppress(subprocess.TimeoutExpired):
                    return process.wait(POLL_SECONDS)
        finally:
            process.kill()
    raise FitError(
        f"mgcv did not finish within the time limit of {counted(time_limit, 'second')}. "
        "Raise the limit, or use the main model or the builtin engine."
    )


def _failure(folder: Path, status: int) -> FitError:
    if status < 0:
        return FitError(
            f"The R process was killed (signal {-status}) before the fit finished, perhaps for lack of "
            "memory. The ratings are unharmed: try again, or use the builtin engine."
        )
    if (error := folder / "error.txt").exists():
        logging.getLogger(__name__).info("R stopped: %s", error.read_text(encoding="utf-8"))
        return NoSolution(_NO_SOLUTION)
    last_line = (folder / "log.txt").read_text(errors="replace").strip().rpartition("\n")[2]
    return FitError(f"R could not be started; the builtin engine needs none. The cause: {last_line}")


def _estimate(frame: ModelFrame, results: dict[str, np.ndarray], versions: dict[str, str]) -> Estimate:
    if not all(np.isfinite(values).all() for values in results.values()):
        raise NoSolution(_NO_SOLUTION)
    terms = {}
    for index, term in enumerate(frame.terms):
        first, width = int(results["first"][index]) - 1, frame.width(term)
        basis = None
        if term.kind == "linear":
            basis = frame.axes(term)[0][:, None]
        elif not term.categorical:
            basis = results[f"basis{index}"].reshape(width, -1).T
        terms[term.label] = TermEstimate(
            columns=slice(first, first + width),
            edf=float(results["edf"][index]),
            reference_df=float(results["reference_df"][index]),
            statistic=float(results["statistic"][index]),
            p_value=float(results["p_value"][index]),
            basis=basis,
        )
    return Estimate(
        coefficients=results["coefficients"],
        covariance=results["covariance"].reshape(frame.size, frame.size),
        cut_points=results["cut_points"],
        terms=terms,
        linear_predictor=results["linear_predictor"],
        converged=bool(results["converged"][0]),
        versions=versions,
        script_seconds=float(results["seconds"]),
        residual_sd=math.sqrt(results["scale"][0]) if frame.family == "continuous" else None,
    )
