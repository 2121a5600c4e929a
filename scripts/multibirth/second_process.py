"""A second Python, for work that threads cannot share: importing statsmodels, and drawing.

It only saves time. Where there is none, or it has ended, the same functions run in this process.
"""

import atexit
import contextlib
import gc
import os
import pickle
import subprocess
import sys
from threading import Lock
from typing import Any

from multibirth.loading import allow_loading_ahead, load_ahead, loaded
from multibirth.parallel import side_by_side

_running: list[subprocess.Popen[bytes]] = []
_turn = Lock()


def start(*modules: str) -> None:
    """It loads these in order. It ends when its input closes, so it cannot outlive a run that is killed."""
    if _running:
        return
    command = [sys.executable, "-P", "-c", f"import {__name__}; {__name__}.serve()", *modules]
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
    with contextlib.suppress(OSError):
        _running.append(
            subprocess.Popen(
                command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, env=environment
            )
        )


@atexit.register
def dismiss() -> None:
    while _running:
        # Two jobs may dismiss it at once, and a pipe may be broken.
        with contextlib.suppress(IndexError, OSError), _running.pop() as process:
            process.kill()


def call(module: str, function: str, *arguments: Any) -> Any:
    with _turn:
        answers = _ask(module, function, pickle.dumps(arguments[0]), arguments[1:]) if _running else []
    return answers[0] if answers else getattr(loaded(module), function)(*arguments)


def in_both(module: str, function: str, common: Any, items: list[Any]) -> list[Any]:
    """function(common, item) for each item, in whichever process is free."""
    here = getattr(loaded(module), function)
    if not _running:
        return [here(common, item) for item in items]
    sent = pickle.dumps(common)

    def either(item: Any) -> Any:
        answers = []
        if _turn.acquire(blocking=False):
            try:
                answers = _ask(module, function, sent, (item,))
            finally:
                _turn.release()
        return answers[0] if answers else here(common, item)

    return side_by_side(either, items)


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


def serve() -> None:
    """Until a fault, or the end of its input."""
    gc.set_threshold(50_000)
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # so that nothing printed is taken for an answer
    loaded(sys.argv[1])
    allow_loading_ahead()
    load_ahead(*sys.argv[2:])
    known, first = b"", None
    while True:
        module, function, sent, others = pickle.load(sys.stdin.buffer)
        work = getattr(loaded(module), function)
        if sent != known:
            known, first = sent, pickle.loads(sent)
        answers.write(pickle.dumps(work(first, *pickle.loads(others))))
        answers.flush()
