"""Settings of a process that is ours alone, and whose jobs are threads. None changes a user's own process."""

import atexit
import ctypes
import gc
import os
import platform
import sys
from typing import Any

from threadpoolctl import threadpool_limits

from multibirth import second_process
from multibirth.parallel import usable_cores, use_cores

# For glibc's mallopt.
MALLOC_SETTINGS = {
    -8: 1,  # M_ARENA_MAX: with one heap, what a job frees serves the next, where each thread would keep its own
    -3: 32 << 20,  # M_MMAP_THRESHOLD: a smaller array reuses the heap, as fresh pages cost more than most sums on them
    -1: 48 << 20,  # M_TRIM_THRESHOLD: so much may lie free at its top
}


def tune_process() -> None:
    """Before Arrow is loaded."""
    # We share out the work ourselves, and one BLAS thread adds in the same order on every machine.
    os.environ["OPENBLAS_NUM_THREADS"] = os.environ["MKL_NUM_THREADS"] = "1"
    threadpool_limits(1, "blas")  # Snakemake's own command has loaded NumPy already
    # Most objects here are imported modules. Sweeping them for garbage, above all at exit, takes a fifth of a run.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
    # A thread that runs Python would otherwise keep the others waiting 5 ms after each of NumPy's short calls.
    sys.setswitchinterval(0.0002)
    if platform.libc_ver()[0] == "glibc":
        for setting, value in MALLOC_SETTINGS.items():
            ctypes.CDLL(None).mallopt(setting, value)
        os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")


def use_second_process(cores: int) -> None:
    """As early as may be, since it has as much to import as this one."""
    modules = ("multibirth.models.glm", "multibirth.figures.catalogue", "matplotlib.backends.backend_svg")
    second_process.start(cores, *modules)


def tune_scheduler(scheduler: Any, is_local: bool) -> None:
    # A profile can only say "no limit on jobs a second" as a timespan of 0, at which the scheduler would spin.
    if scheduler.job_rate_limiter and not scheduler.job_rate_limiter.timespan:
        scheduler.job_rate_limiter = None
    if is_local:
        use_cores(scheduler.resources["_cores"])
        # More jobs at once than the machine has cores would take more memory, and no less time. No rule needs over 2.
        scheduler.resources["_cores"] = min(scheduler.resources["_cores"], max(usable_cores(), 2))
    else:
        second_process.dismiss()


def release_memory() -> None:
    if arrow := sys.modules.get("pyarrow"):
        arrow.default_memory_pool().release_unused()  # with the system's allocator, that trims the whole heap
