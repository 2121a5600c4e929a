"""Rates as they would be if every group had mothers of the same ages."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from scipy import special

from multibirth.arrays import Flags, Floats, Integers
from multibirth.models.inference import ALPHA, wald
from multibirth.models.population import Population

# The shares of mothers under 20, of 20 to 24, 25 to 29, 30 to 34, and older. Sites that cannot share their counts by
# age still compare on it. It is our own round choice, between high- and low-income countries.
STANDARD_MOTHERS = np.array([0.10, 0.25, 0.30, 0.20, 0.15])


@dataclass(frozen=True)
class ByAge:
    """Deliveries and rates in each group and band of age."""

    population: Population
    group: Integers
    band: Integers
    known: Flags
    total: Floats
    rate: Floats  # NaN where there is no delivery

    @classmethod
    def of(cls, population: Population, group: Integers, band: Integers, bands: int = 0) -> Self:
        """`band` is -1 where the age is unknown."""
        known, band, shape = band >= 0, band.clip(min=0), (group.max() + 1, max(bands, int(band.max()) + 1))
        total, events = (
            np.bincount(group * shape[1] + band, population.weighted_count * among, np.prod(shape)).reshape(shape)
            for among in (known, known & population.is_event)
        )
        return cls(
            population, group, band, known, total, np.divide(events, total, out=np.full(shape, np.nan), where=total > 0)
        )

    @property
    def residuals(self) -> Floats:
        """One record's influence on the rate of its own group and band."""
        own = (self.group, self.band)
        return np.where(self.known, (self.population.is_event - self.rate[own]) / self.total[own].clip(min=1e-300), 0)

    def standardised(self, shares: Floats | None = None) -> dict[str, Floats]:
        """To these shares, or else those of all the records. Blank for a group that lacks one of their bands."""
        shares = self.total.sum(axis=0) / self.total.sum() if shares is None else shares
        rate = np.where(shares > 0, self.rate, 0) @ shares
        variance = self.population.errors_by(self.group, shares[self.band] * self.residuals, self.known).as_normal ** 2
        # Fay and Feuer's gamma interval, which allows for one more event in the thinnest band.
        step = np.divide(shares, self.total, out=np.zeros_like(self.total), where=self.total > 0).max(axis=1)
        with np.errstate(divide="ignore", invalid="ignore"):
            low, high = (
                special.gammaincinv(mean**2 / spread, tail) * spread / mean
                for mean, spread, tail in (
                    (rate, variance, ALPHA / 2),
                    (rate + step, variance + step**2, 1 - ALPHA / 2),
                )
            )
        error = np.where(np.isnan(rate), np.nan, np.sqrt(variance))
        return {
            "standardised": rate,
            "std_error": error,
            "conf_low": np.where(rate == 0, 0, low),
            "conf_high": high.clip(max=1),
        }

    def decomposition(self, first: int, last: int) -> pd.DataFrame:
        """Kitagawa's, of the change from one group to another. A band that one of them lacks takes the other's rate."""
        totals = self.total[[first, last]].sum(axis=1)
        if not totals.all():
            return pd.DataFrame()
        shares, rates = self.total[[first, last]] / totals[:, None], self.rate[[first, last]]
        borrowed = np.isnan(rates[::-1])
        rates = np.nan_to_num(np.where(np.isnan(rates), rates[::-1], rates))
        share_gap, rate_gap = shares[1] - shares[0], rates[1] - rates[0]
        mean_share, mean_rate = shares.mean(axis=0), rates.mean(axis=0)
        end, band = (self.group == last).astype(int), self.band
        sign, counted = 2 * end - 1, np.isin(self.group, (first, last)) & self.known

        def through_shares(values: Floats) -> Floats:
            return (values[band] - (shares @ values)[end]) / totals[end]

        is_lent, residuals = borrowed[end, band], self.residuals
        composition = sign * through_shares(mean_rate) + share_gap[band] * np.where(is_lent, 1, 0.5) * residuals
        own_rates = through_shares(rate_gap) / 2 + sign * mean_share[band] * ~is_lent * residuals
        parts = {
            "change": (share_gap @ mean_rate + rate_gap @ mean_share, composition + own_rates),
            "from_composition": (share_gap @ mean_rate, composition),
            "from_rates": (rate_gap @ mean_share, own_rates),
        }
        row: dict[str, float] = {}
        for name, (value, influence) in parts.items():
            errors = self.population.errors_by(np.zeros(len(end), int), influence * counted, counted / totals[end])
            limits = wald(value, errors.corrected[0], errors.df[0])
            row |= {name: value, f"{name}_low": float(limits["conf_low"]), f"{name}_high": float(limits["conf_high"])}
        return pd.DataFrame([row])
