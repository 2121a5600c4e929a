"""The covariance of a fit under the study's design."""

import numpy as np

from multibirth.arrays import Floats, gram
from multibirth.models.links import IDENTITY, Link
from multibirth.models.sample import Sample
from multibirth.models.scores import Scores
from multibirth.parallel import blocks, side_by_side


def robust_covariance(sample: Sample, link: Link, scores: Scores, naive: Floats) -> Floats:
    # statsmodels' robust errors take a row of counts for one record, so the sandwich is ours.
    if sample.design.has_robust_errors and sample.design.prevalence:
        influence = scores.of_cells() @ naive
        influence[:, 0] -= sample.weight * np.where(sample.is_event, 1 / sample.events.sum(), -1 / sample.others.sum())
        return sample.units.variance(influence)
    return naive @ score_variance(sample, link, scores) @ naive


def model_covariance(sample: Sample, naive: Floats) -> Floats:
    if not sample.design.prevalence:
        return naive
    # The correction takes the sample's own odds out of the intercept, and their variance with them.
    own = max(np.linalg.inv(naive)[0, 0], 1 / (1 / sample.events.sum() + 1 / sample.others.sum()))
    return naive - np.diag(np.eye(len(naive))[0] / own)


def scores_of(sample: Sample, link: Link, x: Floats, coefficients: Floats) -> Scores:
    eta, own = (x @ coefficients).take(sample.pattern), (x, sample.pattern, sample.records, sample.weight)
    # In a sample of babies, a singleton that had been twins would have had another weight.
    fraction = sample.design.sampling_fraction
    as_event = np.where(sample.is_event, 1, (1 + fraction) / 2) if fraction < 1 else 1
    if link.is_binomial:
        residual, information, jump = (np.empty(len(eta)) for _ in range(3))

        def fill(block: slice) -> None:
            up, down = link.tails(eta[block])[2:4]
            residual[block] = np.where(sample.is_event[block], up, -down)
            information[block], jump[block] = up * down, up + down

        side_by_side(fill, blocks(len(eta)))
        return Scores(*own, residual, information, information * as_event if fraction < 1 else information, jump)
    chance, density, _ = link.curve(eta)
    # A straight line can put a chance at 0 or 1, where there would be no variance.
    expected = np.full(len(eta), sample.events.sum() / sample.total.sum()) if link is IDENTITY else chance.clip(max=1)
    return Scores(*own, sample.is_event - chance, density, expected * (1 - expected) * as_event)


def score_variance(sample: Sample, link: Link, scores: Scores) -> Floats:
    """The middle of the sandwich: design-based, or HC1 for independent records."""
    if sample.design.has_robust_errors:
        return sample.units.variance(scores.of_cells())
    lost = scores.x.shape[1] if link is IDENTITY else 1  # the log link's is that of clusters of one
    return (
        gram(scores.x, scores.by_row(sample.weighted_count * scores.residual**2)) * sample.n / max(sample.n - lost, 1)
    )
