"""Audit a claims file, beside a study's records."""

from pathlib import Path

from multibirth.audit.against_records import audit_with_records
from multibirth.audit.claims import load_claims
from multibirth.counts.table import Counts
from multibirth.pipeline.table_files import Files, write_tables
from multibirth.study.schema import Study


def audit_claims(counts: str, claims: Path, study: Study, files: Files) -> None:
    table = audit_with_records(load_claims(claims), study, Counts.read(Path(counts)))
    write_tables("audit_claims", {"audit": table}, study.synthetic, files)
