"""A ratio in the text or the abstract against the table that it repeats."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from dataclasses import replace

from multibirth.audit.estimate import Estimate, is_centred
from multibirth.audit.finding import Finding, Verdict, Weight
from multibirth.audit.printed import Printed

CHECK = "Text against table"
PARTS = ("estimate", "lower limit", "upper limit")
LEAST_DIGITS = 5  # in the two figures that agree, so that they do not agree by chance


class Index:
    """Finds the estimates that may share a figure with another, without a pass over them all."""

    def __init__(self, estimates: list[Estimate]) -> None:
        self.ordered = [
            sorted((each for each in estimates if each.whole), key=lambda each: each.whole[part].value)
            for part in range(2)
        ]
        self.values = [[each.whole[part].value for each in own] for part, own in enumerate(self.ordered)]

    def near(self, estimate: Estimate) -> list[Estimate]:
        found: list[Estimate] = []
        for printed, ordered, values in zip(estimate.whole, self.ordered, self.values, strict=False):
            span = printed.span.widened(0.051)
            found += ordered[bisect_left(values, span.low) : bisect_right(values, span.high)]
        return list(dict.fromkeys(found))


def repeat_findings(in_text: list[Estimate], in_tables: list[Estimate]) -> Iterator[Finding]:
    index = Index(in_tables)
    for estimate in (each for each in in_text if each.whole):
        agreeing = {other: list(map(_agree, estimate.whole, other.whole)) for other in index.near(estimate)}
        if same := next((other for other, parts in agreeing.items() if all(parts)), None):
            # A slip that the text copies from the table is one slip.
            yield _finding(estimate, same, Verdict.CONSISTENT, "The table gives the same.", slip=same.where)
        elif near := [other for other, parts in agreeing.items() if _is_meant(estimate, other, parts)]:
            yield _mismatch(estimate, near[0], agreeing[near[0]].index(False))


def _agree(one: Printed, other: Printed) -> bool:
    """Either may be the other, rounded further. Figures of one length must be the same."""
    if abs(one.span.width - other.span.width) < 1e-9:
        return one.value == other.value
    return one.span.meets(other.span)


def _is_meant(estimate: Estimate, other: Estimate, parts: list[bool]) -> bool:
    shared = [
        min(_digits(a), _digits(b)) for a, b, agrees in zip(estimate.whole, other.whole, parts, strict=True) if agrees
    ]
    if len(shared) != 2:
        return False
    # Two figures of a centred interval fix the third, so another analysis that shares two nearly shares all.
    is_off_centre = not all(is_centred(each.whole, True, 0.02) for each in (estimate, other))
    return sum(shared) >= LEAST_DIGITS - is_off_centre and (is_off_centre or sum(shared) > LEAST_DIGITS)


def _digits(printed: Printed) -> int:
    return len(printed.text.replace(".", "").lstrip("0<>"))


def _mismatch(estimate: Estimate, other: Estimate, part: int) -> Finding:
    own, theirs = estimate.whole[part], other.whole[part]
    reason = f"Two of its figures are those of {other.where}, but its {PARTS[part]} is {own} here and {theirs} there."
    centred = [is_centred(each.whole, True, 0.02) for each in (estimate, other)]
    correction = (
        "" if centred[0] == centred[1] else f"{(own, theirs)[centred[1]]} fits the other two figures, and is likelier."
    )
    weight = Weight.CONCLUSION if {estimate.excludes_one, other.excludes_one} == {True, False} else Weight.NUMBER
    if abs(own.value - theirs.value) < 1.5 * max(own.span.width, theirs.span.width):
        weight = Weight.COSMETIC
    slip = other.where if centred == [True, False] else estimate.where
    return replace(_finding(estimate, other, Verdict.SUSPECT, reason, slip), correction=correction, weight=weight)


def _finding(estimate: Estimate, other: Estimate, verdict: Verdict, reason: str, slip: str) -> Finding:
    working = f"{estimate} in the text; {other} in {other.where}"
    return Finding(
        CHECK, estimate.subject, str(estimate), str(other), verdict, reason, "", estimate.where, working, slip=slip
    )
