"""The sharing rules of the tables that describe the records."""

from typing import Any

import numpy as np
import pandas as pd

from multibirth.numbering import numbered
from multibirth.results.hiding.small_counts import COUNTS, SmallCounts
from multibirth.results.hiding.suppression import blank, is_few, is_small, roughly, suppressed, without
from multibirth.results.terms import RARE, UNKNOWN, Factor


def flow(table: pd.DataFrame, small: SmallCounts) -> pd.DataFrame:
    """One total is exact, as the rates give it. Beyond a hidden step the others are added up from what is shown."""
    hidden, removed = small.hidden_steps, table["removed"].to_numpy(dtype=float)
    removed = np.where(hidden, np.sign(removed) * roughly(np.abs(removed), small.below), removed)
    anchor, passed, gone = _exact_step(table, small), np.cumsum(hidden), np.cumsum(removed)
    rounded = (passed != passed[anchor]) if anchor is not None else np.ones(len(table), bool)
    start = table["counted_at"].iloc[0] if anchor is None else anchor
    exact = table["records"].iloc[start]
    totals = ((exact if anchor is not None else roughly(exact, small.below)) + gone[start] - gone).clip(min=1)
    records = np.where(rounded, roughly(totals, small.below), table["records"].to_numpy(dtype=float))
    steps = table["step"].to_numpy(copy=True)
    for rule in small.study.records.filters:
        # Of several values, any one may be rare.
        may_be_rare = (len(rule.keep + rule.drop) > 1) | (is_small(table["removed"], small.below) & bool(rule.drop))
        steps[(steps == rule.step) & may_be_rare] = rule.step_without_values
    return table.assign(step=steps, records=records, removed=removed, hidden=hidden, rounded=rounded)


def _exact_step(table: pd.DataFrame, small: SmallCounts) -> int | None:
    """The last, unless the model leaves out a few records. Then that of the rates, unless it counts a few triplets."""
    counted_at, halves = table["counted_at"].iloc[0], table["step"].str.startswith("counting each baby").to_numpy()
    if not (small.hidden_steps & ~halves)[counted_at + 1 :].any():
        return len(table) - 1
    return None if (small.hidden_steps & halves).any() else int(counted_at)


def babies(table: pd.DataFrame, small: SmallCounts) -> pd.DataFrame:
    """Beside the deliveries, the babies give the multiple births, and beside those the triplets."""
    if small.hides_babies:
        # From what is printed, so that the rounding tells nothing of its own.
        everyone = small.rates.iloc[0]
        printed = everyone["total"] + everyone["events"] + table["beyond_twins"] * (not small.has_few_triplets)
        counted = printed if small.study.event_is_multiple_birth else table["babies"]
        table = table.assign(babies=roughly(counted, small.below), rounded=True)
    return without(table, small.too_few)


def named(table: pd.DataFrame, small: SmallCounts) -> pd.DataFrame:
    is_rare = [small.names_a_rare_level(Factor(*row)) for row in zip(table["variable"], table["level"], strict=True)]
    return table.assign(level=table["level"].mask(is_rare, RARE))


def missing(table: pd.DataFrame, small: SmallCounts) -> pd.DataFrame:
    rates, steps = small.rates, small.exact["flow"]
    if small.hidden_steps.any() or (small.hidden_totals & (rates["level"] == UNKNOWN)).any():
        eligible = flow(steps, small)["records"].iloc[table["flow_step"].iloc[0]]
        counts = roughly(table["missing"], small.below)
        table = table.assign(missing=counts, share=(counts / eligible).clip(max=1), rounded=counts > 0)
    return blank(table, is_few(small.exact["missing"]["missing"], small.below))


def levels(table: pd.DataFrame, small: SmallCounts) -> pd.DataFrame:
    """A variable's rare rows become one, with no name."""
    outcomes = (*COUNTS, "rate", "std_error", "conf_")
    table = small.rates.assign(hidden=False, rounded=False)
    table = blank(blank(table, small.hidden_outcomes, outcomes), small.hidden_totals, "total")
    is_rare = is_small(small.rates["total"], small.below) & (table["level"] != "")
    table = table.assign(level=table["level"].mask(is_rare, RARE)).drop_duplicates(["variable", "level"])
    # Its place in the alphabet would hint at its name. The reference keeps its place.
    goes_last = (table["level"] == RARE) & table["variable"].duplicated()
    return table.iloc[np.lexsort([goes_last, numbered(table["variable"])])]


def pairs(table: pd.DataFrame, small: SmallCounts) -> pd.DataFrame:
    """A level is shown across all groups or not at all, so no row or column is left with one gap."""
    shown = pd.Series(False, table.index)
    for (variable, by), cells in table.groupby(["variable", "by"]):
        # A level's total gives the sum over its hidden groups, so that sum must not be small either.
        group = cells["group"].where([Factor(str(by), name) not in small.levels for name in cells["group"]], "")
        wide = cells.groupby([cells["level"], group])[COUNTS].sum().unstack(fill_value=0)
        given = np.array([Factor(str(variable), name) in small.levels for name in wide.index])
        kept = wide.index[~suppressed(wide.to_numpy(), small.below, given)]
        shown[cells.index] = cells["level"].isin(kept) & (group != "")
    return table[shown]


def tests(table: pd.DataFrame, small: SmallCounts) -> pd.DataFrame:
    return blank(table, table["variable"].isin(small.variables))


def moments(table: pd.DataFrame, small: SmallCounts) -> pd.DataFrame:
    """A mean or a quartile narrows down the counts in the bands, and those of a few records are their values."""
    return without(table, table["variable"].isin(small.variables) | small.has_a_rare_outcome)


def bins(table: pd.DataFrame, small: SmallCounts) -> pd.DataFrame:
    hidden = ~table["across"].isin(small.study.variables) & table["up"].isin(small.variables)
    marks: dict[str, Any] = {
        name: [[] if gone else each for each, gone in zip(table[name], hidden, strict=True)]
        for name in ("column", "row", "size")
    }
    return table.assign(**marks, hidden=hidden)
