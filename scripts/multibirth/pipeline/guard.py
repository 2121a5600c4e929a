"""What must hold of a folder before a run may change it."""

from collections.abc import Iterable
from pathlib import Path

from multibirth.pipeline import first_release, receipts
from multibirth.pipeline.origin import refuse_another_run
from multibirth.pipeline.outputs import Outputs


def guard(outputs: Outputs, kind: str, inputs: list[Path], to_write: Iterable[Path]) -> None:
    """Refuse to replace another run's results, or a file that is not provably ours."""
    refuse_another_run(outputs, kind, inputs)
    first_release.issue_receipts(outputs)
    # Working files have no receipts. They are ours if the folder is.
    marks = (outputs.results / receipts.RECEIPTS, outputs.origin, outputs.private / "parts")
    unclaimed = [] if any(mark.exists() for mark in marks) else [outputs.private, outputs.logs]
    receipts.refuse_to_overwrite([*unclaimed, outputs.provenance, *to_write])
