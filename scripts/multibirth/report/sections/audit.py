"""The audit of published figures, with what matters first."""

from typing import Any

import pandas as pd

from multibirth.report.blocks import Block, Finding, Heading, Paragraph, Points, Section, Table
from multibirth.report.sections.wording import sentences
from multibirth.sharing import digits

PRINTED = "Checks of the printed numbers"
VERDICTS = ("inconsistent", "suspect", "consistent", "not checkable")
MAX_FINDINGS = 100


def audit_section(table: pd.DataFrame, synthetic: bool = False) -> Section:
    rows: list[Any] = list(table.itertuples(index=False))
    notes = [row for row in rows if row.basis == "reader's note"]
    refitted = [row for row in rows if row.basis.endswith("records")]
    checks = [row for row in rows if row.basis == "printed numbers" or row.basis == "records"]
    flagged = [row for row in checks if row.verdict in VERDICTS[:2]]
    shown = flagged[:MAX_FINDINGS]
    blocks: list[Block] = [
        Paragraph(_tally(checks) if rows else ""),
        Heading("What needs attention"),
        *map(_finding, shown),
        Heading("A reader's notes"),
        Points([sentences(row.reason, row.where and f"({row.where})") for row in notes]),
        Heading("Published beside recomputed"),
        Paragraph(
            "The recomputed figures come from synthetic records, so agreement is by construction. It shows that the "
            "published figures can hold together, and never that they replicate."
            if synthetic and refitted
            else ""
        ),
        _table("Published and recomputed figures", refitted, "Recomputed" + " (synthetic)" * synthetic, folded=False),
        Heading("Every other check"),
        _table(
            PRINTED, [r for r in checks if r.basis != "records" and r not in shown], "Implied", folded=bool(flagged)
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


def _subject(row: Any) -> str:
    return ", ".join(filter(None, [row.subject, row.link if row.link != row.subject else ""]))


def _finding(row: Any) -> Finding:
    facts = {"Published": row.published, "Computed": row.computed, "Working": row.arithmetic, "Where": row.where}
    return Finding(
        row.verdict, sentences(digits.capital(row.check), _subject(row) and f"({_subject(row)})"), row.reason, facts
    )


def _table(caption: str, rows: list[Any], computed: str, folded: bool) -> Table:
    cells = [[row.check, _subject(row), row.published, row.computed, row.verdict, row.reason] for row in rows]
    return Table(
        caption, ["Check", "Subject", "Published", computed, "Verdict", "Reason"], cells, text_columns=6, folded=folded
    )
