"""statsmodels' GLM on the counts."""

from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd
from statsmodels.genmod import families
from statsmodels.genmod.generalized_linear_model import GLM

from multibirth.arrays import Floats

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


def glm_estimates(x: Floats, events: Floats, others: Floats, link: str, ours: Floats) -> list[tuple[Floats, Floats]]:
    """Coefficients and their covariance: from statsmodels' own start, and then by a step of its scoring from ours.

    It never shortens a step, so from its own start it can run off.
    """
    found, model = [], glm_of(x, events, others, link)
    with suppress(np.linalg.LinAlgError, ValueError):
        result = fit_glm(model)
        found.append((result.params, result.normalized_cov_params))
    with suppress(np.linalg.LinAlgError, ValueError), np.errstate(all="ignore"):
        covariance = np.linalg.inv(-model.hessian(ours, scale=1.0, observed=False))
        found.append((ours + covariance @ model.score(ours, scale=1.0), covariance))
    return found


def fit_glm(model: GLM, start: Floats | None = None) -> Any:
    with np.errstate(all="ignore"):
        return model.fit(start, scale=1.0, **SCORING)


def glm_of(x: Floats | pd.DataFrame, events: Floats, others: Floats, link: str, offset: float = 0) -> GLM:
    """`x` has a row for each pattern. Rows of 0 and 1 with frequency weights keep df, AIC and BIC the records' own."""
    weights = np.concatenate([others, events])
    held = np.flatnonzero(weights)
    outcome, pattern = np.divmod(held, len(x))
    rows = x.iloc[pattern].reset_index(drop=True) if isinstance(x, pd.DataFrame) else x[pattern]
    family = families.Binomial(LINK_CLASSES[link]()) if link in LINK_CLASSES else OTHER_FAMILIES[link]()
    offsets = np.full(len(held), offset) if offset else None
    return GLM(outcome.astype(float), rows, family, offsets, freq_weights=weights[held], hasconst=True)
