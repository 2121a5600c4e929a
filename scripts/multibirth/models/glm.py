"""statsmodels' GLM on the counts."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd
from statsmodels.genmod import families
from statsmodels.genmod.generalized_linear_model import GLM

from multibirth.arrays import Floats
from multibirth.models.links import Link
from multibirth.models.sample import Sample

LINK_CLASSES = {"logit": families.links.Logit, "probit": families.links.Probit, "cloglog": families.links.CLogLog}
OTHER_FAMILIES = {"identity": families.Gaussian, "log": families.Poisson}
# Fisher scoring, as in R: `eim` is its expected information.
SCORING = {
    "method": "newton",
    "optim_hessian": "eim",
    "cov_type": "eim",
    "max_start_irls": 0,
    "skip_hessian": True,
    "warn_convergence": False,
}


def glm_estimates(sample: Sample, link: Link, ours: Floats) -> Iterator[tuple[Floats, Floats]]:
    """Coefficients and their covariance: from statsmodels' own start, and then by a step of its scoring from ours.

    It never shortens a step, so from its own start it can run off.
    """
    with suppress(np.linalg.LinAlgError, ValueError):
        result = fit_glm(sample, link, sample.scaled)
        yield result.params, result.normalized_cov_params
    with suppress(np.linalg.LinAlgError, ValueError), np.errstate(all="ignore"):
        model = _model(sample, link, sample.scaled)
        covariance = np.linalg.inv(-model.hessian(ours, scale=1.0, observed=False))
        yield ours + covariance @ model.score(ours, scale=1.0), covariance


def fit_glm(
    sample: Sample, link: Link, x: Floats | pd.DataFrame, start: Floats | None = None, offset: float = 0
) -> Any:
    """`x` has a row for each pattern."""
    with np.errstate(all="ignore"):
        return _model(sample, link, x, offset).fit(start, scale=1.0, **SCORING)


def _model(sample: Sample, link: Link, x: Floats | pd.DataFrame, offset: float = 0) -> GLM:
    """Rows of 0 and 1 with frequency weights keep df, AIC and BIC the records' own."""
    weights = np.concatenate([sample.others, sample.events])
    held = np.flatnonzero(weights)
    outcome, pattern = np.divmod(held, len(x))
    rows = x.iloc[pattern].reset_index(drop=True) if isinstance(x, pd.DataFrame) else x[pattern]
    family = families.Binomial(LINK_CLASSES[link.name]()) if link.is_binomial else OTHER_FAMILIES[link.name]()
    offsets = np.full(len(held), offset) if offset else None
    return GLM(outcome.astype(float), rows, family, offsets, freq_weights=weights[held], hasconst=True)
