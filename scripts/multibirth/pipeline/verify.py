"""Recompute a finished run, and say whether it still holds."""

import csv
import io
import json
import math
from collections.abc import Iterator
from itertools import zip_longest
from pathlib import Path

from multibirth.audit.claims import load_claims
from multibirth.audit.run import audit_claims
from multibirth.pipeline.fingerprints import checksum
from multibirth.pipeline.in_memory import compute
from multibirth.pipeline.inputs import Inputs
from multibirth.pipeline.outputs import Outputs
from multibirth.pipeline.store import csv_texts
from multibirth.refusal import Refusal


def verify_folder(folder: Path) -> dict[str, list[str]]:
    """For each run in the folder, what no longer holds."""
    folder = folder.resolve()
    for pattern in ("", "results/*/", "*/"):
        runs = sorted({path.parent for name in ("private", "provenance.json") for path in folder.glob(pattern + name)})
        if runs := [run for run in runs if run.parent.name == "results"]:
            return {run.name: _differences(Outputs(run.parents[1], run.name)) for run in runs}
    raise Refusal(f'"{folder}" holds no run. Give the folder that holds results/, or one results/<name> folder.')


def _differences(outputs: Outputs) -> list[str]:
    try:
        recorded = json.loads(outputs.provenance.read_text())
        places = [Path(outputs.results, place) for place in json.loads(outputs.origin.read_text())]
        edits = list(_edited_outputs(outputs, recorded["outputs"]))
        before = [(each["file"], each["sha256"]) for each in recorded["inputs"]]
        is_audit = recorded["study"] is None
    except (OSError, ValueError, KeyError, TypeError):
        return ["the run did not finish, or its provenance.json or private/origin.txt is missing or damaged"]
    origin = next((place for place in places if place.is_file()), places[-1])
    try:
        checksums, texts = _recompute_audit(origin) if is_audit else _recompute_study(origin)
    except (Refusal, OSError) as refusal:
        return [*edits, f"the inputs can no longer be analysed: {refusal}"]
    now = [(path.name, found) for path, found in checksums.items()]
    changed = sorted({name for name, _ in set(before) ^ set(now)})
    return [
        *(f"input {name} has changed, or was added or removed" for name in changed),
        *edits,
        *filter(None, (_first_difference(outputs.results / name, text) for name, text in texts.items())),
    ]


def _recompute_audit(claims: Path) -> tuple[dict[Path, str], dict[str, str]]:
    return {claims: checksum(claims)}, csv_texts("audit", {"audit": audit_claims(load_claims(claims))}, False)


def _recompute_study(path: Path) -> tuple[dict[Path, str], dict[str, str]]:
    inputs, texts = Inputs.load(path), dict[str, str]()
    for stage, tables in compute(inputs).items():
        texts |= csv_texts(stage, tables, inputs.study.synthetic)
    return inputs.checksums(), texts


def _edited_outputs(outputs: Outputs, recorded: dict[str, str]) -> Iterator[str]:
    for name, expected in recorded.items():
        if not (outputs.root / name).is_file():
            yield f"{name} is missing"
        elif checksum(outputs.root / name) != expected:
            yield f"{name} has been edited since the run"


def _first_difference(path: Path, recomputed: str) -> str | None:
    if not path.is_file():
        return f"{path.name} comes out of the recomputation, but is not among the results"
    stored = list(csv.reader(io.StringIO(path.read_text("utf-8", errors="replace"))))
    fresh = list(csv.reader(io.StringIO(recomputed)))
    for line, (old, new) in enumerate(zip_longest(stored, fresh, fillvalue=list[str]()), start=1):
        for column, was, now in zip_longest(fresh[0], old, new, fillvalue=""):
            if was != now and not _close(was, now):
                return f'{path.name}, line {line}, column "{column}" reads "{was}", but recomputes as "{now}"'
    return None


def _close(was: str, now: str) -> bool:
    """Another processor may round the last digits differently."""
    try:
        return math.isclose(float(was), float(now), rel_tol=1e-6, abs_tol=1e-9)
    except ValueError:
        return False
