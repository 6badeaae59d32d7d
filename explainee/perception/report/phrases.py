"""A finding in words. The specification says how to speak of each covariate."""

from explainee.stats.findings import Finding, Size
from explainee.stats.specification import Covariate
from explainee.wording import capitalised, either, number, short_number


def interval(size: Size) -> str:
    return f"{number(size.lower)} to {number(size.upper)}"


def direction(covariate: Covariate, finding: Finding) -> str:
    name = covariate.label
    ends = covariate.ends or f"words with a [low|high] {name}"
    low, high = either(ends, second=False), either(ends, second=True)
    return {
        "flat": f"The {name} has an effect too small to matter.",
        "levels": f"The {name} changes how important a word looks.",
        "rises": f"{capitalised(high)} look more important.",
        "falls": f"{capitalised(low)} look more important.",
        "peak": f"Words look most important at a middling {name}.",
        "trough": f"Both {low} and {high} look more important than those in between.",
    }[finding.shape]


def amount(covariate: Covariate, finding: Finding) -> str:
    high, low = (_value_phrase(covariate, value) for value in (finding.highest, finding.lowest))
    return (
        f"With {high}, a word is rated {number(finding.size.points)} points higher than with {low} "
        f"(95% interval {interval(finding.size)})."
    )


def _value_phrase(covariate: Covariate, value: float | str) -> str:
    if isinstance(value, str):
        return covariate.levels.get(value) or (covariate.value or "“{}”").replace("{}", value)
    wording = covariate.value or f"a {covariate.label} of {{}}"
    return either(wording, second=value != 1).replace("{}", short_number(value))
