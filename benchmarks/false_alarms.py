"""How often the verdicts find an effect that is not there, and how often their intervals hold.

./run python benchmarks/false_alarms.py DATA [--runs 400] [--only WORD]
"""

import argparse
from pathlib import Path

from tests.support import null_studies


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of published data")
    parser.add_argument("--runs", type=int, default=400)
    parser.add_argument("--only", default="", help="run the designs whose name has this in it")
    options = parser.parse_args()
    designs = {
        **null_studies.on_published_data(options.data),
        **null_studies.MADE_UP,
        "Rank beside saliency, all covariates, 50 × 150": null_studies.rank_beside_saliency,
        "A real effect (the first figure is its power), 25 × 80": null_studies.known_slope,
        **{f"Held back: {name}": run for name, run in null_studies.held_back(options.data).items()},
    }
    for name, design in designs.items():
        if options.only in name:
            alarms, tests, coverage, intervals = null_studies.rates(design, options.runs)
            print(f"| {name} | {alarms:.2%} of {tests} | {coverage:.2%} of {intervals} |", flush=True)


if __name__ == "__main__":
    main()
