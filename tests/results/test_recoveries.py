"""Each way in which a shared file once gave a patient back."""

import base64
import json
import re
import zipfile

import numpy as np
import pandas as pd
import pytest

import multibirth
from multibirth.figures.catalogue import FIGURES, draw_all, draw_copies
from pages import page_of, results_of, table_of, text_of
from registers import ward, write_plain_study, write_study

STRAY = "Abeke Okafor 08031234567"


def contents(path):
    """A file's text, with what is zipped or encoded inside it."""
    if zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as archive:
            return " ".join(archive.read(name).decode(errors="replace") for name in archive.namelist())
    text = path.read_bytes().decode(errors="replace")
    return re.sub(r"base64,([\w+/=]+)", lambda found: base64.b64decode(found[1]).decode(errors="replace"), text)


def recipe_of(page):
    return json.loads(re.search(r'id="recipe">(.*?)</script>', page.read_text())[1])


def information_of(recipe):
    """The inverse of the covariance that the calculator works with."""
    columns = recipe["columns"]
    triangle = np.eye(len(columns))
    for at, column in enumerate(columns):
        triangle[:at, at] = column["overlaps"]
    return triangle.T @ np.diag([column["error"] ** -2 for column in columns]) @ triangle


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    folder, rows = tmp_path_factory.mktemp("stray"), ward(982, seed=3)
    rows.loc[7, ["town", "type"]] = [STRAY, "multiple"]
    rows.loc[20:22, "town"] = "Hamlet"
    rows.loc[30, ["age", "parity", "type"]] = [53, 11, "multiple"]
    rows.to_csv(folder / "ward.csv", index=False)
    multibirth.run(folder / "ward.csv", folder, exports=True)
    return folder


def test_a_name_slipped_into_a_town_cell_and_a_town_of_three_are_in_no_shared_file(run):
    shared = {path.suffix: "" for path in (run / "reports").rglob("*.*")}
    for path in (path for path in (run / "reports").rglob("*") if path.is_file()):
        shared[path.suffix] += contents(path)
    assert all("West" in shared[ending] for ending in (".html", ".docx", ".xlsx", ".svg", ".json"))
    assert not re.search("Abeke|Okafor|0803123|Hamlet", " ".join(shared.values()))
    assert STRAY in contents(run / "results/ward/report.html")


def test_the_calculator_has_no_column_for_a_town_of_three(run):
    shared, exact = recipe_of(run / "reports/ward.html"), recipe_of(run / "results/ward/report.html")
    assert (len(shared["columns"]), len(exact["columns"])) == (6, 8)
    assert not re.search(r"[1-9]\d{7}", json.dumps(shared).replace(".", ""))


def test_the_calculator_does_not_count_the_few_that_two_common_levels_share(tmp_path):
    """With no effects every record weighs the same, so an entry of the information is a count."""
    found = {False: 0, True: 0}
    for seed in range(12):
        both = 1 + seed % 4
        sizes = {(0, 0): 300 + 7 * seed, (1, 0): 90 + seed, (0, 1): 130 - seed, (1, 1): both}
        rows = pd.DataFrame([pair for pair, size in sizes.items() for _ in range(size)], columns=["u", "v"])
        rows = rows.assign(y=np.arange(len(rows)) % 2, x=np.random.default_rng(seed).normal(size=len(rows)))
        study = write_plain_study(tmp_path, rows, "u + v + x", links=["logit"], selection=False)
        for exact in found:
            found[exact] += abs(4 * information_of(recipe_of(page_of(study, exact=exact)))[1, 2] - both) < 0.5
    assert found[True] == 12 and found[False] <= 4


def test_no_largest_value_is_shared_and_no_mark_is_one_record(run):
    largest = pd.read_csv(run / "results/ward/influence.csv").query("link == 'logit'").set_index("measure")["largest"]
    shared, exact = (table_of(run / "ward.csv", "Residuals", exact=exact) for exact in (False, True))
    assert len(shared["logit"]) == len(exact["logit"]) - 1 and largest.notna().all()
    assert results_of(run / "ward.csv").table("influence")["largest"].isna().all()
    for name in ("diagnostics_logit", "roc", "calibration"):
        figure = FIGURES[name][0](results_of(run / "ward.csv"))
        assert 5 < max(len(line.get_xdata()) for panel in figure.axes for line in panel.lines) <= 180 / 10 + 1
    (boxes,) = FIGURES["boxplots"][0](results_of(run / "ward.csv")).axes
    assert max(max(line.get_xdata(), default=0) for line in boxes.lines) == 43


def residuals_drawn(folder, bend, seed):
    random = np.random.default_rng(seed)
    x = random.uniform(-2, 2, 5000).round(2)
    rows = pd.DataFrame({"x": x, "y": (random.logistic(size=5000) < -1.5 + 0.6 * x + bend * x**2).astype(int)})
    study = write_plain_study(folder, rows, "x", links=["logit"], selection=False)
    return FIGURES["diagnostics_logit"][0](results_of(study)).axes[0].lines[-1].get_ydata()


def test_the_shared_diagnostics_show_a_misfit_and_keep_a_good_fit_in_the_band(tmp_path):
    good = np.concatenate([residuals_drawn(tmp_path, 0, seed) for seed in range(10)])
    assert 0.92 < np.mean(np.abs(good) <= 2) < 0.99
    assert np.mean(np.abs(residuals_drawn(tmp_path, 0.4, 0)) > 2) > 0.3


@pytest.fixture(scope="module")
def clinic(tmp_path_factory):
    rows = ward(400, seed=5).assign(type="single")
    rows.loc[:4, ["type", "age"]] = [["multiple", age] for age in (26, 28, 38, 39, 39)]
    study = write_study(tmp_path_factory.mktemp("clinic"), rows)
    multibirth.run(study, study.parent)
    return study


def test_the_ages_of_five_mothers_of_twins_are_for_the_analyst_alone(clinic):
    assert "38 (28 to 39)" in text_of(clinic, exact=True) and "34.0 (" in text_of(clinic, exact=True)
    assert not re.search(r"38 \(28|34\.0 \(|Median:", text_of(clinic, figures=True))


def test_a_clinic_with_five_sets_of_twins_gets_a_whole_exact_report(clinic):
    page = (clinic.parent / "results/ward/report.html").read_text()
    labels = ["Boxplots of", "Scatterplot matrix", "Diagnostic plots", "ROC curves", "Regression of", "AIC of each"]
    assert all(label in page for label in [*labels, "Calibration", 'id="recipe"', "Not for sharing"])
    assert ">hidden<" not in page and "left out, as" not in page


def test_its_shared_report_has_the_rate_the_mothers_and_the_odds_ratios_and_says_what_it_lacks(clinic):
    text, counts = text_of(clinic, figures=True), table_of(clinic, "Characteristics")
    assert "5 of 400 deliveries: 12.5 per 1,000" in text and "Not for sharing" not in text
    assert all(row[0][0].isdigit() and row[2] == "hidden" for name, row in counts.items() if row and "All" not in name)
    ratios, exact = table_of(clinic, "Crude"), table_of(clinic, "Crude", exact=True)
    assert all(ratios[name][1] == exact[name][1] for name in ("per unit", "East"))
    assert "too few for this copy to show the association with age" in text and "The boxplots" in text


def test_each_copy_has_the_figures_that_it_would_have_if_drawn_alone(run):
    copies = {"shared": results_of(run / "ward.csv"), "exact": results_of(run / "ward.csv", exact=True)}
    together = draw_copies(**copies)
    for copy, results in copies.items():
        alone = {name: files["svg"].decode() for name, files in draw_all(results).items()}
        assert [name for name in alone | together[copy] if alone.get(name) != together[copy].get(name)] == []
    assert together["shared"]["rates"] != together["exact"]["rates"]


def test_the_rates_figure_marks_the_rows_that_it_hides(run):
    (panel,) = FIGURES["rates"][0](results_of(run / "ward.csv")).axes
    labels = [tick.get_text() for tick in panel.get_yticklabels()]
    hidden = [labels[mark.get_position()[1]] for mark in panel.texts]
    assert len(hidden) == 2 and hidden[1] == "(too rare to name)"
    assert "left out" in panel.figure.texts[0].get_text()
