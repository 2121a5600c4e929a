"""A second Python, for work that threads cannot share: importing statsmodels, drawing, and auditing articles.

It only saves time. Where there is none, or it has ended, the same functions run in this process. They are given by
name, so that this process need not import what the other runs.
"""

import atexit
import contextlib
import gc
import os
import pickle
import subprocess
import sys
from collections.abc import Callable
from threading import Lock
from typing import Any

from multibirth.loading import allow_loading_ahead, load_ahead, loaded
from multibirth.parallel import side_by_side, usable_cores

_running: list[subprocess.Popen[bytes]] = []
_turn_there, _turn_here = Lock(), Lock()


def start(cores: int, *modules: str) -> None:
    """It loads these in order. It ends when its input closes, so it does not stay behind a run that is killed."""
    if _running or min(cores, usable_cores()) < 2:
        return
    # With the very same path, so that it runs the same copy of the code.
    program = f"import sys; sys.path[:] = sys.argv[2:]; import {__name__}; {__name__}.serve(*sys.argv[1].split())"
    command = [sys.executable, "-c", program, " ".join(modules), *sys.path]
    with contextlib.suppress(OSError):
        process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)
        _running.append(process)
        atexit.register(process.kill)


def dismiss() -> None:
    # There may be none, and its pipe may be broken.
    with contextlib.suppress(IndexError, OSError), _running.pop() as process:
        process.kill()


def call(module: str, function: str, first: Any, *others: Any) -> Any:
    with _turn_there:
        answers = _ask(module, function, pickle.dumps(first), others) if _running else []
    return answers[0] if answers else getattr(loaded(module), function)(first, *others)


def in_both(
    module: str, function: str, common: Any, items: list[Any], advance: Callable[[int], object] = lambda _: None
) -> list[Any]:
    """function(common, item) for each item, in whichever process is free. Each process does one at a time."""
    here, sent = getattr(loaded(module), function), pickle.dumps(common) if _running else b""

    def either(item: Any) -> Any:
        answers = []
        if sent and _turn_there.acquire(blocking=False):
            try:
                answers = _ask(module, function, sent, (item,))
            finally:
                _turn_there.release()
        if not answers:
            with _turn_here:
                answers = [here(common, item)]
        advance(1)
        return answers[0]

    return side_by_side(either, items) if sent else list(map(either, items))


def _ask(module: str, function: str, first: bytes, others: tuple[Any, ...]) -> list[Any]:
    """Empty if it has ended. A fault ends it too, and is then met again here, where it can be reported."""
    for process in _running.copy():
        assert process.stdin and process.stdout
        try:
            process.stdin.write(pickle.dumps((module, function, first, pickle.dumps(others))))
            process.stdin.flush()
            return [pickle.load(process.stdout)]
        except (OSError, ValueError, EOFError, pickle.UnpicklingError):
            dismiss()
    return []


def serve(needed_first: str, *needed_later: str) -> None:
    """Until a fault, or the end of its input."""
    gc.set_threshold(50_000)
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # so that nothing printed is taken for an answer
    loaded(needed_first)
    allow_loading_ahead()
    load_ahead(*needed_later)
    known, first = b"", None
    with contextlib.suppress(BaseException):
        while True:
            module, function, sent, others = pickle.load(sys.stdin.buffer)
            work = getattr(loaded(module), function)  # before the arguments, whose classes it imports
            if sent != known:
                known, first = sent, pickle.loads(sent)
            answers.write(pickle.dumps(work(first, *pickle.loads(others))))
            answers.flush()
    os._exit(0)  # without waiting for what it is still loading
