"""Run the packaged workflow from any folder."""

import logging
from pathlib import Path

from multibirth.parallel import MOST_CORES, usable_cores
from multibirth.pipeline.failures import failure_message
from multibirth.pipeline.fingerprints import PACKAGE
from multibirth.pipeline.inputs import STUDY_ENDINGS, Inputs
from multibirth.pipeline.outputs import Outputs
from multibirth.pipeline.plan import Plan
from multibirth.pipeline.process import use_second_process
from multibirth.pipeline.receipts import refuse_to_overwrite
from multibirth.refusal import Refusal, cause
from multibirth.study.answers import Answers


def run_workflow(path: Path, answers: Answers, outputs: Outputs, cores: int | None, exports: bool) -> None:
    cores = cores or min(usable_cores(), MOST_CORES)
    use_second_process(cores)
    # The Snakefile checks these too, but by then Snakemake has made a folder and a log.
    Plan(Inputs.load(path, answers), outputs).guard()
    if exports:
        refuse_to_overwrite(outputs.exports)
    config = {"study" if path.suffix.lower() in STUDY_ENDINGS else "data": str(path.absolute()), "name": outputs.name}
    config |= answers.given
    try:
        _snakemake("exports" if exports else "all", config, outputs.root.absolute(), cores)
    except Exception as error:
        reasons = [cause(error)]
        if ".cache" in reasons[0]:
            reasons.append("Snakemake keeps a cache in your home folder. Set XDG_CACHE_HOME to a folder that you own.")
        raise Refusal(failure_message(outputs, reasons)) from None


def _snakemake(target: str, config: dict[str, str], folder: Path, cores: int) -> None:
    """With the settings of profiles/default, which only Snakemake's own command reads."""
    from snakemake.api import SnakemakeApi
    from snakemake.scheduling.greedy import SchedulerSettings as GreedySettings
    from snakemake.settings import types as settings

    # A wheel carries the workflow inside the package; a checkout has it at the top.
    snakefile = next(
        path for path in (PACKAGE / "bundled/Snakefile", PACKAGE.parents[1] / "Snakefile") if path.exists()
    )
    logging.getLogger("snakemake.logging").disabled = True
    folder.mkdir(parents=True, exist_ok=True)
    with SnakemakeApi() as snakemake:
        workflow = snakemake.workflow(
            settings.ResourceSettings(cores=cores),
            settings.ConfigSettings(config=config),
            snakefile=snakefile,
            workdir=folder,
        )
        workflow.dag(settings.DAGSettings(targets={target}, force_incomplete=True)).execute_workflow(
            execution_settings=settings.ExecutionSettings(use_threads=True, lock=False),
            scheduling_settings=settings.SchedulingSettings(scheduler="greedy", max_jobs_per_timespan=None),
            scheduler_settings=GreedySettings(),
        )
