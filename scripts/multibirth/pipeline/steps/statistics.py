"""From counts to fits, and from fits to result tables."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np

from multibirth.babies.tables import baby_tables
from multibirth.counts.table import Counts
from multibirth.models.checks import check_tables
from multibirth.models.comparison import comparison_tables
from multibirth.models.diagnostics import each_record
from multibirth.models.estimates import estimate_tables
from multibirth.models.fit import Fit, fit_model
from multibirth.models.imputation import imputation_tables
from multibirth.models.links import LINKS
from multibirth.models.random_intercept import group_tables
from multibirth.models.roc import roc_tables
from multibirth.models.sample import Sample
from multibirth.models.solver import Maximum
from multibirth.pipeline.handover import read_counts
from multibirth.pipeline.latest import Latest
from multibirth.pipeline.table_files import Files, write_blocks, write_tables
from multibirth.rates.comparisons import rate_comparisons
from multibirth.rates.recurrence import recurrence_tables
from multibirth.selection.bootstrap import bootstrap_tables
from multibirth.selection.tables import selection_tables
from multibirth.study.analysis import Analysis
from multibirth.study.coding import Coding
from multibirth.study.schema import Imputation
from multibirth.summaries.tables import description_tables

_samples = Latest[Sample]()
_fitted = Latest[list[Fit]]()  # with all that has been worked out from them


def fit_link(counts: str, analysis: Analysis, link: str, fit_file: str) -> None:
    with analysis.named_in_refusals():
        fit = fit_model(_sample(counts, analysis), LINKS[link])
    stored = {"link": link, "method": fit.method, "separated": fit.separated, "by_statsmodels": fit.by_statsmodels}
    stored |= {"maximum": asdict(fit.maximum), "naive_covariance": fit.naive_covariance}
    Path(fit_file).write_text(json.dumps(stored, default=lambda array: array.tolist()))


def describe_records(counts: str, analysis: Analysis, files: Files) -> None:
    sample = _sample(counts, analysis) if analysis.terms else None
    counted = sample.counts if sample else read_counts(counts)
    write_tables("describe_records", description_tables(counted, analysis, sample), counted.synthetic, files)


def compare_rates(counts: str, analysis: Analysis, coding: Coding, files: Files) -> None:
    write_tables("compare_rates", rate_comparisons(read_counts(counts), analysis, coding), coding.synthetic, files)


def follow_babies(counts: str, babies: str, analysis: Analysis, coding: Coding, files: Files) -> None:
    tables = baby_tables(read_counts(counts), Counts.read(Path(babies)), analysis, coding)
    write_tables("follow_babies", tables, coding.synthetic, files)


def follow_mothers(mothers: str, analysis: Analysis, files: Files) -> None:
    counts = Counts.read(Path(mothers))
    write_tables("follow_mothers", recurrence_tables(counts, analysis), counts.synthetic, files)


def estimate_groups(counts: str, fits: list[str], analysis: Analysis, files: Files) -> None:
    sample = _sample(counts, analysis)
    write_tables("estimate_groups", group_tables(_fits(fits, sample)), sample.counts.synthetic, files)


def estimate_effects(counts: str, fits: list[str], analysis: Analysis, files: Files) -> None:
    sample = _sample(counts, analysis)
    write_tables("estimate_effects", estimate_tables(sample, _fits(fits, sample)), sample.counts.synthetic, files)


def select_by_aic(counts: str, fits: list[str], analysis: Analysis, selection: bool, files: Files) -> None:
    sample = _sample(counts, analysis)
    tables = selection_tables(sample, _fits(fits, sample)) if selection else {}
    write_tables("select_by_aic", tables, sample.counts.synthetic, files)


def diagnose(counts: str, fits: list[str], analysis: Analysis, files: Files) -> None:
    sample = _sample(counts, analysis)
    write_tables("diagnose", check_tables(_fits(fits, sample)), sample.counts.synthetic, files)


def list_records(counts: str, fits: list[str], analysis: Analysis, files: Files) -> None:
    write_blocks(each_record(_fits(fits, _sample(counts, analysis))), files)


def trace_roc(counts: str, fits: list[str], analysis: Analysis, threshold: float | None, files: Files) -> None:
    sample = _sample(counts, analysis)
    write_tables("trace_roc", roc_tables(_fits(fits, sample), threshold), sample.counts.synthetic, files)


def compare_models(counts: str, fits: list[str], analyses: list[Analysis], files: Files) -> None:
    """`fits` has each link of the first analysis, then each of the second, and so on."""
    samples, links = [_sample(counts, analysis) for analysis in analyses], len(fits) // len(analyses)
    models = [(sample, _fits(fits[at * links : (at + 1) * links], sample)) for at, sample in enumerate(samples)]
    write_tables("compare_models", comparison_tables(models), samples[0].counts.synthetic, files)


def bootstrap(counts: str, fits: list[str], analysis: Analysis, resampling: dict[str, Any], files: Files) -> None:
    sample = _sample(counts, analysis)
    tables = bootstrap_tables(sample, _fits(fits, sample), **resampling)
    write_tables("bootstrap", tables, sample.counts.synthetic, files)


def impute(counts: str, analysis: Analysis, asked: Imputation, seed: int, files: Files) -> None:
    sample = _sample(counts, analysis)
    write_tables("impute", imputation_tables(sample, asked.imputations, seed), sample.counts.synthetic, files)


def _sample(counts: str, analysis: Analysis) -> Sample:
    key = repr((counts, Path(counts).stat().st_mtime_ns, analysis))
    return _samples.get(key, lambda: Sample.of(read_counts(counts), analysis))


def _fits(paths: list[str], sample: Sample) -> list[Fit]:
    def with_arrays(fields: dict) -> dict:
        return {name: np.array(value) if isinstance(value, list) else value for name, value in fields.items()}

    def read(text: bytes) -> Fit:
        fit = json.loads(text, object_hook=with_arrays)
        return Fit(sample, LINKS[fit.pop("link")], maximum=Maximum(**fit.pop("maximum")), **fit)

    texts = [Path(path).read_bytes() for path in paths]
    return _fitted.get((id(sample), *texts), lambda: list(map(read, texts)))
