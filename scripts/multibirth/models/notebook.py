"""A reported fit as statsmodels' own result, for a notebook to carry on from."""

import math
from typing import Any

import numpy as np
import pandas as pd

from multibirth.counts.table import Counts
from multibirth.models.fit import fit_model
from multibirth.models.glm import fit_glm, glm_of
from multibirth.models.links import LINKS
from multibirth.models.sample import Sample
from multibirth.refusal import Refusal
from multibirth.study.analysis import Analysis


def statsmodels_result(counts: Counts, analysis: Analysis, link: str) -> Any:
    sample = Sample.of(counts, analysis)
    fit = fit_model(sample, LINKS[link]) if analysis.fitted_links else None
    if not fit or not fit.is_plain:
        method = fit.method if fit else analysis.method
        raise Refusal(f'This model is fitted by the method "{method}", which statsmodels\' GLM lacks. Use analyse().')
    x = pd.DataFrame(sample.basis.matrix(sample.values), columns=list(map(str, sample.basis.names)))
    result = fit_glm(glm_of(x, sample.events, sample.others, fit.link.name, -fit.population_shift), fit.estimates)
    if sample.design.has_robust_errors or sample.design.prevalence or not fit.link.is_binomial:
        # As statsmodels' own get_robustcov_results does, so that its tests and intervals use our errors.
        inner = result._results
        inner.cov_params_default = sample.to_original @ fit.corrected_covariance @ sample.to_original.T
        df = float(np.fmin.reduce([fit.df, *fit.errors(np.eye(len(fit.estimates))).df]))  # it takes only one
        inner.cov_type, inner.use_t, inner.df_resid_inference = "robust", math.isfinite(df), df
    return result
