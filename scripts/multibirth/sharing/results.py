"""A study's results as a reader may see them, with the study's own names for things."""

import re
from dataclasses import dataclass
from typing import Any, Self

import pandas as pd

from multibirth.arrays import Tables
from multibirth.sharing.digits import capital, plain
from multibirth.sharing.disclosure import shareable
from multibirth.study.formula import Term
from multibirth.study.schema import Study

SYNTHETIC = (
    "Synthetic records, not real patients. Any agreement with a published figure is by construction, and is no "
    "replication."
)
LINK_NAMES = {"cloglog": "complementary log-log", "identity": "linear probability"}


@dataclass(frozen=True)
class Results:
    name: str
    study: Study
    tables: Tables

    @classmethod
    def of(cls, name: str, study: Study, exact: Tables) -> Self:
        return cls(name, study, shareable(exact, study.hide_below))

    def table(self, name: str, **where: object) -> pd.DataFrame:
        """The matching rows. A table that does not apply to this study is empty."""
        table = self.tables.get(name, pd.DataFrame())
        for column, value in where.items() if len(table) else ():
            table = table[table[column] == value]
        return table

    def rows(self, name: str, **where: object) -> list[Any]:
        return list(self.table(name, **where).itertuples(index=False))

    @property
    def title(self) -> str:
        return self.study.title or f"{capital(self.event_label or 'results')}: {self.name}"

    @property
    def event_label(self) -> str | None:
        return self.study.outcome.label or ("multiple birth" if self.study.studies_plurality else None)

    @property
    def lead(self) -> str:
        return self.study.lead_link

    @property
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

    @property
    def units(self) -> str:
        records = self.study.records
        births = records.row or records.delivery or records.plurality or "birth" in self.event
        return "deliveries" if births else "records"

    def label(self, variable: str) -> str:
        declared = self.study.variables.get(variable)
        return (declared and declared.label) or variable

    def term(self, term: str) -> str:
        """`age:religion=Christianity` as `age × religion: Christianity`."""
        names = "|".join(map(re.escape, self.study.variables))
        parts = (
            re.fullmatch(r"([^=']*)('*)(?:=(.*))?", part, re.S)
            for part in re.split(rf":(?=(?:{names})(?:[=:']|$))", term)
        )
        return " × ".join(self.label(m[1]) + m[2] + (f": {m[3]}" if m[3] else "") for m in parts if m)

    def model_name(self, model: str) -> str:
        return "intercept only" if model == "intercept" else " + ".join(map(self.term, model.split(" + ")))

    def effect(self, row: Any) -> str:
        """A row of the effects table, such as `age, per year (religion: Islam)`."""
        unit = self.study.variables[row.variable].unit or "unit"
        move = f": {row.level} vs {row.versus}" if row.level else f", per {unit}"
        return f"{self.label(row.variable)}{move}" + (f" ({self.within(row, ': ', ', ')})" if row.within else "")

    def within(self, row: Any, verb: str, joiner: str) -> str:
        """Where an effect's modifiers are held."""
        pairs = (pair.partition("=") for pair in re.split(rf", (?=(?:{'|'.join(self.study.variables)})=)", row.within))
        return joiner.join(f"{self.label(name)}{verb}{value}" for name, _, value in pairs)

    @property
    def terms(self) -> list[Term]:
        """Those that were fitted: a variable that never varies takes its terms with it."""
        constant = {row.variable for row in self.rows("private/unused") if not row.level}
        return [term for term in self.study.terms if not constant & set(term)]

    @property
    def references(self) -> dict[str, str]:
        categories = (name for name in self.study.predictors if self.study.variables[name].is_categorical)
        return {name: self.rows("rates", variable=name)[0].level for name in categories}

    def held_typical(self) -> str:
        values = (
            f"{self.label(row.variable)} {row.levels[int(row.typical)] if row.levels else plain(row.typical)}"
            for row in self.rows("private/variables")
        )
        return ", ".join(values)


def link_name(link: str) -> str:
    return LINK_NAMES.get(link, link)


def printable(text: str) -> str:
    """Control characters, which a cell can hold, are not valid in SVG, Word or Excel."""
    return re.sub(r"[\x00-\x08\x0b-\x1f\x7f\ud800-\udfff\ufffe\uffff]", " ", text)
