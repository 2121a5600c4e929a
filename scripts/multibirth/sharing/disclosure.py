"""Hide small counts, and every figure from which one could be worked out."""

import numpy as np
import pandas as pd

from multibirth.arrays import Flags, Floats, Tables

COUNTS = ["events", "nonevents"]
CONFUSION = ["true_positive", "false_negative", "false_positive", "true_negative"]
BY_TERM = ("coefficients", "effects", "odds_ratios", "marginal_effects", "imputed_coefficients")
FROM_EVERY_CELL = (
    *("predictions", "effect_modification", "roc", "spline_curves", "influence", "classification"),
    *("calibration", "binned_residuals", "private/columns", "private/diagnostic_points"),
)


def shareable(exact: Tables, below: int) -> Tables:
    """The tables with hidden figures blanked. A table that can lose any has a `hidden` column."""
    tables = dict(exact)
    rates = exact["rates"]
    hidden = np.zeros(len(rates), dtype=bool)
    for rows in rates.groupby("variable", sort=False).indices.values():
        hidden[rows] = suppressed(rates[COUNTS].to_numpy()[rows], [np.arange(len(rows))], below)
    too_few = bool(hidden[0])
    tables["rates"] = rates = _blank(rates, hidden | too_few)
    gone = rates[rates["hidden"]]
    hidden_levels = set(zip(gone["variable"], gone["level"], strict=True))
    sizes = rates["variable"].value_counts()
    # The mean or crude odds ratio of a number with two values is its 2x2 table in another form.
    two_valued = {name for name in gone["variable"] if sizes[name] <= 2 or too_few}

    def betrays(term: str) -> bool:
        """Whether this term, fitted alone, is a comparison with a hidden level on either side."""
        variable, _, level = term.partition("=")
        own = rates[rates["variable"] == variable]
        return variable in two_valued or bool(level and ((variable, level) in hidden_levels or own["hidden"].iloc[0]))

    def blank_where(name: str, column: str, test: object, only: str = "") -> None:
        if name in tables:
            tables[name] = _blank(tables[name], tables[name][column].map(test).to_numpy(dtype=bool), only)

    blank_where("association_tests", "variable", set(gone["variable"]).__contains__)
    blank_where("characteristics", "variable", two_valued.__contains__)
    blank_where("odds_ratios", "term", betrays, only="crude_")
    blank_where("influence", "records_beyond", lambda count: 0 < count < below, only="records_beyond")
    if "two_way_rates" in tables:
        tables["two_way_rates"] = _two_way(tables["two_way_rates"], hidden_levels, below)
    if "classification" in tables:
        cells = tables["classification"][CONFUSION].to_numpy()
        tables["classification"] = _blank(tables["classification"], _any_small(cells, below))
    tables["flow"] = _flow(exact["flow"], below)
    tables["missing"] = _missing(exact["missing"], tables["flow"], below)

    # A model with a coefficient for every pattern reproduces the counts themselves.
    model, smallest = exact["models"].iloc[0], exact["private/cell_sizes"]["smallest"].iloc[0]
    if too_few or (model["parameters"] >= model["patterns"] and _small(np.array(smallest), below)):
        terms = [term for term in exact["coefficients"]["term"].unique() if term != "intercept"]
        alone = not too_few and len({term.partition("=")[0] for term in terms}) == 1 and "=" in terms[0]
        withheld = {term for term in terms if not alone or betrays(term)}
        withheld |= {"intercept"} if len(withheld) == len(terms) else set()
        for name in BY_TERM:
            blank_where(name, "term", withheld.__contains__)
        tables = {name: table for name, table in tables.items() if name not in FROM_EVERY_CELL}
        tables["withheld"] = pd.DataFrame({"term": sorted(withheld)})
    if too_few:
        tables["models"] = _blank(
            tables["models"], np.ones(len(tables["models"]), dtype=bool), ("events", "null_", "auc")
        )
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
    blanked = {name: table[name].where(~rows) for name in figures}
    return table.assign(**blanked, hidden=rows | table.get("hidden", False))


def _two_way(table: pd.DataFrame, hidden_levels: set[tuple[str, str]], below: int) -> pd.DataFrame:
    lines = [rows for side in ("level", "group") for rows in table.groupby(["variable", "by", side]).indices.values()]
    in_hidden_margin = [
        (row.variable, row.level) in hidden_levels or (row.by, row.group) in hidden_levels for row in table.itertuples()
    ]
    return _blank(table, suppressed(table[COUNTS].to_numpy(), lines, below, np.array(in_hidden_margin)))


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


def _missing(missing: pd.DataFrame, flow: pd.DataFrame, below: int) -> pd.DataFrame:
    covering = {step.removeprefix("excluding unknown ") for step in flow["step"][flow["hidden"]]}
    hidden = (
        _small(missing["missing"].to_numpy(), below) | missing["variable"].str.strip("()").isin(covering).to_numpy()
    )
    # A share would give back the exact number of records.
    return _blank(missing.assign(share=missing["share"].round(2 if flow["rounded"].any() else 12)), hidden)
