"""Maximise a likelihood with a random intercept."""

from dataclasses import replace

import numpy as np

from multibirth.arrays import Floats
from multibirth.models.large_groups import FEWEST_A_GROUP, FEWEST_CELLS, LargeGroups, Shape
from multibirth.models.likelihoods import Binomial
from multibirth.models.links import Link
from multibirth.models.quadrature import NODES, Integrated
from multibirth.models.sample import Sample
from multibirth.models.solver import Maximum, Start, maximise
from multibirth.numbering import group_rows
from multibirth.parallel import BLOCK

FIRST_SPREAD = 0.6
NO_SPREAD = 1e-4
ROUGH_TOLERANCE = 2e-3  # of a smaller model of many cells. It leaves the log-likelihood within 0.0002
WIDEST_RANGE = 16  # of the linear predictor, for a polynomial of few terms to follow the likelihood across it


def integrated(
    sample: Sample, link: Link, columns: list[int], near: Floats, merge: bool = True
) -> Integrated | LargeGroups:
    """The likelihood of these columns, for use `near` some coefficients."""
    groups = sample.groups
    is_large = groups.nnz > max(FEWEST_CELLS, FEWEST_A_GROUP * groups.shape[0]) and link.name != "cloglog"
    if is_large and _is_narrow(sample, np.bincount(columns, near, sample.scaled.shape[1])):
        x, tallies = sample.tallies_for(columns)
        return LargeGroups(x, columns, tallies, link)
    held = groups.tocoo()
    count = held.data * sample.weight[held.col]
    events = count * sample.is_event[held.col]
    row, first = group_rows(sample.codes_of(columns))
    x = np.ascontiguousarray(sample.scaled[:, columns][first])
    return Integrated.of(x, row[sample.pattern[held.col]], events, count - events, held.row, link, merge)


def _is_narrow(sample: Sample, coefficients: Floats) -> bool:
    """The columns' own ranges mostly settle it, without a pass over the patterns."""
    return bool(
        np.abs(coefficients) @ sample.ranges < WIDEST_RANGE or np.ptp(sample.scaled @ coefficients) < WIDEST_RANGE
    )


def with_random_intercept(
    sample: Sample, link: Link, columns: list[int], plain: Maximum, start: Start | None
) -> Maximum:
    """`plain` is the maximum without the intercept. With a `start`, only the height need be exact."""
    if plain.drifting:
        return plain
    objective = integrated(sample, link, columns, plain.coefficients)
    if isinstance(objective, LargeGroups):
        objective = replace(objective, shape=_usual_shape(sample, link).of(columns))
    joint = None
    if start and start.beyond_plain is not None:
        rough = replace(objective, tolerance=ROUGH_TOLERANCE) if sample.groups.nnz > FEWEST_CELLS else objective
        at = np.append(plain.coefficients + start.beyond_plain, start.spread)
        if isinstance(rough, LargeGroups):
            at = replace(rough, nodes=nodes_for(start.spread)).with_nearer_spread(at)
        joint = _climb(rough, at)
    if not (joint and _is_a_peak(joint)):
        joint = _from_afar(objective, plain.coefficients)
    at = joint.coefficients
    # The likelihood is even in the standard deviation, so its sign is chance.
    signs = np.append(np.ones(len(at) - 1), -1 if at[-1] < 0 else 1)
    both = joint.curvature * np.outer(signs, signs)
    curvature = both[:-1, :-1] - np.outer(both[-1, :-1], both[-1, :-1]) / both[-1, -1]
    spread = abs(float(at[-1])) if abs(at[-1]) > NO_SPREAD else 0.0
    own = (spread, both, at[:-1] - plain.coefficients)
    return Maximum(at[:-1], joint.value, curvature, np.zeros(len(at) - 1), joint.converged, *own)


def _from_afar(objective: Integrated | LargeGroups, plain: Floats) -> Maximum:
    if isinstance(objective, Integrated):
        return _climb(objective, np.append(plain, FIRST_SPREAD))
    joint = _climb(objective, np.append(plain, objective.rough_spread(plain)))
    if not _is_a_peak(joint):
        joint = _climb(objective, np.append(plain, FIRST_SPREAD))
    if not joint.converged:
        return joint
    shape = replace(objective, nodes=nodes_for(joint.coefficients[-1])).shape_at(joint.coefficients)
    return _climb(replace(objective, shape=shape.of(objective.columns)), joint.coefficients)


def _is_a_peak(joint: Maximum) -> bool:
    """At a spread of 0 the likelihood is always level, though it may be at its lowest."""
    return joint.converged and joint.curvature[-1, -1] > 0


def nodes_for(spread: float) -> int:
    return next(nodes for most, nodes in NODES.items() if abs(spread) <= most)


def _climb(objective: Integrated | LargeGroups, at: Floats) -> Maximum:
    """Again with more nodes, if the spread turns out to need them."""
    nodes = nodes_for(at[-1])
    top = maximise(replace(objective, nodes=nodes), at)
    return _climb(objective, top.coefficients) if top.converged and nodes_for(top.coefficients[-1]) > nodes else top


def _usual_shape(sample: Sample, link: Link) -> Shape:
    """That of the whole model without the intercept serves every climb, and is the same whichever comes first."""
    if link.name not in sample.shapes:
        every = list(range(sample.scaled.shape[1]))
        start = sample.null_start(link, len(every))
        rough = Binomial(sample.scaled, sample.events, sample.others, link)
        top = maximise(rough.thinned(1 + len(rough.x) // BLOCK), start)
        at = start if top.drifting else top.coefficients
        x, tallies = sample.tallies_for(every)
        sample.shapes[link.name] = LargeGroups(x, every, tallies, link).shape_at(np.append(at, 0))
    return sample.shapes[link.name]
