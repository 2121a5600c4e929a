"""statsmodels' GLM on the counts. It gives every plain fit that is reported."""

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
from multibirth.parallel import BLOCK, summed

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


class _Block(GLM):
    def initialize(self) -> None:
        """A block has no use for its degrees of freedom, which would cost a singular value decomposition."""


def glm_estimates(sample: Sample, link: Link, ours: Floats) -> Iterator[tuple[Floats, Floats]]:
    """Coefficients and their covariance: from statsmodels' own start, and then by a step of its scoring from ours.

    It never shortens a step, so from its own start it can run off. And it copies the whole matrix at each.
    """
    if len(sample.scaled) <= BLOCK:
        with suppress(np.linalg.LinAlgError, ValueError):
            result = fit_glm(sample, link, sample.scaled)
            yield result.params, result.normalized_cov_params

    def of_block(block: slice) -> tuple[Floats, Floats]:
        model = _model(sample.scaled[block], sample.events[block], sample.others[block], link, kind=_Block)
        return model.score(ours, scale=1.0), -model.hessian(ours, scale=1.0, observed=False)

    with suppress(np.linalg.LinAlgError, ValueError), np.errstate(all="ignore"):
        score, information = summed(of_block, len(sample.scaled))
        covariance = np.linalg.inv(information)
        yield ours + covariance @ score, covariance


def fit_glm(
    sample: Sample, link: Link, x: Floats | pd.DataFrame, start: Floats | None = None, offset: float = 0
) -> Any:
    """`x` has a row for each pattern."""
    with np.errstate(all="ignore"):
        return _model(x, sample.events, sample.others, link, offset).fit(start, scale=1.0, **SCORING)


def _model(
    x: Floats | pd.DataFrame, events: Floats, others: Floats, link: Link, offset: float = 0, kind: type[GLM] = GLM
) -> GLM:
    """Rows of 0 and 1 with frequency weights keep df, AIC and BIC the records' own."""
    weights = np.concatenate([others, events])
    held = np.flatnonzero(weights)
    outcome, pattern = np.divmod(held, len(x))
    rows = x.iloc[pattern].reset_index(drop=True) if isinstance(x, pd.DataFrame) else x.T.take(pattern, axis=1).T
    family = families.Binomial(LINK_CLASSES[link.name]()) if link.is_binomial else OTHER_FAMILIES[link.name]()
    offsets = np.full(len(held), offset) if offset else None
    return kind(outcome.astype(float), rows, family, offsets, freq_weights=weights[held], hasconst=True)
