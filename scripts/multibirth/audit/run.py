"""Run every check on the printed numbers, and gather the checks that one slip trips into one finding."""

from collections.abc import Iterable

import pandas as pd

from multibirth.audit.checks import CHECKS
from multibirth.audit.finding import FLAGGED, Finding, Verdict, Weight
from multibirth.audit.schema import Claims

NOTHING_TO_CHECK = Finding(
    "Printed numbers", "", "", "", Verdict.NOT_CHECKABLE, "No two of the numbers given bear on each other."
)


def audit_claims(claims: Claims) -> pd.DataFrame:
    """One row for each check that the printed numbers allow, with what matters most first."""
    return without_records(printed_findings(claims))


def without_records(findings: Iterable[Finding]) -> pd.DataFrame:
    """The table of an audit that has seen no records, and so has no counts to hide."""
    return audit_table(findings).drop(columns="gives_counts")


def printed_findings(claims: Claims) -> list[Finding]:
    return [finding for check in CHECKS for finding in check(claims)]


def audit_table(findings: Iterable[Finding]) -> pd.DataFrame:
    """The checks of one finding share its number and its weight. Those that pass have neither."""
    ranked = sorted(findings, key=lambda finding: list(Verdict).index(finding.verdict)) or [NOTHING_TO_CHECK]
    slips: dict[str, list[Finding]] = {}
    for each in (each for each in ranked if each.verdict in FLAGGED):
        slips.setdefault(each.slip or f"{each.check}, {each.subject}", []).append(each)
    weighed = [(min((each.weight for each in own), key=list(Weight).index), own) for own in slips.values()]
    weighed.sort(key=lambda pair: list(Weight).index(pair[0]))
    rows = [
        vars(each) | {"finding": number, "weight": str(weight)}
        for number, (weight, own) in enumerate(weighed, start=1)
        for each in own
    ]
    rows += [
        vars(each) | {"finding": None, "weight": "", "correction": ""} for each in ranked if each.verdict not in FLAGGED
    ]
    table = pd.DataFrame(rows).drop(columns="slip")
    return table.assign(verdict=table["verdict"].map(str), finding=table["finding"].astype(float))
