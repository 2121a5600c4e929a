"""Find and check a study's files, before anything runs."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from multibirth.pipeline.fingerprints import checksum
from multibirth.records.sources import Source, find_sources
from multibirth.refusal import Refusal
from multibirth.study.ordinary import ordinary_study
from multibirth.study.schema import Study
from multibirth.study.yaml_file import read_yaml, validate

STUDY_ENDINGS = (".yaml", ".yml")


def study_name(path: Path, chosen: str | None = None) -> str:
    """Unless one is chosen, the file's stem: `ward` for ward.csv.gz too."""
    name = chosen or (Path(path.stem).stem if path.suffix.lower() == ".gz" else path.stem)
    if not name.strip(". ") or Path(name).name != name:
        raise Refusal(f'"{chosen or path}" gives the results no name. Choose one without a slash, with --name.')
    # Snakemake would read braces in an output's name as a wildcard.
    return name.replace("{", "(").replace("}", ")")


@dataclass(frozen=True)
class Inputs:
    path: Path  # the study file, or the records where there is none
    study: Study
    sources: list[Source]

    @classmethod
    def load(cls, path: Path) -> Self:
        if not path.is_file():
            raise Refusal(f'There is no file "{path}". Check its name and folder.')
        path = path.absolute()
        content = read_yaml(path) if path.suffix.lower() in STUDY_ENDINGS else ordinary_study(path)
        study = validate(Study, content, path.name)
        inputs = cls(path, study, find_sources(study, path.parent))
        if inputs.claims:
            from multibirth.audit.claims import load_claims  # most studies have none to pay for

            load_claims(inputs.claims)
        return inputs

    @property
    def claims(self) -> Path | None:
        return self.path.parent / self.study.claims if self.study.claims else None

    @property
    def files(self) -> list[Path]:
        """All that the run reads, the one that was named to the command first."""
        return list(dict.fromkeys([self.path, *(source.path for source in self.sources), *filter(None, [self.claims])]))

    @property
    def has_study_file(self) -> bool:
        return self.path.suffix.lower() in STUDY_ENDINGS

    def checksums(self, memory: Path | None = None) -> dict[Path, str]:
        try:
            with ThreadPoolExecutor() as pool:
                found = dict(zip(self.files, pool.map(lambda path: checksum(path, memory), self.files), strict=True))
        except OSError as error:
            raise Refusal(
                f"{error.filename}: {error.strerror}. Close it elsewhere, or check its permissions."
            ) from None
        first: dict[str, Source] = {}
        for source in self.sources:
            twin = first.setdefault(found[source.path], source)
            if twin.path != source.path:
                raise Refusal(
                    f"{twin.path.name} and {source.path.name} are the same file twice, so every record would count "
                    "double. Remove one from records.files."
                )
        return found
