"""Newton's method: the one path by which every model is fitted."""

from dataclasses import dataclass, field
from typing import NamedTuple, Protocol

import numpy as np

from multibirth.arrays import Floats

MAX_STEPS = 120
MAX_HALVINGS = 40
NEGLIGIBLE_GAIN = 1e-11
SHORT_STEP = 1e-4


class Point(NamedTuple):
    value: float
    score: Floats
    curvature: Floats


class Objective(Protocol):
    @property
    def tolerance(self) -> float:
        """The squared length of a last step, in standard errors."""

    def __call__(self, coefficients: Floats, /) -> Point: ...


class Start(NamedTuple):
    """Near a maximum, and as that has them."""

    coefficients: Floats
    spread: float = 0.0
    beyond_plain: Floats | None = None


@dataclass(frozen=True)
class Maximum:
    coefficients: Floats
    value: float
    curvature: Floats
    last_step: Floats
    converged: bool
    # With a random intercept: its standard deviation, and the curvature in the coefficients and then in that.
    spread: float = 0.0
    joint_curvature: Floats = field(default_factory=lambda: np.empty((0, 0)))
    beyond_plain: Floats | None = None  # and how far the coefficients are from those without it

    @property
    def drifting(self) -> bool:
        """The objective has levelled off while the coefficients still move: the mark of separation."""
        return not self.converged or bool(np.abs(self.last_step).max(initial=0) > SHORT_STEP)

    def start_within(self, kept: list[int]) -> Start | None:
        """Where the quadratic approximation peaks once the other columns are held at zero."""
        if self.drifting:
            return None
        peak = np.linalg.lstsq(self.curvature[np.ix_(kept, kept)], (self.curvature @ self.coefficients)[kept])[0]
        return Start(peak, self.spread, None if self.beyond_plain is None else self.beyond_plain[kept])


def maximise(objective: Objective, start: Floats, directions: Floats | None = None, roughly: bool = False) -> Maximum:
    """Climb from `start`, moving only along the columns of `directions` if they are given.

    `roughly` spares a large sample its last pass. The height is then as exact, but the curvature has only four digits.
    """
    free = np.eye(len(start)) if directions is None else directions
    at, point, step = start, objective(start), np.zeros_like(start)
    gain = np.inf
    for _ in range(MAX_STEPS):
        if not np.isfinite(point.value):
            break
        # The curvature turns singular as separated estimates run off, and a penalty can make it indefinite.
        eigenvalues, axes = np.linalg.eigh(free.T @ point.curvature @ free)
        usable = np.abs(eigenvalues) > 1e-15 * np.abs(eigenvalues).max(initial=0)
        axes = free @ axes[:, usable]
        step = axes @ (point.score @ axes / np.abs(eigenvalues[usable]))
        gain, last_gain = float(step @ point.score), gain
        # A negligible gain that has stopped shrinking is rounding error.
        is_near = roughly and gain < 1e-3 and np.abs(step).max(initial=0) < SHORT_STEP
        if gain < objective.tolerance or last_gain <= gain < NEGLIGIBLE_GAIN or is_near:
            return Maximum(at + step, point.value + gain / 2, point.curvature, step, converged=True)
        for _ in range(MAX_HALVINGS):
            trial = objective(at + step)
            if trial.value >= point.value - 1e-13 * abs(point.value):
                break
            step = step / 2
        else:
            break
        at, point = at + step, trial
    return Maximum(at, point.value, point.curvature, step, converged=False)
