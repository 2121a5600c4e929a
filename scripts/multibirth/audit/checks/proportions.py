"""Percentages and rates against their counts."""

from collections.abc import Iterator

from multibirth.audit.finding import Finding, Verdict, Weight, must
from multibirth.audit.printed import Printed
from multibirth.audit.schema import Claims
from multibirth.audit.span import Span, figure


def percentages(claims: Claims) -> Iterator[Finding]:
    for name, claim in claims.percentages.items():
        yield proportion("Percentage", name, claim.percent, claim.count, claim.total, 100, claim.where)


def sample_rates(claims: Claims) -> Iterator[Finding]:
    for name, rate in claims.rates.items():
        if rate.this_sample and claims.n and claims.events is not None:
            yield proportion("Rate", name, rate.value, claims.events, claims.n, rate.per, rate.where)
        elif rate.level and (level := claims.counts.get(rate.level)) and level.n and level.events is not None:
            yield proportion("Rate", name, rate.value, level.events, level.n, rate.per, rate.where)


def proportion(check: str, name: str, printed: Printed, count: int, total: int, per: int, where: str) -> Finding:
    exact = per * count / total
    judgement = must(
        printed.span.meets(Span.of(exact)),
        f"It is {count} out of {total}, to within rounding.",
        f"It is not {count} out of {total}. A count may be misprinted, or the denominator may be another.",
    )
    if judgement[0] != Verdict.CONSISTENT and printed.value < exact < printed.value + printed.span.width:
        judgement = Verdict.SUSPECT, f"It is {count} out of {total} only if the digits were cut off, not rounded."
    working = f"{per} × {count} / {total} = {figure(exact, 5)}"
    return Finding(
        check, name, str(printed), figure(exact, 5), *judgement, where=where, arithmetic=working, weight=Weight.COSMETIC
    )
