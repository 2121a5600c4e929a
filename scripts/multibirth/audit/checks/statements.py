"""Numbers against their own range, and against what the text says in words."""

from collections.abc import Iterator

from multibirth.audit.checks.each_model import each_model
from multibirth.audit.coefficient import coefficients
from multibirth.audit.finding import Finding, Verdict, must, should
from multibirth.audit.fit_size import FitSize
from multibirth.audit.printed import Printed
from multibirth.audit.schema import Claims, Model
from multibirth.audit.span import PROBABILITY, VAST, Span

NOT_NEGATIVE = Span(0, VAST)


@each_model
def possible_values(model: Model, size: FitSize) -> Iterator[Finding]:
    for subject, kind, printed, possible in _ranges(model):
        if printed and not printed.span.meets(possible):
            reason = f"{kind} is always {'from 0 to 1' if possible == PROBABILITY else '0 or more'}."
            yield Finding("Possible value", subject, str(printed), str(possible), Verdict.INCONSISTENT, reason)


def _ranges(model: Model) -> Iterator[tuple[str, str, Printed | None, Span]]:
    for name, term in model.rows.items():
        yield name, "A standard error", term.std_error, NOT_NEGATIVE
        yield name, "A p-value", term.p_value, PROBABILITY
        yield name, "An odds ratio", term.odds_ratio, NOT_NEGATIVE
        yield name, "An odds ratio", term.odds_ratio_high, NOT_NEGATIVE
    yield "deviance", "A deviance", model.deviance, NOT_NEGATIVE
    yield "deviance", "A p-value", model.deviance_p, PROBABILITY
    yield "null deviance", "A deviance", model.null_deviance, NOT_NEGATIVE
    yield "AUC", "An AUC", model.auc.value if model.auc else None, PROBABILITY


@each_model
def stated_sign(model: Model, size: FitSize) -> Iterator[Finding]:
    for row in coefficients(model):
        if row.printed.sign and row.sign and row.estimate:
            direction = "positive" if row.sign > 0 else "negative"
            judgement = must(
                direction == row.printed.sign,
                "The number has the sign that the text gives it.",
                f"The text calls this effect {row.printed.sign}, but the number that it gives is {direction}.",
            )
            working = f"{row.estimate_text} {'>' if row.sign > 0 else '<'} 0"
            yield Finding("Stated sign", row.name, row.printed.sign, direction, *judgement, arithmetic=working)


@each_model
def stated_significance(model: Model, size: FitSize) -> Iterator[Finding]:
    level = Span.of(1 - model.confidence / 100)
    for name, term in model.rows.items():
        if term.significant is not None and term.p_value:
            said = "significant" if term.significant else "not significant"
            conflict = level.below(term.p_value.span) if term.significant else term.p_value.span.below(level)
            judgement = should(
                not conflict,
                f"The p-value agrees with the text, at the {level} level.",
                f"The text calls this effect {said}, which at the {level} level it is not. It may use another level.",
            )
            working = f"p = {term.p_value}, against {level}"
            yield Finding("Stated significance", name, said, f"p = {term.p_value}", *judgement, arithmetic=working)


def readers_notes(claims: Claims) -> Iterator[Finding]:
    for subject, note in claims.notes.items():
        yield Finding(
            "Reader's note", subject, "", "", Verdict.NOT_CHECKABLE, note.text, where=note.where, basis="reader's note"
        )
