"""Event rates within groups of records, and tests that the groups differ."""

import numpy as np
import pandas as pd
from scipy import special

from multibirth.arrays import Flags, Floats, Integers
from multibirth.models.inference import chi_square_test, f_test, wald, wilson
from multibirth.models.population import Population


def rates_by(population: Population, group: Integers) -> pd.DataFrame:
    """A row for each group from 0, none of them empty. The counts are unweighted; under a design the rate is not."""
    population, group = population.coarsened(group)
    nonevents, events = population.outcomes_by(group, group.max() + 1).T
    return pd.DataFrame(
        {"events": events, "nonevents": nonevents} | proportions(population, group, population.is_event)
    )


def proportions(
    population: Population, group: Integers, part: Floats, whole: Floats | float = 1.0
) -> dict[str, Floats]:
    """In each group, the sum of `part` over that of `whole`. Both are amounts of one record in each cell."""
    total = np.bincount(group, population.weighted_count * whole)
    rate = np.bincount(group, population.weighted_count * part) / total
    _, error, df = population.errors_by(group, (part - rate[group] * whole) / total[group], whole)
    inner = np.where((rate > 0) & (rate < 1), rate, np.nan)
    if population.design.has_robust_errors:
        log_odds = wald(special.logit(inner), np.where(error > 1e-9 * rate, error, np.nan) / (inner * (1 - inner)), df)
        low, high = special.expit(log_odds["conf_low"]), special.expit(log_odds["conf_high"])
    else:
        # Twins come together, so as babies they are worth fewer independent trials than their number.
        trials = np.where(
            np.isnan(inner),
            np.bincount(group, population.deliveries),
            inner * (1 - inner) / error.clip(min=1e-150) ** 2,
        )
        low, high = wilson(rate.clip(0, 1), trials)
    return {"rate": rate, "std_error": error, "conf_low": low, "conf_high": high}


def association_test(population: Population, group: Integers, among: Flags) -> dict[str, float | str]:
    """Pearson's chi-square, with Rao and Scott's second-order correction under a design."""
    inflation, design_df = np.ones(group.max() + 1), float(population.units.df)
    if population.design.has_robust_errors:
        total, events = (np.bincount(group, population.weighted_count * each) for each in (1, population.is_event))
        errors = population.errors_by(group, (population.is_event - (events / total)[group]) / total[group])
        # A level that lies within one cluster has no error, and so no part in the test.
        among = among & ~np.isnan(errors.df)[group]
        inflation = np.divide(errors.corrected, errors.usual, out=inflation, where=errors.usual > 0)
        design_df = min(design_df, errors.df[group[among]].min(initial=np.inf))
    kept, place = np.unique(group[among], return_inverse=True)
    if len(kept) < 2 or not np.ptp(population.is_event[among].astype(int)):
        return {"test": "not estimable", "statistic": np.nan, "df": np.nan, "p_value": np.nan}
    groups, cell = len(kept), np.zeros(len(group), int)
    cell[among] = 2 * place + population.is_event[among]
    weight, n = population.weight * among, population.deliveries @ among
    share = np.bincount(cell, weight * population.records, 2 * groups) / (weight @ population.records)
    observed = share.reshape(groups, 2)
    expected = np.outer(observed.sum(axis=1), observed.sum(axis=0))
    pearson = float(n * ((observed - expected) ** 2 / expected).sum())
    if not population.design.has_robust_errors:
        return {"test": "chi-square", **chi_square_test(pearson, groups - 1)}
    interactions = np.kron(np.eye(groups)[:, 1:] - 1 / groups, [[-1], [1]])
    scaled = interactions * np.divide(1, share, out=np.zeros_like(share), where=share > 0)[:, None]
    influence = (scaled[cell] - share @ scaled) * (inflation[group] * weight / (weight @ population.records))[:, None]
    effects = np.linalg.lstsq(interactions.T @ scaled, population.units.variance(influence))[0]
    df = np.trace(effects) ** 2 / np.trace(effects @ effects)
    return {"test": "Rao-Scott F", **f_test(pearson / n / np.trace(effects), df, df * design_df)}
