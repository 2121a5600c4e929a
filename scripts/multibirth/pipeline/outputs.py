"""Where a study's outputs live."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

from multibirth.pipeline import receipts
from multibirth.results.registry import files_of


@dataclass(frozen=True)
class Outputs:
    root: Path
    name: str

    @classmethod
    def of(cls, provenance: str | Path) -> Self:
        return cls(Path(provenance).parents[2], Path(provenance).parent.name)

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

    def shared(self, ending: str) -> Path:
        return self.root / "reports" / f"{self.name}.{ending}"

    def tables(self, step: str) -> dict[str, str]:
        return {name: str(self.results / file) for name, file in files_of(step).items()}

    def withdraw_exports(self) -> None:
        """A new report outdates them."""
        for checksums in self.private.glob("shared/export_*.json"):
            checksums.unlink()
        receipts.withdraw(self.shared("docx"))
        receipts.withdraw(self.shared("xlsx"))
        receipts.withdraw_folder(self.shared("figures"))
