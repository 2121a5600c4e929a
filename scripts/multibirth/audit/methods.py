"""Infer which usual method a table was made with, and judge each row by it.

Some method will excuse almost any single slip. But a table is made with one method, so a row that needs another than
its neighbours do is suspect, and only a row that no method explains is inconsistent.
"""

import math
from dataclasses import dataclass
from itertools import pairwise

from multibirth.audit.finding import Judgement, Verdict
from multibirth.audit.span import Span

# What a row that the table's method does not explain counts against that method. A method with less credence than this
# is believed only when two rows need it.
SLIP = 0.05
# A survey's t distribution has the df of its design, which papers seldom print. One band must serve the whole table.
DESIGN_DF = [Span(low, high) for low, high in pairwise((8, 10, 13, 17, 23, 32, 50, 100, 300, 10_000))]


@dataclass(frozen=True)
class Method:
    name: str  # completes "It fits ..."
    credence: float  # how common it is, against 1 for the commonest; 0 if it is possible but never to be assumed


# For one row, how well each method fits: 0 if not at all, and less than 1 if only by coincidence.
Fits = dict[Method, float]


def judge_rows(rows: list[Fits], subject: str) -> list[Judgement]:
    """A verdict for each row. `subject` starts each reason, such as "The p-value"."""
    methods = dict.fromkeys(method for fits in rows for method in fits if method.credence)
    likeliest = max(methods, key=lambda method: _support(method, rows), default=None)
    explained = sum(bool(likeliest and fits.get(likeliest)) for fits in rows)
    return [_judge(fits, likeliest, explained, subject) for fits in rows]


def coincidence(rounding: float, departure: float) -> float:
    """The chance that an approximate method, typically `departure` from the exact one, rounds to the same figure."""
    return max(2 * SLIP, rounding / departure) if rounding < departure else 1.0


def _support(method: Method, rows: list[Fits]) -> float:
    return math.log(method.credence) + sum(math.log(fits.get(method) or SLIP) for fits in rows)


def _judge(fits: Fits, likeliest: Method | None, explained: int, subject: str) -> Judgement:
    if likeliest and fits.get(likeliest):
        return Verdict.CONSISTENT, f"{subject} fits {likeliest.name}."
    other = next((method for method, fit in fits.items() if fit), None)
    if other is None:
        return Verdict.INCONSISTENT, (
            f"{subject} does not fit the rest of its row under any usual method, even allowing for rounding. "
            "At least one of these numbers is misprinted."
        )
    neighbours = {0: "", 1: ", which another row fits"}.get(explained, f", which {explained} other rows fit")
    expected = f"does not fit {likeliest.name}{neighbours}" if likeliest else "is not what the usual methods give"
    return Verdict.SUSPECT, f"{subject} {expected}. It could come from {other.name}, or a number may be misprinted."
