"""Whether the shipped perception models predict new readers better than saliency alone.

    ./run python benchmarks/shipped_validation.py DATA

Each fold refits a shipped model's terms on its ratings and covariates, with the built-in engine.
"""

import argparse
from pathlib import Path

from explainee.perception.exclusions import select_rows
from explainee.perception.published import STUDY_OF, with_our_covariates
from explainee.perception.ratings import read_ratings
from explainee.perception.settings import specify
from explainee.stats.validation import cross_validate


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of published ratings and treebanks")
    data = parser.parse_args().data
    for language, study in STUDY_OF.items():
        ratings = with_our_covariates(data, language)
        rows = select_rows(read_ratings(ratings).table, max_word_length=study.max_word_length).rows
        validation = cross_validate(specify(rows, "interactions"))
        print(f"{language}, {len(rows):,} ratings: {validation.describe()}", flush=True)


if __name__ == "__main__":
    main()
