"""From records to report, for each study in config/config.yaml, or for `--config study=FILE` or `data=FILE`."""

import sys
from pathlib import Path

from snakemake.utils import min_version

min_version("9.27")

# The code beside this file is the code that runs, whichever copy is installed.
sys.path.insert(0, str(Path(workflow.basedir, "scripts")))

from multibirth.pipeline.session import Session

session = Session(workflow, config)


include: "workflow/rules/counts.smk"
include: "workflow/rules/analyses.smk"
include: "workflow/rules/report.smk"


wildcard_constraints:
    study="[^/]+",


rule all:
    """Every study's tables and HTML report."""
    default_target: True
    input:
        lambda _: session.targets(rules.write_report, rules.fit_models, rules.select_models, rules.summarise),


rule tables:
    """Every study's result tables, without figures or a report."""
    input:
        lambda _: session.targets(*ANALYSIS_RULES),


rule exports:
    """The reports, with their tables for Word and Excel and their figures as files."""
    input:
        lambda _: session.targets(rules.write_report, rules.export_tables, rules.export_figures),


onstart:
    session.start()


onsuccess:
    session.succeed()


onerror:
    session.fail()
