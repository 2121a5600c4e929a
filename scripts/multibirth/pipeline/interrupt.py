"""Stop at once on Ctrl-C. Snakemake would wait for its running jobs, which are threads and cannot be cancelled."""

import contextlib
import os
import signal
import threading
from collections.abc import Iterator

STOPPED = "\nStopped. Any report is that of an earlier run. Run the same command to finish this one."

_running: set[int] = set()
_interrupted = threading.Event()


def stop_on_interrupt() -> None:
    signal.signal(signal.SIGINT, _interrupt)


def was_interrupted() -> bool:
    return _interrupted.is_set()


@contextlib.contextmanager
def interruptible() -> Iterator[None]:
    _running.add(threading.get_ident())
    if was_interrupted():
        _exit()
    try:
        yield
    finally:
        _running.remove(threading.get_ident())


def _interrupt(*_: object) -> None:
    _interrupted.set()
    if _running:
        _exit()
    raise KeyboardInterrupt  # so that Snakemake cancels what it has sent to a cluster


def _exit() -> None:
    # Safe, as outputs are replaced whole and Snakemake has marked the running jobs as incomplete.
    with contextlib.suppress(OSError):
        os.write(2, f"{STOPPED}\n".encode())
    os._exit(128 + signal.SIGINT)
