"""The complete cases of a study, gathered into the patterns of its model."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from multibirth.arrays import Flags, Floats, Integers, Values, compact, inner_range, quantiles
from multibirth.counts.table import RECORDS, Counts
from multibirth.models.basis import Basis, spline_knots
from multibirth.models.large_groups import ByOutcome, Shape, Tallies
from multibirth.models.links import Link
from multibirth.models.matched import Conditional
from multibirth.models.patterns import Patterns
from multibirth.models.population import Population, numbers
from multibirth.models.rank import estimable_basis, standardise
from multibirth.numbering import group_rows
from multibirth.parallel import BLOCK, blocks, side_by_side
from multibirth.refusal import Refusal
from multibirth.study.analysis import Analysis
from multibirth.study.formula import Term

MAX_MATRIX = 200_000_000  # patterns times coefficients: 1.6 GB a copy
FINE, MOST_FINE = 20, 2  # the values that make a variable finely measured, and how many such are looked at
SPARE_COLUMNS = 2  # for the check of a spline, which would otherwise copy the whole matrix


class Margin(NamedTuple):
    """The patterns, merged where they agree in a few variables, if that at least halves them."""

    place: Integers  # of each pattern among these
    values: Values
    total: Floats
    unweighted: Floats  # the non-events and the events

    @property
    def sizes(self) -> Floats:
        return self.unweighted.sum(axis=1)


@dataclass(frozen=True)
class Sample(Population):
    pattern: Integers  # of each cell
    values: Values  # of each pattern
    codes: dict[str, Integers]  # those values numbered. Empty where the columns are no longer the basis's
    basis: Basis
    scaled: Floats  # the patterns' model matrix, standardised
    to_original: Floats  # turns coefficients of `scaled` into the model's own
    matched: Conditional | None
    roomy: Floats  # the very memory of the model's own `scaled`, and spare columns after it
    shapes: dict[str, Shape] = field(default_factory=dict, repr=False)  # for a random intercept, by link

    @classmethod
    def of(cls, counts: Counts, analysis: Analysis, knots: Values | None = None) -> Self:
        complete = Population.known(counts, analysis, analysis.complete_in)
        design, cells, weight, units = analysis.design, complete.cells, complete.weight, complete.units
        constant = {name for name in analysis.predictors if len(complete.distinct(name).values) == 1}
        terms = [term for term in analysis.terms if not constant & set(term)]
        if not terms:
            raise Refusal(
                "No predictor varies among the complete records. Add one that does, or remove `model` for rates alone."
            )
        levels = {name: list(column.cat.categories) for name, column in cells.select_dtypes("category").items()}
        knots = knots or {
            name: _knots(name, numbers(cells[name]), weight * cells[RECORDS].to_numpy(), df)
            for name, df in analysis.splines.items()
            if name not in constant
        }
        basis = Basis(terms, levels, knots, not design.is_conditional, analysis.centres)
        codes = {name: complete.distinct(name).place for name in basis.variables}
        pattern, first = group_rows(codes.values())
        codes = {name: each[first] for name, each in codes.items()}
        values = {
            name: each if name in levels else complete.distinct(name).values[each] for name, each in codes.items()
        }
        if len(first) * len(basis.all_columns) > MAX_MATRIX:
            raise Refusal(
                f"The records hold {len(first):,} distinct patterns and the model {len(basis.all_columns)} "
                f"coefficients; their product is past the limit of {MAX_MATRIX:,}. Round or band a numeric variable."
            )
        roomy = np.empty((len(first), len(basis.all_columns) + SPARE_COLUMNS), order="F")
        x = roomy[:, :-SPARE_COLUMNS]
        side_by_side(
            lambda at: basis.matrix({name: each[at] for name, each in values.items()}, out=x[at]), blocks(len(x))
        )
        scaled, to_original = standardise(x, basis.intercept)
        matched = None
        if design.is_conditional:
            matched = _conditional(scaled, pattern, complete.is_event, units.members)
        basis = estimable_basis(basis, matched.case_minus_control() if matched else scaled, to_original)
        if basis.aliases:
            roomy = roomy[:, [*basis.kept, *range(-SPARE_COLUMNS, 0)]]
            scaled, to_original = roomy[:, :-SPARE_COLUMNS], to_original[np.ix_(basis.kept, basis.kept)]

        groups = cells[design.grouping].nunique() if design.grouping else len(units.draws)
        if design.is_mixed and not 2 < groups < complete.deliveries.sum() - 1:
            raise Refusal(
                f"A random intercept needs 3 or more groups, some with several records, and there are {groups:,}.\n"
                "Remove random_intercept. With few groups, put them in the model as a variable."
            )
        if design.has_robust_errors and units.df < len(basis.kept):
            raise Refusal(
                f"The design has {units.df} degrees of freedom (clusters or PSUs, less strata), too few for the "
                f"errors of {len(basis.kept)} coefficients.\nWith so few clusters, put them in the model as a variable."
            )
        own = (pattern, values, codes, basis, scaled, to_original, matched, roomy)
        sample = cls(analysis, complete.counts, cells, weight, units, complete.exclusions, *own)
        vars(sample).update(vars(complete))  # with all that has been worked out from the records
        return sample

    @cached_property
    def events(self) -> Floats:
        return np.bincount(self.pattern, self.weighted_count * self.is_event).astype(float)

    @cached_property
    def others(self) -> Floats:
        return np.bincount(self.pattern, self.weighted_count * ~self.is_event).astype(float)

    @cached_property
    def total(self) -> Floats:
        return self.events + self.others

    @property
    def is_large(self) -> bool:
        return len(self.scaled) > BLOCK

    @property
    def independent_whole_records(self) -> bool:
        return not (
            self.design.has_robust_errors
            or self.design.is_conditional
            or self.design.is_mixed
            or (self.weight != 1).any()
        )

    @cached_property
    def unweighted(self) -> Floats:
        """The non-events and the events of each pattern."""
        return self.outcomes_by(self.pattern, len(self.scaled))

    @property
    def sizes(self) -> Floats:
        """The unweighted count of each pattern."""
        return self.unweighted[:, 0] + self.unweighted[:, 1]

    @cached_property
    def groups(self) -> csr_array:
        """For a random intercept, the records that each group (a row) has in each cell."""
        if not self.design.grouping:
            return self.units.members
        return csr_array((self.records, (self.cells[self.design.grouping].cat.codes, np.arange(len(self.cells)))))

    def tallies_for(self, columns: list[int]) -> tuple[Floats, ByOutcome]:
        """Rows of the matrix that tell these columns' patterns apart, and each group's events and others in them.

        To merge the tallies costs more than a fit, so only the loss of a finely measured variable is worth it.
        """
        sizes = {name: len(self.distinct(name).values) for name in self.codes}
        fine = [name for name in sorted(sizes, key=sizes.__getitem__)[-MOST_FINE:] if sizes[name] >= FINE]
        lost = [name for name in fine if name not in self._variables_of(columns)]

        def merged() -> tuple[Floats, ByOutcome]:
            kept = (each for name, each in self.codes.items() if name not in lost)
            place, first = group_rows([np.zeros(len(self.scaled), np.int8), *kept])
            if 2 * len(first) > len(place):
                return self.scaled, self._own_tallies
            return np.asfortranarray(self.scaled[first]), self._tallies(place.take(self.pattern), len(first))

        return self._kept(("tallies", *lost), merged) if lost else (self.scaled, self._own_tallies)

    @cached_property
    def _own_tallies(self) -> ByOutcome:
        return self._tallies(self.pattern, len(self.scaled))

    def _tallies(self, row: Integers, rows: int) -> ByOutcome:
        by_cell = (self.groups.tocsc() if self.design.grouping else self.units.by_cell).T

        def of(chosen: Flags) -> list[Tallies]:
            cells = np.flatnonzero(chosen).astype(np.int32)
            entries = self.weight[cells], (row[cells].astype(np.int32), cells)
            return Tallies.in_blocks(csr_array(entries, (rows, len(chosen))) @ by_cell)

        return of(self.is_event), of(~self.is_event)

    @cached_property
    def patterns(self) -> Patterns:
        return Patterns(self.codes, None, self.events, self.others)

    def patterns_of(self, columns: list[int], wider: Patterns | None = None) -> Patterns:
        """Those that these columns tell apart. They are found sooner among the patterns of a `wider` model."""
        if not self.codes:
            return self.patterns
        return (wider or self.patterns).of(self._variables_of(columns))

    def codes_of(self, columns: list[int]) -> list[NDArray]:
        """What tells the patterns apart in these columns."""
        if not self.codes:
            return list(self.scaled.T[columns])
        variables = self._variables_of(columns)
        return [np.zeros(len(self.scaled), np.int8), *(each for name, each in self.codes.items() if name in variables)]

    def _variables_of(self, columns: list[int]) -> set[str]:
        return {name for column in columns for name in self.basis.names[column].variables}

    def margin(self, *variables: str) -> Margin:
        def work_out() -> Margin:
            place, first = group_rows(self.codes.get(name, self.values[name]) for name in variables)
            if 2 * len(first) > len(place):  # a copy for each finely measured variable would outweigh the matrix
                own = {name: self.values[name] for name in variables}
                return Margin(np.arange(len(place), dtype=np.int32), own, self.total, self.unweighted)
            values, place = {name: self.values[name][first] for name in variables}, compact(place)
            return Margin(
                place, values, np.bincount(place, self.total), self.outcomes_by(place.take(self.pattern), len(first))
            )

        return self._kept(("margin", *variables), work_out)

    def quantiles(self, variable: str, shares: list[float]) -> Floats:
        return quantiles(self.margin(variable).values[variable], self.margin(variable).total, shares)

    def inner_range(self, variable: str) -> tuple[float, float]:
        return inner_range(self.margin(variable).values[variable], self.margin(variable).total)

    def level_sizes(self, variable: str) -> Floats:
        return np.bincount(self.margin(variable).values[variable].astype(int), self.margin(variable).sizes)

    @cached_property
    def ranges(self) -> Floats:
        """Of the columns of `scaled`."""
        return np.ptp(self.scaled, axis=0)

    @cached_property
    def quartiles(self) -> Values:
        numeric = [name for name in self.values if name not in self.basis.levels]
        return {name: self.quantiles(name, [0.25, 0.5, 0.75]) for name in numeric}

    @cached_property
    def commonest(self) -> dict[str, int]:
        margins = {name: self.margin(name) for name in self.values if name in self.basis.levels}
        return {
            name: int(np.bincount(each.values[name].astype(int), each.total).argmax()) for name, each in margins.items()
        }

    def null_start(self, link: Link, width: int) -> Floats:
        """Coefficients that give every record the overall rate."""
        start = np.zeros(width)
        if self.basis.intercept:
            start[:1] = link.predictor(self.events.sum(keepdims=True) / self.total.sum())
        return start

    def columns(self, terms: list[Term]) -> list[int]:
        """The columns of the model that holds only these terms."""
        return self.basis.columns_of([(), *terms])

    def resampled(self, units: Floats) -> Self:
        """The sample that holds so many of each unit."""
        drawn = replace(self, weight=self.weight * (units @ self.units.members) / self.records)
        if not self.matched:
            return drawn
        # A set drawn twice is two sets, not one of twice the size.
        sets = self.units.members[np.repeat(np.arange(len(units)), units.round().astype(int))]
        return replace(drawn, matched=_conditional(self.scaled, self.pattern, self.is_event, sets))

    def alone(self, variable: str) -> Self:
        """The same records under the model that holds one variable."""
        basis = replace(self.basis, terms=[(variable,)], aliases={})
        # Matched sets refer to the patterns as they are; otherwise fewer patterns make a faster fit.
        merged, first = group_rows([np.arange(len(self.scaled)) if self.matched else self.codes[variable]])
        values = {variable: self.values[variable][first]}
        scaled, to_original = standardise(basis.matrix(values), basis.intercept)
        own = replace(self, values=values, codes={}, shapes={}, basis=basis, scaled=scaled, to_original=to_original)
        if self.matched or self.design.is_mixed:
            return replace(own, pattern=merged[self.pattern])
        coarse, pattern = self.coarsened(merged.take(self.pattern), variable)
        return replace(own, cells=coarse.cells, weight=coarse.weight, units=coarse.units, pattern=pattern)

    def with_columns(self, scaled: Floats, to_original: Floats | None = None) -> Self:
        """The same records under another model matrix, for a side fit that needs no coefficient names."""
        to_original = np.eye(scaled.shape[1]) if to_original is None else to_original
        other = replace(self, codes={}, shapes={}, scaled=scaled, to_original=to_original)
        # With all that has been worked out from the records.
        vars(other).update({name: each for name, each in vars(self).items() if name not in (*vars(other), "ranges")})
        return other


def _conditional(scaled: Floats, pattern: Integers, is_event: Flags, sets: csr_array) -> Conditional:
    held = sets.tocoo()
    return Conditional.of(scaled, pattern[held.col], is_event[held.col], held.row, held.data.astype(int))


def _knots(name: str, values: Floats, weights: Floats, df: int) -> Floats:
    knots = spline_knots(values, weights, df)
    if len(knots) <= df:
        raise Refusal(f"{name} has too few distinct values for a spline of {df} df. Lower it under splines.")
    return knots
