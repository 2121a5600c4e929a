"""An estimating equation, as the corrections of robust errors need it."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from multibirth.arrays import Floats, Integers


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

    @cached_property
    def whitened(self) -> tuple[Floats, Floats]:
        """What turns a row to axes in which the whole information is the identity, and `x` on those axes."""
        information = np.bincount(self.row, self.records * self.weight * self.information, len(self.x))
        sizes, axes = np.linalg.eigh((self.x.T * information) @ self.x)
        usable = sizes > 1e-10 * sizes[-1]
        root = axes[:, usable] / np.sqrt(sizes[usable])
        return root, self.x @ root
