"""How well a fit tells events from non-events."""

from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from typing import Self

import numpy as np
import pandas as pd

from multibirth.arrays import Floats, Integers, Tables, by_link
from multibirth.models.fit import Fit
from multibirth.models.inference import Z, wald
from multibirth.models.ranks import Ranks
from multibirth.models.sample import Sample

CURVE_POINTS = 400


@dataclass(frozen=True)
class Roc:
    sample: Sample
    scores: Floats  # distinct, rising
    place: Integers  # of each pattern among them
    events: Floats  # at each score
    others: Floats

    @classmethod
    def of(cls, sample: Sample, ranks: Ranks) -> Self:
        scores, place = ranks
        events, others = (np.bincount(place, part).astype(float) for part in (sample.events, sample.others))
        return cls(sample, scores, place, events, others)

    @cached_property
    def placements(self) -> list[Floats]:
        """For each score: the share of non-events that it outscores, and of events that outscore it."""
        return [_share_below(self.others), 1 - _share_below(self.events)]

    @cached_property
    def auc(self) -> float:
        return float(_share_below(self.others) @ self.events / self.events.sum())

    def area(self) -> dict[str, float]:
        auc, reach = self.auc, Z * _delong_error(self)
        return {"auc": auc, "auc_low": np.clip(auc - reach, 0, 1), "auc_high": np.clip(auc + reach, 0, 1)}

    def error(self) -> float:
        """Of the area of this very score, by linearisation under the study's design."""
        sample = self.sample
        if sample.design.is_mixed:
            return np.nan
        auc = self.auc
        of_event, of_other = (
            (each - auc) / held.sum() for each, held in zip(self.placements, (self.events, self.others), strict=True)
        )
        if not sample.design.has_robust_errors:
            return float(np.sqrt(self.events @ of_event**2 + self.others @ of_other**2))
        place = self.place.take(sample.pattern)
        influence = of_other.take(place)
        influence[sample.is_event] = of_event[place[sample.is_event]]
        return float(sample.errors_by(np.zeros(len(influence), np.int8), influence).as_normal[0])

    def curve(self) -> pd.DataFrame:
        """The curve, thinned to even steps along its length."""
        true, false = (np.append(0, np.cumsum(part[::-1])) / part.sum() for part in (self.events, self.others))
        step = np.floor((true + false) * CURVE_POINTS / 2)
        shown = (np.diff(step, prepend=-1) > 0) | (np.diff(step, append=np.inf) > 0)
        return pd.DataFrame({"false_positive_rate": false[shown], "sensitivity": true[shown]})

    def youden_threshold(self) -> float:
        """Midway between the two scores that the best split falls between, as pROC has it."""
        index = np.cumsum(self.others) / self.others.sum() - np.cumsum(self.events) / self.events.sum()
        best = int(np.argmax(index.round(12)))
        return float(self.scores[best : best + 2].mean())

    def confusion(self, threshold: float) -> dict[str, float]:
        cut = np.searchsorted(self.scores, threshold, side="right")
        missed, found, cleared, alarms = (
            part.sum() for each in (self.events, self.others) for part in np.split(each, [cut])
        )
        return {
            "true_positive": found,
            "false_negative": missed,
            "false_positive": alarms,
            "true_negative": cleared,
            "sensitivity": found / (found + missed),
            "specificity": cleared / (cleared + alarms),
        }


def _share_below(counts: Floats) -> Floats:
    """With half of those that tie."""
    return (np.cumsum(counts) - counts / 2) / counts.sum()


def roc_tables(fits: list[Fit], threshold: float | None) -> Tables:
    curves = {fit.link.name: Roc.of(fit.sample, fit.ranks) for fit in fits}
    tables = by_link(
        (name, {"roc": roc.curve(), "classification": classification(fit, roc, threshold)})
        for fit, (name, roc) in zip(fits, curves.items(), strict=True)
    )
    return tables | {"auc_tests": paired_tests(curves)}


def classification(fit: Fit, roc: Roc, threshold: float | None) -> pd.DataFrame:
    """Thresholds are on the scale of the predictions, which for a case-control sample is the population's."""
    youden, rule = roc.youden_threshold(), "stated" if threshold else "event rate"
    threshold = threshold or fit.sample.design.prevalence or fit.sample.events.sum() / fit.sample.total.sum()
    return pd.DataFrame(
        [
            {"rule": rule, "threshold": threshold} | roc.confusion(float(fit.shifted(threshold, -1))),
            {"rule": "Youden", "threshold": float(fit.shifted(youden))} | roc.confusion(youden),
        ]
    )


def paired_tests(curves: dict[str, Roc]) -> pd.DataFrame:
    """DeLong's test for each pair of links."""
    rows = []
    for (link, first), (other, second) in combinations(curves.items(), 2):
        difference, error = first.auc - second.auc, _delong_error(first, second)
        test = wald(difference, error)
        if error < 1e-14 and abs(difference) < 1e-14:
            test |= {"statistic": np.zeros(()), "p_value": np.ones(())}
        rows.append({"link": link, "other": other} | {name: float(value) for name, value in test.items()})
    return pd.DataFrame(rows)


def _delong_error(roc: Roc, less: Roc | None = None) -> float:
    sample = roc.sample
    if not sample.independent_whole_records or min(sample.events.sum(), sample.others.sum()) < 2:
        return np.nan
    variance, placements, held = 0.0, roc.placements, (roc.events, roc.others)
    if less:
        placements = [
            one.take(roc.place) - other.take(less.place) for one, other in zip(placements, less.placements, strict=True)
        ]
        held = (sample.events, sample.others)
    for placement, weights in zip(placements, held, strict=True):
        spread = np.average((placement - np.average(placement, weights=weights)) ** 2, weights=weights)
        variance += spread / (weights.sum() - 1)
    return float(np.sqrt(variance))
