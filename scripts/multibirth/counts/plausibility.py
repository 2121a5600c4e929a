"""Results that no register gives, and that therefore show a wrong guess at how it is kept."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from multibirth.counts.account import uncounted_rows
from multibirth.counts.part import Part
from multibirth.counts.table import EVENT, RECORDS, SHARE
from multibirth.records.problems import Problem
from multibirth.study.coding import Coding

# The highest rate of any population is under 0.1. The paper's hospitals, to which twins are referred, have 0.19.
HIGHEST_RATE = 0.25
IMPOSSIBLE_RATE = "No population has such a rate"  # `init` knows the fault by these words
WEEKS_AT_TERM = (36, 42)
MOST_SUPPRESSED = 9  # births in a row that CDC WONDER suppresses


def wrong_guesses(cells: pd.DataFrame, parts: list[Part], coding: Coding, has_study_file: bool) -> Iterator[Problem]:
    place = parts[0].file if len(parts) == 1 else "the record files"
    known = cells.filter(["age", EVENT, RECORDS, SHARE]).dropna(subset=EVENT)
    deliveries = known[RECORDS] * known[SHARE]
    total, multiple = deliveries.sum(), deliveries[known[EVENT] == 1].sum()
    is_guessed = not has_study_file or not (coding.records.row or coding.records.delivery)
    if (
        is_guessed
        and coding.event_is_multiple_birth
        and not coding.is_chosen_by_outcome
        and _is_impossible(multiple, total)
    ):
        reason = (
            f"as it was read, {1000 * multiple / total:.0f} in 1,000 deliveries are multiple. {IMPOSSIBLE_RATE}: the "
            "rows may be babies or counts (records.count), or the outcome's codes may run the other way."
        )
        remedy = "If each row is a delivery and these are meant, say so in the study file:  records.row: delivery"
        yield Problem(place, "", reason, remedy)
    if has_study_file:
        return
    if (
        "age" in known
        and known["age"].dtype == float
        and is_weeks_of_gestation(known["age"].to_numpy(), deliveries.to_numpy())
    ):
        reason = "nearly every age is from 36 to 42, so the column seems to hold weeks of gestation."
        yield Problem(place, "", reason, "Name the column of the mother's age in a study file, under variables.age.")
    if uncounted_rows(parts, coding) * MOST_SUPPRESSED / 2 > multiple / 10:
        reason = "so many rows have their count suppressed that they may hold over a tenth of the multiple births."
        yield Problem(
            place, "", reason, "Export it again in fewer groups or, to leave them out, run it from a study file."
        )


def is_weeks_of_gestation(values: np.ndarray, records: np.ndarray) -> bool:
    at_term = (values >= WEEKS_AT_TERM[0]) & (values <= WEEKS_AT_TERM[1])
    return bool(records[at_term].sum() > max(0.7 * records[~np.isnan(values)].sum(), 20))


def _is_impossible(multiple: float, total: float) -> bool:
    """Beyond the highest rate by more than chance, so that a small register is not refused for a run of twins."""
    return multiple > HIGHEST_RATE * total + 2 * (HIGHEST_RATE * (1 - HIGHEST_RATE) * total) ** 0.5
