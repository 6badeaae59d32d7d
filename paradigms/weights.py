"""Feature weights, as participants see them."""

from collections.abc import Sequence

from explainee.narrative.graphic import effect_bars
from studies.models import Study

Weights = Sequence[tuple[str, float]]


def strongest(weights: Weights, count: int | None) -> list[tuple[str, float]]:
    if count is None:
        return list(weights)
    return sorted(weights, key=lambda weight: -abs(weight[1]))[:count]


def weights_html(study: Study, weights: Weights) -> str:
    words = study.words
    return effect_bars(weights, [words["factor"], words["against"], words["in_favour"]])
