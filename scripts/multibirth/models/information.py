"""Deviance and AIC, as R gives them for the ungrouped records."""

from typing import NamedTuple

import numpy as np

from multibirth.arrays import Floats
from multibirth.models.fit import Fit
from multibirth.models.links import IDENTITY, LOG, Link
from multibirth.models.maxima import likelihood
from multibirth.models.sample import Sample
from multibirth.models.sandwich import score_variance, scores_of
from multibirth.models.solver import Maximum


def minus_twice_log_likelihood(sample: Sample, link: Link, deviance: float) -> float:
    """The identity link's deviance is a sum of squares, and its likelihood normal."""
    if link is IDENTITY:
        return float(sample.n * (np.log(2 * np.pi * max(deviance, 1e-300) / sample.n) + 1))
    return deviance + 2 * float(sample.events.sum()) if link is LOG else deviance


class Clustering(NamedTuple):
    """The whole model's information and the variance of its score, whose blocks serve every model within it."""

    information: Floats
    variance: Floats


def clustering(sample: Sample, link: Link, whole: Maximum) -> Clustering | None:
    if sample.design.criterion != "QIC":
        return None
    information = likelihood(sample, link).information(whole.coefficients)
    scores = scores_of(sample, link, sample.scaled, whole.coefficients)
    return Clustering(information, score_variance(sample, link, scores))


def clustering_of(fit: Fit) -> Clustering | None:
    """The same, read off a sandwich that has been made."""
    if fit.sample.design.criterion != "QIC" or fit.sample.design.prevalence:
        return clustering(fit.sample, fit.link, fit.unpenalised)
    information = np.linalg.inv(fit.naive_covariance)
    return Clustering(information, information @ fit.scaled_covariance @ information)


def parameter_count(
    sample: Sample, link: Link, columns: list[int], maximum: Maximum, clusters: Clustering | None
) -> float:
    """The k of AIC. Under a design it sums design effects: Pan's, or Lumley and Scott's without the intercept's."""
    if clusters:
        block = np.ix_(columns, columns)
        effects = float(np.trace(np.linalg.solve(clusters.information[block], clusters.variance[block])))
    elif sample.design.is_sampled:
        naive = np.linalg.inv(likelihood(sample, link, columns).information(maximum.coefficients))
        scores = scores_of(sample, link, sample.scaled[:, columns], maximum.coefficients)
        robust = naive @ score_variance(sample, link, scores) @ naive
        effects = float(np.trace(np.linalg.solve(naive[1:, 1:], robust[1:, 1:])))
    else:
        has_a_variance = link is IDENTITY or sample.design.is_mixed
        return len(columns) + has_a_variance
    return effects / (-2 * maximum.value / sample.n) if link is IDENTITY else effects
