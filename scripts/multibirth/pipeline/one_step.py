"""Work that needs no records, and so no workflow: an audit alone, and a comparison of sites."""

from collections.abc import Callable
from pathlib import Path

from multibirth.arrays import Tables
from multibirth.audit.whole_file import Audited, audit_path
from multibirth.pipeline import provenance
from multibirth.pipeline.fingerprints import checksum
from multibirth.pipeline.guard import guard
from multibirth.pipeline.outputs import Outputs
from multibirth.pipeline.table_files import write_tables
from multibirth.report.audit_report import audit_report
from multibirth.report.blocks import Document
from multibirth.report.html import as_html

STEPS_OF = {"audit": "audit_claims", "folder": "audit_folder", "comparison": "compare_sites"}


def write_audit(path: Path, outputs: Outputs) -> Audited:
    audited = audit_path(path)
    write_run("audit", [path], audited.tables, False, lambda about: audit_report(audited, outputs.name, about), outputs)
    return audited


def write_comparison(paths: list[Path], outputs: Outputs) -> None:
    # Imported late, as an audit draws nothing.
    from multibirth.comparison.page import comparison_page
    from multibirth.comparison.pooling import pooled_tables
    from multibirth.comparison.site_export import read_exports

    sites = read_exports(paths)
    tables, synthetic = pooled_tables(sites), any(site.synthetic for site in sites)
    write_run("comparison", paths, tables, synthetic, lambda about: comparison_page(sites, tables, about), outputs)


def write_run(
    kind: str, inputs: list[Path], tables: Tables, synthetic: bool, page: Callable[..., Document], outputs: Outputs
) -> None:
    steps = [STEPS_OF[kind], *(["audit_article"] if "ratios" in tables else [])]
    files, report = [file for step in steps for file in outputs.tables(step).values()], outputs.shared("html")
    guard(outputs, kind, inputs, [*map(Path, files), report])
    description = provenance.describe(kind, {path: checksum(path) for path in inputs})
    content = as_html(page(description))
    for step in steps:
        own = outputs.tables(step)
        write_tables(step, {name: table for name, table in tables.items() if name in own}, synthetic, own)
    provenance.record(description, inputs, files, outputs)
    provenance.publish(
        {str(report): content}, str(outputs.provenance), str(outputs.private / "shared/write_report.json")
    )
