"""Observed against predicted, in groups of rising risk."""

from dataclasses import replace

import numpy as np
import pandas as pd

from multibirth.arrays import Floats, Integers, quantiles, sum_by, to_digits, to_step
from multibirth.models.fit import Fit
from multibirth.models.inference import Z
from multibirth.models.sample import Sample
from multibirth.numbering import renumbered
from multibirth.rates.intervals import rates_by

CALIBRATION_GROUPS = 10
MAX_RESIDUAL_BINS = 40


def quantile_groups(fit: Fit, groups: int) -> Integers:
    scores, place = fit.ranks
    breaks = np.unique(quantiles(scores, np.bincount(place, fit.sample.total), np.linspace(0, 1, groups + 1)))
    return renumbered(np.searchsorted(breaks[1:-1], scores))[1][place]


def residual_bins(fit: Fit) -> Integers:
    return quantile_groups(fit, int(np.clip(fit.sample.n**0.5, 2, MAX_RESIDUAL_BINS)))


def group_sums(fit: Fit, group: Integers) -> Floats:
    """The records, events and expected events of each group."""
    amounts = (fit.sample.total, fit.sample.events, fit.sample.total * fit.fitted)
    return np.column_stack([np.bincount(group, each) for each in amounts])


def risk_groups(fit: Fit, group: Integers) -> pd.DataFrame:
    return _against_predicted(fit, group, rates_by(fit.sample, group[fit.sample.pattern]))


def shared_risk_groups(lead: Fit, fits: list[Fit]) -> pd.DataFrame:
    """Groups with many of each outcome, and rounded counts. All links use the same, so that none can be subtracted."""
    sample, below = lead.sample, lead.sample.hide_below
    group = _merged(sample, residual_bins(lead), 2 * below)
    if not group.any():
        return pd.DataFrame()
    held = sum_by(group, sample.unweighted)
    shown = to_step(held, below)
    coarse, own = sample.coarsened(group[sample.pattern])
    rounded = replace(coarse, weight=coarse.weight * (shown / held)[own, coarse.is_event.astype(int)])
    rates = rates_by(rounded, own)
    weighted = np.bincount(2 * own + rounded.is_event, rounded.weighted_count, held.size).reshape(-1, 2)
    rates["false_positive_rate"], rates["sensitivity"] = (
        np.cumsum(weighted[::-1], axis=0)[::-1] / weighted.sum(axis=0)
    ).T
    # Rounding adds its own scatter to a rate, which the band must allow for.
    rounding = below**2 / 12 * ((1 - rates["rate"]) ** 2 + rates["rate"] ** 2) / shown.sum(axis=1) ** 2
    tables = []
    for fit in fits:
        table = _against_predicted(fit, group, rates, rounding.to_numpy())
        error = table["band"] / Z if table["band"].notna().all() else np.sqrt(table["std_error"] ** 2 + rounding)
        table["standardised"] = (table["residual"] / error).round(1)
        table["linear_predictor"] = np.bincount(group, sample.total * fit.eta) / np.bincount(group, sample.total)
        tables.append(table.apply(to_digits, digits=3).assign(link=fit.link.name, group=table.index))
    return pd.concat(tables, ignore_index=True).drop(columns=["events", "nonevents", "std_error"])


def _against_predicted(fit: Fit, group: Integers, rates: pd.DataFrame, rounding: Floats | float = 0) -> pd.DataFrame:
    sample = fit.sample
    total, _, expected = group_sums(fit, group).T
    variance = np.bincount(group, sample.total * fit.fitted * (1 - fit.fitted)).clip(min=0) / total**2
    predicted, rate = fit.shifted(expected / total), fit.shifted(rates["rate"])
    stretch = np.exp(fit.population_shift) / (1 + expected / total * np.expm1(fit.population_shift)) ** 2
    return rates.assign(
        **{name: fit.shifted(rates[name]) for name in ("rate", "conf_low", "conf_high")},
        std_error=rates["std_error"] * stretch,
        predicted=predicted,
        residual=rate - predicted,
        band=np.nan if sample.design.has_robust_errors else Z * np.sqrt(variance + rounding) * stretch,
    )


def _merged(sample: Sample, group: Integers, least: int) -> Integers:
    """Neighbouring groups joined until each has so many of both outcomes."""
    merged, gathered = np.zeros(group.max() + 1, dtype=int), np.zeros(2)
    for index, counts in enumerate(sum_by(group, sample.unweighted)):
        gathered += counts
        if gathered.min() >= least:
            merged[index + 1 :] += 1
            gathered[:] = 0
    return (merged.clip(max=max(merged[-1] - 1, 0)) if gathered.any() else merged)[group]
