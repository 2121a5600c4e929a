"""The report as a manuscript, with its tables and figures as files."""

from multibirth.figures.catalogue import draw_all
from multibirth.pipeline.latest import Latest
from multibirth.pipeline.provenance import publish
from multibirth.pipeline.steps.report import shared_copy
from multibirth.pipeline.table_files import Files
from multibirth.report.blocks import Figure
from multibirth.report.excel import as_excel
from multibirth.report.manuscript import manuscript
from multibirth.report.word import as_word
from multibirth.results.copy import Results
from multibirth.study.schema import Study

DPI = 300

_files = Latest[dict[str, dict[str, bytes]]]()


def export_tables(tables: list[str], figures: str, provenance: str, study: Study, files: Files) -> None:
    results, document = shared_copy(tables, figures, provenance, study)
    pictures = {name: each["png"] for name, each in _drawn(results, provenance).items()}
    word = as_word(manuscript(results, document), pictures)
    publish({files["word"]: word, files["excel"]: as_excel(document)}, provenance, files["checksums"])


def export_figures(tables: list[str], figures: str, provenance: str, study: Study, files: Files) -> None:
    results, document = shared_copy(tables, figures, provenance, study)
    drawn = _drawn(results, provenance)
    contents = {
        f"{files['folder']}/{figure.label.replace(' ', '_').lower()}_{figure.name}.{ending}": content
        for figure in document.blocks(Figure)
        for ending, content in drawn[figure.name].items()
    }
    publish(contents, provenance, files["checksums"])


def _drawn(results: Results, provenance: str) -> dict[str, dict[str, bytes]]:
    """Once for both rules, where they are threads of one run."""
    return _files.get(provenance, lambda: draw_all(results, ("svg", "pdf", "png"), DPI))
