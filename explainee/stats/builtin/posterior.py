"""V, the inverse of information plus penalty, without ever forming its largest block.

With A the block-diagonal part, B its coupling to the core, G = A⁻¹B and C the inverse of the Schur
complement H - BᵀG, V is [[C, -CGᵀ], [-GC, A⁻¹ + GCGᵀ]]. Time and memory are linear in the levels.
"""

import numpy as np

from explainee.stats.builtin import triangular
from explainee.stats.builtin.arrays import Floats, Integers
from explainee.stats.builtin.lazy import lazy
from explainee.stats.builtin.matrix import Information


class Posterior:
    def __init__(self, information: Information, penalty: Floats) -> None:
        self.levels, self.effects, self.core_width = information.coupling.shape
        core_penalty, block_penalty = np.split(penalty, [self.core_width])
        block_penalty = block_penalty.reshape(self.levels, self.effects, 1) * np.eye(self.effects)
        whitening = np.linalg.inv(np.linalg.cholesky(information.blocks + block_penalty))
        whitened = whitening @ information.coupling
        self.block_inverses = whitening.mT @ whitening
        self.gain = (whitening.mT @ whitened).reshape(-1, self.core_width)
        complement = information.core.T.copy(order="F")
        triangular.add_gram(complement, whitened.reshape(-1, self.core_width), -1.0)
        complement[np.diag_indices(self.core_width)] += core_penalty
        self.factor = triangular.cholesky(complement)
        pivots = np.concatenate([np.diag(self.factor), 1 / np.einsum("laa->la", whitening).ravel()])
        self.log_determinant = 2 * np.log(pivots).sum()

    def times(self, columns: Floats) -> Floats:
        core, grouped = columns[: self.core_width], columns[self.core_width :]
        half = triangular.solve(self.factor, core - self.gain.T @ grouped)
        return self._completed(triangular.solve(self.factor, half, transposed=True), grouped)

    def form(self, columns: Floats) -> Floats:
        """columnsᵀ V columns, at half the cost of V columns."""
        core, grouped = columns[: self.core_width], columns[self.core_width :]
        half = triangular.solve(self.factor, core - self.gain.T @ grouped)
        return half.T @ half + grouped.T @ self._within(grouped)

    @lazy
    def diagonal(self) -> Floats:
        core = np.einsum("ij,ij->j", self._root, self._root)
        return np.concatenate([core, np.einsum("laa->la", self._level_blocks).ravel()])

    def columns(self, chosen: Integers) -> Floats:
        in_core = chosen < self.core_width
        in_groups = chosen[~in_core] - self.core_width
        # Every term's test asks for its columns, so C is worth forming once.
        core = np.empty((self.core_width, len(chosen)))
        core[:, in_core] = self._core_covariance[chosen[in_core]].T
        core[:, ~in_core] = -self._core_covariance @ self.gain[in_groups].T
        units = np.zeros((len(self.gain), len(chosen)))
        units[in_groups, np.flatnonzero(~in_core)] = 1
        return self._completed(core, units)

    def squared_form(self, rows: Floats) -> Floats:
        """rows (V∘V) rowsᵀ, for rows that treat all levels alike, as penalties do."""
        core_rows, effect_rows = rows[:, : self.core_width], rows[:, self.core_width :][:, : self.effects]
        lower = triangular.gram(self._root)
        lower *= lower
        lower[np.diag_indices(self.core_width)] /= 2
        half = core_rows @ lower @ core_rows.T
        if not self.levels:
            return half + half.T
        by_effect = (self.levels, self.effects, self.core_width)
        across = triangular.times(self._root, self._spread.T, transposed=True).T.reshape(by_effect)
        half += effect_rows @ np.einsum("lac,lac->ac", across, across) @ core_rows.T
        shared = self._level_blocks - self.block_inverses
        grouped = self._shared_squares() + (self._level_blocks**2 - shared**2).sum(axis=0)
        return half + half.T + effect_rows @ grouped @ effect_rows.T

    def _shared_squares(self) -> Floats:
        """The sum of squares of YₐYᵦᵀ, for each two effects a and b."""
        if len(self._spread) <= self.core_width:
            shared = (self._spread @ self._spread.T).reshape(2 * (self.levels, self.effects))
            return np.einsum("lamb,lamb->ab", shared, shared)
        # With many levels, the inner product of YₐᵀYₐ and YᵦᵀYᵦ is the same and costs less.
        spread = self._spread.reshape(self.levels, self.effects, self.core_width)
        grams = np.array([(spread[:, a].T @ spread[:, a]).ravel() for a in range(self.effects)])
        return grams @ grams.T

    def _completed(self, core: Floats, grouped: Floats) -> Floats:
        """A whole product with V, from its core rows and the other factor's grouped rows."""
        return np.concatenate([core, self._within(grouped) - self.gain @ core])

    def _within(self, grouped: Floats) -> Floats:
        """A⁻¹ times these rows."""
        by_level = grouped.reshape(self.levels, self.effects, grouped.shape[1])
        return (self.block_inverses @ by_level).reshape(grouped.shape)

    @lazy
    def _core_covariance(self) -> Floats:
        lower = triangular.gram(self._root)
        return lower + np.tril(lower, -1).T

    @lazy
    def _root(self) -> Floats:
        """R, with C = RᵀR."""
        return triangular.inverse(self.factor)

    @lazy
    def _spread(self) -> Floats:
        """Y = GRᵀ, with YYᵀ = GCGᵀ."""
        return triangular.times(self._root, self.gain.T).T

    @lazy
    def _level_blocks(self) -> Floats:
        spread = self._spread.reshape(self.levels, self.effects, self.core_width)
        return self.block_inverses + spread @ spread.mT
