"""Cells whose figures ran together, such as `1.64(1.052.56)`."""

import re
from collections.abc import Iterator

from multibirth.audit.estimate import is_centred
from multibirth.audit.finding import Finding, Verdict, Weight
from multibirth.audit.printed import read_number
from multibirth.audit.tables.reading import ReadTable


def misprint_findings(table: ReadTable) -> Iterator[Finding]:
    for cell in table.garbled:
        reason = "It stands among ratios and their intervals, but cannot be read as one."
        yield Finding(
            "Misprint",
            cell.subject,
            cell.text,
            "",
            Verdict.SUSPECT,
            reason,
            where=cell.where,
            slip=cell.where,
            correction=_mended(cell.text),
            weight=Weight.COSMETIC,
        )


def _mended(text: str) -> str:
    """With the lost dash put back, wherever that centres the interval."""
    if found := re.fullmatch(r"(\d*\.?\d+) ?[(\[](\d*\.\d+\.\d+)[)\]]", text):
        for at in range(1, len(found[2])):
            low, high = found[2][:at], found[2][at:]
            if all(re.fullmatch(r"\d*\.\d+", each) for each in (low, high)) and is_centred(
                list(map(read_number, (found[1], low, high))), True, 0.1
            ):
                return f"It probably reads {found[1]} ({low} to {high})."
    return ""
