"""The "paper" in most of these tests is a statsmodels fit to the uncollapsed rows."""

import numpy as np
import pandas as pd
import pytest
from statsmodels.discrete.discrete_model import Logit, Probit

from multibirth.audit.against_records import audit_with_records
from multibirth.audit.schema import Claims
from multibirth.counts import table
from multibirth.study.schema import Study
from shared_material import SHARED, needs_shared


def counts_of(rows):
    design = {table.RECORDS: 1, table.SHARE: 1.0, table.WEIGHT: 1.0, table.STRATUM: 0}
    cells = rows.rename(columns={"y": table.EVENT, "babies": table.BABIES})
    cells = cells.assign(**design, **{table.ELIGIBLE: True, table.ROW: np.arange(len(rows)) + 1})
    return table.Counts(cells, [("rows read", len(rows))], [])


def study_of(model, variables, **more):
    coding = {"records": {"files": ["none.csv"]}, "outcome": {"column": "y", "event": ["1"], "nonevent": ["0"]}}
    return Study.model_validate(coding | {"model": model, "variables": variables, "links": ["logit"]} | more)


def draw_rows():
    random = np.random.default_rng(4)
    age, town = random.integers(18, 45, 600).astype(float), random.integers(2, size=600)
    y = 1.0 * (random.random(600) < 1 / (1 + np.exp(3 - 0.05 * age - 0.8 * town)))
    towns = pd.Categorical.from_codes(town, ["North", "South"])
    return pd.DataFrame({"age": age, "town": towns, "y": y, "babies": (1 + y).astype(int)})


ROWS = draw_rows()
VARIABLES = {"age": {}, "town": {"levels": ["North", "South"]}}


def publish(rows=ROWS, estimator=Logit, level="South", terms=("(Intercept)", "Age", "town", "age × town")):
    town = 1.0 * (rows["town"] == level).to_numpy()
    columns = {
        "(Intercept)": 1.0,
        "Age": rows["age"].to_numpy(),
        "town": town,
        "age × town": rows["age"].to_numpy() * town,
    }
    fit = estimator(rows["y"].to_numpy(), pd.DataFrame(columns)[list(terms)]).fit(disp=False)
    figures = {"estimate": fit.params, "std_error": fit.bse, "p_value": fit.pvalues, "conf_low": fit.conf_int()[0]}
    printed = {term: {name: f"{values[term]:.4f}" for name, values in figures.items()} for term in terms}
    model = {
        "terms": printed,
        "deviance": f"{-2 * fit.llf:.2f}",
        "aic": f"{fit.aic:.2f}",
        "df_residual": int(fit.df_resid),
    }
    return {"n": len(rows), "events": int(rows["y"].sum()), "models": [model]}, fit


def audit(paper, rows=ROWS, **study):
    found = audit_with_records(
        Claims.model_validate(paper), study_of("age * town", VARIABLES, **study), counts_of(rows)
    )
    return found[found["basis"].str.endswith("records")]


def test_every_figure_of_an_honest_paper_is_shown_beside_its_recomputed_value():
    paper, fit = publish()
    slope = fit.t_test([0, 10, 0, 10])
    figures = {"estimate": f"{slope.effect.item():.3f}", "std_error": f"{slope.sd.item():.3f}"}
    paper["models"][0]["slopes"] = {"a decade in the South": {"sum_of": ["Age", "age × town"], "per": 10} | figures}
    found = audit(paper)
    assert list(found["verdict"]) == ["consistent"] * (4 * 4 + 2 + 3 + 2)
    assert list(found["computed"].astype(float)) == pytest.approx(list(found["published"].astype(float)), abs=0.006)


def test_probit_errors_from_the_observed_information_are_accepted():
    paper, _ = publish(estimator=Probit)
    paper["models"][0]["link"] = "probit"
    found = audit(paper)
    assert set(found["verdict"]) == {"consistent"}
    assert found["reason"].str.contains("observed information").any()


def test_one_misprint_among_reproduced_figures_is_inconsistent():
    paper, fit = publish()
    paper["models"][0]["terms"]["town"]["estimate"] = f"{fit.params['town'] * 1.003:.4f}"
    found = audit(paper).query("verdict != 'consistent'")
    assert found[["check", "subject", "verdict"]].values.tolist() == [["Recomputed estimate", "town", "inconsistent"]]


def test_a_tenth_of_a_per_cent_is_allowed_for_convergence():
    paper, fit = publish()
    paper["models"][0]["terms"]["town"]["estimate"] = f"{fit.params['town'] * 1.0009:.6f}"
    assert set(audit(paper)["verdict"]) == {"consistent"}


@pytest.mark.parametrize(
    ("mistake", "cause"),
    [
        ({"rows": ROWS.assign(y=1 - ROWS["y"])}, "with the outcome reversed does"),
        ({"level": "North"}, "with South as the reference level of town does"),
        ({"estimator": Probit}, "with the probit link does"),
        ({"rows": ROWS.loc[ROWS.index.repeat(ROWS["babies"])]}, "with each baby counted as a delivery does"),
        ({"terms": ("(Intercept)", "Age", "town")}, "with the model age + town does"),
        ({"estimator": Probit, "level": "North"}, "probit link"),
    ],
)
def test_a_usual_cause_is_named_for_every_figure_that_it_explains(mistake, cause):
    differing = audit(publish(**mistake)[0]).query("verdict != 'consistent'")
    assert len(differing) > 3
    assert set(differing["verdict"]) == {"suspect"}
    assert all(cause in reason for reason in differing["reason"])


def test_a_paper_on_other_records_is_not_accused_and_no_cause_is_invented():
    found = audit(publish(ROWS.iloc[:450])[0]).query("verdict != 'consistent'")
    assert len(found) > 15
    assert set(found["verdict"]) == {"suspect"}
    assert found["reason"].str.contains("none of the usual causes").all()


@pytest.mark.parametrize("lost", range(6))
def test_a_paper_whose_records_differ_by_one_is_not_accused(lost):
    paper, _ = publish(ROWS.drop(index=lost))
    for term in paper["models"][0]["terms"].values():
        term.update({name: f"{float(text):.2f}" for name, text in term.items()})
    assert set(audit(paper)["verdict"]) == {"consistent", "suspect"}


def test_synthetic_records_neither_replicate_nor_fault_a_paper():
    agreeing, differing = (audit(publish(rows)[0], synthetic=True) for rows in (ROWS, ROWS.iloc[:450]))
    assert agreeing["reason"].str.contains("attainable jointly").all()
    assert set(differing["verdict"]) - {"consistent"} == {"not checkable"}
    assert set(agreeing["basis"]) == {"synthetic records"}
    assert not any(word in agreeing.to_csv().lower() for word in ("replicat", "reproduc"))


def test_counts_percentages_and_the_selection_are_recomputed():
    (d, c), (b, a) = pd.crosstab(ROWS["town"], ROWS["y"]).to_numpy().tolist()
    cells = {"exposed_events": a, "exposed_nonevents": b, "unexposed_events": c, "unexposed_nonevents": d}
    aic = {
        " + ".join(terms): publish(terms=("(Intercept)", *terms))[1].aic
        for terms in (["Age"], ["town"], ["Age", "town"])
    }
    selection = {"aic": {name: f"{value:.1f}" for name, value in aic.items()}, "winner": min(aic, key=aic.get)}
    paper = {
        "two_by_two": {"South": cells | {"odds_ratio": "2"}},
        "percentages": {"North": {"count": c + 1, "total": c + d, "percent": "20"}},
        "rates": {"all": {"value": f"{ROWS['y'].mean():.1%}", "this_sample": True}},
        "models": [{"selection": selection, "terms": {"weight": {"estimate": "1"}}}],
    }
    found = audit(paper).set_index("check")
    assert found.loc["Recomputed percentage", ["computed", "verdict"]].tolist() == [f"{c} of {c + d}", "suspect"]
    assert found.loc["Recomputed estimate", "verdict"] == "not checkable"
    assert list(found["verdict"]).count("consistent") == 6


def test_the_analyst_gets_a_comparison_with_a_small_count():
    rows = pd.concat([ROWS[ROWS["y"] == 0], ROWS[ROWS["y"] == 1].iloc[:4]])
    assert list(audit({"events": 9}, rows)["computed"]) == ["4"]


@needs_shared
def test_the_published_mtcars_result_audits_clean_against_its_real_data():
    cars = pd.read_csv(SHARED / "data/mtcars.csv")
    rows = cars[["wt", "hp"]].astype(float).assign(y=1.0 * cars["efficient"], babies=0)
    columns = ("estimate", "std_error", "statistic", "p_value", "odds_ratio")
    printed = {
        "(Intercept)": ("30.4063", "18.0320", "1.686", "0.0917", "1.604309e+13"),
        "wt": ("-3.1801", "1.9659", "-1.618", "0.1057", "4.157947e-02"),
        "hp": ("-0.2201", "0.1447", "-1.521", "0.1283", "8.024697e-01"),
    }
    model = {"deviance": "6.5068", "df_residual": 29, "null_deviance": "38.0243", "df_null": 31, "aic": "12.507"}
    model["terms"] = {name: dict(zip(columns, row, strict=True)) for name, row in printed.items()}
    claims = Claims.model_validate({"n": 32, "models": [model]})
    found = audit_with_records(claims, study_of("wt + hp", {"wt": {}, "hp": {}}), counts_of(rows))
    assert set(found["verdict"]) == {"consistent"}
    assert (found["basis"] == "records").sum() == 21
