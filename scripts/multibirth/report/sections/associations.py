"""What goes with the outcome, in plain words."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from multibirth.arrays import round_grid
from multibirth.models.inference import ALPHA, RATIOS
from multibirth.report.sections.rates import difference_sentences
from multibirth.report.sections.wording import CI, chances, estimate, grade, is_clear, is_tested, ratio, sentences
from multibirth.results import digits
from multibirth.results.copy import Results, measure_of
from multibirth.results.terms import Product

MAX_EFFECTS_A_VARIABLE = 3


def association_sentences(results: Results) -> Iterator[str]:
    if results.study.method == "exact":
        for row in results.rows("coefficients"):
            if not math.isnan(row.estimate):
                yield (
                    f"{results.term(row.term)}: exact odds ratio {ratio(row, 'odds_ratio', CI)}, "
                    f"{digits.p_phrase(row.p_value)}."
                )
        return
    unclear, masked, hidden, untested = [], [], [], []
    for variable in results.analysis.predictors:
        label, rows = results.label(variable), results.effects("effects", link=results.lead, variable=variable)
        if told := list(_of_one_variable(results, variable)):
            yield from told
        elif any(map(is_tested, rows)) and variable in _modifiers(results):
            continue
        elif any(map(is_tested, rows)) and _may_be_masked(results, variable):
            masked.append(variable)
        elif any(map(is_tested, rows)):
            unclear.append(label + (" (in what is shown)" if variable in results.partly_hidden else ""))
        elif variable in results.partly_hidden:
            hidden.append(label)
        elif rows:
            untested.append(label)
    if masked:
        yield _masking(results, masked)
    if unclear:
        yield f"No clear association was found for {digits.listing(unclear)}. That does not show that there is none."
    if untested:
        yield f"These records allow no interval or test for {digits.listing(untested)}."
    if hidden:
        yield f"The records are too few for this copy to show the association with {digits.listing(hidden)}."


def _modifiers(results: Results) -> set[str]:
    """The variables of the clear interactions."""
    clear = [row.term.variables for row in results.rows("term_tests", link=results.lead) if is_clear(row)]
    return {name for variables in clear if len(variables) > 1 for name in variables}


def _of_one_variable(results: Results, variable: str) -> Iterator[str]:
    label, is_modified = results.label(variable), variable in _modifiers(results)
    usual, at_ends = (
        list(filter(is_tested, results.effects(name, link=results.lead, variable=variable)))
        for name in ("effects", "effects_at_ends")
    )
    clear = sorted(filter(is_clear, usual + at_ends * is_modified), key=lambda row: row.p_value)
    tests = list(filter(is_tested, results.rows("term_tests", link=results.lead, term=Product.of((variable,)))))
    is_whole_clear = any(map(is_clear, tests))
    if (is_whole_clear or is_modified) and (shapes := list(_shapes(results, variable))):
        yield from shapes
    elif clear and tests and len({row.level for row in usual}) > 1 and not (is_modified or is_whole_clear):
        if _may_be_masked(results, variable):
            return  # it is told among those that others mask
        # Among many levels, some will stand out by chance.
        yield (
            f"Taken as a whole, {label} showed no clear association ({digits.p_phrase(tests[0].p_value)}), so the "
            "single comparisons that stand out may be chance."
        )
    elif clear:
        told = clear[:MAX_EFFECTS_A_VARIABLE]
        for at, row in enumerate(told):
            is_last_of_level = all(each.level != row.level for each in told[at + 1 :])
            yield sentences(_effect(results, row), is_last_of_level and _reversal(results, row, told, usual + at_ends))
        if more := sum(row in usual for row in clear[MAX_EFFECTS_A_VARIABLE:]):
            yield f"The tables show {digits.counted(more, 'more clear difference')} by {label}."
    elif usual and is_whole_clear:
        yield (
            f"Taken as a whole, {label} was associated with {results.event} ({digits.p_phrase(tests[0].p_value)}), "
            "though none of the single comparisons shown was clear."
        )


def _may_be_masked(results: Results, variable: str) -> bool:
    """Whether it is clear alone: by the test of its rates, or else by its crude ratios, after Bonferroni."""
    if len(results.analysis.predictors) == 1:
        return False
    if tests := list(filter(is_tested, results.rows("association_tests", variable=variable))):
        return is_clear(tests[0])
    p_values = {row.crude_p_value for row in results.rows("odds_ratios", variable=variable) if row.crude_p_value >= 0}
    return any(p_value * len(p_values) < ALPHA for p_value in p_values)


def _masking(results: Results, variables: list[str]) -> str:
    labels, alone = list(map(results.label, variables)), "was" if len(variables) == 1 else "were each"
    return sentences(
        f"Taken alone, {digits.listing(labels)} {alone} associated with {results.event}, but not clearly so with the "
        "other predictors held constant. The predictors go together in these records, so one can mask another, or "
        "account for it.",
        *difference_sentences(results, variables),
    )


def _direction(results: Results, row: Any) -> str:
    direction, label = "higher" if row.estimate > 0 else "lower", results.label(row.variable)
    if row.level:
        move = (
            f"for {label} {results.value(row.variable, row.level)} than for {results.value(row.variable, row.versus)}"
        )
    else:
        step = results.step(row.variable).words
        move = f"with each further {step}" + (
            "" if {step, step.split()[-1].removesuffix("s")} & set(label.split()) else f" of {label}"
        )
    subject = f"odds of {results.event} were" if results.lead == "logit" else f"chance of {results.event} was"
    where = f", where {_held(results, row)}" if row.within else ""
    return f"The {subject} {direction} {move}{where}: {_size(results, row)}."


def _effect(results: Results, row: Any) -> str:
    others = len(results.analysis.predictors) > 1 + len(row.within.factors)
    if not row.level and any(map(is_clear, results.rows("spline_checks", variable=row.variable))):
        # The ends are just where a straight line is most wrong.
        rates = "" if row.within else _along_the_curve(results, row.variable)
        better = f", and gives {rates}{', all else typical' * others}" if rates else ""
        return f"{_direction(results, row)} That is an average: a curve fits better{better}."
    rates = _chances(results, row)
    return sentences(_direction(results, row), rates and f"The model gives {rates}{', all else typical' * others}.")


def _held(results: Results, row: Any) -> str:
    return " and ".join(results.factor(factor, " was ") for factor in row.within.factors)


def _size(results: Results, row: Any) -> str:
    size = ratio(row, RATIOS[results.lead], CI) if results.lead in RATIOS else estimate(row, lead=CI)
    return f"{measure_of(results.lead)} {size}"


def _reversal(results: Results, row: Any, told: list[Any], every: list[Any]) -> str:
    """Where the same comparison points the other way, if the reader has not been told."""
    opposite = [each for each in every if each.level == row.level and each.estimate * row.estimate < 0]
    if any(each in told for each in opposite):
        return "So the association reverses."
    if not opposite:
        return ""
    other = min(opposite, key=lambda each: each.p_value)
    turn = "it reversed" if is_clear(other) else "it pointed the other way, though not clearly"
    return f"Where {_held(results, other)}, {turn}: {_size(results, other)}."


def _chances(results: Results, row: Any) -> str:
    """From the predictions, if they hold the variables that modify this effect where it does."""
    typical = {each.variable: each for each in results.rows("private/variables")}
    found = results.rows("predictions", link=results.lead, variable=row.variable)
    if not found or row.variable not in typical:
        return ""
    for factor in row.within.factors:
        own = typical[factor.variable]
        if factor.variable == found[0].by:
            found = [each for each in found if each.group == factor.level]
        elif not (
            math.isclose(own.typical, float(factor.level), rel_tol=0.01)
            if own.range
            else own.typical_level == factor.level
        ):
            return ""
    if results.study.variables[row.variable].is_categorical:
        by_level = {each.level: each.probability for each in found}
        pair = chances(by_level.get(row.level, math.nan), by_level.get(row.versus, math.nan))
        return " against ".join(pair)
    ends = [float(row.versus), float(row.level)] if row.level else typical[row.variable].range
    curve = np.interp(ends, [each.value for each in found], [each.probability for each in found]) if found else []
    pair, (low, high) = chances(*curve), (results.value(row.variable, end) for end in ends)
    return f"{pair[0]} at {results.label(row.variable)} {low} and {pair[1]} at {high}" if pair else ""


def _along_the_curve(results: Results, variable: str) -> str:
    """At its ends, and at a round value near its turn or else its middle."""
    curve, spans = (
        results.rows("spline_curves", variable=variable),
        results.rows("private/variables", variable=variable),
    )
    if not curve or not spans:
        return ""
    low, high = spans[0].range
    grid = round_grid(low, high, 50)
    found = np.interp(grid, [each.value for each in curve], [each.probability for each in curve])
    turns = [int(at) for at in (found.argmax(), found.argmin()) if 0 < at < len(grid) - 1]
    places = [0, next(iter(turns), len(grid) // 2), -1]
    names = [results.value(variable, grid[at]) for at in places]
    names[0] = f"{results.label(variable)} {names[0]}"
    return digits.listing([f"{rate} at {name}" for rate, name in zip(chances(*found[places]), names, strict=False)])


def _shapes(results: Results, variable: str) -> Iterator[str]:
    curves: dict[str, list[Any]] = {}
    for row in results.rows("curve_shapes", variable=variable):
        curves.setdefault(row.group, []).append(row)
    clear = [stretches for stretches in curves.values() if any(map(is_clear, stretches))]
    for stretches in clear[:MAX_EFFECTS_A_VARIABLE]:
        first = stretches[0]
        where = f"Where {results.label(first.by)} was {first.group}, the" if first.by else "The"
        others = len(results.analysis.predictors) > 1 + bool(first.by)
        rates = chances(first.start_chance, *(row.end_chance for row in stretches))
        places = [f"{results.label(variable)} {results.value(variable, first.start)}"]
        places += [f"{'about ' * (row is not stretches[-1])}{results.value(variable, row.end)}" for row in stretches]
        start, *ends = [f"{rate} at {place}" for rate, place in zip(rates, places, strict=False)] or places
        moves = [
            f"{'rose' if row.estimate > 0 else 'fell'} {'to' if rates else 'until'} {end}"
            if is_clear(row)
            else f"did not clearly change{', with' if rates else ' until'} {end}"
            for row, end in zip(stretches, ends, strict=True)
        ]
        yield (
            f"{where} chance of {results.event} followed a curve. From {start}, it {', and then '.join(moves)}"
            f"{', all else typical' * (others and bool(rates))}."
        )


def clearest_sentences(results: Results, most: int) -> list[str]:
    """For an abstract: the first thing said of each variable that shows a clear association."""
    found = (next(_of_one_variable(results, name), "") for name in results.analysis.predictors)
    return [text for text in found if text and "no clear association" not in text][:most]


def interaction_sentences(results: Results) -> Iterator[str]:
    for row in results.rows("term_tests", link=results.lead):
        if len(row.term.variables) > 1 and is_tested(row):
            first, *others = map(results.label, row.term.variables)
            verdict = "differed" if is_clear(row) else "did not clearly differ"
            yield (
                f"The association with {first} {verdict} by {digits.listing(others)} ({digits.p_phrase(row.p_value)})."
            )


def discrimination_sentence(results: Results) -> str:
    model = results.model
    if math.isnan(model.auc_new):
        return ""
    area = f"AUC {area_in_new_records(model)}"
    if model.auc_new_low <= 0.5 or grade(model.auc_new) == "none":
        return f"In new records, the model would not clearly beat chance at telling the two outcomes apart: {area}."
    return sentences(
        f"In new records, the model's power to tell the two outcomes apart would be {grade(model.auc_new)}: {area}.",
        model.auc_new < 0.7 and "It says little about any one case.",
    )


def area_in_new_records(model: Any, lead: str = CI) -> str:
    """To two decimals, as more would give a hidden deviance away."""
    low, high = (digits.fixed(each, 2) for each in (model.auc_new_low, model.auc_new_high))
    limits = "" if math.isnan(model.auc_new_low) else f" ({lead}{low} to {high})"
    return digits.fixed(model.auc_new, 2) + limits
