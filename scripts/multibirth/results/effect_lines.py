"""Effects as a table or a forest plot lists them: under their variable, with the reference in its place."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from multibirth.results.copy import Results
from multibirth.results.digits import capital
from multibirth.results.order import in_order

REFERENCE = "1 (reference)"


class Line(NamedTuple):
    label: str
    row: Any = None  # a heading has none, and nor has a reference
    is_reference: bool = False


def effect_lines(results: Results, rows: list[Any]) -> Iterator[Line]:
    groups: dict[tuple[str, str], list[Any]] = {}
    for row in rows:
        groups.setdefault((row.variable, results.within(row) if row.level else ""), []).append(row)
    for (variable, within), own in groups.items():
        yield Line(capital(results.label(variable)) + (f" ({within})" if within else ""))
        if not own[0].level:
            for row in own:
                held = f" ({results.within(row)})" if row.within else ""
                yield Line(f"per {results.step(variable).words}{held}", row)
            continue
        by_level, declared = {own[0].versus: None} | {row.level: row for row in own}, results.study.variables[variable]
        for level in in_order(declared, list(by_level)) if declared.is_categorical else sorted(by_level, key=float):
            yield Line(results.value(variable, level), by_level[level], level == own[0].versus)
