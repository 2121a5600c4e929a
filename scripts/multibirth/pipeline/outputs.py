"""Where a study's outputs live."""

import json
import shutil
from dataclasses import dataclass
from pathlib import Path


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
        return [
            self.results / name
            for name in names
            if (self.results / name).resolve().is_relative_to(self.results.resolve())
        ]

    def withdraw_report(self) -> None:
        """Remove all that would pass for a finished run."""
        for path in (self.provenance, *map(self.shared, ("html", "site.json", "docx", "xlsx"))):
            path.unlink(missing_ok=True)
        shutil.rmtree(self.shared("figures"), ignore_errors=True)

    def withdraw_tables(self, stage: str) -> None:
        for path in (*self.written_by(stage), self.bundle(stage), self.manifest(stage)):
            path.unlink(missing_ok=True)

    def withdraw_all(self) -> None:
        """The counts stay, so that a corrected study need not read its files again."""
        self.withdraw_report()
        for manifest in list(self.private.glob("*.files")):
            self.withdraw_tables(manifest.stem)
