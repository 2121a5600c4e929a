"""From a study's tables and figures to its report."""

import json
from typing import Any

from multibirth.comparison.site_export import site_export
from multibirth.pipeline import provenance, receipts
from multibirth.pipeline.plan import Plan
from multibirth.pipeline.store import read_tables
from multibirth.report.blocks import Document
from multibirth.report.html import as_html
from multibirth.report.study_report import study_report
from multibirth.sharing.results import Results


def write_report(plan: Plan) -> None:
    description = provenance.describe(plan.checksums, plan.inputs.study)
    results, document = compose(plan, description)
    receipts.write(plan.outputs.shared("html"), as_html(document))
    receipts.write(plan.outputs.shared("site.json"), site_export(results).model_dump_json(indent=1).encode())
    plan.outputs.withdraw_exports()
    provenance.record(plan.outputs, description, "study", plan.inputs.files)


def compose(plan: Plan, description: dict[str, Any]) -> tuple[Results, Document]:
    results = Results.of(plan.outputs.name, plan.study("report"), read_tables(plan.outputs))
    return results, study_report(results, json.loads(plan.outputs.bundle("figures").read_text()), description)
