"""How the time and memory of `explainee justify` grow with the rows.

./run python benchmarks/justify.py
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

from explainee.narrative.classifiers.training import fit_logistic
from explainee.narrative.glossary import read_glossary
from explainee.narrative.stocks.example import GLOSSARY

SIZES = (1_000, 2_000, 5_000, 10_000)
# A child's peak memory starts from its parent's, so a small process in between does the measuring.
MEASURE = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True, capture_output=True)
usage = resource.getrusage(resource.RUSAGE_CHILDREN)
print(usage.ru_utime + usage.ru_stime, usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10))
"""


def cost(rows: pd.DataFrame, folder: Path) -> np.ndarray:
    """CPU seconds and peak megabytes of the whole command: the least of three runs."""
    rows.round(6).to_csv(folder / "rows.csv", index=False)
    options = ["--model", "model.json", "--glossary", str(GLOSSARY), "--out", "out.jsonl"]
    command = [
        sys.executable,
        "-c",
        MEASURE,
        sys.executable,
        "-m",
        "explainee",
        "justify",
        "rows.csv",
        *options,
    ]
    single = os.environ | {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
    runs = [subprocess.check_output(command, cwd=folder, env=single, text=True).split() for _ in range(3)]
    assert len((folder / "out.jsonl").read_text().splitlines()) == len(rows)
    return np.array(runs, dtype=float).min(axis=0)


def main() -> None:
    random = np.random.default_rng(0)
    features = [entry.feature for entry in read_glossary(GLOSSARY).entries]
    rows = pd.DataFrame(random.normal(size=(max(SIZES), len(features))), columns=features)
    labels = rows @ random.normal(size=len(features)) + random.logistic(size=len(rows)) > 0
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "model.json").write_text(fit_logistic(rows, labels).json_text())
        start, _ = cost(rows[:1], folder)
        costs = {size: cost(rows[:size], folder) for size in SIZES}
    print(f"{len(features)} defined features. Start-up, {start:.1f} s, is left out of the time a row.")
    print("| Rows | CPU s | ms a row | Ratio | Peak MB | Ratio |\n|--:|--:|--:|--:|--:|--:|")
    first_pace, first_memory = (costs[SIZES[0]][0] - start) / SIZES[0], costs[SIZES[0]][1]
    for size, (seconds, memory) in costs.items():
        pace = (seconds - start) / size
        print(
            f"| {size:,} | {seconds:.1f} | {pace * 1000:.2f} | {pace / first_pace:.2f} "
            f"| {memory:.0f} | {memory / first_memory:.2f} |"
        )


if __name__ == "__main__":
    main()
