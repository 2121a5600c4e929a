"""Rank by AIC the models that respect marginality: all of them, or the exact best by branch and bound."""

import bisect
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from multibirth.models.fit import Fit
from multibirth.models.information import (
    Clustering,
    clustering,
    clustering_of,
    minus_twice_log_likelihood,
    parameter_count,
)
from multibirth.models.links import Link
from multibirth.models.maxima import supremum
from multibirth.models.patterns import Patterns
from multibirth.models.sample import Sample
from multibirth.models.solver import Maximum
from multibirth.refusal import Refusal
from multibirth.results.terms import Formula
from multibirth.study.formula import Term, margins, variables_of

LIST_ALL_UP_TO = 1024
BEST_KEPT = 20


@dataclass(frozen=True)
class Candidate:
    terms: list[Term]
    columns: list[int]
    maximum: Maximum
    deviance: float  # minus twice the log-likelihood
    effective_parameters: float

    @property
    def aic(self) -> float:
        return self.deviance + 2 * self.effective_parameters


def admissible(terms: list[Term]) -> list[list[Term]] | None:
    """Every subset that holds the margins of its interactions, or None if there are too many."""
    subsets: list[list[Term]] = [[]]
    for term in terms:
        subsets += [[*subset, term] for subset in subsets if all(margin in subset for margin in margins(term))]
        if len(subsets) > LIST_ALL_UP_TO:
            return None
    return subsets


@dataclass
class Search:
    sample: Sample
    link: Link
    whole: Fit | None = None  # of all the terms to the records themselves, if it has been made
    fitted: dict[tuple[Term, ...], Candidate] = field(default_factory=dict)
    original: "Search | None" = None  # where the sample is a resample, the search of the records themselves
    advance: Callable[[int], object] = lambda _: None  # told of each model fitted
    nested: list[Patterns] = field(default_factory=list)  # of the last model fitted, and of some that hold it

    @cached_property
    def clusters(self) -> Clustering | None:
        """Design effects belong to the design, so a resample keeps those of the records."""
        if self.original:
            return self.original.clusters
        if self.whole:
            return clustering_of(self.whole)
        if self.sample.design.criterion != "QIC":
            return None
        return clustering(self.sample, self.link, supremum(self.sample, self.link))

    def winner(self) -> Candidate:
        terms = self.sample.basis.terms
        return (self.ranking(terms) if self.sample.design.is_sampled else self.best(terms, 1))[0]

    def ranking(self, terms: list[Term]) -> list[Candidate]:
        subsets = admissible(terms)
        if subsets is None:
            return self.best(terms, BEST_KEPT)
        return sorted((self.within(subset, terms) for subset in reversed(subsets)), key=_rank)

    def within(self, subset: list[Term], terms: list[Term]) -> Candidate:
        """Started from the best model so far that has one term more."""
        wider = (self.fitted.get(tuple(t for t in terms if t in subset or t == added)) for added in terms)
        return self._fit(subset, min(filter(None, wider), key=lambda c: c.deviance, default=None))

    def _fit(self, terms: list[Term], parent: Candidate | None) -> Candidate:
        if tuple(terms) not in self.fitted:
            columns = self.sample.columns(terms)
            maximum = self._maximum(columns, terms, parent)
            if not maximum.converged:
                raise Refusal(
                    f"The {self.link.name} fit of {Formula.of(terms)} did not converge, so the models cannot be "
                    "ranked.\nLook for a wild value in a numeric variable, or set `selection: false`."
                )
            deviance = minus_twice_log_likelihood(self.sample, self.link, -2 * maximum.value)
            if self.original and self.sample.design.is_sampled:
                effective_parameters = self.original._fit(terms, None).effective_parameters
            else:
                effective_parameters = parameter_count(self.sample, self.link, columns, maximum, self.clusters)
            self.fitted[tuple(terms)] = Candidate(terms, columns, maximum, deviance, effective_parameters)
            self.advance(1)
        return self.fitted[tuple(terms)]

    def _maximum(self, columns: list[int], terms: list[Term], parent: Candidate | None) -> Maximum:
        patterns, whole = self.patterns_of(terms), self.whole
        if whole and not self.original and len(terms) >= len(self.sample.basis.terms) - 1:
            return whole.within(columns, patterns)
        if parent:
            start = parent.maximum.start_within([parent.columns.index(column) for column in columns])
        else:
            start = whole.unpenalised.start_within(columns) if whole else None
        return supremum(self.sample, self.link, columns, start, patterns)

    def patterns_of(self, terms: list[Term]) -> Patterns:
        """Models are visited from the widest inwards, so each merges the patterns of one visited just before."""
        variables = set(variables_of(terms))
        while self.nested and not variables <= self.nested[-1].codes.keys():
            self.nested.pop()
        wider = self.nested[-1] if self.nested else None
        if (patterns := self.sample.patterns_of(self.sample.columns(terms), wider)) is not wider:
            self.nested.append(patterns)
        return patterns

    def best(self, terms: list[Term], kept: int) -> list[Candidate]:
        seen: list[Candidate] = []
        self._visit(self._fit(terms, None), set(), kept, seen)
        return seen

    def _visit(self, model: Candidate, fixed: set[Term], kept: int, seen: list[Candidate]) -> None:
        """And the models inside it that hold the `fixed` terms. `seen` has the best so far, in order."""
        bisect.insort(seen, model, key=_rank)
        del seen[kept:]
        if not self._may_rank(model, fixed, kept, seen):
            return
        # The largest branches lose the strongest terms, and are searched last, when the bound is tight.
        free = sorted((t for t in model.terms if t not in fixed), key=lambda t: -self._strength(model, t))
        for place in reversed(range(len(free))):
            held = fixed | {t for t in model.terms for stays in free[:place] if set(t) <= set(stays)}
            if free[place] not in held and self._may_rank(model, held, kept, seen):
                inner = self._fit([t for t in model.terms if not set(free[place]) <= set(t)], model)
                self._visit(inner, held, kept, seen)

    def _may_rank(self, model: Candidate, fixed: set[Term], kept: int, seen: list[Candidate]) -> bool:
        """Dropping terms never improves the fit, so a model's deviance bounds that of every model inside it."""
        columns = self.sample.columns(list(fixed))
        # The identity link's design effects are over its residual variance, which is highest with no terms.
        widest = self._fit([], None).maximum if self.clusters else model.maximum
        bound = model.deviance + 2 * parameter_count(self.sample, self.link, columns, widest, self.clusters)
        return len(seen) < kept or bound <= seen[-1].aic + 1e-6

    def _strength(self, model: Candidate, term: Term) -> float:
        """The Wald statistic for dropping a term and those that contain it. It only orders the search."""
        containing = [other for other in model.terms if set(term) <= set(other)]
        places = [model.columns.index(column) for column in self.sample.basis.columns_of(containing)]
        covariance = np.linalg.pinv(model.maximum.curvature, hermitian=True)[np.ix_(places, places)]
        estimates = model.maximum.coefficients[places]
        return float(estimates @ np.linalg.lstsq(covariance, estimates)[0])


def _rank(candidate: Candidate) -> tuple[float, int, list[int]]:
    return round(candidate.aic, 8), len(candidate.terms), candidate.columns
