"""The account of the reading that a report shares: the flow of records and the conventions applied."""

from collections.abc import Iterator

from multibirth.counts.part import Part
from multibirth.records.non_records import STEPS
from multibirth.study.coding import Coding
from multibirth.study.variable import Variable

_PARITY = {
    None: "is used as recorded: the study does not say whether it counts this delivery or its babies",
    "before": "was recorded as the births before this delivery, and is used as recorded",
    "includes_delivery": "was recorded including this delivery, so 1 was subtracted",
    "includes_babies": "was recorded including this delivery's babies, so the number born was subtracted",
    "birth_order": "was recorded as each baby's rank, so 1 was subtracted, and so were the co-twins born before it",
    "before_baby": "was recorded as the births before each baby, so the co-twins born before it were subtracted",
}


def flow(parts: list[Part], coding: Coding, eligible: int) -> list[tuple[str, int]]:
    steps = [("rows read", sum(part.rows_read for part in parts))]
    for step in STEPS.values():
        if removed := sum(part.non_records[step] for part in parts):
            steps.append((step, steps[-1][1] - removed))
    filtered = [sum(counts) for counts in zip(*(part.filtered for part in parts), strict=True)]
    rules = list(zip(coding.records.filters, filtered[1:], strict=True))
    of_rows = [pair for pair in rules if coding.records.removes_uncounted_rows(pair[0])]
    for rule, removed in of_rows:
        steps.append((rule.step, steps[-1][1] - removed))
    if coding.is_grouped:
        steps.append(("records that the rows stand for", sum(filtered) - uncounted_rows(parts, coding)))
    for rule, removed in (pair for pair in rules if pair not in of_rows):
        steps.append((rule.step, steps[-1][1] - removed))
    if coding.records.delivery:
        steps.append(("after counting the babies of one delivery once", eligible))
    return steps


def uncounted_rows(parts: list[Part], coding: Coding) -> int:
    numbers = [at for at, rule in enumerate(coding.records.filters, 1) if coding.records.removes_uncounted_rows(rule)]
    return sum(part.filtered[number] for part in parts for number in numbers)


def notes(parts: list[Part], coding: Coding) -> list[str]:
    stated = [note for name, variable in coding.variables.items() for note in _variable_notes(name, variable, coding)]
    if lenient := [name for name, variable in coding.variables.items() if variable.stray_values == "unknown"]:
        stated.append(f"A code that is unlisted or out of range was taken as unknown in: {', '.join(lenient)}.")
    return [*_unit_notes(coding), *stated, *sorted({note for part in parts for note in part.notes})]


def _unit_notes(coding: Coding) -> Iterator[str]:
    records = coding.records
    if records.delivery:
        days = "1 day" if records.days_apart == 1 else f"{records.days_apart} days"
        yield (
            f"Rows are babies. Those that share {' and '.join(records.delivery)} are one delivery; where a date is "
            f"among these, the babies of a multiple birth may be up to {days} apart. A value left blank for one baby "
            "is taken from another of the same delivery."
        )
        if records.filters:
            yield "A delivery is kept if any of its babies passes the filters."
    elif records.weights_babies:
        yield "Rows are babies, and each counts as one over the number born."
        if records.filters:
            yield "A baby that a filter removes takes only its own share of the delivery with it."
    elif coding.event_is_multiple_birth and not records.row and not coding.is_grouped:
        yield "The study does not say what a row is. Each was taken as one delivery."
    if records.assume_twins:
        yield "A multiple birth of unstated size was taken as twins."


def _variable_notes(name: str, variable: Variable, coding: Coding) -> Iterator[str]:
    label = name[0].upper() + name[1:]
    if variable.is_parity(name):
        yield f"{label} {_PARITY[variable.parity]}."
    if variable.counts_a_co_twin and coding.records.delivery:
        yield f"For {name}, a delivery has the lowest value among its babies."
    elif variable.counts_a_co_twin and coding.records.weights_babies:
        yield f"For {name}, a baby whose place in a set of k is unknown had (k − 1)/2 co-twins before it, on average."
    if variable.formula:
        yield f"{label} is {variable.formula}."
    if variable.history:
        yield f"{label} is from all of a mother's deliveries in the file, those that a filter removes included."
    if variable.history and variable.history != "all_deliveries":
        yield f"For {name}, her deliveries are ordered by {coding.order_of_deliveries}; neither of a tie is earlier."
    if variable.between:
        yield f"{label} is the completed years from {variable.between[0]} to {variable.between[1]}."
    if variable.divide_by != 1:
        yield f"{label} is the recorded value divided by {variable.divide_by:g}."
    if variable.subtract and not variable.bands:
        yield f"{label} is centred at {variable.centre:g} in the model's coefficients, and nowhere else."
    if variable.from_first_baby:
        yield f"{label} is that of the first baby born" + ("." if variable.has_levels else ", or else the lowest.")
