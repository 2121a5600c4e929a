"""Find the estimates that a few records settle by themselves, and that would therefore describe those records."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np

from multibirth.arrays import Flags, Floats, sum_by
from multibirth.models.basis import Basis
from multibirth.models.sample import Sample
from multibirth.numbering import group_rows
from multibirth.study.analysis import SMALL_GROUP
from multibirth.study.formula import Term


@dataclass(frozen=True)
class ThinCell:
    """Records that have coefficients of their own in a term, and are too few for them."""

    term: Term
    levels: dict[str, int]  # that its records share, by position
    directions: Floats  # a column for each way in which the standardised coefficients can move for these records alone


@dataclass(frozen=True)
class ThinCells:
    sample: Sample
    cells: list[ThinCell]

    @classmethod
    def of(cls, sample: Sample) -> Self:
        terms = sample.basis.terms if sample.hide_below > 1 else []
        return cls(sample, [cell for term in terms for cell in _thin_cells(sample, term)])

    @property
    def terms(self) -> list[Term]:
        return list(dict.fromkeys(cell.term for cell in self.cells))

    def settle(self, contrasts: Floats) -> Flags:
        """For each row of weights on the coefficients, whether a thin cell has a say in it that no other record has."""
        if not self.cells:
            return np.zeros(len(contrasts), dtype=bool)
        rows, directions = contrasts @ self.sample.to_original, np.hstack([cell.directions for cell in self.cells])
        sizes = np.outer(np.linalg.norm(rows, axis=1), np.linalg.norm(directions, axis=0))
        return np.asarray((np.abs(rows @ directions) > 1e-8 * sizes).any(axis=1))


def _thin_cells(sample: Sample, term: Term) -> Iterator[ThinCell]:
    basis, margin, below = sample.basis, sample.margin(*term), sample.hide_below
    values = margin.values
    grouping = [name for name in term if name in basis.levels or _has_two_values(values[name])]
    measured = tuple(name for name in term if name not in grouping)
    cell, first = group_rows([np.zeros(len(margin.total), np.int8), *(values[name] for name in grouping)])
    held = sum_by(cell, margin.unweighted)
    shapes = np.ones((len(cell), 1))
    is_thin = held.sum(axis=1) < below
    if measured:
        # Each coefficient of a number stands for one sum over the records of the rarer outcome.
        curve = Basis([measured], {}, basis.knots, intercept=False)
        shapes = curve.matrix(values) - curve.matrix({name: sample.quartiles[name][1:2] for name in measured})
        off_median = np.bincount(cell, margin.sizes * shapes.any(axis=1))
        is_thin = (held.min(axis=1) < below * shapes.shape[1]) | (off_median < below)
        # Among so few, to see which slopes are shown would be to count them.
        is_thin |= is_thin.any() and held.sum(axis=0).min() < SMALL_GROUP * below
    if not is_thin.any():
        return
    cell, shapes = cell[margin.place], shapes[margin.place]
    # Matched sets have no intercept, but their contrasts do not depend on one either.
    x = sample.scaled if basis.intercept else np.column_stack([sample.scaled, np.ones(len(cell))])
    gram = x.T @ x
    for index in np.flatnonzero(is_thin):
        directions = np.linalg.lstsq(gram, x[cell == index].T @ shapes[cell == index])[0][: len(basis.kept)]
        levels = {name: int(values[name][first[index]]) for name in grouping if name in basis.levels}
        yield ThinCell(term, levels, directions)


def _has_two_values(values: Floats) -> bool:
    return bool(((values == values.min()) | (values == values.max())).all())
