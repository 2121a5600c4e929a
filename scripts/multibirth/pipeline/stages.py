"""The stages of a run. Each names its code, which is imported only when the stage runs."""

from collections.abc import Callable
from dataclasses import dataclass
from importlib import import_module
from threading import Lock
from typing import Any

from multibirth.study.schema import Study

# Jobs are threads, and two that import one library at once can each see it half made.
_importing = Lock()

OPTIONAL_KEYS = {"title", "source", "claims", "selection", "bootstrap", "imputation", "seed", "threshold", "hide_below"}


@dataclass(frozen=True)
class Stage:
    doing: str
    module: str
    function: str
    reads: tuple[str, ...] = ()  # which of the optional keys, and "labels"
    assets: tuple[str, ...] = ()  # files in the package that it depends on, besides its imports
    tables: tuple[str, ...] = ()  # written even when empty, as users rely on them
    only_with: str | None = None  # a study key without which the stage has nothing to do

    def load(self) -> Callable[..., Any]:
        with _importing:
            return getattr(import_module(f"multibirth.{self.module}"), self.function)

    def applies(self, study: Study) -> bool:
        return not self.only_with or bool(getattr(study, self.only_with))

    def view(self, study: Study) -> Study:
        """The study with every key that this stage does not read at its default.

        The stage both runs on this view and is fingerprinted by it, so it cannot come to depend on a key unnoticed.
        """
        unread = OPTIONAL_KEYS - set(self.reads)
        update = {key: Study.model_fields[key].default for key in unread}
        if "labels" not in self.reads:
            blank = {"label": None}
            # Reading checks the outcome against the number born if the label says that it is a multiple birth.
            meaning = "multiple birth" if study.studies_plurality else None
            update["outcome"] = study.outcome.model_copy(update={"label": meaning})
            update["variables"] = {name: each.model_copy(update=blank) for name, each in study.variables.items()}
        return study.model_copy(update=update)


# Each takes the counts and the study, and gives tables.
ANALYSES = {
    "summarise": Stage("describing the records", "summaries.tables", "summarise", ("hide_below",), tables=("flow",)),
    "fit": Stage(
        "fitting the models",
        "models.tables",
        "fit_tables",
        ("threshold", "hide_below"),
        tables=("models", "coefficients", "marginal_effects"),
    ),
    "diagnose": Stage("finding influential records", "models.tables", "influence_tables"),
    "select": Stage(
        "ranking the models", "selection.tables", "select", ("selection",), tables=("selection", "selection_main")
    ),
    "resample": Stage(
        "resampling",
        "selection.bootstrap",
        "bootstrap_tables",
        ("bootstrap", "seed", "selection"),
        only_with="bootstrap",
    ),
    "impute": Stage(
        "imputing", "models.imputation", "imputation_tables", ("imputation", "seed"), only_with="imputation"
    ),
    "audit": Stage(
        "auditing the claims",
        "pipeline.jobs.audit",
        "audit_tables",
        ("claims", "selection", "hide_below", "labels"),
        only_with="claims",
    ),
}

EVERYTHING = (*OPTIONAL_KEYS, "labels")

# Each takes the plan, and writes its own files.
JOBS = {
    "count": Stage("reading the records", "pipeline.jobs.count", "count_file"),
    "merge": Stage("merging the counts", "pipeline.jobs.count", "merge_counts"),
    "draw": Stage("drawing the figures", "pipeline.jobs.draw", "draw_figures", ("hide_below", "labels")),
    "report": Stage("writing the report", "pipeline.jobs.report", "write_report", EVERYTHING, ("report/templates/*",)),
    "export_tables": Stage("writing Word and Excel files", "pipeline.jobs.export", "export_tables", EVERYTHING),
    "export_figures": Stage("writing the figure files", "pipeline.jobs.export", "export_figures", EVERYTHING),
}
STORE = Stage("storing tables", "pipeline.store", "write_tables")
STAGES = ANALYSES | JOBS
