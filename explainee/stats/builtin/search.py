"""The search for an optimum: the best smoothing for the working model, then a step in the coefficients."""

from dataclasses import dataclass, replace

import numpy as np

from explainee.stats.builtin.arrays import Floats
from explainee.stats.builtin.design import Design
from explainee.stats.builtin.lazy import lazy
from explainee.stats.builtin.likelihood import Likelihood, Slopes
from explainee.stats.builtin.matrix import Information
from explainee.stats.builtin.reml import Smoothing, WorkingModel
from explainee.stats.builtin.smoothness import fellner_schall, settled

MAX_ITERATIONS = 100
MAX_HALVINGS = 12
CHEAP_STEPS = 5
ROUGH_STEPS = 3
START_SPREAD = 3.0
# How far the rows' weights may drift on the way before the information is computed anew.
ROUGH_DRIFT = 0.05


@dataclass(frozen=True)
class Tolerance:
    """When the search may stop."""

    gradient: float
    """Of the REML criterion, by each log smoothing parameter."""
    loss: float
    """What the last step in the coefficients gained."""
    drift: float
    """Of the rows' weights, since the information was computed."""


EXACT = Tolerance(gradient=0.01, loss=1e-3, drift=0.002)
FOR_COMPARISON = Tolerance(gradient=0.1, loss=0.05, drift=0.01)
"""Close enough to rank optima, which count as equal within two units of the criterion."""
FOR_PREDICTION = Tolerance(gradient=0.1, loss=0.05, drift=ROUGH_DRIFT)
"""The last steps of a search move the criterion, but hardly a prediction."""


@dataclass(frozen=True, eq=False)
class Point:
    design: Design
    likelihood: Likelihood
    coefficients: Floats
    free_cuts: Floats
    predictor: Floats
    """The matrix times the coefficients. It is carried along, since that product is slow."""

    @lazy
    def slopes(self) -> Slopes:
        return self.likelihood.slopes(self.predictor, self.free_cuts)

    @lazy
    def score(self) -> Floats:
        return np.append(self.design.matrix.transposed_times(self.slopes.score), self.slopes.cut_score)

    @lazy
    def information(self) -> Information:
        return self.design.matrix.information(self.slopes)

    @lazy
    def log_likelihood(self) -> float:
        return self.likelihood.log_likelihood(self.predictor, self.free_cuts).sum()

    def working_model(self) -> WorkingModel:
        design = self.design
        return WorkingModel(design.penalties, design.ridge, self.information, self.coefficients, self.score)

    def drift(self, other: "Point") -> float:
        """How much the rows' weights differ, as a share of their mean."""
        weight = self.slopes.weight
        return np.sqrt(np.mean((weight - other.slopes.weight) ** 2)) / weight.mean()

    def loss(self, penalty: Floats) -> float:
        return float(penalty @ self.coefficients**2) / 2 - self.log_likelihood

    def reach(self, smoothing: Smoothing) -> float:
        """The most that the Newton step changes a row's predictor."""
        return np.abs(self.shift(smoothing.step)).max()

    def shift(self, step: Floats) -> Floats:
        return self.design.matrix.times(step[: len(self.coefficients)])

    def moved(self, step: Floats, shift: Floats) -> "Point":
        """`step` is in the coefficients and the cut points, and `shift` is what it does to the predictor."""
        coefficients, cuts = np.split(step, [len(self.coefficients)])
        return Point(
            self.design,
            self.likelihood,
            self.coefficients + coefficients,
            self.free_cuts + cuts,
            self.predictor + shift,
        )

    def improved(self, smoothing: Smoothing) -> "Point":
        """A Newton step within the trusted reach, halved until the penalised likelihood rises."""
        shift = self.shift(smoothing.step)
        longest = 1 / max(1, np.abs(shift).max() / self.likelihood.trusted_reach)
        for share in longest / 2 ** np.arange(MAX_HALVINGS):
            moved = self.moved(share * smoothing.step, share * shift)
            if moved.loss(smoothing.penalty) <= self.loss(smoothing.penalty):
                return moved
        return self

    def rescaled(self, smoothing: Smoothing) -> "Point":
        """With the residual variance estimated anew, if the likelihood has one."""
        likelihood = self.likelihood.rescaled(self.predictor, smoothing.column_edf.sum())
        return self if likelihood is self.likelihood else replace(self, likelihood=likelihood)


@dataclass(frozen=True)
class Optimum:
    point: Point
    smoothing: Smoothing
    converged: bool

    @property
    def criterion(self) -> float:
        """The negative log marginal likelihood by Laplace's approximation, up to a constant."""
        return self.point.loss(self.smoothing.penalty) + self.smoothing.complexity


def first_optimum(design: Design, tolerance: Tolerance = EXACT) -> Optimum:
    """From the model without covariates. The same ratings always give the same one."""
    intercept, free_cuts = design.likelihood.null_fit()
    coefficients = np.append(intercept, np.zeros(design.matrix.width - 1))
    point = Point(design, design.likelihood, coefficients, free_cuts, design.matrix.times(coefficients))
    model = point.working_model()
    point, smoothing = _approached(point, Smoothing(model, _middling_smoothing(model)))
    point, smoothing = _approached(point, _rough_smoothing(smoothing))
    point = point.rescaled(smoothing)
    return _descend(point, Smoothing(point.working_model(), smoothing.log_smoothing), tolerance)


def polished(optimum: Optimum) -> Optimum:
    """A rough optimum, made exact."""
    point = optimum.point
    return _descend(point, Smoothing(point.working_model(), optimum.smoothing.log_smoothing), EXACT)


class Restarts:
    """Rough optima from other starts.

    Optima differ in how the curves share the signal out. So a start draws the curves' smoothing parameters
    only, and its long way down is taken in a model of the curves alone, which all starts share.
    """

    def __init__(self, first: Optimum) -> None:
        self.point = first.point
        self.smoothing = first.smoothing.around(first.point.coefficients, first.point.score)
        is_curve = first.point.design.is_curve
        self.of_curves = np.count_nonzero(first.point.design.penalties[:, is_curve], axis=1) > 0
        self.curves = self.smoothing.narrowed(self.of_curves, is_curve)

    def random_start(self, rng: np.random.Generator) -> Floats:
        return rng.normal(_middling_smoothing(self.curves), START_SPREAD)

    def optimum(self, start: Floats) -> Optimum:
        is_curve = np.ones(len(self.curves.coefficients), dtype=bool)
        curves = settled(_rough_smoothing(Smoothing(self.curves, start)), is_curve, FOR_COMPARISON.gradient)
        log_smoothing = self.smoothing.log_smoothing.copy()
        log_smoothing[self.of_curves] = curves.log_smoothing
        return _descend(self.point, Smoothing(self.smoothing.model, log_smoothing), FOR_COMPARISON)


def _approached(point: Point, smoothing: Smoothing) -> tuple[Point, Smoothing]:
    """Steps in the coefficients that reuse the information and its factor, and so cost little."""
    for _ in range(CHEAP_STEPS):
        point = point.improved(smoothing)
        smoothing = smoothing.around(point.coefficients, point.score)
    return point, smoothing


def _rough_smoothing(smoothing: Smoothing) -> Smoothing:
    for _ in range(ROUGH_STEPS):
        smoothing = Smoothing(smoothing.model, fellner_schall(smoothing))
    return smoothing


def _middling_smoothing(model: WorkingModel) -> Floats:
    """Each penalty somewhat weaker than the data on its least penalised column."""
    penalties, information = model.penalties, model.information.diagonal
    ratios = np.divide(information, penalties, out=np.zeros_like(penalties), where=penalties > 0)
    return np.log(ratios.max(axis=1).clip(min=1e-3)) - 3


def _descend(point: Point, smoothing: Smoothing, tolerance: Tolerance) -> Optimum:
    # The information is the costly part and changes slowly, so that of an earlier point serves.
    anchor = point
    # A new residual variance changes the score in proportion, so the information must keep up with it.
    has_scale = point.design.frame.family == "continuous"
    for _ in range(MAX_ITERATIONS):
        before, previous = point, smoothing
        far = point.reach(smoothing) > point.likelihood.trusted_reach
        if not far:
            smoothing = settled(smoothing, point.design.is_curve, tolerance.gradient)
        point = point.improved(smoothing)
        gain = before.loss(smoothing.penalty) - point.loss(smoothing.penalty)
        still = smoothing is previous and gain < tolerance.loss
        point = point.rescaled(smoothing)
        drift = tolerance.drift if still else ROUGH_DRIFT
        if has_scale:
            drift = EXACT.drift
        if far or point.drift(anchor) > drift:
            anchor, smoothing = point, Smoothing(point.working_model(), smoothing.log_smoothing)
        elif still:
            return Optimum(point, smoothing, converged=True)
        else:
            smoothing = smoothing.around(point.coefficients, point.score)
    return Optimum(point, smoothing, converged=False)
