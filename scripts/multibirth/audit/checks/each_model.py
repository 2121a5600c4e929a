"""Run a check on every model, and say in its findings which model that was."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace

from multibirth.audit.correction import likeliest_correction
from multibirth.audit.finding import FLAGGED, Finding, Weight
from multibirth.audit.fit_size import FitSize
from multibirth.audit.schema import Claims, Model

Check = Callable[[Claims], Iterable[Finding]]
OF_ONE_ROW = (
    "Estimate in its interval",
    "Interval",
    "P-value",
    "Odds ratio",
    "Odds ratio, lower limit",
    "Odds ratio, upper limit",
)
OF_A_CONCLUSION = ("Stated", "Derived slope", "Logit against probit", "Method")


def each_model(check: Callable[[Model, FitSize], Iterable[Finding]]) -> Check:
    def on_every_model(claims: Claims) -> Iterator[Finding]:
        for model in claims.models:
            for finding in check(model, FitSize(claims, model)):
                yield placed(finding, claims, model)

    return on_every_model


def placed(finding: Finding, claims: Claims, model: Model) -> Finding:
    row = model.terms.get(finding.subject) or model.slopes.get(finding.subject)
    name = model.name
    if sum((other.link, other.name) == (model.link, name) for other in claims.models) > 1:
        name = f"{name} model {[other is model for other in claims.models].index(True) + 1}".strip()
    if row and finding.verdict in FLAGGED and not finding.check.startswith("Method"):
        finding = replace(finding, slip=f"{finding.subject}, {model.link}, {name}")
        if finding.check in OF_ONE_ROW:
            correction, weight = likeliest_correction(row, model.confidence)
            finding = replace(finding, correction=correction, weight=weight)
    if finding.check.startswith(OF_A_CONCLUSION):
        finding = replace(finding, weight=Weight.CONCLUSION)
    return replace(
        finding,
        subject=f"{finding.subject} ({name})" if name else finding.subject,
        link=model.link,
        where=finding.where or (row and row.where) or model.where or claims.where,
    )
