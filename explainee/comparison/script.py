"""The R script that repeats a comparison."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from explainee.files import column_key
from explainee.files.output import r_string
from explainee.stats.specification import Specification


def r_script(specification: Specification, inputs: Sequence[str], formulas: Mapping[str, str]) -> str:
    """The study's own names, each as a string, and then the code that is the same for every study."""
    outcomes = specification.outcomes
    roles = [*specification.groups, specification.condition.column]
    vectors: dict[str, Iterable[str]] = {
        "roles": map(column_key, roles),
        "conditions": specification.conditions,
        "inputs": map(column_key, inputs),
        "derived": formulas,
        "formulas": formulas.values(),
        "outcomes": [outcome.column for outcome in outcomes],
        "numerators": [column_key(outcome.column) for outcome in outcomes],
        "denominators": [column_key(outcome.per) for outcome in outcomes],
        "shares": [outcome.column for outcome in outcomes if outcome.family == "binary"],
    }
    lines = ["# Repeats a report's measures and tests in base R. Run it in this folder: Rscript analysis.R"]
    lines += [f"{name} <- c({', '.join(map(r_string, values))})" for name, values in vectors.items()]
    return "\n".join([*lines, "", Path(__file__).with_name("analysis.R").read_text(encoding="utf-8")])
