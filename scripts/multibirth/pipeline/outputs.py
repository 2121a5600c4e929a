"""Where a study's outputs live."""

import json
from dataclasses import dataclass
from pathlib import Path

from multibirth.pipeline import receipts


@dataclass(frozen=True)
class Outputs:
    root: Path
    name: str

    @property
    def results(self) -> Path:
        return self.root / "results" / self.name

    @property
    def private(self) -> Path:
        return self.results / "private"

    @property
    def logs(self) -> Path:
        return self.results / "logs"

    @property
    def counts(self) -> Path:
        return self.private / "counts.parquet"

    @property
    def provenance(self) -> Path:
        return self.results / "provenance.json"

    @property
    def origin(self) -> Path:
        """Where the inputs were. It holds paths, so it is kept apart from the provenance."""
        return self.private / "origin.txt"

    @property
    def reports(self) -> list[Path]:
        return [self.shared("html"), self.shared("site.json")]

    @property
    def exports(self) -> list[Path]:
        return [self.shared("docx"), self.shared("xlsx"), *receipts.contents(self.shared("figures"))]

    def part(self, key: str) -> Path:
        return self.private / "parts" / f"{key}.part"

    def bundle(self, stage: str) -> Path:
        """What one stage hands to the next. The report never reads a CSV, which someone may have edited."""
        return self.private / f"{stage}.json"

    def manifest(self, stage: str) -> Path:
        """The files that a stage wrote. They vary with the study, so Snakemake cannot know them all."""
        return self.private / f"{stage}.files"

    def shared(self, ending: str) -> Path:
        return self.root / "reports" / f"{self.name}.{ending}"

    def written_by(self, stage: str) -> list[Path]:
        names = json.loads(self.manifest(stage).read_text() or "[]") if self.manifest(stage).exists() else []
        return [self.results / name for name in names]

    def withdraw_exports(self) -> None:
        """A new report outdates them."""
        receipts.withdraw(self.shared("docx"))
        receipts.withdraw(self.shared("xlsx"))
        receipts.withdraw_folder(self.shared("figures"))
