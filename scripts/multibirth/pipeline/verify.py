"""Recompute a finished run, and say whether it still holds."""

import csv
import io
import json
import math
from collections.abc import Iterator
from itertools import zip_longest
from pathlib import Path
from typing import Any

from multibirth.arrays import Tables
from multibirth.audit.whole_file import audit_path
from multibirth.comparison.pooling import pooled_tables
from multibirth.comparison.site_export import read_exports
from multibirth.pipeline.fingerprints import checksum
from multibirth.pipeline.in_memory import compute
from multibirth.pipeline.inputs import Inputs
from multibirth.pipeline.origin import earlier_inputs, found_at, kind_of_run
from multibirth.pipeline.outputs import Outputs
from multibirth.pipeline.provenance import changed_outputs
from multibirth.refusal import Refusal
from multibirth.results.tables import as_csv, registered
from multibirth.study.answers import Answers

# In a run of an earlier release, only checksums can vouch for the tables whose rows have changed since.
_SINCE_0_4 = "bootstrap_auc bootstrap_selection"
_SINCE_0_3 = f"audit classification imputed_coefficients {_SINCE_0_4}"
_SINCE_0_2 = f"pooled rates two_way_rates association_tests characteristics {_SINCE_0_3}"
CHANGED_SINCE = {
    "0.1.0": f"calibration binned_residuals {_SINCE_0_2}",
    "0.2.0": _SINCE_0_2,
    "0.3.0": _SINCE_0_3,
    "0.4.0": _SINCE_0_4,
}
OTHER_QUADRATURE = (*CHANGED_SINCE, "0.5.0", "0.6.0")
# Unless the model is ordinary, these releases' intervals, curves and criteria have changed too, but not these columns.
UNSETTLED = ("0.1.0", "0.2.0", "0.3.0")
SETTLED = {"flow": "records", "models": "n events deviance auc", "coefficients": "estimate", "baby_risks": "risk"}


def verify_folder(folder: Path) -> dict[str, list[str]]:
    """For each run in the folder, what no longer holds."""
    folder = folder.resolve()
    for pattern in ("", "results/*/", "*/"):
        runs = sorted({path.parent for name in ("private", "provenance.json") for path in folder.glob(pattern + name)})
        if runs := [run for run in runs if run.parent.name == "results"]:
            return {run.name: list(_differences(Outputs(run.parents[1], run.name))) for run in runs}
    raise Refusal(f'"{folder}" holds no run. Give the folder that holds results/, or one results/<name> folder.')


def _differences(outputs: Outputs) -> Iterator[str]:
    try:
        recorded, places = json.loads(outputs.provenance.read_bytes()), earlier_inputs(outputs)
        kind, before = kind_of_run(recorded), {(each["file"], each["sha256"]) for each in recorded["inputs"]}
        yield from list(changed_outputs(outputs))
    except (OSError, ValueError, KeyError, TypeError):
        yield "the run did not finish, or its provenance.json or private/origin.txt is missing or damaged"
        return
    try:
        files, tables, synthetic = _recompute(kind, list(map(found_at, places)), recorded.get("answers", {}))
    except (Refusal, OSError) as refusal:
        yield f"the inputs can no longer be analysed: {refusal}"
        return
    for name in sorted({name for name, _ in before ^ {(path.name, checksum(path)) for path in files}}):
        yield f"input {name} has changed, or was added or removed"
    texts = {f"{name}.csv": as_csv(name, table, synthetic) for name, table in tables.items() if "/" not in name}
    release = recorded["versions"]["multibirth"]
    changed = CHANGED_SINCE.get(release, "").split()
    made = {Path(name).name for name in recorded["outputs"]}
    compared = [name for name in texts if not changed or (name in made and Path(name).stem not in changed)]
    # A random intercept's estimates are as exact as its quadrature, and each release may stop elsewhere within that.
    is_mixed = bool(release in OTHER_QUADRATURE and kind == "study" and recorded["study"].get("random_intercept"))
    is_settled = is_mixed or (release in UNSETTLED and kind == "study" and not _is_ordinary(recorded["study"]))
    tolerance = 1e-3 if is_mixed else 1e-6
    for name in compared:
        columns = SETTLED.get(Path(name).stem, "").split() if is_settled else None
        if columns != [] and (difference := _first_difference(outputs.results / name, texts[name], columns, tolerance)):
            yield difference
    for path in sorted(outputs.results.glob("*.csv")):
        if path.name not in texts and kind != "folder":
            yield f"{path.name} is among the results, but is no table of this run"


def _is_ordinary(study: dict[str, Any]) -> bool:
    keys = [
        "survey",
        "cluster",
        "sample_of_babies",
        "random_intercept",
        "case_control",
        "splines",
        "method",
        "babies",
        "twinning",
    ]
    is_centred = any(each.get("subtract") for each in study["variables"].values())
    return not (any(map(study.get, keys)) or is_centred or {"log", "identity"} & set(study["links"]))


def _recompute(kind: str, paths: list[Path], answers: dict[str, str]) -> tuple[list[Path], Tables, bool]:
    """The files read, the tables, and whether they are synthetic."""
    if kind == "audit":
        return paths, audit_path(paths[0]).tables, False
    if kind == "folder":
        return paths, {}, False  # its index only counts up the files' own runs
    if kind == "comparison":
        sites = read_exports(paths)
        return paths, registered("compare_sites", pooled_tables(sites)), any(site.synthetic for site in sites)
    inputs = Inputs.load(paths[0], Answers.of(**answers))
    return inputs.files, compute(inputs, per_record=False), inputs.study.synthetic


def _first_difference(path: Path, recomputed: str, columns: list[str] | None, tolerance: float) -> str | None:
    fresh = list(csv.DictReader(io.StringIO(recomputed)))
    if not path.is_file():
        return f"{path.name} comes out of the recomputation, but is not among the results" if fresh else None
    stored = csv.DictReader(io.StringIO(path.read_text("utf-8", errors="replace")), restval="")
    for line, (old, new) in enumerate(zip_longest(stored, fresh, fillvalue=dict[str, str]()), start=2):
        for column in columns or old or new:
            was, now = old.get(column, ""), new.get(column, "")
            if was != now and not _close(was, now, tolerance):
                return f'{path.name}, line {line}, column "{column}" reads "{was}", but recomputes as "{now}"'
    return None


def _close(was: str, now: str, tolerance: float) -> bool:
    """Another processor may round the last digits differently."""
    try:
        return math.isclose(float(was), float(now), rel_tol=tolerance, abs_tol=tolerance / 1000)
    except (ValueError, TypeError):
        return False
