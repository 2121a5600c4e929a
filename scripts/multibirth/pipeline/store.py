"""Write a stage's tables, and read them back."""

import json
from collections.abc import Callable

import pandas as pd

from multibirth.arrays import Tables
from multibirth.counts.table import Counts
from multibirth.pipeline import receipts
from multibirth.pipeline.outputs import Outputs
from multibirth.pipeline.plan import Plan
from multibirth.pipeline.stages import ANALYSES
from multibirth.study.schema import Study

PER_RECORD = "private/diagnostics"
EMPTY_HEADERS = {
    "selection": "link,model,aic,delta,weight",
    "selection_main": "link,model,aic,delta,weight",
    "marginal_effects": "link,term,estimate,std_error",
}


def write_tables(plan: Plan, stage: str, analysis: Callable[[Counts, Study], Tables] | None) -> None:
    study = plan.study(stage)
    tables = analysis(Counts.read(plan.outputs.counts), study) if analysis else {}
    save(plan.outputs, stage, tables, study.synthetic)


def save(outputs: Outputs, stage: str, tables: Tables, synthetic: bool) -> None:
    tables = {name: table for name, table in tables.items() if len(table)}
    texts, per_record = csv_texts(stage, tables, synthetic), tables.pop(PER_RECORD, None)
    outputs.private.mkdir(parents=True, exist_ok=True)
    files = {name: text.encode() for name, text in texts.items()}
    if per_record is not None:
        files[f"{PER_RECORD}.parquet"] = per_record.to_parquet(index=False, use_dictionary=["link"])
    for outdated in set(outputs.written_by(stage)) - {outputs.results / name for name in files}:
        receipts.withdraw(outdated)
    outputs.manifest(stage).write_text(json.dumps(list(files)))
    for name, content in files.items():
        receipts.write(outputs.results / name, content)
    outputs.bundle(stage).write_text(json.dumps({name: table.to_dict("list") for name, table in tables.items()}))


def csv_texts(stage: str, tables: Tables, synthetic: bool) -> dict[str, str]:
    """Each public table's file name and text."""
    texts = {f"{name}.csv": f"{EMPTY_HEADERS.get(name)}\n" for name in ANALYSES[stage].tables}
    for name, table in tables.items():
        if len(table) and not name.startswith("private/"):
            texts[f"{name}.csv"] = csv_text(table, synthetic)
    return texts


def csv_text(table: pd.DataFrame, synthetic: bool) -> str:
    texts = table.select_dtypes(["str", "object"])
    inert = {name: pd.Series(map(_inert, column), table.index, object) for name, column in texts.items()}
    return table.assign(**inert | ({"synthetic": True} if synthetic else {})).to_csv(index=False, lineterminator="\n")


def read_tables(outputs: Outputs) -> Tables:
    bundles = (json.loads(outputs.bundle(stage).read_text()) for stage in ANALYSES)
    return {name: pd.DataFrame(columns) for bundle in bundles for name, columns in bundle.items()}


def _inert(cell: object) -> object:
    """Text that a spreadsheet would run as a formula gets a leading apostrophe. A signed number does not."""
    if isinstance(cell, str) and cell.startswith(("=", "+", "-", "@", "\t", "\r")):
        return cell if cell[0] in "+-" and set(cell) <= set("0123456789+-−–.,eE to<>%()[]") else f"'{cell}"
    return cell
