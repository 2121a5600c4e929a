"""Odds ratios against the coefficients that they are the exponentials of."""

from collections.abc import Iterator

from multibirth.audit.checks.each_model import each_model
from multibirth.audit.finding import Finding, must
from multibirth.audit.fit_size import FitSize
from multibirth.audit.printed import Printed
from multibirth.audit.schema import Model


@each_model
def exponentials(model: Model, size: FitSize) -> Iterator[Finding]:
    for name, term in model.rows.items():
        for check, logarithm, ratio in (
            ("Odds ratio", term.estimate, term.odds_ratio),
            ("Odds ratio, lower limit", term.conf_low, term.odds_ratio_low),
            ("Odds ratio, upper limit", term.conf_high, term.odds_ratio_high),
        ):
            if logarithm and ratio:
                computed = logarithm.span.exp()
                judgement = must(
                    computed.meets(ratio.span),
                    f"It is the exponential of {logarithm}, to within rounding.",
                    f"It is not the exponential of {logarithm}, however either was rounded.{_slip(logarithm, ratio)}",
                )
                working = f"exp({logarithm}) = {computed}"
                yield Finding(check, name, str(ratio), str(computed), *judgement, arithmetic=working)


def _slip(logarithm: Printed, ratio: Printed) -> str:
    if (-logarithm.span).exp().meets(ratio.span):
        return " With the opposite sign it would be."
    for units in (10, 5, 100, 0.1):
        if (logarithm.span * units).exp().meets(ratio.span):
            return f" It would be for a step of {units} units."
    return ""
