"""The AUC to expect in new records. A model always does better on those that it was fitted to."""

import numpy as np
from scipy import special

from multibirth.models.fit import Fit
from multibirth.models.inference import Z


def area_in_new_records(fit: Fit, auc: float, error: float) -> dict[str, float]:
    """The two outcomes' separation, in standard deviations, shrunk by van Houwelingen and le Cessie's factor.

    `error` is that of `auc` for a score that owed nothing to these records.
    """
    noise, sample = _share_of_noise(fit), fit.sample
    rarer = min(sample.deliveries @ sample.is_event, sample.deliveries @ ~sample.is_event)
    # An area of 1 has no spread to measure, so half a record of the rarer outcome is taken to be misplaced.
    separation = float(special.ndtri(np.clip(auc, 0.25 / rarer, 1 - 0.25 / rarer))) if rarer >= 1 else 0.0
    density = np.exp(-(separation**2) / 2) / np.sqrt(2 * np.pi)
    # A few events often lie close together by chance, so the error is never below that of two normal samples.
    spread = np.maximum(error / density, np.sqrt((1 + separation**2 / 2) / (2 * rarer)))
    # Where all is noise, the optimism varies as much again as the area does.
    centre, reach = separation * (1 - noise), Z * spread * np.sqrt(1 + noise)
    areas = special.ndtr([centre, centre - reach, centre + reach]).tolist()
    return dict(zip(("auc_new", "auc_new_low", "auc_new_high"), areas, strict=True))


def _share_of_noise(fit: Fit) -> float:
    """Of the model's chi-square, what its slopes would gain by chance alone."""
    slopes = np.s_[1:, 1:]
    gain = 2 * (fit.unpenalised.value - fit.null.value)
    covariance = fit.corrected_covariance
    by_chance = np.trace(np.linalg.solve(fit.naive_covariance[slopes], covariance[slopes]))
    return float(min(by_chance / max(gain, 1e-300), 1))
