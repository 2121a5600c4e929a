"""The flow of records, in the words that its table and its diagram share."""

from typing import NamedTuple

from multibirth.results import digits
from multibirth.results.shared import Results


class FlowStep(NamedTuple):
    name: str
    change: str  # empty for the first and last, which are totals
    left: str


def flow_steps(results: Results) -> list[FlowStep]:
    rows, steps = results.rows("flow"), []
    for index, row in enumerate(rows):
        left = f"about {digits.count(row.records)}" if row.rounded else digits.count(row.records)
        change = "number hidden" if row.hidden else f"{'+' if row.removed < 0 else '−'}{digits.count(abs(row.removed))}"
        name = f"{results.analysis.unit} analysed" if index == len(rows) - 1 else row.step
        steps.append(FlowStep(digits.capital(name), change if 0 < index < len(rows) - 1 else "", left))
    return steps
