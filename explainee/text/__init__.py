"""Sentences, their readers, and the covariates of their tokens."""

from explainee.text.covariates import LANGUAGES, covariate_recipe, score_covariates, word_covariates
from explainee.text.readers import MAX_SENTENCES, MAX_TOKENS, read_sentences
from explainee.text.sentences import Sentence, Token, sample_sentences

__all__ = [
    "LANGUAGES",
    "MAX_SENTENCES",
    "MAX_TOKENS",
    "Sentence",
    "Token",
    "covariate_recipe",
    "read_sentences",
    "sample_sentences",
    "score_covariates",
    "word_covariates",
]
