"""Import the large libraries only when they are needed, or while other work leaves Python idle."""

import contextlib
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from importlib import import_module
from threading import Event, RLock, Thread
from types import ModuleType

# Jobs are threads, and two that import one library at once can each see it half made.
_importing = RLock()
PATIENCE = 0.1  # seconds. Work that ends sooner may be all that a run has to do
_is_allowed = Event()
_whole: dict[str, ModuleType] = {}


def loaded(name: str) -> ModuleType:
    if name not in _whole:
        with _importing:
            _whole[name] = import_module(name)
    return _whole[name]


def allow_loading_ahead() -> None:
    """For the process of a whole run. One job on a cluster would never use what it loaded."""
    _is_allowed.set()


def load_ahead(*names: str) -> None:
    def load() -> None:
        for name in names:
            with contextlib.suppress(Exception):  # the job that needs it will meet the fault, and report it
                loaded(name)

    if _is_allowed.is_set():
        Thread(target=load).start()


def load_during(work: Callable[[], object], *names: str) -> None:
    """As many as there is time for, while work that needs no GIL goes on."""
    with ThreadPoolExecutor(1) as worker:
        working = worker.submit(work)
        wait([working], PATIENCE)
        for name in names:
            if not working.done():
                loaded(name)
        working.result()
