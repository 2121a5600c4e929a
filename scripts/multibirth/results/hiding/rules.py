"""Each copy's tables: the exact ones as they are, and the shared ones each through its rule."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from multibirth.arrays import Tables
from multibirth.results.hiding import births, descriptions, estimates
from multibirth.results.hiding.small_counts import SmallCounts
from multibirth.results.registry import REGISTRY, Sharing

MARKS = ("hidden", "rounded")
RULES: dict[Sharing, Callable[[pd.DataFrame, SmallCounts], pd.DataFrame]] = {
    Sharing.WHOLE: lambda table, _: table,
    Sharing.EXACT: lambda table, _: table.iloc[:0],
    Sharing.NAMED: descriptions.named,
    Sharing.BABIES: descriptions.babies,
    Sharing.FLOW: descriptions.flow,
    Sharing.MISSING: descriptions.missing,
    Sharing.LEVELS: descriptions.levels,
    Sharing.PAIRS: descriptions.pairs,
    Sharing.TESTS: descriptions.tests,
    Sharing.MOMENTS: descriptions.moments,
    Sharing.BINS: descriptions.bins,
    Sharing.SIZES: births.sizes,
    Sharing.TRIPLETS: births.triplets,
    Sharing.COARSE: births.coarse,
    Sharing.OVERALL: births.overall,
    Sharing.BY_LEVEL: births.by_level,
    Sharing.TREND: births.trend,
    Sharing.CHANGE: births.change,
    Sharing.RISKS: births.risks,
    Sharing.PAIRS_OF_TWINS: births.pairs_of_twins,
    Sharing.RECURRENCE: births.recurrence,
    Sharing.FIT: estimates.fit,
    Sharing.TERMS: estimates.terms,
    Sharing.EFFECTS: estimates.effects,
    Sharing.CRUDE: estimates.crude,
    Sharing.AVERAGED: estimates.averaged,
    Sharing.IMPUTED: estimates.imputed,
    Sharing.WHOLE_TERMS: estimates.whole_terms,
    Sharing.RANKING: estimates.ranking,
    Sharing.WINNERS: estimates.winners,
    Sharing.MODELS: estimates.further_models,
    Sharing.FITTED: estimates.fitted,
    Sharing.PREDICTED: estimates.predicted,
    Sharing.CURVES: estimates.curves,
    Sharing.SHAPES: estimates.shapes,
    Sharing.GROUPED: estimates.grouped,
    Sharing.GROUPED_ROC: estimates.grouped_roc,
    Sharing.INFLUENCE: estimates.influence,
    Sharing.CONFUSION: estimates.confusion,
    Sharing.AUDIT: estimates.audit,
}


def tables_of_copy(exact: Tables, small: SmallCounts | None) -> Tables:
    """Every table that a report may read, with its columns and two more that mark a row as `hidden` or `rounded`."""
    tables = {}
    for name, entry in REGISTRY.items():
        if entry.sharing is Sharing.NEVER:
            continue
        columns = [column for column in entry.columns if column != "hide_below"] + entry.unwritten.split()
        if not len(exact.get(name, ())):
            empty = dict.fromkeys(columns, np.empty(0)) | dict.fromkeys(MARKS, np.empty(0, bool))
            tables[name] = pd.DataFrame(empty)
            continue
        table = exact[name].assign(**dict.fromkeys(MARKS, False))
        if "hide_below" in table:
            table = table[table["hide_below"] == (small.below if small else 1)]
        if small and len(table):
            table = RULES[entry.sharing](table, small)
        tables[name] = table.reindex(columns=[*columns, *MARKS]).reset_index(drop=True)
    return tables
