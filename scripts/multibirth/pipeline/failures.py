"""Run a job. If it fails, keep the cause, so that it ends the run's output and stands in the job's log."""

import contextlib
import logging
import time
import traceback
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

from multibirth.pipeline import receipts
from multibirth.pipeline.interrupt import interruptible
from multibirth.pipeline.outputs import Outputs
from multibirth.pipeline.process import release_memory
from multibirth.pipeline.provenance import changed_outputs
from multibirth.progress import announce
from multibirth.refusal import OUR_FAULT, Refusal, cause, known_cause

FAILED = "Failed.\n"  # how such a log begins

_STARTED = time.time()
# By folder of logs, for when the disk is too full to take them.
_causes: dict[Path, list[str]] = defaultdict(list)


@contextlib.contextmanager
def job(logs: Sequence[str], doing: str) -> Iterator[None]:
    log = Path(logs[0])
    announce(log.parents[1].name, doing)
    try:
        with interruptible():
            yield
        release_memory()
        log.write_text(f"Finished {doing}.\n")
    except Exception as error:
        request = f"Please report it, with the details in {log}.trace"
        _causes[log.parent].append(known_cause(error) or f"{cause(error)}\n{request}")
        # Snakemake's traceback and list of failed jobs would only bury the reason.
        logging.getLogger("snakemake.logging").disabled = True
        with contextlib.suppress(OSError):
            if known := error.for_log if isinstance(error, Refusal) else known_cause(error):
                log.write_text(FAILED + known, encoding="utf-8")
            else:
                # The error's own words may quote a cell.
                kind = type(error).__name__
                log.write_text(f"{FAILED}{OUR_FAULT}: {kind}\n{request}", encoding="utf-8")
                Path(f"{log}.trace").write_text("".join([*traceback.format_tb(error.__traceback__), kind]), "utf-8")
        raise


def failed_logs(outputs: Outputs) -> list[Path]:
    return [log for log in sorted(outputs.logs.glob("*.log")) if log.read_bytes().startswith(FAILED.encode())]


def failed_here() -> list[Outputs]:
    """Of each job that failed in this process, be it of a study that was planned or not."""
    return [Outputs(logs.parents[2], logs.parent.name) for logs in _causes]


def causes(outputs: Outputs) -> list[str]:
    """A job that ran on a cluster has left only its log."""
    found = _causes[outputs.logs] or [log.read_text("utf-8").removeprefix(FAILED) for log in failed_logs(outputs)]
    return list(dict.fromkeys(found))


def failure_message(outputs: Outputs, reasons: list[str]) -> str:
    opening = f"{outputs.name} was not analysed."
    lines = [opening, *(reason.removeprefix(f"{opening}\n") for reason in reasons)]
    if receipts.is_ours(report := outputs.shared("html")):
        lines.append(f"{report} is kept. It is the report of an earlier run, not of this one.")
    with contextlib.suppress(OSError, ValueError, KeyError):
        if any(outputs.results.glob("*.csv")):
            if not outputs.provenance.exists() or any(changed_outputs(outputs)):
                state = "are not all from one finished run. Use none until a run finishes"
            elif outputs.provenance.stat().st_mtime < _STARTED:
                state = "are the earlier run's"
            else:
                state = "are this run's, and complete"
            lines.append(f"The tables in {outputs.results} {state}.")
    return "\n".join(lines)
