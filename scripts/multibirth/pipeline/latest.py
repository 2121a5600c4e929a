"""Jobs that are threads of one process share their latest work, and need not each do it and hold it."""

from collections.abc import Callable, Hashable
from threading import Lock
from typing import Generic, TypeVar

Value = TypeVar("Value")


class Latest(Generic[Value]):
    def __init__(self) -> None:
        self._held: dict[Hashable, Value] = {}
        self._making = Lock()

    def get(self, key: Hashable, make: Callable[[], Value]) -> Value:
        with self._making:
            if key not in self._held:
                self._held.clear()
                self._held[key] = make()
            return self._held[key]
