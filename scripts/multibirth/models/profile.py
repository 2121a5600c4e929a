"""Intervals and tests from the profile of a likelihood, plain or penalised."""

import numpy as np

from multibirth.arrays import Floats
from multibirth.models.expansion import points_around
from multibirth.models.fit import Fit
from multibirth.models.inference import Z, wald
from multibirth.models.likelihoods import Binomial, Jeffreys
from multibirth.models.solver import Maximum, Point, maximise
from multibirth.progress import counting

MAX_STRIDES = 60
MAX_FAILURES = 5
NEARLY_QUADRATIC = 0.2  # in errors, of a step after the first. A penalised likelihood has no false peak so near


def contrast_columns(fit: Fit, contrasts: Floats) -> dict[str, Floats]:
    """Estimate, test and interval for each row of weights on the coefficients."""
    columns = fit.errors(contrasts).wald(contrasts @ fit.estimates)
    if isinstance(fit.objective, Jeffreys):
        # Wald's approximation fails just where Firth's method is needed.
        found = (
            np.array([_penalised(fit, contrasts[at]) for at in counting("profiling", "intervals", len(contrasts))])
            .reshape(-1, 3)
            .T
        )
        columns["conf_low"], columns["conf_high"], statistic = found
        columns |= {name: value for name, value in wald(statistic, 1).items() if name in ("statistic", "p_value")}
    return columns


def _penalised(fit: Fit, contrast: Floats) -> tuple[float, ...]:
    """Its limits and its signed root. The coefficients and the effects mostly ask for the same."""
    if not np.isfinite(contrast).all():
        return (np.nan,) * 3
    if (key := tuple(contrast)) not in fit.profiled:
        fit.profiled[key] = (*profile_intervals(fit, contrast[None]).ravel(), _signed_root(fit, contrast))
    return fit.profiled[key]


def profile_intervals(fit: Fit, contrasts: Floats) -> Floats:
    """Lower limits, then upper. A limit that cannot be found is NaN."""
    limits, scaled = np.full((2, len(contrasts)), np.nan), contrasts @ fit.sample.to_original
    known = np.flatnonzero(np.isfinite(contrasts).all(axis=1))
    for at, points in zip(
        counting("profiling", "intervals", len(known)), _at_walds_limits(fit, scaled[known]), strict=True
    ):
        index, (below, above) = known[at], points or (None, None)
        reaches = [-_reach(fit, -scaled[index], below), _reach(fit, scaled[index], above)]
        limits[:, index] = contrasts[index] @ fit.estimates + np.array(reaches)
    return limits


def _at_walds_limits(fit: Fit, contrasts: Floats) -> list[tuple[Point, Point] | None]:
    """Where the search for each profile limit first lands, if a series can tell what it finds there."""
    if not (isinstance(fit.objective, Binomial) and fit.sample.is_large and len(contrasts)):
        return [None] * len(contrasts)
    ridges = np.linalg.solve(fit.maximum.curvature, contrasts.T).T
    return points_around(fit.objective, fit.maximum, Z * ridges / np.sqrt((contrasts * ridges).sum(axis=1))[:, None])


def _signed_root(fit: Fit, contrast: Floats) -> float:
    estimate = float(contrast @ fit.estimates)
    held = _held_at(fit, contrast @ fit.sample.to_original, -estimate, fit.maximum, detours=3)
    return float(np.sign(estimate) * _root_drop(fit, held.value)) if held.converged else np.nan


def _root_drop(fit: Fit, value: float) -> float:
    return float(np.sqrt(2 * max(fit.maximum.value - value, 0)))


def _held_at(fit: Fit, contrast: Floats, distance: float, near: Maximum, detours: int = 0) -> Maximum:
    """The maximum with the contrast held at a distance from its estimate."""
    across = np.linalg.svd(contrast[None, :])[2][1:].T
    gap = distance - float(contrast @ (near.coefficients - fit.maximum.coefficients))
    ridge = np.linalg.lstsq(near.curvature, contrast, rcond=1e-15)[0]
    start = near.coefficients + gap * ridge / (contrast @ ridge)
    held = maximise(fit.objective, start, across, roughly=fit.sample.is_large)
    if held.converged or not detours:
        return held
    # The leap was too long for Newton's method, so go by way of the midpoint.
    halfway = _held_at(fit, contrast, distance - gap / 2, near, detours - 1)
    return _held_at(fit, contrast, distance, halfway, detours - 1) if halfway.converged else held


def _reach(fit: Fit, contrast: Floats, first: Point | None) -> float:
    """How far the contrast can rise before the likelihood-ratio test rejects it."""
    # Venzon and Moolgavkar's steps move all coefficients at once, and need two or three passes over the patterns.
    at, (value, score, curvature) = fit.maximum.coefficients, (fit.maximum.value, 0 * contrast, fit.maximum.curvature)
    target, last_length = fit.maximum.value - Z**2 / 2, 0.0
    is_penalised = isinstance(fit.objective, Jeffreys)
    for _ in range(0 if is_penalised and not fit.sample.is_large else 8):
        uphill, ridge = np.linalg.lstsq(curvature, np.column_stack([score, contrast]), rcond=1e-15)[0].T
        room = 2 * (value - target) + score @ uphill
        if not (room > 0 and contrast @ ridge > 0):
            break
        step = uphill + ridge * np.sqrt(room / (contrast @ ridge))
        at = at + step
        # In errors. Each step is about the square of the last, times a constant that the last two give.
        length = np.sqrt(abs(step @ curvature @ step))
        if is_penalised and last_length and length > NEARLY_QUADRATIC:
            break
        if length**2 < 1e-7 or length**3 < 1e-6 * last_length**2:
            return float(contrast @ (at - fit.maximum.coefficients))
        (value, score, curvature), last_length, first = first or fit.objective(at), length, None
    return _reach_by_bracketing(fit, contrast)


def _reach_by_bracketing(fit: Fit, contrast: Floats) -> float:
    """Walk outwards from the last point known to be inside. A penalised likelihood can have lower, false peaks."""
    inside, inside_root, near, failures = 0.0, 0.0, fit.maximum, 0
    stride = Z * float(np.sqrt(contrast @ fit.scaled_covariance @ contrast))
    for _ in range(MAX_STRIDES):
        held = _held_at(fit, contrast, inside + stride, near)
        if not held.converged:
            stride, failures = stride / 4, failures + 1
            if failures > MAX_FAILURES:
                break
            continue
        root = _root_drop(fit, held.value)
        if abs(root - Z) < 1e-7:
            return inside + stride
        # The signed root is nearly linear in the contrast, so a secant step lands close.
        secant = stride * (Z - inside_root) / (root - inside_root) if root > inside_root else np.inf
        if root < Z:
            inside, inside_root, near, stride = inside + stride, root, held, min(secant - stride, 2 * stride)
        else:
            stride = secant
    return np.nan
