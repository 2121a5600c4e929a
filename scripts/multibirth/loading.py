"""Import the large libraries only when they are needed, or while other work leaves Python idle."""

import contextlib
from importlib import import_module
from threading import RLock, Thread
from types import ModuleType

# Jobs are threads, and two that import one library at once can each see it half made.
_importing = RLock()


def loaded(name: str) -> ModuleType:
    with _importing:
        return import_module(name)


def load_ahead(*names: str) -> None:
    def load() -> None:
        for name in names:
            with contextlib.suppress(Exception):  # the job that needs it will meet the fault, and report it
                loaded(name)

    Thread(target=load).start()
