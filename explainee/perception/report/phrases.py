"""A finding in words. The specification says how to speak of each covariate."""

from explainee.analysis.figures import Numbers
from explainee.perception.columns import PAPER
from explainee.stats.findings import Finding
from explainee.stats.specification import Covariate, Specification
from explainee.wording import capitalised, either, number, short_pair


def display_name(specification: Specification, key: str) -> str:
    """To follow "the". A researcher's label, such as "top 3", need not be a noun."""
    label = specification.condition_label(key)
    return label if label in PAPER.conditions.values() else f"display “{label}”"


def direction(covariate: Covariate, finding: Finding) -> str:
    name = covariate.label
    low = either(covariate.ends, second=False) or f"words with a low {name}"
    high = either(covariate.ends, second=True) or f"words with a high {name}"
    return {
        "flat": f"The {name} has an effect too small to matter.",
        "levels": f"The {name} changes how important a word looks.",
        "rises": f"{capitalised(high)} look more important.",
        "falls": f"{capitalised(low)} look more important.",
        "peak": f"Words look most important at a middling {name}.",
        "trough": f"Both {low} and {high} look more important than those in between.",
    }[finding.shape]


def amount(covariate: Covariate, finding: Finding) -> str:
    ends = finding.highest, finding.lowest
    high, low = (_value_phrase(covariate, *each) for each in zip(ends, short_pair(*ends), strict=True))
    interval = Numbers(2).span(finding.size.lower, finding.size.upper, signed=False).replace("–", "unknown")
    return (
        f"With {high}, a word is rated {number(finding.size.points)} points higher than with {low} "
        f"(95% CI {interval})."
    )


def _value_phrase(covariate: Covariate, value: float | str, shown: str) -> str:
    if isinstance(value, str):
        return covariate.levels.get(value) or (covariate.value or "“{}”").replace("{}", value)
    if not covariate.value:
        return f"a {covariate.label} of {shown}"
    return either(covariate.value, second=value != 1).replace("{}", shown)
