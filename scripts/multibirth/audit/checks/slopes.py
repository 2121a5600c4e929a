"""Derived figures, such as a subgroup's slope, against the coefficients that they add up."""

from collections.abc import Iterator

from multibirth.audit.checks.each_model import each_model
from multibirth.audit.checks.links import counterparts
from multibirth.audit.coefficient import Coefficient
from multibirth.audit.finding import Finding, Judgement, Verdict, must
from multibirth.audit.fit_size import FitSize
from multibirth.audit.schema import Model, Slope
from multibirth.audit.span import Span, figure
from multibirth.audit.term_names import parts

CHECK = "Derived slope"
Terms = dict[str, Coefficient]


@each_model
def sum_of_coefficients(model: Model, size: FitSize) -> Iterator[Finding]:
    terms = {name: Coefficient.of(name, term) for name, term in model.terms.items()}
    for name, slope in model.slopes.items():
        row = Coefficient.of(name, slope)
        if row.estimate is None:
            continue
        claimed = row.estimate / slope.per
        unprinted = [term for term in slope.sum_of if terms[term].estimate is None]
        formula = _scaled(" + ".join(slope.sum_of), slope)
        figures = " + ".join(terms[term].estimate_text for term in slope.sum_of if term not in unprinted) or "0"
        known = _total(slope.sum_of, terms)
        if not unprinted:
            computed = str(known * slope.per)
            judgement = must(
                known.meets(claimed),
                f"It equals {formula}, to within rounding.",
                f"It should equal {formula}, and does not.{_slip(slope, claimed, terms)}",
            )
            working = f"{_scaled(figures, slope)} = {computed}"
        elif len(unprinted) == 1:
            implied = claimed - known
            computed = f"{unprinted[0]} = {figure(implied.middle, 5)}"
            verdict, reason = _implied_sign(terms[unprinted[0]], implied, size)
            slip = _slip(slope, claimed, terms) if verdict in (Verdict.INCONSISTENT, Verdict.SUSPECT) else ""
            judgement = verdict, f"It should equal {formula}. {reason}{slip}"
            per_unit = row.estimate_text if slope.per == 1 else f"{row.estimate_text} / {slope.per:g}"
            working = f"{unprinted[0]} = {per_unit} - ({figures}) = {implied}"
        else:
            computed = working = ""
            judgement = Verdict.NOT_CHECKABLE, f"It should equal {formula}, but too few of those are printed."
        yield Finding(CHECK, name, row.estimate_text, computed, *judgement, arithmetic=working)


def _scaled(total: str, slope: Slope) -> str:
    return total if slope.per == 1 else f"{slope.per:g} × ({total})"


def _implied_sign(term: Coefficient, implied: Span, size: FitSize) -> Judgement:
    needs = f"That makes {term.name}, which is not printed, {figure(implied.middle, 5)}"
    opposite = "negative" if implied.sign > 0 else "positive"
    if term.sign:
        return must(
            term.sign * implied.sign >= 0,
            f"{needs}, which has the sign that the text gives it.",
            f"{needs}, yet the text calls it {opposite}.",
        )
    for other in counterparts(size.claims, size.model):
        if term.name in other.terms:
            twin = Coefficient.of(term.name, other.terms[term.name])
            if twin.sign * implied.sign < 0 and (twin.is_significant or term.is_significant):
                return Verdict.SUSPECT, f"{needs}, yet the {other.link} model has it {opposite}."
    return Verdict.NOT_CHECKABLE, f"{needs}, and nothing printed contradicts that."


def _slip(slope: Slope, claimed: Span, terms: Terms) -> str:
    """Names another sum, one change away from the right one, that gives the printed figure."""
    right = slope.sum_of
    related = [name for name in terms if name not in right and any(parts(name) & parts(term) for term in right)]
    others = related + [name for name in terms if name not in right and name not in related]
    shorter = [[term for term in right if term != dropped] for dropped in right]
    sums = [kept for kept in shorter if kept] + [[*kept, other] for other in others for kept in (*shorter, right)]
    for names in sums:
        if all(terms[name].estimate for name in names) and _total(names, terms).meets(claimed):
            return f" The printed figure equals {' + '.join(names)}, which is the likely slip."
    for kept, dropped in zip(shorter, right, strict=True):
        difference = _total(kept, terms) - _total([dropped], terms)
        if kept and all(terms[name].estimate for name in right) and difference.meets(claimed):
            return f" The printed figure equals {' + '.join(kept)} - {dropped}, which is the likely slip."
    for kept in shorter:
        rest = claimed - _total(kept, terms)
        for other in related:
            if (
                all(terms[name].estimate for name in kept)
                and not terms[other].estimate
                and terms[other].sign == rest.sign != 0
            ):
                return (
                    f" The likely slip is {' + '.join([*kept, other])}: {other} would then be "
                    f"{figure(rest.middle, 5)}, which has its stated sign. That value is inferred, not printed."
                )
    return ""


def _total(names: list[str], terms: Terms) -> Span:
    """The sum of those among the terms that are printed."""
    return sum((terms[name].estimate or Span.of(0) for name in names), Span.of(0))
