"""Say what a long run is doing."""

import sys
import time
from collections.abc import Callable

EVERY_SECONDS = 2
MARK = "... "


def say(line: str) -> None:
    # The real stream, since the command line holds back Snakemake's own chatter. One write, since jobs are threads.
    if sys.__stderr__:
        sys.__stderr__.write(f"{line}\n")
        sys.__stderr__.flush()


def announce(subject: str, doing: str) -> None:
    say(f"{MARK}{subject}: {doing}")


def row_counter(name: str) -> Callable[[int], None]:
    last = time.monotonic()

    def report(rows: int) -> None:
        nonlocal last
        if time.monotonic() - last >= EVERY_SECONDS:
            last = time.monotonic()
            announce(name, f"{rows:,} rows read")

    return report
