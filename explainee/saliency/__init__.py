"""Scores for tokens: computed from a classifier, or brought from another tool."""

from explainee.saliency.explanation import METHODS, Explanation, Explanations, Method, explain
from explainee.saliency.scores import NORMALIZATIONS, Normalization, ScoredSentence, normalize, read_scores

__all__ = [
    "METHODS",
    "NORMALIZATIONS",
    "Explanation",
    "Explanations",
    "Method",
    "Normalization",
    "ScoredSentence",
    "explain",
    "normalize",
    "read_scores",
]
