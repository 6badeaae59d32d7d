"""The shipped models: the published ratings, joined to their treebanks and given our own covariates."""

from pathlib import Path

import numpy as np
import pandas as pd

from explainee.correction.model import PerceptionModel
from explainee.correction.readers import Population
from explainee.files import Source, csv_text, read_table
from explainee.perception.columns import RATING, SALIENCY, WORKER
from explainee.perception.exclusions import select_rows
from explainee.perception.fitting import analyse_published
from explainee.perception.ratings import open_ratings, read_ratings
from explainee.perception.replication import STUDIES
from explainee.perception.settings import Settings, specify
from explainee.progress import Progress, silent
from explainee.stats.models import Model
from explainee.stats.validation import predictive_terms
from explainee.text import Sentence, covariate_recipe, read_sentences, word_covariates

RATINGS_CREDIT = (
    "Fitted on the ratings of Schuff, Jacovi, Adel, Goldberg and Vu (2022), 'Human Interpretation of "
    "Saliency-based Explanation Over Text', given by their crowdworkers (CC BY 4.0). Word frequencies are "
    "from wordfreq (Robyn Speer). "
)
# A reader whose ratings have at least this rank correlation with the scores follows the colours.
LEAST_TRACKING = 0.5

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


def usable_ratings(data: Path, language: str) -> pd.DataFrame:
    """Those that the paper kept, each reader's in the order in which they were given."""
    table = read_ratings(with_our_covariates(data, language)).table
    rows = select_rows(table, max_word_length=STUDY_OF[language].max_word_length).rows
    return rows.sort_values([WORKER, "display_index"])


def follows_the_colours(ratings: pd.DataFrame) -> bool:
    """Of one reader."""
    return ratings[SALIENCY].corr(ratings[RATING], method="spearman") >= LEAST_TRACKING


def population_of(ratings: pd.DataFrame) -> Population:
    readers = [(own.to_dict("records"), own[SALIENCY], own[RATING]) for _, own in ratings.groupby(WORKER)]
    return Population.fit(readers).model_copy(update={"credit": RATINGS_CREDIT.strip()})


def paper_model(data: Path, language: str, progress: Progress = silent) -> PerceptionModel:
    """The paper's model, with its interactions and its exclusion rules."""
    return _model(with_our_covariates(data, language), language, "interactions", progress)


def default_model(data: Path, language: str, progress: Progress = silent) -> PerceptionModel:
    """The terms that predict new readers and need no parser.

    It is fitted on those who follow the colours. The others have the largest biases, but no change of colour
    reaches them, and to correct for them would overcorrect for everyone else.
    """
    ratings = usable_ratings(data, language).groupby(WORKER).filter(follows_the_colours)
    ratings = ratings.drop(columns="dependency_relation")
    chosen = predictive_terms(specify(ratings), first="word_length", progress=progress)
    columns = dict.fromkeys(name for term in chosen.terms for name in term.covariates)
    kept = ratings[[RATING, *columns]].assign(language=language, covariate_recipe=covariate_recipe(language))
    model = _model(kept, language, "main", progress)
    curve = model.references.average
    usual_slope = round(float(np.median(np.diff(curve))) * (len(curve) - 1), 2)
    longest = int(ratings["sentence_length"].max())
    return model.model_copy(update={"longest_sentence": longest, "least_slope": usual_slope})


def _model(ratings: pd.DataFrame, language: str, model: Model, progress: Progress) -> PerceptionModel:
    study = STUDY_OF[language]
    table = open_ratings(Source(study.file, csv_text(ratings).encode()))
    result = analyse_published(table, Settings(model, study.max_word_length), "mgcv", progress)
    credit = RATINGS_CREDIT + TREEBANK_CREDITS[language]
    return result.perception_model().model_copy(update={"credit": credit})
