"""Perception models of straight lines, whose corrections can be worked out on paper."""

from explainee.correction import PerceptionModel


def line(covariate, low, high, slope):
    """A term that is zero halfway between `low` and `high`, which is also its average."""
    axis = {"covariate": covariate, "points": [low, high], "shares": [0.5, 0.5]}
    return {"axes": [axis], "values": [-slope * (high - low) / 2, slope * (high - low) / 2]}


def linear_model(*terms, **fields):
    """Latent importance is ten times the saliency, plus the terms. The paper's context is higher by 1."""
    document = {
        "format": "explainee-perception-model",
        "version": 1,
        "language": "en",
        "recipe": "en-1",
        "display": "saliency",
        "simulated": False,
        "origin": {},
        "intercept": 5,
        "cut_points": [-1, 1, 3, 5, 7, 9],
        "scale_points": [1, 2, 3, 4, 5, 6, 7],
        "spreads": {},
        "references": {"average": [0, 10], "paper": [1, 11], "paper_context": {}},
        "terms": [line("saliency", 0, 1, 10), *terms],
    }
    return PerceptionModel.model_validate(document | fields)


# Each character beyond five looks like 0.05 more saliency.
WORD_LENGTH = line("word_length", 1, 9, 0.5)
