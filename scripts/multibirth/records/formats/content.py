"""The bytes of a file of records, whether it lies on disk, is compressed, or is a member of a ZIP archive."""

import io
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import IO, Self, TextIO
from zipfile import ZipInfo

import pyarrow as pa

from multibirth.records.formats import archive
from multibirth.records.problems import Unreadable
from multibirth.records.sources import Source
from multibirth.study.records import File

ENCODING_REMEDY = (
    'Save the file as "CSV UTF-8", or name its encoding with --encoding, or in the study file:  '
    'records.encoding: cp1252  (or utf-16, for Excel\'s "Unicode Text")'
)
MAX_IN_MEMORY = 4_000_000_000


@dataclass(frozen=True)
class Content:
    path: Path
    options: File
    member: ZipInfo | None

    @classmethod
    def of(cls, source: Source) -> Self:
        is_archive = source.path.suffix.lower() == ".zip"
        return cls(source.path, source.file, archive.member(source.path, source.file.member) if is_archive else None)

    @property
    def ending(self) -> str:
        name = self.member.filename if self.member else self.path.name
        return PurePosixPath(name.lower().removesuffix(".gz")).suffix

    def stream(self) -> IO[bytes]:
        if self.member:
            return archive.unpacked(self.path, self.member)
        return pa.input_stream(self.path, compression="gzip" if self._is_gzip else "detect")

    def text(self, newline: str = "") -> TextIO:
        """Undecodable bytes become U+FFFD, which is refused where a study reads it."""
        encoding = "utf-8-sig" if self.options.codec in (None, "utf-8") else self.options.codec
        return io.TextIOWrapper(self.stream(), encoding, errors="replace", newline=newline)

    def seekable(self) -> IO[bytes]:
        """What is packed is unpacked to memory, as a temporary file would be one more copy of patients' records."""
        if not self.member and not self._is_gzip:
            return self.path.open("rb")
        whole = io.BytesIO()
        with self.stream() as stream:
            while block := stream.read(1 << 22):
                if whole.write(block) and whole.tell() > MAX_IN_MEMORY:
                    raise Unreadable(f"it unpacks to over the limit of {MAX_IN_MEMORY // 10**9} GB. Unpack it first.")
        whole.seek(0)
        return whole

    @property
    def _is_gzip(self) -> bool:
        return self.path.suffix.lower() == ".gz"
