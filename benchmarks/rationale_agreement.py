"""Whether the intervals and tests on highlighted words hold for real people's marks.

./run python benchmarks/rationale_agreement.py FOLDER [--runs 400]

FOLDER is data/all of github.com/terne/Being_Right_for_Whose_Right_Reasons, which has the rationales that
Thorn Jakobsen, Cabello and Søgaard (2023) collected on Prolific. Each run analyses half of a data set's
people on a third of its texts. The interval of α should hold the α of the whole data set. The two
attributions are random, so a significant difference between them is a false alarm.
"""

import argparse
import json
from pathlib import Path

import numpy as np
import pandas as pd

from explainee.analysis.design import AnalysisDesign, HighlightedText
from explainee.analysis.highlights import Highlights
from explainee.analysis.reading import read_answers
from explainee.analysis.roles import Roles, open_for
from explainee.design.marks import area_under_curve, with_marks, words_in
from explainee.stats.agreement import agreement_on_marks

QUESTION = HighlightedText(
    column="marks", text="", share_column="share", attributions={"a": "auc_a", "b": "auc_b"}
)
DESIGN = AnalysisDesign(task="rationales", conditions={"none": "None"}, highlights=(QUESTION,))


def answers_in(file):
    table = pd.read_csv(file).rename(columns={"annotator_ID": "worker_id", "text_id": "item_id"})
    table = table.assign(binary=table["rationale_binary"].map(json.loads))[["worker_id", "item_id", "binary"]]
    table = table[table["binary"].map(any)]
    # Each of the published tokens becomes one word.
    texts = table["binary"].map(lambda marks: " ".join(["word"] * len(marks)))
    spans = (
        np.compress(marks, words_in(text), axis=0).tolist()
        for text, marks in zip(texts, table["binary"], strict=True)
    )
    return table.assign(
        marks=list(map(with_marks, texts, spans)), share=table["binary"].map(np.mean), condition="none"
    )


def one_run(answers, rng):
    chosen = answers
    for column, share in (("worker_id", 1 / 2), ("item_id", 1 / 3)):
        ids = answers[column].unique()
        chosen = chosen[chosen[column].isin(rng.choice(ids, round(share * len(ids)), replace=False))]
    for column in QUESTION.attributions.values():
        scores = {item: rng.random(200).tolist() for item in chosen["item_id"].unique()}
        areas = [
            area_under_curve(scores[row.item_id][: len(row.binary)], row.binary)
            for row in chosen.itertuples()
        ]
        chosen = chosen.assign(**{column: areas})
    found = Highlights(
        read_answers(open_for(chosen.drop(columns="binary"), Roles()), Roles(), DESIGN), QUESTION
    )
    return found.between_people["none"], found.pairs["p_holm"][0]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--runs", type=int, default=400)
    options = parser.parse_args()
    for file in sorted(options.folder.glob("*after*.csv")):
        answers, rng = answers_in(file), np.random.default_rng(0)
        whole = agreement_on_marks(answers["worker_id"], answers["item_id"], answers["binary"]).estimate
        runs = [one_run(answers, rng) for _ in range(options.runs)]
        coverage = np.mean([alpha.lower <= whole <= alpha.upper for alpha, _ in runs])
        alarms = np.mean([p_value < 0.05 for _, p_value in runs])
        print(
            f"| {file.stem} | α = {whole:.2f} | {coverage:.1%} covered | {alarms:.1%} false alarms |",
            flush=True,
        )


if __name__ == "__main__":
    main()
