"""Confidence intervals against their estimates and standard errors."""

from collections.abc import Iterator

from scipy.special import stdtrit

from multibirth.audit.checks.each_model import each_model
from multibirth.audit.coefficient import Coefficient, coefficients, normal_multiplier
from multibirth.audit.curvature import Curvature, Leeway
from multibirth.audit.finding import Finding, must
from multibirth.audit.fit_size import FitSize
from multibirth.audit.methods import DESIGN_DF, Fits, Method, coincidence, judge_rows
from multibirth.audit.printed import Printed
from multibirth.audit.schema import Model
from multibirth.audit.span import ANYTHING, VAST, Span


def containment(subject: str, point: Printed | None, low: Printed | None, high: Printed | None) -> Iterator[Finding]:
    given = [printed for printed in (low, point, high) if printed]
    if len(given) > 1:
        in_order = not any(later.span.below(earlier.span) for at, earlier in enumerate(given) for later in given[at:])
        backwards = low and high and high.span.below(low.span)
        judgement = must(
            in_order,
            "The estimate and its limits are in order.",
            "The lower limit is above the upper one." if backwards else "The estimate lies outside its own interval.",
        )
        published = f"{point or ''} ({low or '?'} to {high or '?'})".strip()
        working = f"{' ≤ '.join(map(str, given))} is {str(in_order).lower()}"
        yield Finding("Estimate in its interval", subject, published, "", *judgement, arithmetic=working)


@each_model
def estimate_inside_interval(model: Model, size: FitSize) -> Iterator[Finding]:
    for name, term in model.rows.items():
        yield from containment(name, term.estimate, term.conf_low, term.conf_high)
        yield from containment(name, term.odds_ratio, term.odds_ratio_low, term.odds_ratio_high)


@each_model
def interval_width(model: Model, size: FitSize) -> Iterator[Finding]:
    if model.intervals == "other":
        return
    rows = [row for row in coefficients(model) if sum(map(bool, (row.estimate, row.error, row.low, row.high))) >= 3]
    judgements = judge_rows([_fits(row, size) for row in rows], "The interval")
    for row, judgement in zip(rows, judgements, strict=True):
        term = row.printed
        as_ratio = not (term.conf_low or term.conf_high)
        low, high = (term.odds_ratio_low, term.odds_ratio_high) if as_ratio else (term.conf_low, term.conf_high)
        computed, working = _working(row, normal_multiplier(model.confidence), as_ratio)
        yield Finding("Interval", row.name, f"{low or '?'} to {high or '?'}", computed, *judgement, arithmetic=working)


def _fits(row: Coefficient, size: FitSize) -> Fits:
    model = size.model
    normal = normal_multiplier(model.confidence)
    wald, profile = model.intervals != "profile", model.intervals != "wald"
    multipliers = {Method(f"a {model.confidence:g}% Wald interval", wald): normal}
    if model.confidence == 95:
        multipliers[Method("the estimate ± 2 standard errors", 0.1 * wald)] = Span.of(2)
    quantile = 0.5 + model.confidence / 200
    if df := size.df_residual:
        multipliers[Method(f"a t interval on {df} df", 0.1 * wald)] = Span.of(float(stdtrit(df, quantile)))
    fits = {method: float(_is_symmetric(row, multiplier)) for method, multiplier in multipliers.items()}

    curvature = Curvature.of(row, size)
    fit = float(_is_profile(row, normal, curvature.usual))
    if fit and _is_symmetric(row, normal):
        fit = coincidence(row.lean.width, curvature.typical_skew / 3)
    fits[Method("a profile-likelihood interval", 0.5 * profile)] = fit

    for dfs in DESIGN_DF:
        multiplier = dfs.through(lambda df: float(stdtrit(df, quantile)))
        fits[Method(f"a t interval on {dfs} df, as in a survey", 0.01 * wald)] = _is_symmetric(row, multiplier)
    for level in {90, 95, 99} - {model.confidence}:
        fits[Method(f"a {level}% Wald interval", 0.01)] = _is_symmetric(row, normal_multiplier(level))
    fits[Method("the profile likelihood of very sparse data", 0)] = _is_profile(row, normal, curvature.extreme)
    return fits


def _is_symmetric(row: Coefficient, multiplier: Span) -> bool:
    """Whether one estimate and one arm's length give every printed figure."""
    estimate, low, high = (span or ANYTHING for span in (row.estimate, row.low, row.high))
    arms = [estimate - low, high - estimate, (high - low) / 2, row.error * multiplier if row.error else Span(0, VAST)]
    return not min(arms, key=lambda arm: arm.high).below(max(arms, key=lambda arm: arm.low))


def _is_profile(row: Coefficient, multiplier: Span, leeway: Leeway) -> bool:
    lean = row.lean.overlap(leeway.lean)
    if lean is None or row.error is None:
        return lean is not None
    arm = row.error * multiplier * leeway.stretch(lean)
    estimate, low, high = (span or ANYTHING for span in (row.estimate, row.low, row.high))
    return (
        (high - low).meets(arm * 2)
        and (estimate - low).meets(arm * (-lean + 1))
        and (high - estimate).meets(arm * (lean + 1))
    )


def _working(row: Coefficient, multiplier: Span, as_ratio: bool) -> tuple[str, str]:
    def shown(value: Span) -> str:
        return f"{(Span.of(value.middle).exp() if as_ratio else value).middle:.4g}"

    if row.estimate and row.error:
        arm = row.error.middle * multiplier.middle
        computed = f"{shown(row.estimate - arm)} to {shown(row.estimate + arm)}"
        formula = f"{row.estimate_text} ± {multiplier.middle:.3g} × {row.error_text}"
        return computed, f"{f'exp({formula})' if as_ratio else formula} = {computed}"
    low, high = row.limit_texts
    lower, upper = row.low or ANYTHING, row.high or ANYTHING
    if row.error:
        error = (upper - lower) / (multiplier * 2)
        working = f"({high} - {low}) / (2 × {multiplier.middle:.3g}) = {error}, against {row.error_text}"
        return f"standard error {error}", working
    centre = ((lower + upper) / 2).exp() if as_ratio else (lower + upper) / 2
    formula = f"({low} + {high}) / 2"
    point = row.printed.odds_ratio if as_ratio and row.printed.odds_ratio else row.estimate_text
    return f"centre {centre}", f"{f'exp({formula})' if as_ratio else formula} = {centre}, against {point}"
