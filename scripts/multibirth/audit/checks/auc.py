"""The area under the ROC curve against its interval and the sizes of the two groups."""

import math
from collections.abc import Iterator
from dataclasses import replace

from multibirth.audit.checks.each_model import each_model
from multibirth.audit.checks.intervals import containment
from multibirth.audit.coefficient import normal_multiplier
from multibirth.audit.finding import Finding, should
from multibirth.audit.fit_size import FitSize
from multibirth.audit.schema import Model
from multibirth.audit.span import Span

# DeLong's and the bootstrap's errors, as multiples of Hanley and McNeil's approximation. Ties make them smaller.
USUAL_RATIO = Span(0.4, 1.5)
# With fewer records than this on the wrong side, an AUC's error is too erratic to judge.
FEWEST_MISRANKED = 3


@each_model
def auc_inside_interval(model: Model, size: FitSize) -> Iterator[Finding]:
    if auc := model.auc:
        for finding in containment("AUC", auc.value, auc.low, auc.high):
            yield replace(finding, where=auc.where)


@each_model
def auc_interval_width(model: Model, size: FitSize) -> Iterator[Finding]:
    auc, n = model.auc, size.records_fitted
    if not (auc and auc.value and auc.low and auc.high and n) or model.weighted or not 0 < auc.value.value < 1:
        return
    # Without a count of events, every count that the deviance allows is tried at its two ends.
    counts = [size.rarer_outcome] if size.rarer_outcome is not None else [size.fewest_events or 0, n // 2]
    area = auc.value.value
    if min(counts) * min(area, 1 - area) < FEWEST_MISRANKED or max(counts) >= n:
        return
    errors = [_hanley_mcneil(area, *groups) for count in counts for groups in ((count, n - count), (n - count, count))]
    expected = Span.of(*errors) * normal_multiplier(model.confidence) * 2
    width = auc.high.span - auc.low.span
    groups = f"{size.events} events" if size.events is not None else f"{counts[0]} or more events"
    judgement = should(
        width.meets(expected * USUAL_RATIO),
        f"The interval is about as wide as {groups} in {n} records give.",
        f"The interval is much {'wider' if expected.below(width) else 'narrower'} than {groups} in {n} records give.",
    )
    working = f"{auc.high} - {auc.low} = {width}; Hanley and McNeil's error gives a width of {expected}"
    published = f"{auc.low} to {auc.high}"
    yield Finding(
        "AUC interval", "AUC", published, f"width {expected}", *judgement, where=auc.where, arithmetic=working
    )


def _hanley_mcneil(area: float, events: int, others: int) -> float:
    two_events, two_others = area / (2 - area) - area**2, 2 * area**2 / (1 + area) - area**2
    return math.sqrt((area * (1 - area) + (events - 1) * two_events + (others - 1) * two_others) / (events * others))
