"""Find and check a study's files, before anything runs."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from multibirth.pipeline.fingerprints import checksum
from multibirth.records.sources import Source, find_sources
from multibirth.refusal import Refusal
from multibirth.study.answers import Answers
from multibirth.study.layout import FOLDER, without_notes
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


def audit_name(path: Path, chosen: str | None = None) -> str:
    """A folder goes by its whole name, even where it is given as a dot."""
    return study_name(path, chosen or (path.resolve().name if path.is_dir() else None))


@dataclass(frozen=True)
class Inputs:
    path: Path  # the study file, or the records where there is none
    study: Study
    sources: list[Source]
    answers: Answers
    own_layout: Path | None = None  # the user's layout file, where one stood in for a study file

    @classmethod
    def load(cls, path: Path, answers: Answers | None = None) -> Self:
        if not path.is_file():
            raise Refusal(f'There is no file "{path}". Check its name and folder.')
        path, answers, layout = path.absolute(), answers or Answers(), None
        if path.suffix.lower() in STUDY_ENDINGS:
            content = answers.applied_to(read_yaml(path), path.name)
        else:
            content, layout = _study_of_records(path, answers)
        study = validate(Study, content, (layout or path).name)
        inputs = cls(path, study, find_sources(study, path.parent), answers, layout)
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
        others = [self.own_layout, self.claims]
        return list(dict.fromkeys([self.path, *(source.path for source in self.sources), *filter(None, others)]))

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


def _study_of_records(path: Path, answers: Answers) -> tuple[dict[str, Any], Path | None]:
    """Their known layout's, or else the paper's. With it comes the layout's file, if that is the user's own."""
    from multibirth.records.recognition import recognise  # a study file's run need not pay for the readers yet

    found = recognise(path, answers.encoding)
    if not found.layout or not found.layout_file:
        return answers.applied_to(ordinary_study(path, found.headings if answers.row == "baby" else []), ""), None
    study = without_notes(found.study)
    study["records"] = study.get("records", {}) | {"files": [str(path)]}
    is_own = found.layout_file.parent == path.parent / FOLDER
    return answers.applied_to(study, f"the layout of a {found.layout.name}"), found.layout_file if is_own else None
