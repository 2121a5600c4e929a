"""Keep a patient's details out of messages. The row and the column are enough to find a cell."""

import re

from multibirth.records.problems import Fault, quoted
from multibirth.study.vocabulary import is_unknown

RECURRING = 5  # rows: a value typed so often is a code or a level, and its remedy is a line in the study file
MANY_FAULTS = 10  # distinct values: a column with more is probably not the one meant, and may be one of names
_NUMBER_OR_DATE = re.compile(r"[-+]?\d[\d\s.,/:-]*")


def without_personal_text(fault: Fault, word: str, rows: int, faults_in_column: int) -> Fault:
    if rows >= RECURRING or quoted(word) not in fault.reason:
        return fault
    if faults_in_column <= MANY_FAULTS and not _looks_personal(word):
        return fault
    is_quoted = max(re.findall(r"\w+", word[:60]), key=len, default="") in fault.remedy
    return Fault(
        fault.reason.replace(quoted(word), "the value (not shown, as it may be a patient's details)"),
        "Correct the cell, or list its value in the study file." if is_quoted else fault.remedy,
    )


def looks_like_a_record(headings: list[str]) -> bool:
    return any(_NUMBER_OR_DATE.fullmatch(heading.strip()) for heading in headings)


def _looks_personal(word: str) -> bool:
    """A name, an address, a phone or hospital number, or a sentence."""
    words = re.findall(r"[^\W\d_]{2,}", word)
    has_a_number = sum(map(str.isdecimal, word)) > 8 or re.search(r"(?<![.,\d])\d{7}", word)
    is_a_phrase = len(words) > 2 or sum(each[0].isupper() for each in words) > 1
    return bool("@" in word or has_a_number or (is_a_phrase and not is_unknown(word)))
