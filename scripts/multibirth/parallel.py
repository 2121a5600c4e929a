"""Share work among the cores. How it is cut up never depends on their number, so neither does any result."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from operator import call
from typing import Any, TypeVar

BLOCK = 32_768  # rows at a time. More spill from the cache; with fewer, threads spend their time trading the GIL
MOST_CORES = 4

Item = TypeVar("Item")
Result = TypeVar("Result")

_helpers = ThreadPoolExecutor()
_cores = 1


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def use_cores(cores: int) -> None:
    global _helpers, _cores
    _cores = min(cores, usable_cores())
    _helpers = ThreadPoolExecutor(max(_cores - 1, 1))


def side_by_side(function: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
    """The caller does whatever no helper has begun, so it never waits for one that is busy with other work."""
    items = list(items)
    if _cores < 2 or len(items) < 2:
        return list(map(function, items))
    results: list[Any] = [None] * len(items)
    places = deque(range(len(items)))

    def work() -> None:
        while True:
            try:
                place = places.popleft()
            except IndexError:
                return
            try:
                results[place] = function(items[place])
            except BaseException:
                places.clear()
                raise

    # A cancelled call stays in a busy helper's queue, so it must not hold the work and all its arrays.
    offer = [work]
    helping = [_helpers.submit(copy_context().run, _take, offer) for _ in range(min(len(items), _cores) - 1)]
    work()
    offer.clear()
    for helper in helping:
        if not helper.cancel():
            helper.result()
    return results


def both(one: Callable[[], Item], other: Callable[[], Result]) -> tuple[Item, Result]:
    first, second = side_by_side(call, list[Any]((one, other)))
    return first, second


def _take(offer: list[Callable[[], None]]) -> None:
    for work in offer.copy():
        work()


def ahead(items: Iterator[Item]) -> Iterator[Item]:
    """Each is made in another thread while the last is in use. None may be None."""
    with ThreadPoolExecutor(1) as maker:
        coming = maker.submit(next, items, None)
        while (item := coming.result()) is not None:
            coming = maker.submit(next, items, None)
            yield item


def blocks(rows: int, size: int = BLOCK) -> list[slice]:
    return [slice(start, start + size) for start in range(0, max(rows, 1), size)]


def total_of(function: Callable[[Item], Any], items: Iterable[Item]) -> Any:
    """Added in order. A function that gives a tuple gets the sum of each of its parts."""
    parts = side_by_side(function, items)
    return [sum(each) for each in zip(*parts, strict=True)] if isinstance(parts[0], tuple) else sum(parts)


def summed(function: Callable[[slice], Any], rows: int) -> Any:
    return total_of(function, blocks(rows))


use_cores(MOST_CORES)
