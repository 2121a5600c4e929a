"""Open a text file, compressed or not."""

import io
from typing import TextIO

import pyarrow as pa

from multibirth.records.sources import Source

ENCODING_REMEDY = (
    'Save the file as "CSV UTF-8", or name its encoding in the study file:  records.encoding: cp1252  '
    '(or utf-16, for Excel\'s "Unicode Text")'
)


def open_bytes(source: Source) -> pa.NativeFile:
    return pa.input_stream(source.path, compression="gzip" if source.path.suffix.lower() == ".gz" else "detect")


def open_text(source: Source) -> TextIO:
    """Undecodable bytes become U+FFFD, which is refused where a study reads it."""
    return io.TextIOWrapper(open_bytes(source), source.file.encoding or "utf-8-sig", errors="replace", newline="")
