"""The paper's models, cut down to what a given set of ratings can carry."""

from collections.abc import Callable
from dataclasses import replace
from itertools import combinations
from typing import Literal

import numpy as np
import pandas as pd

from explainee.errors import InputError
from explainee.gamm import columns
from explainee.gamm.columns import DISPLAY, ORDER, PLAIN_NAMES, RATING, SALIENCY, SENTENCE, WORKER
from explainee.gamm.specification import Specification, Term

Model = Literal["main", "interactions"]

MIN_RATINGS = 30
MIN_DISPLAY_RATINGS = 10
MAX_COEFFICIENTS = 12_000
MAX_FIXED_LEVELS = 200
RATINGS_PER_COEFFICIENT = 2
SALIENCY_K, DEFAULT_K, INTERACTION_K, PILOT_K = 20, 10, 5, 4


def specify(rows: pd.DataFrame, model: Model = "main", *, neighbours: bool = False) -> Specification:
    """Several displays in the rows select the per-display model, whatever `model` says."""
    if model not in ("main", "interactions"):
        raise InputError(f"The model must be main or interactions, not {model!r}.")
    rows = rows.assign(**{name: _without_near_twins(rows[name]) for name in columns.NUMERIC if name in rows})
    _require_enough(rows, neighbours)
    notes = _scale_notes(rows)
    candidates = (*columns.NUMERIC, *(columns.NEIGHBOURS if neighbours else ()), *columns.CATEGORICAL)
    covariates = _varying(rows, (*candidates, WORKER, SENTENCE), notes)
    per_display = DISPLAY in rows and rows[DISPLAY].nunique() > 1
    if per_display:
        covariates += [DISPLAY, ORDER] if _orders_vary_within_displays(rows) else [DISPLAY]
        if model == "interactions":
            notes.append("The ratings come from several displays, whose model has no pairwise interactions.")
    numeric = [name for name in covariates if name in columns.NUMERIC + columns.NEIGHBOURS]
    prepared = pd.DataFrame(
        {RATING: rows[RATING].astype(int)}
        | {name: rows[name].astype(float) if name in numeric else _factor(rows[name]) for name in covariates}
    )
    terms = _numeric_terms(prepared, numeric, notes) + _categorical_terms(prepared, per_display, notes)
    if per_display:
        terms = [Term("factor", (DISPLAY,)), *_by_display(prepared, terms)]
    elif model == "interactions":
        rich = [term.covariates[0] for term in terms if term.k >= INTERACTION_K]
        terms += [Term("interaction", pair, INTERACTION_K) for pair in combinations(rich, 2)]
    for group in (WORKER, SENTENCE):
        if group in prepared:
            terms += [Term("random", (group,)), Term("random", (SALIENCY, group))]
    terms.sort(key=lambda term: not term.parametric)
    name = "per-display" if per_display else model
    return _within_budget(Specification(name, tuple(terms), prepared, tuple(notes)))


def _without_near_twins(values: pd.Series) -> pd.Series:
    """0.1 + 0.2 and 0.3 are one value: a spline cannot have a knot at each."""
    rounded = (values / (values.abs().max() or 1)).round(12)
    return values.groupby(rounded.to_numpy(), dropna=False).transform("first")


def _require_enough(rows: pd.DataFrame, neighbours: bool) -> None:
    if len(rows) < MIN_RATINGS:
        raise InputError(
            f"Too few ratings for a model: {len(rows)} are left after exclusions, and it needs {MIN_RATINGS}."
        )
    if rows[RATING].nunique() < 3:
        used = " and ".join(str(int(point)) for point in sorted(rows[RATING].unique()))
        raise InputError(f"An ordinal model needs three different ratings, but everyone answered {used}.")
    if rows[SALIENCY].nunique() < 2:
        raise InputError("Every rated word has the same saliency, so its effect cannot be estimated.")
    if DISPLAY in rows and (counts := rows[DISPLAY].value_counts()).min() < MIN_DISPLAY_RATINGS:
        raise InputError(
            f"Too few ratings to compare the displays: “{counts.idxmin()}” has {counts.min()}, and each "
            f"needs {MIN_DISPLAY_RATINGS}."
        )
    if neighbours and not all(name in rows for name in columns.NEIGHBOURS):
        raise InputError("The neighbour terms need the columns left_saliency and right_saliency.")


def _scale_notes(rows: pd.DataFrame) -> list[str]:
    unused = sorted(set(columns.SCALE) - set(rows[RATING]))
    if not unused:
        return []
    return [
        f"Nobody gave the rating {' or '.join(map(str, unused))}, so the model has "
        f"{len(columns.SCALE) - len(unused)} categories, with a cut point between each two."
    ]


def _varying(rows: pd.DataFrame, names: tuple[str, ...], notes: list[str]) -> list[str]:
    absent = [name for name in names if name not in rows]
    constant = [name for name in names if name in rows and rows[name].nunique() == 1]
    if absent:
        notes.append(f"Left out because the ratings do not have it: {', '.join(absent)}.")
    if constant:
        notes.append(f"Left out because it is the same in every rating: {', '.join(constant)}.")
    return [name for name in names if name not in absent + constant]


def _orders_vary_within_displays(rows: pd.DataFrame) -> bool:
    """False between subjects, where the order only repeats the display."""
    return ORDER in rows and rows.groupby(DISPLAY, observed=True)[ORDER].nunique().max() > 1


def _factor(values: pd.Series) -> pd.Series:
    """Levels in order of appearance, which R reproduces in any locale; then the reference moves first."""
    values = values.astype(str)
    levels = list(values.unique())
    if values.name == DISPLAY and columns.HEATMAP in levels:
        reference = columns.HEATMAP
    else:
        reference = max(levels, key=values.value_counts().to_dict().__getitem__)
    levels.remove(reference)
    return values.astype(pd.CategoricalDtype([reference, *levels]))


def _numeric_terms(rows: pd.DataFrame, names: list[str], notes: list[str]) -> list[Term]:
    terms, reduced = [], []
    for name in names:
        distinct, wanted = rows[name].nunique(), SALIENCY_K if name == SALIENCY else DEFAULT_K
        if distinct == 2:
            terms.append(Term("linear", (name,)))
            reduced.append(f"{name} (a straight line)")
            continue
        terms.append(Term("smooth", (name,), min(wanted, distinct)))
        if distinct < wanted:
            reduced.append(f"{name} (k = {distinct})")
    if reduced:
        notes.append(f"Given a simpler curve because it has few distinct values: {', '.join(reduced)}.")
    return terms


def _categorical_terms(rows: pd.DataFrame, per_display: bool, notes: list[str]) -> list[Term]:
    names = [name for name in (*columns.CATEGORICAL, ORDER) if name in rows]
    if per_display:
        return [Term("random", (name,)) for name in names]
    terms: list[Term] = []
    for name in names:
        fixed = [*(term.label for term in terms if term.parametric), name]
        if obstacle := _separation(rows, name) or _aliasing(rows, fixed):
            notes.append(f"Fitted as a random effect, which draws its levels together: {name}. {obstacle}")
        terms.append(Term("random" if obstacle else "factor", (name,)))
    return terms


def _separation(rows: pd.DataFrame, factor: str) -> str | None:
    """Such a level's own coefficient is infinite, and mgcv chases it without ever converging."""
    ratings = rows.groupby(factor, observed=True)[RATING]
    extreme = (ratings.max() == rows[RATING].min()) | (ratings.min() == rows[RATING].max())
    return f"All ratings of “{extreme.idxmax()}” lie at one end of the scale." if extreme.any() else None


def _aliasing(rows: pd.DataFrame, factors: list[str]) -> str | None:
    if sum(rows[name].nunique() for name in factors) > MAX_FIXED_LEVELS:
        return "It has too many levels."
    dummies = pd.get_dummies(rows[factors].drop_duplicates(), drop_first=True).assign(intercept=True)
    repeats = np.linalg.matrix_rank(dummies.to_numpy(dtype=float)) < dummies.shape[1]
    return f"Some of its levels only repeat {factors[0]}." if repeats else None


def _by_display(rows: pd.DataFrame, terms: list[Term]) -> list[Term]:
    displays = rows[DISPLAY].cat.categories
    shared = [term for term in terms if term.parametric]
    return shared + [replace(term, display=name) for term in terms if term not in shared for name in displays]


def _without(kind: str, *covariates: str) -> Callable[[Term], Term | None]:
    return lambda term: None if term.kind == kind and covariates in ((), term.covariates) else term


_REDUCTIONS: list[tuple[str, Callable[[Term], Term | None]]] = [
    ("no pairwise interactions", _without("interaction")),
    ("no saliency slope for each sentence", _without("random", SALIENCY, SENTENCE)),
    ("no intercept for each sentence", _without("random", SENTENCE)),
    (f"simpler curves (k = {PILOT_K})", lambda term: replace(term, k=min(term.k, PILOT_K))),
    ("no saliency slope for each participant", _without("random", SALIENCY, WORKER)),
    *(
        (f"no {PLAIN_NAMES[name]}", lambda term, name=name: None if name in term.covariates else term)
        for name in (
            "dependency_relation",
            ORDER,
            *columns.NEIGHBOURS,
            "word_position",
            "relative_word_frequency",
            "capitalization",
            "lemma_polarity",
            "normalized_saliency_rank",
            "sentence_length",
            "display_index",
        )
    ),
]


def _within_budget(specification: Specification) -> Specification:
    """Give up the least essential parts until there are enough ratings for each coefficient."""
    ratings, applied = len(specification.rows), []
    for description, reduce in _REDUCTIONS:
        if specification.size * RATINGS_PER_COEFFICIENT <= ratings:
            break
        terms = tuple(filter(None, map(reduce, specification.terms)))
        if terms != specification.terms:
            specification = replace(specification, terms=terms)
            applied.append(description)
    if (size := specification.size) > ratings:
        raise InputError(
            f"Too few ratings for each participant: {ratings} in all, where the smallest model has {size} "
            "coefficients."
        )
    if size > MAX_COEFFICIENTS:
        raise InputError(
            f"The model would have {size:,} coefficients, and the limit is {MAX_COEFFICIENTS:,}. "
            "Each participant and each sentence takes two."
        )
    if not applied:
        return specification
    note = f"{ratings:,} ratings are too few for the full model, so this one has {', '.join(applied)}."
    model = "main" if specification.model == "interactions" else specification.model
    return replace(specification, model=model, notes=(*specification.notes, note))
