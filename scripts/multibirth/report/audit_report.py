"""The page of an audit that has no records, and the index of a folder of them."""

import re
from dataclasses import replace
from typing import Any
from urllib.parse import quote

import pandas as pd

from multibirth.audit.article import as_shown
from multibirth.audit.estimate import Estimate, Place
from multibirth.audit.tables.reading import ReadTable
from multibirth.audit.whole_file import Audited, Reading
from multibirth.report.blocks import Block, Document, Excerpt, Paragraph, Points, Section, Table
from multibirth.report.sections.audit import audit_section, questions_section, slips_of
from multibirth.report.sections.provenance import provenance_section
from multibirth.results import digits

ROWS_AROUND = 3
MAX_HEADINGS = 4
MAX_UNREAD = 100
MAX_RATIOS = 1000


def audit_report(audited: Audited, name: str, description: dict[str, Any]) -> Document:
    table, reading = audited.tables["audit"], audited.reading
    sections = [audit_section(table, excerpts=_excerpts(reading, table) if reading else None)]
    if reading:
        sections.insert(0, _what_was_read(reading, audited.tables["ratios"]))
    sections += [questions_section(table), replace(provenance_section(description), folded=True)]
    # So that "Table 1" always means the article's.
    return Document(f"Audit: {as_shown(audited.title) or name}", sections, table_name="List")


def read_in_words(reading: Reading, ratios: pd.DataFrame) -> str:
    in_text, checked = sum(each.is_ratio for each in reading.in_text), int((ratios["verdict"] != "not checkable").sum())
    others = len(reading.in_tables) - (len(ratios) - in_text)
    found = (
        f"We read {digits.counted(len(ratios), 'ratio')}" if len(ratios) else "We found no odds, risk or hazard ratio"
    )
    if len(ratios) and not reading.article.is_a_table:
        found += f", {len(ratios) - in_text} in tables and {in_text} in the text"
    found += f", and checked {checked}." if len(ratios) else "."
    lacking = " The others have nothing beside them to be checked against." if checked < len(ratios) else ""
    further = f" We also read {digits.counted(others, 'other estimate')}, such as coefficients." if others else ""
    return found + lacking + further


def _what_was_read(reading: Reading, ratios: pd.DataFrame) -> Section:
    unread = [f"{each.where}: {each.text}" for each in reading.unread]
    unread[MAX_UNREAD:] = [f"And {len(unread) - MAX_UNREAD} more, in audit.csv."] if len(unread) > MAX_UNREAD else []
    silent = [each.grid.label for each in reading.tables if not each.models and each.grid.label]
    rows = [
        [each.where, each.subject, each.measure, str(each), str(each.figures.get("p_value", "")), verdict]
        for each, verdict in zip(reading.ratios[:MAX_RATIOS], ratios["verdict"], strict=False)
    ]
    note = f"The first {MAX_RATIOS:,}. ratios.csv has all." if len(ratios) > MAX_RATIOS else ""
    blocks: list[Block] = [
        Paragraph(f"{read_in_words(reading, ratios)} Figures are not read."),
        Paragraph(f"We found no ratio in {digits.listing(silent)}." if silent else ""),
        Points(unread, "Not understood", warning=True),
        Table(
            "Every ratio, as we read it",
            ["Where", "Subject", "Measure", "Ratio", "p", "Verdict"],
            rows,
            note,
            text_columns=6,
            folded=True,
        ),
    ]
    return Section("What was read", blocks)


def _excerpts(reading: Reading, audit: pd.DataFrame) -> dict[str, Excerpt]:
    wanted = {row.where: row for slip in slips_of(audit) for row in reversed(slip)}
    found = {each.where: Excerpt([], [[each.sentence]], set()) for each in reading.in_text if each.where in wanted}
    for table in reading.tables:
        estimates = {each.where: each for model in table.models for each in model.every}
        for where, row in wanted.items():
            cell = re.fullmatch(rf"{re.escape(table.where(0).removesuffix('1'))}(\d+)(?:, column (\d+))?", where)
            if where in estimates and not any(each.where == where for each in table.garbled):
                found[where] = _excerpt(table, _at_fault(estimates[where], row.check))
            elif cell:
                garbled = [each.place for each in table.garbled if each.where == where]
                found[where] = _excerpt(table, set(garbled or [(int(cell[1]) - 1, int(cell[2] or 1) - 1)]))
    return found


def _at_fault(estimate: Estimate, check: str) -> set[Place]:
    keys = {"P-value": ("p_value",), "Test statistic": ("statistic",)}.get(check, ("odds", "conf", "estimate"))
    return {place for key, place in estimate.places.items() if key.startswith(keys)} or set(estimate.places.values())


def _excerpt(table: ReadTable, marked: set[Place]) -> Excerpt:
    """The rows around the marked one, under their headings."""
    at = min(marked)[0]
    panel = next(panel for panel in table.panels if any(row.at == at for row in panel.rows))
    place = next(place for place, row in enumerate(panel.rows) if row.at == at)
    rows = [row.at for row in panel.rows[max(place - ROWS_AROUND, 0) : place + ROWS_AROUND]]
    grid = table.grid
    cells = [
        [as_shown(cell.text)[:80] if grid.is_own(row, column) else "" for column, cell in enumerate(grid.rows[row])]
        for row in rows
    ]
    header = [panel.heading(column)[-90:] for column in range(len(panel.headings))]
    return Excerpt(header, cells, {(rows.index(row), column) for row, column in marked})


def index_report(articles: pd.DataFrame, name: str, description: dict[str, Any]) -> Document:
    audited, refused = (articles[articles["refusal"].eq("") == side] for side in (True, False))
    ranked: list[Any] = list(
        audited.sort_values(["inconsistent", "suspect"], ascending=False, kind="stable").itertuples()
    )
    counts = ("inconsistent", "suspect", "ratios", "checked", "not_read")
    rows = [[row.file, *(digits.count(getattr(row, each)) for each in counts)] for row in ranked]
    header = ["File", "Inconsistent", "Suspect", "Ratios read", "Ratios checked", "Not understood"]
    table = Table(
        "Findings in each file, the gravest first", header, rows, links=[f"./{quote(row.name)}.html" for row in ranked]
    )
    blocks: list[Block] = [
        Paragraph(folder_in_words(articles)),
        table,
        Points([f"{row.file}: {row.refusal}" for row in refused.itertuples()], "Not audited", warning=True),
    ]
    return Document(
        f"Audits: {name}", [Section("Files", blocks), replace(provenance_section(description), folded=True)]
    )


def folder_in_words(articles: pd.DataFrame) -> str:
    audited = int(articles["refusal"].eq("").sum())
    checked, ratios = (digits.count(articles[each].sum()) for each in ("checked", "ratios"))
    return (
        f"We audited {audited} of {digits.counted(len(articles), 'file')}, and checked {checked} of their {ratios} "
        f"ratios. Files with an inconsistent finding: {int((articles['inconsistent'] > 0).sum())}."
    )
