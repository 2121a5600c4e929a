"""The Python interface. Each function imports the statistics that it needs, so that `import multibirth` is quick."""

import os
import signal
import subprocess
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

from multibirth.drafting.questions import Ask, no_one
from multibirth.pipeline.inputs import STUDY_ENDINGS, Inputs, audit_name, study_name
from multibirth.pipeline.outputs import Outputs
from multibirth.progress import MARK
from multibirth.refusal import Refusal
from multibirth.study.answers import Answers

if TYPE_CHECKING:
    import pandas as pd

Place = str | os.PathLike[str]


def analyse(study: Place, *, row: str | None = None, encoding: str | None = None) -> "dict[str, pd.DataFrame]":
    """The exact result tables of a study file or a file of records, by name. Nothing is written."""
    from multibirth.pipeline.in_memory import compute
    from multibirth.results.tables import as_published

    inputs = Inputs.load(Path(study), Answers.of(row=row, encoding=encoding))
    return {
        name: as_published(name, rows, inputs.study.synthetic) for name, rows in compute(inputs).items() if len(rows)
    }


def fit(
    study: Place, link: str | None = None, model: str = "main", *, row: str | None = None, encoding: str | None = None
) -> Any:
    """statsmodels' result for one of a study's models and links, with the estimates and errors that we report."""
    from multibirth.models.notebook import statsmodels_result
    from multibirth.pipeline.in_memory import count

    inputs = Inputs.load(Path(study), Answers.of(row=row, encoding=encoding))
    if not inputs.study.model:
        raise Refusal("The study has no model, so there is no fit. Add one, as in  model: age + parity")
    analyses = {analysis.name: analysis for analysis in inputs.study.analyses}
    if model not in analyses or link not in (None, *inputs.study.links):
        raise Refusal(f"The study's models are {', '.join(analyses)}, and its links {', '.join(inputs.study.links)}.")
    return statsmodels_result(count(inputs).deliveries, analyses[model], link or analyses[model].lead_link)


def run(
    study: Place,
    out: Place = ".",
    exports: bool = False,
    name: str | None = None,
    *,
    row: str | None = None,
    encoding: str | None = None,
) -> Path:
    """Run the workflow as `multibirth run` does, and give the report's path."""

    outputs = Outputs(Path(out), study_name(Path(study), name))
    options = [f"--out={out}", f"--name={outputs.name}"]
    options += [f"--{key}={value}" for key, value in Answers.of(row=row, encoding=encoding).given.items()]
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


def init(
    *records: Place, out: Place | None = None, row: str | None = None, encoding: str | None = None, ask: Ask = no_one
) -> Path:
    """Draft a study file from the records, and give its path. An existing file is never replaced."""
    from multibirth.drafting.draft import draft_study

    files = [Path(path) for path in records]
    target = Path(out or f"{study_name(files[0])}.yaml")
    if target.suffix.lower() not in STUDY_ENDINGS:
        raise Refusal(f'"{target}" is no name for a study file. End it with .yaml.')
    if target.exists():
        raise Refusal(f'"{target}" exists, and may hold your edits. Remove it, or choose another name with --out.')
    text = draft_study(files, target, Answers.of(row=row, encoding=encoding), ask)
    target.parent.mkdir(parents=True, exist_ok=True)
    target.write_text(text, encoding="utf-8")
    return target


def audit_file(claims: Place, out: Place | None = None, name: str | None = None) -> "pd.DataFrame":
    """Check a claims file, a table or an article, and give its checks. For a folder, give a row for each file.

    With `out`, also write the tables and pages there.
    """
    from multibirth.audit.whole_file import audit_path
    from multibirth.pipeline.folder_audit import audit_folder
    from multibirth.pipeline.one_step import write_audit

    path = Path(claims)
    outputs = None if out is None else Outputs(Path(out), audit_name(path, name))
    if path.is_dir():
        return audit_folder(path, outputs)
    return (write_audit(path, outputs) if outputs else audit_path(path)).tables["audit"]


def verify(folder: Place) -> dict[str, list[str]]:
    """Recompute each finished run in the folder, and list what no longer holds. An empty list is a pass."""
    from multibirth.pipeline.verify import verify_folder

    return verify_folder(Path(folder))


def compare(*exports: Place, out: Place = ".", name: str = "comparison") -> Path:
    """Pool the sites' exports (reports/<name>.site.json), and give the comparison page's path."""
    from multibirth.pipeline.one_step import write_comparison

    outputs = Outputs(Path(out), study_name(Path(), name))
    write_comparison([Path(path) for path in exports], outputs)
    return outputs.shared("html")
