"""The time and memory of `explainee justify`, beside the last release.

./run python benchmarks/justify.py
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

from explainee.narrative.classifiers.fitting import fit_logistic, fit_trees
from explainee.narrative.glossary import read_glossary
from explainee.narrative.stocks.example import GLOSSARY

ROOT = Path(__file__).resolve().parents[1]
RELEASE = "fbc1fe2"
SIZES = (2_000,)
# A child's peak memory starts from its parent's, so a small process in between does the measuring.
MEASURE = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True, capture_output=True)
usage = resource.getrusage(resource.RUSAGE_CHILDREN)
print(usage.ru_utime + usage.ru_stime, usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10))
"""


def cost(rows: pd.DataFrame, model: Path, code: Path) -> np.ndarray:
    """CPU seconds and peak megabytes of the whole command: the least of three runs."""
    folder = model.parent
    rows.round(6).to_csv(folder / "rows.csv", index=False)
    options = ["--model", model.name, "--glossary", str(GLOSSARY), "--out", "out.jsonl"]
    justify = [sys.executable, "-m", "explainee", "justify", "rows.csv", *options]
    single = os.environ | {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1", "PYTHONPATH": str(code)}
    command = [sys.executable, "-c", MEASURE, *justify]
    runs = [subprocess.check_output(command, cwd=folder, env=single, text=True).split() for _ in range(3)]
    assert len((folder / "out.jsonl").read_text().splitlines()) == len(rows)
    return np.array(runs, dtype=float).min(axis=0)


def main() -> None:
    random = np.random.default_rng(0)
    features = [entry.feature for entry in read_glossary(GLOSSARY).entries]
    rows = pd.DataFrame(random.normal(size=(max(SIZES), len(features))), columns=features)
    labels = rows @ random.normal(size=len(features)) + random.logistic(size=len(rows)) > 0
    models = {"Linear": fit_logistic(rows, labels), "Trees": fit_trees(rows, labels)}
    print(f"{len(features)} defined features. Start-up is left out of the time a row.")
    print(f"| Model | Rows | CPU ms a row | Of {RELEASE}'s | Start-up s | {RELEASE}'s | Peak MB |")
    print("|---|--:|--:|--:|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryDirectory() as release:
        archive = subprocess.check_output(["git", "archive", RELEASE], cwd=ROOT)
        subprocess.run(["tar", "-x", "-C", release], input=archive, check=True)
        for name, model in models.items():
            # Both read one file, of the last version that the release knows. It ignores the newer fields.
            file = Path(folder, "model.json")
            file.write_text(model.model_copy(update={"version": 2}).json_text())
            start, their_start = (cost(rows[:1], file, code)[0] for code in (ROOT, Path(release)))
            for size in SIZES:
                seconds, memory = cost(rows[:size], file, ROOT)
                ratio = (seconds - start) / (cost(rows[:size], file, Path(release))[0] - their_start)
                print(
                    f"| {name} | {size:,} | {(seconds - start) / size * 1000:.2f} | {ratio:.2f} "
                    f"| {start:.2f} | {their_start:.2f} | {memory:.0f} |",
                    flush=True,
                )


if __name__ == "__main__":
    main()
