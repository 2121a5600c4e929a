"""The size of each association, on the scales that readers use."""

import math
from collections.abc import Iterator
from typing import Any

from multibirth.models.few_units import UNMEASURED
from multibirth.models.inference import RATIOS
from multibirth.report.blocks import Block, Calculator, Figure, Heading, Paragraph, Section, Table
from multibirth.report.sections.associations import (
    association_sentences,
    discrimination_sentence,
    interaction_sentences,
)
from multibirth.report.sections.wording import (
    INTERACTION_NOTE,
    METHODS,
    SPLINE_NOTE,
    estimate,
    hiding_note,
    ratio,
    sentences,
    unless_hidden,
)
from multibirth.results import digits
from multibirth.results.copy import Results, link_name, measure_of
from multibirth.results.effect_lines import REFERENCE, effect_lines
from multibirth.results.terms import INTERCEPT, Factor, Product

REACH = 0.3  # of a number's range. Further beyond it, the calculator gives no answer
MOST_COUNTED = 10  # whole values over so short a range are a count or a score, and take no fraction


def effect_blocks(results: Results) -> list[Block]:
    forest = Figure(
        "forest",
        sentences(
            f"{'Adjusted odds' if len(results.analysis.predictors) > 1 else 'Odds'} ratios for {results.event}.",
            "Right of the dashed line, the odds are higher. An interval that crosses it leaves the direction open",
        ),
        f"Forest plot of the odds ratios for {results.event}. A table gives the same numbers.",
    )
    curves = Figure(
        "predictions",
        f"Predicted chance of {results.event}, with 95% bands, by the {link_name(results.lead)} model. "
        f"{_held(results)}",
        f"Curves of the predicted chance of {results.event}. The calculator gives the same chances.",
    )
    sizes: list[Table | Figure] = [_odds_ratios(results), _risk_ratios(results), forest]
    further: list[Table | Figure] = [curves, _models_side_by_side(results)]
    rest = sentences(*interaction_sentences(results), discrimination_sentence(results))
    return [
        Paragraph(sentences(*association_sentences(results)), [*sizes, *further]),
        *sizes,
        *further,
        Paragraph(rest),
    ]


def further_blocks(results: Results) -> list[Block]:
    return [
        _profile_intervals(results),
        _marginal_effects(results),
        Figure("links", _links_caption(results), "The chance that each link predicts, drawn together."),
        Heading("Effect modification"),
        _at_the_ends(results),
        *_modification(results),
        Heading("With missing values imputed"),
        _imputation(results),
    ]


def _held(results: Results, but: str = "") -> str:
    return f"Variables not shown are held at typical values ({results.held_typical(but)}). {_for_whom(results)}".strip()


def _links_caption(results: Results) -> str:
    """The figure draws the first curve."""
    first = next((row for row in results.rows("predictions") if not math.isnan(row.value)), None)
    if first and first.by:
        return f"The links compared, for {results.label(first.by)} {first.group}. {_held(results, first.by)}"
    return f"The links compared. {_held(results)}"


def calculator_section(results: Results) -> Section:
    if not len(results.table("private/columns")):
        return Section("Calculator", [])
    marks = ["link", "hidden", "rounded"]
    variables = [
        row | _as_asked(results, row)
        for row in results.table("private/variables").drop(columns=marks).fillna(0).to_dict("records")
    ]
    columns = results.table("private/columns").drop(columns=marks).to_dict("records")
    text = sentences(
        f"Choose values to see what the {link_name(results.lead)} model predicts.",
        "The answer rests on synthetic records." if results.study.synthetic else "It holds for records like these.",
        _for_whom(results),
        "It is not clinical advice.",
        results.hides and "This copy works from rounded numbers, so its last digits are approximate.",
        "private/columns" in results.abridged and "Levels with few records are left out.",
    )
    recipe = {
        "link": results.lead,
        "event": results.event,
        "variables": variables,
        "columns": columns,
        "unmeasured": UNMEASURED,
    }
    return Section("Calculator", [Paragraph(text), Calculator(recipe)])


def _as_asked(results: Results, row: dict[Any, Any]) -> dict[str, Any]:
    """How the calculator asks for a variable, and which values it answers for."""
    name, declared = row["variable"], results.study.variables[row["variable"]]
    if not row["range"]:
        return {"label": results.label(name)}
    low, high = row["range"]
    least, most = low - (high - low) * REACH, high + (high - low) * REACH
    least = max(least, 0) if low >= 0 else least
    if declared.range:
        # Parity may be recorded one higher than the model has it.
        least = max(least, min(declared.range[0] / declared.divide_by, low))
        most = min(most, max(declared.range[1] / declared.divide_by, high))
    is_count = row["is_whole"] and (declared.is_parity(name) or bool(declared.history) or high - low <= MOST_COUNTED)
    possible = [math.ceil(least), math.floor(most)] if row["is_whole"] else [least, most]
    return {
        "label": results.label(name),
        "shown_range": " to ".join(map(digits.plain, row["range"])),
        "possible": possible,
        "shown_possible": " to ".join(map(digits.plain, possible)),
        "is_count": is_count,
        "typical": round(row["typical"]) if is_count else row["typical"],
        "centre": declared.centre,
    }


def _for_whom(results: Results) -> str:
    if not results.design.is_mixed:
        return ""
    return "This is for a typical group, whose random intercept is 0. It is not the population's mean over all groups."


def _by_variable(results: Results, found: list[Any], *ratios: str) -> list[list[str]]:
    rows = []
    for label, row, is_reference in effect_lines(results, found):
        cells = [*[REFERENCE] * len(ratios), ""] if is_reference else []
        if row:
            cells = unless_hidden(row, *(ratio(row, name) for name in ratios), digits.p_value(row.p_value))
        rows.append([label, *cells])
    return rows


def _risk_ratios(results: Results) -> Table:
    rows = _by_variable(results, results.effects("effects", link="log"), "risk_ratio")
    note = sentences("From the log link, with all the model's terms.", hiding_note(results, "effects"))
    return Table("Risk ratios", ["Comparison", "Risk ratio (95% CI)", "p"], rows, note)


def _odds_ratios(results: Results) -> Table:
    found = results.effects("odds_ratios")
    rows = _by_variable(results, found, "crude_odds_ratio", "odds_ratio")
    note = sentences(
        "A crude ratio is from a model of that variable alone, in all the records analysed.",
        any(row.within for row in found)
        and "Brackets say where an adjusted ratio holds, since an interaction makes it vary.",
        any(row.crude_method == "firth" for row in found) and "Firth's method gave some of the crude ratios.",
        hiding_note(results, "odds_ratios"),
    )
    return Table(
        "Crude and adjusted odds ratios", ["Comparison", "Crude (95% CI)", "Adjusted (95% CI)", "p"], rows, note
    )


def _models_side_by_side(results: Results) -> Table:
    found, models = results.rows("model_comparison", link=results.lead), dict[str, Any]()
    cells: dict[Product, dict[str, str]] = {}
    for row in found:
        models[row.model] = row
        if row.term != INTERCEPT and not (results.lead in RATIOS and row.term.involves(results.study.splines)):
            size = ratio(row, RATIOS[results.lead]) if results.lead in RATIOS else estimate(row)
            cells.setdefault(row.term, {})[row.model] = unless_hidden(row, size)[0]
    rows = [[results.term(term), *(sizes.get(name, "") for name in models)] for term, sizes in cells.items()]
    measures = [
        unless_hidden(
            row, results.count(row.n, row.rounded), results.count(row.events, row.rounded), digits.fixed(row.aic, 2)
        )
        for row in models.values()
    ]
    if models:
        rows += map(
            list,
            zip(
                (digits.capital(results.analysis.unit), "Events", digits.capital(results.design.criterion)),
                *measures,
                strict=True,
            ),
        )
    methods = {name: METHODS[row.method] for name, row in models.items() if row.method != results.model.method}
    note = sentences(
        *(f"{digits.capital(name)}: {results.model_name(row.formula)}." for name, row in models.items()),
        "Each model keeps to the main one's records, less any that lack a variable of its own.",
        f"{digits.capital(results.design.criterion)}s compare only between models of the same records.",
        any(len(term.factors) > 1 for term in cells) and INTERACTION_NOTE,
        bool(results.study.splines) and SPLINE_NOTE,
        *(f"{digits.capital(name)} was fitted by {method}." for name, method in methods.items()),
        hiding_note(results, "model_comparison"),
    )
    measure = digits.capital(f"{measure_of(results.lead)}s")
    return Table(f"{measure} (95% CI) in each model", ["Term", *map(digits.capital, models)], rows, note)


def _profile_intervals(results: Results) -> Table:
    rows = [
        [
            link_name(row.link),
            results.term(row.term),
            digits.interval(row.estimate, row.profile_low, row.profile_high, 2),
        ]
        for row in results.rows("coefficients")
        if results.model.method != "firth" and not math.isnan(row.profile_low)
    ]
    note = sentences(
        "Where these differ much from the Wald intervals above, trust these.", hiding_note(results, "coefficients")
    )
    header = ["Link", "Term", "Estimate (95% profile CI)"]
    return Table("Profile-likelihood intervals", header, rows, note, text_columns=2)


def _at_the_ends(results: Results) -> Table:
    rows = []
    for label, row, is_reference in effect_lines(results, results.effects("effects_at_ends")):
        if row:
            size = ratio(row, RATIOS[results.lead]) if results.lead in RATIOS else estimate(row)
            versus = f" against {results.value(row.variable, row.versus)}" if row.level else ""
            rows.append([label + versus, *unless_hidden(row, size, digits.p_value(row.p_value))])
        elif not is_reference:
            rows.append([label])
    header = ["Comparison", f"{digits.capital(measure_of(results.lead))} (95% CI)", "p"]
    caption = "Effects at low and high values of the numbers that modify them"
    return Table(caption, header, rows, hiding_note(results, "effects_at_ends"))


def _marginal_effects(results: Results) -> Table:
    links = results.study.links
    rows = [
        _marginal_effect(results, same)
        for same in zip(*(results.rows("marginal_effects", link=link) for link in links), strict=True)
    ]
    header = ["Variable", *(f"{digits.capital(link_name(link))} (95% CI)" for link in links)]
    note = sentences(
        "The mean change in the chance for a step of a number, or for a level against the reference.",
        "Interactions are allowed for.",
        _for_whom(results),
        hiding_note(results, "marginal_effects"),
    )
    return Table("Average marginal effects, in percentage points", header, rows, note)


def _marginal_effect(results: Results, by_link: tuple[Any, ...]) -> list[str]:
    (factor,), name, size = by_link[0].term.factors, results.term(by_link[0].term), 1.0
    if factor.level is None:
        size, words = results.step(factor.variable)
        name += f", per {words}"
    return [name, *unless_hidden(by_link[0], *(estimate(row, 100 * size) for row in by_link))]


def _modification(results: Results) -> Iterator[Block]:
    ratios, differences = [], []
    for row in results.rows("effect_modification"):
        compared = " vs ".join(results.value(row.exposure, each) for each in (row.level, row.versus))
        name = f"{results.label(row.exposure)}: {compared} ({results.factor(Factor(row.modifier, row.stratum))})"
        ratios.append(
            [name, ratio(row, "odds_ratio"), ratio(row, "ratio_of_odds_ratios"), digits.p_value(row.ratio_p_value)]
        )
        scaled = (("risk_difference", 100), ("difference_of_differences", 100), ("reri", 1))
        differences.append([name, *(_additive(row, measure, scale) for measure, scale in scaled)])
    note = sentences(
        "Each stratum is set against the first. A number is compared at its upper and lower quartiles.",
        hiding_note(results, "effect_modification"),
    )
    header = ["Comparison", "Odds ratio (95% CI)", "Ratio of odds ratios (95% CI)", "p"]
    yield Table("Effect modification on the multiplicative scale", header, ratios, note)
    note += (
        " Risks are in percentage points, averaged over the records. RERI is the relative excess risk due to "
        "interaction, from odds ratios; 0 means none."
    )
    header = ["Comparison", "Risk difference (95% CI)", "Difference of differences (95% CI)", "RERI (95% CI)"]
    yield Table("Effect modification on the additive scale", header, differences, note)


def _additive(row: Any, measure: str, scale: float) -> str:
    value, low, high = (scale * getattr(row, measure + end) for end in ("", "_low", "_high"))
    return digits.interval(value, low, high, 1)


def _imputation(results: Results) -> Table:
    found, complete = results.rows("imputed_coefficients"), {(r.link, r.term): r for r in results.rows("coefficients")}
    rows = [
        [
            link_name(row.link),
            results.term(row.term),
            *unless_hidden(
                row,
                estimate(complete[row.link, row.term]) if (row.link, row.term) in complete else digits.BLANK,
                estimate(row),
                digits.p_value(row.p_value),
                digits.percent(row.missing_information, 0),
            ),
        ]
        for row in found
    ]
    note = sentences(
        "Imputation assumes that whether a value is missing depends only on what was recorded.",
        any("firth" in row.method for row in found) and f"Imputed data were fitted by {METHODS['firth']}.",
        hiding_note(results, "imputed_coefficients"),
    )
    header = ["Link", "Term", "Complete cases (95% CI)", "Imputed (95% CI)", "p", "Missing information"]
    return Table("Estimates from complete cases and from multiple imputation", header, rows, note, text_columns=2)
