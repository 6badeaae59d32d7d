"""The model matrix, and the information that the ratings hold about its coefficients."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from explainee.stats.builtin import triangular
from explainee.stats.builtin.arrays import Flags, Floats
from explainee.stats.builtin.lazy import lazy
from explainee.stats.builtin.likelihood import Slopes

ROWS_AT_ONCE = 1024


@dataclass(frozen=True)
class Information:
    """The negative Hessian of the log likelihood, in the pieces that are not zero."""

    core: Floats  # core × core
    coupling: Floats  # levels × effects × core
    blocks: Floats  # levels × effects × effects
    cross: Floats  # coefficients × free cut points
    cuts: Floats  # free cut points × free cut points

    @lazy
    def diagonal(self) -> Floats:
        return np.concatenate([np.diag(self.core), np.einsum("laa->la", self.blocks).ravel()])

    def columns(self, chosen: Flags) -> Floats:
        """The chosen columns of the core, in full length."""
        return np.vstack([self.core[:, chosen], self.coupling.reshape(-1, len(self.core))[:, chosen]])

    def of_columns(self, chosen: Flags) -> "Information":
        """The information of the model that has only the chosen part of the core."""
        rows = np.append(chosen, np.ones(len(self.cross) - len(chosen), dtype=bool))
        core = self.core[np.ix_(chosen, chosen)]
        return Information(core, self.coupling[:, :, chosen], self.blocks, self.cross[rows], self.cuts)


@dataclass(frozen=True)
class ModelMatrix:
    """Dense columns, then the sparse ones of the random effects.

    The last `levels` × `effects` columns belong to one factor, level by level. No row has two of its
    levels, so their part of the information is block diagonal. All other columns are the core.
    """

    dense: Floats
    random: sparse.csr_array
    levels: int
    effects: int

    @property
    def width(self) -> int:
        return self.dense.shape[1] + self.random.shape[1]

    @property
    def core_width(self) -> int:
        return self.width - self.levels * self.effects

    def times(self, coefficients: Floats) -> Floats:
        split = self.dense.shape[1]
        return self.dense @ coefficients[:split] + self.random @ coefficients[split:]

    def transposed_times(self, rows: Floats) -> Floats:
        return np.concatenate([(rows.T @ self.dense).T, self.random.T @ rows])

    def information(self, slopes: Slopes) -> Information:
        split, core_width = self.dense.shape[1], self.core_width
        inner = core_width - split
        roots = np.sqrt(slopes.weight)
        columns = np.zeros((self.width, core_width))
        lower = np.zeros((split, split), order="F")
        for start in range(0, len(roots), ROWS_AT_ONCE):
            rows = slice(start, start + ROWS_AT_ONCE)
            triangular.add_gram(lower, self.dense[rows] * roots[rows, None], 1.0)
        columns[:split, :split] = lower + np.tril(lower, -1).T
        weighted_random = (sparse.diags_array(slopes.weight) @ self.random).T
        among_random = (weighted_random @ self.random).tocsr()
        columns[split:, :split] = weighted_random @ self.dense
        columns[split:, split:] = among_random[:, :inner].toarray()
        columns[:split, split:] = columns[split:core_width, :split].T
        grouped = among_random[inner:, inner:].tocoo()
        blocks = np.zeros((self.levels, self.effects, self.effects))
        blocks[*np.divmod(grouped.row, self.effects), grouped.col % self.effects] = grouped.data
        return Information(
            core=columns[:core_width],
            coupling=columns[core_width:].reshape(self.levels, self.effects, core_width),
            blocks=blocks,
            cross=self.transposed_times(slopes.cross_weight),
            cuts=slopes.cut_weight,
        )
