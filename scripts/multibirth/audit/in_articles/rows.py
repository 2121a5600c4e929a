"""Put what was read through the checks of a claims file, and soften what rests on a doubtful reading."""

import math
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any

from scipy.special import ndtri

from multibirth.audit.checks import CHECKS, intervals, odds_ratios, significance
from multibirth.audit.estimate import Estimate
from multibirth.audit.finding import FLAGGED, Finding, Verdict
from multibirth.audit.printed import read_count, read_number
from multibirth.audit.schema import Claims, Model
from multibirth.audit.span import Span
from multibirth.audit.tables.cells import Kind
from multibirth.audit.tables.reading import ReadModel, ReadTable

CONTAINMENT = "Estimate in its interval"
IN_DOUBT = "Most rows here fail this check, so the column may be of another test or scale than it seems."
OTHERWISE = "It does not fit the rest of its row by the usual methods. It may come from another, or be misprinted."
LEAST_GAP = 0.25  # in z. A p-value of another test, such as Fisher's, often differs by this much from Wald's


class ModelInTable(Model):
    events_implied: float | None = None

    @property
    def least_events(self) -> float | None:
        return self.events_implied


def claims_of(table: ReadTable) -> Claims:
    labels = Counter(model.columns.label for model in table.models)
    links = Counter(model.link for model in table.models)
    is_named = [links[model.link] > 1 and labels[model.columns.label] == 1 for model in table.models]
    models = [_model(model, model.columns.label * named) for model, named in zip(table.models, is_named, strict=True)]
    return Claims.model_construct(models=models, where=table.grid.label)


def _model(model: ReadModel, name: str) -> Model:
    terms: dict[str, Any] = {}
    for estimate in model.every:
        terms[estimate.subject if estimate.subject not in terms else f"{estimate.subject} ({estimate.where})"] = (
            estimate.term
        )
    fit: dict[str, Any] = {}
    for key, text in model.fit.items():
        with suppress(ValueError):
            fit[key] = (
                read_count(text) or None
                if key.startswith(("n", "df")) and key != "null_deviance"
                else read_number(text)
            )
    stated = {"name": name, "link": model.link, "confidence": float(model.columns.confidence), "terms": terms}
    return ModelInTable.model_construct(**stated, **fit, events_implied=_events_implied(model))  # type: ignore[arg-type]


def _events_implied(model: ReadModel) -> float | None:
    """A comparison of two groups has a variance of at least 4 over the number of events."""
    rows, column = model.panel.rows, model.columns.effect
    compared = {
        row.group
        for row in rows
        if row.cells[column].kind is Kind.REFERENCE
        or (row.cells[column].value in ("1", "1.0", "1.00") and row.cells[column].kind is Kind.NUMBER)
    }
    errors = [
        each.error
        for at, each in model.estimates.items()
        if rows[at].group in compared and rows[at].group and each.error
    ]
    return 4 / sorted(errors)[len(errors) // 2] ** 2 if errors else None


def table_findings(table: ReadTable) -> Iterator[Finding]:
    claims = claims_of(table)
    owners = {each.where: (model, each) for model in table.models for each in model.every}
    found = [finding for check in CHECKS for finding in check(claims)]
    tally = Counter(
        (id(owners[each.where][0]), each.check, each.verdict in FLAGGED) for each in found if each.where in owners
    )
    for finding in found:
        if finding.where not in owners:
            yield finding
            continue
        model, estimate = owners[finding.where]
        fitting, failing = (tally[id(model), finding.check, is_flagged] for is_flagged in (False, True))
        yield _softened(finding, estimate, fitting, failing)


def text_findings(estimates: list[Estimate]) -> Iterator[Finding]:
    """Each ratio may be of another model than the last, so each is judged alone."""
    for estimate in (each for each in estimates if each.whole or "estimate" in each.figures):
        claims = Claims.model_construct(models=[Model.model_construct(terms={estimate.subject: estimate.term})])
        for check in (
            odds_ratios.exponentials,
            intervals.estimate_inside_interval,
            intervals.interval_width,
            significance.p_values,
        ):
            yield from (_softened(finding, estimate, 0, 1) for finding in check(claims))


def _softened(finding: Finding, estimate: Estimate, fitting: int, failing: int) -> Finding:
    """`fitting` and `failing` count the rows of its column under this check."""
    finding = replace(
        finding, slip=estimate.where, link=finding.link if finding.link != "logit" or not estimate.is_ratio else ""
    )
    if finding.verdict not in FLAGGED:
        return finding
    if estimate.whole and estimate.whole[2].text == "1" and estimate.whole[1].value > 1:
        reason = 'Its upper limit may be ∞, which the fonts of many PDFs give as "1".'
        return replace(finding, verdict=Verdict.NOT_CHECKABLE, reason=reason)
    is_regression_output = bool(estimate.figures.keys() & {"std_error", "statistic"})
    if finding.check == "P-value" and not is_regression_output and _is_near(estimate):
        reason = "It is near the interval's own, as the p-value of another test of the same records would be."
        return replace(finding, verdict=Verdict.CONSISTENT, reason=reason)
    if failing >= 3 and failing > 2 * fitting and not is_regression_output:
        return replace(finding, verdict=Verdict.NOT_CHECKABLE, reason=IN_DOUBT)
    if finding.check in (CONTAINMENT, "Possible value"):
        is_sure = estimate.is_sure and (fitting >= failing or len(set(estimate.places.values())) <= 2)
    else:
        # Without an error or a statistic, an interval or a p-value may be by any method.
        is_sure = (
            estimate.is_sure and (is_regression_output or finding.check.startswith("Odds ratio")) and fitting >= failing
        )
    if finding.verdict is Verdict.INCONSISTENT and not is_sure:
        is_by_method = finding.check in ("P-value", "Interval", "Test statistic")
        return replace(finding, verdict=Verdict.SUSPECT, reason=OTHERWISE if is_by_method else finding.reason)
    return finding


def _is_near(estimate: Estimate) -> bool:
    if not estimate.error or estimate.whole[0].value <= 0:
        return False
    own, p = abs(math.log(estimate.whole[0].value)) / estimate.error, estimate.figures["p_value"].span
    printed = p.through(lambda value: -float(ndtri(min(max(value, 1e-300), 1) / 2)))
    # Far into the tail, tests part widely, and a journal's smallest p-value often lacks its "<".
    return printed.widened(LEAST_GAP).meets(Span.of(own)) or min(own, printed.high) > 3.2
