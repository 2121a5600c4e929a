"""The audit of published figures, with what matters first."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

import pandas as pd

from multibirth.report.blocks import Block, Card, Heading, Paragraph, Points, Section, Table
from multibirth.report.sections.wording import sentences
from multibirth.results import digits

PRINTED = "Checks of the printed numbers"
ABRIDGED = "Comparisons with the records are left out, and not counted above, where they would tell of a few records."
VERDICTS = ("inconsistent", "suspect", "consistent", "not checkable")
MAX_FINDINGS = 100
REPEATED = 3
FACTS = {"Published": "published", "Computed": "computed", "Working": "arithmetic", "Where": "where"}


def audit_section(
    table: pd.DataFrame, synthetic: bool = False, is_abridged: bool = False, folded: bool = False
) -> Section:
    rows: list[Any] = list(table.itertuples(index=False))
    notes = [row for row in rows if row.basis == "reader's note"]
    refitted = [row for row in rows if row.basis.endswith("records")]
    checks = [row for row in rows if row.basis == "printed numbers" or row.basis == "records"]
    flagged = [row for row in checks if row.verdict in VERDICTS[:2]]
    shown = flagged[:MAX_FINDINGS]
    recomputed = "Recomputed (synthetic)" if synthetic else "Recomputed"
    blocks: list[Block] = [
        Paragraph(_tally(checks) if rows else ""),
        Paragraph(ABRIDGED if is_abridged else ""),
        Heading("What needs attention"),
        *_findings(shown),
        Heading("A reader's notes"),
        Points([sentences(row.reason, row.where and f"({row.where})") for row in notes]),
        Heading("Published beside recomputed"),
        Paragraph(
            "The recomputed figures come from synthetic records, so agreement is by construction. It shows that the "
            "published figures can hold together, and never that they replicate."
            if synthetic and refitted
            else ""
        ),
        _table("Published and recomputed figures", refitted, recomputed, folded),
        Heading("Every other check"),
        _table(
            PRINTED, [r for r in checks if r.basis != "records" and r not in shown], "Implied", folded or bool(flagged)
        ),
    ]
    return Section("Audit of the published figures", blocks)


def _tally(checks: list[Any]) -> str:
    verdicts = [row.verdict for row in checks]
    counts = [f"{verdicts.count(verdict)} {verdict}" for verdict in VERDICTS if verdict in verdicts]
    return sentences(
        f"Verdicts: {digits.listing(counts)}." if counts else "No printed number could be checked against another.",
        "Each printed number is allowed its rounding. Inconsistent means impossible by arithmetic under every usual",
        "method, and suspect means unlikely or unexplained. Either often comes from a slip in copying, and neither",
        "says how it arose. Numbers that agree may still be wrong.",
    )


def _subject(*rows: Any) -> str:
    return ", ".join(dict.fromkeys(filter(None, [rows[0].subject, *(row.link for row in rows)])))


def _findings(rows: list[Any]) -> Iterator[Card]:
    """One finding where two links give the same words."""
    alike: dict[tuple[str, ...], list[Any]] = {}
    for row in rows:
        alike.setdefault((row.verdict, row.check, row.subject, row.reason, row.arithmetic), []).append(row)
    for row, *same in alike.values():
        subject = _subject(row, *same)
        facts = {
            name: "; ".join(dict.fromkeys(getattr(each, column) for each in (row, *same)))
            for name, column in FACTS.items()
        }
        yield Card(row.verdict, sentences(digits.capital(row.check), subject and f"({subject})"), row.reason, facts)


def _table(caption: str, rows: list[Any], computed: str, folded: bool) -> Table:
    """A reason that many rows share is given once, below the table."""
    common = [reason for reason, times in Counter(row.reason for row in rows).items() if times >= REPEATED]
    shared = {reason: f"note {number}" for number, reason in enumerate(common, start=1)}
    header = ["Check", "Subject", "Published", computed, "Verdict", "Reason"]
    cells = [[row.check, _subject(row), row.published, row.computed, row.verdict, _reason(row, shared)] for row in rows]
    note = sentences(*(f"{digits.capital(mark)}: {reason}" for reason, mark in shared.items()))
    return Table(caption, header, cells, note, text_columns=len(header), folded=folded)


def _reason(row: Any, shared: dict[str, str]) -> str:
    if row.reason not in shared:
        return row.reason
    if row.basis == "synthetic records" and row.verdict == "consistent":
        return f"Synthetic, so by construction; {shared[row.reason]}"
    return shared[row.reason]
