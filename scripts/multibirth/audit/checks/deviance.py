"""The deviance against the counts, the quoted rates and the figures made from it."""

import math
from collections.abc import Iterator

from scipy.special import chdtrc

from multibirth.audit.checks.each_model import each_model
from multibirth.audit.finding import Finding, Judgement, Verdict, must, should
from multibirth.audit.fit_size import FitSize, null_deviance
from multibirth.audit.printed import Printed
from multibirth.audit.schema import Model
from multibirth.audit.span import Span, figure


def _is_binomial(model: Model) -> bool:
    return not model.weighted and model.link != "identity"


@each_model
def null_deviance_from_counts(model: Model, size: FitSize) -> Iterator[Finding]:
    printed, n, events = model.null_deviance, size.n, size.events
    if not printed or not n or events is None or not _is_binomial(model):
        return
    computed = null_deviance(n, events)
    counts = f"{events} events in {n} records"
    if size.null_deviance_fits_n:
        judgement = Verdict.CONSISTENT, f"It is the null deviance of {counts}."
    elif printed.span.meets(Span.of(2 * n * math.log(2))):
        judgement = Verdict.CONSISTENT, f"It is the null deviance of {n} records in a model with no intercept."
    elif printed.value > computed:
        judgement = _unless_weighted(size, f"It is more than {counts} can give.")
    elif size.seems_grouped:
        judgement = Verdict.NOT_CHECKABLE, "The null deviance of grouped data depends on the groups."
    elif size.rows_fitted == n or (model.n and size.is_surely_ungrouped):
        judgement = Verdict.INCONSISTENT, f"It is not the null deviance of {counts}."
    else:
        judgement = Verdict.SUSPECT, f"It is less than {counts} give. Records may have been dropped or grouped."
    working = f"-2 × ({events} ln({events}/{n}) + {n - events} ln({n - events}/{n})) = {figure(computed, 6)}"
    yield Finding("Null deviance", "null deviance", str(printed), figure(computed, 6), *judgement, arithmetic=working)


def _unless_weighted(size: FitSize, reason: str) -> Judgement:
    """Far fewer df than records can mean a survey, whose weighted deviance the counts do not bound."""
    if size.rows_fitted and not size.seems_ungrouped and not size.seems_grouped:
        return Verdict.SUSPECT, f"{reason} The fit may be weighted."
    return Verdict.INCONSISTENT, reason


@each_model
def deviance_within_null(model: Model, size: FitSize) -> Iterator[Finding]:
    if model.deviance and model.null_deviance:
        judgement = must(
            not model.null_deviance.span.below(model.deviance.span),
            "The predictors lower the deviance, as they must.",
            "The residual deviance exceeds the null deviance, but adding predictors cannot raise it.",
        )
        working = f"{model.null_deviance} - {model.deviance} = {model.null_deviance.span - model.deviance.span}"
        computed = f"at most {model.null_deviance}"
        yield Finding("Residual deviance", "deviance", str(model.deviance), computed, *judgement, arithmetic=working)


@each_model
def events_for_deviance(model: Model, size: FitSize) -> Iterator[Finding]:
    deviance, n, fewest = model.null_deviance or model.deviance, size.records_fitted, size.fewest_events
    if not deviance or not n or not _is_binomial(model):
        return
    check = "Fewest events"
    if fewest is None:
        most = figure(2 * n * math.log(2), 6)
        judgement = _unless_weighted(size, f"No number of events gives {n} records so large a deviance.")
        yield Finding(
            check, "deviance", str(deviance), f"at most {most}", *judgement, arithmetic=f"2 × {n} × ln 2 = {most}"
        )
        return
    needs = f"A deviance of {deviance} on {n} records needs at least {fewest} events"
    steps = (f"{figure(null_deviance(n, count), 6)} with {count}" for count in range(max(0, fewest - 1), fewest + 1))
    working = f"the deviance cannot exceed the null deviance, which for {n} records is {' and '.join(steps)} events"
    if size.rarer_outcome is not None and not model.null_deviance:
        judgement = Verdict.CONSISTENT, f"{needs}, and there are enough."
        if size.rarer_outcome < fewest:
            judgement = _unless_weighted(size, f"{needs}, and as many records without the event.")
        yield Finding(check, "events", str(size.events), f"at least {fewest}", *judgement, arithmetic=working)
    yield from _against_rates(size, fewest, n, needs, working)


def _against_rates(size: FitSize, fewest: int, n: int, needs: str, working: str) -> Iterator[Finding]:
    rates = size.claims.rates
    own = [name for name, rate in rates.items() if rate.this_sample]
    # A sample drawn from several of the quoted populations can reach the highest of their rates.
    name = max(own or rates, key=lambda name: rates[name].value.span.high / rates[name].per, default=None)
    if name is None:
        return
    rate = rates[name]
    floor = fewest / (max(n, size.claims.n or n) if own else n)
    is_enough = not (rate.value.span / rate.per).below(Span.of(floor))
    computed = f"{figure(floor * rate.per, 3)} per {rate.per:,}"
    agreement = f"{needs}, or {computed}, which the quoted rate allows."
    if own:
        judgement = must(is_enough, agreement, f"{needs}, or {computed}, which is above the sample's stated rate.")
    else:
        judgement = should(
            is_enough,
            agreement,
            f"{needs}, or {computed}, which is above {'the highest' if len(rates) > 1 else 'the'} quoted rate. "
            "Oversampling of events would explain it, as would counting one event more than once.",
        )
    published = f"{rate.value} per {rate.per:,}"
    yield Finding(
        "Fewest events", name, published, f"at least {computed}", *judgement, where=rate.where, arithmetic=working
    )


@each_model
def information_criteria(model: Model, size: FitSize) -> Iterator[Finding]:
    deviance, k, n = model.deviance, size.parameters, size.records_fitted
    if not deviance or not _is_binomial(model):
        return
    if model.aic and k:
        computed = deviance.span + 2 * k
        variants = {"divided by n": computed / n} if n else {}
        if n and n > k + 1:
            variants["with the small-sample correction"] = computed + 2 * k * (k + 1) / (n - k - 1)
        judgement = _judge_criterion(model.aic, computed, variants, size, is_exact=True)
        yield Finding(
            "AIC", "AIC", str(model.aic), str(computed), *judgement, arithmetic=f"{deviance} + 2 × {k} = {computed}"
        )
    elif model.aic:
        yield _aic_without_parameters(model.aic, deviance, size)
    if model.bic and k and n:
        computed = deviance.span + k * math.log(n)
        variants = {"in Raftery's form, deviance - df × ln n": deviance.span - (n - k) * math.log(n)}
        judgement = _judge_criterion(
            model.bic, computed, variants, size, is_exact=size.seems_ungrouped and bool(size.rows_fitted)
        )
        working = f"{deviance} + {k} × ln({n}) = {computed}"
        yield Finding("BIC", "BIC", str(model.bic), str(computed), *judgement, arithmetic=working)


def _judge_criterion(
    printed: Printed, computed: Span, variants: dict[str, Span], size: FitSize, is_exact: bool
) -> Judgement:
    rule = "the deviance plus the penalty for its parameters"
    if printed.span.meets(computed):
        return Verdict.CONSISTENT, f"It is {rule}."
    for name, variant in variants.items():
        if printed.span.meets(variant):
            return Verdict.CONSISTENT, f"It is {rule}, {name}."
    if size.seems_grouped and (computed.below(printed.span) or not is_exact):
        return Verdict.NOT_CHECKABLE, "For grouped data it holds a constant that depends on the groups."
    if computed.below(printed.span) and not size.is_surely_ungrouped:
        return Verdict.SUSPECT, f"It is more than {rule}. That is right only if the data were grouped."
    return Verdict.INCONSISTENT if is_exact else Verdict.SUSPECT, f"It is not {rule}."


def _aic_without_parameters(aic: Printed, deviance: Printed, size: FitSize) -> Finding:
    implied = (aic.span - deviance.span) / 2
    df = size.model.df_residual
    most = size.n - df if size.n and df is not None else math.inf
    is_whole = max(1, size.listed_slopes, math.ceil(implied.low - 1e-9)) <= min(implied.high + 1e-9, most)
    if size.model.grouped:
        judgement = Verdict.NOT_CHECKABLE, "For grouped data it holds a constant that depends on the groups."
    else:
        judgement = should(
            is_whole,
            "It exceeds the deviance by twice a possible number of parameters.",
            "It should exceed the deviance by twice the number of parameters, and no number that fits this model "
            "does that. The data may be grouped, or the criterion a variant.",
        )
    working = f"({aic} - {deviance}) / 2 = {implied}"
    return Finding("AIC", "AIC", str(aic), f"{implied} parameters", *judgement, arithmetic=working)


@each_model
def deviance_p_value(model: Model, size: FitSize) -> Iterator[Finding]:
    deviance, df, printed = model.deviance, model.df_residual, model.deviance_p
    if not (deviance and df and printed):
        return
    computed = deviance.span.at_least(0).through(lambda value: float(chdtrc(df, value)))
    slip = " It is the lower tail." if printed.span.meets(-computed + 1) else ""
    judgement = must(
        printed.span.meets(computed),
        "It is the chi-square tail of the deviance on its degrees of freedom.",
        f"It is not the upper chi-square tail of the deviance on its degrees of freedom.{slip}",
    )
    working = f"P(chi-square on {df} df > {deviance}) = {computed}"
    yield Finding("Deviance p-value", "deviance", str(printed), str(computed), *judgement, arithmetic=working)
