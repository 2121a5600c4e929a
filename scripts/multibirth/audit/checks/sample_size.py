"""Records, events, parameters and degrees of freedom against each other."""

from collections.abc import Iterator

from multibirth.audit.checks.each_model import each_model
from multibirth.audit.finding import Finding, Judgement, Verdict, must
from multibirth.audit.fit_size import FitSize
from multibirth.audit.schema import Claims, Model, Sized


def events_within_records(claims: Claims) -> Iterator[Finding]:
    parts: list[Sized] = [claims, *claims.models]
    for part in parts:
        n = part.n or claims.n
        if n and part.events and part.events > n:
            yield Finding(
                "Events and records",
                "events",
                str(part.events),
                f"at most {n}",
                Verdict.INCONSISTENT,
                "There are more events than records.",
                where=part.where,
                arithmetic=f"{part.events} > {n}",
            )


@each_model
def degrees_of_freedom(model: Model, size: FitSize) -> Iterator[Finding]:
    n, df = size.n, model.df_residual
    if not n or model.weighted:
        return
    if df is not None and size.parameters:
        rows, working = df + size.parameters, f"{df} residual df + {size.parameters} parameters"
    elif model.df_null is not None:
        rows, working = model.df_null + 1, f"{model.df_null} null df + 1"
    elif df is not None and (df + size.listed_slopes > n or size.listed_slopes):
        yield _against_listed_terms(df, n, size)
        return
    else:
        return
    yield Finding(
        "Degrees of freedom", "n", str(n), str(rows), *_judge_rows(rows, n, size), arithmetic=f"{working} = {rows}"
    )


def _judge_rows(rows: int, n: int, size: FitSize) -> Judgement:
    if rows >= n:
        return must(
            rows == n,
            "The degrees of freedom account for every record.",
            f"The degrees of freedom need {rows} records, which is more than the {n} stated.",
        )
    if size.seems_grouped:
        return Verdict.CONSISTENT, f"The degrees of freedom fit {n} records in {rows} groups."
    if size.null_deviance_fits_n or (size.model.n and size.is_surely_ungrouped):
        return Verdict.INCONSISTENT, (
            f"The degrees of freedom make {rows} records, but this model's other figures are those of all {n}."
        )
    cause = "dropped for missing values" if size.seems_ungrouped else "dropped, grouped or sampled in clusters"
    return Verdict.SUSPECT, (
        f"The degrees of freedom make {rows} records, which leaves {n - rows} of the {n} unaccounted for. "
        f"Records may have been {cause}."
    )


def _against_listed_terms(df: int, n: int, size: FitSize) -> Finding:
    """Without a count of parameters, the listed terms give only a lower bound on it."""
    rows = df + size.listed_slopes + 1
    if rows - 1 > n or rows == n:
        judgement = _judge_rows(rows, n, size)
    else:
        judgement = (
            Verdict.NOT_CHECKABLE,
            (
                f"The degrees of freedom leave room for {n - df} parameters, and the listed terms make {rows - df}. "
                "The table may be partial, or records may have been dropped."
            ),
        )
    working = f"{df} residual df + {size.listed_slopes} listed terms + the intercept = {rows}"
    return Finding("Degrees of freedom", "n", str(n), str(rows), *judgement, arithmetic=working)


@each_model
def parameter_count(model: Model, size: FitSize) -> Iterator[Finding]:
    stated = model.parameters
    if stated and model.df_null is not None and model.df_residual is not None and not model.weighted:
        spent = model.df_null - model.df_residual
        # A model with no intercept spends one df on each parameter.
        judgement = must(
            spent in (stated - 1, stated) if model.df_null == size.n else spent == stated - 1,
            "The two degrees of freedom differ by the number of slopes.",
            "The null and residual degrees of freedom should differ by the number of slopes, and do not.",
        )
        working = f"{model.df_null} - {model.df_residual} + 1 = {spent + 1}"
        yield Finding("Parameters", "parameters", str(stated), str(spent + 1), *judgement, arithmetic=working)
    if stated and size.listed_slopes > stated:
        reason = "More coefficients are listed than the model has parameters."
        computed = f"at least {size.listed_slopes}"
        yield Finding("Parameters", "parameters", str(stated), computed, Verdict.SUSPECT, reason)
