"""The terms of a specification's GAMM, cut down to what a given set of ratings can carry."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import combinations
from typing import Literal

import numpy as np
import pandas as pd

from explainee.errors import InputError
from explainee.stats.frame import ModelFrame, Term, groupings
from explainee.stats.specification import Covariate, Outcome, Specification
from explainee.wording import listed

Model = Literal["main", "interactions"]

MIN_RATINGS = 30
MIN_CONDITION_RATINGS = 10
MAX_COEFFICIENTS = 12_000
MAX_FIXED_LEVELS = 200
RATINGS_PER_COEFFICIENT = 2
INTERACTION_K, PILOT_K = 5, 4


def model_frame(specification: Specification, rows: pd.DataFrame, model: Model = "main") -> ModelFrame:
    """With a signal, several conditions select a model with curves for each, whatever `model` says.

    Without one, the condition is a factor, and all conditions share the covariates' curves.
    """
    if model not in ("main", "interactions"):
        raise InputError(f"The model must be main or interactions, not {model!r}.")
    numeric = [each for each in specification.covariates if not each.categorical and each.column in rows]
    rows = rows.assign(**{each.column: _without_near_twins(rows[each.column]) for each in numeric})
    _require_enough(specification, rows)
    condition = specification.condition
    shown = rows[condition.column].unique() if condition.column in rows else []
    notes = _scale_notes(specification, rows)
    rows = _model_columns(specification, rows, notes)
    curves = _numeric_terms(rows, [each for each in numeric if each.column in rows], notes)
    groups = [*specification.groups, *groupings(specification)]
    factors = [name for name in rows.select_dtypes("category") if name not in groups]
    per_condition = len(shown) > 1 and specification.signal is not None
    if per_condition:
        if model == "interactions":
            notes.append(
                f"The ratings come from several {condition.label}s, whose model has no pairwise interactions."
            )
        factors.remove(condition.column)
        terms = _by_condition(rows, condition.column, curves + [Term("random", (name,)) for name in factors])
    else:
        terms = _shared_terms(specification, rows, curves, factors, notes)
        curves = [term for term in curves if term in terms]
        rich = [term.covariates[0] for term in curves if term.k >= INTERACTION_K]
        if model == "interactions":
            terms += [Term("interaction", pair, INTERACTION_K) for pair in combinations(rich, 2)]
    terms += _group_terms(specification, rows, curves)
    terms += [Term("random", (name,)) for name in groupings(specification) if name in rows]
    terms.sort(key=lambda term: not term.parametric)
    name = f"per-{condition.label}" if per_condition else model
    only_condition = str(shown[0]) if len(shown) == 1 else None
    return _within_budget(ModelFrame(specification, name, tuple(terms), rows, tuple(notes), only_condition))


def _without_near_twins(values: pd.Series) -> pd.Series:
    """0.1 + 0.2 and 0.3 are one value: a spline cannot have a knot at each."""
    rounded = (values / (values.abs().max() or 1)).round(12)
    return values.groupby(rounded.to_numpy(), dropna=False).transform("first")


def _require_enough(specification: Specification, rows: pd.DataFrame) -> None:
    outcome, condition, signal = specification.outcome, specification.condition, specification.signal
    if len(rows) < MIN_RATINGS:
        left = "1 is" if len(rows) == 1 else f"{len(rows)} are"
        raise InputError(
            f"Too few ratings for a model: {left} left after exclusions, and it needs {MIN_RATINGS}."
        )
    _require_family(outcome, rows[outcome.column])
    if signal and outcome.family == "ordinal" and rows[outcome.column].nunique() < 3:
        used = " and ".join(str(int(point)) for point in sorted(rows[outcome.column].unique()))
        raise InputError(f"An ordinal model needs three different ratings, but everyone answered {used}.")
    if rows[outcome.column].nunique() < 2:
        raise InputError(f"Every row has the same {outcome.label}, so there is nothing to explain.")
    if signal and rows[signal].nunique() < 2:
        raise InputError(
            f"Every rating has the same {specification.label(signal)}, so its effect cannot be estimated."
        )
    if condition.column in rows:
        counts = rows[condition.column].value_counts()
        if counts.min() < MIN_CONDITION_RATINGS:
            raise InputError(
                f"Too few ratings to compare the {condition.label}s: “{counts.idxmin()}” has {counts.min()}, "
                f"and each needs {MIN_CONDITION_RATINGS}."
            )


def _require_family(outcome: Outcome, values: pd.Series) -> None:
    numbers = pd.to_numeric(values, errors="coerce").astype(float)
    if not np.isfinite(numbers).all():
        raise InputError(f"The model needs a number for {outcome.label} in every row.")
    if outcome.family != "continuous" and (numbers % 1 != 0).any():
        raise InputError(f"{outcome.label} is not always a whole number, so it cannot be {outcome.family}.")
    if outcome.family == "binary" and numbers.nunique() > 2:
        raise InputError(f"{outcome.label} has {numbers.nunique()} values, so it cannot be binary.")


def _scale_notes(specification: Specification, rows: pd.DataFrame) -> list[str]:
    outcome = specification.outcome
    unused = sorted(set(outcome.scale) - set(rows[outcome.column]))
    if not unused or outcome.family != "ordinal":
        return []
    return [
        f"Nobody gave the rating {' or '.join(map(str, unused))}, so the model has "
        f"{len(outcome.scale) - len(unused)} categories, with a cut point between each two."
    ]


def _model_columns(specification: Specification, rows: pd.DataFrame, notes: list[str]) -> pd.DataFrame:
    """The outcome, and whatever varies, as numbers and factors."""
    wanted = [*(each.column for each in specification.covariates), *specification.groups]
    if specification.signal is None:
        wanted = [name for name in wanted if name in rows or name not in specification.groups]
    absent = [name for name in wanted if name not in rows]
    constant = [name for name in wanted if name in rows and rows[name].nunique() == 1]
    if absent:
        notes.append(f"Left out because the ratings do not have it: {', '.join(absent)}.")
    if constant:
        notes.append(f"Left out because it is the same in every rating: {', '.join(constant)}.")
    outcome, condition = specification.outcome.column, specification.condition.column
    numeric = [each.column for each in specification.covariates if not each.categorical]
    is_continuous = specification.outcome.family == "continuous"
    columns = {outcome: rows[outcome].astype(float if is_continuous else int)}
    for name in wanted:
        if name not in absent + constant:
            columns[name] = rows[name].astype(float) if name in numeric else _factor(rows[name])
    if condition in rows and rows[condition].nunique() > 1:
        columns[condition] = _factor(rows[condition], specification.baseline)
        order = specification.order.column if specification.order else ""
        # Between subjects, the order only repeats the condition.
        if order in rows and rows.groupby(condition, observed=True)[order].nunique().max() > 1:
            columns[order] = _factor(rows[order])
    return pd.DataFrame(columns)


def _factor(values: pd.Series, reference: str | None = None) -> pd.Series:
    """Levels in order of appearance, which R reproduces in any locale; then the reference moves first."""
    values = values.astype(str)
    levels = list(values.unique())
    if reference not in levels:
        reference = max(levels, key=values.value_counts().to_dict().__getitem__)
    levels.remove(reference)
    return values.astype(pd.CategoricalDtype([reference, *levels]))


def _numeric_terms(rows: pd.DataFrame, covariates: list[Covariate], notes: list[str]) -> list[Term]:
    terms, reduced = [], []
    for covariate in covariates:
        name = covariate.column
        distinct = rows[name].nunique()
        if covariate.basis_size <= 2:
            terms.append(Term("linear", (name,)))
            continue
        if distinct == 2:
            terms.append(Term("linear", (name,)))
            reduced.append(f"{name} (a straight line)")
            continue
        terms.append(Term("smooth", (name,), min(covariate.basis_size, distinct)))
        if distinct < covariate.basis_size:
            reduced.append(f"{name} (k = {distinct})")
    if reduced:
        notes.append(f"Given a simpler curve because it has few distinct values: {', '.join(reduced)}.")
    return terms


def _shared_terms(
    specification: Specification, rows: pd.DataFrame, curves: list[Term], factors: list[str], notes: list[str]
) -> list[Term]:
    """The condition, if there are several, and the covariates."""
    outcome, condition = specification.outcome, specification.condition.column
    terms: list[Term] = []
    if condition in factors:
        terms.append(Term("factor", (condition,)))
        if obstacle := _separation(rows, outcome, condition):
            notes.append(f"{obstacle} The model cannot say how far it lies from the others.")
    for term in curves:
        fixed = [each.label for each in (*terms, term) if each.parametric]
        if specification.signal is None and term.parametric and _repeats(rows, fixed):
            notes.append(f"Left out because it only repeats {listed(fixed[:-1], 'or')}: {term.label}.")
        else:
            terms.append(term)
    for name in factors:
        if name == condition:
            continue
        fixed = [*(term.label for term in terms if term.parametric), name]
        if obstacle := _separation(rows, outcome, name) or _aliasing(rows, fixed):
            notes.append(f"Fitted as a random effect, which draws its levels together: {name}. {obstacle}")
        terms.append(Term("random" if obstacle else "factor", (name,)))
    return terms


def _group_terms(specification: Specification, rows: pd.DataFrame, curves: list[Term]) -> list[Term]:
    """The random effects of participants and items."""
    groups = [group for group in specification.groups if group in rows]
    if signal := specification.signal:
        return [Term("random", covariates) for group in groups for covariates in ((group,), (signal, group))]
    # With one row for each level, an intercept could not be told from the row's own noise.
    groups = [group for group in groups if rows[group].duplicated().any()]
    terms = [Term("random", (group,)) for group in groups]
    participant = specification.participant.column
    if participant in groups:
        for name in (curve.covariates[0] for curve in curves):
            if rows.groupby(participant, observed=True)[name].nunique().max() > 1:
                terms.append(Term("random", (name, participant)))
    return terms


def _separation(rows: pd.DataFrame, outcome: Outcome, factor: str) -> str | None:
    """Such a level's own coefficient is infinite, and mgcv chases it without ever converging."""
    if outcome.family == "continuous":
        return None
    values = rows[outcome.column]
    ratings = values.groupby(rows[factor], observed=True)
    extreme = (ratings.max() == values.min()) | (ratings.min() == values.max())
    return f"All ratings of “{extreme.idxmax()}” lie at one end of the scale." if extreme.any() else None


def _aliasing(rows: pd.DataFrame, factors: list[str]) -> str | None:
    if sum(rows[name].nunique() for name in rows[factors].select_dtypes("category")) > MAX_FIXED_LEVELS:
        return "It has too many levels."
    if _repeats(rows, factors):
        return f"Some of its levels only repeat {listed(factors[:-1], 'or')}."
    return None


def _repeats(rows: pd.DataFrame, names: list[str]) -> bool:
    """Whether some of these factors and straight lines follow from the others and the intercept."""
    columns = pd.get_dummies(rows[names].drop_duplicates(), drop_first=True).to_numpy(dtype=float)
    standardised = (columns - columns.mean(axis=0)) / columns.std(axis=0)
    return bool(np.linalg.matrix_rank(standardised, rtol=1e-9) < columns.shape[1])


def _by_condition(rows: pd.DataFrame, column: str, terms: list[Term]) -> list[Term]:
    """The conditions share the parametric terms, and each has the others to itself."""
    shared = [term for term in terms if term.parametric]
    keys = rows[column].cat.categories
    own = [replace(term, condition=key, by=column) for term in terms if term not in shared for key in keys]
    return [Term("factor", (column,)), *shared, *own]


def _reductions(frame: ModelFrame) -> Iterator[tuple[str, Callable[[Term], Term | None]]]:
    """Ways to make a model smaller, the most harmless first. Each says what becomes of a term."""

    def without(*covariates: str | None) -> Callable[[Term], Term | None]:
        return lambda term: None if term.covariates == covariates else term

    specification = frame.specification
    participant, item, signal = specification.participant, specification.item, specification.signal
    yield "no pairwise interactions", lambda term: None if term.kind == "interaction" else term
    if signal:
        yield f"no {specification.label(signal)} slope for each {item.label}", without(signal, item.column)
    else:
        for each in reversed(specification.covariates):
            yield (
                f"no {each.label} slope for each {participant.label}",
                without(each.column, participant.column),
            )
    # A few items cost little, even where each participant gave so few answers that the budget is spent.
    items = len(frame.levels(item.column)) if item.column in frame.rows else 0
    if signal or items * RATINGS_PER_COEFFICIENT > len(frame.rows):
        yield f"no intercept for each {item.label}", without(item.column)
    yield f"simpler curves (k = {PILOT_K})", lambda term: replace(term, k=min(term.k, PILOT_K))
    for column in groupings(specification):
        yield f"no intercept for each {specification.label(column)}", without(column)
    if signal:
        slope = f"{specification.label(signal)} slope"
        yield f"no {slope} for each {participant.label}", without(signal, participant.column)
    for column in specification.expendable:
        yield f"no {specification.label(column)}", without(column)


def _within_budget(frame: ModelFrame) -> ModelFrame:
    """Give up the least essential parts until there are enough ratings for each coefficient."""
    ratings, applied = len(frame.rows), []
    for description, reduce in _reductions(frame):
        too_large = frame.specification.signal is None and frame.size > MAX_COEFFICIENTS
        if frame.size * RATINGS_PER_COEFFICIENT <= ratings and not too_large:
            break
        terms = tuple(filter(None, map(reduce, frame.terms)))
        if terms != frame.terms:
            frame = replace(frame, terms=terms)
            applied.append(description)
    if frame.size > ratings:
        raise InputError(
            f"Too few ratings for each participant: {ratings} in all, where the smallest model has "
            f"{frame.size} coefficients."
        )
    if frame.size > MAX_COEFFICIENTS:
        each = "two" if frame.specification.signal else "one"
        raise InputError(
            f"The model would have {frame.size:,} coefficients, and the limit is {MAX_COEFFICIENTS:,}. "
            f"Each participant and each {frame.specification.item.label} takes {each}."
        )
    if not applied:
        return frame
    note = f"{ratings:,} ratings are too few for the full model, so this one has {', '.join(applied)}."
    model = "main" if frame.model == "interactions" else frame.model
    return replace(frame, model=model, notes=(*frame.notes, note))
