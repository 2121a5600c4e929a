"""Fit one link to a sample, by the estimator that the study and the data call for."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from multibirth.arrays import Floats, quadratic_forms
from multibirth.models.likelihoods import Binomial, Jeffreys, Squares
from multibirth.models.links import IDENTITY, Link
from multibirth.models.matched import Conditional
from multibirth.models.sample import Sample
from multibirth.models.separation import separating_columns
from multibirth.models.solver import Maximum, maximise
from multibirth.refusal import Refusal
from multibirth.study.schema import Study

Likelihood = Binomial | Jeffreys | Squares | Conditional
COLLAPSED = 1e-10  # a robust variance this far below the model's own is zero, but for rounding
MIN_GROUP = 5  # the median pattern size below which minimum chi-square is badly biased


@dataclass(frozen=True)
class Fit:
    sample: Sample
    link: Link
    method: str
    objective: Likelihood
    maximum: Maximum  # on the sample's standardised columns, like the next two
    information: Floats
    scaled_covariance: Floats
    df: float  # of its t statistics; infinite for z
    separated: bool
    population_shift: float  # added to a case-control sample's intercept

    @property
    def estimates(self) -> Floats:
        estimates = self.sample.to_original @ self.maximum.coefficients
        estimates[0] += self.population_shift
        return estimates

    @property
    def covariance(self) -> Floats:
        return self.sample.to_original @ self.scaled_covariance @ self.sample.to_original.T

    @cached_property
    def refitted_intercept(self) -> float:
        """Firth's penalty pulls every probability towards a half. This much on the intercept undoes it."""
        if not isinstance(self.objective, Jeffreys):
            return 0.0
        start = self.maximum.coefficients
        return float(maximise(self.objective.plain, start, np.eye(len(start))[:, :1]).coefficients[0] - start[0])

    @property
    def predictive_estimates(self) -> Floats:
        """The coefficients from which every prediction is made."""
        estimates = self.estimates
        estimates[0] += self.refitted_intercept
        return estimates

    @cached_property
    def eta(self) -> Floats:
        """The linear predictor of each pattern, at this sample's own event rate."""
        return self.sample.scaled @ self.maximum.coefficients + self.refitted_intercept

    @cached_property
    def fitted(self) -> Floats:
        return self.link.probability(self.eta)

    @property
    def has_profile(self) -> bool:
        return self.sample.design is None and not isinstance(self.objective, Squares)

    def std_errors(self, gradients: Floats) -> Floats:
        """Delta-method errors, given a row of derivatives by the coefficients for each quantity."""
        scaled = gradients @ self.sample.to_original
        variance = quadratic_forms(scaled, self.scaled_covariance)
        collapsed = variance < COLLAPSED * quadratic_forms(scaled, np.linalg.inv(self.information))
        return np.sqrt(np.where(collapsed, np.nan, variance).clip(min=0))

    def has_collapsed_errors(self, columns: list[int] | None = None) -> bool:
        """A robust variance is falsely zero for a level that lies in one cluster, or that a line fits exactly."""
        block = np.ix_(*[columns or range(len(self.information))] * 2)
        root = np.linalg.inv(np.linalg.cholesky(np.linalg.inv(self.information)[block]))
        return bool(np.linalg.eigvalsh(root @ self.scaled_covariance[block] @ root.T)[0] < COLLAPSED)


def likelihood(sample: Sample, link: Link, columns: list[int] | None = None) -> Binomial | Squares | Conditional:
    """The unpenalised objective, for the whole model or some of its columns."""
    x = sample.scaled if columns is None else sample.scaled[:, columns]
    if sample.matched:
        return sample.matched.with_matrix(x)
    if link is IDENTITY:
        return Squares.of_records(x, sample.events, sample.others)
    return Binomial(x, sample.events, sample.others, link)


def null_start(sample: Sample, link: Link, width: int) -> Floats:
    start = np.zeros(width)
    if sample.basis.intercept:
        start[:1] = link.predictor(sample.events.sum(keepdims=True) / sample.total.sum())
    return start


def supremum(sample: Sample, link: Link, columns: list[int] | None = None, start: Floats | None = None) -> Maximum:
    """The highest unpenalised likelihood, which exists even where its estimates do not."""
    objective = likelihood(sample, link, columns)
    if start is not None and (maximum := maximise(objective, start)).converged:
        return maximum
    return maximise(objective, null_start(sample, link, objective.x.shape[1]))


def fit_model(sample: Sample, study: Study, link: Link, unpenalised: Maximum | None = None) -> Fit:
    """A caller that has already found this sample's `supremum` passes it, to save finding it again."""
    objective: Likelihood = likelihood(sample, link)
    maximum = unpenalised or supremum(sample, link)
    separating = separating_columns(sample) if maximum.drifting and link is not IDENTITY else []
    method = "conditional" if sample.matched else "least_squares" if link is IDENTITY else "ml"
    if separating and (sample.matched or sample.design or study.method == "ml"):
        raise Refusal(_separation_message(sample, separating))
    if isinstance(objective, Binomial) and (separating or study.method in ("firth", "minimum_chi_square")):
        if study.method == "minimum_chi_square":
            _require_groups(sample)
            method, objective = study.method, Squares.of_groups(objective)
        else:
            method, objective = "firth", Jeffreys(objective)
        maximum = maximise(objective, null_start(sample, link, len(maximum.coefficients)))
    information = objective.information(maximum.coefficients)
    if not maximum.converged or np.linalg.cond(information) > 1e13:
        raise Refusal(
            f"The {link.name} fit did not converge, so it has no estimates to report.\n"
            "Look for a wild value in a numeric variable, merge rare levels, or simplify the model."
        )
    covariance = np.linalg.inv(information)
    if sample.design or link is IDENTITY:
        covariance = covariance @ score_variance(sample, link, sample.scaled, maximum.coefficients) @ covariance
    df = sample.design.df + 1 - len(information) if sample.design and not study.cluster else np.inf
    shift = 0.0
    if study.case_control:
        prevalence = study.case_control.prevalence
        shift = float(np.log(prevalence / (1 - prevalence) * sample.others.sum() / sample.events.sum()))
    return Fit(sample, link, method, objective, maximum, information, covariance, df, bool(separating), shift)


def score_variance(sample: Sample, link: Link, x: Floats, coefficients: Floats) -> Floats:
    """The middle of the sandwich: design-based, or HC1 for independent records."""
    eta = (x @ coefficients)[sample.pattern]
    if link is IDENTITY:
        slope = sample.is_event - eta
    else:
        tails = link.tails(eta)
        slope = np.where(sample.is_event, tails.f_over_p, -tails.f_over_q)
    scores = x[sample.pattern] * slope[:, None]
    if sample.design:
        return sample.design.variance(scores * sample.weight[:, None])
    return (scores.T * sample.weighted_count) @ scores * sample.n / max(sample.n - x.shape[1], 1)


def _require_groups(sample: Sample) -> None:
    if np.median(sample.total) < MIN_GROUP:
        raise Refusal(
            f"method: minimum_chi_square needs grouped data, but most patterns hold under {MIN_GROUP} records.\n"
            "Band the numeric variables, or remove the method to fit by maximum likelihood."
        )


def _separation_message(sample: Sample, columns: list[int]) -> str:
    names = sample.basis.names if len(sample.basis.names) == sample.scaled.shape[1] else []
    culprits = ", ".join(name for index, name in enumerate(names) if index in columns and name != "intercept")
    remedy = "Merge the level that has only one outcome into another, or leave the variable out of the model"
    if sample.matched or sample.design:
        remedy = f"Firth's method is not valid under a survey, cluster or matched design. {remedy}"
    else:
        remedy += ", or remove `method: ml` to get Firth's estimates"
    return (
        f"The data are separated: {culprits or 'the model'} predicts the outcome perfectly for some records, "
        f"so no finite estimate exists.\n{remedy}."
    )
