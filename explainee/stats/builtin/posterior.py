"""V, the inverse of information plus penalty, without ever forming its largest block.

With A the block-diagonal part, B its coupling to the core, G = A⁻¹B and C the inverse of the Schur
complement H - BᵀG, V is [[C, -CGᵀ], [-GC, A⁻¹ + GCGᵀ]]. Time and memory are linear in the levels.
"""

from functools import cached_property

import numpy as np
from scipy import linalg
from scipy.linalg import blas, lapack

from explainee.stats.builtin.arrays import Floats, Integers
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
        whitened = whitened.reshape(-1, self.core_width)
        complement = information.core - whitened.T @ whitened
        complement[np.diag_indices(self.core_width)] += core_penalty
        self.factor = linalg.cholesky(complement.T, lower=True, overwrite_a=True, check_finite=False)
        pivots = np.concatenate([np.diag(self.factor), 1 / np.einsum("laa->la", whitening).ravel()])
        self.log_determinant = 2 * np.log(pivots).sum()

    def times(self, columns: Floats) -> Floats:
        core, grouped = np.split(columns, [self.core_width])
        core = linalg.cho_solve((self.factor, True), core - self.gain.T @ grouped, check_finite=False)
        return self._completed(core, grouped)

    @cached_property
    def diagonal(self) -> Floats:
        core = np.einsum("ij,ij->j", self._root, self._root)
        return np.concatenate([core, np.einsum("laa->la", self._level_blocks).ravel()])

    def columns(self, chosen: Integers) -> Floats:
        units = np.zeros((self.core_width + len(self.gain), len(chosen)))
        units[chosen, np.arange(len(chosen))] = 1
        core, grouped = np.split(units, [self.core_width])
        # Every term's test asks for its columns, so C is worth forming once.
        return self._completed(self._core_covariance @ (core - self.gain.T @ grouped), grouped)

    def squared_form(self, rows: Floats) -> Floats:
        """rows (V∘V) rowsᵀ, for rows that treat all levels alike, as penalties do."""
        core_rows, effect_rows = rows[:, : self.core_width], rows[:, self.core_width :][:, : self.effects]
        lower = lapack.dlauum(self._root, lower=True)[0] ** 2
        lower[np.diag_indices(self.core_width)] /= 2
        half = core_rows @ lower @ core_rows.T
        if not self.levels:
            return half + half.T
        by_effect = (self.levels, self.effects, self.core_width)
        across = blas.dtrmm(1, self._root, self._spread.T, lower=True, trans_a=True).T.reshape(by_effect)
        half += effect_rows @ np.einsum("lac,lac->ac", across, across) @ core_rows.T
        # The sum of squares of YₐYᵦᵀ is the inner product of YₐᵀYₐ and YᵦᵀYᵦ, which are small.
        spread = self._spread.reshape(by_effect)
        grams = np.array([(spread[:, a].T @ spread[:, a]).ravel() for a in range(self.effects)])
        shared = self._level_blocks - self.block_inverses
        grouped = grams @ grams.T + (self._level_blocks**2 - shared**2).sum(axis=0)
        return half + half.T + effect_rows @ grouped @ effect_rows.T

    def _completed(self, core: Floats, grouped: Floats) -> Floats:
        """A whole product with V, from its core rows and the other factor's grouped rows."""
        within = self.block_inverses @ grouped.reshape(self.levels, self.effects, grouped.shape[1])
        return np.vstack([core, within.reshape(grouped.shape) - self.gain @ core])

    @cached_property
    def _core_covariance(self) -> Floats:
        lower = lapack.dlauum(self._root, lower=True)[0]
        return lower + np.tril(lower, -1).T

    @cached_property
    def _root(self) -> Floats:
        """R, with C = RᵀR."""
        return lapack.dtrtri(self.factor, lower=True)[0]

    @cached_property
    def _spread(self) -> Floats:
        """Y = GRᵀ, with YYᵀ = GCGᵀ."""
        return blas.dtrmm(1, self._root, self.gain.T, lower=True).T

    @cached_property
    def _level_blocks(self) -> Floats:
        spread = self._spread.reshape(self.levels, self.effects, self.core_width)
        return self.block_inverses + spread @ spread.mT
