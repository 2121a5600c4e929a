"""Audit a paper's printed numbers, and then each of them against a refit of the records."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace

import pandas as pd

from multibirth.audit.checks.each_model import placed
from multibirth.audit.finding import Finding, Judgement, Verdict
from multibirth.audit.refit.causes import usual_causes
from multibirth.audit.refit.comparison import Comparison, compare_model
from multibirth.audit.refit.recomputed import Recomputed
from multibirth.audit.refit.tallies import compare_size, compare_tallies
from multibirth.audit.run import audit_table, printed_findings
from multibirth.audit.schema import Claims, Model
from multibirth.counts.table import Counts
from multibirth.refusal import Refusal
from multibirth.study.schema import Study

MAX_CAUSES = 3
# With this many figures reproduced, and most of them, the records and the model are taken to be the authors' own.
ENOUGH_AGREEMENT = 3
# Only these count towards it: another model of the same records easily shares a sign, a count or a small p-value.
TELLING = ("estimate", "odds ratio", "standard error", "statistic", "deviance", "AIC", "BIC", "AUC")


@dataclass(frozen=True)
class Attempt:
    """A refit after some changes, and how the paper compares with it."""

    changes: tuple[str, ...]
    refit: Recomputed
    of_model: list[Comparison]
    of_paper: list[Comparison]

    @property
    def agreed(self) -> dict[tuple[str, str], Comparison]:
        return {(each.kind, each.subject): each for each in (*self.of_paper, *self.of_model) if each.agrees}


def audit_with_records(claims: Claims, study: Study, counts: Counts) -> pd.DataFrame:
    findings = printed_findings(claims)
    of_paper: list[Finding] = []
    for model in claims.models:
        try:
            refit = Recomputed.of(counts, study, replace(study.analysis, links=[model.link]))
        except Refusal:
            reason = f"The study's records and design allow no {model.link} fit, so this model was not recomputed."
            failure = Finding("Recomputed model", "model", "", "", Verdict.NOT_CHECKABLE, reason, basis=_basis(study))
            findings.append(placed(failure, claims, model))
            continue
        plain = _attempt((), refit, claims, model)
        explained = None if study.synthetic else _explain(plain, claims, model)
        findings += [placed(each, claims, model) for each in _findings(plain.of_model, plain, explained, study)]
        of_paper = of_paper or list(_findings(plain.of_paper, plain, explained, study))
    if not of_paper:
        refit = Recomputed.of(counts, study, replace(study.analysis, links=study.analysis.links[:1]))
        plain = _attempt((), refit, claims, Model.model_validate({}))
        of_paper = list(_findings(plain.of_paper, plain, None, study))
    return audit_table([*findings, *of_paper])


def _attempt(changes: tuple[str, ...], refit: Recomputed, claims: Claims, model: Model) -> Attempt:
    of_model = [*compare_model(model, refit), *compare_size(model, refit)]
    return Attempt(changes, refit, of_model, list(compare_tallies(claims, refit)))


def _explain(plain: Attempt, claims: Claims, model: Model) -> Attempt | None:
    """The fewest changes that reproduce more of the paper, and spoil nothing that was reproduced without them."""
    best = plain
    while len(best.changes) < MAX_CAUSES and not all(each.agrees for each in best.of_model):
        attempts = [best]
        for cause in usual_causes(model, best.refit):
            with suppress(Refusal):
                refit = Recomputed.of(cause.counts, plain.refit.study, cause.analysis)
                attempts.append(_attempt((*best.changes, cause.description), refit, claims, model))
        better = max(attempts, key=lambda attempt: len(attempt.agreed))
        if better is best:
            break
        best = better
    gained = len(best.agreed) - len(plain.agreed)
    differing = sum(each.agrees is False for each in plain.of_model)
    # Among many attempts, one will fit a stray figure by chance.
    return best if best.agreed.keys() > plain.agreed.keys() and 2 * gained >= differing else None


def _findings(rows: list[Comparison], plain: Attempt, explained: Attempt | None, study: Study) -> Iterator[Finding]:
    for row in rows:
        remade = explained.agreed.get((row.kind, row.subject)) if explained and not row.agrees else None
        working = f"published {row.published}; recomputed {row.computed}" if row.computed else ""
        if explained and remade:
            changes = " and ".join(explained.changes)
            judgement = Verdict.SUSPECT, f"The study's fit does not give it, but a fit with {changes} does."
            working = f"{working}; with {changes}, {remade.computed}".lstrip("; ")
        else:
            judgement = _judge(row, plain, study, has_cause=explained is not None)
        check = f"{'Attained' if study.synthetic else 'Recomputed'} {row.kind}"
        figures = (row.published, row.computed)
        yield Finding(check, row.subject, *figures, *judgement, "", row.where, working, _basis(study), row.gives_counts)


def _judge(row: Comparison, plain: Attempt, study: Study, has_cause: bool) -> Judgement:
    if row.agrees is None:
        return Verdict.NOT_CHECKABLE, row.remark
    method = f", {row.remark}" if row.remark else ""
    if study.synthetic:
        if row.agrees:
            return Verdict.CONSISTENT, (
                f"The synthetic records give it{method}. That shows only that it is attainable jointly with the other "
                "figures that they give."
            )
        return Verdict.NOT_CHECKABLE, (
            "These synthetic records do not attain it. They are not the authors', so that is no fault of the paper's."
        )
    if row.agrees:
        return Verdict.CONSISTENT, f"The records give it{method}, to within rounding and 0.1% for convergence."
    telling = [each.agrees for each in plain.of_model if each.kind in TELLING or each.kind.endswith("limit")]
    if has_cause or telling.count(True) < max(ENOUGH_AGREEMENT, 2 * telling.count(False)):
        return Verdict.SUSPECT, (
            "The records do not give it, and none of the usual causes explains that. "
            "The authors' records or model may differ from the study's."
        )
    if len({each.subject for each in plain.of_model if each.is_near_miss}) > 1:
        return Verdict.SUSPECT, (
            "The records do not give it. Several of this model's figures are near misses, "
            "as when a few records differ from the authors'."
        )
    same_kind = [each.agrees for each in plain.of_model if each.kind == row.kind]
    if row.varies_by_method and 2 * same_kind.count(True) <= len(same_kind):
        return Verdict.SUSPECT, (
            "The records give most of this model's figures, but not this one. It may come from another method."
        )
    return Verdict.INCONSISTENT, "The records give most of this model's figures, but not this one."


def _basis(study: Study) -> str:
    return "synthetic records" if study.synthetic else "records"
