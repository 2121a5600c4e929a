"""Hide small counts, and every figure from which one could be worked out."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from multibirth.arrays import Flags, Floats, Tables
from multibirth.results.registry import REGISTRY, Sharing
from multibirth.results.terms import INTERCEPT, Product

COUNTS = ["events", "nonevents"]
CONFUSION = ["true_positive", "false_negative", "false_positive", "true_negative"]


@dataclass(frozen=True)
class SmallCounts:
    """Where a study's small counts are, for the rules to consult."""

    exact: Tables
    below: int

    @cached_property
    def rates(self) -> pd.DataFrame:
        rates = self.exact["rates"]
        hidden = np.zeros(len(rates), dtype=bool)
        for rows in rates.groupby("variable", sort=False).indices.values():
            hidden[rows] = suppressed(rates[COUNTS].to_numpy()[rows], [np.arange(len(rows))], self.below)
        return _blank(rates, hidden | hidden[0])

    @cached_property
    def flow(self) -> pd.DataFrame:
        return _flow(self.exact["flow"], self.below)

    @property
    def too_few(self) -> bool:
        """Whether one outcome is small in all."""
        return bool(self.rates["hidden"].iloc[0])

    @cached_property
    def levels(self) -> set[tuple[str, str]]:
        return {(row.variable, row.level) for row in self.rates.itertuples() if row.hidden}

    @cached_property
    def variables(self) -> set[str]:
        return {variable for variable, _ in self.levels}

    @cached_property
    def two_valued(self) -> set[str]:
        """The mean or crude odds ratio of a number with two values is its 2x2 table in another form."""
        return {name for name in self.variables if self.too_few or (self.rates["variable"] == name).sum() <= 2}

    def reproduced_by(self, models: pd.DataFrame) -> Flags:
        """A model with a coefficient for every pattern gives back the counts themselves."""
        saturated = (models["parameters"] >= models["patterns"]).to_numpy()
        return self.too_few | (saturated & _small(models["smallest_cell"].to_numpy(), self.below))

    def revealed_by(self, term: Product) -> bool:
        """Whether this term, fitted alone, is a comparison with a hidden level on either side."""
        variable, level = term.factors[0].variable, term.factors[0].level
        reference = self.rates["level"][self.rates["variable"] == variable].iloc[0]
        compared = {(variable, level), (variable, reference)} if level is not None else set()
        return variable in self.two_valued or bool(compared & self.levels)

    @cached_property
    def withheld_terms(self) -> set[Product]:
        if not self.reproduced_by(self.exact["models"])[0]:
            return set()
        terms = set(self.exact["coefficients"]["term"]) - {INTERCEPT}
        factors = [factor for term in terms for factor in term.factors]
        if not self.too_few and len({factor.variable for factor in factors}) == 1 and factors[0].level is not None:
            revealing = set(filter(self.revealed_by, terms))
            if revealing != terms:
                return revealing
        return terms | {INTERCEPT}


def shareable(small: SmallCounts) -> Tables:
    """Every table that may be shared, with all its columns and one, `hidden`, for rows that have lost a figure."""
    tables = {}
    for name, entry in REGISTRY.items():
        if entry.sharing is not Sharing.NEVER:
            table = small.exact.get(name, pd.DataFrame())
            table = RULES[entry.sharing](table, small) if len(table) else table
            added = ["removed", "rounded"] if entry.sharing is Sharing.FLOW else []
            tables[name] = table.reindex(columns=entry.columns + added).assign(hidden=table.get("hidden", False))
    return tables


def suppressed(counts: Floats, lines: list[np.ndarray], below: int, given: Flags | None = None) -> Flags:
    """Which rows of counts to hide, where the totals of each line of rows are known.

    A row with a small count goes. So do the smallest others in its line, until a total less the rows shown gives
    neither one row's counts nor a small sum.
    """
    hidden = _any_small(counts, below) | (False if given is None else given)
    settled = False
    while not settled:
        settled = True
        for line in lines:
            gone, shown = line[hidden[line]], line[~hidden[line]]
            if len(gone) and len(shown) and (len(gone) == 1 or _small(counts[gone].sum(axis=0), below).any()):
                hidden[shown[counts[shown].sum(axis=1).argmin()]] = True
                settled = False
    return hidden


def _small(counts: Floats, below: int) -> Flags:
    return (counts > 1e-9) & (counts < below - 1e-9) & (below > 1)


def _any_small(rows: Floats, below: int) -> Flags:
    return np.asarray(_small(rows, below).any(axis=1))


def _blank(table: pd.DataFrame, rows: Flags, only: str | tuple[str, ...] = "") -> pd.DataFrame:
    figures = [name for name in table.select_dtypes("number") if name.startswith(only) and name != "threshold"]
    if not rows.any():
        return table.assign(hidden=table.get("hidden", False))
    blanked = {name: table[name].where(~rows) for name in figures}
    return table.assign(**blanked, hidden=rows | table.get("hidden", False))


def _terms(table: pd.DataFrame, small: SmallCounts) -> pd.DataFrame:
    return _blank(table, table["term"].isin(small.withheld_terms).to_numpy())


def _crude(table: pd.DataFrame, small: SmallCounts) -> pd.DataFrame:
    return _blank(_terms(table, small), table["term"].map(small.revealed_by).to_numpy(dtype=bool), "crude_")


def _models(table: pd.DataFrame, small: SmallCounts) -> pd.DataFrame:
    """A model of fewer records than the main one must not show how few it lost."""
    main = table.iloc[0]
    events, records = (main[column] - table[column].to_numpy() for column in ("events", "n"))
    lost_few = _any_small(np.column_stack([events, records - events]), small.below)
    return _blank(_blank(table, small.reproduced_by(table)), lost_few, ("n", "events"))


def _fitted(table: pd.DataFrame, small: SmallCounts) -> pd.DataFrame:
    return table.iloc[:0] if small.withheld_terms else table


def _influence(table: pd.DataFrame, small: SmallCounts) -> pd.DataFrame:
    return _fitted(_blank(table, _small(table["records_beyond"].to_numpy(), small.below), "records_beyond"), small)


def _confusion(table: pd.DataFrame, small: SmallCounts) -> pd.DataFrame:
    return _fitted(_blank(table, _any_small(table[CONFUSION].to_numpy(), small.below)), small)


def _pairs(table: pd.DataFrame, small: SmallCounts) -> pd.DataFrame:
    lines = [rows for side in ("level", "group") for rows in table.groupby(["variable", "by", side]).indices.values()]
    in_hidden_margin = [
        bool({(row.variable, row.level), (row.by, row.group)} & small.levels) for row in table.itertuples()
    ]
    return _blank(table, suppressed(table[COUNTS].to_numpy(), lines, small.below, np.array(in_hidden_margin)))


def _flow(flow: pd.DataFrame, below: int) -> pd.DataFrame:
    """Adds what each step removed. Where that is hidden, so are the totals that it is the difference of."""
    records = flow["records"].to_numpy(dtype=float)
    removed = np.append(0, -np.diff(records))
    steps = np.flatnonzero(removed > 0)
    hidden = np.zeros(len(flow), dtype=bool)
    hidden[steps] = suppressed(removed[steps, None], [np.arange(len(steps))], below)
    shown, rounded = records.copy(), np.zeros(len(flow), dtype=bool)
    if hidden.any():
        first, last = np.flatnonzero(hidden)[[0, -1]]
        shown[first:last] = np.nan
        if hidden.sum() == 1 or _small(removed[hidden].sum(), below):
            # No other step can cover for these, so the totals before them are rounded.
            rounded[:first] = True
            shown[:first] = np.round(records[:first] / (2 * below)) * 2 * below
            hidden[1:first] = removed[1:first] != 0
    columns = {"records": shown, "removed": np.where(hidden, np.nan, removed), "hidden": hidden, "rounded": rounded}
    return flow.assign(**columns)


def _missing(missing: pd.DataFrame, small: SmallCounts) -> pd.DataFrame:
    covering = missing["variable"].isin(small.flow["unknown"][small.flow["hidden"]]).to_numpy()
    # A share would give back the exact number of records.
    missing = missing.assign(share=missing["share"].round(2 if small.flow["rounded"].any() else 12))
    return _blank(missing, _small(missing["missing"].to_numpy(), small.below) | covering)


RULES: dict[Sharing, Callable[[pd.DataFrame, SmallCounts], pd.DataFrame]] = {
    Sharing.WHOLE: lambda table, _: table,
    Sharing.FLOW: lambda _, small: small.flow,
    Sharing.MISSING: _missing,
    Sharing.LEVELS: lambda _, small: small.rates,
    Sharing.PAIRS: _pairs,
    Sharing.TESTS: lambda table, small: _blank(table, table["variable"].isin(small.variables).to_numpy()),
    Sharing.MOMENTS: lambda table, small: _blank(table, table["variable"].isin(small.two_valued).to_numpy()),
    Sharing.FIT: lambda table, small: _blank(table, np.full(len(table), small.too_few), ("events", "null_", "auc")),
    Sharing.TERMS: _terms,
    Sharing.CRUDE: _crude,
    Sharing.MODELS: _models,
    Sharing.FITTED: _fitted,
    Sharing.INFLUENCE: _influence,
    Sharing.CONFUSION: _confusion,
}
