"""One row of an audit."""

from dataclasses import dataclass
from enum import StrEnum


class Verdict(StrEnum):
    """In the order in which an audit lists them."""

    INCONSISTENT = "inconsistent"
    SUSPECT = "suspect"
    NOT_CHECKABLE = "not checkable"
    CONSISTENT = "consistent"


Judgement = tuple[Verdict, str]


@dataclass(frozen=True)
class Finding:
    check: str
    subject: str
    published: str
    computed: str
    verdict: Verdict
    reason: str
    link: str = ""
    where: str = ""
    arithmetic: str = ""
    basis: str = "printed numbers"
    gives_counts: bool = False  # of the records, which a shared report may have to hide


def must(holds: bool, agreement: str, conflict: str) -> Judgement:
    """For a relation that arithmetic requires."""
    return (Verdict.CONSISTENT, agreement) if holds else (Verdict.INCONSISTENT, conflict)


def should(holds: bool, agreement: str, doubt: str) -> Judgement:
    """For a relation that is only usual."""
    return (Verdict.CONSISTENT, agreement) if holds else (Verdict.SUSPECT, doubt)
