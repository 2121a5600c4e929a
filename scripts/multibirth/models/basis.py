"""The columns of a model, for the records or for any other values."""

from dataclasses import dataclass, field
from functools import cached_property, reduce
from itertools import product
from typing import NamedTuple

import numpy as np

from multibirth.arrays import Floats, Values, quantiles
from multibirth.refusal import Refusal
from multibirth.results.terms import INTERCEPT, Factor, Product
from multibirth.study.formula import Term, variables_of

MAX_COLUMNS = 200
OUTER_KNOT = {2: 0.10, 3: 0.05, 4: 0.05, 5: 0.05, 6: 0.025}  # Harrell's quantiles, by degrees of freedom


class Regressor(NamedTuple):
    name: Product
    parts: tuple[int, ...]  # which column of each of its variables is multiplied in

    @property
    def term(self) -> Term:
        return self.name.variables


@dataclass(frozen=True)
class Basis:
    terms: list[Term]
    levels: dict[str, list[str]]
    knots: dict[str, Floats] = field(default_factory=dict)
    intercept: bool = True
    centres: dict[str, float] = field(default_factory=dict)
    # For each column that the records cannot estimate, weights on all columns that sum to zero in every record.
    aliases: dict[int, Floats] = field(default_factory=dict)

    @cached_property
    def all_columns(self) -> list[Regressor]:
        columns = [Regressor(INTERCEPT, ())] if self.intercept else []
        for term in self.terms:
            names = [self._part_names(variable) for variable in term]
            if len(columns) + np.prod([len(part) for part in names]) > MAX_COLUMNS:
                raise Refusal(
                    f"The model has more than the limit of {MAX_COLUMNS} coefficients. "
                    "Merge levels, or leave out an interaction."
                )
            # As in R, the first variable changes fastest.
            for backwards in product(*(range(len(part)) for part in reversed(names))):
                parts = backwards[::-1]
                columns.append(Regressor(Product(tuple(n[i] for n, i in zip(names, parts, strict=True))), parts))
        return columns

    @cached_property
    def kept(self) -> list[int]:
        return [index for index in range(len(self.all_columns)) if index not in self.aliases]

    @property
    def names(self) -> list[Product]:
        return [self.all_columns[index].name for index in self.kept]

    @property
    def is_curved(self) -> list[bool]:
        """For each coefficient, whether it is part of a spline, and so no ratio of anything."""
        return [name.involves(self.knots) for name in self.names]

    @property
    def variables(self) -> list[str]:
        return variables_of(self.terms)

    def partners(self, variable: str) -> list[str]:
        """The variables that this one interacts with."""
        others = (other for term in self.terms if variable in term for other in term if other != variable)
        return list(dict.fromkeys(others))

    def columns_of(self, terms: list[Term]) -> list[int]:
        """Where these terms' columns stand in the matrix. The intercept is the empty term."""
        return [place for place, index in enumerate(self.kept) if self.all_columns[index].term in terms]

    def matrix(self, values: Values, slope_of: str | None = None, out: Floats | None = None) -> Floats:
        """Rows of the model matrix, or their derivative by one variable. A row that cannot be estimated is NaN."""
        rows = np.broadcast_shapes(*(np.shape(value) for value in values.values()))[0]
        parts = {name: self._parts(name, values[name], name == slope_of) for name in self.variables}
        matrix = np.empty((rows, len(self.all_columns)), order="F") if out is None else out
        for index, column in enumerate(self.all_columns):
            if slope_of and slope_of not in column.term:
                matrix[:, index] = 0
            else:
                factors = [parts[variable][part] for variable, part in zip(column.term, column.parts, strict=True)]
                matrix[:, index] = reduce(np.multiply, factors) if factors else 1
        if not self.aliases:
            return matrix
        weights = np.column_stack(list(self.aliases.values()))
        unseen = (np.abs(matrix @ weights) > 1e-6 * (np.abs(matrix) @ np.abs(weights))).any(axis=1)
        return np.where(unseen[:, None], np.nan, matrix[:, self.kept])

    def _part_names(self, variable: str) -> list[Factor]:
        if variable in self.levels:
            return [Factor(variable, level) for level in self.levels[variable][1:]]
        return [Factor(variable, curve=curve) for curve in range(len(self.knots.get(variable, (0, 1))) - 1)]

    def _parts(self, variable: str, value: Floats, slope: bool) -> list[Floats]:
        if variable in self.levels:
            return [value == code for code in range(1, len(self.levels[variable]))]
        line = np.ones_like(value) if slope else value - self.centres.get(variable, 0)
        return [line, *_curves(value, self.knots[variable], slope)] if variable in self.knots else [line]


def spline_knots(values: Floats, weights: Floats, df: int) -> Floats:
    """Tied values can merge knots, and fewer than three make a straight line."""
    return np.unique(quantiles(values, weights, np.linspace(OUTER_KNOT[df], 1 - OUTER_KNOT[df], df + 1)))


def _curves(value: Floats, knots: Floats, slope: bool) -> list[Floats]:
    """The non-linear columns of a restricted cubic spline, scaled as Harrell scales them."""
    beyond = [np.maximum(value - knot, 0) for knot in knots]
    cubes = [(3 * past**2 if slope else past**2 * past) / (knots[-1] - knots[0]) ** 2 for past in beyond]
    gap = knots[-1] - knots[-2]
    return [
        cube - cubes[-2] * (knots[-1] - knot) / gap + cubes[-1] * (knots[-2] - knot) / gap
        for cube, knot in zip(cubes[:-2], knots, strict=False)
    ]
