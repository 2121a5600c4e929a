"""A table of candidate models against its stated winner."""

from collections.abc import Iterator

from multibirth.audit.checks.each_model import each_model
from multibirth.audit.finding import Finding, Verdict
from multibirth.audit.fit_size import FitSize
from multibirth.audit.schema import Model
from multibirth.audit.term_names import model_terms

# Authors often prefer a simpler model whose AIC is within this of the lowest.
NEAR_TIE = 2


@each_model
def stated_winner(model: Model, size: FitSize) -> Iterator[Finding]:
    selection = model.selection
    if not selection or not selection.winner:
        return
    winner, table = selection.winner, selection.aic
    stated = next((aic for name, aic in table.items() if model_terms(name) == model_terms(winner)), None)
    best = min(table, key=lambda name: table[name].span.high, default="")
    working = ""
    if stated is None:
        judgement = Verdict.NOT_CHECKABLE, "The AIC of the chosen model is not given, so the choice cannot be checked."
    else:
        gap = stated.span - table[best].span
        working = f"AIC of {winner} = {stated}; lowest AIC = {table[best]}, of {best}"
        is_simpler = len(model_terms(winner)) < len(model_terms(best))
        if not table[best].span.below(stated.span):
            judgement = Verdict.CONSISTENT, "The chosen model has the lowest AIC in the table."
        elif is_simpler and gap.low <= NEAR_TIE:
            judgement = Verdict.SUSPECT, f"The model {best} has a lower AIC. This one may have been chosen as simpler."
        else:
            judgement = Verdict.INCONSISTENT, f"The table gives {best} a lower AIC than the model called best."
    yield Finding("Selected model", "selection", winner, best, *judgement, where=selection.where, arithmetic=working)
