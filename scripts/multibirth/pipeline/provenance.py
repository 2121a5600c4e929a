"""The record of how a run was made. It holds file names but no paths, so it may be shared."""

import json
import platform
from pathlib import Path
from typing import Any

from multibirth import __version__
from multibirth.pipeline import receipts
from multibirth.pipeline.commit import commit_of
from multibirth.pipeline.fingerprints import PACKAGE, checksum, code_digest, versions
from multibirth.pipeline.origin import record_origin
from multibirth.pipeline.outputs import Outputs
from multibirth.pipeline.stages import ANALYSES
from multibirth.study.schema import Study

COMMIT_FILE = PACKAGE / "bundled" / "commit"


def describe(checksums: dict[Path, str], study: Study | None) -> dict[str, Any]:
    return {
        "format": 1,
        "inputs": [{"file": path.name, "sha256": found} for path, found in checksums.items()],
        "study": _resolved(study) if study else None,
        "versions": {"multibirth": __version__, "python": platform.python_version(), **versions()},
        "commit": COMMIT_FILE.read_text() if COMMIT_FILE.exists() else commit_of(PACKAGE.parents[1]),
        "code": code_digest("", "**/*.py", "report/templates/*"),
    }


def record(outputs: Outputs, description: dict[str, Any], kind: str, inputs: list[Path]) -> None:
    """Write the provenance last, with the checksums of what the run made."""
    tables = [path for stage in ANALYSES for path in outputs.written_by(stage) if path.suffix == ".csv"]
    made = [*tables, *(path for path in map(outputs.shared, ("html", "site.json")) if path.exists())]
    sums = {path.relative_to(outputs.root).as_posix(): checksum(path) for path in made}
    record_origin(outputs, inputs)
    recorded = json.dumps(description | {"kind": kind, "outputs": sums}, indent=2)
    receipts.write(outputs.provenance, f"{recorded}\n".encode())


def _resolved(study: Study) -> dict[str, Any]:
    resolved = study.model_dump(mode="json", exclude_none=True) | {"records": study.records.shareable()}
    if study.records.assumed:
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
