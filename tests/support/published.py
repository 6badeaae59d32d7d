"""The material of the published studies."""

from pathlib import Path

import numpy as np
import pandas as pd

from explainee.files import read_table
from explainee.items.samples import REVIEWS
from explainee.perception.published import treebank_sentences
from explainee.saliency import ScoredSentence
from explainee.text import Sentence, word_covariates


def third_study(data: Path) -> list[tuple[Sentence, list[float]]]:
    """The 150 sentences of the paper's third study, each with its integrated-gradients scores."""
    table = read_table(data / "ratings/responses_correction.csv", required=("sentence_id", "saliency"))
    scores = table.numbers("saliency").groupby([table.text("sentence_id"), table.numbers("word_position")])
    sentences = treebank_sentences(data, "en")
    return [(sentences[id], own.tolist()) for id, own in scores.first().groupby(level=0)]


def third_study_heatmaps(data):
    """The ratings of plain heatmaps in the third study. Nothing was fitted or tuned on its readers."""
    table = pd.read_csv(data / "ratings/responses_correction.csv")
    table = table[(table["visualization_condition"] == "saliency") & (table["completion_time_ms"] < 60_000)]
    sentences = treebank_sentences(data, "en")
    words = {id: word_covariates(sentences[id], "en") for id in set(table["sentence_id"])}
    places = zip(table["sentence_id"], table["word_position"], strict=True)
    ours = pd.DataFrame([words[id][int(at) - 1] for id, at in places], table.index)
    return table.assign(**ours).sort_values("display_index")


def texts_to_correct(data):
    """The third study's sentences with their attributions and with random scores, and long reviews."""
    study, rng = third_study(data), np.random.default_rng(0)
    reviews = (case.explanations["integrated gradients"] for case in REVIEWS.cases())
    scored = {
        "Study 3's attributions": [(each.forms, scores) for each, scores in study],
        "Random scores": [(each.forms, rng.random(len(scores)).tolist()) for each, scores in study],
        "Long reviews": [
            (each.tokens, list(map(abs, each.scaled()))) for each in reviews if each.tokens[11:]
        ],
    }
    return {
        name: [ScoredSentence(tokens=tokens, scores=scores) for tokens, scores in texts]
        for name, texts in scored.items()
    }
