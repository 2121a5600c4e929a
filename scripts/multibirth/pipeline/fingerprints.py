"""Checksums of records, settings and code. Modification times alone would miss an older file put in place."""

import hashlib
import json
import os
import re
import time
from functools import cache
from importlib import metadata
from pathlib import Path

PACKAGE = Path(__file__).resolve().parents[1]
LIBRARIES = (
    "numpy",
    "pandas",
    "scipy",
    "pyarrow",
    "python-calamine",
    "pyreadstat",
    "statsmodels",
    "matplotlib",
    "jinja2",
    "snakemake",
)
ALWAYS_HASH_BELOW = 4_000_000
CLOCK_TICK_NS = 2_000_000_000  # the coarsest file time in use
IMPORT = re.compile(r"^\s*from multibirth((?:\.\w+)*) import (\([^)]*\)|.*)", re.MULTILINE)


def digest(*values: object) -> str:
    # Keys keep their order, because the first level is the reference.
    return hashlib.sha256(json.dumps(values).encode()).hexdigest()[:16]


def checksum(path: Path, memory: Path | None = None) -> str:
    """A file's SHA-256. For a large file it is remembered in `memory` until the file is written to or replaced."""
    stat = path.stat()
    note = None
    if memory and stat.st_size >= ALWAYS_HASH_BELOW:
        note = memory / digest(os.fsdecode(path), stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns, stat.st_ino)
        if note.exists() and len(known := note.read_text()) == 64:
            return known
    settled = time.time_ns() - stat.st_ctime_ns > CLOCK_TICK_NS
    with path.open("rb") as file:
        found = hashlib.file_digest(file, "sha256").hexdigest()
    if note and settled:
        note.write_text(found)
    return found


@cache
def versions() -> dict[str, str]:
    return {name: metadata.version(name) for name in LIBRARIES}


def code_digest(module: str, *assets: str) -> str:
    """Of a module, all that it imports from this package, and the files that match `assets`."""
    pending, seen = list(_files(module)), set()
    while pending:
        if (path := pending.pop()) not in seen:
            seen.add(path)
            pending += _source(path)[1]
    seen |= {path for pattern in assets for path in PACKAGE.glob(pattern) if path.is_file()}
    return digest(versions(), [(path.relative_to(PACKAGE).as_posix(), _source(path)[0]) for path in sorted(seen)])


@cache
def _files(module: str) -> tuple[Path, ...]:
    """A dotted name's file, or its package's __init__, if it has one."""
    base = PACKAGE.joinpath(*filter(None, module.split(".")))
    return tuple(path for path in (base.with_suffix(".py"), base / "__init__.py") if module and path.is_file())


@cache
def _source(path: Path) -> tuple[str, list[Path]]:
    text = path.read_text(encoding="utf-8")
    modules = [
        name
        for module, members in IMPORT.findall(text)
        for name in (module, *(f"{module}.{member}" for member in re.findall(r"\b[a-z_]\w*", members)))
    ]
    # A package that imports its modules by name, as the file formats do, depends on them all.
    by_name = path.parent.glob("*.py") if path.name == "__init__.py" and "import_module(" in text else []
    return digest(text), [*by_name, *(file for module in modules for file in _files(module))]
