"""From records to report, for each study in config/config.yaml, or for `--config study=FILE` or `data=FILE`.

Code the records and count them, fit each link, estimate the effects, select by AIC, diagnose, trace the ROC curves,
and report.
"""

import sys
from pathlib import Path

from snakemake.utils import min_version

min_version("9.27")

# The code beside this file is the code that runs, whichever copy is installed.
sys.path.insert(0, str(Path(workflow.basedir, "scripts")))

from multibirth.pipeline import steps
from multibirth.pipeline.failures import job
from multibirth.pipeline.process import tune_scheduler
from multibirth.pipeline.provenance import record_study
from multibirth.pipeline.session import Session

session = Session(config, workflow)


wildcard_constraints:
    study="[^/]+",


include: "workflow/rules/files.smk"
include: "workflow/rules/records.smk"
include: "workflow/rules/models.smk"
include: "workflow/rules/births.smk"
include: "workflow/rules/checks.smk"
include: "workflow/rules/on_request.smk"
include: "workflow/rules/report.smk"
include: "workflow/rules/replication.smk"


rule tables:
    """Every study's result tables and their provenance, without figures or a report."""
    input:
        for_each_study(parts, rules.count_records.output, fits, table_files, rules.record_provenance.output),


rule all:
    """The tables, and every study's HTML report."""
    default_target: True
    input:
        rules.tables.input,
        for_each_study(rules.draw_figures.output, rules.write_report.output),


rule exports:
    """The reports, with their tables for Word and Excel and their figures as files."""
    input:
        rules.all.input,
        for_each_study(rules.export_tables.output, rules.export_figures.output),


onstart:
    tune_scheduler(workflow.scheduler, workflow.local_exec)
    session.start()


onsuccess:
    session.succeed()


onerror:
    session.fail()
