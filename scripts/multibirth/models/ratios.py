"""One risk ratio or odds ratio, adjusted for other columns, with an error that is robust to the design."""

import numpy as np

from multibirth.arrays import Floats
from multibirth.models.inference import Errors
from multibirth.models.likelihoods import likelihood_of
from multibirth.models.links import Link
from multibirth.models.population import Population, corrected_errors
from multibirth.models.rank import redundant_columns, standardise
from multibirth.models.scores import Scores
from multibirth.models.solver import maximise
from multibirth.numbering import group_rows

NONE = (np.nan,) * 4


def adjusted_ratio(population: Population, x: Floats, cases: Floats, size: Floats, link: Link) -> tuple[float, ...]:
    """The exponential of the last column's coefficient, its limits and its p-value. Blank where there is none.

    `x` has a row for each cell, and an intercept first. One record of a cell has `cases` among `size` trials.
    """
    held = np.flatnonzero(size)
    if not len(held):
        return NONE
    pattern, first = group_rows(x[held].T)
    scaled, to_original = standardise(x[held[first]], intercept=True)
    redundant = redundant_columns(scaled)
    events, trials = (np.bincount(pattern, (population.weighted_count * each)[held]) for each in (cases, size))
    if x.shape[1] - 1 in redundant or not 0 < events.sum() < trials.sum():
        return NONE
    scaled = np.delete(scaled, list(redundant), axis=1)
    start = np.append(link.predictor(events.sum(keepdims=True) / trials.sum()), np.zeros(scaled.shape[1] - 1))
    top = maximise(likelihood_of(scaled, events, trials - events, link), start)
    # Another column may run off, as for a level with no cases. This one's estimate then still holds.
    if not top.converged or abs(top.last_step[-1]) > 1e-4:
        return NONE
    direction = np.linalg.pinv(top.curvature, rcond=1e-10, hermitian=True)[-1] * to_original[-1, -1]
    fitted = link.probability(scaled @ top.coefficients)[pattern]
    influence = np.zeros(len(x))
    influence[held] = (scaled @ direction)[pattern] * (cases[held] - size[held] * fitted)
    df = max(population.df + 1 - scaled.shape[1], 1) if population.design.is_sampled else np.inf
    errors = Errors.plain(np.sqrt([population.variance(influence)]), df)
    row = np.zeros(len(x), int)
    row[held] = pattern
    eta = (scaled @ top.coefficients)[row]
    chance = link.probability(eta)
    residual, information = (cases - size * chance) * (size > 0), size * link.curve(eta)[1]
    variance = size * chance * (1 - chance).clip(min=0)
    scores = Scores(scaled, row, population.records, population.weight, residual, information, variance)
    errors = corrected_errors(population.units, scores, np.eye(scaled.shape[1])[-1:] * to_original[-1, -1], errors)
    found = {name: each[0] for name, each in errors.wald(top.coefficients[-1:] * to_original[-1, -1]).items()}
    return (
        *(float(np.exp(found[name].clip(max=700))) for name in ("estimate", "conf_low", "conf_high")),
        float(found["p_value"]),
    )
