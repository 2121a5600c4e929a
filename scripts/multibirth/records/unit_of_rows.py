"""Whether the study and the file together settle what a row is. A wrong guess doubles the twin rate, or worse."""

from collections.abc import Callable

import pandas as pd

from multibirth.arrays import Floats
from multibirth.counts.table import EVENT
from multibirth.records.baby_rows import BabyRows, first_headed
from multibirth.records.count_rows import CountRows
from multibirth.records.problems import Fault, as_yaml, as_yaml_list, quoted
from multibirth.records.table import Batch
from multibirth.study import column_kinds, vocabulary
from multibirth.study.coding import Coding

# `init` and the closing advice know each fault by these words.
ARE_BABIES = "so the rows look like babies"
ARE_COUNTS = "so the rows look like counts"
IN_DOUBT = "nothing settles whether a row is a delivery or a baby"
COLUMNS_NAMED = 3


class UnitOfRows:
    def __init__(self, coding: Coding, headings: list[str], positions: dict[str, int]) -> None:
        self.coding, self.headings, self.positions = coding, headings, positions
        is_single_records = not coding.is_grouped and not coding.records.delivery
        used = list(positions.values())
        self._counts = CountRows(headings, used, coding.event_is_multiple_birth) if is_single_records else None
        self._babies = BabyRows(headings) if is_single_records and not coding.records.rows_are_babies else None
        variables = coding.variables.items()
        self.mothers_variables = [
            name for name, each in variables if each.columns(name) and not each.is_babys_own(name)
        ]

    @property
    def looks_for_babies(self) -> bool:
        return self._babies is not None

    def observe(self, batch: Batch, coded: Callable[[str], Floats]) -> None:
        """`coded` gives each row's outcome, or one of the `mothers_variables`."""
        if self._counts:
            self._counts.observe(batch, coded(EVENT))
        if self._babies and not self._babies.has_seen_enough:
            self._babies.observe(batch, coded(EVENT), list(map(coded, self.mothers_variables)))

    def fault(self, cells: pd.DataFrame | None) -> tuple[str, Fault, list[int]] | None:
        """With the column and the rows that show it. `cells` is for `BabyRows.sign`."""
        row = self.coding.records.row
        if self._counts and (heading := self._counts.heading(unit_is_stated=bool(row))):
            remedy = f"Add to the study file:  records.count: {as_yaml(heading)}"
            if not row:
                remedy += "\nOr, if each row is one delivery:  records.row: delivery"
            return heading, Fault(f"it holds whole numbers, {ARE_COUNTS}.", remedy), []
        if self._babies and (sign := self._babies.sign(row == "delivery", cells)):
            remedy = f"Add to the study file:  {self._as_babies()}"
            if not sign.overwhelming:
                remedy += "\nIf each row really is one delivery, say so:  records.row: delivery"
            return "", Fault(f"{sign.text}, {ARE_BABIES}. As deliveries, twins would count twice.", remedy), sign.rows
        if doubt := self._doubt():
            remedy = (
                "If a pair of twins counts as one, add to the study file:  records.row: delivery\n"
                f"If it counts as two, add:  {self._as_babies()}"
            )
            return "", Fault(f"{doubt}, and {IN_DOUBT}. Babies taken for deliveries double the twin rate.", remedy), []
        return None

    def _doubt(self) -> str | None:
        coding, records = self.coding, self.coding.records
        is_stated = records.row or records.delivery or records.born or coding.outcome.trials
        if is_stated or not coding.event_is_multiple_birth or any(map(column_kinds.is_second_babys_own, self.headings)):
            return None
        if records.count and not vocabulary.is_heading(self._heading(records.count), vocabulary.COUNT_HEADINGS):
            return f"column {quoted(self._heading(records.count))} (records.count) may count either"
        design = self.positions.get(coding.design.weights or "")
        own = [each for at, each in enumerate(self.headings) if column_kinds.is_babys_own(each) and at != design]
        if own:
            return f"it has a baby's own columns ({', '.join(map(quoted, own[:COLUMNS_NAMED]))})"
        if (born := self._born_heading()) and not self._is_the_papers_table(born):
            return f"column {quoted(born)} gives the number born"
        return None

    def _heading(self, column: str | None) -> str:
        return self.headings[self.positions[column or ""]].strip()

    def _born_heading(self) -> str | None:
        position = first_headed(self.headings, vocabulary.NUMBER_BORN_HEADINGS)
        if position is not None:
            return self.headings[position].strip()
        outcome, heading = self.coding.outcome, self._heading(self.coding.outcome.column)
        # Under `Type of birth`, 1 and 2 may be mere codes.
        numbers = {"2", "3"} if vocabulary.is_heading(heading, vocabulary.OUTCOME_HEADINGS) else {"2"}
        return heading if "1" in outcome.nonevent and numbers <= set(outcome.event) else None

    def _is_the_papers_table(self, born: str) -> bool:
        """Its type of birth may be headed `Plurality`, but it has the paper's four predictors and nothing else."""
        roles = (
            vocabulary.AGE_HEADINGS,
            vocabulary.RELIGION_HEADINGS,
            vocabulary.PARITY_HEADINGS,
            vocabulary.TRIBE_HEADINGS,
        )
        is_whole = all(first_headed(self.headings, known) is not None for known in roles)
        return is_whole and len(self.headings) == len(roles) + 1 and born == self._heading(self.coding.outcome.column)

    def _as_babies(self) -> str:
        outcome, born = self.coding.outcome, self._born_heading()
        if self._babies and len(self._babies.key) == 2:
            joined = f"records.delivery: {as_yaml_list(self._babies.key)}"
        elif born or (self.coding.event_is_multiple_birth and all(map(vocabulary.number_born, outcome.event))):
            is_outcome = not born or born == self._heading(outcome.column)
            joined = f"records.plurality: {as_yaml((outcome.column if is_outcome else born) or '')}"
        elif self.coding.event_is_multiple_birth:
            joined = "records.assume_twins: true"
        else:
            joined = "records.delivery: [MOTHER, DATE]"
        return f"records.row: baby  and  {joined}"
