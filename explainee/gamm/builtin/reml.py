"""The working model's REML criterion: the likelihood is taken as quadratic around the current point."""

from functools import cached_property

import numpy as np

from explainee.gamm.builtin.arrays import Floats
from explainee.gamm.builtin.design import Design
from explainee.gamm.builtin.matrix import Information
from explainee.gamm.builtin.posterior import Posterior


class Smoothing:
    """One choice of log smoothing parameters, and what follows from it."""

    def __init__(self, design: Design, information: Information, log_smoothing: Floats) -> None:
        self.information, self.log_smoothing = information, log_smoothing
        self.parts = np.exp(log_smoothing)[:, None] * design.penalties
        self.penalty = self.parts.sum(axis=0) + design.ridge
        self.posterior = Posterior(information, self.penalty)
        self.complexity = (self.posterior.log_determinant - np.log(self.penalty[self.penalty > 0]).sum()) / 2
        self._cut_response = self.posterior.times(information.cross)
        self._cut_covariance = np.linalg.inv(information.cuts - information.cross.T @ self._cut_response)

    def newton_step(self, coefficients: Floats, score: Floats) -> tuple[Floats, float]:
        """The step in coefficients and free cut points, and the criterion after it, up to a constant."""
        pull = score.copy()
        pull[: len(coefficients)] -= self.penalty * coefficients
        step = self._solve(pull[:, None])[:, 0]
        return step, (self.penalty @ coefficients**2 - pull @ step) / 2 + self.complexity

    @cached_property
    def edf(self) -> Floats:
        """The effective degrees of freedom of the columns that each parameter holds back."""
        return self.parts @ (self._prior_variance - self.posterior.diagonal)

    def gradient(self, best_coefficients: Floats) -> Floats:
        return (self.parts @ best_coefficients**2 - self.edf) / 2

    def hessian(self, best_coefficients: Floats) -> Floats:
        pulls = np.pad(self.parts * best_coefficients, [(0, 0), (0, len(self.information.cuts))])
        shares = self.parts * self._prior_variance
        traces = shares @ shares.T - self.posterior.squared_form(self.parts)
        return np.diag(self.gradient(best_coefficients)) - pulls @ self._solve(pulls.T) + traces / 2

    @cached_property
    def _prior_variance(self) -> Floats:
        return np.divide(1, self.penalty, out=np.zeros_like(self.penalty), where=self.penalty > 0)

    def _solve(self, columns: Floats) -> Floats:
        """Solve for coefficients and cut points together: the scale of the one is that of the other."""
        top, bottom = np.split(columns, [len(self.penalty)])
        cuts = self._cut_covariance @ (bottom - self._cut_response.T @ top)
        return np.vstack([self.posterior.times(top) - self._cut_response @ cuts, cuts])
