"""Where a study's outputs live."""

from contextlib import suppress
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
    def exact_report(self) -> Path:
        return self.results / "report.html"

    @property
    def reports(self) -> list[Path]:
        return [self.shared("html"), self.shared("site.json"), self.exact_report]

    @property
    def has_current_report(self) -> bool:
        made = (self.provenance, self.exact_report)
        return all(map(Path.exists, made)) and made[0].stat().st_mtime <= made[1].stat().st_mtime

    @property
    def in_words(self) -> str:
        return (
            f"Report to share:                {self.shared('html')}\n"
            f"Exact report, not for sharing:  {self.exact_report}\n"
            f"Exact tables, not for sharing:  {self.results}"
        )

    @property
    def exports(self) -> list[Path]:
        return [self.shared("docx"), self.shared("xlsx"), *receipts.contents(self.shared("figures"))]

    def shared(self, ending: str) -> Path:
        return self.root / "reports" / f"{self.name}.{ending}"

    def tables(self, step: str) -> dict[str, str]:
        return {name: str(self.results / file) for name, file in files_of(step).items()}

    def keep_to_owner(self) -> None:
        """The folders first, so that what is written into them is never open to others."""
        for folder in (self.private, self.logs):
            folder.mkdir(0o700, parents=True, exist_ok=True)
        for path in (self.private, self.logs, *self.private.rglob("*"), *self.logs.rglob("*")):
            # A FAT or Windows drive has no such permissions.
            with suppress(OSError):
                if not path.is_symlink():
                    path.chmod(0o700 if path.is_dir() else 0o600)

    def withdraw_exports(self) -> None:
        """A new report outdates them."""
        for checksums in self.private.glob("shared/export_*.json"):
            checksums.unlink()
        receipts.withdraw(self.shared("docx"))
        receipts.withdraw(self.shared("xlsx"))
        receipts.withdraw_folder(self.shared("figures"))
