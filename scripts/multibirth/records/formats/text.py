"""Open a text file, compressed or not. Undecodable bytes become U+FFFD, which is refused where a study reads it."""

import io
from typing import TextIO

import pyarrow as pa

from multibirth.records.sources import Source

ENCODING_REMEDY = (
    'Save the file as "CSV UTF-8", or name its encoding in the study file:  records.encoding: cp1252  '
    '(or utf-16, for Excel\'s "Unicode Text")'
)


def open_text(source: Source) -> TextIO:
    stream = pa.input_stream(source.path, compression="gzip" if source.path.suffix.lower() == ".gz" else "detect")
    return io.TextIOWrapper(stream, source.file.encoding or "utf-8-sig", errors="replace", newline="")
