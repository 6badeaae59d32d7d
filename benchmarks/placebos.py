"""False alarms of the comparison of conditions on real answers, and its power where items are few.

    ./run python benchmarks/placebos.py DATA [--flats FILE] [--held-out FILE] [--runs 1000]

docs/validation.md says where the two further files come from. The power is set beside that of the release
fbc1fe2 on the same studies, which needs the git history.
"""

import argparse
import io
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.releases import checkout_of
from tests.support import placebos

RELEASE = "fbc1fe2"
MOST_ALARMS, PEOPLE = 0.07, (10, 50)
EFFECTS = np.arange(0.02, 0.2, 0.0025)
# The release's `analyze` compared two groups with this regression. It prints each study's margin of error.
RELEASE_MARGINS = """
import sys, numpy as np, pandas as pd
from explainee.stats.regression import Regression
for _, rows in pd.read_csv(sys.stdin).groupby("run"):
    columns = pd.get_dummies(rows["condition"]).to_numpy(float)
    fitted = Regression(columns, *(rows[name].to_numpy() for name in ("answer", "participant", "item")))
    print(fitted.estimate(np.array([[-1.0, 1.0]])).margins()[0])
"""


def false_alarms(name, answers, item_counts, runs):
    """Print a row for each size, and return the highest rate."""
    rates = []
    for people in PEOPLE:
        for items in item_counts:
            cells = []
            for design in placebos.DESIGNS.values():
                found = placebos.p_values(design, answers, runs, people, items)
                if len(found) < runs / 2:
                    cells.append("")
                    continue
                rates.append(np.mean(found < 0.05))
                untested = np.isnan(found).sum()
                cells.append(f"{100 * rates[-1]:.1f}" + (f" ({untested} untested)" if untested else ""))
            print(f"| {name} | {people} | {items or 'all'} | {' | '.join(cells)} |", flush=True)
    return max(rates)


def power_on_six_flats(answers, people, runs):
    """An effect is added to one group. It moves the estimate and leaves the margin of error alone."""
    studies = [placebos.between(answers, np.random.default_rng(run), people, 6) for run in range(runs)]
    with checkout_of(RELEASE) as release:
        printed = subprocess.check_output(
            [sys.executable, "-P", "-c", RELEASE_MARGINS],
            input=pd.concat(studies, keys=range(runs), names=["run", "row"]).to_csv(),
            env=os.environ | {"PYTHONPATH": str(release)},
            text=True,
        )
    margins = np.loadtxt(io.StringIO(printed))
    gaps = np.array([rows.groupby("condition")["answer"].mean().diff().iloc[-1] for rows in studies])
    theirs = {effect: np.mean(np.abs(gaps + effect) > margins) for effect in EFFECTS}
    effect = min(theirs, key=lambda effect: abs(theirs[effect] - 0.5))
    planted = (rows.assign(answer=rows["answer"] + effect * (rows["condition"] == "b")) for rows in studies)
    ours = np.mean([placebos.p_value(rows) < 0.05 for rows in planted])
    print(
        f"{people} people, an effect of {effect:.3f}: power {ours:.1%}, and {theirs[effect]:.1%} at "
        f"{RELEASE}."
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of published data")
    parser.add_argument("--flats", type=Path, help="data/exp3/data.csv of the study of flats' prices")
    parser.add_argument("--held-out", type=Path, help="results.csv of the study of risk scores")
    parser.add_argument("--runs", type=int, default=1000)
    options = parser.parse_args()
    sets = {
        "ChatGPT's advice": (placebos.advice(options.data, "chatgpt-advice"), [300]),
        "Card game": (placebos.advice(options.data, "card-game"), [300]),
        "Word ratings": (placebos.word_ratings(options.data), [6, 10, 150]),
    }
    if options.flats:
        sets["Flats"] = placebos.flats(options.flats), [6, 12]
    if options.held_out:
        sets["Held out: risk scores"] = placebos.risk_scores(options.held_out), [60, 300]
    print(f"| Answers | People | Items | {' | '.join(placebos.DESIGNS)} |")
    highest = max(
        false_alarms(name, answers, counts, options.runs) for name, (answers, counts) in sets.items()
    )
    print(f"The highest rate of false alarms is {highest:.1%} (target {MOST_ALARMS:.0%}).")
    for people in (20, 50, 100) if options.flats else ():
        power_on_six_flats(sets["Flats"][0], people, options.runs)


if __name__ == "__main__":
    main()
