"""Run every check on the printed numbers."""

from collections.abc import Iterable

import pandas as pd

from multibirth.audit.checks import CHECKS
from multibirth.audit.finding import Finding, Verdict
from multibirth.audit.schema import Claims

NOTHING_TO_CHECK = Finding(
    "Printed numbers", "", "", "", Verdict.NOT_CHECKABLE, "No two of the numbers given bear on each other."
)


def audit_claims(claims: Claims) -> pd.DataFrame:
    """One row for each check that the printed numbers allow, with what matters most first."""
    return audit_table(printed_findings(claims)).drop(columns="gives_counts")


def printed_findings(claims: Claims) -> list[Finding]:
    return [finding for check in CHECKS for finding in check(claims)]


def audit_table(findings: Iterable[Finding]) -> pd.DataFrame:
    ranked = sorted(findings, key=lambda finding: list(Verdict).index(finding.verdict)) or [NOTHING_TO_CHECK]
    return pd.DataFrame([vars(finding) | {"verdict": str(finding.verdict)} for finding in ranked])
