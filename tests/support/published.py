"""The material of the published studies."""

from pathlib import Path

from explainee.files import read_table
from explainee.perception.published import treebank_sentences
from explainee.text import Sentence


def third_study(data: Path) -> list[tuple[Sentence, list[float]]]:
    """The 150 sentences of the paper's third study, each with its integrated-gradients scores."""
    table = read_table(data / "ratings/responses_correction.csv", required=("sentence_id", "saliency"))
    scores = table.numbers("saliency").groupby([table.text("sentence_id"), table.numbers("word_position")])
    sentences = treebank_sentences(data, "en")
    return [(sentences[id], own.tolist()) for id, own in scores.first().groupby(level=0)]
