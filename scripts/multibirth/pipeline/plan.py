"""One study, ready to run: its inputs, its outputs, and a fingerprint of what each stage depends on."""

import secrets
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Self

from multibirth.pipeline.fingerprints import code_digest, digest
from multibirth.pipeline.guard import guard
from multibirth.pipeline.inputs import Inputs
from multibirth.pipeline.outputs import Outputs
from multibirth.pipeline.stages import ANALYSES, STAGES, STORE
from multibirth.records.sources import Source
from multibirth.study.coding import Coding
from multibirth.study.schema import Study

MEMORY = Path(".snakemake", "multibirth")


def _streak_file(name: str) -> Path:
    return MEMORY / f"{digest(name)}.streak"


def guard_study(inputs: Inputs, outputs: Outputs) -> None:
    tables = [path for stage in ANALYSES for path in outputs.written_by(stage)]
    tables += [outputs.results / f"{name}.csv" for stage in ANALYSES.values() for name in stage.tables]
    guard(outputs, "study", inputs.files, dict.fromkeys([*tables, *outputs.reports]))


@dataclass(frozen=True)
class Plan:
    inputs: Inputs
    outputs: Outputs
    checksums: dict[Path, str]
    key: str  # for hashing identifiers. It is kept apart from the results, so that the hashes cannot be matched
    # Snakemake restores a failed job's earlier outputs, and then takes them for new. So this is part of the settings
    # of all that it can restore, and is forgotten unless the run succeeds.
    streak: str

    @classmethod
    def of(cls, path: Path, name: str) -> Self:
        inputs, outputs = Inputs.load(path), Outputs(Path(), name)
        guard_study(inputs, outputs)
        MEMORY.mkdir(parents=True, exist_ok=True)
        secret = MEMORY / "key"
        if not secret.exists() or not secret.stat().st_size:
            secret.touch(0o600)
            secret.write_text(secrets.token_hex(8))
        streak = _streak_file(name).read_text() if _streak_file(name).exists() else secrets.token_hex(8)
        return cls(inputs, outputs, inputs.checksums(MEMORY), secret.read_text(), streak)

    def begin(self) -> None:
        _streak_file(self.outputs.name).unlink(missing_ok=True)

    def succeed(self) -> None:
        _streak_file(self.outputs.name).write_text(self.streak)

    def study(self, stage: str) -> Study:
        return STAGES[stage].view(self.inputs.located_study)

    @cached_property
    def parts(self) -> dict[str, Source]:
        """Each file under a name that changes with its content and coding, and not with the other files."""
        coding = self.study("count").model_dump(mode="json", include=set(Coding.model_fields))
        del coding["records"]["files"]
        common = digest(coding, self.key, self._code("count"))
        return {
            digest(common, source.path.name, source.settings(), self.checksums[source.path]): source
            for source in self.inputs.sources
        }

    @cached_property
    def fingerprints(self) -> dict[str, str]:
        found = {"merge": digest(list(self.parts))}

        def add(stage: str, *upstream: object) -> None:
            settings = self.study(stage).model_dump(mode="json", exclude={"records": {"files"}})
            applies = STAGES[stage].applies(self.inputs.study)
            found[stage] = digest(settings, self._code(stage), upstream, self.streak) if applies else "nothing to do"

        store, claims = code_digest(STORE.module), self.inputs.claims
        for stage in ANALYSES:
            add(stage, found["merge"], store, self.checksums[claims] if claims and stage == "audit" else None)
        add("draw", [found[stage] for stage in ANALYSES])
        add("report", found["draw"], [(str(path), checksum) for path, checksum in self.checksums.items()])
        add("export_tables", found["report"])
        add("export_figures", found["report"])
        return found

    @staticmethod
    def _code(stage: str) -> str:
        return code_digest(STAGES[stage].module, *STAGES[stage].assets)
