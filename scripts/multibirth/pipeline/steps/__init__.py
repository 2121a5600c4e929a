"""What the rules call: plain functions of paths and settings.

Each module loads on first use, so that a run with nothing to do loads none of them.
"""

from types import ModuleType

from multibirth.loading import loaded

AFTER_COUNTING = (f"{__name__}.statistics", f"{__name__}.report")


def __getattr__(name: str) -> ModuleType:
    if name not in ("records", "statistics", "audit", "report", "export", "replication"):
        raise AttributeError(name)
    return loaded(f"{__name__}.{name}")
