"""A crude odds ratio and its interval against the table of counts."""

import math
from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray
from scipy.special import gammaln, softmax

from multibirth.audit.checks.intervals import containment
from multibirth.audit.finding import Finding, Verdict, should
from multibirth.audit.schema import Claims, TwoByTwo
from multibirth.audit.span import VAST, Span, figure

Cells = tuple[int, int, int, int]
# With this many in every cell, the conditional methods agree with Woolf's.
LARGE_CELL = 100_000
# R's fisher.test finds its roots only to about this share.
ROOT_TOLERANCE = Span(0.998, 1.002)


def crude_odds_ratios(claims: Claims) -> Iterator[Finding]:
    for name, table in claims.two_by_two.items():
        for finding in two_by_two_findings(name, table):
            yield replace(finding, where=table.where)


def two_by_two_findings(name: str, table: TwoByTwo) -> Iterator[Finding]:
    cells = table.exposed_events, table.exposed_nonevents, table.unexposed_events, table.unexposed_nonevents
    a, b, c, d = cells
    printed, check = table.odds_ratio, "Crude odds ratio"
    yield from containment(name, printed, table.odds_ratio_low, table.odds_ratio_high)
    if not min(a + b, c + d, a + c, b + d):
        yield Finding(check, name, str(printed), "", Verdict.NOT_CHECKABLE, "The table has an empty row or column.")
        return
    estimates = _estimates(cells)
    method = next((method for method, value in estimates.items() if printed.span.meets(value)), None)
    if method:
        judgement = Verdict.CONSISTENT, f"It is {method} of the table."
    else:
        verdict = Verdict.INCONSISTENT if min(cells) else Verdict.SUSPECT
        judgement = verdict, f"No usual estimate from the table gives it.{_slip(printed.span, cells)}"
    computed = figure(a * d / (b * c)) if b * c else "infinite"
    yield Finding(check, name, str(printed), computed, *judgement, arithmetic=f"({a} × {d}) / ({b} × {c}) = {computed}")

    if table.odds_ratio_low and table.odds_ratio_high and min(cells):
        low, high = _limits(cells, -1), _limits(cells, 1)
        judgement = should(
            table.odds_ratio_low.span.meets(low) and table.odds_ratio_high.span.meets(high),
            "Each limit lies among those of the usual 95% intervals for this table.",
            "A limit lies outside those of Woolf's, the exact and the mid-p 95% intervals for this table.",
        )
        published = f"{table.odds_ratio_low} to {table.odds_ratio_high}"
        computed = " to ".join(figure(woolf(cells, 0, side)) for side in (-1, 1))
        working = f"the usual methods give a lower limit of {low} and an upper limit of {high}"
        yield Finding("Crude interval", name, published, computed, *judgement, arithmetic=working)


def _estimates(cells: Cells) -> dict[str, Span]:
    a, b, c, d = cells
    estimates = {
        "the cross-product ratio": Span.of(a * d / (b * c) if b * c else VAST),
        "the cross-product ratio, with 0.5 added to each cell,": Span.of(woolf(cells, 0.5, 0)),
        "the small-sample estimate": Span.of(a * d / ((b + 1) * (c + 1))),
    }
    if 0 < min(cells) < LARGE_CELL:
        conditional = _solve(cells, lambda excess: excess, 0)
        median = _solve(cells, lambda excess: np.sign(excess) / 2 + 0.5, 0.5)
        estimates["the conditional maximum-likelihood estimate"] = ROOT_TOLERANCE * conditional
        estimates["the median-unbiased estimate"] = ROOT_TOLERANCE * median
    return estimates


def _limits(cells: Cells, side: int) -> Span:
    limits = [woolf(cells, added, side) for added in (0, 0.5)]
    if min(cells) < LARGE_CELL:
        upper_tail = 0.5 + side * 0.475
        limits.append(_solve(cells, lambda excess: np.sign(excess) / 2 + 0.5, upper_tail))
        limits.append(_solve(cells, lambda excess: 1.0 * (excess >= (side > 0)), upper_tail))
    # Score and profile limits fall a little outside these in small tables.
    return (Span.of(*limits).log().widened(0.05 * math.sqrt(sum(1 / cell for cell in cells)))).exp()


def woolf(cells: Cells, added: float, side: int) -> float:
    a, b, c, d = (cell + added for cell in cells)
    return a * d / (b * c) * math.exp(side * 1.96 * math.sqrt(1 / a + 1 / b + 1 / c + 1 / d))


def _solve(cells: Cells, score: Callable[[NDArray[np.float64]], NDArray[np.floating]], target: float) -> float:
    """The odds ratio at which, given the margins, a rising score of the first cell's excess has the target mean."""
    from scipy.optimize import brentq  # slow to import, and few papers print such a table

    a, b, c, d = cells
    reach = 50 + 12 * math.isqrt(min(cells))
    excess = np.arange(-min(a, d, reach), min(b, c, reach) + 1.0)
    weights = -(gammaln(a + excess + 1) + gammaln(b - excess + 1) + gammaln(c - excess + 1) + gammaln(d + excess + 1))
    scores = score(excess)
    return math.exp(brentq(lambda log_ratio: softmax(weights + log_ratio * excess) @ scores - target, -60, 60))


def _slip(printed: Span, cells: Cells) -> str:
    a, b, c, d = cells
    if a * d and printed.meets(Span.of(b * c / (a * d))):
        return " It is the reciprocal, as if the groups were swapped."
    if c and printed.meets(Span.of(a / (a + b) / (c / (c + d)))):
        return " It is the risk ratio."
    return ""
