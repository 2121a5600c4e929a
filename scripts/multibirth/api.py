"""The Python interface. Each function imports what it needs, so that `import multibirth` costs nothing."""

import os
import signal
import subprocess
import sys
from pathlib import Path
from typing import TYPE_CHECKING

from multibirth.refusal import Refusal

if TYPE_CHECKING:
    import pandas as pd

Place = str | os.PathLike[str]


def analyse(study: Place) -> "dict[str, pd.DataFrame]":
    """The exact result tables of a study file or a file of records, by name. Nothing is written."""
    from multibirth.pipeline.in_memory import compute
    from multibirth.pipeline.inputs import Inputs

    inputs = Inputs.load(Path(study))
    if len(inputs.sources) > 1:
        inputs.checksums()  # refuses the same file twice
    tables = {name: table for stage in compute(inputs).values() for name, table in stage.items() if len(table)}
    label = {"synthetic": True} if inputs.study.synthetic else {}
    return {name: table.assign(**label) for name, table in tables.items()}


def run(study: Place, out: Place = ".", exports: bool = False, name: str | None = None) -> Path:
    """Run the workflow as `multibirth run` does, and give the report's path."""
    from multibirth.pipeline.inputs import study_name
    from multibirth.pipeline.outputs import Outputs
    from multibirth.progress import MARK

    outputs = Outputs(Path(out), study_name(Path(study), name))
    options = [f"--out={out}", f"--name={outputs.name}"]
    if exports:
        options.append("--exports")
    # A process of its own, since Snakemake changes folder and cannot start inside a notebook's event loop.
    command = [sys.executable, "-m", "multibirth", "run", *options, "--", str(study)]
    ended = subprocess.run(command, capture_output=True, encoding="utf-8", env=os.environ | {"PYTHONUTF8": "1"})
    if ended.returncode:
        said = [line for line in ended.stderr.splitlines() if not line.startswith(MARK)]
        if ended.returncode < 0:
            said.append(
                f"The system ended the run ({signal.strsignal(-ended.returncode)}), most often for lack of memory."
            )
        raise Refusal("\n".join(said).strip())
    return outputs.shared("html")


def init(*records: Place, out: Place | None = None) -> Path:
    """Draft a study file from the records, and give its path. An existing file is never replaced."""
    from multibirth.drafting.draft import draft_study
    from multibirth.pipeline.inputs import STUDY_ENDINGS, study_name

    files = [Path(path) for path in records]
    target = Path(out or f"{study_name(files[0])}.yaml")
    if target.suffix.lower() not in STUDY_ENDINGS:
        raise Refusal(f'"{target}" is no name for a study file. End it with .yaml.')
    if target.exists():
        raise Refusal(f'"{target}" exists, and may hold your edits. Remove it, or choose another name with --out.')
    text = draft_study(files, target)
    target.parent.mkdir(parents=True, exist_ok=True)
    target.write_text(text, encoding="utf-8")
    return target


def audit_file(claims: Place, out: Place | None = None, name: str | None = None) -> "pd.DataFrame":
    """Check a claims file or coefficient table. With `out`, also write audit.csv and the audit page there."""
    from multibirth.audit.claims import load_claims
    from multibirth.audit.run import audit_claims

    if out is None:
        return audit_claims(load_claims(Path(claims)))
    from multibirth.pipeline.inputs import study_name
    from multibirth.pipeline.jobs.audit_alone import write_audit
    from multibirth.pipeline.outputs import Outputs

    return write_audit(Path(claims), Outputs(Path(out), study_name(Path(claims), name)))


def verify(folder: Place) -> dict[str, list[str]]:
    """Recompute each finished run in the folder, and list what no longer holds. An empty list is a pass."""
    from multibirth.pipeline.verify import verify_folder

    return verify_folder(Path(folder))


def compare(*exports: Place, out: Place = ".", name: str = "comparison") -> Path:
    """Pool the sites' exports (reports/<name>.site.json), and give the comparison page's path."""
    from multibirth.pipeline.jobs.compare import write_comparison

    return write_comparison([Path(path) for path in exports], Path(out), name)
