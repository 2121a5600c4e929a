"""Choices of method that weaken a conclusion even when every number is right."""

from collections.abc import Iterator

from multibirth.audit.checks.each_model import each_model
from multibirth.audit.coefficient import Coefficient
from multibirth.audit.finding import Finding, Verdict, should
from multibirth.audit.fit_size import FitSize
from multibirth.audit.schema import Model
from multibirth.audit.span import figure
from multibirth.audit.term_names import model_terms, variables

# Starts the name of each check here, to set it apart from the numerical ones.
METHOD = "Method: "
EVENTS_PER_SLOPE = 10


@each_model
def interaction_left_out(model: Model, size: FitSize) -> Iterator[Finding]:
    selection = model.selection
    if not selection or not (selection.searched or selection.aic):
        return
    candidates = [*selection.searched, *selection.aic, selection.winner or ""]
    searched = {term for candidate in candidates for term in model_terms(candidate)}
    for name, term in model.terms.items():
        if len(variables(name)) > 1 and Coefficient.of(name, term).is_significant:
            judgement = should(
                variables(name) in searched,
                "The search included this significant interaction.",
                "This interaction is significant, yet no candidate in the search held it. "
                "The chosen model is the best only among those without it.",
            )
            published = f"p = {term.p_value}" if term.p_value else "significant"
            working = f"searched: {', '.join(selection.searched or selection.aic)}"
            check = f"{METHOD}interaction in selection"
            yield Finding(check, name, published, "", *judgement, where=selection.where, arithmetic=working)


@each_model
def deviance_as_test_of_fit(model: Model, size: FitSize) -> Iterator[Finding]:
    if model.deviance_p and size.seems_ungrouped:
        reason = (
            "On ungrouped binary records the deviance does not follow a chi-square distribution. Its p-value does not "
            "show whether the model fits, and deviance/df says nothing of overdispersion."
        )
        working = f"{model.df_residual} residual df for {size.n} records" if model.df_residual and size.n else ""
        published = f"p = {model.deviance_p}"
        yield Finding(f"{METHOD}test of fit", "deviance", published, "", Verdict.SUSPECT, reason, arithmetic=working)


@each_model
def events_per_parameter(model: Model, size: FitSize) -> Iterator[Finding]:
    slopes = size.parameters - 1 if size.parameters else size.listed_slopes
    events = size.rarer_outcome
    if slopes and events is not None:
        judgement = should(
            events >= EVENTS_PER_SLOPE * slopes,
            f"There are at least {EVENTS_PER_SLOPE} of the rarer outcome for each slope.",
            f"There are fewer than {EVENTS_PER_SLOPE} of the rarer outcome for each slope. By that rule of thumb the "
            "estimates may be exaggerated and Wald tests unreliable.",
        )
        ratio = figure(events / slopes, 3)
        working = f"{events} of the rarer outcome / {slopes} slopes = {ratio}"
        check = f"{METHOD}events per parameter"
        yield Finding(check, "events", str(size.events), f"{ratio} a slope", *judgement, arithmetic=working)


@each_model
def odds_ratios_need_logit(model: Model, size: FitSize) -> Iterator[Finding]:
    if model.link != "logit" and any(term.odds_ratio for term in model.rows.values()):
        reason = (
            f"The exponential of a coefficient is an odds ratio under the logit link, but not under the {model.link}."
        )
        yield Finding(f"{METHOD}odds ratios", "odds ratios", model.link, "", Verdict.SUSPECT, reason)
