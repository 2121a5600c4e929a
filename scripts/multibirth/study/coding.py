"""The part of a study that says which records to read and how to code them."""

from typing import Any, Literal

from pydantic import Field, field_validator

from multibirth.study.yaml_file import Section


class Records(Section):
    files: list[str] = Field(description="The record files, relative to the study file. Globs are allowed.")
    row: Literal["delivery", "baby"] | None = Field(None, description="What one row is. Left out: one record a row.")
    delivery: list[str] = Field([], description="Columns that identify a delivery: its babies count once.")
    plurality: str | None = Field(None, description="Column with the number born: each baby counts 1/plurality.")
    count: str | None = Field(None, description="Grouped data: column with how many records a row stands for.")


class Outcome(Section):
    column: str = Field(description="The column that holds the outcome.")
    event: list[str] = Field(description="Values that mean the event.")
    nonevent: list[str] = Field(description="Values that mean no event.")
    missing: list[str] = Field([], description="Codes for an unknown outcome.")
    label: str | None = Field(None, description="What the report calls the event, such as `multiple birth`.")


class Variable(Section):
    column: str | None = Field(None, description="The column to read. Left out: the variable's name.")
    label: str | None = Field(None, description="What the report calls it. Left out: its name.")
    unit: str | None = Field(None, description="One step of a numeric variable, such as `year`.")
    levels: dict[str, list[str]] | None = Field(None, description="Levels and their spellings, reference first.")
    range: tuple[float, float] | None = Field(None, description="The lowest and highest possible value.")
    missing: list[str] = Field([], description="Codes for an unknown value.")

    @field_validator("levels", mode="before")
    @classmethod
    def _names_alone(cls, levels: Any) -> Any:
        return {name: [] for name in levels} if isinstance(levels, list) else levels

    @property
    def is_categorical(self) -> bool:
        return self.levels is not None


class Survey(Section):
    weights: str | None = Field(None, description="Column of sampling weights.")
    strata: str | None = Field(None, description="Column of strata.")
    psu: str | None = Field(None, description="Column of primary sampling units, nested in the strata.")


class Coding(Section):
    """Everything that the counts depend on."""

    records: Records = Field(description="Where the records are and what a row is.")
    outcome: Outcome = Field(description="The binary outcome.")
    variables: dict[str, Variable] = Field(description="The variables, by name. One without levels is numeric.")
    survey: Survey | None = Field(None, description="A survey design, for design-based errors.")
    cluster: str | None = Field(None, description="Column of clusters, such as the mother, for cluster-robust errors.")
    matched: str | None = Field(None, description="Column of matched sets, for conditional logistic regression.")
