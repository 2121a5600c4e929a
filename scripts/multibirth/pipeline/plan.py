"""One study, ready to run: its inputs, its outputs, and the settings that its rules depend on."""

import secrets
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from multibirth.pipeline.fingerprints import MEMORY, code_digest, digest, identifier_key
from multibirth.pipeline.guard import guard
from multibirth.pipeline.inputs import Inputs
from multibirth.pipeline.outputs import Outputs
from multibirth.records.sources import Source
from multibirth.study.analysis import MAIN, Analysis
from multibirth.study.schema import Study


def steps_of(study: Study) -> list[str]:
    """The rules that have tables to make for this study."""
    applies = {
        "describe_records": True,
        "compare_rates": study.compares_rates,
        "follow_babies": study.babies,
        "follow_mothers": study.order_of_deliveries and study.event_is_multiple_birth,
        "estimate_groups": study.random_intercept,
        "estimate_effects": study.model,
        "select_by_aic": study.model,  # its two files are there even without a selection, as programs look for them
        "diagnose": study.analysis.fitted_links,
        "list_records": study.analysis.fitted_links,
        "trace_roc": study.analysis.predicts,
        "compare_models": study.models,
        "bootstrap": study.bootstrap,
        "impute": study.imputation,
        "audit_claims": study.claims,
    }
    return [step for step, needed in applies.items() if needed]


@dataclass(frozen=True)
class Plan:
    inputs: Inputs
    outputs: Outputs

    def guard(self) -> None:
        tables = [Path(path) for step in steps_of(self.inputs.study) for path in self.outputs.tables(step).values()]
        guard(self.outputs, "study", self.inputs.files, [*tables, *self.outputs.reports])

    @cached_property
    def checksums(self) -> dict[Path, str]:
        return self.inputs.checksums(MEMORY)

    @cached_property
    def sources(self) -> dict[str, Source]:
        """By a name that is safe in a path. It changes with the key, as parts made with two keys cannot be joined."""
        return {
            digest(identifier_key(), source.file.path, source.file.sheets): source for source in self.inputs.sources
        }

    @cached_property
    def analyses(self) -> dict[str, Analysis]:
        """Likewise."""
        return {f"model{at}" if at else MAIN: each for at, each in enumerate(self.inputs.study.analyses)}

    def sha256(self, file: str) -> str:
        return self.checksums[self.sources[file].path]

    def reading_checksum(self, file: str) -> str:
        coding, source = self.inputs.study.coding, self.sources[file]
        settings = coding.model_dump(mode="json", exclude={"records": {"files"}})
        return digest(code_digest(), settings, source.settings(), self.sha256(file))

    @cached_property
    def settings(self) -> dict[str, Any]:
        """What a rule may ask for by name."""
        study, claims = self.inputs.study, self.inputs.claims
        return dict(study) | {
            "coding": study.coding,
            "sources": list(self.sources.values()),
            "analysis": study.analysis,
            "analyses": study.analyses,
            "resampling": {**dict(study.bootstrap or {}), "seed": study.seed, "selection": study.selection},
            "has_study_file": self.inputs.has_study_file,
            "study": study,
            "untitled_study": study.untitled,
            "claims": claims,
            "claims_checksum": self.checksums[claims] if claims else None,
            "inputs": self.inputs,
            "input_checksums": list(self.checksums.values()),
        }

    def checksum(self, settings: list[Any]) -> str:
        """Of the code, the records and these settings. Times alone would miss an older file that is put in place."""
        return digest(self._records_checksum, settings, self._streak)

    @cached_property
    def _records_checksum(self) -> str:
        return digest(*map(self.reading_checksum, self.sources))

    # Snakemake restores a failed job's earlier outputs, and then takes them for new. So each checksum holds a token
    # that is forgotten as a run begins, and remembered only if it succeeds.
    @cached_property
    def _streak(self) -> str:
        return self._streak_file.read_text() if self._streak_file.exists() else secrets.token_hex(8)

    @property
    def _streak_file(self) -> Path:
        return MEMORY / f"{digest(self.outputs.name)}.streak"

    def begin(self) -> None:
        """By now `checksum` has read the token."""
        self._streak_file.unlink(missing_ok=True)

    def succeed(self) -> None:
        self._streak_file.write_text(self._streak)
