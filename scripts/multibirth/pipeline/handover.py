"""Jobs that are threads of one process share the latest counts, and need not each read and hold them."""

from pathlib import Path
from threading import Lock

from multibirth.counts.table import Counts

# By path alone, as a process is one run, and a run holds a lock on its folder.
_latest: dict[str, Counts] = {}
_reading = Lock()


def write_counts(counts: Counts, path: str) -> None:
    counts.write(Path(path))
    with _reading:
        _latest.clear()
        _latest[str(path)] = counts


def read_counts(path: str) -> Counts:
    with _reading:
        if str(path) not in _latest:
            _latest.clear()
            _latest[str(path)] = Counts.read(Path(path))
        return _latest[str(path)]
