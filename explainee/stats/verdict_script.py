"""The part of analysis.R that repeats the verdicts."""

from collections.abc import Iterable, Mapping
from pathlib import Path

from explainee.files.output import r_string
from explainee.stats.curves import Line
from explainee.stats.frame import ModelFrame
from explainee.stats.layout import curves_of, sampled_items
from explainee.stats.mgcv.script import SCRIPT


def regression_code() -> str:
    """The R functions behind verdicts and tracking."""
    return Path(__file__).with_name("regression.R").read_text(encoding="utf-8")


def with_verdicts(files: Mapping[str, bytes], frame: ModelFrame) -> dict[str, bytes]:
    """`files` are the engine's script and its data."""
    specification, curves = frame.specification, curves_of(frame)
    pairs = [term.covariates for term in frame.interactions]
    names: dict[str, Iterable[str]] = {
        "outcome_column": [specification.outcomes[0].column],
        "participant_column": [specification.participant.column],
        "item_column": [] if sampled_items(frame) is None else [specification.item.column],
        "condition_column": [specification.condition.column],
        "signal": [specification.signal] if specification.signal else [],
        "covariates": curves,
        "interacting": [first for first, _ in pairs],
        "partners": [second for _, second in pairs],
    }
    knot_counts = (curve.knot_count if isinstance(curve, Line) else 0 for curve in curves.values())
    lines = [
        "",
        *(f"{name} <- c({', '.join(map(r_string, values))})" for name, values in names.items()),
        f"knot_counts <- c({', '.join(map(str, knot_counts))})",
        f"own_curves <- {str(any(term.condition for term in frame.terms)).upper()}",
        "",
        regression_code(),
        Path(__file__).with_name("verdicts.R").read_text(encoding="utf-8"),
    ]
    return {**files, SCRIPT: files[SCRIPT] + "\n".join(lines).encode()}
