"""Audit a claims file, beside a study's records."""

from pathlib import Path

from multibirth.arrays import Tables
from multibirth.audit.against_records import audit_with_records
from multibirth.audit.claims import load_claims
from multibirth.counts.table import Counts
from multibirth.study.schema import Study


def audit_tables(counts: Counts, study: Study) -> Tables:
    return {"audit": audit_with_records(load_claims(Path(str(study.claims))), study, counts)}
