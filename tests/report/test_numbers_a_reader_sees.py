"""Each number in a sentence, table or figure, against the records themselves or the exact tables."""

import re

import numpy as np
import pytest
import statsmodels.formula.api as smf
from scipy import stats

import multibirth
from multibirth.figures.catalogue import FIGURES
from multibirth.report.blocks import Paragraph, Points
from pages import document_of, results_of, table_of
from registers import ward, write_study

ROWS = ward(2500, seed=4)
TWINS = ROWS["type"] == "multiple"
FITTED = ROWS.assign(y=TWINS * 1, town=(ROWS["town"] == "East") * 1)
PEER = smf.logit("y ~ age + parity + town", FITTED).fit(disp=False)
AUC = stats.mannwhitneyu(*(PEER.predict().round(12)[part] for part in (TWINS, ~TWINS))).statistic
AUC /= TWINS.sum() * (~TWINS).sum()


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    keys = {"model": "age + parity + town", "threshold": 0.2, "bootstrap": {"replicates": 20}}
    return write_study(tmp_path_factory.mktemp("seen"), ROWS, **keys)


@pytest.fixture(scope="module")
def exact(study):
    return multibirth.analyse(study)


@pytest.fixture(scope="module")
def sentence(study):
    document = document_of(study)
    found = [item for points in document.blocks(Points) for item in points.items]
    found += [paragraph.text for paragraph in document.blocks(Paragraph)]
    return lambda words: next(text for text in found if words in text)


@pytest.fixture(scope="module")
def axes(study):
    copies = {exact: results_of(study, exact) for exact in (False, True)}
    return lambda name, exact=False: FIGURES[name][0](copies[exact]).axes


def assert_prints(text, *expected):
    """The text's numbers are these, each to the decimals shown."""
    printed = re.findall(r"-?\d+(?:\.\d+)?", re.sub(r"95% CI|per 1,000|(?<=\d),", "", text).replace("−", "-"))
    assert len(printed) == len(expected), text
    for shown, value in zip(printed, expected, strict=True):
        assert abs(float(shown) - value) <= 0.5001 * 10.0 ** -len(shown.partition(".")[2]), (text, value)


def per_1000(events, total):
    return 1000 * np.array([events / total, *stats.binomtest(events, total).proportion_ci(method="wilson")])


def ratio(name):
    return np.exp([PEER.params[name], *PEER.conf_int().loc[name]])


def test_the_findings_give_the_rate_the_odds_ratio_and_the_auc(sentence, exact):
    rate, one_in = sentence("was recorded in").split("That is")
    assert_prints(rate, TWINS.sum(), len(ROWS), *per_1000(TWINS.sum(), len(ROWS)))
    assert_prints(one_in, 1, 1 / TWINS.mean(), 200 * TWINS.sum() / (len(ROWS) + TWINS.sum()))
    typical = FITTED[:2].assign(age=ROWS["age"].median(), parity=ROWS["parity"].median(), town=[1, 0])
    assert_prints(sentence("higher for town East"), *ratio("town"), *100 * PEER.predict(typical))
    # The separation of the outcomes, less the share of chi-square that three slopes gain by chance.
    expected = stats.norm.cdf(stats.norm.ppf(AUC) * (1 - 3 / PEER.llr))
    assert_prints(
        sentence("tell the two outcomes apart"), expected, *exact["models"].loc[0, ["auc_new_low", "auc_new_high"]]
    )
    assert exact["models"]["auc_new"][0] == pytest.approx(expected)


def test_the_paragraph_on_discrimination_gives_each_links_auc(sentence, exact):
    areas = exact["models"][["auc_new", "auc_new_low", "auc_new_high"]].to_numpy().ravel()
    assert_prints(sentence("The area under the ROC"), *exact["models"]["auc"], 0.005, *areas)


def test_the_characteristics_are_the_records_own(study):
    shown, east = table_of(study, "Characteristics"), ROWS["town"] == "East"
    for cell, outcome in zip(shown["East"], (TWINS | True, ~TWINS, TWINS), strict=False):
        assert_prints(cell, (east & outcome).sum(), 100 * east[outcome].mean())
    assert_prints(shown["East"][3], *per_1000((east & TWINS).sum(), east.sum()))
    assert_prints(shown["mean (SD)"][2], ROWS["parity"][TWINS].mean(), ROWS["parity"][TWINS].std())
    assert_prints(shown["median (quartiles)"][1], *ROWS["parity"][~TWINS].quantile([0.5, 0.25, 0.75]))


def test_the_tables_of_the_fit_are_statsmodels_on_the_rows(study):
    row = table_of(study, "Regression", first=True)["age"]
    values = [PEER.params["age"], PEER.bse["age"], PEER.tvalues["age"], max(PEER.pvalues["age"], 0.001)]
    assert_prints(" ".join(row), *values, *PEER.conf_int().loc["age"], *ratio("age"))
    measures = table_of(study, "Fit statistics")
    names = ("Residual deviance", "Residual df", "Null deviance", "AIC", "BIC")
    expected = (-2 * PEER.llf, PEER.df_resid, -2 * PEER.llnull, PEER.aic, PEER.bic)
    assert_prints(" ".join(measures[name][0] for name in names), *expected)
    assert_prints(table_of(study, "AIC of each subset")["age + parity + town"][0], PEER.aic)
    crude = smf.logit("y ~ town", FITTED).fit(disp=False)
    limits = np.exp([crude.params["town"], *crude.conf_int().loc["town"]])
    assert_prints(" ".join(table_of(study, "Crude")["East"][:2]), *limits, *ratio("town"))
    margin = 100 * PEER.get_margeff().summary_frame().loc["age"]
    assert_prints(table_of(study, "Average marginal")["age, per year"][0], *margin.iloc[[0, 4, 5]])


def test_the_confusion_matrix_counts_the_records_on_each_side(study):
    above = PEER.predict() > 0.2
    cells = [(above & TWINS).sum(), (~above & TWINS).sum(), (above & ~TWINS).sum(), (~above & ~TWINS).sum()]
    shares = 100 * above[TWINS].mean(), 100 * (~above[~TWINS]).mean()
    assert_prints(" ".join(table_of(study, "Confusion", exact=True)["logit, stated"]), 0.2, *cells, *shares)
    rounded = np.array([int(cell.replace(",", "")) for cell in table_of(study, "Confusion")["logit, stated"][1:5]])
    assert not (rounded % 10).any() and rounded == pytest.approx(cells, abs=10)


def test_the_bootstrap_table_takes_the_optimism_off_the_auc(study, exact):
    row = exact["bootstrap_auc"].iloc[0]
    shown = " ".join(table_of(study, "AUC corrected")["logit"])
    assert_prints(shown, AUC, row.optimism, AUC - row.optimism, row.conf_low, row.conf_high, 20)


@pytest.mark.parametrize(("is_exact", "within"), [(True, 1e-3), (False, 0.01)])
def test_the_roc_curve_has_sensitivity_upwards_and_the_auc_beneath_it(axes, is_exact, within):
    (panel,) = axes("roc", is_exact)
    across, up = panel.lines[0].get_data()
    assert (panel.get_xlabel(), panel.get_ylabel()) == ("1 − specificity", "Sensitivity")
    assert np.trapezoid(up, across) == pytest.approx(AUC, abs=within) and AUC > 0.6
    assert_prints(panel.get_legend().get_texts()[0].get_text(), AUC)


def drawn_intervals(panel, label):
    """The low end, the point and the high end in the row with this label."""
    height = [tick.get_text() for tick in panel.get_yticklabels()].index(label)
    (low, _), (high, _) = panel.collections[0].get_segments()[height]
    marked = next(line for line in panel.lines if line.get_marker() in ("s", "o"))
    return [dict(zip(marked.get_ydata(), marked.get_xdata(), strict=True))[height], low, high]


def test_the_forest_and_the_rates_are_drawn_at_their_values_beside_their_labels(axes):
    assert drawn_intervals(axes("forest")[0], "East") == pytest.approx(ratio("town").round(2))
    east = ROWS["town"] == "East"
    assert drawn_intervals(axes("rates")[0], "East") == pytest.approx(
        per_1000((east & TWINS).sum(), east.sum()).round(1)
    )


@pytest.mark.parametrize("figure", ["predictions", "links"])
def test_a_curve_of_chances_is_the_models_in_per_cent(axes, figure):
    ages, chances = axes(figure)[0].lines[0].get_data()
    typical = {"parity": ROWS["parity"].median(), "town": FITTED["town"].mode()[0]}
    expected = PEER.predict(FITTED[: len(ages)].assign(age=np.asarray(ages), **typical))
    np.testing.assert_allclose(chances, 100 * expected, atol=0.03)


def test_calibration_has_the_predicted_across_and_the_observed_upwards(axes, exact):
    groups, (left, right) = exact["calibration"].query("link == 'logit'"), axes("calibration", exact=True)
    observed = groups["events"] / (groups["events"] + groups["nonevents"])
    np.testing.assert_allclose(left.lines[-1].get_xydata(), 100 * np.column_stack([groups["predicted"], observed]))
    bins = exact["binned_residuals"].query("link == 'logit'")
    np.testing.assert_allclose(right.lines[-1].get_ydata(), 100 * (bins["rate"] - bins["predicted"]), atol=1e-9)
    assert (left.get_xlabel(), left.get_ylabel()) == ("Predicted (%)", "Observed (%)")


@pytest.mark.parametrize("is_exact", [True, False])
def test_each_box_stands_at_its_own_outcomes_quartiles(axes, is_exact):
    (panel,) = axes("boxplots", is_exact)
    assert [tick.get_text() for tick in panel.get_yticklabels()] == ["No multiple birth", "Multiple birth"]
    for box, outcome in zip(panel.patches, (~TWINS, TWINS), strict=True):
        assert list(box.get_path().get_extents().intervalx) == list(ROWS["age"][outcome].quantile([0.25, 0.75]))
