"""A crude ratio against the counts beside it.

Headings seldom say which counts made a ratio. So every way to make a 2×2 table of them is tried, and one is believed
only if it gives most of the column.
"""

import math
import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import combinations, permutations

from multibirth.audit.checks.two_by_two import Cells, two_by_two_findings, woolf
from multibirth.audit.estimate import Estimate
from multibirth.audit.finding import FLAGGED, Finding, Verdict, Weight
from multibirth.audit.in_articles.tallies import Tally, column_totals, tally_of
from multibirth.audit.schema import TwoByTwo
from multibirth.audit.span import Span, figure
from multibirth.audit.tables.reading import ReadModel

CHECK = "Crude ratio against its counts"
MAX_COLUMNS = 8  # of counts, the nearest to the ratio
SLIGHT = 0.04  # on the log scale: as far as rounded percentages or a few missing records move a ratio
_ADJUSTED = re.compile(
    r"(?i)(?<!un)(?<!non-)(?<!non)adj|multiv|\ba(?:or|rr)\b|matched|conditional|stratif|cluster|weighted"
)
_CRUDE = re.compile(r"(?i)crude|un-?adj|univ|bivar|\b[cu](?:or|rr)\b")

Way = tuple[str, tuple[int, ...], bool]  # how the columns make a table, which they are, and whether it is inverted


def count_findings(model: ReadModel) -> Iterator[Finding]:
    heading, grid = model.panel.heading(model.columns.effect), model.panel.grid
    is_crude = _CRUDE.search(heading) or not _ADJUSTED.search(heading)
    if model.columns.measure not in ("odds ratio", "risk ratio") or not is_crude:
        return
    ways = _ways(model)
    fitting = {
        way: {at for at, cells in tables.items() if _gives(model.estimates[at], cells)} for way, tables in ways.items()
    }
    best = max(ways, key=lambda way: (len(fitting[way]), -len(ways[way])), default=None)
    if best is None:
        return
    tables, fits, is_said = ways[best], fitting[best], bool(_CRUDE.search(heading))
    may_be_adjusted = not is_said and bool(_ADJUSTED.search(f"{grid.caption} {grid.notes}"))
    least = max((0.8 if may_be_adjusted else 0.5) * len(tables), 1 + (len(tables) > 1))
    if len(fits) < (min(least, 3) if is_said else least):
        return
    is_sure = (
        len(fits) >= max(3, 0.7 * len(tables)) and model.columns.is_named and not (grid.is_inferred or may_be_adjusted)
    )
    intervals = {at: _interval_is_woolfs(model.estimates[at], tables[at]) for at in fits}
    for at, cells in tables.items():
        estimate = model.estimates[at]
        if at in fits:
            yield _finding(estimate, cells, Verdict.CONSISTENT, "The counts beside it give it.")
            if not intervals[at] and sum(intervals.values()) >= max(2, 0.6 * len(intervals)):
                yield from _interval(estimate, cells)
        elif own := [
            ways[way][at] for way, others in fitting.items() if at in others and len(others) > 1 and way[:2] != best[:2]
        ]:
            yield _finding(estimate, own[0], Verdict.CONSISTENT, "The counts beside it give it.")
        else:
            yield _misfit(model, at, tables, len(fits), is_sure)


def _ways(model: ReadModel) -> dict[Way, dict[int, Cells]]:
    panel, ways = model.panel, defaultdict[Way, dict[int, Cells]](dict)
    others = [
        at for at in range(len(panel.headings)) if at not in {*panel.name_columns, *model.columns.columns.values()}
    ]
    counted = [at for at in others if any(tally_of(row.cells[at]) for row in panel.rows)]
    counted = sorted(sorted(counted, key=lambda at: abs(at - model.columns.effect))[:MAX_COLUMNS])
    tallies = [{at: each for at in counted if (each := tally_of(row.cells[at]))} for row in panel.rows]
    totals = {at: column_totals(panel, at) for at in counted}
    references = _references(model, tallies)
    for at, estimate in model.estimates.items():
        if estimate.whole:
            reference = tallies[references[at]] if at in references else {}
            own_totals = {column: each[at] for column, each in totals.items()}
            for (how, columns), cells in _tables(tallies[at], reference, own_totals):
                if min(cells) >= 0 and cells[0] + cells[1] and cells[2] + cells[3]:
                    ways[how, columns, False][at], ways[how, columns, True][at] = cells, _inverted(cells)
    return ways


def _references(model: ReadModel, tallies: list[dict[int, Tally]]) -> dict[int, int]:
    """For each estimate, the nearest row of its variable that has counts and no ratio. One above comes first."""
    found: dict[int, int] = {}
    rows, groups = model.panel.rows, defaultdict[int, list[int]](list)
    for at, row in enumerate(rows):
        has_no_ratio = at not in model.estimates and not re.search("[2-9]", row.cells[model.columns.effect].text)
        groups[row.group] += [at] if bool(tallies[at]) and has_no_ratio else []  # a misprinted one is no reference
    for at in model.estimates:
        bare = groups[rows[at].group]
        marked = [each for each in bare if rows[each].cells[model.columns.effect].text]  # 1, "ref" or a dash
        if candidates := marked or (bare if len(bare) == 1 else []):
            above = bisect_left(candidates, at)
            found[at] = candidates[max(above - 1, 0)]
    return found


def _tables(
    row: dict[int, Tally], reference: dict[int, Tally], totals: dict[int, int | None]
) -> Iterator[tuple[tuple[str, tuple[int, ...]], Cells]]:
    for at in row.keys() & reference.keys():
        (a, own, _), (c, theirs, _) = row[at], reference[at]
        if own and theirs:
            yield ("fractions, against the reference", (at,)), (a, own - a, c, theirs - c)
    for first, second in permutations(sorted(row.keys() & reference.keys()), 2):
        a, b, c, d = row[first].number, row[second].number, reference[first].number, reference[second].number
        yield ("events and others, against the reference", (first, second)), (a, b, c, d)
        yield ("events and totals, against the reference", (first, second)), (a, b - a, c, d - c)
    for first, second in combinations(sorted(row), 2):
        a, c = row[first].number, row[second].number
        if (own := row[first].total or totals[first]) and (theirs := row[second].total or totals[second]):
            yield ("two arms", (first, second)), (a, own - a, c, theirs - c)
    ordered = sorted(row)
    for columns in zip(ordered, ordered[1:], ordered[2:], ordered[3:], strict=False):
        a, b, c, d = (row[at].number for at in columns)
        yield ("four cells", columns), (a, b, c, d)
        yield ("two arms, totals first", columns), (b, a - b, d, c - d)
        yield ("two arms, totals last", columns), (a, b - a, c, d - c)


def _inverted(cells: Cells) -> Cells:
    return cells[2], cells[3], cells[0], cells[1]


def _ratio(estimate: Estimate, cells: Cells) -> float:
    a, b, c, d = cells
    if estimate.measure == "risk ratio":
        return a / (a + b) / (c / (c + d)) if c else math.inf
    return a * d / (b * c) if b * c else math.inf


def _gives(estimate: Estimate, cells: Cells) -> bool:
    """Rounded or cut off."""
    printed = estimate.whole[0].span
    return bool(min(cells)) and printed.widened(printed.width / 2).meets(Span.of(_ratio(estimate, cells)))


def _interval_is_woolfs(estimate: Estimate, cells: Cells) -> bool:
    limits = zip(estimate.whole[1:], (woolf(cells, 0, side) for side in (-1, 1)), strict=True)
    return all(
        printed.span.widened(printed.span.width + 0.02 * limit).meets(Span.of(limit)) for printed, limit in limits
    )


def _as_claimed(estimate: Estimate, cells: Cells) -> list[Finding]:
    """By every usual method, the exact ones too."""
    names = ("exposed_events", "exposed_nonevents", "unexposed_events", "unexposed_nonevents")
    figures = dict(zip(names, cells, strict=True)) | estimate.figures
    return list(two_by_two_findings(estimate.subject, TwoByTwo.model_construct(**figures)))  # type: ignore[arg-type]


def _interval(estimate: Estimate, cells: Cells) -> Iterator[Finding]:
    for finding in _as_claimed(estimate, cells) if estimate.measure == "odds ratio" else []:
        if finding.check == "Crude interval" and finding.verdict in FLAGGED:
            correction = f"The counts give an interval of {finding.computed}."
            yield replace(finding, where=estimate.where, slip=estimate.where, correction=correction)


def _misfit(model: ReadModel, at: int, tables: dict[int, Cells], fitting: int, is_sure: bool) -> Finding:
    estimate, cells = model.estimates[at], tables[at]
    printed, ratio = estimate.whole[0].value, _ratio(estimate, cells)
    if not min(cells) or printed <= 0:
        return _finding(
            estimate, cells, Verdict.NOT_CHECKABLE, "A count is zero, which programs treat in several ways."
        )
    by_any_method = [each for each in _as_claimed(estimate, cells) if each.check == "Crude odds ratio"]
    if estimate.measure == "odds ratio" and by_any_method[0].verdict is Verdict.CONSISTENT:
        return _finding(estimate, cells, Verdict.CONSISTENT, by_any_method[0].reason)
    if abs(math.log(printed / ratio)) < SLIGHT:
        return _finding(
            estimate, cells, Verdict.CONSISTENT, "It is as near to the counts as rounded shares would put it."
        )
    reason = f"Of the {len(tables)} ratios in its column, {fitting} follow from their counts. This one does not."
    finding = _finding(estimate, cells, Verdict.SUSPECT, reason)
    weight = (
        Weight.CONCLUSION
        if (printed > 1) != (ratio > 1) or estimate.excludes_one not in (None, _excludes_one(cells))
        else Weight.NUMBER
    )
    given = figure(ratio, 3) + (
        f", or {figure(1 / ratio, 3)} the other way round" if (printed > 1) != (ratio > 1) else ""
    )
    finding = replace(finding, weight=weight, correction=f"The counts give {given}, unless one of them is misprinted.")
    for other in (each for each in tables if each != at):
        if _gives(estimate, tables[other]) and _gives(model.estimates[other], cells):
            pair = model.estimates[min(at, other)].where
            swapped = f'It seems to have changed places with that of "{model.estimates[other].subject}".'
            return replace(
                finding, verdict=Verdict.INCONSISTENT if is_sure else Verdict.SUSPECT, correction=swapped, slip=pair
            )
    if _gives(estimate, _inverted(cells)):
        return replace(
            finding,
            correction=f"The counts give its reciprocal, {figure(ratio, 3)}, so the reference may be the other group.",
        )
    return finding  # only suspect, as a row may have a reference or a denominator that the table does not show


def _excludes_one(cells: Cells) -> bool:
    return not woolf(cells, 0, -1) < 1 < woolf(cells, 0, 1)


def _finding(estimate: Estimate, cells: Cells, verdict: Verdict, reason: str) -> Finding:
    a, b, c, d = cells
    computed = figure(ratio) if math.isfinite(ratio := _ratio(estimate, cells)) else "infinite"
    formula = f"({a} / {a + b}) / ({c} / {c + d})" if estimate.measure == "risk ratio" else f"({a} × {d}) / ({b} × {c})"
    working = f"{formula} = {computed}"
    return Finding(
        CHECK,
        estimate.subject,
        str(estimate.whole[0]),
        computed,
        verdict,
        reason,
        "",
        estimate.where,
        working,
        slip=estimate.where,
    )
