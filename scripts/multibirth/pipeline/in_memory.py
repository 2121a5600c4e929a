"""A study's tables, computed in this process with nothing written or remembered."""

import secrets

from multibirth.arrays import Tables
from multibirth.counts.merge import merge_parts
from multibirth.counts.tally import tally_file
from multibirth.pipeline.inputs import Inputs
from multibirth.pipeline.stages import ANALYSES, JOBS


def compute(inputs: Inputs) -> dict[str, Tables]:
    """The tables of each stage."""
    study, key = inputs.located_study, secrets.token_hex(8)
    coding = JOBS["count"].view(study)
    parts = [tally_file(source, coding, key) for source in inputs.sources]
    counts = merge_parts(parts, coding)
    return {name: stage.load()(counts, stage.view(study)) for name, stage in ANALYSES.items() if stage.applies(study)}
