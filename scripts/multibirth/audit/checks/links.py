"""A logit model against the probit model of the same data."""

import math
from collections.abc import Iterator

from scipy.special import ndtri

from multibirth.audit.checks.each_model import each_model
from multibirth.audit.coefficient import Coefficient
from multibirth.audit.finding import Finding, Judgement, Verdict
from multibirth.audit.fit_size import FitSize
from multibirth.audit.schema import Claims, Model
from multibirth.audit.span import Span
from multibirth.audit.term_names import is_intercept

RAREST_RATE = 0.001
# The links weight the records differently, which moves an estimate by up to about this many standard errors.
DRIFT = 0.75


def counterparts(claims: Claims, model: Model) -> list[Model]:
    """The same model under the other of logit and probit, if the claims leave no doubt which that is."""
    other_link = {"logit": "probit", "probit": "logit"}.get(model.link)
    others = [other for other in claims.models if other.link == other_link and other.n == model.n]
    if sum(other.link in (model.link, other_link) for other in claims.models) > 2:
        others = [other for other in others if other.name == model.name and other.terms.keys() == model.terms.keys()]
    return others if len(others) == 1 else []


@each_model
def logit_against_probit(model: Model, size: FitSize) -> Iterator[Finding]:
    if model.link != "probit":
        return
    usual = _usual_ratio(size)
    for other in counterparts(size.claims, model):
        for name in model.terms:
            if name not in other.terms or is_intercept(name):
                continue
            logit, probit = Coefficient.of(name, other.terms[name]), Coefficient.of(name, model.terms[name])
            if logit.estimate and probit.estimate:
                ratio = logit.estimate / probit.estimate
                working = f"logit / probit = {logit.estimate_text} / {probit.estimate_text} = {ratio}"
                judgement = _judge_ratio(logit, probit, logit.estimate, probit.estimate, usual)
                computed = str(logit.estimate / usual)
                yield Finding(
                    "Logit against probit", name, probit.estimate_text, computed, *judgement, arithmetic=working
                )
            elif logit.sign and probit.sign:
                signs = ["positive" if row.sign > 0 else "negative" for row in (probit, logit)]
                yield Finding("Logit against probit", name, signs[0], signs[1], *_judge_signs(logit, probit))


def _usual_ratio(size: FitSize) -> Span:
    """The ratio is 1.6 at even odds and grows as the outcome becomes rare."""
    events = size.rarer_outcome or size.fewest_events
    rate = min(0.5, events / size.n) if events and size.n else RAREST_RATE
    density = math.exp(-(float(ndtri(rate)) ** 2) / 2) / math.sqrt(2 * math.pi)
    return Span(1.5, round(max(2.1, 1.2 * density / (rate * (1 - rate))), 1))


def _judge_ratio(logit: Coefficient, probit: Coefficient, first: Span, second: Span, usual: Span) -> Judgement:
    error = logit.rough_error or (probit.rough_error or 0) * usual.low
    expected = (second * usual).widened(DRIFT * error)
    rule = f"A logit coefficient is usually {usual} times the probit one"
    if first.meets(second * usual):
        return Verdict.CONSISTENT, f"{rule}, as here."
    if first.meets(expected):
        return Verdict.CONSISTENT, f"{rule}. These depart from that by less than their sampling error allows."
    if first.meets(-second * usual):
        return Verdict.SUSPECT, f"{rule}. These have that ratio but opposite signs, so a minus sign may be lost."
    if error or logit.is_significant or probit.is_significant:
        return Verdict.SUSPECT, f"{rule}, with the same sign. These are further apart than the link explains."
    return Verdict.NOT_CHECKABLE, f"{rule}. These are not, but a weak effect need not be, and no error is printed."


def _judge_signs(logit: Coefficient, probit: Coefficient) -> Judgement:
    if logit.sign == probit.sign:
        return Verdict.CONSISTENT, "The two links give the effect the same sign."
    if logit.is_significant or probit.is_significant:
        return Verdict.SUSPECT, "The two links give a significant effect opposite signs."
    return Verdict.NOT_CHECKABLE, "The two links give opposite signs, which an effect near zero can have."
