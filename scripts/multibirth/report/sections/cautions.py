"""What should limit a reader's trust in this run."""

import math
from collections.abc import Iterator

from multibirth.report.sections.audit import slips_of, tally_of
from multibirth.report.sections.wording import is_clear, why_no_interval
from multibirth.results import digits
from multibirth.results.copy import Results, link_name
from multibirth.results.terms import OUTCOME, RARE

EVENTS_A_PARAMETER = 10
NOTABLE_LOSS = 0.05
FEW_CLUSTERS = 10  # degrees of freedom
MANY_TRIPLETS = 3  # times what Hellin's law gives


def cautions(results: Results) -> Iterator[str]:
    if results.study.synthetic:
        yield "The records are synthetic, so these findings describe no real mothers."
    elif results.study.hide_below == 1:
        yield "Nothing is hidden, as the study sets hide_below: 1. Small counts and single records are shown."
    yield from results.study.limits
    if results.study.model:
        yield from _estimation(results)
    yield from _records(results)
    yield from _babies(results)
    yield from _fit(results)
    if slips := slips_of(results.table("audit")):
        yield f"The audit of the published figures has {tally_of(slips)}."
    if results.design.gives_rates and not results.design.is_survey and not results.study.synthetic:
        yield "The rates are those of these records. A hospital's are not its population's."
    yield "These are associations, not causes. Something that was not recorded may explain them."


def _estimation(results: Results) -> Iterator[str]:
    model = results.model
    if model.separated:
        remedy = {"firth": " Firth's penalised estimates are shown, with profile intervals."}.get(model.method, "")
        yield f"The data are separated: some values go with one outcome only, so no ordinary estimate exists.{remedy}"
    if any(math.isnan(row.conf_low) and math.isfinite(row.estimate) for row in results.rows("effects")):
        yield f"Some estimates have no interval or test. {why_no_interval(results)}"
    blank = [row for row in results.rows("coefficients", link=results.lead) if math.isnan(row.estimate)]
    if lost := [results.term(row.term) for row in blank if not row.hidden]:
        yield f"The records are too few to estimate {digits.listing(lost)}. Figures that depend on that are blank."
    if "coefficients" in results.abridged:
        yield "Some estimates are left out of this copy, as they would tell of a few records. The analyst has them."
    slopes = model.parameters if results.design.is_conditional else model.parameters - 1
    if (rarer := min(model.events, model.n - model.events)) < EVENTS_A_PARAMETER * slopes and model.method != "exact":
        yield (
            f"The rarer outcome has {digits.number(rarer / slopes, 2)} {results.analysis.unit} for each coefficient. "
            f"Below {EVENTS_A_PARAMETER}, estimates tend to be too extreme and their intervals unreliable."
        )
    if any(row.df < FEW_CLUSTERS for row in results.rows("effects", link=results.lead)) and (
        results.design.unit or results.design.grouping
    ):
        yield f"Some comparisons rest on only a few {results.design.unit_name}s, and so have wide intervals."


def _records(results: Results) -> Iterator[str]:
    study, empty = results.study, []
    for row in results.rows("private/unused"):
        if not row.level:
            yield (
                f"{digits.capital(results.label(row.variable))} has one value in these records, so it is left out of "
                "the model."
            )
        elif not study.variables[row.variable].is_open:  # only a declared level's absence is news
            label = results.label(row.variable)
            empty.append(f"a level of {label}" if row.level == RARE else f"{label} {row.level}")
    if empty:
        yield f"There is no complete record for {digits.listing(list(dict.fromkeys(empty)))}, and so no estimate."
    used = [row for row in results.rows("missing") if row.variable in (OUTCOME, *results.analysis.predictors)]
    if study.model and (
        lossy := [f"{results.label(r.variable)} ({digits.percent(r.share, 0)})" for r in used if r.share > NOTABLE_LOSS]
    ):
        yield (
            f"Many records were left out of the model for an unknown {digits.listing(lossy)}. If they differ from the "
            "rest, its results are biased."
        )
    for rule in filter(study.records.removes_uncounted_rows, study.records.filters):
        if any(row.removed for row in results.rows("flow", step=rule.step)):
            yield "Rows with no count were left out. If they are small groups of multiple births, the rate is too low."
    for name in results.analysis.predictors:
        if study.variables[name].follows_pregnancy and study.event_is_multiple_birth:
            yield (
                f"{digits.capital(results.label(name))} follows from a multiple pregnancy. Its association and the "
                "model's AUC show a consequence of twins, and not what makes them likely."
            )
        if study.variables[name].is_parity(name) and not study.variables[name].parity:
            yield f"If {results.label(name)} as recorded counts this delivery's babies, it contains the outcome."
    if any(row.ratio_low > MANY_TRIPLETS for row in results.rows("hellin")):
        yield (
            f"Triplets are over {MANY_TRIPLETS} times as common as the rate of twins suggests. Fertility treatment or "
            "referral can do that, and so can errors in the number born. Check it before you use their figures."
        )
    if study.records.weights_babies and not (results.design.has_robust_errors or study.records.count):
        yield (
            "Each baby counts as 1/plurality of a delivery. The intervals are right if the records hold every baby "
            "of each delivery, and not if they are a sample of babies."
        )


def _babies(results: Results) -> Iterator[str]:
    for everyone in results.rows("private/babies"):
        for name in dict.fromkeys(row.outcome for row in results.rows("baby_outcomes")):
            unknown = 1 - sum(row.babies for row in results.rows("baby_outcomes", outcome=name)) / everyone.babies
            if unknown > NOTABLE_LOSS:
                yield (
                    f"{digits.capital(results.outcome_label(name))} is unknown for {digits.percent(unknown, 0)} of "
                    "the babies. If they differ from the rest, its risks are biased."
                )


def _fit(results: Results) -> Iterator[str]:
    if failed := [row.check for row in results.rows("fit_checks", link=results.lead) if is_clear(row)]:
        names = digits.listing([name.removesuffix(" test") for name in failed])
        yield f"The {link_name(results.lead)} model fails the {names} {'tests' if len(failed) > 1 else 'test'} of fit."
    if curved := [results.label(row.variable) for row in results.rows("spline_checks") if is_clear(row)]:
        yield (
            f"A curve fits {digits.listing(curved)} better than the model's straight line, so one slope oversimplifies."
        )
    cook = results.rows("influence", link=results.lead, measure="Cook's distance")
    if cook and cook[0].largest > cook[0].threshold:
        yield f"At least one record sways the fit by itself (Cook's distance {digits.number(cook[0].largest, 2)})."
