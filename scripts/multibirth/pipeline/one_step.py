"""Work that needs no records, and so no workflow: an audit alone, and a comparison of sites."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import pandas as pd

from multibirth.arrays import Tables
from multibirth.audit.claims import load_claims
from multibirth.audit.run import audit_claims
from multibirth.pipeline import provenance
from multibirth.pipeline.fingerprints import checksum
from multibirth.pipeline.guard import guard
from multibirth.pipeline.outputs import Outputs
from multibirth.pipeline.table_files import write_tables
from multibirth.report.blocks import Document
from multibirth.report.html import as_html
from multibirth.report.sections.audit import audit_section
from multibirth.report.sections.provenance import provenance_section

STEP_OF = {"audit": "audit_claims", "comparison": "compare_sites"}


def write_audit(path: Path, outputs: Outputs) -> pd.DataFrame:
    claims = load_claims(path)
    table, title = audit_claims(claims), f"Audit: {claims.title or outputs.name}"

    def page(description: dict[str, Any]) -> Document:
        return Document(title, [audit_section(table), provenance_section(description)])

    _write("audit", [path], {"audit": table}, False, page, outputs)
    return table


def write_comparison(paths: list[Path], outputs: Outputs) -> None:
    # Imported late, as an audit draws nothing.
    from multibirth.comparison.page import comparison_page
    from multibirth.comparison.pooling import pooled_tables
    from multibirth.comparison.site_export import read_exports

    sites = read_exports(paths)
    tables, synthetic = pooled_tables(sites), any(site.synthetic for site in sites)
    _write("comparison", paths, tables, synthetic, lambda about: comparison_page(sites, tables, about), outputs)


def _write(
    kind: str, inputs: list[Path], tables: Tables, synthetic: bool, page: Callable[..., Document], outputs: Outputs
) -> None:
    files, report = outputs.tables(STEP_OF[kind]), outputs.shared("html")
    guard(outputs, kind, inputs, [*map(Path, files.values()), report])
    description = provenance.describe(kind, {path: checksum(path) for path in inputs})
    content = as_html(page(description))
    write_tables(STEP_OF[kind], tables, synthetic, files)
    provenance.record(description, inputs, list(files.values()), outputs)
    provenance.publish(
        {str(report): content}, str(outputs.provenance), str(outputs.private / "shared/write_report.json")
    )
