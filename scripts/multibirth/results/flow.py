"""The flow of records, in the words that its table and its diagram share."""

from typing import NamedTuple

from multibirth.results import digits
from multibirth.results.copy import Results


class FlowStep(NamedTuple):
    name: str
    change: str  # empty for the first and last, which are totals
    left: str


def flow_steps(results: Results) -> list[FlowStep]:
    rows, steps = results.rows("flow"), []
    for index, row in enumerate(rows):
        left, size = results.count(row.records, row.rounded), results.count(abs(row.removed), row.hidden)
        change = (
            f"{size} {'added' if row.removed < 0 else 'removed'}"
            if row.hidden
            else f"{'+' if row.removed < 0 else '−'}{size}"
        )
        name = f"{results.analysis.unit} analysed" if index == len(rows) - 1 else row.step
        steps.append(FlowStep(digits.capital(name), change if 0 < index < len(rows) - 1 else "", left))
    return steps
