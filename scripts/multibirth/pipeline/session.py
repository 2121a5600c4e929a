"""What the Snakefile calls: choose the studies, run a job, and end a failed run with its reason."""

import atexit
import gc
import os
import shutil
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from multibirth.pipeline import receipts
from multibirth.pipeline.failures import causes, failed_logs, failure_message, logged
from multibirth.pipeline.fingerprints import digest
from multibirth.pipeline.inputs import STUDY_ENDINGS, study_name
from multibirth.pipeline.interrupt import STOPPED, interruptible, stop_on_interrupt, was_interrupted
from multibirth.pipeline.plan import MEMORY, Plan
from multibirth.pipeline.stages import ANALYSES, STAGES, STORE
from multibirth.progress import announce
from multibirth.refusal import Refusal
from multibirth.study.yaml_file import read_yaml

CONFIG_KEYS = ("studies", "study", "data", "name")


class Session:
    def __init__(self, workflow: Any, config: dict[str, Any]) -> None:
        # Jobs already run side by side, and one BLAS thread adds in the same order on every machine.
        os.environ["OPENBLAS_NUM_THREADS"] = os.environ["MKL_NUM_THREADS"] = "1"
        # Most objects here are imported modules. Sweeping them for garbage, above all at exit, takes a fifth of a run.
        gc.set_threshold(50_000)
        atexit.register(gc.freeze)
        self.plans: dict[str, Plan] = {}
        self.locks: list[FileLock] = []
        try:
            paths = chosen_files(config, Path(workflow.basedir))
            if "name" in config and len(paths) > 1:
                raise Refusal("name= names one study. Give it with study= or data=.")
            for path in paths:
                self._add(path, study_name(path, _as_typed(config, "name") if "name" in config else None))
        except Refusal as refusal:
            sys.exit(str(refusal))

    def targets(self, *rules: Any) -> list[str]:
        return [str(path).replace("{study}", name) for name in self.plans for rule in rules for path in rule.output]

    def parts(self, wildcards: Any) -> list[str]:
        plan = self._plan(wildcards)
        return [plan.outputs.part(key).as_posix() for key in plan.parts]

    def provenance_for_exports(self, wildcards: Any) -> str:
        """Snakemake asks for this only if exports are wanted, and before it would delete or replace any."""
        outputs = self._plan(wildcards).outputs
        try:
            receipts.refuse_to_overwrite(outputs.exports)
        except Refusal as refusal:
            sys.exit(str(refusal))
        return outputs.provenance.as_posix()

    def fingerprint(self, stage: str) -> Callable[[Any], str]:
        return lambda wildcards: self._plan(wildcards).fingerprints[stage]

    def start(self) -> None:
        stop_on_interrupt()
        for name, plan in self.plans.items():
            self.locks.append(FileLock(MEMORY / f"{digest(name)}.lock"))
            try:
                self.locks[-1].acquire(blocking=False)
            except Timeout:
                sys.exit(f"Another run of {name} is writing to this folder. Wait for it to end.")
            plan.begin()
            for log in failed_logs(plan.outputs):
                log.unlink()
            (plan.outputs.results / receipts.RECEIPTS).mkdir(parents=True, exist_ok=True)
            # Snakemake copies the folder here before a job, and cannot if a killed run left a copy.
            shutil.rmtree(Path(".snakemake", "backups", plan.outputs.shared("figures")), ignore_errors=True)

    def run(self, stage: str, wildcards: Any, log: Any) -> None:
        with interruptible(), logged(Path(log[0]), STAGES[stage].doing):
            self._run(stage, self._plan(wildcards), [wildcards.part] if stage == "count" else [])

    def succeed(self) -> None:
        for plan in self.plans.values():
            plan.succeed()

    def fail(self) -> None:
        if was_interrupted():
            sys.exit(STOPPED)
        failed = [(plan.outputs, causes(plan.outputs)) for plan in self.plans.values()]
        if messages := [failure_message(outputs, reasons) for outputs, reasons in failed if reasons]:
            sys.exit("\n" + "\n\n".join(messages))

    def _run(self, stage: str, plan: Plan, arguments: list[str]) -> None:
        if applies := STAGES[stage].applies(plan.inputs.study):
            subject = plan.parts[arguments[0]].path.name if arguments else plan.outputs.name
            announce(subject, STAGES[stage].doing)
        if stage in ANALYSES:
            STORE.load()(plan, stage, STAGES[stage].load() if applies else None)
        else:
            STAGES[stage].load()(plan, *arguments)

    def _add(self, path: Path, name: str) -> None:
        if name in self.plans:
            raise Refusal(f'Two studies are named "{name}", and would share one folder of results. Rename one.')
        self.plans[name] = Plan.of(path, name)

    def _plan(self, wildcards: Any) -> Plan:
        if wildcards.study not in self.plans:
            sys.exit(f'No study of this run is named "{wildcards.study}". Add --config study=FILE.')
        return self.plans[wildcards.study]


def chosen_files(config: dict[str, Any], project: Path) -> list[Path]:
    """Whole files are chosen, never merged, so that nothing of a bundled study leaks into a user's."""
    if unknown := [key for key in config if key not in CONFIG_KEYS]:
        raise Refusal(f'"{unknown[0]}" is not a setting. Use --config data=RECORDS or --config study=STUDY.yaml.')
    if "study" in config and "data" in config:
        raise Refusal("Give study= or data=, not both. A study file names its own records, under records.files.")
    for key in {"study", "data"} & set(config):
        path = Path(_as_typed(config, key))
        if path.is_file() and (key == "study") != (path.suffix.lower() in STUDY_ENDINGS):
            raise Refusal(f"{path.name}: give a YAML study file as study=, and a file of records as data=.")
        return [path]
    listed = config.get("studies") or read_yaml(project / "config" / "config.yaml").get("studies")
    if not isinstance(listed, list):
        raise Refusal("config.yaml: `studies` must be a list of study files.")
    return [Path(path) if Path(path).exists() else project / path for path in map(str, listed)]


def _as_typed(config: dict[str, Any], key: str) -> str:
    """Snakemake reads a --config value as YAML, which cuts it at " #" and makes 202401 of 2024_01."""
    typed = [word.partition("=")[2] for word in sys.argv if word.startswith(f"{key}=")]
    if not typed or {"--config", "-C"}.isdisjoint(sys.argv) or typed[-1].startswith(('"', "'")):
        return str(config[key])
    return typed[-1]
