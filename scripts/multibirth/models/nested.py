"""Compare nested models."""

import numpy as np
import pandas as pd

from multibirth.models.fit import Fit, fit_by_solver
from multibirth.models.inference import chi_square_test, joint_wald_test
from multibirth.models.links import Link
from multibirth.models.maxima import supremum
from multibirth.models.sample import Sample
from multibirth.models.solver import Maximum
from multibirth.results.terms import ALL_TERMS, Product


def column_test(
    sample: Sample,
    link: Link,
    tested: list[int],
    whole: Maximum,
    fit: Fit | None = None,
    reduced: Maximum | None = None,
) -> dict[str, float | str]:
    """That these columns add nothing: a likelihood-ratio test where one is valid, and otherwise a robust Wald test.

    A caller that has the `fit` of `whole`, or the maximum without these columns, passes it.
    """
    if sample.design.has_robust_errors or not link.is_binomial:
        return {"test": "Wald"} | _wald_test(fit or fit_by_solver(sample, link, whole), tested)
    kept = [column for column in range(sample.scaled.shape[1]) if column not in tested]
    reduced = reduced or (fit.within(kept) if fit else supremum(sample, link, kept, whole.start_within(kept)))
    statistic = 2 * (whole.value - reduced.value) if whole.converged and reduced.converged else np.nan
    return {"test": "likelihood ratio", **chi_square_test(statistic, len(tested))}


def _wald_test(fit: Fit, tested: list[int]) -> dict[str, float]:
    block, estimates, count = np.ix_(tested, tested), fit.maximum.coefficients[tested], len(tested)
    errors = fit.scaled_errors(np.eye(len(fit.naive_covariance))[tested])
    untested = {"statistic": np.nan, "df": count, "p_value": np.nan}
    if fit.has_collapsed_errors(tested) or np.isnan(errors.corrected).any():
        return untested
    if (errors.corrected == errors.usual).all():
        return joint_wald_test(estimates, fit.scaled_covariance[block], fit.df)
    covariance = fit.corrected_covariance[block]
    scale = errors.corrected / np.sqrt(np.diag(covariance))
    covariance = covariance * np.outer(scale, scale)
    if (errors.df == fit.df).all():
        return joint_wald_test(estimates, covariance, fit.df)
    # Hotelling's test, as Tipton and Pustejovsky (2015) have it, with the harmonic mean of the estimates' own df.
    df = 1 / np.mean(1 / errors.df)
    if (left := df - count + 1) < 1 - 1e-6:
        return untested
    return joint_wald_test(estimates, covariance * df / left, left)


def term_tests(fit: Fit) -> pd.DataFrame:
    """Type II tests: each term, given all the others but those that contain it. Then all terms together."""
    sample, link, whole, basis, rows = fit.sample, fit.link, fit.unpenalised, fit.sample.basis, []
    for term in basis.terms:
        columns = sample.columns([other for other in basis.terms if not set(term) < set(other)])
        if not (tested := [columns.index(column) for column in basis.columns_of([term])]):
            continue
        if len(columns) == len(basis.kept):
            test = column_test(sample, link, tested, whole, fit)
        else:
            around = sample.with_columns(sample.scaled[:, columns])
            test = column_test(around, link, tested, supremum(around, link, start=whole.start_within(columns)))
        rows.append({"term": Product.of(term)} | test)
    test = column_test(sample, link, basis.columns_of(basis.terms), whole, fit, fit.null)
    return pd.DataFrame([*rows, {"term": ALL_TERMS} | test])
