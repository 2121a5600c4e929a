"""Checksums of records, settings and code. Modification times alone would miss an older file put in place."""

import hashlib
import json
import os
import secrets
import time
from functools import cache, partial
from importlib import metadata
from pathlib import Path

from multibirth.parallel import ahead

PACKAGE = Path(__file__).resolve().parents[1]
MEMORY = Path(".snakemake", "multibirth")
LIBRARIES = "numpy pandas scipy pyarrow python-calamine pyreadstat pyshp rdata statsmodels matplotlib jinja2 snakemake"
ALWAYS_HASH_BELOW = 4_000_000
READ_AT_ONCE = 4 << 20  # `hashlib.file_digest` takes so little that it spends its time waiting for the GIL
CLOCK_TICK_NS = 2_000_000_000  # the coarsest file time in use


def digest(*values: object) -> str:
    # Keys keep their order, because the first level is the reference.
    return hashlib.sha256(json.dumps(values, default=repr).encode()).hexdigest()[:16]


def checksum(path: Path, memory: Path | None = None) -> str:
    """A file's SHA-256. For a large file it is remembered in `memory` until the file is written to or replaced."""
    stat = path.stat()
    note = None
    if memory and stat.st_size >= ALWAYS_HASH_BELOW:
        note = memory / digest(os.fsdecode(path), stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns, stat.st_ino)
        if note.exists() and len(known := note.read_text()) == 64:
            return known
    settled = time.time_ns() - stat.st_ctime_ns > CLOCK_TICK_NS
    hashed = hashlib.sha256()
    with path.open("rb", buffering=0) as file:
        blocks = iter(partial(file.read, READ_AT_ONCE), b"")
        for block in ahead(blocks) if stat.st_size > READ_AT_ONCE else blocks:
            hashed.update(block)
    found = hashed.hexdigest()
    if note and settled:
        note.parent.mkdir(parents=True, exist_ok=True)
        note.write_text(found)
    return found


@cache
def versions() -> dict[str, str]:
    return {name: metadata.version(name) for name in LIBRARIES.split()}


@cache
def code_digest() -> str:
    """Of the whole package, and of the libraries' versions."""
    sources = sorted([*PACKAGE.glob("**/*.py"), *PACKAGE.glob("**/*.yaml"), *PACKAGE.glob("report/templates/*")])
    return digest(versions(), hashlib.sha256(b"".join(path.read_bytes() for path in sources)).hexdigest())


def identifier_key() -> str:
    """For hashing identifiers. It is kept apart from the results, so that the hashes cannot be matched."""
    secret = MEMORY / "key"
    if not secret.exists() or not secret.stat().st_size:
        MEMORY.mkdir(parents=True, exist_ok=True)
        secret.touch(0o600)
        secret.write_text(secrets.token_hex(8))
    return secret.read_text()
