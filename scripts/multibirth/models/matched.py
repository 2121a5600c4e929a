"""The exact conditional likelihood of matched sets."""

from dataclasses import dataclass, replace
from typing import ClassVar, Self

import numpy as np

from multibirth.arrays import Flags, Floats, Integers
from multibirth.models.solver import Point
from multibirth.refusal import Refusal

MAX_SET = 2000


@dataclass(frozen=True)
class Shape:
    """All the sets with one size and one number of cases."""

    members: Integers  # a row of patterns for each set, the chosen first
    chosen: int
    sign: int  # -1 where the controls are chosen: the likelihood is the same, and they are fewer


@dataclass(frozen=True)
class Conditional:
    x: Floats
    shapes: list[Shape]
    tolerance: ClassVar[float] = 1e-11

    @classmethod
    def of(cls, x: Floats, pattern: Integers, case: Flags, matched_set: Integers, records: Integers) -> Self:
        size = np.bincount(matched_set, records).astype(int)
        cases = np.bincount(matched_set, records * case).astype(int)
        if size.max() > MAX_SET:
            raise Refusal(
                f"A matched set has more than the limit of {MAX_SET:,} records. "
                "Sets so large need no conditioning: remove `matched`, and add the set to the model as a variable."
            )
        order = np.lexsort((~case, matched_set))
        members, first = np.repeat(pattern[order], records[order]), np.cumsum(size) - size
        shapes = []
        for total, count in np.unique(np.column_stack([size, cases])[(cases > 0) & (cases < size)], axis=0):
            rows = members[first[(size == total) & (cases == count)][:, None] + np.arange(total)]
            shapes.append(Shape(rows, count, 1) if 2 * count <= total else Shape(rows[:, ::-1], total - count, -1))
        if not shapes:
            raise Refusal("No matched set holds both outcomes. Check that `matched` names the column of sets.")
        return cls(x, shapes)

    def with_matrix(self, x: Floats) -> Self:
        return replace(self, x=x)

    def case_minus_control(self) -> Floats:
        """Every within-set difference between a case's and a control's row."""
        pairs = np.concatenate(
            [
                np.stack(
                    np.broadcast_arrays(shape.members[:, : shape.chosen, None], shape.members[:, None, shape.chosen :]),
                    axis=-1,
                ).reshape(-1, 2)[:, :: shape.sign]
                for shape in self.shapes
            ]
        )
        cases, controls = np.divmod(np.unique(pairs[:, 0] * len(self.x) + pairs[:, 1]), len(self.x))
        return self.x[cases] - self.x[controls]

    def __call__(self, coefficients: Floats) -> Point:
        points = [_sets_of_one_shape(s.sign * self.x[s.members], s.chosen, coefficients) for s in self.shapes]
        return Point(*(sum(parts) for parts in zip(*points, strict=True)))  # type: ignore[arg-type]

    def information(self, coefficients: Floats) -> Floats:
        return self(coefficients).curvature


def _sets_of_one_shape(x: Floats, chosen: int, coefficients: Floats) -> Point:
    # Members join one at a time. For each k, keep the log of the summed odds over all choices of k members so far,
    # and the mean and covariance of the chosen rows' total. Mixing these never overflows, as raw sums would.
    sets, size, width = x.shape
    eta = x @ coefficients
    log_sum = np.full((sets, chosen + 1), -np.inf)
    log_sum[:, 0] = 0
    mean, covariance = np.zeros((sets, chosen + 1, width)), np.zeros((sets, chosen + 1, width, width))
    for member in range(size):
        top = min(member + 1, chosen)
        left_out, taken = slice(1, top + 1), slice(0, top)
        log_taken = log_sum[:, taken] + eta[:, member, None]
        log_sum[:, left_out] = np.logaddexp(log_sum[:, left_out], log_taken)
        share = np.exp(log_taken - log_sum[:, left_out])[..., None]
        gap = mean[:, taken] + x[:, member, None] - mean[:, left_out]
        spread = ((1 - share) * gap)[..., None] * gap[..., None, :]
        covariance[:, left_out] += share[..., None] * (covariance[:, taken] - covariance[:, left_out] + spread)
        mean[:, left_out] += share * gap
    value = (eta[:, :chosen].sum(axis=1) - log_sum[:, -1]).sum()
    return Point(float(value), (x[:, :chosen].sum(axis=1) - mean[:, -1]).sum(axis=0), covariance[:, -1].sum(axis=0))
