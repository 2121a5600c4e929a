"""The report's tables and figures, as files for a manuscript."""

import json

from multibirth.figures.catalogue import draw_all
from multibirth.pipeline import receipts
from multibirth.pipeline.jobs.report import compose
from multibirth.pipeline.plan import Plan
from multibirth.report.blocks import Figure
from multibirth.report.excel import as_excel
from multibirth.report.word import as_word


def export_tables(plan: Plan) -> None:
    _, document = compose(plan, json.loads(plan.outputs.provenance.read_text()))
    receipts.write(plan.outputs.shared("docx"), as_word(document))
    receipts.write(plan.outputs.shared("xlsx"), as_excel(document))


def export_figures(plan: Plan) -> None:
    results, document = compose(plan, json.loads(plan.outputs.provenance.read_text()))
    folder, drawn = plan.outputs.shared("figures"), draw_all(results, ("svg", "pdf", "png"), dpi=300)
    folder.mkdir(exist_ok=True)
    for figure in document.blocks(Figure):
        for ending, content in drawn[figure.name].items():
            receipts.write(folder / f"{figure.label.replace(' ', '_').lower()}_{figure.name}.{ending}", content)
