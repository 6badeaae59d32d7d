"""The search for an optimum: Newton steps in the smoothing parameters and in the coefficients, in turn."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import linalg

from explainee.gamm.builtin import likelihood
from explainee.gamm.builtin.arrays import Floats
from explainee.gamm.builtin.design import Design
from explainee.gamm.builtin.matrix import Information
from explainee.gamm.builtin.reml import Smoothing

MAX_ITERATIONS = 100
MAX_HALVINGS = 12
LONGEST_STEP = 4.0
LOG_SMOOTHING_RANGE = (-20.0, 30.0)
SHRUNK_EDF = 1e-3
GRADIENT_TOLERANCE = 0.01
LOSS_TOLERANCE = 1e-3
LEAST_CURVATURE = 0.01
TAIL_FLATTENING = 0.7
# How far the rows' weights may drift before the information is computed anew: on the way, and at the end.
ROUGH_DRIFT, FINAL_DRIFT = 0.05, 0.002


@dataclass(frozen=True, eq=False)
class Point:
    design: Design
    coefficients: Floats
    free_cuts: Floats

    @cached_property
    def predictor(self) -> Floats:
        return self.design.matrix.times(self.coefficients)

    @cached_property
    def slopes(self) -> likelihood.Slopes:
        return likelihood.slopes(self.design.ratings, self.predictor, self.free_cuts)

    @cached_property
    def score(self) -> Floats:
        return np.append(self.design.matrix.transposed_times(self.slopes.score), self.slopes.cut_score)

    @cached_property
    def information(self) -> Information:
        return self.design.matrix.information(self.slopes)

    @cached_property
    def log_likelihood(self) -> float:
        return likelihood.log_likelihood(self.design.ratings, self.predictor, self.free_cuts).sum()

    def loss(self, penalty: Floats) -> float:
        return penalty @ self.coefficients**2 / 2 - self.log_likelihood

    def improved(self, smoothing: Smoothing) -> "Point":
        """A Newton step, halved until the penalised likelihood rises."""
        step, _ = smoothing.newton_step(self.coefficients, self.score)
        for halvings in range(MAX_HALVINGS):
            coefficients, cuts = np.split(step / 2**halvings, [len(self.coefficients)])
            moved = Point(self.design, self.coefficients + coefficients, self.free_cuts + cuts)
            if moved.loss(smoothing.penalty) <= self.loss(smoothing.penalty):
                return moved
        return self


@dataclass(frozen=True)
class Optimum:
    point: Point
    smoothing: Smoothing
    converged: bool

    @property
    def criterion(self) -> float:
        """The negative log marginal likelihood by Laplace's approximation, up to a constant."""
        return self.point.loss(self.smoothing.penalty) + self.smoothing.complexity


def rough_fit(design: Design) -> Point:
    """A few steps from the null model under middling penalties, which all starts share."""
    intercept, free_cuts = likelihood.null_fit(design.ratings)
    point = Point(design, np.append(intercept, np.zeros(design.matrix.width - 1)), free_cuts)
    for _ in range(3):
        point = point.improved(Smoothing(design, point.information, starting_smoothing(point)))
    return point


def starting_smoothing(point: Point) -> Floats:
    """Each penalty as strong as the data on its least penalised column, which leaves about one edf."""
    penalties, information = point.design.penalties, point.information.diagonal
    ratios = np.divide(information, penalties, out=np.zeros_like(penalties), where=penalties > 0)
    return np.log(ratios.max(axis=1).clip(min=1e-3)) - 3


def find_optimum(point: Point, log_smoothing: Floats) -> Optimum:
    # The information is the costly part and changes slowly, so that of an earlier point serves.
    anchor = point
    smoothing = Smoothing(point.design, anchor.information, log_smoothing)
    for _ in range(MAX_ITERATIONS):
        before, previous = point, smoothing
        smoothing = _next_smoothing(point, smoothing)
        point = point.improved(smoothing)
        gain = before.loss(smoothing.penalty) - point.loss(smoothing.penalty)
        settled = smoothing is previous and gain < LOSS_TOLERANCE
        weight = point.slopes.weight
        drift = np.sqrt(np.mean((weight - anchor.slopes.weight) ** 2)) / weight.mean()
        if drift > (FINAL_DRIFT if settled else ROUGH_DRIFT):
            anchor = point
            smoothing = Smoothing(point.design, anchor.information, smoothing.log_smoothing)
        elif settled:
            return Optimum(point, smoothing, converged=True)
    return Optimum(point, smoothing, converged=False)


def _next_smoothing(point: Point, smoothing: Smoothing) -> Smoothing:
    """A Newton step, halved until the criterion falls. At an optimum, `smoothing` itself."""
    step, criterion = smoothing.newton_step(point.coefficients, point.score)
    change = _smoothing_step(smoothing, point.coefficients + step[: len(point.coefficients)])
    for halvings in range(MAX_HALVINGS if change.any() else 0):
        log_smoothing = np.clip(smoothing.log_smoothing + change / 2**halvings, *LOG_SMOOTHING_RANGE)
        moved = Smoothing(point.design, smoothing.information, log_smoothing)
        if moved.newton_step(point.coefficients, point.score)[1] < criterion:
            return moved
    return smoothing


def _smoothing_step(smoothing: Smoothing, coefficients: Floats) -> Floats:
    gradient, edf = smoothing.gradient(coefficients), smoothing.edf.clip(min=1e-9)
    change = np.zeros_like(gradient)
    free = (edf >= SHRUNK_EDF) | (gradient >= 0)
    # Scaled by the edf, so that a term near zero can still come back and a large one need not be exact.
    scale = np.sqrt(edf[free])
    if np.all(np.abs(gradient[free]) < GRADIENT_TOLERANCE * scale):
        return change
    # Where a term is vanishing the criterion falls like exp(-ρ), and a plain Newton step is only ever 1.
    hessian = smoothing.hessian(coefficients) + TAIL_FLATTENING * np.diag(np.minimum(gradient, 0))
    curvatures, directions = linalg.eigh(hessian[np.ix_(free, free)] / np.outer(scale, scale))
    slopes = directions.T @ (gradient[free] / scale)
    change[free] = -directions @ (slopes / np.abs(curvatures).clip(min=LEAST_CURVATURE)) / scale
    return change.clip(-LONGEST_STEP, LONGEST_STEP)
