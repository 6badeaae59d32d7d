"""Algorithm 1 of Schuff et al. (2022), for many sentences at once.

The tokens of a sentence take their steps one after another, as in the paper, because each step can
change the others' ranks. Sentences are independent, so all first tokens step together, then all second.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np

from explainee.correction.model import PerceptionModel, Reference
from explainee.correction.terms import Term

STEPS = 100
FIRST_STEP = 0.05

# The covariates that change with the colours. All lie in [0, 1].
MOVING = ("saliency", "normalized_saliency_rank", "left_saliency", "right_saliency")
CELLS = 200
# One point beyond 1, so that every value has a cell to its right.
GRID = np.arange(CELLS + 2) / CELLS


class BiasTables:
    """Each token's bias as a function of the moving covariates alone, on a grid that needs no search."""

    def __init__(self, model: PerceptionModel, fixed: Mapping[str, Any], goal: np.ndarray) -> None:
        self.moving = MOVING if set(MOVING[2:]) & set(model.covariates) else MOVING[:2]
        curves = np.zeros((len(self.moving), len(goal), len(GRID)))
        constant = model.intercept - goal
        self.surfaces: list[tuple[int, int, np.ndarray]] = []
        for term in model.terms:
            places = [self.moving.index(name) for name in term.covariates if name in MOVING]
            if not places:
                constant = constant + term.at(fixed)
            elif len(places) == 1:
                curves[places[0]] += _on_grid(term, fixed)
            else:
                surface = _on_grid(term, fixed)
                # A cell is small enough to be a plane: its height and its two slopes.
                slopes = [np.diff(surface, axis=axis, append=0) for axis in (0, 1)]
                self.surfaces.append((places[0], places[1], np.stack([surface, *slopes]).reshape(3, -1)))
        curves[0] += constant[:, None]
        self.heights = curves.ravel()
        self.next_heights = self.heights[1:]
        self.starts = np.arange(0, curves.size, len(GRID)).reshape(curves.shape[:2])

    def bias(self, starts: np.ndarray, values: np.ndarray) -> np.ndarray:
        """For the tokens with these `starts`, given a row for each moving covariate, counted in cells."""
        cell = values.astype(np.intp)
        within = values - cell
        index = starts + cell
        height = self.heights[index]
        bias = np.add.reduce(height + (self.next_heights[index] - height) * within)
        for first, second, planes in self.surfaces:
            plane = planes.take(cell[first] * len(GRID) + cell[second], axis=1)
            bias += plane[0] + plane[1] * within[first] + plane[2] * within[second]
        return bias


def _on_grid(term: Term, fixed: Mapping[str, Any]) -> np.ndarray:
    """The term with its moving covariates on GRID, and a row for each token if it has a fixed one."""
    axes, table = term.axes, term.table()
    if len(axes) == 1:
        return axes[0].read(table, GRID)
    if axes[1].covariate not in MOVING:
        axes, table = axes[::-1], table.T
    along_second = np.ascontiguousarray(axes[1].read(table.T, GRID).T)
    return axes[0].read(along_second, GRID if axes[0].covariate in MOVING else fixed[axes[0].covariate])


class Position:
    """The tokens at one position of all the sentences that are long enough to have one."""

    def __init__(self, tables: BiasTables, colours: np.ndarray, lengths: np.ndarray, position: int) -> None:
        count = int((lengths > position).sum())
        self.tokens = (lengths.cumsum() - lengths)[:count] + position
        self.tables, self.starts = tables, tables.starts[:, self.tokens]
        # Views into `colours`, which follow every step.
        self.sentences, self.own = colours[1:-1, :count], colours[position + 1, :count]
        self.neighbours = colours[position : position + 3 : 2, :count]
        self.rank_step = CELLS / lengths[:count]
        self.values = np.empty(self.starts.shape)

    def bias(self) -> np.ndarray:
        values = self.values
        values[0] = self.own
        values[1] = (np.add.reduce(self.sentences > self.own, dtype=float) + 1) * self.rank_step
        if len(values) > 2:
            values[2:] = self.neighbours
        return self.tables.bias(self.starts, values)


def descend(
    model: PerceptionModel,
    fixed: Mapping[str, Any],
    scores: np.ndarray,
    lengths: np.ndarray,
    reference: Reference,
) -> np.ndarray:
    """Rows of corrected scores, bias before and bias after.

    `scores` and each of the `fixed` covariates run through all tokens, the longest sentence first.
    """
    goal = model.unbiased(scores, reference)
    if model.least_slope and (curve := _only_curve(model)):
        return _solved(model, curve, fixed, scores, goal)
    tables = BiasTables(model, fixed, goal)
    # A column for each sentence. The zeros around it are its edges' neighbours, and outrank nothing.
    colours = np.zeros((lengths[0] + 2, len(lengths)))
    positions = [Position(tables, colours, lengths, position) for position in range(lengths[0])]
    corrected, before, after = result = np.empty((3, len(scores)))
    for position in positions:
        position.own[:] = scores[position.tokens] * CELLS
    for position in positions:
        before[position.tokens] = position.bias()
    for step in FIRST_STEP * CELLS * (1 - np.arange(STEPS) / STEPS) ** 2:
        for position in positions:
            moved = position.own - step * np.sign(position.bias())
            np.minimum(np.maximum(moved, 0.0), CELLS, out=position.own)
    for position in positions:
        corrected[position.tokens], after[position.tokens] = position.own / CELLS, position.bias()
    return result


def _only_curve(model: PerceptionModel) -> Term | None:
    """The saliency's term, if nothing else changes with the colours."""
    curve, *others = (term for term in model.terms if set(term.covariates) & set(MOVING))
    return curve if not others and len(curve.axes) == 1 else None


def _solved(
    model: PerceptionModel, curve: Term, fixed: Mapping[str, Any], scores: np.ndarray, goal: np.ndarray
) -> np.ndarray:
    """No steps are needed: a curve that rises throughout can be read backwards."""
    heights = curve.at({"saliency": GRID})
    steep = np.maximum(np.diff(heights, prepend=heights[0]), model.least_slope / CELLS).cumsum()
    rest = model.intercept - goal + sum(term.at(fixed) for term in model.terms if term is not curve)
    before = np.interp(scores, GRID, heights) + rest
    corrected = np.interp(np.interp(scores, GRID, steep) - before, steep, GRID).clip(0, 1)
    return np.array([corrected, before, np.interp(corrected, GRID, heights) + rest])
