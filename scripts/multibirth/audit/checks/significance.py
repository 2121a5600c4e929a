"""Test statistics and p-values against the rest of their row."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass

from scipy.special import ndtri

from multibirth.audit.checks.each_model import each_model
from multibirth.audit.coefficient import Coefficient, coefficients, normal_multiplier, two_sided_p
from multibirth.audit.curvature import Curvature, Leeway
from multibirth.audit.finding import Finding
from multibirth.audit.fit_size import FitSize
from multibirth.audit.methods import DESIGN_DF, Fits, Method, coincidence, judge_rows
from multibirth.audit.printed import Printed
from multibirth.audit.schema import Model
from multibirth.audit.span import ANYTHING, Span

# Below this, floating point has too few digits left for a p-value to be compared.
UNDERFLOW = 1e-300
_P_FLOOR = re.compile(r"0?[.,·]0{2,}1|2(\.2)?e-16", re.IGNORECASE)


@dataclass(frozen=True)
class WaldZ:
    """A row's estimate over its standard error, which comes from the interval if it is not printed."""

    exact: Span | None  # None if the interval is not Wald's
    usual: Span  # these two allow for the interval being a profile one
    extreme: Span
    formula: str
    from_interval: bool = False


def _wald_z(row: Coefficient, size: FitSize) -> WaldZ | None:
    if row.estimate and row.error:
        z = row.estimate / row.error
        return WaldZ(z, z, z, f"{row.estimate_text} / {row.error_text}")
    if not (row.low and row.high) or row.high.below(row.low) or size.model.intervals == "other":
        return None
    multiplier = normal_multiplier(size.model.confidence)
    if size.model.confidence == 95:
        multiplier = multiplier.hull(Span.of(2))
    curvature = Curvature.of(row, size)
    arm = ((row.high - row.low) / 2).at_least(0)

    def under(leeway: Leeway) -> Span:
        lean = row.lean.overlap(leeway.lean) or leeway.lean
        estimate = row.estimate or ((row.low or ANYTHING) + (row.high or ANYTHING)) / 2 + arm * lean
        return estimate / arm * multiplier * leeway.stretch(lean)

    in_arms = row.estimate_in_arms
    low, high = row.limit_texts
    centre = row.estimate_text if row.estimate else f"({low} + {high}) / 2"
    formula = f"{centre} / (({high} - {low}) / {2 * multiplier.low:.3g})"
    exact = in_arms * multiplier if in_arms else None
    return WaldZ(exact, under(curvature.usual), under(curvature.extreme), formula, from_interval=True)


@each_model
def statistics(model: Model, size: FitSize) -> Iterator[Finding]:
    rows = [
        (row, row.printed.statistic, z)
        for row in coefficients(model)
        if row.printed.statistic and (z := _wald_z(row, size))
    ]
    is_signed = any(statistic.span.sign < 0 for _, statistic, _ in rows)
    fits = [_statistic_fits(statistic.span, z, Curvature.of(row, size), is_signed) for row, statistic, z in rows]
    for (row, statistic, z), judgement in zip(rows, judge_rows(fits, "The statistic"), strict=True):
        value = z.exact or z.usual
        computed = min(value, _squared(value), key=lambda reading: abs(abs(reading).middle - abs(statistic.value)))
        working = f"z = {z.formula} = {value}; z² = {_squared(value)}"
        yield Finding("Test statistic", row.name, str(statistic), str(computed), *judgement, arithmetic=working)


def _statistic_fits(statistic: Span, z: WaldZ, curvature: Curvature, is_signed: bool) -> Fits:
    fits: Fits = {Method("a Wald z or t", 1): statistic.meets(z.usual)}
    # One negative statistic shows that the column holds neither squares nor absolute values.
    if not is_signed:
        fits[Method("a Wald chi-square", 0.5)] = statistic.meets(_squared(z.usual))
        fits[Method("a z or t printed without its sign", 0.02)] = statistic.meets(abs(z.usual))
        ratio = _squared(curvature.usual.likelihood_root(z.usual))
        is_wald = statistic.meets(_squared(z.usual))
        fits[Method("a likelihood-ratio chi-square", 0.02)] = (0.5 if is_wald else 1) if statistic.meets(ratio) else 0
    if z.from_interval:
        possible = [z.extreme] if is_signed else [z.extreme, _squared(z.extreme)]
        fits[Method("very sparse data", 0)] = any(map(statistic.meets, possible))
    return fits


@each_model
def p_values(model: Model, size: FitSize) -> Iterator[Finding]:
    if model.tests == "other":
        return
    rows = [
        (row, row.printed.p_value, z)
        for row in coefficients(model)
        if row.printed.p_value and ((z := _wald_z(row, size)) or row.printed.statistic)
    ]
    fits = [_p_fits(row, p, z, size) for row, p, z in rows]
    for (row, p, z), judgement in zip(rows, judge_rows(fits, "The p-value"), strict=True):
        root, formula = _tested(row, z)[0]
        computed = two_sided_p(root)
        working = f"|z| = {formula} = {root}; two-sided normal p = {computed}"
        yield Finding("P-value", row.name, str(p), str(computed), *judgement, arithmetic=working)


def _tested(row: Coefficient, z: WaldZ | None) -> list[tuple[Span, str]]:
    """Each |z| that the p-value may have been read from, with its formula."""
    printed = row.printed.statistic
    readings = []
    if printed:
        readings.append((abs(printed.span), f"|{printed}|"))
        if printed.span.high > 0:
            readings.append((printed.span.at_least(0).through(math.sqrt), f"√{printed}"))
    if z is None:
        p = row.printed.p_value
        return sorted(readings, key=lambda reading: not (p and p.span.meets(two_sided_p(reading[0]))))
    fitting = [reading for reading in readings if reading[0].meets(abs(z.usual))]
    # A statistic at odds with its row has been reported already, so the p-value may agree with either.
    return fitting or [(abs(z.exact or z.usual), f"|{z.formula}|"), *readings]


def _p_fits(row: Coefficient, printed: Printed, z: WaldZ | None, size: FitSize) -> Fits:
    p = printed.span if printed.span.low > UNDERFLOW else printed.span.hull(Span(0, UNDERFLOW))
    roots = [root for root, _ in _tested(row, z)]
    wald = 0 if size.model.tests == "likelihood_ratio" else 1  # the credence of Wald's tests
    ratio = 0 if size.model.tests == "wald" else 1
    has_statistic = row.printed.statistic is not None

    def fits_t(df: Span) -> bool:
        return any(p.meets(two_sided_p(root, df.low).hull(two_sided_p(root, df.high))) for root in roots)

    is_wald = any(p.meets(two_sided_p(root)) for root in roots)
    fits: Fits = {Method("a Wald test", wald): is_wald}
    if df := size.df_residual:
        fits[Method(f"a t test on {df} df", 0.3 * wald)] = fits_t(Span.of(df))

    curvature = Curvature.of(row, size)
    usual, extreme = ([z.usual], [z.extreme]) if z else (roots, roots)
    fit = float(any(p.meets(two_sided_p(curvature.usual.likelihood_root(root))) for root in usual))
    if fit and is_wald:
        printed_root = p.through(lambda value: -float(ndtri(min(max(value, UNDERFLOW), 1) / 2)))
        departure = curvature.typical_skew * min(roots[0].low, 40) ** 2 / 6
        fit = coincidence(roots[0].width + printed_root.width, departure)
    # A p-value printed beside a statistic is nearly always that statistic's.
    credence = 0.02 if has_statistic and size.model.tests is None else 0.3 * ratio
    fits[Method("a likelihood-ratio test", credence)] = fit or (is_wald and has_statistic and not wald)

    for dfs in DESIGN_DF:
        fits[Method(f"a t test on {dfs} df, as in a survey", 0.01 * wald)] = fits_t(dfs)
    fits[Method("a one-sided test", 0.01)] = any(p.meets(two_sided_p(root) / 2) for root in roots)
    is_floor = bool(_P_FLOOR.fullmatch(printed.text)) and any(two_sided_p(root).below(p) for root in roots)
    fits[Method("a Wald test, with the smallest p-values printed without their <", 0.02)] = is_floor or is_wald
    possible = (two_sided_p(curvature.extreme.likelihood_root(root)) for root in extreme)
    fits[Method("a likelihood-ratio test on very sparse data", 0)] = any(map(p.meets, possible))
    return fits


def _squared(z: Span) -> Span:
    return abs(z) * abs(z)
