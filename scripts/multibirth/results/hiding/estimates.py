"""The sharing rules of the tables that come from a model."""

import re
from typing import Any

import numpy as np
import pandas as pd

from multibirth.arrays import to_digits, to_step
from multibirth.results.digits import decimals_for
from multibirth.results.hiding.descriptions import flow
from multibirth.results.hiding.small_counts import COUNTS, SmallCounts
from multibirth.results.hiding.suppression import blank, is_few, is_small, roughly, without
from multibirth.results.registry import CONFUSION
from multibirth.results.terms import ALL_TERMS, Factor

DEVIANCES = ("deviance", "df_residual", "aic", "bic", "dispersion", "pearson_dispersion")
FROM_N = ("df_residual", "bic", "dispersion", "pearson_dispersion", "deviance_p")
# The columns that hold a level, each with the column that says whose.
LEVEL_COLUMNS = [
    *(("variable", "level"), ("variable", "versus"), ("by", "group")),
    *(("exposure", "level"), ("exposure", "versus"), ("modifier", "stratum")),
]


def fit(table: pd.DataFrame, small: SmallCounts) -> pd.DataFrame:
    analysed = flow(small.exact["flow"], small).iloc[-1]
    if small.loses_few or analysed["rounded"]:
        table = table.assign(events=small.model_events(small.main.events), null_deviance=np.nan, rounded=True)
    if analysed["rounded"]:
        table = blank(table.assign(n=analysed["records"]), True, FROM_N)
        if not small.study.design.unit:  # the records are then their own units
            table = table.assign(**{name: roughly(table[name], small.below) for name in ("df_test", "design_df")})
    table = blank(table, small.too_few, ("events", "null_deviance"))
    table = blank(table, bool(small.withheld_terms), (*DEVIANCES, "auc"))
    return blank(table, small.fit_is_revealing(small.main.formula), DEVIANCES)


def terms(table: pd.DataFrame, small: SmallCounts) -> pd.DataFrame:
    return _without_rare_levels(blank(table, table["thin"] | table["term"].isin(small.withheld_terms)), small)


def effects(table: pd.DataFrame, small: SmallCounts) -> pd.DataFrame:
    """An effect within a level, or along a curve, is made of several coefficients."""
    withheld = {factor for term in small.withheld_terms for factor in term.factors}
    # Even a blank row's label holds a median or quartiles.
    table = without(table, small.is_a_small_group)
    uses_one = [bool(withheld & {*row.term.factors, *row.within.factors}) for row in _rows(table)]
    return terms(table.assign(thin=table["thin"] | np.array(uses_one, dtype=bool)), small)


def crude(table: pd.DataFrame, small: SmallCounts) -> pd.DataFrame:
    revealing = table["crude_thin"] | table["term"].map(lambda term: small.is_revealing(term.factors[0]))
    ratios = blank(table, revealing | (small.withheld_terms == set(small.exact["coefficients"]["term"])), "crude_")
    adjusted = effects(table, small)
    ratios = ratios.loc[adjusted.index]
    own = {name: ratios[name] for name in table if name.startswith("crude_")}
    return adjusted.assign(**own, hidden=adjusted["hidden"] | ratios["hidden"])


def averaged(table: pd.DataFrame, small: SmallCounts) -> pd.DataFrame:
    """A marginal effect is a mean of the effects within levels, and would give the hidden one back."""
    found = small.exact["effects"]
    thin = table["term"].isin(set(found["term"][found["thin"]]))
    return terms(table.assign(thin=thin | bool(small.withheld_terms)), small)


def imputed(table: pd.DataFrame, small: SmallCounts) -> pd.DataFrame:
    """As the complete cases' are."""
    found = small.exact["coefficients"]
    sound = set(found["term"][~found["thin"] & found["estimate"].notna()])
    return terms(table.assign(thin=~table["term"].isin(sound)), small)


def whole_terms(table: pd.DataFrame, small: SmallCounts) -> pd.DataFrame:
    thin = small.main.thin_terms.terms
    return blank(table, table["term"].isin({*thin, ALL_TERMS} if thin else ()) | bool(small.withheld_terms))


def ranking(table: pd.DataFrame, small: SmallCounts) -> pd.DataFrame:
    """A thin cell adds alike to all models that hold it, so those that match the best in this can be compared.

    Differences and weights are taken afresh, as the old ones would give a dropped model's AIC.
    """
    thin = table["model"].map(lambda model: frozenset(model.terms) & set(small.main.thin_terms.terms))
    like_the_best = thin == thin.groupby(table["link"]).transform("first")
    has_thin = thin.map(bool)
    shown = fitted(table[like_the_best & (has_thin | ~table["model"].map(small.fit_is_revealing))], small)
    shown = shown[shown["link"].duplicated(keep=False)]  # one model is no choice
    if len(shown) < len(table):
        delta = shown["aic"] - shown.groupby("link")["aic"].transform("min")
        weight = pd.Series(np.exp(-delta / 2))
        shown = shown.assign(delta=delta, weight=weight / weight.groupby(shown["link"]).transform("sum"))
    # Which models are separated would say which variable has an empty cell.
    return blank(shown.assign(separated=False), has_thin[shown.index], "aic")


def winners(table: pd.DataFrame, small: SmallCounts) -> pd.DataFrame:
    return fitted(without(table, table["model"].map(small.fit_is_revealing)), small)


def further_models(table: pd.DataFrame, small: SmallCounts) -> pd.DataFrame:
    parts, counts = [], small.rates[COUNTS].to_numpy()[:1]
    main = fit(small.exact["models"].assign(hidden=False, rounded=False), small).iloc[0]
    for _, rows in table.groupby("model", sort=False):
        model = _rows(rows)[0]
        withheld = small.withheld_from(model, set(rows["term"]))
        is_revealing = bool(withheld or model.thin_terms.terms) or small.fit_is_revealing(model.formula)
        rows = blank(blank(rows, is_revealing, "aic"), bool(withheld), "auc")
        rows = blank(
            rows,
            rows["thin"] | rows["term"].isin(withheld),
            ("estimate", "st", "df", "p_value", "conf_", "odds_", "risk_"),
        )
        # Beside another model's, its counts must not show how few records it lost.
        own = np.array([model.events, model.n - model.events])
        if main["rounded"] and model.n == small.main.n:
            rows = rows.assign(n=main["n"], events=main["events"], rounded=True)
        elif is_few(np.abs(counts - own), small.below).any():
            rows = rows.assign(n=roughly(rows["n"], small.below), events=small.model_events(model.events), rounded=True)
        counts = np.vstack([counts, own])
        parts.append(blank(rows, is_small(own.min(), small.below), "events"))
    return _without_rare_levels(pd.concat(parts), small)


def fitted(table: pd.DataFrame, small: SmallCounts) -> pd.DataFrame:
    return without(table, bool(small.withheld_terms))


def predicted(table: pd.DataFrame, small: SmallCounts) -> pd.DataFrame:
    return fitted(_without_rare_levels(without(table, table["thin"]), small), small)


def curves(table: pd.DataFrame, small: SmallCounts) -> pd.DataFrame:
    """A spline follows the few records of a rare outcome too closely."""
    thin = small.main.thin_terms.variables
    return fitted(without(table, table["variable"].isin(thin) | small.has_a_rare_outcome), small)


def shapes(table: pd.DataFrame, small: SmallCounts) -> pd.DataFrame:
    return without(predicted(table, small), small.has_a_rare_outcome)


def grouped(table: pd.DataFrame, small: SmallCounts) -> pd.DataFrame:
    """The rounded risk groups stand in for the table."""
    return fitted(small.exact["private/risk_groups"].assign(hidden=False, rounded=True), small)


def grouped_roc(table: pd.DataFrame, small: SmallCounts) -> pd.DataFrame:
    groups = grouped(table, small)
    groups = groups[groups["link"] == small.study.analysis.lead_link]
    origin = groups.head(1).assign(false_positive_rate=0.0, sensitivity=0.0)
    return pd.concat([origin, groups[::-1]])


def influence(table: pd.DataFrame, small: SmallCounts) -> pd.DataFrame:
    beyond = roughly(table["records_beyond"], small.below)
    return fitted(
        table.assign(threshold=to_digits(table["threshold"], 2), largest=np.nan, records_beyond=beyond, rounded=True),
        small,
    )


def confusion(table: pd.DataFrame, small: SmallCounts) -> pd.DataFrame:
    if small.has_a_rare_outcome:
        return without(table, True)
    caught, missed, alarmed, cleared = table[CONFUSION].to_numpy().T
    # The cells are rounded from the totals down, or two roundings of one count would narrow it.
    caught, events, alarmed, others = to_step([caught, caught + missed, alarmed, alarmed + cleared], 2 * small.below)
    cells = {
        "true_positive": caught,
        "false_negative": events - caught,
        "false_positive": alarmed,
        "true_negative": others - alarmed,
    }
    shares = {"sensitivity": caught / events.clip(min=1), "specificity": 1 - alarmed / others.clip(min=1)}
    # Youden's threshold lies between two records' own predictions.
    threshold = np.where(table["rule"] == "stated", table["threshold"], to_digits(table["threshold"], 2))
    return fitted(table.assign(**cells, **shares, threshold=threshold, rounded=True), small)


def audit(table: pd.DataFrame, small: SmallCounts) -> pd.DataFrame:
    """Checks of the printed numbers use no records. Comparisons with the records go wherever their figures would."""
    recomputed = table["basis"] == "records"
    hides_counts = bool(small.model_variables or small.loses_few or small.hidden_steps.any())
    # A paper may count before its exclusions, and the nearest of our counts would then tell of those excluded.
    may_tell = bool(small.exact["missing"]["missing"].any()) & (table["verdict"] != "consistent")
    hides_estimates = bool(small.withheld_terms) or small.fit_is_revealing(small.main.formula)
    table = table.assign(
        computed=table["computed"].mask(recomputed, table["computed"].str.replace(r"\d+\.\d+", _shorter, regex=True)),
        arithmetic=table["arithmetic"].mask(recomputed, ""),
    )
    return without(table, recomputed & (hides_estimates | (table["gives_counts"] & (hides_counts | may_tell))))


def _shorter(number: re.Match[str]) -> str:
    decimals = min(decimals_for(float(number[0]), 4, 2), len(number[0].split(".")[1]))
    return f"{float(number[0]):.{decimals}f}"


def _without_rare_levels(table: pd.DataFrame, small: SmallCounts) -> pd.DataFrame:
    named = [(variable, level) for variable, level in LEVEL_COLUMNS if variable in table and level in table]

    def factors(row: Any) -> list[Factor]:
        in_terms = [factor for name in ("term", "within") if name in table for factor in getattr(row, name).factors]
        return [*in_terms, *(Factor(getattr(row, variable), getattr(row, level)) for variable, level in named)]

    return without(table, [small.names_a_rare_level(*factors(row)) for row in _rows(table)])


def _rows(table: pd.DataFrame) -> list[Any]:
    return list(table.itertuples())
