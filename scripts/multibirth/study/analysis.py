"""The unit of work. A study is records, variables, and one analysis for each of its models."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Literal

from multibirth.refusal import Refusal
from multibirth.study.design import Design
from multibirth.study.formula import Term, variables_of
from multibirth.study.outcome import Outcome

MAIN = "main"
SMALL_GROUP = 4  # times hide_below: a quantile or a curve of fewer records than this is not shared
# Records are rows that the study does not say to be births.
Unit = Literal["deliveries", "babies", "records"]


@dataclass(frozen=True)
class Analysis:
    name: str
    unit: Unit
    outcome: Outcome
    terms: list[Term]
    splines: dict[str, int]
    centres: dict[str, float]
    complete_in: list[str]  # a record is analysed if these variables are known
    links: list[str]
    method: str | None
    design: Design
    hide_below: int

    @property
    def predictors(self) -> list[str]:
        return variables_of(self.terms)

    @property
    def lead_link(self) -> str:
        """The link that the summary, the checks and the calculator use."""
        return "logit" if "logit" in self.links else self.links[0]

    @property
    def fitted_links(self) -> list[str]:
        """The exact method conditions on all but one coefficient at a time, and so has no fit."""
        return [] if self.method == "exact" or not self.terms else self.links

    @contextmanager
    def named_in_refusals(self) -> Iterator[None]:
        try:
            yield
        except Refusal as refusal:
            if self.name == MAIN:
                raise
            raise Refusal(f"In the model {self.name}, under `models`:\n{refusal}") from None

    @property
    def predicts(self) -> bool:
        return bool(self.fitted_links) and not self.design.is_conditional
