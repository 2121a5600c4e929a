"""What the rules ask of the studies of one run: their files, their settings, and how the run begins and ends."""

import contextlib
import logging
import shutil
import sys
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import snakemake.benchmark
from filelock import FileLock, Timeout

from multibirth.loading import allow_loading_ahead, load_during
from multibirth.pipeline import receipts
from multibirth.pipeline.choice import answers_in, chosen_studies
from multibirth.pipeline.failures import causes, failed_here, failed_logs, failure_message
from multibirth.pipeline.fingerprints import MEMORY, digest
from multibirth.pipeline.inputs import Inputs
from multibirth.pipeline.interrupt import STOPPED, stop_on_interrupt, was_interrupted
from multibirth.pipeline.outputs import Outputs
from multibirth.pipeline.plan import Plan
from multibirth.pipeline.process import tune_process, use_second_process
from multibirth.pipeline.steps import AFTER_COUNTING
from multibirth.refusal import Refusal, cause

Wildcards = Any


class Session:
    def __init__(self, config: dict[str, Any], workflow: Any) -> None:
        tune_process()
        if workflow.is_main_process:
            use_second_process(workflow.resource_settings.cores or 1)
        # Snakemake walks all of this process's memory for each job's benchmark, by default twice a second.
        snakemake.benchmark.BENCHMARK_INTERVAL_SHORT = 3
        self.locks: list[FileLock] = []
        with _plain_ending():
            chosen, answers = chosen_studies(config, Path(workflow.basedir)), answers_in(config)
            self.plans = {
                name: Plan(Inputs.load(path, answers), Outputs(Path(), name)) for name, path in chosen.items()
            }
            for plan in self.plans.values():
                plan.guard()
                # Here, so that a file that cannot be read is refused before any work. Only a new one takes long.
                load_during(partial(plan.checksum, []), "multibirth.pipeline.steps.records", *AFTER_COUNTING)

    def plan(self, wildcards: Wildcards) -> Plan:
        if wildcards.study not in self.plans:
            sys.exit(f'No study of this run is named "{wildcards.study}". Add --config study=FILE.')
        return self.plans[wildcards.study]

    def settings(self, *names: str) -> dict[str, Callable[[Wildcards], Any]]:
        """A rule's params: these settings of the study, and one checksum that changes whenever its result could."""

        def setting(name: str) -> Callable[[Wildcards], Any]:
            def value(wildcards: Wildcards) -> Any:
                plan, analysis = self.plan(wildcards), wildcards.get("analysis")
                return plan.analyses[analysis] if name == "analysis" and analysis else plan.settings[name]

            return value

        params = {name: setting(name) for name in names}
        return params | {"checksum": lambda w: self.plan(w).checksum([value(w) for value in params.values()])}

    def report_to_export(self, wildcards: Wildcards) -> str:
        """Snakemake asks for this only if exports are wanted, and before it would delete or replace any."""
        outputs = self.plan(wildcards).outputs
        with _plain_ending():
            receipts.refuse_to_overwrite(outputs.exports)
        return outputs.shared("html").as_posix()

    def start(self) -> None:
        stop_on_interrupt()
        allow_loading_ahead()
        for name in self.plans:
            self.locks.append(FileLock(MEMORY / f"{digest(name)}.lock"))
            try:
                self.locks[-1].acquire(blocking=False)
            except Timeout:
                sys.exit(f"Another run of {name} is writing to this folder. Wait for it to end.")
        for plan in self.plans.values():
            plan.begin()
            for log in failed_logs(plan.outputs):
                log.unlink()
            (plan.outputs.results / receipts.RECEIPTS).mkdir(parents=True, exist_ok=True)
            plan.outputs.keep_to_owner()
            # Snakemake copies the folder here before a job, and cannot if a killed run left a copy.
            shutil.rmtree(Path(".snakemake", "backups", plan.outputs.shared("figures")), ignore_errors=True)

    def succeed(self) -> None:
        for plan in self.plans.values():
            plan.succeed()
            plan.outputs.keep_to_owner()
            if plan.outputs.has_current_report:
                logging.getLogger("snakemake.logging").info(plan.outputs.in_words)

    def fail(self) -> None:
        for plan in self.plans.values():
            with contextlib.suppress(OSError):
                plan.outputs.keep_to_owner()
        if was_interrupted():
            sys.exit(STOPPED)
        every = dict.fromkeys([*(plan.outputs for plan in self.plans.values()), *failed_here()])
        failed = [(outputs, causes(outputs)) for outputs in every]
        if messages := [failure_message(outputs, reasons) for outputs, reasons in failed if reasons]:
            sys.exit("\n" + "\n\n".join(messages))


@contextlib.contextmanager
def _plain_ending() -> Iterator[None]:
    """Snakemake would bury the cause in a traceback."""
    try:
        yield
    except (Refusal, OSError) as error:
        sys.exit(cause(error))
