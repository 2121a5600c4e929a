"""Link functions. A binomial link is one entry in LINKS, and one name in the study schema."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import special

from multibirth.arrays import Floats

FAR_TAIL = 30  # soon after this, a normal tail is too small for a float


Curve = tuple[Floats, Floats, Floats]  # the probability, and its first and second derivative


class Tails(NamedTuple):
    """With p the probability, q = 1 - p and f = dp/dη. Logs and ratios stay exact where p rounds to 0 or 1."""

    log_p: Floats
    log_q: Floats
    f_over_p: Floats
    f_over_q: Floats
    log_f_slope: Floats

    def of_each_outcome(self) -> list[tuple[Floats, Floats, Floats]]:
        """For an event, and then a non-event: the log-likelihood, its slope in η, and minus its second derivative."""
        return [
            (self.log_p, self.f_over_p, self.f_over_p * (self.f_over_p - self.log_f_slope)),
            (self.log_q, -self.f_over_q, self.f_over_q * (self.f_over_q + self.log_f_slope)),
        ]

    def of_counts(self, events: Floats, others: Floats) -> list[Floats]:
        """The same three, of so many records."""
        return [events * one + others * other for one, other in zip(*self.of_each_outcome(), strict=True)]

    @property
    def information(self) -> Floats:
        """Expected information about η in one record."""
        return self.f_over_p * self.f_over_q

    @property
    def log_information_slope(self) -> Floats:
        return 2 * self.log_f_slope - self.f_over_p + self.f_over_q


@dataclass(frozen=True)
class Link:
    name: str
    predictor: Callable[[Floats], Floats]
    tails: Callable[[Floats], Tails]
    curve: Callable[[Floats], Curve]
    is_binomial: bool = True  # if not, its errors are always robust

    def probability(self, eta: Floats) -> Floats:
        return self.curve(eta)[0]


def _logistic(eta: Floats) -> Tails:
    odds = np.exp(-np.abs(eta))  # of the rarer outcome
    log_large, large = -np.log1p(odds), 1 / (1 + odds)
    p, q = _by_sign(eta, odds * large, large)
    return Tails(np.minimum(eta, 0) + log_large, log_large - np.maximum(eta, 0), q, p, q - p)


def _normal(eta: Floats) -> Tails:
    log_f = -0.5 * eta * eta - 0.5 * np.log(2 * np.pi)
    density, distance = np.exp(log_f), np.abs(eta)
    small = special.ndtr(-distance)
    if (distance > FAR_TAIL).any():
        ratio = special.erfcx(distance * np.sqrt(0.5)) * np.sqrt(np.pi / 2)
        log_small, f_over_small = np.log(ratio) + log_f, 1 / ratio
    else:
        log_small, f_over_small = np.log(small), density / small
    logs, ratios = _by_sign(eta, log_small, np.log1p(-small)), _by_sign(eta, f_over_small, density / (1 - small))
    return Tails(*logs, *ratios, -eta)


def _by_sign(eta: Floats, of_rarer: Floats, of_commoner: Floats) -> tuple[Floats, Floats]:
    """The event's, and the non-event's."""
    if (is_rare := eta < 0).all():
        return of_rarer, of_commoner
    return np.where(is_rare, of_rarer, of_commoner), np.where(is_rare, of_commoner, of_rarer)


def _extreme_value(eta: Floats) -> Tails:
    eta = eta.clip(-700, 30)
    hazard = np.exp(eta)
    log_p = np.log(-np.expm1(-hazard))
    return Tails(log_p, -hazard, np.exp(eta - hazard - log_p), hazard, 1 - hazard)


def _no_tails(eta: Floats) -> Tails:
    raise TypeError("this link has no binomial likelihood")


def _logistic_curve(eta: Floats) -> Curve:
    chance = special.expit(eta)
    density = chance * (1 - chance)
    return chance, density, density * (1 - 2 * chance)


def _normal_curve(eta: Floats) -> Curve:
    density = np.exp(-0.5 * eta * eta) / np.sqrt(2 * np.pi)
    return special.ndtr(eta), density, -eta * density


def _extreme_value_curve(eta: Floats) -> Curve:
    hazard = np.exp(eta.clip(max=30))
    density = hazard * np.exp(-hazard)
    return -np.expm1(-hazard), density, density * (1 - hazard)


LOGIT = Link("logit", special.logit, _logistic, _logistic_curve)
IDENTITY = Link("identity", np.asarray, _no_tails, lambda eta: (eta, np.ones_like(eta), np.zeros_like(eta)), False)
# Fitted as a Poisson mean (Zou 2004), which converges where the binomial would meet a chance of 1.
LOG = Link("log", np.log, _no_tails, lambda eta: (np.exp(np.minimum(eta, 100)),) * 3, False)
LINKS = {
    link.name: link
    for link in (
        LOGIT,
        Link("probit", special.ndtri, _normal, _normal_curve),
        Link("cloglog", lambda p: np.log(-np.log1p(-p)), _extreme_value, _extreme_value_curve),
        LOG,
        IDENTITY,
    )
}
