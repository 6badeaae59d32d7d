"""The working model's REML criterion: the likelihood is taken as quadratic around the current point."""

from dataclasses import dataclass, replace

import numpy as np

from explainee.stats.builtin.arrays import Flags, Floats
from explainee.stats.builtin.lazy import lazy
from explainee.stats.builtin.matrix import Information
from explainee.stats.builtin.posterior import Posterior


@dataclass(frozen=True)
class WorkingModel:
    penalties: Floats
    ridge: Floats
    information: Information
    coefficients: Floats
    score: Floats
    """By the coefficients, then by the free cut points."""


class Smoothing:
    """One choice of log smoothing parameters, and what follows from it."""

    def __init__(
        self, model: WorkingModel, log_smoothing: Floats, posterior: Posterior | None = None
    ) -> None:
        self.model, self.log_smoothing = model, log_smoothing
        self.parts = np.exp(log_smoothing)[:, None] * model.penalties
        self.penalty = self.parts.sum(axis=0) + model.ridge
        self.posterior = posterior or Posterior(model.information, self.penalty)
        self.complexity = (self.posterior.log_determinant - np.log(self.penalty[self.penalty > 0]).sum()) / 2
        cross = model.information.cross
        self._pull = model.score.copy()
        self._pull[: len(self.penalty)] -= self.penalty * model.coefficients
        pull = self._pull[:, None]
        # One product with V serves both: its cost lies in reading the factor, not in the columns.
        responses = self.posterior.times(np.hstack([pull[: len(self.penalty)], cross]))
        self._cut_response = responses[:, 1:]
        self._cut_covariance = np.linalg.inv(model.information.cuts - cross.T @ self._cut_response)
        # The Newton step in the coefficients and free cut points, and the criterion after it.
        self.step = self._with_cuts(pull, responses[:, :1])[:, 0]
        self.best = model.coefficients + self.step[: len(self.penalty)]
        self.criterion = (self.penalty @ model.coefficients**2 - self._pull @ self.step) / 2 + self.complexity

    def around(self, coefficients: Floats, score: Floats) -> "Smoothing":
        """At a new point, with the old information and so without a new factorisation."""
        model = replace(self.model, coefficients=coefficients, score=score)
        return Smoothing(model, self.log_smoothing, self.posterior)

    @lazy
    def column_edf(self) -> Floats:
        return 1 - self.penalty * self.posterior.diagonal

    @lazy
    def edf(self) -> Floats:
        """The effective degrees of freedom of the columns that each parameter holds back."""
        return self.shares @ self.column_edf

    @lazy
    def gradient(self) -> Floats:
        return (self.parts @ self.best**2 - self.edf) / 2

    def hessian(self) -> Floats:
        pulls = (self.parts * self.best).T
        on_cuts = self._cut_response.T @ pulls
        responses = self.posterior.form(pulls) + on_cuts.T @ self._cut_covariance @ on_cuts
        traces = self.shares @ self.shares.T - self.posterior.squared_form(self.parts)
        return np.diag(self.gradient) - responses + traces / 2

    def narrowed(self, active: Flags, kept: Flags) -> WorkingModel:
        """The model of the `kept` core columns, with the others integrated out under their present penalty.

        Its criterion differs from this one's by a constant for as long as that penalty stays.
        """
        information, width = self.model.information, len(self.penalty)
        core = kept[: len(information.core)]
        rest = Posterior(information.of_columns(~core), self.penalty[~kept])
        between = np.hstack([information.columns(core)[~kept], information.cross[~kept]])
        response = rest.times(between)
        taken, size = between.T @ response, int(kept.sum())
        score = np.append(self.model.score[:width][kept], self.model.score[width:])
        return WorkingModel(
            penalties=self.model.penalties[np.ix_(active, kept)],
            ridge=(self.model.ridge + self.parts[~active].sum(axis=0))[kept],
            information=Information(
                core=information.core[np.ix_(core, core)] - taken[:size, :size],
                coupling=np.zeros((0, 0, size)),
                blocks=np.zeros((0, 0, 0)),
                cross=information.cross[kept] - taken[:size, size:],
                cuts=information.cuts - taken[size:, size:],
            ),
            coefficients=self.model.coefficients[kept],
            score=score - response.T @ self._pull[:width][~kept],
        )

    @lazy
    def shares(self) -> Floats:
        """Each parameter's share of each column's penalty."""
        return self.parts / np.where(self.penalty > 0, self.penalty, 1)

    def solve(self, columns: Floats) -> Floats:
        """Solve for coefficients and cut points together: the scale of the one is that of the other."""
        return self._with_cuts(columns, self.posterior.times(columns[: len(self.penalty)]))

    def _with_cuts(self, columns: Floats, response: Floats) -> Floats:
        """The joint solution, from the one that holds the cut points fixed."""
        top, bottom = columns[: len(self.penalty)], columns[len(self.penalty) :]
        cuts = self._cut_covariance @ (bottom - self._cut_response.T @ top)
        return np.concatenate([response - self._cut_response @ cuts, cuts])
