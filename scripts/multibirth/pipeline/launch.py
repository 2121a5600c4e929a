"""Run the packaged workflow from any folder."""

import contextlib
import io
import json
import os
from pathlib import Path

from multibirth.pipeline.fingerprints import PACKAGE
from multibirth.pipeline.inputs import STUDY_ENDINGS, Inputs
from multibirth.pipeline.outputs import Outputs
from multibirth.pipeline.plan import guard_study
from multibirth.pipeline.progress import say
from multibirth.pipeline.receipts import refuse_to_overwrite


def snakefile() -> Path:
    """A wheel carries the workflow inside the package; a checkout has it at the top."""
    bundled = PACKAGE / "bundled" / "Snakefile"
    return bundled if bundled.exists() else PACKAGE.parents[1] / "Snakefile"


def run_workflow(path: Path, outputs: Outputs, cores: int | None, exports: bool) -> bool:
    """Whether it succeeded. If not, the reason is printed as the process ends."""
    from snakemake.cli import main

    key = "study" if path.suffix.lower() in STUDY_ENDINGS else "data"
    # Checked here too, so that a refusal leaves not even a folder or a log behind.
    guard_study(Inputs.load(path), outputs)
    if exports:
        refuse_to_overwrite(outputs.exports)
    out = outputs.root
    out.mkdir(parents=True, exist_ok=True)
    arguments = [
        "exports" if exports else "all",
        *("--snakefile", str(snakefile()), "--directory", str(out.absolute()), "--quiet", "all"),
        *("--workflow-profile", str(snakefile().parent / "profiles" / "default" / "config.yaml")),
        *("--profile", "none", "--cores", str(cores or min(os.cpu_count() or 1, 4))),
        # Quoted, or Snakemake would read the path as YAML.
        *("--config", f"{key}={json.dumps(str(path.absolute()), ensure_ascii=False)}"),
        f"name={json.dumps(outputs.name, ensure_ascii=False)}",
    ]
    chatter = io.StringIO()
    try:
        with contextlib.redirect_stderr(chatter):
            main(arguments)
    except SystemExit as ending:
        if not ending.code:
            return True
    # A refusal silences Snakemake, so what is left here is a fault in the program or the machine.
    if faults := "\n".join(line for line in chatter.getvalue().splitlines() if not line.startswith("Using ")):
        say(faults)
    return False
