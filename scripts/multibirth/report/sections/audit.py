"""The audit of published figures: a card for each slip, with what matters first."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from typing import Any

import pandas as pd

from multibirth.audit.finding import FLAGGED, Weight
from multibirth.report.blocks import Block, Card, Excerpt, Heading, Paragraph, Points, Section, Table
from multibirth.report.sections.wording import sentences
from multibirth.results import digits

PRINTED = "Checks of the printed numbers"
ABRIDGED = "Comparisons with the records are left out, and not counted above, where they would tell of a few records."
MAX_FINDINGS = 200
MAX_OTHER_CHECKS = 400
REPEATED = 3
FACTS = {"Published": "published", "Computed": "computed", "Working": "arithmetic", "Where": "where"}
WEIGHTS = {
    Weight.CONCLUSION: "What may change a conclusion",
    Weight.NUMBER: "What changes a number",
    Weight.COSMETIC: "Cosmetic",
}

Slip = list[Any]  # the checks that it trips, the gravest first


def slips_of(table: pd.DataFrame) -> list[Slip]:
    found: dict[float, Slip] = {}
    for row in table[table["verdict"].isin(FLAGGED) & (table["basis"] != "synthetic records")].itertuples(index=False):
        found.setdefault(float(str(row.finding)), []).append(row)
    return list(found.values())


def tally_of(slips: list[Slip]) -> str:
    verdicts = [slip[0].verdict for slip in slips]
    kinds = digits.listing([f"{verdicts.count(verdict)} {verdict}" for verdict in FLAGGED if verdict in verdicts])
    return f"{digits.counted(len(slips), 'finding')}: {kinds}" if slips else "no findings"


def audit_section(
    table: pd.DataFrame,
    synthetic: bool = False,
    is_abridged: bool = False,
    folded: bool = False,
    excerpts: Mapping[str, Excerpt] | None = None,
) -> Section:
    """`excerpts` are by a check's place."""
    rows: list[Any] = list(table.itertuples(index=False))
    notes = [row for row in rows if row.basis == "reader's note"]
    refitted = [row for row in rows if row.basis.endswith("records")]
    checks = [row for row in rows if row.basis in ("printed numbers", "records") and row.check != "Not read"]
    others = [row for row in checks if row.basis != "records" and row.verdict not in FLAGGED]
    slips, recomputed = slips_of(table), "Recomputed (synthetic)" if synthetic else "Recomputed"
    blocks: list[Block] = [
        Paragraph(_tally(slips, checks) if rows else ""),
        Paragraph(ABRIDGED if is_abridged else ""),
        *_cards(slips[:MAX_FINDINGS], excerpts or {}),
        Paragraph(f"These are the first {MAX_FINDINGS}. audit.csv has all." if slips[MAX_FINDINGS:] else ""),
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
        _table(PRINTED, others[:MAX_OTHER_CHECKS], "Implied", folded or bool(slips) or len(others) > 40),
        Paragraph(
            f"The table has the first {MAX_OTHER_CHECKS}. audit.csv has all." if others[MAX_OTHER_CHECKS:] else ""
        ),
    ]
    return Section("Audit of the published figures", blocks)


def _tally(slips: list[Slip], checks: list[Any]) -> str:
    verdicts = [row.verdict for row in checks]
    if set(verdicts) <= {"not checkable"}:
        return "No printed number could be checked against another."
    unchecked = f", and {verdicts.count('not checkable'):,} could not be made" if "not checkable" in verdicts else ""
    return sentences(
        f"The audit has {tally_of(slips)}. Of the other checks, {verdicts.count('consistent'):,} passed{unchecked}.",
        "Each printed number is allowed its rounding. Inconsistent means impossible by arithmetic under every usual",
        "method, and suspect means unlikely or unexplained. Either often comes from a slip in copying, and neither",
        "says how it arose. Numbers that agree may still be wrong.",
    )


def _subject(*rows: Any) -> str:
    return ", ".join(dict.fromkeys(filter(None, [rows[0].subject, *(row.link for row in rows)])))


def _cards(slips: list[Slip], excerpts: Mapping[str, Excerpt]) -> Iterator[Block]:
    for weight, title in WEIGHTS.items():
        yield Heading(title)
        for slip in (slip for slip in slips if slip[0].weight == weight):
            first = slip[0]
            alike = [row for row in slip if row.check == first.check]
            facts = {
                name: "; ".join(dict.fromkeys(getattr(row, column) for row in alike)) for name, column in FACTS.items()
            }
            facts["Likeliest correction"] = _correction(slip)
            facts["It also trips"] = " ".join(
                dict.fromkeys(
                    f"{row.check}{f' ({row.where})' * (row.where != first.where)}: {row.reason}"
                    for row in slip
                    if row not in alike
                )
            )
            subject, shown = (
                _subject(*alike),
                next((excerpts[row.where] for row in slip if row.where in excerpts), None),
            )
            yield Card(
                first.verdict,
                sentences(digits.capital(first.check), subject and f"({subject})"),
                first.reason,
                facts,
                shown,
            )


def _correction(slip: Slip) -> str:
    """The counts or a second printing know more than a row's own figures do."""
    found = [row.correction for row in slip if isinstance(row.correction, str) and row.correction]
    return min(found, key=lambda text: text.startswith("If the rest"), default="")


def questions_section(table: pd.DataFrame) -> Section:
    slips = slips_of(table)[:MAX_FINDINGS]
    opening = (
        "We checked the printed figures against one another, and would be grateful for your help with these points."
    )
    questions = [f"{number}. {_question(slip)}" for number, slip in enumerate(slips, start=1)]
    closing = "We may have misread the layout or the method, and apologise if so."
    return Section("Questions for the authors", list(map(Paragraph, [opening, *questions, closing])) if slips else [])


def _question(slip: Slip) -> str:
    first = slip[0]
    place = ", ".join(
        filter(None, [re.sub(r", (?:row|column|ratio) \d+", "", first.where), first.subject and f"“{first.subject}”"])
    )
    lead = f"{digits.capital(place)}{f' ({first.published})' * bool(first.published)}."
    if first.check.startswith("Method"):
        return f"{lead} {first.reason} Could you comment?"
    reason = first.reason.replace("At least one of these numbers is misprinted.", "").strip()
    return sentences(lead, reason, _correction(slip), "Could you check this?")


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
