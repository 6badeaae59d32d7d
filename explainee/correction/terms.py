"""A fitted term as a table, and reading between its points."""

from collections.abc import Mapping
from typing import Annotated, Any, Self

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, model_validator

Number = Annotated[float, Field(allow_inf_nan=False, ge=-1e9, le=1e9)]


class Part(BaseModel):
    model_config = ConfigDict(frozen=True)


class Axis(Part):
    """Where a term is tabulated along one covariate: at `points` if it is numeric, else at `levels`."""

    covariate: str
    points: list[Number] = []
    levels: list[str] = []
    shares: list[Number]
    """The share of the training rows at each. It gives an unknown value the average effect."""

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if bool(self.points) == bool(self.levels) or len(self.shares) != len(self.points or self.levels):
            raise ValueError("an axis needs either points or levels, and a share for each")
        if self.points != sorted(set(self.points)):
            raise ValueError("the points must increase")
        return self

    def locate(self, values: Any) -> tuple[np.ndarray, np.ndarray]:
        """Each value's row in `Term.table`, and how far it lies towards the next row.

        Numbers beyond the points are held at the nearest. What is unknown gets the row of averages.
        """
        unknown = len(self.shares)
        if self.levels:
            rows = {level: row for row, level in enumerate(self.levels)}
            return np.array([rows.get(value, unknown) for value in values], dtype=int), np.zeros(len(values))
        numbers = np.asarray(values, dtype=float)
        position = np.where(np.isnan(numbers), unknown, np.interp(numbers, self.points, np.arange(unknown)))
        row = position.astype(int)
        return row, position - row

    def read(self, table: np.ndarray, values: Any) -> np.ndarray:
        """Interpolate along the table's first dimension."""
        row, towards = self.locate(values)
        towards = towards.reshape(-1, *[1] * (table.ndim - 1))
        return table[row] * (1 - towards) + table.take(row + 1, axis=0, mode="clip") * towards


class Term(Part):
    axes: Annotated[list[Axis], Field(min_length=1, max_length=2)]
    values: list[Number]
    """On the latent scale, for every combination of the axes, the last changing fastest."""

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if len(self.values) != np.prod([len(axis.shares) for axis in self.axes]):
            raise ValueError("a term needs one value for every combination of its axes")
        if len(set(self.covariates)) != len(self.axes):
            raise ValueError("a term's axes must differ")
        return self

    @property
    def covariates(self) -> list[str]:
        return [axis.covariate for axis in self.axes]

    def table(self) -> np.ndarray:
        """The values, with the averages appended along each axis."""
        table = np.reshape(self.values, [len(axis.shares) for axis in self.axes])
        for dimension, axis in enumerate(self.axes):
            average = np.expand_dims(np.tensordot(table, axis.shares, (dimension, 0)), dimension)
            table = np.concatenate([table, average], axis=dimension)
        return table

    def at(self, columns: Mapping[str, Any]) -> np.ndarray:
        first, table = self.axes[0], self.table()
        if len(self.axes) == 1:
            return first.read(table, columns[first.covariate])
        (row, down), (column, across) = (axis.locate(columns[axis.covariate]) for axis in self.axes)
        corner, width = row * table.shape[1] + column, table.shape[1]
        upper, lower = (
            table.take(start, mode="clip") * (1 - across) + table.take(start + 1, mode="clip") * across
            for start in (corner, corner + width)
        )
        return upper * (1 - down) + lower * down
