"""Audit every file of a folder. One that is refused does not stop the rest."""

import os
from collections import Counter
from pathlib import Path

import pandas as pd

from multibirth import second_process
from multibirth.audit.claims import is_claims_file
from multibirth.audit.formats import READERS
from multibirth.audit.whole_file import Audited, audit_path
from multibirth.pipeline.inputs import study_name
from multibirth.pipeline.one_step import write_audit, write_run
from multibirth.pipeline.outputs import Outputs
from multibirth.progress import progress_bar
from multibirth.refusal import Refusal, cause
from multibirth.report.audit_report import index_report
from multibirth.report.sections.audit import slips_of
from multibirth.results.registry import REGISTRY

MAX_FILES = 5000
OURS = ("results", "reports")


def audit_folder(folder: Path, outputs: Outputs | None) -> pd.DataFrame:
    """A row for each file. With `outputs`, each gets its own results and page, and the folder an index."""
    files = _files(folder)
    names = _names(files, outputs.name if outputs else "")
    with progress_bar("auditing", "files", len(files)) as advance:
        named = list(zip(files, names, strict=True))
        rows = second_process.in_both(__name__, "audit_one", (folder, outputs and outputs.root), named, advance)
    articles = pd.DataFrame(rows, columns=REGISTRY["articles"].columns)
    if outputs:
        readable = [path for path in files if os.access(path, os.R_OK)]
        write_run(
            "folder",
            readable,
            {"articles": articles},
            False,
            lambda about: index_report(articles, outputs.name, about),
            outputs,
        )
    return articles


def audit_one(folders: tuple[Path, Path | None], file: tuple[Path, str]) -> dict:
    """A row of the index, given the folders of the articles and of the results, and a file with its name."""
    (folder, root), (path, name) = folders, file
    row = {"file": path.relative_to(folder).as_posix(), "name": name, "refusal": ""}
    try:
        return row | _summary(_audited(path, Outputs(root, name) if root else None))
    except Exception as error:  # a fault of ours in one file is no reason to lose the others
        return row | {"refusal": " ".join(cause(error).split())}


def _audited(path: Path, outputs: Outputs | None) -> Audited:
    if path.suffix.lower() not in READERS and not is_claims_file(path):
        raise Refusal("It is not a kind of file that an audit reads.")
    return write_audit(path, outputs) if outputs else audit_path(path)


def _files(folder: Path) -> list[Path]:
    found: list[Path] = []
    for parent, folders, names in os.walk(folder):
        folders[:] = sorted(name for name in folders if not name.startswith(".") and name not in OURS)
        paths = (Path(parent, name) for name in sorted(names) if not name.startswith((".", "~$")))
        found += [path for path in paths if path.is_file()]
        if len(found) > MAX_FILES:
            raise Refusal(f'"{folder}" holds more than the limit of {MAX_FILES:,} files. Audit its folders one by one.')
    if not found:
        raise Refusal(f'"{folder}" holds no files. Give the folder of the articles.')
    return found


def _names(files: list[Path], taken: str) -> list[str]:
    """A file's stem, with its ending and then a number where that is not enough."""
    stems = [study_name(path) for path in files]
    uses, seen, names = Counter(each.casefold() for each in [*stems, taken]), Counter[str](), []
    for path, stem in zip(files, stems, strict=True):
        name = stem if uses[stem.casefold()] == 1 else f"{stem}.{path.suffix.lstrip('.')}"
        seen[name.casefold()] += 1
        names.append(name + (f".{seen[name.casefold()]}" if seen[name.casefold()] > 1 else ""))
    return names


def _summary(audited: Audited) -> dict:
    verdicts = [slip[0].verdict for slip in slips_of(audited.tables["audit"])]
    checked = audited.tables["ratios"]["verdict"] != "not checkable" if audited.reading else pd.Series()
    counts = {
        "ratios": len(checked),
        "checked": checked.sum(),
        "not_read": len(audited.reading.unread) if audited.reading else 0,
    }
    return counts | {verdict: verdicts.count(verdict) for verdict in ("inconsistent", "suspect")}
