"""Fit one link to a sample, by the estimator that the study and the data call for."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from multibirth import second_process
from multibirth.arrays import Floats, by_blocks, quadratic_forms
from multibirth.models.few_events import FewEvents
from multibirth.models.few_groups import FewGroups
from multibirth.models.few_units import FewUnits
from multibirth.models.inference import Errors
from multibirth.models.likelihoods import Binomial, Jeffreys, Poisson, Squares
from multibirth.models.links import IDENTITY, LINKS, LOG, Link
from multibirth.models.matched import Conditional
from multibirth.models.maxima import likelihood, supremum
from multibirth.models.mixed import nodes_for
from multibirth.models.patterns import Patterns
from multibirth.models.ranks import Ranks
from multibirth.models.sample import Sample
from multibirth.models.sandwich import model_covariance, robust_covariance, scores_of
from multibirth.models.separation import separating_columns, separation_refusal
from multibirth.models.solver import Maximum, maximise
from multibirth.refusal import Refusal

Likelihood = Binomial | Jeffreys | Poisson | Squares | Conditional
COLLAPSED = 1e-10  # a robust variance this far below the model's own is zero, but for rounding
AGREEMENT = 1e-6  # relative, between statsmodels' standardised estimates and errors and ours
MOST_BIAS = 0.5  # in errors, for the worst contrast. Beyond it, a minimum chi-square estimate gets no interval
MIN_GROUP = 5  # the median pattern size below which minimum chi-square is badly biased


class Sandwich(NamedTuple):
    """A robust covariance, and its corrections."""

    covariance: Floats
    few_units: FewUnits | None
    few_events: FewEvents


@dataclass(frozen=True)
class Fit:
    sample: Sample
    link: Link
    method: str
    separated: bool
    maximum: Maximum  # on the sample's standardised columns, like the next
    naive_covariance: Floats  # the inverse of the information
    by_statsmodels: bool = False

    @cached_property
    def scaled_covariance(self) -> Floats:
        return self._sandwich.covariance if self._sandwich else model_covariance(self.sample, self.naive_covariance)

    @cached_property
    def objective(self) -> Likelihood:
        return _objective(self.sample, self.link, self.method)

    @property
    def df(self) -> float:
        """Of its t statistics; infinite for z."""
        return self.sample.units.df + 1 - len(self.naive_covariance) if self.sample.design.is_sampled else np.inf

    @property
    def population_shift(self) -> float:
        """Added to a case-control sample's intercept."""
        if (prevalence := self.sample.design.prevalence) is None:
            return 0.0
        return float(np.log(prevalence / (1 - prevalence) * self.sample.others.sum() / self.sample.events.sum()))

    def shifted(self, chance: ArrayLike, direction: int = 1) -> Floats:
        """From a case-control sample's scale to the population's, or back."""
        odds, chance = np.exp(direction * self.population_shift), np.asarray(chance, dtype=float)
        return chance * odds / (1 + chance * (odds - 1))

    @cached_property
    def unpenalised(self) -> Maximum:
        return supremum(self.sample, self.link) if self.method in ("firth", "minimum_chi_square") else self.maximum

    @property
    def estimates(self) -> Floats:
        estimates = self.sample.to_original @ self.maximum.coefficients
        estimates[0] += self.population_shift
        return estimates

    @property
    def covariance(self) -> Floats:
        return self.sample.to_original @ self.scaled_covariance @ self.sample.to_original.T

    @cached_property
    def corrected_covariance(self) -> Floats:
        """On the standardised columns. The usual one, unless few units carry some coefficient."""
        if not self.few:
            return self.scaled_covariance
        df = self.scaled_errors(np.eye(len(self.naive_covariance))).df
        return self.scaled_covariance if (df == self.df).all() else self.few.coefficient_covariance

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
        """With a random intercept, the mean over groups, scaled to these records, whose groups may be uneven."""
        if not self.maximum.spread:
            return by_blocks(lambda block: self.link.probability(self.eta[block]), len(self.eta))
        points, weights = np.polynomial.hermite_e.hermegauss(nodes_for(2 * self.maximum.spread))
        shifts = self.maximum.spread * points
        mean = by_blocks(lambda block: self.link.probability(self.eta[block, None] + shifts) @ weights, len(self.eta))
        return (mean * self.sample.events.sum() / (mean @ self.sample.total)).clip(max=1 - 1e-9)

    @cached_property
    def slopes(self) -> Floats:
        """Of an event's log-likelihood in each pattern, and minus that of a non-event's."""
        return np.array(self.link.tails(self.eta)[2:4])

    @cached_property
    def ranks(self) -> Ranks:
        return Ranks.of(self.fitted)

    def within(self, columns: list[int], wider: Patterns | None = None) -> Maximum:
        """The highest likelihood of some of its columns. The tests of terms and the ranking ask for the same ones."""
        if (key := tuple(columns)) not in self._within:
            self._within[key] = supremum(self.sample, self.link, columns, self.unpenalised.start_within(columns), wider)
        return self._within[key]

    @cached_property
    def _within(self) -> dict[tuple[int, ...], Maximum]:
        return {tuple(range(self.sample.scaled.shape[1])): self.unpenalised}

    @cached_property
    def profiled(self) -> dict[tuple[float, ...], tuple[float, ...]]:
        """What has been found of a penalised likelihood's profiles, by contrast."""
        return {}

    @cached_property
    def null(self) -> Maximum:
        return self.within(self.sample.columns([]))

    @property
    def is_plain(self) -> bool:
        """Whether statsmodels' GLM can make it."""
        return self.method in ("ml", "least_squares", "poisson")

    @property
    def has_profile(self) -> bool:
        design = self.sample.design
        return not (design.has_robust_errors or design.is_mixed or isinstance(self.objective, Squares | Poisson))

    @cached_property
    def few(self) -> FewUnits | FewGroups | None:
        """The correction for estimates that few clusters or groups carry, if any may need it."""
        if self.sample.design.is_mixed:
            return FewGroups.of(self.sample, self.link, self.maximum, self.naive_covariance)
        return self._sandwich.few_units if self._sandwich else None

    @cached_property
    def _sandwich(self) -> Sandwich | None:
        if self.link.is_binomial and not self.sample.design.has_robust_errors:
            return None
        sample, units = self.sample, self.sample.units
        scores = scores_of(sample, self.link, sample.scaled, self.maximum.coefficients)
        scores = replace(scores, whole_information=np.linalg.inv(self.naive_covariance))
        covariance = robust_covariance(sample, self.link, scores, self.naive_covariance)
        return Sandwich(covariance, FewUnits.of(units, scores), FewEvents.of(units, scores))

    def errors(self, gradients: Floats) -> Errors:
        """By the delta method, given a row of derivatives by the coefficients for each quantity."""
        return self.scaled_errors(gradients @ self.sample.to_original)

    def scaled_errors(self, scaled: Floats) -> Errors:
        variance = quadratic_forms(scaled, self.scaled_covariance)
        collapsed = variance < COLLAPSED * quadratic_forms(scaled, self.naive_covariance)
        errors = Errors.plain(np.sqrt(np.where(collapsed, np.nan, variance).clip(min=0)), self.df)
        for correction in filter(None, (self.few, self._sandwich and self._sandwich.few_events)):
            errors = correction.corrected(scaled, errors)
        return errors._replace(corrected=errors.usual * np.nan) if self._is_biased else errors

    @cached_property
    def _is_biased(self) -> bool:
        """Minimum chi-square moves each group's log odds by about (1 - 2p) / 2npq, however many groups there are."""
        if self.method != "minimum_chi_square":
            return False
        p = self.link.probability(self.sample.scaled @ self.unpenalised.coefficients).clip(1e-12, 1 - 1e-12)
        return bool(((1 - 2 * p) ** 2 / (4 * self.sample.total * p * (1 - p))).sum() > MOST_BIAS**2)

    def has_collapsed_errors(self, columns: list[int] | None = None) -> bool:
        """A robust variance is falsely zero for a level that lies in one cluster, or that a line fits exactly."""
        block = np.ix_(*[columns or range(len(self.naive_covariance))] * 2)
        root = np.linalg.inv(np.linalg.cholesky(self.naive_covariance[block]))
        return bool(np.linalg.eigvalsh(root @ self.scaled_covariance[block] @ root.T)[0] < COLLAPSED)


def fit_model(sample: Sample, link: Link) -> Fit:
    """A model to report. Our solver finds whether a plain estimate exists, and statsmodels then gives it.

    It would copy a large sample's matrix at each step, so there our solver's estimate stands.
    """
    ours = fit_by_solver(sample, link)
    if not ours.is_plain or sample.is_large:
        return ours
    gap, problem = np.nan, (sample.scaled, sample.events, sample.others, link.name, ours.maximum.coefficients)
    for coefficients, naive in second_process.call("multibirth.models.glm", "glm_estimates", *problem):
        if (gap := _gap(ours, coefficients, naive)) <= AGREEMENT:
            maximum = replace(ours.maximum, coefficients=coefficients)
            return replace(ours, maximum=maximum, naive_covariance=naive, by_statsmodels=True)
    raise Refusal(
        f"statsmodels and multibirth's own solver disagree on the {link.name} fit (by {gap:.1g}), so neither is "
        "reported.\nLook for a wild value in a numeric variable, band that variable, or leave out this link."
    )


def fit_links(sample: Sample) -> list[Fit]:
    return [fit_model(sample, LINKS[name]) for name in sample.analysis.fitted_links]


def fit_by_solver(sample: Sample, link: Link, unpenalised: Maximum | None = None) -> Fit:
    """A caller that has already found this sample's `supremum` passes it, to save finding it again."""
    maximum = unpenalised or supremum(sample, link)
    separating = separating_columns(sample) if maximum.drifting and link is not IDENTITY else []
    method = _method(sample, link, separating)
    objective = _objective(sample, link, method)
    if method in ("firth", "minimum_chi_square"):
        maximum = maximise(objective, sample.null_start(link, len(maximum.coefficients)))
    information = maximum.curvature if sample.design.is_mixed else objective.information(maximum.coefficients)
    if not maximum.converged or np.linalg.cond(information) > 1e13:
        raise Refusal(
            f"The {link.name} fit did not converge, so it has no estimates to report.\n"
            "Look for a wild value in a numeric variable, merge rare levels, or simplify the model."
        )
    naive = np.linalg.inv(information)
    return Fit(sample, link, method, bool(separating), maximum, naive)


def _method(sample: Sample, link: Link, separating: list[int]) -> str:
    asked = sample.analysis.method
    if separating and (asked == "ml" or link is LOG or not sample.design.allows_firth):
        raise separation_refusal(sample, separating, link)
    if sample.design.is_mixed:
        return "quadrature"
    if link is LOG:
        return "poisson"
    if sample.design.is_conditional:
        return "conditional"
    if link is IDENTITY:
        return "least_squares"
    if asked == "minimum_chi_square":
        _require_groups(sample)
        return asked
    return "firth" if separating or asked == "firth" else "ml"


def _objective(sample: Sample, link: Link, method: str) -> Likelihood:
    plain = likelihood(sample, link)
    if isinstance(plain, Binomial) and method in ("firth", "minimum_chi_square"):
        return Jeffreys(plain) if method == "firth" else Squares.of_groups(plain)
    return plain


def _gap(ours: Fit, coefficients: Floats, naive: Floats) -> float:
    variances, own = np.diag(ours.naive_covariance), ours.maximum.coefficients
    return float(np.abs([(coefficients - own) / (1 + np.abs(own)), (np.diag(naive) / variances - 1) / 2]).max())


def _require_groups(sample: Sample) -> None:
    if np.median(sample.total) < MIN_GROUP:
        raise Refusal(
            f"method: minimum_chi_square needs grouped data, but most patterns hold under {MIN_GROUP} records.\n"
            "Band the numeric variables, or remove the method to fit by maximum likelihood."
        )
