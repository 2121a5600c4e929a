"""Weinberg's estimate: fraternal twins are of unlike sex half the time, and identical twins never."""

import numpy as np
import pandas as pd

from multibirth.arrays import Integers, Tables
from multibirth.counts.table import BOYS, GIRLS, Counts
from multibirth.models.inference import wald, wilson
from multibirth.models.population import Population
from multibirth.rates.groups import everyone, variable_groups
from multibirth.rates.plurality import number_born
from multibirth.results.terms import UNKNOWN
from multibirth.study.analysis import Analysis


def zygosity_tables(counts: Counts, analysis: Analysis) -> Tables:
    if BOYS not in counts.cells:
        return {}
    population = Population.known(counts, analysis, [])
    if not (population.cells[BOYS] + population.cells[GIRLS] == 2).any():
        return {}
    by_level = [
        pd.DataFrame({"variable": name, "level": groups.names}).join(_weinberg(population, groups.code))
        for name, groups in variable_groups(population).items()
        if name in analysis.predictors or not analysis.terms
    ]
    tables = {"zygosity": _weinberg(population, everyone(population).code)}
    if by_level:
        tables["zygosity_by_level"] = pd.concat(by_level).query(f"level != {UNKNOWN!r}").reset_index(drop=True)
    return tables


def _weinberg(population: Population, group: Integers) -> pd.DataFrame:
    """Twins whose sexes are unknown are taken to be like those whose sexes are known."""
    boys, girls = (population.cells[name].to_numpy() for name in (BOYS, GIRLS))
    is_twin, is_paired = number_born(population) == 2, boys + girls == 2
    is_unlike = is_paired & (boys == 1)
    total, twins, pairs, unlike = (
        np.bincount(group, population.weighted_count * among) for among in (True, is_twin, is_paired, is_unlike)
    )
    twin_rate, share = twins / total, unlike / pairs.clip(min=1e-300)
    of_twins = (is_twin - twin_rate[group]) / total[group]
    of_share = (is_unlike - share[group] * is_paired) / pairs.clip(min=1e-300)[group]
    of_fraternal = 2 * (share[group] * of_twins + twin_rate[group] * of_share)
    fraternal = 2 * twin_rate * share
    errors = [population.errors_by(group, each).as_normal for each in (of_fraternal, of_twins - of_fraternal)]
    # Unlike pairs are a count, so their rate has Wilson's interval. The identical rate is a difference of two.
    half, half_error = fraternal / 2, errors[0] / 2
    trials = np.where(
        half_error > 0, half * (1 - half) / half_error.clip(min=1e-150) ** 2, total * pairs / twins.clip(min=1e-300)
    )
    low, high = wilson(half, np.where(np.isnan(half_error), np.nan, trials.clip(min=1e-9)))
    identical = wald(twin_rate - fraternal, errors[1])
    counted = {
        "same_sex": is_paired & ~is_unlike,
        "opposite_sex": is_unlike,
        "two_boys": boys == 2,
        "two_girls": girls == 2,
    }
    rates = {"dizygotic_rate": fraternal, "dizygotic_low": 2 * low, "dizygotic_high": 2 * high}
    rates |= {
        "monozygotic_rate": identical["estimate"],
        "monozygotic_low": identical["conf_low"],
        "monozygotic_high": identical["conf_high"],
    }
    is_given = ((pairs > 0) | (twins == 0)) & population.design.gives_rates
    return pd.DataFrame(
        {name: np.bincount(group, population.records * among).round().astype(int) for name, among in counted.items()}
        | {name: np.where(is_given, values, np.nan) for name, values in rates.items()}
    )
