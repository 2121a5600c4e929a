"""The counts, from the job that writes them to those that read them."""

from pathlib import Path

from multibirth.counts.table import Counts
from multibirth.pipeline.latest import Latest

# By path alone, as a process is one run, and a run holds a lock on its folder.
_counts = Latest[Counts]()


def write_counts(counts: Counts, path: str) -> None:
    counts.write(Path(path))
    _counts.get(str(path), lambda: counts)


def read_counts(path: str) -> Counts:
    return _counts.get(str(path), lambda: Counts.read(Path(path)))
