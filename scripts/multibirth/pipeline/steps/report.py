"""From a study's tables to its figures and the two copies of its report."""

import json
from pathlib import Path
from typing import Any

from multibirth.comparison.site_export import site_export
from multibirth.figures.catalogue import draw_copies
from multibirth.pipeline.outputs import Outputs
from multibirth.pipeline.provenance import publish
from multibirth.pipeline.table_files import Files, read_tables
from multibirth.report.blocks import Document
from multibirth.report.html import as_html
from multibirth.report.study_report import exact_report, study_report
from multibirth.results.copy import Results
from multibirth.study.schema import Study


def draw_figures(tables: list[str], study: Study, figures: str) -> None:
    found = read_tables(tables)
    Path(figures).write_text(json.dumps(draw_copies(Results.shared("", study, found), Results.exact("", study, found))))


def write_report(tables: list[str], figures: str, provenance: str, study: Study, files: Files) -> None:
    results, document = compose(tables, figures, provenance, study)
    exact = Results.exact(results.name, study, read_tables(tables))
    contents = {
        files["report"]: as_html(document),
        files["site_export"]: site_export(results).model_dump_json(indent=1).encode(),
        files["exact_report"]: as_html(exact_report(exact, _read(figures)["exact"], _read(provenance))),
    }
    publish(contents, provenance, files["checksums"])
    Outputs.of(provenance).keep_to_owner()
    Outputs.of(provenance).withdraw_exports()


def compose(tables: list[str], figures: str, provenance: str, study: Study) -> tuple[Results, Document]:
    """The shared copy."""
    results = Results.shared(Outputs.of(provenance).name, study, read_tables(tables))
    return results, study_report(results, _read(figures)["shared"], _read(provenance))


def _read(path: str) -> Any:
    return json.loads(Path(path).read_bytes())
