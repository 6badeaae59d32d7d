"""The shipped models: the published ratings, joined to their treebanks and given our own covariates."""

from pathlib import Path

import pandas as pd

from explainee.correction.model import PerceptionModel
from explainee.files import Source, csv_text, read_table
from explainee.perception.fitting import fit
from explainee.perception.replication import STUDIES
from explainee.progress import Progress, silent
from explainee.text import Sentence, covariate_recipe, read_sentences, word_covariates

RATINGS_CREDIT = (
    "Fitted on the ratings of Schuff, Jacovi, Adel, Goldberg and Vu (2022), 'Human Interpretation of "
    "Saliency-based Explanation Over Text', given by their crowdworkers (CC BY 4.0). Word frequencies are "
    "from wordfreq (Robyn Speer). "
)


STUDY_OF = {"en": STUDIES[1], "de": STUDIES[2]}
TREEBANKS = {"en": "en_ewt-reviews.conllu", "de": "de_pud.conllu"}
TREEBANK_CREDITS = {
    "en": "Sentiment values are from VADER (Hutto and Gilbert, 2014); lemmas and relations from the English "
    "Web Treebank of Universal Dependencies (Silveira et al., 2014; CC BY-SA 4.0).",
    "de": "Relations are from the German PUD treebank of Universal Dependencies (CC BY-SA 3.0).",
}


def treebank_sentences(data: Path, language: str) -> dict[str, Sentence]:
    """By the id that the published ratings use. The German ones lost their leading n."""
    sentences = read_sentences(data / "treebanks" / TREEBANKS[language], language)
    return {sentence.id.removeprefix("n"): sentence for sentence in sentences}


def with_our_covariates(data: Path, language: str) -> pd.DataFrame:
    """The published table with every property of the rated word computed anew."""
    sentences = treebank_sentences(data, language)
    table = read_table(data / "ratings" / STUDY_OF[language].file, required=("sentence_id", "word_position"))
    ids, positions = table.text("sentence_id"), table.numbers("word_position")
    table.require("sentence_id", ids.isin(list(sentences)), "is not in the treebank")
    words = {id: word_covariates(sentences[id], language) for id in set(ids)}
    table.require("word_position", positions.between(1, ids.map(words).map(len)), "is not in the sentence")
    ours = pd.DataFrame([words[id][int(at) - 1] for id, at in zip(ids, positions, strict=True)], ids.index)
    return table.frame.assign(**ours, language=language, covariate_recipe=covariate_recipe(language))


def refit(data: Path, language: str, progress: Progress = silent) -> PerceptionModel:
    """Fit the paper's model, with its interactions and its exclusion rules, by mgcv."""
    study = STUDY_OF[language]
    ratings = with_our_covariates(data, language)
    result = fit(
        Source(study.file, csv_text(ratings).encode()),
        model="interactions",
        engine="mgcv",
        max_word_length=study.max_word_length,
        checks=False,
        progress=progress,
    )
    return result.perception_model().model_copy(
        update={"credit": RATINGS_CREDIT + TREEBANK_CREDITS[language]}
    )
