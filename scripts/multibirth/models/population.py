"""The records that a figure is of: for a rate all whose outcome is known, and for a model the complete ones."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any, NamedTuple, TypeVar

import numpy as np
import pandas as pd

from multibirth.arrays import Flags, Floats, Integers, as_count, compact
from multibirth.counts.table import BABIES, ELIGIBLE, EVENT, RECORDS, ROW, SET_SIZE, SHARE, STRATUM, WEIGHT, Counts
from multibirth.models.few_events import FewEvents
from multibirth.models.few_units import FewUnits
from multibirth.models.inference import Errors
from multibirth.models.scores import Scores
from multibirth.models.units import SamplingUnits
from multibirth.numbering import combine, first_of_each, group_rows, numbered
from multibirth.refusal import Refusal
from multibirth.study.analysis import Analysis
from multibirth.study.design import Design

_OF_A_KIND = [EVENT, SHARE, BABIES, STRATUM, SET_SIZE]
FEWEST_CELLS_A_VALUE = 100  # for what is summed by value to be worth keeping
Kept = TypeVar("Kept")


class Exclusion(NamedTuple):
    step: str
    records: float  # left after it


class Distinct(NamedTuple):
    values: Floats  # of a variable: a level by its position, and NaN for unknown
    place: Integers  # of each cell among them

    @classmethod
    def of(cls, column: pd.Series) -> "Distinct":
        if column.dtype == "category" and not column.hasnans:
            return cls(np.arange(len(column.cat.categories), dtype=float), column.cat.codes.to_numpy())
        place = numbered(values := numbers(column))
        return cls(values[first_of_each(place)], compact(place))


@dataclass(frozen=True)
class Population:
    analysis: Analysis
    counts: Counts  # in the analysis's unit, with the records that are left out too
    cells: pd.DataFrame
    weight: Floats  # of one record in each cell
    units: SamplingUnits  # what robust errors and a bootstrap take to be independent
    exclusions: list[Exclusion]  # from the rows read to these records

    @staticmethod
    def known(counts: Counts, analysis: Analysis, variables: list[str]) -> "Population":
        """The records whose outcome and these variables are known."""
        counts = counts.by_baby() if analysis.unit == "babies" else counts
        chosen, exclusions = _complete_cases(counts, variables)
        cells = counts.cells.copy(deep=False) if chosen.all() else counts.cells[chosen].reset_index(drop=True)
        for name in cells.select_dtypes("category"):
            used = np.bincount(cells[name].cat.codes + 1, minlength=len(cells[name].cat.categories) + 1)[1:] > 0
            if not used.all():
                cells[name] = cells[name].cat.set_categories(cells[name].cat.categories[used])
        _refuse_one_outcome(cells, exclusions)
        # Survey weights are scaled to leave n as it is.
        mean_weight = np.average(cells[WEIGHT], weights=cells[RECORDS] * cells[SHARE])
        weight = (cells[SHARE] * cells[WEIGHT]).to_numpy() / mean_weight
        return Population(analysis, counts, cells, weight, _units(counts, analysis.design, chosen), exclusions)

    @property
    def design(self) -> Design:
        return self.analysis.design

    @cached_property
    def is_event(self) -> Flags:
        return self.cells[EVENT].to_numpy() == 1

    @cached_property
    def records(self) -> Floats:
        return self.cells[RECORDS].to_numpy(dtype=float)

    @cached_property
    def deliveries(self) -> Floats:
        """The unweighted count of each cell."""
        return self.records * self.cells[SHARE].to_numpy()

    @cached_property
    def weighted_count(self) -> Floats:
        """The weight of all the records in each cell."""
        return self.weight * self.records

    @cached_property
    def n(self) -> float:
        return as_count(self.deliveries.sum())

    @property
    def flow(self) -> list[Exclusion]:
        halved = ["counting each baby as 1/plurality of a delivery"] if (self.cells[SHARE] != 1).any() else []
        return [*self.exclusions, *(Exclusion(step, self.n) for step in [*halved, "analysed"])]

    @cached_property
    def df(self) -> float:
        """Of a t statistic; infinite for z."""
        return self.units.df if self.design.has_robust_errors else np.inf

    def distinct(self, variable: str) -> Distinct:
        return self._kept(("distinct", variable), lambda: Distinct.of(self.cells[variable]))

    def _kept(self, key: tuple[object, ...], work_out: Callable[[], Kept]) -> Kept:
        if key not in self._worked_out:
            self._worked_out[key] = work_out()
        return self._worked_out[key]

    @cached_property
    def _worked_out(self) -> dict[tuple[object, ...], Any]:
        return {}

    def outcomes_of(self, variable: str, weighted: bool = False) -> Floats:
        """The non-events and events that have each of its distinct values."""
        values, place = self.distinct(variable)
        work_out = partial(self.outcomes_by, place, len(values), weighted=weighted)
        return self._kept(("outcomes", variable, weighted), work_out) if self._has_few_values(variable) else work_out()

    def _has_few_values(self, variable: str) -> bool:
        return len(self.distinct(variable).values) < len(self.cells) / FEWEST_CELLS_A_VALUE

    def coarsened(self, group: Integers, variable: str | None = None) -> tuple["Population", Integers]:
        """For figures that turn only on a group, the outcome and the number born. With each of its cells' group.

        Groups that follow from one `variable` are made from its values' cells, which are found only once.
        """
        population, first = self._by_value(variable) if variable else (self, slice(None))
        group = group[first]
        population, first = population._merged(group)
        return population, group[first].astype(np.intp)

    def _by_value(self, variable: str) -> tuple["Population", Integers | slice]:
        def work_out() -> tuple["Population", Integers] | None:
            # Where units have many records, a variable of many values leaves nearly all of them unlike.
            kinds = float(len(self.distinct(variable).values)) ** min(
                self.units.members.nnz / len(self.units.draws), 20
            )
            is_worthwhile = kinds < len(self.units.draws) or not self.design.has_robust_errors
            return self._merged(self.distinct(variable).place) if is_worthwhile else None

        merged = self._kept(("cells", variable), work_out) if self._has_few_values(variable) else None
        return merged or (self, slice(None))

    def _merged(self, group: Integers) -> tuple["Population", Integers]:
        """With the first of the cells that each of its own stands for."""
        cell, first = group_rows([group, self._kind])
        cells = self.cells[self.cells.columns.intersection(_OF_A_KIND)].take(first).reset_index(drop=True)
        cells[RECORDS] = np.bincount(cell, self.records)
        if self.design.has_robust_errors:
            units = self.units.merged(cell, first)
        else:  # no figure of theirs turns on the units
            ones = np.ones(len(first))
            units = SamplingUnits.of_records(ones, cells[STRATUM].to_numpy(), cells[RECORDS].to_numpy(), ones > 0)
        return Population(self.analysis, self.counts, cells, self.weight[first], units, self.exclusions), first

    @cached_property
    def _kind(self) -> Integers:
        held = [self.cells[name].to_numpy() for name in _OF_A_KIND if name in self.cells and name != EVENT]
        return compact(group_rows([self.is_event, self.weight, *held])[0])

    def variance(self, influence: Floats) -> float:
        """Of an estimate, given the influence on it of one record in each cell, before its weight."""
        if self.design.has_robust_errors:
            return float(self.units.variance((influence * self.weight)[:, None])[0, 0])
        return float(self.weighted_count @ influence**2)

    def errors_by(self, group: Integers, influence: Floats, size: Floats | float = 1.0) -> Errors:
        """Of an estimate from each group's own records. It is like a mean, in which a record counts `size` times."""
        if not self.design.has_robust_errors:
            return Errors.plain(np.sqrt(np.bincount(group, self.weighted_count * influence**2)))
        sizes = np.broadcast_to(np.asarray(size, float), len(group))
        if not group.any():
            return self._error(slice(None), influence, sizes)
        members = np.split(np.argsort(group, kind="stable"), np.cumsum(np.bincount(group))[:-1])
        return Errors(*np.hstack([self._error(cells, influence[cells], sizes[cells]) for cells in members]))

    def _error(self, cells: Integers | slice, influence: Floats, size: Floats) -> Errors:
        units, weight, one = self.units.among(cells), self.weight[cells], np.ones((1, 1))
        usual = Errors.plain(np.sqrt(units.variance((influence * weight)[:, None])[0]), self.df)
        if not (total := (self.weighted_count[cells] * size).sum()):
            return usual
        residual = influence * total
        scores = Scores(
            one, np.zeros(len(weight), np.intp), self.records[cells], weight, residual, size, residual**2, residual
        )
        return corrected_errors(units, scores, one, usual)

    def outcomes_by(self, group: Integers, groups: int, among: Flags | None = None, weighted: bool = False) -> Floats:
        """The non-events and events of each group of cells."""
        count, place = self.weighted_count if weighted else self.deliveries, np.multiply(group, 2, dtype=np.intp)
        place += self.is_event
        return np.bincount(place, count if among is None else count * among, 2 * groups).reshape(-1, 2)

    @property
    def hide_below(self) -> int:
        """In the shared copy of the report."""
        return 1 if self.counts.synthetic else self.analysis.hide_below

    @property
    def copies(self) -> list[int]:
        """The `hide_below` of the exact copy, and of the shared one if that differs."""
        return sorted({1, self.hide_below})


def corrected_errors(units: SamplingUnits, scores: Scores, contrasts: Floats, usual: Errors) -> Errors:
    """Robust errors, allowing for few units and few events."""
    few = FewUnits.of(units, scores)
    return FewEvents.of(units, scores).corrected(contrasts, few.corrected(contrasts, usual) if few else usual)


def numbers(column: pd.Series) -> Floats:
    """A variable as floats: levels by position, and NaN for unknown."""
    if isinstance(column.dtype, pd.CategoricalDtype):
        codes = column.cat.codes.to_numpy()
        return np.where(codes < 0, np.nan, codes.astype(float))
    return column.to_numpy(dtype=float)


def content_of(cells: pd.DataFrame) -> Integers:
    """A hash of what each cell holds. Random draws follow its order, and so not that of the rows."""
    return combine(numbers(cells[name]) for name in cells if name not in (ROW, STRATUM)).view(np.uint64)


def _complete_cases(counts: Counts, variables: list[str]) -> tuple[Flags, list[Exclusion]]:
    cells, records = counts.cells, counts.cells[RECORDS].to_numpy()
    chosen = cells[ELIGIBLE].to_numpy() & (records > 0)
    flow = [Exclusion(*step) for step in counts.flow]
    requirements = [
        ("excluding a survey weight of zero", cells[WEIGHT] > 0),
        ("excluding unknown outcome", cells[EVENT].notna()),
        *((f"excluding unknown {name}", cells[name].notna()) for name in variables),
    ]
    for step, met in requirements:
        if (chosen & ~met.to_numpy()).any():
            chosen = chosen & met.to_numpy()
            flow.append(Exclusion(step, int(records[chosen].sum())))
    return chosen, flow


def _refuse_one_outcome(cells: pd.DataFrame, flow: list[Exclusion]) -> None:
    if not cells[EVENT].min() < cells[EVENT].max():
        steps = "\n".join(f"  {records:>10,}  {step}" for step, records in flow)
        raise Refusal(
            f"The complete records do not hold both outcomes, so nothing can be fitted.\n{steps}\n"
            "Fill in the unknown values, or leave the variable that lacks them out of the model."
        )


def _units(counts: Counts, design: Design, analysed: Flags) -> SamplingUnits:
    # Excluded records keep their place in a survey's design. A cluster with no complete record is not counted.
    if design.unit:
        return SamplingUnits.of_clusters(counts.members, counts.cells[STRATUM].to_numpy(), analysed, design.is_sampled)
    in_design = np.ones_like(analysed) if design.is_sampled else analysed
    stratum, records = (counts.cells[name].to_numpy()[in_design] for name in (STRATUM, RECORDS))
    born = counts.cells[SET_SIZE] if SET_SIZE in counts.cells else 1 / counts.cells[SHARE]
    # A baby's co-twins are in the records as often as any baby is.
    together = 1 + (born.to_numpy(float)[in_design] - 1) * design.sampling_fraction
    return SamplingUnits.of_records(together, stratum, records, analysed[in_design])
