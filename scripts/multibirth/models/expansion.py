"""A large sample's log-likelihood near its maximum, from Taylor's series.

One pass over the patterns then serves every profile limit, where each would take a pass of its own.
"""

import numpy as np

from multibirth.arrays import Floats
from multibirth.models.likelihoods import Binomial
from multibirth.models.solver import Maximum, Point
from multibirth.parallel import blocks, side_by_side

STEP = 0.01  # of the linear predictor, for its third and fourth derivatives
MOST_NEGLECTED = 1e-5  # of the log-likelihood. It moves a limit by 5 millionths of an error


def points_around(likelihood: Binomial, top: Maximum, moves: Floats) -> list[tuple[Point, Point] | None]:
    """For each row of `moves`, the points at the maximum less it and plus it. None where it is too long a move."""

    def of_block(block: slice) -> tuple[Floats, Floats, Floats]:
        x, counts = likelihood.x[block], (likelihood.events[block], likelihood.others[block])
        eta, shifts = x @ top.coefficients, moves @ x.T
        below, at, above = (likelihood.link.tails(eta + step).of_counts(*counts)[2] for step in (-STEP, 0, STEP))
        third, fourth = (below - above) / (2 * STEP), (2 * at - below - above) / STEP**2
        squares = shifts * shifts
        cubic, quartic = np.dot(squares * third, x), np.dot(squares * shifts * fourth, x)
        return cubic, quartic, squares.max(axis=1)

    cubics, quartics, squares = zip(*side_by_side(of_block, blocks(len(likelihood.x))), strict=True)
    found: list[tuple[Point, Point] | None] = []
    for move, cubic, quartic, square in zip(
        moves, np.sum(cubics, axis=0), np.sum(quartics, axis=0), np.max(squares, axis=0), strict=True
    ):
        # The next term is about the last, times a fifth of the longest shift.
        is_near = abs(quartic @ move) / 24 * np.sqrt(square) / 5 < MOST_NEGLECTED and square < 0.01
        found.append((_point(top, -move, cubic, -quartic), _point(top, move, cubic, quartic)) if is_near else None)
    return found


def _point(top: Maximum, move: Floats, cubic: Floats, quartic: Floats) -> Point:
    """The third and fourth derivatives come multiplied by the move in all directions but one."""
    pull = top.curvature @ move
    value = top.value + move @ (cubic / 6 + quartic / 24 - pull / 2)
    # The curvature is exact along the move, and across it is the maximum's, as in Broyden's family of updates.
    bent = pull - cubic - quartic / 2
    curvature = top.curvature + np.outer(bent, bent) / (bent @ move) - np.outer(pull, pull) / (pull @ move)
    return Point(float(value), cubic / 2 + quartic / 6 - pull, curvature)
