"""Say what a long run is doing."""

import contextlib
import sys
import threading
from collections.abc import Callable, Iterator

MARK = "... "
_BARS = threading.RLock()


def announce(subject: str, doing: str) -> None:
    sys.stderr.write(f"{MARK}{subject}: {doing}\n")  # one write, since jobs are threads


@contextlib.contextmanager
def progress_bar(doing: str, unit: str, total: int | None = None) -> Iterator[Callable[[int], object]]:
    """Gives a function that adds to the work done. The bar shows only on a terminal, and only after a second."""
    if not sys.stderr.isatty():
        yield lambda _: None
        return
    from tqdm import tqdm

    tqdm.set_lock(_BARS)  # its own lock is a semaphore between processes, which Ctrl-C would leave behind
    with tqdm(desc=doing, total=total, unit=f" {unit}", unit_scale=total is None, delay=1, leave=False) as bar:
        yield bar.update


def counting(doing: str, unit: str, total: int) -> Iterator[int]:
    """Like `range`, with a progress bar."""
    with progress_bar(doing, unit, total) as advance:
        for index in range(total):
            yield index
            advance(1)
