"""Each variable's effect, read correctly where an interaction makes it depend on another variable."""

from collections.abc import Callable, Iterator
from itertools import product
from typing import NamedTuple

import numpy as np
import pandas as pd

from multibirth.arrays import Floats, Values, quantiles, round_step, to_step
from multibirth.models.fit import Fit, fit_by_solver, fit_model
from multibirth.models.inference import RATIOS, exponentiated
from multibirth.models.links import LOGIT, Link
from multibirth.models.profile import contrast_columns
from multibirth.models.sample import Sample
from multibirth.models.thin_cells import ThinCells
from multibirth.results.terms import Factor, Product, Stratum

MAX_STRATA = 40
CURVE_POINTS = 7
ENDS = [0.1, 0.9]  # the quantiles of a modifying number at which an effect is also given


class Step(NamedTuple):
    """A move in one variable, from `low` to `high`."""

    term: Product
    level: str  # empty for one unit of a number
    versus: str
    low: float
    high: float


def typical_values(sample: Sample) -> Values:
    """The median of each number and the commonest level of each category."""
    return {
        name: sample.quartiles[name][1:2] if name in sample.quartiles else np.array([float(sample.commonest[name])])
        for name in sample.values
    }


def round_range(sample: Sample, name: str) -> list[float]:
    """Round ends, each of which at least `hide_below` records reach."""
    margin, share = sample.margin(name), min((sample.analysis.hide_below - 1) / max(sample.n - 1, 1), 0.25)
    low, high = sample.inner_range(name)
    least, most = quantiles(margin.values[name], margin.sizes, [share, 1 - share])
    if max(low, least) < min(high, most):
        low, high = max(low, least), min(high, most)
    step = round_step((high - low) / 50)
    return to_step([np.ceil(low / step - 1e-9) * step, np.floor(high / step + 1e-9) * step], step).tolist()


def round_quantiles(sample: Sample, variable: str, shares: list[float]) -> Floats:
    """To the digits that the variable's spread calls for."""
    found, (low, _, high) = sample.quantiles(variable, shares), sample.quartiles[variable]
    return to_step(found, 10 ** np.floor(np.log10((high - low) / 5))) if high > low else found


def groups_of_curve(sample: Sample, variable: str) -> Iterator[tuple[str, str, Values]]:
    """A number has a curve for each level of the first category that modifies it."""
    levels = sample.basis.levels
    by = next((name for name in sample.basis.partners(variable) if name in levels), "")
    for code, group in enumerate(levels.get(by, [""])):
        yield by, group, {by: np.array([float(code)])} if by else {}


def value_name(sample: Sample, variable: str, value: float) -> str:
    return sample.basis.levels[variable][int(value)] if variable in sample.basis.levels else f"{value:.6g}"


def steps(sample: Sample, variable: str, across_quartiles: bool = False) -> list[Step]:
    """Each level against the reference, one unit of a number, round values on a curve, or quartile against quartile."""
    if levels := sample.basis.levels.get(variable):
        return [
            Step(Product((Factor(variable, level),)), level, levels[0], 0, code)
            for code, level in enumerate(levels)
            if code
        ]
    median, term = sample.quartiles[variable][1], Product.of((variable,))
    if not (across_quartiles or variable in sample.basis.knots):
        return [Step(term, "", "", median, median + 1)]
    low, high = round_quantiles(sample, variable, [0.25, 0.75])
    if low == high:
        low, high = (low, low + 1) if low < sample.values[variable].max() else (low - 1, low)
    others = [high]
    if not across_quartiles and len(points := _round_points(sample, variable)) > 1:
        low = points[np.abs(points - median).argmin()]
        others = points[points != low].tolist()
    return [Step(term, value_name(sample, variable, at), value_name(sample, variable, low), low, at) for at in others]


def _round_points(sample: Sample, variable: str) -> Floats:
    low, high = round_range(sample, variable)
    step = float(round_step((high - low or 1) / CURVE_POINTS))
    return to_step(np.arange(np.ceil(low / step), np.floor(high / step) + 1) * step, step)


def step_contrast(sample: Sample, variable: str, step: Step, given: Values) -> Floats:
    at = typical_values(sample) | given
    if not step.level:
        return sample.basis.matrix(at, slope_of=variable)[0]
    low, high = sample.basis.matrix(at | {variable: np.array([step.low, step.high], dtype=float)})
    return high - low


def ratios(columns: dict[str, Floats], link: Link) -> dict[str, Floats]:
    """Where the link gives them."""
    return exponentiated(columns, RATIOS[link.name]) if link.name in RATIOS else {}


def effects(fit: Fit, thin: ThinCells, strata: Callable[[Sample, str], Iterator[Values]] | None = None) -> pd.DataFrame:
    """On the link's scale. `within` says where the variables that modify the effect are held."""
    sample, rows, contrasts = fit.sample, [], []
    for variable in sample.basis.variables:
        for step, given in product(steps(sample, variable), (strata or _strata)(sample, variable)):
            within = Stratum(tuple(Factor(name, value_name(sample, name, value[0])) for name, value in given.items()))
            rows.append((variable, step.term, step.level, step.versus, within))
            contrasts.append(step_contrast(sample, variable, step, given))
    if not rows:
        return pd.DataFrame()
    columns = contrast_columns(fit, np.array(contrasts))
    columns |= ratios(columns, fit.link)
    columns["thin"] = thin.settle(np.array(contrasts))
    return pd.DataFrame(rows, columns=["variable", "term", "level", "versus", "within"]).assign(**columns)


def crude_odds_ratios(sample: Sample) -> pd.DataFrame:
    """Each variable alone, on the same records and under the same design."""
    tables = []
    for variable in sample.basis.variables:
        alone = sample.alone(variable)
        fit = fit_by_solver(alone, LOGIT) if sample.is_large else fit_model(alone, LOGIT)
        table = effects(fit, ThinCells.of(fit.sample))
        table = table[["term", "level", "odds_ratio", "odds_ratio_low", "odds_ratio_high", "p_value", "thin"]]
        tables.append(table.assign(method=fit.method).add_prefix("crude_"))
    return pd.concat(tables, ignore_index=True).rename(columns={"crude_term": "term", "crude_level": "level"})


def at_the_ends(sample: Sample, variable: str) -> Iterator[Values]:
    """Low and high values of each number that modifies this variable, where its effect may well be another."""
    partners, typical = sample.basis.partners(variable), typical_values(sample)
    for name in (name for name in partners if name not in sample.basis.levels):
        low, high = round_range(sample, name)
        ends = round_quantiles(sample, name, ENDS).clip(low, high)
        for value in np.setdiff1d(ends, typical[name]):
            yield {each: typical[each] for each in partners} | {name: np.array([value])}


def _strata(sample: Sample, variable: str) -> Iterator[Values]:
    """Every level of the categories that modify this variable, with modifying numbers at their medians."""
    partners, typical = sample.basis.partners(variable), typical_values(sample)
    options = [
        np.arange(len(sample.basis.levels[name]), dtype=float) if name in sample.basis.levels else typical[name]
        for name in partners
    ]
    while np.prod([len(option) for option in options]) > MAX_STRATA and sum(len(option) > 1 for option in options) > 1:
        last = max(index for index, option in enumerate(options) if len(option) > 1)
        options[last] = typical[partners[last]]
    for values in product(*options):
        yield {name: np.array([value]) for name, value in zip(partners, values, strict=True)}
