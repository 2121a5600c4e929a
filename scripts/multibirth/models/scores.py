"""An estimating equation, as the corrections of robust errors need it."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from multibirth.arrays import Floats, Integers, gram, quadratic_forms
from multibirth.parallel import blocks, side_by_side


@dataclass(frozen=True)
class Scores:
    """One record adds its weight times its residual times its row of `x`."""

    x: Floats
    row: Integers  # of each cell, like the rest
    records: Floats
    weight: Floats
    residual: Floats
    information: Floats  # minus the residual's expected slope in the linear predictor
    variance: Floats  # of the residual, if the model is right
    jump: Floats | float = 1.0  # from a non-event's residual to an event's
    whole_information: Floats | None = None  # where a fit has found it

    @cached_property
    def root(self) -> Floats:
        """Turns a row to axes in which the whole information is the identity."""
        whole = self.whole_information
        if whole is None:
            whole = gram(self.x, self.by_row(self.records * self.weight * self.information))
        sizes, axes = np.linalg.eigh(whole)
        usable = sizes > 1e-10 * sizes[-1]
        return axes[:, usable] / np.sqrt(sizes[usable])

    @cached_property
    def squared_lengths(self) -> Floats:
        """Of the rows of `x`, on those axes."""
        return quadratic_forms(self.x, self.root @ self.root.T)

    def of_cells(self) -> Floats:
        """What one record of each cell adds. Each row lies whole in memory, as units fetch them at random."""
        added = np.empty((len(self.row), self.x.shape[1]))

        def fill(block: slice) -> None:
            amount = self.weight[block] * self.residual[block]
            np.multiply(self.x[self.row[block]], amount[:, None], out=added[block])

        side_by_side(fill, blocks(len(added)))
        return added

    def by_row(self, amounts: Floats) -> Floats:
        return np.bincount(self.row, amounts, len(self.x))

    def gram(self, amounts: Floats) -> Floats:
        """On those axes, for an amount in each row."""
        return self.root.T @ gram(self.x, amounts) @ self.root
