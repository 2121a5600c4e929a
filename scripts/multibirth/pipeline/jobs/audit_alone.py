"""Audit a claims file without records. It is one quick step, so it needs no workflow."""

from pathlib import Path

import pandas as pd

from multibirth.audit.claims import load_claims
from multibirth.audit.run import audit_claims
from multibirth.pipeline import provenance
from multibirth.pipeline.fingerprints import checksum
from multibirth.pipeline.outputs import Outputs
from multibirth.pipeline.store import save
from multibirth.refusal import Refusal
from multibirth.report.blocks import Document
from multibirth.report.html import write_html
from multibirth.report.sections.audit import audit_section
from multibirth.report.sections.provenance import provenance_section


def write_audit(path: Path, outputs: Outputs) -> pd.DataFrame:
    if outputs.counts.exists():
        raise Refusal(
            f'A study named "{outputs.name}" has its results here, and the audit would replace them.\n'
            "Give another folder with --out, or rename the claims file."
        )
    outputs.withdraw_all()
    claims = load_claims(path)
    table = audit_claims(claims)
    save(outputs, "audit", {"audit": table}, synthetic=False)
    description = provenance.describe({path: checksum(path)}, None)
    sections = [audit_section(table), provenance_section(description)]
    write_html(Document(f"Audit: {claims.title or outputs.name}", sections), outputs.shared("html"))
    provenance.record(outputs, description, path.absolute())
    return table
