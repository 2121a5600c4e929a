"""Observed against predicted, in groups of rising risk."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from multibirth.arrays import Floats, Integers, quantiles, sum_by, to_digits, to_step
from multibirth.models.fit import Fit
from multibirth.models.inference import Z
from multibirth.models.population import Population
from multibirth.numbering import first_of_each, renumbered
from multibirth.parallel import summed
from multibirth.rates.intervals import rates_by

CALIBRATION_GROUPS = 10
MAX_RESIDUAL_BINS = 40


@dataclass(frozen=True)
class RiskBands:
    """The narrowest groups of a fit's risk that any table needs. Every other group is a run of these."""

    fit: Fit
    band: Integers  # of each pattern
    deciles: Integers  # of each band, like the next
    bins: Integers
    population: Population  # with only the cells that the bands' rates need
    own: Integers  # the band of each of those

    @classmethod
    def of(cls, fit: Fit) -> Self:
        sample, (scores, place) = fit.sample, fit.ranks
        held = np.bincount(place, sample.total)
        counts = (CALIBRATION_GROUPS, np.clip(sample.n**0.5, 2, MAX_RESIDUAL_BINS))
        cuts = [np.unique(quantiles(scores, held, np.linspace(0, 1, int(count) + 1)))[1:-1] for count in counts]
        of_score = renumbered(np.searchsorted(np.union1d(*cuts), scores))[1].astype(np.int8)
        deciles, bins = (renumbered(np.searchsorted(each, scores[first_of_each(of_score)]))[1] for each in cuts)
        band = of_score.take(place)
        return cls(fit, band, deciles, bins, *sample.coarsened(band.take(sample.pattern)))

    @cached_property
    def sums(self) -> Floats:
        return self.sums_under(self.fit)

    def sums_under(self, fit: Fit) -> Floats:
        """Each band's records, events, expected events, their variance, and its total of the linear predictor."""

        def of_block(block: slice) -> Floats:
            total, chance = fit.sample.total[block], fit.fitted[block]
            amounts = (
                total,
                fit.sample.events[block],
                total * chance,
                total * chance * (1 - chance),
                total * fit.eta[block],
            )
            return sum_by(self.band[block].astype(np.intp), np.array(amounts).T, len(self.bins))

        return summed(of_block, len(self.band))

    def table(self, group: Integers) -> pd.DataFrame:
        return _against_predicted(self.fit, sum_by(group, self.sums), rates_by(self.population, group[self.own]))


def shared_risk_groups(lead: RiskBands, fits: list[Fit]) -> pd.DataFrame:
    """Groups with many of each outcome, and rounded counts. All links use the same, so that none can be subtracted."""
    coarse, below = lead.population, lead.population.hide_below
    in_bins = coarse.outcomes_by(lead.bins[lead.own], lead.bins.max() + 1)
    merged = _merged(in_bins, 2 * below)
    if not merged.any():
        return pd.DataFrame()
    group, held = merged[lead.bins], sum_by(merged, in_bins)
    own, shown = group[lead.own], to_step(held, below)
    rounded = replace(coarse, weight=coarse.weight * (shown / held)[own, coarse.is_event.astype(int)])
    rates, weighted = rates_by(rounded, own), rounded.outcomes_by(own, len(held), weighted=True)
    rates["false_positive_rate"], rates["sensitivity"] = (
        np.cumsum(weighted[::-1], axis=0)[::-1] / weighted.sum(axis=0)
    ).T
    # Rounding adds its own scatter to a rate, which the band must allow for.
    rounding = below**2 / 12 * ((1 - rates["rate"]) ** 2 + rates["rate"] ** 2) / shown.sum(axis=1) ** 2
    tables = []
    for fit in fits:
        sums = sum_by(group, lead.sums if fit is lead.fit else lead.sums_under(fit))
        table = _against_predicted(fit, sums, rates, rounding.to_numpy())
        error = table["band"] / Z if table["band"].notna().all() else np.sqrt(table["std_error"] ** 2 + rounding)
        table["standardised"] = (table["residual"] / error).round(1)
        table["linear_predictor"] = sums[:, -1] / sums[:, 0]
        tables.append(table.apply(to_digits, digits=3).assign(link=fit.link.name, group=table.index))
    return pd.concat(tables, ignore_index=True).drop(columns=["events", "nonevents", "std_error"])


def _against_predicted(fit: Fit, sums: Floats, rates: pd.DataFrame, rounding: Floats | float = 0) -> pd.DataFrame:
    total, _, expected, variance, _ = sums.T
    predicted, rate = fit.shifted(expected / total), fit.shifted(rates["rate"])
    stretch = np.exp(fit.population_shift) / (1 + expected / total * np.expm1(fit.population_shift)) ** 2
    band = Z * np.sqrt(variance.clip(min=0) / total**2 + rounding) * stretch
    return rates.assign(
        **{name: fit.shifted(rates[name]) for name in ("rate", "conf_low", "conf_high")},
        std_error=rates["std_error"] * stretch,
        predicted=predicted,
        residual=rate - predicted,
        band=np.nan if fit.sample.design.has_robust_errors else band,
    )


def _merged(outcomes: Floats, least: int) -> Integers:
    """Neighbouring groups joined until each has so many of both outcomes."""
    merged, gathered = np.zeros(len(outcomes), dtype=int), np.zeros(2)
    for index, counts in enumerate(outcomes):
        gathered += counts
        if gathered.min() >= least:
            merged[index + 1 :] += 1
            gathered[:] = 0
    return merged.clip(max=max(merged[-1] - 1, 0)) if gathered.any() else merged
