"""A study's results, computed in this process with nothing written or remembered."""

import secrets
from collections.abc import Callable
from typing import Any

import pyarrow as pa
from threadpoolctl import threadpool_limits

from multibirth.arrays import Tables
from multibirth.audit.against_records import audit_with_records
from multibirth.audit.claims import load_claims
from multibirth.babies.tables import baby_tables
from multibirth.counts.merge import merge_parts
from multibirth.counts.table import StudyCounts
from multibirth.counts.tally import tally_file
from multibirth.models.checks import check_tables
from multibirth.models.comparison import comparison_tables
from multibirth.models.diagnostics import each_record
from multibirth.models.estimates import estimate_tables
from multibirth.models.fit import Fit, fit_links
from multibirth.models.imputation import imputation_tables
from multibirth.models.random_intercept import group_tables
from multibirth.models.roc import roc_tables
from multibirth.models.sample import Sample
from multibirth.pipeline.inputs import Inputs
from multibirth.pipeline.plan import steps_of
from multibirth.rates.comparisons import rate_comparisons
from multibirth.rates.recurrence import recurrence_tables
from multibirth.results.registry import PER_RECORD
from multibirth.results.tables import registered
from multibirth.selection.bootstrap import bootstrap_tables
from multibirth.selection.tables import selection_tables
from multibirth.summaries.tables import description_tables


def count(inputs: Inputs) -> StudyCounts:
    if len(inputs.sources) > 1:
        inputs.checksums()  # refuses the same file twice
    coding, key = inputs.study.coding, secrets.token_hex(8)
    return merge_parts([tally_file(source, coding, key) for source in inputs.sources], coding, inputs.has_study_file)


def _listed(fits: list[Fit]) -> Tables:
    if not (blocks := list(each_record(fits))):
        return {}
    every = pa.concat_tables(blocks)
    blocks.clear()
    return {PER_RECORD: every.to_pandas(split_blocks=True, self_destruct=True).astype({"link": str})}


# As in a run: with more threads, BLAS would add in an order that depends on the number of cores.
@threadpool_limits.wrap(limits=1, user_api="blas")
def compute(inputs: Inputs, per_record: bool = True) -> Tables:
    study: Any = inputs.study  # each step below runs only if the study has its key
    (counts, babies, mothers), models = count(inputs), []
    for analysis in study.analyses if study.model else []:
        with analysis.named_in_refusals():
            sample = Sample.of(counts, analysis)
            models.append((sample, fit_links(sample)))
    main: Any = models[0] if models else (None, [])
    sample, fits = main
    steps: dict[str, Callable[[], Tables]] = {
        "describe_records": lambda: description_tables(counts, study.analysis, sample),
        "compare_rates": lambda: rate_comparisons(counts, study.analysis, study.coding),
        "follow_babies": lambda: baby_tables(counts, babies, study.analysis, study.coding),
        "follow_mothers": lambda: recurrence_tables(mothers, study.analysis),
        "estimate_groups": lambda: group_tables(fits),
        "estimate_effects": lambda: estimate_tables(sample, fits),
        "select_by_aic": lambda: selection_tables(sample, fits) if study.selection else {},
        "diagnose": lambda: check_tables(fits),
        "list_records": lambda: _listed(fits) if per_record else {},
        "trace_roc": lambda: roc_tables(fits, study.threshold),
        "compare_models": lambda: comparison_tables(models),
        "bootstrap": lambda: bootstrap_tables(sample, fits, study.bootstrap.replicates, study.seed, study.selection),
        "impute": lambda: imputation_tables(sample, study.imputation.imputations, study.seed),
        "audit_claims": lambda: {
            "audit": audit_with_records(load_claims(inputs.path.parent / study.claims), study, counts)
        },
    }
    return {name: table for step in steps_of(study) for name, table in registered(step, steps[step]()).items()}
