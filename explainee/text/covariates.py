"""The properties of a token that may shift how important it looks."""

import unicodedata
from bisect import bisect_right
from collections.abc import Sequence
from functools import cache
from typing import Any

from explainee.errors import InputError
from explainee.text.sentences import Sentence

LANGUAGES = ("en", "de")
CATEGORICAL_COVARIATES = ("capitalization", "dependency_relation", "sentence_edge")

# Raise this whenever a definition below changes: models fitted on the old values must be refused.
RECIPE_VERSION = 1

# wordfreq counts no punctuation. This puts it among the commonest words of both languages.
PUNCTUATION_FREQUENCY = 0.03
VADER_RANGE = 4


def require_language(language: str) -> None:
    if language not in LANGUAGES:
        raise InputError(f"The language must be one of {', '.join(LANGUAGES)}, not {language!r}.")


def covariate_recipe(language: str) -> str:
    """The name of the way `word_covariates` works. A model applies only to its own recipe."""
    require_language(language)
    return f"{language}-{RECIPE_VERSION}"


def word_covariates(sentence: Sentence, language: str) -> list[dict[str, Any]]:
    """For each token, the columns of the ratings table that do not depend on the scores."""
    require_language(language)
    rows = []
    for position, token in enumerate(sentence.tokens, start=1):
        # Composed, an umlaut counts as the one character that is seen.
        form = unicodedata.normalize("NFC", token.form)
        row = {
            "word_length": len(form),
            "sentence_length": len(sentence.tokens),
            "word_position": position,
            "capitalization": _capitalization(form),
            "dependency_relation": token.relation or None,
            "relative_word_frequency": _frequency(form, language),
        }
        if language == "en":
            row["lemma_polarity"] = _polarities().get(token.lemma.lower(), 0.0) / VADER_RANGE
        rows.append(row)
    return rows


def score_covariates(scores: Sequence[float]) -> list[dict[str, float]]:
    """For each token, the columns that follow from the scores. Equal scores share the best rank."""
    values = [float(score) for score in scores]
    ascending, padded, length = sorted(values), [0.0, *values, 0.0], len(values)
    return [
        {
            "saliency": score,
            "normalized_saliency_rank": (length - bisect_right(ascending, score) + 1) / length,
            "left_saliency": padded[index],
            "right_saliency": padded[index + 2],
        }
        for index, score in enumerate(values)
    ]


def sentence_edge(*, lacks_left: bool, lacks_right: bool) -> str:
    """A model of the neighbours has this beside them, or a missing one would pass for a white one."""
    if lacks_left:
        return "alone" if lacks_right else "first"
    return "last" if lacks_right else "inside"


def _capitalization(form: str) -> str:
    if form.isupper():
        return "all_upper"
    return "first_upper" if form[:1].isupper() else "other"


def _frequency(form: str, language: str) -> float:
    from wordfreq import word_frequency

    if all(unicodedata.category(character).startswith("P") for character in form):
        return PUNCTUATION_FREQUENCY
    return word_frequency(form, language)


@cache
def _polarities() -> dict[str, float]:
    from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

    return SentimentIntensityAnalyzer().lexicon
