"""The descriptive tables."""

from itertools import combinations

import numpy as np
import pandas as pd

from multibirth.arrays import Tables, quantiles, to_digits
from multibirth.counts.table import AGE_BAND, ELIGIBLE, EVENT, RECORDS, Counts
from multibirth.models.population import Population
from multibirth.models.sample import Sample
from multibirth.rates.groups import Coarse, Groups, everyone, variable_groups
from multibirth.rates.intervals import association_test, rates_by
from multibirth.rates.plurality import babies_counted, plurality_tables
from multibirth.rates.standardised import STANDARD_MOTHERS, ByAge
from multibirth.results.terms import EVERYONE, OUTCOME, UNKNOWN
from multibirth.study.analysis import Analysis
from multibirth.summaries.overlaps import overlaps
from multibirth.summaries.plot_data import boxes, pair_bins

MAX_TWO_WAY_TABLES = 6
MAX_COUNTABLE = 20
MOST_JOINED = 0.02  # of the largest group: so few more records hardly move its rate


def description_tables(counts: Counts, analysis: Analysis, sample: Sample | None) -> Tables:
    """`sample` is the model's, if the study has one."""
    is_complete = sample and len(sample.cells) == len(counts.cells)
    population = sample if sample and is_complete else Population.known(counts, analysis, [])
    groups = variable_groups(population)
    to_share = {name: _with_few_unknown_joined(each, population) for name, each in groups.items()}
    coarse = {EVERYONE: Coarse.of(population, everyone(population), next(iter(groups), None))}
    coarse |= {name: Coarse.of(population, each, name) for name, each in groups.items()}
    joined = {name: Coarse.of(population, each, name) for name, each in to_share.items() if each is not groups[name]}
    rates = _rates(coarse)
    shared_rates = _rates(coarse | joined) if joined else rates
    countable = [name for name in counts.variables if _is_countable(population, name)]
    tables = {
        "flow": _flow(sample or population, len(population.exclusions) - 1),
        "missing": _missing(counts),
        "rates": rates,
        **plurality_tables(population, coarse),
        "private/standard_rate": _standard_rate(population),
        "two_way_rates": _two_way_rates(population, groups) if analysis.design.is_survey else pd.DataFrame(),
        "association_tests": _tests(coarse),
        "characteristics": _characteristics(population),
        "private/babies": babies_counted(population),
        "private/rates_to_share": shared_rates.join(_beside_the_model(population, to_share)),
        "private/countable": pd.DataFrame({"variable": countable}),
        "private/notes": pd.DataFrame({"note": counts.notes}),
        "private/averaged": pd.DataFrame({"variable": counts.averaged}),
        "private/overlaps": overlaps(population, list(to_share.values())),
    }
    if sample:
        references = [(name, levels[0]) for name, levels in sample.basis.levels.items() if name in analysis.predictors]
        tables["private/scales"] = _scales(sample)
        tables["private/references"] = pd.DataFrame(references, columns=["variable", "level"])
        tables |= {
            "private/unused": _unused(sample),
            "private/boxes": boxes(sample),
            "private/pair_bins": pair_bins(sample),
        }
    return tables


def _with_few_unknown_joined(groups: Groups, population: Population) -> Groups:
    """For the shared copy. To hide a few unknown values it would have to hide other rows, so the largest takes them."""
    if groups.names[-1] != UNKNOWN or len(groups.names) < 2:
        return groups
    held, below = population.outcomes_by(groups.code, len(groups.names)), population.hide_below
    largest = int(held[:-1].sum(axis=1).argmax())
    if below == 1 or held[-1].min() >= below or held[-1].sum() >= max(2 * below, MOST_JOINED * held[largest].sum()):
        return groups
    return Groups(np.where(groups.code == len(held) - 1, largest, groups.code), groups.names[:-1], largest)


def _standard_rate(population: Population) -> pd.DataFrame:
    """For comparison with other sites."""
    if AGE_BAND not in population.cells or not population.design.gives_rates:
        return pd.DataFrame()
    population, band = population.coarsened(population.cells[AGE_BAND].to_numpy())
    by_age = ByAge.of(population, everyone(population).code, band, len(STANDARD_MOTHERS))
    return pd.DataFrame(by_age.standardised(STANDARD_MOTHERS)).dropna(subset="standardised")


def _scales(sample: Sample) -> pd.DataFrame:
    """Roughly how far each number varies, by which another site's unit can be told from this one's."""
    rows = []
    for name in sample.quartiles:
        spread = np.sqrt(np.cov(sample.margin(name).values[name], aweights=sample.margin(name).total, ddof=0))
        rows.append((name, float(to_digits(spread, 1)), sample.counts.years_a_unit or np.nan))
    return pd.DataFrame(rows, columns=["variable", "spread", "years_a_unit"])


def _beside_the_model(population: Population, groups: dict[str, Groups]) -> pd.DataFrame:
    """For each row of the rates, how many of its records are complete."""
    is_complete = np.all([population.cells[name].notna() for name in population.analysis.complete_in], axis=0)
    every = [everyone(population), *groups.values()]
    held = np.vstack([population.outcomes_by(each.code, len(each.names), is_complete) for each in every])
    joined = [at == each.with_unknown for each in every for at in range(len(each.names))]
    return pd.DataFrame({"complete_nonevents": held[:, 0], "complete_events": held[:, 1], "with_unknown": joined})


def _tests(groups: dict[str, Coarse]) -> pd.DataFrame:
    tests = []
    for name, (population, each) in groups.items():
        known = np.array([level != UNKNOWN for level in each.names])[each.code]
        if population.design.is_conditional:
            break
        if len(set(each.names) - {UNKNOWN}) > 1 and np.ptp(population.is_event[known].astype(int)):
            tests.append({"variable": name} | association_test(population, each.code, known))
    return pd.DataFrame(tests)


def _flow(analysed: Population, counted_at: int) -> pd.DataFrame:
    """The rates are of the records left at the step `counted_at`."""
    removed = np.append(0, -np.diff([step.records for step in analysed.flow]))
    return pd.DataFrame(analysed.flow, dtype=object).assign(removed=removed, counted_at=counted_at)


def _missing(counts: Counts) -> pd.DataFrame:
    records = counts.cells[RECORDS] * counts.cells[ELIGIBLE]
    columns = {OUTCOME: EVENT} | {name: name for name in counts.variables}
    missing = np.array([records[counts.cells[column].isna()].sum() for column in columns.values()])
    table = pd.DataFrame({"variable": list(columns), "missing": missing, "share": missing / records.sum()})
    return table.assign(flow_step=len(counts.flow) - 1)  # the one whose records the shares are of


def _rates(groups: dict[str, Coarse]) -> pd.DataFrame:
    table = pd.concat(
        [
            pd.DataFrame({"variable": name, "level": each.names}).join(rates_by(population, each.code))
            for name, (population, each) in groups.items()
        ],
        ignore_index=True,
    )
    table["total"] = table["events"] + table["nonevents"]
    if not groups[EVERYONE].population.design.gives_rates:
        # Here the share of events was set by the sampling, and is no rate.
        table[["rate", "std_error", "conf_low", "conf_high"]] = np.nan
    return table


def _two_way_rates(population: Population, groups: dict[str, Groups]) -> pd.DataFrame:
    tables = []
    categories = [name for name in population.analysis.predictors if population.cells[name].dtype == "category"]
    categories = [name for name in categories if population.cells[name].nunique() > 1]
    for variable, by in list(combinations(categories, 2))[:MAX_TWO_WAY_TABLES]:
        rows, columns = groups[variable], groups[by]
        used, code = np.unique(rows.code * len(columns.names) + columns.code, return_inverse=True)
        row, column = np.divmod(used, len(columns.names))
        where = {
            "variable": variable,
            "level": np.take(rows.names, row),
            "by": by,
            "group": np.take(columns.names, column),
        }
        tables.append(pd.DataFrame(where).join(rates_by(population, code)))
    return pd.concat(tables, ignore_index=True) if tables else pd.DataFrame()


def _characteristics(population: Population) -> pd.DataFrame:
    rows = []
    for name in population.analysis.predictors:
        if population.cells[name].dtype != float or np.isfinite(distinct := population.distinct(name).values).sum() < 2:
            continue
        for outcome, counts in zip(("nonevent", "event"), population.outcomes_of(name, weighted=True).T, strict=True):
            known = (counts > 0) & ~np.isnan(distinct)
            values, weighted_count = distinct[known], counts[known]
            mean = np.average(values, weights=weighted_count)
            sd = (
                np.sqrt(weighted_count @ (values - mean) ** 2 / (weighted_count.sum() - 1))
                if weighted_count.sum() > 1
                else np.nan
            )
            rows.append((name, outcome, mean, sd, *quantiles(values, weighted_count, [0.25, 0.5, 0.75])))
    return pd.DataFrame(rows, columns=["variable", "outcome", "mean", "sd", "q1", "median", "q3"])


def _is_countable(population: Population, name: str) -> bool:
    """Whether it has so few values that a model of it is its table of counts in another form."""
    return (
        population.cells[name].dtype == "category"
        or np.isfinite(population.distinct(name).values).sum() <= MAX_COUNTABLE
    )


def _unused(sample: Sample) -> pd.DataFrame:
    """Levels with no complete record, and predictors that never vary, whose level is blank."""
    rows = [(name, "") for name in sample.analysis.predictors if name not in sample.basis.variables]
    for name in sample.basis.variables:
        if name in sample.basis.levels:
            declared = sample.counts.cells[name].cat.categories
            rows += [(name, level) for level in declared if level not in sample.basis.levels[name]]
    return pd.DataFrame(rows, columns=["variable", "level"])
