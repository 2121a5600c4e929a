"""How far a likelihood-ratio test or a profile interval can stray from Wald's.

Wald's method takes the log-likelihood to be a parabola. The real one is skewed, and we model it by the likelihood of a
log count, whose deviance at z standard errors is 2(exp(sz) - 1 - sz)/s² for skew s. For a yes/no predictor, s is at
most about the standard error; for any other it falls with the root of the number of events. The constants are set so
that real fits stay inside them: see the simulation in docs/auditing.md.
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
class Skew:
    """Bounds on the skew that makes a likelihood-ratio statistic smaller than Wald's, and larger."""

    weakening: float
    strengthening: float

    def likelihood_root(self, z: Span) -> Span:
        """The root of the likelihood-ratio statistic that can go with a Wald z."""
        size = abs(z)
        return Span.of(_root(size.low, -self.weakening), _root(size.high, self.strengthening))

    def lean(self) -> Span:
        """How far off centre a profile interval can be: the difference of its arms over their sum."""
        most = math.tanh(0.4 * max(self.weakening, self.strengthening))
        return Span(-most, most)

    def stretch(self, lean: Span) -> Span:
        """A profile interval's width over Wald's. It departs from 1 only at second order in the skew."""
        leaning = min(abs(lean).high, self.lean().high, 0.95) ** 2
        skew = max(self.weakening, self.strengthening)
        return Span(1 / (1.001 + 0.03 * skew**2 + 0.5 * leaning), 1.001 + 0.1 * skew**2 + 2 * leaning / (1 - leaning))


@dataclass(frozen=True)
class Curvature:
    typical: float
    usual: Skew
    extreme: Skew

    @classmethod
    def of(cls, row: Coefficient, size: FitSize) -> Self:
        error = min(1.5, (row.rough_error or 0) * TO_LOGIT_SCALE.get(size.model.link, 1))
        deviance = size.model.deviance if size.seems_ungrouped else None
        counts = [size.rarer_outcome, deviance.value / 3 if deviance else None]
        known = [count for count in counts if count is not None]
        events = max(1, min(known or [EVENTS_IF_UNKNOWN, (size.n or math.inf) / 4]))
        usual = max(error, 2.5 / math.sqrt(events))
        # Without a deviance, nothing rules out near separation, where Wald's statistic collapses.
        extreme = Skew(1.8 * usual, max(3 * usual, 0 if deviance else 3))
        typical = 0.4 / math.sqrt(events) if known else 0.15 * min(error, 0.5)
        return cls(typical, Skew(usual, usual), extreme)


def _root(z: float, skew: float) -> float:
    bend = min(skew * z, 600)
    return z if abs(bend) < 1e-4 else math.sqrt(2 * (math.expm1(bend) - bend)) / abs(skew)
