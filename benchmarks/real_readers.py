"""What correction would have done for the published readers, each judged on their later ratings.

./run python benchmarks/real_readers.py DATA
"""

import argparse
from collections import defaultdict
from pathlib import Path

import numpy as np

from explainee.correction import correction_maps, shipped_model
from explainee.correction.readers import published_readers
from explainee.perception.published import usable_ratings
from tests.support import replay
from tests.support.published import texts_to_correct, third_study, third_study_heatmaps


def show(name, found):
    shares = " | ".join(f"{share:.0%}" for share in found[:3])
    print(f"| {name} | {shares} | {found.gain:+.4f} ± {found.margin:.4f} |", flush=True)


def show_default(data):
    """Print what the default correction changes, and what readers gain whom it was not fitted on."""
    readers = replay.each_reader(third_study_heatmaps(data))
    for name, sentences in texts_to_correct(data).items():
        maps = correction_maps(sentences)
        changed = sum(each.corrected != each.scores for each in maps)
        expected = [each.tracking_gain for each in maps]
        gains = replay.gains_by_own_lines(readers, maps)
        print(
            f"| {name} | {changed} of {len(maps)} | {np.mean(expected):+.3f} (least {min(expected):+.3f}) | "
            f"{gains.mean():+.3f} ± {replay.margin(gains):.3f} | {(gains > 0).sum()} of {len(gains)} |"
        )
    show("Study 3: default correction", replay.replay(readers, replay.by_default(third_study(data)), after=0))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of published ratings and treebanks")
    data = parser.parse_args().data
    show_default(data)
    for language in ("en", "de"):
        ratings = usable_ratings(data, language)
        readers, populations = replay.each_reader(ratings), replay.populations_without_each(ratings)
        show(f"{language}: shipped model", replay.replay(readers, replay.by_model(shipped_model(language))))
        for count in (0, 20, 30, 50):
            show(
                f"{language}: {count} ratings", replay.replay(readers, replay.personally(populations, count))
            )

    # Nothing was fitted or tuned on these readers. Each rated 50 plain heatmaps.
    readers = replay.each_reader(third_study_heatmaps(data))
    show("Study 3: shipped model", replay.replay(readers, replay.by_model(shipped_model("en")), after=25))
    populations = defaultdict(lambda: published_readers("en"))
    show("Study 3: 25 ratings", replay.replay(readers, replay.personally(populations, 25), after=25))


if __name__ == "__main__":
    main()
