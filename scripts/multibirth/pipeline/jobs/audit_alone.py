"""Audit a claims file without records. It is one quick step, so it needs no workflow."""

from pathlib import Path

import pandas as pd

from multibirth.audit.claims import load_claims
from multibirth.audit.run import audit_claims
from multibirth.pipeline import provenance, receipts
from multibirth.pipeline.fingerprints import checksum
from multibirth.pipeline.guard import guard
from multibirth.pipeline.outputs import Outputs
from multibirth.pipeline.store import save
from multibirth.report.blocks import Document
from multibirth.report.html import as_html
from multibirth.report.sections.audit import audit_section
from multibirth.report.sections.provenance import provenance_section


def write_audit(path: Path, outputs: Outputs) -> pd.DataFrame:
    claims = load_claims(path)
    guard(outputs, "audit", [path], [outputs.results / "audit.csv", outputs.shared("html")])
    table = audit_claims(claims)
    save(outputs, "audit", {"audit": table}, synthetic=False)
    description = provenance.describe({path: checksum(path)}, None)
    sections = [audit_section(table), provenance_section(description)]
    receipts.write(outputs.shared("html"), as_html(Document(f"Audit: {claims.title or outputs.name}", sections)))
    provenance.record(outputs, description, "audit", [path])
    return table
