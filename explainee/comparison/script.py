"""The R script that repeats a comparison."""

from collections.abc import Container, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from explainee.files import column_key
from explainee.files.output import r_string
from explainee.stats.factors import crossing
from explainee.stats.specification import Specification

HEADING = "# Repeats a report's measures and tests in base R. Run it in this folder: Rscript analysis.R"


@dataclass(frozen=True)
class RAddition:
    """A paradigm's own part of the script. A user's text belongs in `vectors`, which are escaped."""

    vectors: Mapping[str, Iterable[str]] = field(default_factory=dict)
    derivation: str = ""
    """Runs once the answers are read."""
    tests: str = ""
    """Runs after the pairwise tests. It may use the script's functions, and add rows to `comparisons`."""
    pair_columns: tuple[str, str] = ("a", "b")
    """What the file of comparisons calls the two conditions."""


def r_script(
    specification: Specification,
    inputs: Sequence[str],
    questions: Mapping[str, str],
    formulas: Mapping[str, str],
    uncompared: Container[str],
    addition: RAddition,
) -> str:
    """The study's own names, each as a string, and then the code that is the same for every study.

    `questions` has the name under which each question is reported, by its column in the export.
    """
    outcomes = specification.outcomes
    measured = specification.measures
    roles = [*specification.groups, specification.condition.column]
    vectors: dict[str, Iterable[str]] = {
        "roles": map(column_key, roles),
        "conditions": specification.conditions,
        "inputs": map(column_key, inputs),
        "question_columns": map(column_key, questions),
        "questions": map(column_key, questions.values()),
        "derived": formulas,
        "formulas": formulas.values(),
        "outcomes": [outcome.column for outcome in outcomes],
        "compared": [outcome.column for outcome in outcomes if outcome.column not in uncompared],
        "measured": [measure.column for measure in measured],
        "numerators": [column_key(measure.column) for measure in measured],
        "denominators": [column_key(measure.per) for measure in measured],
        "subtracted": [measure.minus.column if measure.minus else "" for measure in measured],
        "shares": [measure.column for measure in measured if measure.is_share],
        "left_out": [f"{each.column} in {key}" for each in measured for key in each.left_out_in],
        "pair_columns": addition.pair_columns,
        **addition.vectors,
    }
    code = [_code("read.R"), addition.derivation, _code("analysis.R")]
    if crossed := crossing(specification):
        vectors["factors"] = crossed.factors
        vectors["crossed"] = crossed.cells
        vectors["row_levels"] = [row for row, _ in crossed.cells.values()]
        vectors["column_levels"] = [column for _, column in crossed.cells.values()]
        code.append(_code("effects.R"))
    code.append(addition.tests)
    if plan := specification.plan:
        vectors["primary"] = [plan.outcome]
        vectors["planned_a"] = [a for a, _ in plan.pairs]
        vectors["planned_b"] = [b for _, b in plan.pairs]
        code.append(_code("planned.R"))
    names = [f"{name} <- c({', '.join(map(r_string, values))})" for name, values in vectors.items()]
    return "\n".join([HEADING, *names, "", *filter(None, code)])


def _code(name: str) -> str:
    return Path(__file__).with_name(name).read_text(encoding="utf-8")
