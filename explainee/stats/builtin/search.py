"""The search for an optimum: the best smoothing for the working model, then a step in the coefficients."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from explainee.stats.builtin import likelihood
from explainee.stats.builtin.arrays import Floats
from explainee.stats.builtin.design import Design
from explainee.stats.builtin.matrix import Information
from explainee.stats.builtin.reml import Smoothing, WorkingModel
from explainee.stats.builtin.smoothness import fellner_schall, settled

MAX_ITERATIONS = 100
MAX_HALVINGS = 12
LOSS_TOLERANCE = 1e-3
ROUGH_STEPS = 3
START_SPREAD = 3.0
# Further than this on the latent scale, a rating's log likelihood is nothing like the working model's
# parabola. A rare level's few ratings would overshoot unnoticed while the total still improves.
TRUSTED_REACH = 4.0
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
        return np.abs(self.design.matrix.times(smoothing.step[: len(self.coefficients)])).max()

    def improved(self, smoothing: Smoothing) -> "Point":
        """A Newton step within the trusted reach, halved until the penalised likelihood rises."""
        step = smoothing.step / max(1, self.reach(smoothing) / TRUSTED_REACH)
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


def first_optimum(design: Design) -> Optimum:
    """From the model without covariates. The same ratings always give the same one."""
    intercept, free_cuts = likelihood.null_fit(design.ratings)
    point = Point(design, np.append(intercept, np.zeros(design.matrix.width - 1)), free_cuts)
    for _ in range(2):
        point = point.improved(Smoothing(point.working_model(), _middling_smoothing(point)))
    smoothing = _rough_smoothing(point, _middling_smoothing(point))
    point = point.improved(smoothing)
    return _descend(point, Smoothing(point.working_model(), smoothing.log_smoothing))


def another_optimum(anchor: Point, rng: np.random.Generator) -> Optimum:
    """From random smoothing parameters. Of `anchor`, only the weights of the rows carry over."""
    start = rng.normal(_middling_smoothing(anchor), START_SPREAD)
    return _descend(anchor, _rough_smoothing(anchor, start))


def _rough_smoothing(point: Point, log_smoothing: Floats) -> Smoothing:
    smoothing = Smoothing(point.working_model(), log_smoothing)
    for _ in range(ROUGH_STEPS):
        smoothing = Smoothing(smoothing.model, fellner_schall(smoothing))
    return smoothing


def _middling_smoothing(point: Point) -> Floats:
    """Each penalty somewhat weaker than the data on its least penalised column."""
    penalties, information = point.design.penalties, point.information.diagonal
    ratios = np.divide(information, penalties, out=np.zeros_like(penalties), where=penalties > 0)
    return np.log(ratios.max(axis=1).clip(min=1e-3)) - 3


def _descend(point: Point, smoothing: Smoothing) -> Optimum:
    # The information is the costly part and changes slowly, so that of an earlier point serves.
    anchor = point
    for _ in range(MAX_ITERATIONS):
        before, previous = point, smoothing
        far = point.reach(smoothing) > TRUSTED_REACH
        if not far:
            smoothing = settled(smoothing, point.design.is_curve)
        point = point.improved(smoothing)
        gain = before.loss(smoothing.penalty) - point.loss(smoothing.penalty)
        still = smoothing is previous and gain < LOSS_TOLERANCE
        if far or point.drift(anchor) > (FINAL_DRIFT if still else ROUGH_DRIFT):
            anchor, smoothing = point, Smoothing(point.working_model(), smoothing.log_smoothing)
        elif still:
            return Optimum(point, smoothing, converged=True)
        else:
            smoothing = smoothing.around(point.coefficients, point.score)
    return Optimum(point, smoothing, converged=False)
