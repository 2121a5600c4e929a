"""One row of an audit."""

from dataclasses import dataclass
from enum import StrEnum


class Verdict(StrEnum):
    """In the order in which an audit lists them."""

    INCONSISTENT = "inconsistent"
    SUSPECT = "suspect"
    NOT_CHECKABLE = "not checkable"
    CONSISTENT = "consistent"


class Weight(StrEnum):
    """What a slip changes, in the order in which an audit lists them."""

    CONCLUSION = "may change a conclusion"
    NUMBER = "changes a number"
    COSMETIC = "cosmetic"


FLAGGED = (Verdict.INCONSISTENT, Verdict.SUSPECT)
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
    slip: str = ""  # checks that one slip trips share this. Left out: those of one kind and subject
    correction: str = ""
    weight: Weight = Weight.NUMBER


def must(holds: bool, agreement: str, conflict: str) -> Judgement:
    """For a relation that arithmetic requires."""
    return (Verdict.CONSISTENT, agreement) if holds else (Verdict.INCONSISTENT, conflict)


def should(holds: bool, agreement: str, doubt: str) -> Judgement:
    """For a relation that is only usual."""
    return (Verdict.CONSISTENT, agreement) if holds else (Verdict.SUSPECT, doubt)
