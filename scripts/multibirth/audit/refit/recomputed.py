"""One refit of a study, with its figures under the names that a paper uses."""

import re
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy.special import ndtri

from multibirth.arrays import Floats, Tables
from multibirth.audit.schema import Slope
from multibirth.audit.term_names import is_intercept, letters, parts
from multibirth.counts.table import Counts
from multibirth.models.estimates import model_tables
from multibirth.models.fit import Fit, fit_links
from multibirth.models.nested import term_tests
from multibirth.models.profile import contrast_columns, profile_intervals
from multibirth.models.sample import Sample
from multibirth.refusal import Refusal
from multibirth.results.terms import Formula
from multibirth.selection.tables import selection_tables
from multibirth.study.analysis import Analysis
from multibirth.study.schema import Study


@dataclass(frozen=True)
class Recomputed:
    counts: Counts
    study: Study  # for the names of its variables, and whether it ranks models
    sample: Sample
    fit: Fit | None  # None under the exact method
    tables: Tables

    @classmethod
    def of(cls, counts: Counts, study: Study, analysis: Analysis) -> Self:
        """The analysis has one link."""
        link = analysis.lead_link
        if link != "logit" and (not analysis.design.allows_any_link or analysis.method == "exact"):
            raise Refusal(f"The study's design allows no {link} fit.")
        sample = Sample.of(counts, analysis)
        fits = fit_links(sample)
        return cls(counts, study, sample, next(iter(fits), None), model_tables(sample, fits, profile=False))

    @cached_property
    def overview(self) -> pd.Series:
        return self.tables["models"].iloc[0]

    @cached_property
    def ranking(self) -> dict[Formula, float]:
        """Every candidate model and its AIC, best first."""
        if not self.study.selection:
            return {}
        return selection_tables(self.sample, [])["selection"].set_index("model")["aic"].to_dict()

    @cached_property
    def _term_tests(self) -> list[Any]:
        return list(term_tests(self.fit).itertuples()) if self.fit else []

    def column(self, name: str) -> int | None:
        """The coefficient that a paper's name means, if it can mean only one."""
        if is_intercept(name):
            return 0 if self.sample.basis.intercept else None
        for typed in (name, re.sub(r"\(.*?\)", "", name)):
            matches = [at for at, spellings in enumerate(self._spellings) if parts(typed) in spellings]
            if matches:
                return matches[0] if len(matches) == 1 else None
        return None

    def contrast(self, name: str, slope: Slope | None) -> Floats | None:
        """The weight on each coefficient of a term, or of a sum of terms."""
        columns = [self.column(term) for term in (slope.sum_of if slope else [name])]
        if None in columns:
            return None
        return np.eye(len(self._spellings))[np.array(columns)].sum(axis=0) * (slope.per if slope else 1)

    def figures(self, contrast: Floats) -> dict[str, float]:
        """Estimate, error, test and 95% interval, by the study's own method."""
        if self.fit:
            return {name: float(value[0]) for name, value in contrast_columns(self.fit, contrast[None, :]).items()}
        table = self.tables["coefficients"].set_index("term").reindex(self.sample.basis.names)
        if sorted(contrast[contrast != 0]) != [1]:
            return {}
        return {str(name): float(value) for name, value in table.iloc[contrast.argmax()].items() if _is_number(value)}

    def observed_error(self, contrast: Floats) -> float | None:
        """Stata, SAS and statsmodels use the observed information where R uses the expected."""
        if not self.fit or self.fit.method != "ml" or not self.fit.has_profile:
            return None
        scaled = contrast @ self.sample.to_original
        return float(np.sqrt(scaled @ np.linalg.solve(self.fit.maximum.curvature, scaled)))

    def profile_interval(self, contrast: Floats) -> list[float]:
        if not self.fit or not self.fit.has_profile:
            return [np.nan, np.nan]
        return [float(limit) for limit in profile_intervals(self.fit, contrast[None, :])[:, 0]]

    def likelihood_root(self, contrast: Floats) -> float | None:
        """The root of the likelihood-ratio statistic, for a coefficient that is a whole term."""
        if np.count_nonzero(contrast) != 1:
            return None
        term = self.sample.basis.names[contrast.argmax()].variables
        tests = [test for test in self._term_tests if test.term.variables == term and test.df == 1]
        return float(-ndtri(tests[0].p_value / 2)) if tests else None

    def spellings(self, variable: str, level: str | None) -> set[str]:
        """As in `religion`, `Christianity`, R's `religionChristianity` and patsy's `C(religion)[T.Christianity]`."""
        declared = self.study.variables.get(variable)
        names = {variable, *((declared.label, declared.column) if declared else ())} - {None}
        forms = ("{0}", "{1}", "{0}{1}", "{0}t{1}", "c{0}t{1}") if level else ("{0}",)
        return {letters(form.format(name, level)) for name in names for form in forms}

    @cached_property
    def _spellings(self) -> list[set[frozenset[str]]]:
        basis, found = self.sample.basis, []
        for column in (basis.all_columns[index] for index in basis.kept):
            each = [
                self.spellings(variable, basis.levels[variable][part + 1] if variable in basis.levels else None)
                for variable, part in zip(column.term, column.parts, strict=True)
            ]
            found.append({parts(str(column.name)), *map(frozenset, product(*each) if 0 < len(each) < 4 else ())})
        return found


def _is_number(value: object) -> bool:
    return isinstance(value, float | np.floating)
