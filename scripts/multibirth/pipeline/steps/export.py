"""The report as a manuscript, with its tables and figures as files."""

from multibirth.figures.catalogue import draw_all
from multibirth.pipeline.provenance import publish
from multibirth.pipeline.steps.report import shared_copy
from multibirth.pipeline.table_files import Files
from multibirth.report.blocks import Figure
from multibirth.report.excel import as_excel
from multibirth.report.manuscript import manuscript
from multibirth.report.word import as_word
from multibirth.study.schema import Study

DPI = 300


def export_tables(tables: list[str], figures: str, provenance: str, study: Study, files: Files) -> None:
    results, document = shared_copy(tables, figures, provenance, study)
    pictures = {name: each["png"] for name, each in draw_all(results, ("png",), DPI).items()}
    word = as_word(manuscript(results, document), pictures)
    publish({files["word"]: word, files["excel"]: as_excel(document)}, provenance, files["checksums"])


def export_figures(tables: list[str], figures: str, provenance: str, study: Study, files: Files) -> None:
    results, document = shared_copy(tables, figures, provenance, study)
    drawn = draw_all(results, ("svg", "pdf", "png"), DPI)
    contents = {
        f"{files['folder']}/{figure.label.replace(' ', '_').lower()}_{figure.name}.{ending}": content
        for figure in document.blocks(Figure)
        for ending, content in drawn[figure.name].items()
    }
    publish(contents, provenance, files["checksums"])
