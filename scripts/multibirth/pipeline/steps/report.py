"""From a study's tables to its figures and the two copies of its report."""

import json
from dataclasses import replace
from pathlib import Path
from typing import Any

from multibirth.comparison.site_export import site_export
from multibirth.figures.catalogue import draw_copies
from multibirth.pipeline.fingerprints import digest
from multibirth.pipeline.latest import Latest
from multibirth.pipeline.outputs import Outputs
from multibirth.pipeline.provenance import publish
from multibirth.pipeline.table_files import Files, read_tables
from multibirth.report.blocks import Document
from multibirth.report.html import as_html
from multibirth.report.study_report import exact_report, study_report
from multibirth.results.copy import Results
from multibirth.study.schema import Study

_both_copies = Latest[tuple[Results, Results]]()


def draw_figures(tables: list[str], study: Study, figures: str) -> None:
    Path(figures).write_text(json.dumps(draw_copies(*_copies("", study, tables))))


def write_report(tables: list[str], figures: str, provenance: str, study: Study, files: Files) -> None:
    outputs, drawn, description = Outputs.of(provenance), _read(figures), _read(provenance)
    shared, exact = _copies(outputs.name, study, tables)
    contents = {
        files["report"]: as_html(study_report(shared, drawn["shared"], description)),
        files["site_export"]: site_export(shared).model_dump_json(indent=1).encode(),
        files["exact_report"]: as_html(exact_report(exact, drawn["exact"], description)),
    }
    publish(contents, provenance, files["checksums"])
    outputs.withdraw_exports()


def shared_copy(tables: list[str], figures: str, provenance: str, study: Study) -> tuple[Results, Document]:
    shared, _ = _copies(Outputs.of(provenance).name, study, tables)
    return shared, study_report(shared, _read(figures)["shared"], _read(provenance))


def _copies(name: str, study: Study, tables: list[str]) -> tuple[Results, Results]:
    """The figures, the report and the exports are jobs apart, but hide the same counts."""
    texts = [Path(path).read_text() for path in tables]
    both = _both_copies.get(
        digest(repr(study.untitled), texts), lambda: Results.copies(name, study, read_tables(texts))
    )
    shared, exact = (replace(each, name=name, study=study) for each in both)
    return shared, exact


def _read(path: str) -> Any:
    return json.loads(Path(path).read_bytes())
