"""How far a likelihood-ratio test or a profile interval can stray from Wald's.

Wald's method takes the log-likelihood to be a parabola. The real one is skewed, and we model it by the likelihood of a
log count, whose deviance at z standard errors is 2(exp(sz) - 1 - sz)/s² for skew s. For a yes/no predictor, s is at
most about the standard error. For any other it falls with the root of the number of events, unless one outlying record
dominates. No theorem bounds that case, so the extreme leeway is empirical: it is set outside what simulated fits with
heavy-tailed predictors and near separation reach.
"""

import math
from dataclasses import dataclass
from typing import Self

from multibirth.audit.coefficient import Coefficient
from multibirth.audit.fit_size import FitSize
from multibirth.audit.span import Span

EVENTS_IF_UNKNOWN = 25
TO_LOGIT_SCALE = {"probit": 1.7}


@dataclass(frozen=True)
class Leeway:
    weakening: float  # the most skew that lowers the likelihood-ratio statistic
    strengthening: float  # the most skew that raises it
    root_ratio: Span  # ratios of its root to Wald's z that need no skew
    most_lean: float  # as `Coefficient.lean`
    play: float  # by what share a centred profile interval can be wider or narrower than Wald's
    narrowing: float  # how much narrower still it can be, for each unit of lean

    def likelihood_root(self, z: Span) -> Span:
        """The root of the likelihood-ratio statistic that can go with a Wald z."""
        size = abs(z)
        skewed = Span.of(_root(size.low, -self.weakening), _root(size.high, self.strengthening))
        return skewed.hull(size * self.root_ratio)

    @property
    def lean(self) -> Span:
        return Span(-self.most_lean, self.most_lean)

    def stretch(self, lean: Span) -> Span:
        """A profile interval's width over Wald's. Skew moves both limits one way, so it hardly changes the width."""
        leaning = min(abs(lean).high, self.most_lean)
        narrowest = 1 / (1 + self.play + self.narrowing * leaning + leaning**2 / 2)
        return Span(narrowest, 1 + self.play + 2 * leaning**2 / (1 - leaning**2))


@dataclass(frozen=True)
class Curvature:
    typical_skew: float
    usual: Leeway
    extreme: Leeway

    @classmethod
    def of(cls, row: Coefficient, size: FitSize) -> Self:
        error = min(1e6, (row.rough_error or 0) * TO_LOGIT_SCALE.get(size.model.link, 1))
        # A near-separated fit holds less information than its count of events suggests, and its deviance shows it.
        deviance = size.model.deviance if size.seems_ungrouped else None
        known = [count for count in (size.rarer_outcome, deviance.value / 3 if deviance else None) if count is not None]
        assumed = max(EVENTS_IF_UNKNOWN, size.model.least_events or 0)
        sparsity = 1 / math.sqrt(max(1, min(known or [assumed, (size.n or math.inf) / 4])))
        skew = max(min(error, 1.5), 2.5 * sparsity)
        # Under any other link, the observed and the expected information give different errors.
        play = 0.001 if size.model.link == "logit" else 0.001 + 0.35 * sparsity
        usual = Leeway(
            weakening=max(min(error, 1.5), 1.2 * sparsity),
            strengthening=skew,
            root_ratio=Span(1 - play, 1 + play),
            most_lean=math.tanh(0.5 * skew),
            play=play + 0.08 * skew**2,
            narrowing=0,
        )
        # A p-value beside a statistic would hardly be another test's and also at the limit of what that test can do.
        collapse = (
            5.0 if sparsity > 0.5 else 2.3 if row.printed.statistic else 3.5 if deviance and sparsity < 0.25 else 5.0
        )
        extreme = Leeway(
            weakening=max(1.3 * error, 0.5, 2 * sparsity),
            strengthening=max(3 * error, 3 * skew, 1.5 if deviance else 3),
            root_ratio=Span(0.82, collapse),
            most_lean=min(0.999, math.tanh(0.45 + max(skew, error / 2))),
            play=play + 0.06 + min(0.25, max(sparsity, error / 4)) + max(0, error - 3),
            narrowing=1.2,
        )
        return cls(0.4 * sparsity if known else 0.15 * min(error, 0.5), usual, extreme)


def _root(z: float, skew: float) -> float:
    exponent = min(skew * z, 600)
    return z if abs(exponent) < 1e-4 else math.sqrt(2 * (math.expm1(exponent) - exponent)) / abs(skew)
