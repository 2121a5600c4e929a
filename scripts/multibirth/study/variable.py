"""One entry under `variables` in a study file."""

from itertools import pairwise
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, field_validator, model_validator

from multibirth.study import column_kinds, vocabulary
from multibirth.study.arithmetic import Arithmetic
from multibirth.study.fields import Text, Texts, as_list, require, require_one_meaning, require_ordered
from multibirth.study.yaml_file import Keys

MAX_LEVELS = 100


class Variable(Keys):
    column: Text | None = Field(default=None, description="The column to read. Left out: the variable's name.")
    aliases: Texts = Field(default=[], description="Other headings for the column. The first that a file has is read.")
    between: tuple[Text, Text] | None = Field(
        default=None, description="Or completed years between two columns of dates."
    )
    year_of: Text | None = Field(default=None, description="Or the year of a column of dates.")
    month_of: Text | None = Field(default=None, description="Or their month, as a level.")
    history: Literal["all_deliveries", "earlier_deliveries", "earlier_multiple"] | None = Field(
        default=None, description="Or, with `records.mother`, a count of her deliveries, or 1 after a multiple birth."
    )
    formula: Text | None = Field(default=None, description="Or arithmetic over columns, as in `703 * lb / inches ^ 2`.")
    source: Literal["file", "sheet"] | None = Field(default=None, description="Or the name of the row's file or sheet.")
    label: str | None = Field(default=None, description="What the report calls it. Left out: its name.")
    unit: str | None = Field(default=None, description="One step of a numeric variable, such as `year`.")
    levels: dict[Text, Texts] | None = Field(default=None, description="Levels and their spellings, reference first.")
    open_levels: bool = Field(
        default=False, description="Undeclared words become further levels, in alphabetical order."
    )
    commonest_first: bool = Field(default=False, description="The level with most records is the reference.")
    range: tuple[float, float] | None = Field(
        default=None, description="The lowest and highest possible value, as recorded."
    )
    missing: Texts = Field(default=[], description="Codes for an unknown value.")
    stray_values: Literal["refused", "unknown"] = Field(
        default="refused",
        description="An unlisted level or a number out of range. `unknown` is for files that you cannot correct.",
    )
    values: dict[Text, float] = Field(default={}, description="Words that stand for numbers, as in `{primip: 0}`.")
    parity: Literal["before", "includes_delivery", "includes_babies", "birth_order", "before_baby"] | None = Field(
        default=None,
        description="How parity was recorded. It becomes the births before this delivery. The last two are a baby's "
        "own, and count a twin born before it: `birth_order` from 1, and `before_baby` from 0.",
    )
    follows_pregnancy: bool | None = Field(
        default=None,
        description="For a predictor named like a consequence of twins, such as birthweight: `true` if it is one and "
        "is meant, `false` if it was settled before the pregnancy.",
    )
    subtract: float = Field(
        default=0, description="The model subtracts this, to centre the variable. Reports still give its real values."
    )
    divide_by: float = Field(default=1, gt=0, description="Then divide by this, such as 12 for months to years.")
    bands: Annotated[list[float], BeforeValidator(as_list)] = Field(
        default=[], description="Then cut into bands that start at these values: `[20, 35]` makes three."
    )
    reference: Text | None = Field(
        default=None,
        description="The reference level or band. Left out: the first, or of open levels the first with 5 records.",
    )
    from_first_baby: bool = Field(
        default=False, description="Babies of one delivery may differ in it: the first born counts."
    )

    @model_validator(mode="before")
    @classmethod
    def _months(cls, given: Any) -> Any:
        if isinstance(given, dict) and given.get("month_of") and not given.get("levels"):
            return given | {"levels": {month: [str(number)] for number, month in enumerate(vocabulary.MONTHS, 1)}}
        return given

    @field_validator("levels", mode="before")
    @classmethod
    def _names_alone(cls, levels: Any) -> Any:
        if levels is None or isinstance(levels, dict):
            return levels
        named: dict[Any, Any] = {}
        for level in as_list(levels):
            named |= level if isinstance(level, dict) else {str(level): []}
        return named

    @field_validator("formula")
    @classmethod
    def _parses(cls, formula: str | None) -> str | None:
        if formula:
            Arithmetic.parse(formula)
        return formula

    @model_validator(mode="after")
    def _one_kind(self) -> Self:
        given = {key for key, field in type(self).model_fields.items() if getattr(self, key) != field.default}
        origins = sorted(given & {"column", "between", "year_of", "month_of", "history", "formula", "source"})
        require(len(origins) < 2, f"{' and '.join(origins)} each say where the values are. Keep one.")
        if self.has_levels:
            numeric = sorted(
                given & {"range", "values", "parity", "subtract", "divide_by", "bands", "between", "formula", "history"}
            )
            require(not numeric, f"a variable with levels takes no {' or '.join(numeric)}. Remove one or the other.")
            require(self.levels != {}, "levels is empty. List them, or remove the key for a numeric variable.")
        require(max(len(self.levels or {}), len(self.bands) + 1) <= MAX_LEVELS, f"the limit is {MAX_LEVELS} levels.")
        require(all(low < high for low, high in pairwise(self.bands)), "bands must rise, as in [20, 35].")
        require(self.is_categorical or not self.reference, "only levels and bands have a reference. Remove it.")
        require(
            not self.commonest_first or (self.is_categorical and not self.reference),
            "commonest_first chooses the reference among levels or bands. Remove it, or remove reference.",
        )
        require_ordered(self.range)
        levels = {f"level {name}": [name, *spellings] for name, spellings in (self.levels or {}).items()}
        require_one_meaning(levels | {"missing": self.missing, "values": list(self.values)})
        return self

    @property
    def centre(self) -> float:
        """In the model's unit."""
        return self.subtract / self.divide_by

    @property
    def has_levels(self) -> bool:
        """Whether the cells are read as words rather than numbers."""
        return self.levels is not None or self.is_open

    @property
    def is_open(self) -> bool:
        return self.open_levels or (self.source is not None and self.levels is None)

    @property
    def is_categorical(self) -> bool:
        return self.has_levels or bool(self.bands)

    @property
    def reads_dates(self) -> bool:
        return bool(self.between or self.year_of or self.month_of)

    @property
    def counts_a_co_twin(self) -> bool:
        return self.parity in ("birth_order", "before_baby")

    def is_babys_own(self, name: str) -> bool:
        return any(map(column_kinds.is_babys_own, [name, *self.columns(name)]))

    def seems_to_follow_pregnancy(self, name: str) -> bool:
        """By its name or its columns. A label never changes what runs."""
        return not (self.reads_dates or self.history) and any(
            map(column_kinds.follows_the_pregnancy, [name, *self.columns(name)])
        )

    def columns(self, name: str) -> list[str]:
        """The columns that the variable of this name is read from."""
        if self.formula:
            return Arithmetic.parse(self.formula).columns
        if self.source or self.history:
            return []
        return list(self.between or [self.year_of or self.month_of or self.column or name])

    def is_parity(self, name: str) -> bool:
        named = any(vocabulary.is_heading(text, vocabulary.PARITY_HEADINGS) for text in [name, self.column or name])
        return bool(self.parity) or (named and not self.has_levels and not self.history)
