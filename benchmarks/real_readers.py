"""What correction would have done for the published readers, each judged on their later ratings.

./run python benchmarks/real_readers.py DATA
"""

import argparse
from collections import defaultdict
from pathlib import Path

import pandas as pd

from explainee.correction import shipped_model
from explainee.correction.readers import published_readers
from explainee.perception.published import treebank_sentences, usable_ratings
from explainee.text import word_covariates
from tests.support import replay


def show(name, found):
    shares = " | ".join(f"{share:.0%}" for share in found[:3])
    print(f"| {name} | {shares} | {found.gain:+.4f} ± {found.margin:.4f} |", flush=True)


def third_study_heatmaps(data):
    table = pd.read_csv(data / "ratings/responses_correction.csv")
    table = table[(table["visualization_condition"] == "saliency") & (table["completion_time_ms"] < 60_000)]
    sentences = treebank_sentences(data, "en")
    words = {id: word_covariates(sentences[id], "en") for id in set(table["sentence_id"])}
    places = zip(table["sentence_id"], table["word_position"], strict=True)
    ours = pd.DataFrame([words[id][int(at) - 1] for id, at in places], table.index)
    return table.assign(**ours).sort_values("display_index")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of published ratings and treebanks")
    data = parser.parse_args().data
    for language in ("en", "de"):
        ratings = usable_ratings(data, language)
        readers, populations = replay.each_reader(ratings), replay.populations_without_each(ratings)
        show(f"{language}: default model", replay.replay(readers, replay.by_model(shipped_model(language))))
        for count in (0, 20, 30, 50):
            show(
                f"{language}: {count} ratings", replay.replay(readers, replay.personally(populations, count))
            )

    # Nothing was fitted or tuned on these readers. Each rated 50 plain heatmaps.
    readers = replay.each_reader(third_study_heatmaps(data))
    show("Study 3: default model", replay.replay(readers, replay.by_model(shipped_model("en")), after=25))
    populations = defaultdict(lambda: published_readers("en"))
    show("Study 3: 25 ratings", replay.replay(readers, replay.personally(populations, 25), after=25))


if __name__ == "__main__":
    main()
