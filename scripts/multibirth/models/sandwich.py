"""The covariance of a fit under the study's design."""

import numpy as np

from multibirth.arrays import Floats, gram
from multibirth.models.links import IDENTITY, Link
from multibirth.models.sample import Sample
from multibirth.models.scores import Scores
from multibirth.models.solver import Maximum
from multibirth.parallel import blocks, side_by_side


def covariance_of(sample: Sample, link: Link, maximum: Maximum, naive: Floats) -> Floats:
    # statsmodels' robust errors take a row of counts for one record, so the sandwich is ours.
    if sample.design.has_robust_errors and sample.design.prevalence:
        scores = scores_of(sample, link, sample.scaled, maximum.coefficients)
        influence = scores.x[scores.row] @ naive * scores.residual[:, None]
        influence[:, 0] -= np.where(sample.is_event, 1 / sample.events.sum(), -1 / sample.others.sum())
        return sample.units.variance(influence * sample.weight[:, None])
    if sample.design.has_robust_errors or not link.is_binomial:
        return naive @ score_variance(sample, link, sample.scaled, maximum.coefficients) @ naive
    if sample.design.prevalence:
        # The correction takes the sample's own odds out of the intercept, and their variance with them.
        own = max(np.linalg.inv(naive)[0, 0], 1 / (1 / sample.events.sum() + 1 / sample.others.sum()))
        return naive - np.diag(np.eye(len(naive))[0] / own)
    return naive


def slopes_of(link: Link, eta: Floats) -> Floats:
    return np.hstack(side_by_side(lambda block: np.array(link.tails(eta[block])[2:4]), blocks(len(eta))))


def scores_of(sample: Sample, link: Link, x: Floats, coefficients: Floats) -> Scores:
    eta, own = (x @ coefficients)[sample.pattern], (x, sample.pattern, sample.records, sample.weight)
    # In a sample of babies, a singleton that had been twins would have had another weight.
    fraction = sample.design.sampling_fraction
    as_event = np.where(sample.is_event, 1, (1 + fraction) / 2) if fraction < 1 else 1
    if link.is_binomial:
        up, down = slopes_of(link, eta)
        information = up * down
        return Scores(*own, np.where(sample.is_event, up, -down), information, information * as_event, up + down)
    chance, density, _ = link.curve(eta)
    # A straight line can put a chance at 0 or 1, where there would be no variance.
    expected = np.full(len(eta), sample.events.sum() / sample.total.sum()) if link is IDENTITY else chance.clip(max=1)
    return Scores(*own, sample.is_event - chance, density, expected * (1 - expected) * as_event)


def score_variance(sample: Sample, link: Link, x: Floats, coefficients: Floats) -> Floats:
    """The middle of the sandwich: design-based, or HC1 for independent records."""
    residual = scores_of(sample, link, x, coefficients).residual
    if sample.design.has_robust_errors:
        return sample.units.variance_of(sample.units.totals(residual * sample.weight, x, sample.pattern))
    lost = x.shape[1] if link is IDENTITY else 1  # the log link's is that of clusters of one
    return (
        gram(x, np.bincount(sample.pattern, sample.weighted_count * residual**2)) * sample.n / max(sample.n - lost, 1)
    )
