"""A seeded bootstrap, drawn from the counts so that its cost follows the patterns."""

from collections import Counter
from typing import NamedTuple

import numpy as np
import pandas as pd

from multibirth.arrays import Tables, by_link
from multibirth.models.fit import Fit
from multibirth.models.likelihoods import Binomial, Jeffreys
from multibirth.models.maxima import likelihood, supremum
from multibirth.models.optimism import area_in_new_records
from multibirth.models.population import content_of
from multibirth.models.ranks import Ranks
from multibirth.models.roc import Roc
from multibirth.models.sample import Sample
from multibirth.models.solver import Maximum, Start, maximise
from multibirth.parallel import side_by_side
from multibirth.progress import progress_bar
from multibirth.refusal import Refusal
from multibirth.results.terms import Formula
from multibirth.selection.search import Search

AT_ONCE = 16  # resamples between steps of the progress bar


class Replicate(NamedTuple):
    """What one resample shows for one link."""

    winner: Formula | None
    areas: tuple[float, float] | None  # in the resample, and back in the records


def bootstrap_tables(sample: Sample, fits: list[Fit], replicates: int, seed: int, selection: bool) -> Tables:
    searches = [Search(sample, fit.link, fit) if selection else None for fit in fits]
    for search in filter(None, searches if sample.design.is_sampled else []):
        search.winner()  # each resample reads its design effects from these, and none then writes
    strata = sample.units.strata_in_order(content_of(sample.cells))

    def of_resample(random: np.random.Generator) -> list[Replicate]:
        try:
            resample = sample.resampled(sample.units.resample(random, strata, rescaled=sample.design.is_survey))
            if resample.events.any() and resample.others.any():
                return [replicate(resample, fit, search) for fit, search in zip(fits, searches, strict=True)]
        except Refusal:
            pass  # no fault of the study. The tables say how many resamples were used
        return []

    # Each resample has a stream of its own, so it is the same whichever core draws it.
    streams, found = np.random.default_rng(seed).spawn(replicates), list[list[Replicate]]()
    # Small fits spend their time in Python, where threads only hold each other up.
    each_of = side_by_side if sample.is_large else map
    with progress_bar("resampling", "resamples", replicates) as advance:
        for start in range(0, replicates, AT_ONCE):
            found += filter(None, each_of(of_resample, some := streams[start : start + AT_ONCE]))
            advance(len(some))
    return by_link((fit.link.name, _tables(fit, [each[at] for each in found])) for at, fit in enumerate(fits))


def replicate(resample: Sample, fit: Fit, original: Search | None) -> Replicate:
    winner, maximum = None, None
    if original:
        search = Search(resample, fit.link, fit, original=original)
        winner, maximum = Formula.of(search.winner().terms), search.fitted[tuple(resample.basis.terms)].maximum
    if not resample.analysis.predicts:
        return Replicate(winner, None)
    objective = likelihood(resample, fit.link)
    if isinstance(objective, Binomial) and fit.method == "firth":
        maximum = maximise(Jeffreys(objective), fit.maximum.coefficients)
    elif isinstance(objective, Binomial) and not maximum and resample.is_large:
        maximum = _near_enough(objective, fit)
    maximum = maximum or supremum(resample, fit.link, start=Start(fit.maximum.coefficients))
    if not maximum.converged:
        return Replicate(winner, None)
    ranks = Ranks.of(resample.scaled @ maximum.coefficients)
    return Replicate(winner, (Roc.of(resample, ranks).auc, Roc.of(fit.sample, ranks).auc))


def _near_enough(resample: Binomial, fit: Fit) -> Maximum | None:
    """Two of Newton's steps, if they show that a large resample's estimates are within a hundredth of an error.

    The first needs no pass of its own, as each record's residual and the curvature are those of the fit.
    """
    up, down = fit.slopes
    score = np.dot(resample.events * up - resample.others * down, resample.x)
    start = fit.maximum.coefficients + np.linalg.solve(fit.maximum.curvature, score)
    value, score, curvature = resample(start)
    step = np.linalg.lstsq(curvature, score)[0]
    # What is left is about the step, in errors, times the most that it moves a linear predictor.
    if step @ score * np.square(resample.x @ step).max() < 1e-4:
        return Maximum(start + step, float(value + step @ score / 2), curvature, step, converged=True)
    return None


def _tables(fit: Fit, found: list[Replicate]) -> Tables:
    counted = Counter(each.winner for each in found if each.winner is not None)
    wins = pd.DataFrame(counted.most_common(), columns=["model", "wins"])
    tables = {"bootstrap_selection": wins.assign(share=wins["wins"] / counted.total())}
    if areas := [each.areas for each in found if each.areas]:
        (inside, outside), roc = np.array(areas).T, Roc.of(fit.sample, fit.ranks)
        optimism = (inside - outside).mean()
        # The resamples' percentiles miss how far optimism itself varies, and with few events that is most of it.
        new = area_in_new_records(fit, roc.auc, max(float(inside.std(ddof=1)), roc.error()))
        corrected = roc.auc - optimism
        row = {"auc": roc.auc, "optimism": optimism, "corrected_auc": corrected}
        row |= {"conf_low": min(new["auc_new_low"], corrected), "conf_high": max(new["auc_new_high"], corrected)}
        tables["bootstrap_auc"] = pd.DataFrame([row | {"replicates": len(inside)}])
    return tables
