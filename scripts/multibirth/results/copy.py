"""A study's results as one copy of its report may show them, with the study's own names for things."""

import math
import re
from collections import Counter
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd

from multibirth.arrays import Tables, round_step
from multibirth.models.inference import RATIOS
from multibirth.results.digits import capital, count, plain
from multibirth.results.hiding.rules import tables_of_copy
from multibirth.results.hiding.small_counts import SmallCounts
from multibirth.results.order import with_levels_in_order
from multibirth.results.terms import OUTCOME, RARE, Factor, Formula, Product
from multibirth.study.analysis import Analysis
from multibirth.study.design import Design
from multibirth.study.formula import Term
from multibirth.study.schema import Study

SYNTHETIC = (
    "Synthetic records, not real patients. Any agreement with a published figure is by construction, and is no "
    "replication."
)
LINK_NAMES = {"cloglog": "complementary log-log", "identity": "linear probability"}
BY_LEVEL = ("rates", "plurality_rates", "standardised_rates", "zygosity_by_level", "group_estimates")
USUAL_SPREAD = (0.3, 15)  # the standard deviations at which one unit of a number is a step that means something


class Step(NamedTuple):
    size: float
    words: str


@dataclass(frozen=True)
class Results:
    name: str
    study: Study
    tables: Tables
    hide_below: int = 1
    abridged: frozenset[str] = frozenset()  # the tables that have lost a row or a figure
    partly_hidden: frozenset[str] = frozenset()  # the variables of which an effect has
    _rows: dict[str, list[Any]] = field(default_factory=dict, init=False, repr=False, compare=False)

    @classmethod
    def copies(cls, name: str, study: Study, tables: Tables) -> tuple[Self, Self]:
        """The shared one and the exact one."""
        exact = cls(name, study, _for_reading(tables_of_copy(tables, None), study))
        if study.synthetic or study.hide_below == 1:
            return exact, exact
        shared = _for_reading(tables_of_copy(tables, SmallCounts(tables, study)), study)
        abridged = {
            name for name, rows in shared.items() if rows["hidden"].any() or len(rows) < len(exact.tables[name])
        }
        lost = Counter(exact.tables["effects"]["variable"])
        lost.subtract(shared["effects"]["variable"][~shared["effects"]["hidden"].astype(bool)])
        return cls(name, study, shared, study.hide_below, frozenset(abridged), frozenset(+lost)), exact

    @property
    def hides(self) -> bool:
        return self.hide_below > 1

    def count(self, value: float, rounded: bool) -> str:
        if not rounded or not value > 0:
            return count(value)
        return f"fewer than {2 * self.hide_below}" if value == self.hide_below else f"about {count(value)}"

    def table(self, name: str, **where: object) -> pd.DataFrame:
        """The matching rows. A table that does not apply is empty, and one that is not for sharing is a KeyError."""
        table = self.tables[name]
        for column, value in where.items():
            table = table[table[column] == value]
        return table

    def rows(self, name: str, **where: object) -> list[Any]:
        if name not in self._rows:
            table = self.tables[name]
            self._rows[name] = list(table.itertuples(index=False)) if len(table) else []
        return [row for row in self._rows[name] if all(getattr(row, key) == value for key, value in where.items())]

    @property
    def analysis(self) -> Analysis:
        return self.study.analysis

    @property
    def design(self) -> Design:
        return self.analysis.design

    @property
    def title(self) -> str:
        return self.study.title or f"{capital(self.event_label or 'results')}: {self.name}"

    @property
    def event_label(self) -> str | None:
        return self.study.outcome.label or ("multiple birth" if self.analysis.outcome.multiple_birth else None)

    @property
    def lead(self) -> str:
        return self.analysis.lead_link

    @cached_property
    def model(self) -> Any:
        return self.rows("models", link=self.lead)[0]

    @property
    def event(self) -> str:
        return self.event_label or "the outcome"

    @property
    def outcomes(self) -> tuple[str, str]:
        """Headings for the records without the event, and with it."""
        label = self.event_label
        return (f"No {label}", capital(label)) if label else ("Without the outcome", "With the outcome")

    def label(self, variable: str) -> str:
        declared = self.study.variables.get(variable)
        return "outcome" if variable == OUTCOME else (declared and declared.label) or variable

    def outcome_label(self, name: str) -> str:
        """Of an outcome of babies."""
        return (self.study.babies and self.study.babies.outcomes[name].label) or name.replace("_", " ")

    @property
    def grouping(self) -> str:
        """What has a random intercept."""
        design = self.design
        return (
            "mother"
            if design.unit and design.unit == self.study.records.mother
            else self.label(design.grouping or design.unit or "")
        )

    def factor(self, factor: Factor, verb: str = ": ") -> str:
        label = self.label(factor.variable)
        if factor.level is None:
            return label + "'" * factor.curve
        return f"{label}{verb}{self.value(factor.variable, factor.level)}"

    def value(self, variable: str, value: str | float) -> str:
        """A level as it is, and a number as a reader would say it."""
        if self.study.variables[variable].is_categorical:
            return str(value)
        years = self._years_a_unit(variable)
        if years > 1:
            return f"{plain(float(value) * years)} years"
        return plain(float(value)) + " months" * math.isclose(years, 1 / 12)

    def step(self, variable: str) -> Step:
        """The step of a number for which its effect is told."""
        unit, years = self.study.variables[variable].unit, self._years_a_unit(variable)
        if years and not unit:
            return Step(1, "year") if years == 1 else Step(5 / years, "5 years")
        unit = unit or ("year" if variable == "year" else "unit")
        is_whole = all(row.is_whole for row in self.rows("private/variables", variable=variable))
        for row in self.rows("private/scales", variable=variable):
            if row.spread > USUAL_SPREAD[1] or (0 < row.spread < USUAL_SPREAD[0] and not is_whole):
                size, is_a_word = (
                    float(round_step(row.spread / 2)),
                    len(unit) > 2 and unit.isalpha() and unit[-1] != "s",
                )
                return Step(size, f"{plain(size)} {unit}{'s' * is_a_word}")
        return Step(1, unit)

    def _years_a_unit(self, variable: str) -> float:
        """0 unless it is the mother's age, in a unit that the study does not name."""
        if variable != self.study.age_variable or self.study.variables[variable].unit:
            return 0
        return next((row.years_a_unit for row in self.rows("private/scales") if row.years_a_unit > 0), 0)

    def effects(self, name: str, **where: object) -> list[Any]:
        """The rows of a table of effects, with each slope taken over its variable's step."""
        found = []
        for row in self.rows(name, **where):
            size, figures = 1 if row.level else self.step(row.variable).size, row._asdict()
            sums = {key: size * figures[key] for key in ("estimate", "conf_low", "conf_high")}
            with np.errstate(over="ignore"):
                ratios = {key: float(np.float64(each) ** size) for key, each in figures.items() if "_ratio" in key}
            found.append(row._replace(**sums, **ratios))
        return found

    def within(self, row: Any) -> str:
        return ", ".join(map(self.factor, row.within.factors))

    def term(self, term: Product) -> str:
        """Such as `age × religion: Christianity`."""
        return " × ".join(map(self.factor, term.factors)) or "intercept"

    def model_name(self, formula: Formula) -> str:
        return " + ".join(map(self.term, formula.terms)) or "intercept only"

    @property
    def terms(self) -> list[Term]:
        """Those that were fitted: a variable that never varies takes its terms with it."""
        return [term.variables for term in self.model.formula.terms] if self.study.model else []

    @property
    def corrects_errors(self) -> bool:
        return any(
            row.std_error_corrected > 0 and row.std_error_corrected != row.std_error
            for row in self.rows("coefficients")
        )

    @property
    def references(self) -> dict[str, str]:
        return {row.variable: row.level for row in self.rows("private/references")}

    def level(self, row: Any) -> str:
        """Of a row of the rates."""
        return f"{row.level}, with a few not recorded" if row.with_unknown is True else row.level

    @property
    def analysed(self) -> str:
        """How many records the model has."""
        last = self.rows("flow")[-1]
        return self.count(last.records, last.rounded)

    def held_typical(self, but: str) -> str:
        values = (
            self.factor(Factor(row.variable, str(row.typical) if row.range else row.typical_level or RARE), " ")
            for row in self.rows("private/variables")
            if row.variable != but
        )
        return ", ".join(values)


def _for_reading(tables: Tables, study: Study) -> Tables:
    return tables | {name: with_levels_in_order(tables[name], study.variables) for name in BY_LEVEL}


def link_name(link: str) -> str:
    return LINK_NAMES.get(link, link)


def measure_of(link: str) -> str:
    return RATIOS[link].replace("_", " ") if link in RATIOS else f"{link_name(link)} coefficient"


def printable(text: str) -> str:
    """Control characters, which a cell can hold, are not valid in SVG, Word or Excel."""
    return re.sub(r"[\x00-\x08\x0b-\x1f\x7f\ud800-\udfff\ufffe\uffff]", " ", text)
