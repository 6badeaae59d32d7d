"""analysis.R and its data, which repeat a report's estimates and tests in R.

A user's text enters the script only through `r_string`.
"""

from collections.abc import Iterable, Iterator
from pathlib import Path

import pandas as pd

from explainee import stats
from explainee.analysis.catalogue import HEAD_TO_HEAD
from explainee.analysis.cells import Axis
from explainee.analysis.comparisons import FAMILIES, Comparisons
from explainee.analysis.measure import Measure
from explainee.analysis.model import Model
from explainee.files import csv_text
from explainee.files.output import r_string
from explainee.stats.curves import Line
from explainee.stats.mgcv import script as mgcv_script

_PREFIX = "input."


def script_files(found: Comparisons, model: Model | None, *, simulated: bool) -> dict[str, str]:
    """Return the script and its data, by name. The data start with the columns of any model."""
    answers = found.answers
    data = answers.rows.add_prefix(_PREFIX)
    code = [
        mgcv_script.opening(simulated=simulated),
        _code(stats.__file__, "regression.R"),
        _code(__file__, "analysis.R"),
    ]
    if model:
        frame = model.frame
        own = frame.rows.astype(dict.fromkeys(frame.rows.select_dtypes("category"), object)).reindex(
            data.index
        )
        # Other measures are adjusted for the covariates too, also in rows that the model does not have.
        for name in found.adjusters:
            own[name] = own[name].fillna(answers.covariates[name])
        data = pd.concat([own, data], axis=1)
        code += [mgcv_script.reading(frame), *_covariate_lines(model), _code(stats.__file__, "verdicts.R")]
        code += (
            ["adjusters <- lapply(curves, function(curve) curve$at(cells[[curve$place]]))"]
            if found.adjusters
            else []
        )
    code += _test_lines(found)
    if HEAD_TO_HEAD in answers.measures:
        code += [f"conditions <- {_vector(answers.labels)}", _code(__file__, "ranking.R")]
    if model and model.is_reported:
        code.append(
            mgcv_script.fitting(model.frame, engine=model.engine, model_tests=model.options.model_tests)
        )
    if simulated and "simulated" not in data:
        data["simulated"] = True
    return {mgcv_script.SCRIPT: "\n".join(code) + "\n", mgcv_script.DATA: csv_text(data)}


def _covariate_lines(model: Model) -> Iterator[str]:
    """Yield what verdicts.R needs to know. It finds a column by its place."""
    frame, specification, curves = model.frame, model.specification, model.tests.curves
    places = {name: place for place, name in enumerate(frame.rows, start=1)}
    pairs = [term.covariates for term in frame.interactions]
    roles = {"participant": specification.participant.column, "item": specification.item.column}
    roles |= {"condition": specification.condition.column, "signal": specification.signal or ""}
    yield from (f"{role}_place <- {places.get(column, 0)}" for role, column in roles.items())
    yield f"covariates <- {_vector(curves)}"
    yield f"covariate_places <- {_numbers(places[name] for name in curves)}"
    knot_counts = (each.knot_count if isinstance(each, Line) else 0 for each in curves.values())
    yield f"knot_counts <- {_numbers(knot_counts)}"
    yield f"interacting <- {_vector(first for first, _ in pairs)}"
    yield f"partners <- {_vector(second for _, second in pairs)}"
    yield f"own_curves <- {_logical(any(term.condition for term in frame.terms))}"


def _test_lines(found: Comparisons) -> Iterator[str]:
    """Yield the measures, the axes, and for each test its weights on the cells."""
    measures = list(dict.fromkeys(part for block in found.blocks for part in block.cells.parts))
    axes = list(dict.fromkeys(axis for block in found.blocks for axis in block.cells.axes))
    yield "\n# The measures"
    yield from (f"measure_{at} <- {_measure(each)}" for at, each in enumerate(measures, start=1))
    yield from (f"axis_{at} <- {_axis(each)}" for at, each in enumerate(axes, start=1))
    yield "\n# The estimates and tests"
    for block in found.blocks:
        labels = ", ".join(f"{name} = {_vector(column)}" for name, column in block.labels.items())
        parts = ", ".join(f"measure_{measures.index(each) + 1}" for each in block.cells.parts)
        by = ", ".join(f"axis_{axes.index(each) + 1}" for each in block.cells.axes)
        weights = ", ".join(map(_numbers, block.weights))
        yield f'add(\n  "{block.table}", data.frame({labels}),'
        yield f"  list({parts}), list({by}), rbind({weights})\n)"
    for table in (*FAMILIES, "team"):
        yield f'adjust("{table}", {_vector(FAMILIES.get(table, []))})'
    plan = found.design.plan
    for table, tests in {"comparisons": found.pairs, "effects": found.effects}.items():
        if plan and tests["planned"].any():
            size = len(plan.pairs) or tests["planned"].sum()
            yield f'as_planned("{table}", {_numbers(1 + tests.index[tests["planned"]])}, {size})'
    yield "for (name in names(tables)) report(tables[[name]], name)"


def _measure(measure: Measure) -> str:
    formulas = {"formula": measure.formula, "among": measure.among or "1", "weight": measure.weight or "1"}
    formulas |= {"against": measure.against} if measure.against else {}
    fields = [f"key = {r_string(measure.key)}", f'kind = "{measure.kind}"']
    fields += [f"{name} = quote({formula})" for name, formula in formulas.items()]
    fields += [f"{name} = {_logical(getattr(measure, name))}" for name in ("by_participant", "is_adjusted")]
    return f"list({', '.join(fields)})"


def _axis(axis: Axis) -> str:
    levels = "NULL" if axis.is_number else _vector(axis.levels)
    return f'list(name = {r_string(axis.name)}, column = "{axis.column}", levels = {levels})'


def _vector(texts: Iterable[str]) -> str:
    return f"c({', '.join(map(r_string, texts))})"


def _numbers(values: Iterable[float]) -> str:
    return f"c({', '.join(f'{value:z.15g}' for value in values)})"


def _logical(value: bool) -> str:
    return str(value).upper()


def _code(module: str, name: str) -> str:
    return Path(module).with_name(name).read_text(encoding="utf-8")
