"""The record of how a run was made. It holds file names but no paths."""

import json
import platform
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any

from multibirth import __version__
from multibirth.pipeline import first_release, receipts
from multibirth.pipeline.commit import commit_of
from multibirth.pipeline.fingerprints import PACKAGE, checksum, code_digest, versions
from multibirth.pipeline.inputs import Inputs
from multibirth.pipeline.origin import record_origin
from multibirth.pipeline.outputs import Outputs

COMMIT_FILE = PACKAGE / "bundled" / "commit"


def describe(kind: str, checksums: dict[Path, str], inputs: Inputs | None = None) -> dict[str, Any]:
    return {
        "format": 1,
        "kind": kind,
        "inputs": [{"file": path.name, "sha256": found} for path, found in checksums.items()],
        "study": _resolved(inputs) if inputs else None,
        **({"answers": inputs.answers.given} if inputs and inputs.answers.given else {}),
        "versions": {"multibirth": __version__, "python": platform.python_version(), **versions()},
        "commit": _commit(),
        "code": code_digest(),
    }


@cache
def _commit() -> str:
    return COMMIT_FILE.read_text() if COMMIT_FILE.exists() else commit_of(PACKAGE.parents[1])


def record_study(inputs: Inputs, checksums: list[str], made: list[str], provenance: str) -> None:
    outputs, kept = Outputs.of(provenance), set(map(Path, made))
    for path in {*receipts.with_receipts(outputs.results), *receipts.with_receipts(outputs.private)} - kept:
        if path not in (outputs.provenance, outputs.exact_report):
            receipts.withdraw(path)
    for pattern in ("private/tables/*.json", "private/fits/*.json", *first_release.WORKING_FILES):
        for path in set(outputs.results.glob(pattern)) - kept:
            path.unlink()
    tables = [path for path in made if not path.endswith(".json")]
    record(describe("study", dict(zip(inputs.files, checksums, strict=True)), inputs), inputs.files, tables, outputs)


def record(description: dict[str, Any], inputs: list[Path], tables: list[str], outputs: Outputs) -> None:
    record_origin(outputs, inputs)
    written = {Path(path).relative_to(outputs.root).as_posix(): receipts.receipt(Path(path))[-1] for path in tables}
    recorded = json.dumps(description | {"outputs": written}, indent=2)
    receipts.write(outputs.provenance, f"{recorded}\n".encode())


def publish(contents: dict[str, bytes], provenance: str, checksums: str) -> None:
    """Write reports, and their checksums beside that of the provenance, which ties them to this run."""
    receipts.refuse_to_overwrite(map(Path, contents))
    for path, content in contents.items():
        receipts.write(Path(path), content, owner_only=Path(path) == Outputs.of(provenance).exact_report)
    Path(checksums).parent.mkdir(exist_ok=True)
    Path(checksums).write_text(json.dumps(_checksums([*contents, provenance], Outputs.of(provenance))))


def changed_outputs(outputs: Outputs) -> Iterator[str]:
    """What is no longer as the recorded run left it."""
    expected = json.loads(outputs.provenance.read_bytes())["outputs"]
    ((provenance, current),) = _checksums([outputs.provenance], outputs).items()
    for shared in (json.loads(path.read_bytes()) for path in sorted(outputs.private.glob("shared/*.json"))):
        if shared.pop(provenance) != current:
            yield f"{next(iter(shared))} is from an earlier run than the tables, or provenance.json has been edited"
        expected |= shared
    for name, found in expected.items():
        if not (outputs.root / name).is_file():
            yield f"{name} is missing"
        elif checksum(outputs.root / name) != found:
            yield f"{name} has been edited since the run"


def _checksums(paths: list[Any], outputs: Outputs) -> dict[str, str]:
    return {Path(path).relative_to(outputs.root).as_posix(): checksum(Path(path)) for path in paths}


def _resolved(inputs: Inputs) -> dict[str, Any]:
    study = inputs.study
    resolved = study.model_dump(mode="json", exclude_none=True) | {"records": study.records.shareable()}
    if not inputs.has_study_file:
        # The levels came from the records. The ones declared are the paper's, and say nothing of this hospital.
        for variable in resolved["variables"].values():
            variable.pop("levels", None)
    return _without_blanks(resolved | {"claims": Path(study.claims).name if study.claims else None})


def _without_blanks(block: dict[str, Any]) -> dict[str, Any]:
    kept = {}
    for key, value in block.items():
        if value not in (None, [], {}) and (value is not False or key == "selection"):
            kept[key] = _without_blanks(value) if isinstance(value, dict) and key != "levels" else value
    return kept
