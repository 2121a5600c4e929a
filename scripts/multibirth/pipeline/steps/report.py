"""From a study's tables to its figures and its report."""

import json
from pathlib import Path

from multibirth.comparison.site_export import site_export
from multibirth.figures.catalogue import draw_all
from multibirth.pipeline.outputs import Outputs
from multibirth.pipeline.provenance import publish
from multibirth.pipeline.table_files import Files, read_tables
from multibirth.report.blocks import Document
from multibirth.report.html import as_html
from multibirth.report.study_report import study_report
from multibirth.results.shared import Results
from multibirth.study.schema import Study


def draw_figures(tables: list[str], study: Study, figures: str) -> None:
    drawn = draw_all(Results.of("", study, read_tables(tables)))
    Path(figures).write_text(json.dumps({name: files["svg"].decode() for name, files in drawn.items()}))


def write_report(tables: list[str], figures: str, provenance: str, study: Study, files: Files) -> None:
    results, document = compose(tables, figures, provenance, study)
    export = site_export(results).model_dump_json(indent=1).encode()
    publish({files["report"]: as_html(document), files["site_export"]: export}, provenance, files["checksums"])
    Outputs.of(provenance).withdraw_exports()


def compose(tables: list[str], figures: str, provenance: str, study: Study) -> tuple[Results, Document]:
    results = Results.of(Outputs.of(provenance).name, study, read_tables(tables))
    return results, study_report(results, *(json.loads(Path(path).read_bytes()) for path in (figures, provenance)))
