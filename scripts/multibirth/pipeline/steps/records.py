"""From record files to the study's counts."""

from collections.abc import Mapping
from pathlib import Path

from multibirth.counts.merge import merge_parts
from multibirth.counts.tally import Part, tally_file
from multibirth.loading import load_ahead
from multibirth.pipeline.fingerprints import MEMORY, checksum, identifier_key
from multibirth.pipeline.handover import write_counts
from multibirth.pipeline.steps import AFTER_COUNTING
from multibirth.records.sources import Source
from multibirth.refusal import Refusal
from multibirth.study.coding import Coding


def code_records(source: Source, sha256: str, coding: Coding, part: str) -> None:
    coded = tally_file(source, coding, identifier_key())
    if checksum(source.path, MEMORY) != sha256:
        raise Refusal(f"{source.path.name} changed while it was being read. Run again once it is saved.")
    coded.write(Path(part))


def count_records(
    parts: list[str], sources: list[Source], coding: Coding, has_study_file: bool, files: Mapping[str, str]
) -> None:
    paths = list(map(Path, parts))
    for outdated in set(paths[0].parent.glob("*.part")) - set(paths):
        outdated.unlink()
    load_ahead(*AFTER_COUNTING)
    # A file with problems is read again, for the message.
    read = [
        Part.read(path) or tally_file(source, coding, identifier_key())
        for path, source in zip(paths, sources, strict=True)
    ]
    counted = merge_parts(read, coding, has_study_file)
    counted.babies.write(Path(files["babies"]))
    counted.mothers.write(Path(files["mothers"]))
    write_counts(counted.deliveries, files["counts"])
