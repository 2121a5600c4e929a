import shutil

import numpy as np
import pytest
from playwright.sync_api import sync_playwright

import multibirth
from pages import page_of
from registers import ward, write_study
from shared_material import ROOT

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
pytestmark = pytest.mark.skipif(not CHROMIUM, reason="chromium is not installed")
LONG = [f"Federal Medical Centre and Maternity Annex number {n}" for n in range(20)]


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM)


def visit(browser, path, width=360):
    page, faults = browser.new_page(viewport={"width": width, "height": 700}), []
    page.on("console", lambda message: faults.append(message.text))
    page.on("pageerror", lambda error: faults.append(str(error)))
    page.on("request", lambda request: request.url.startswith(("file:", "data:")) or faults.append(request.url))
    page.goto(path.as_uri())
    assert faults == []
    return page


def usual(folder):
    return page_of(write_study(folder, ward()), figures=True)


def twenty_long_levels(folder):
    rows = ward(3000).assign(town=np.resize(LONG, 3000))
    variables = {"town": {"levels": LONG, "label": "hospital_where_the_mother_was_delivered_of_her_baby"}}
    return page_of(write_study(folder, rows, variables=variables, model="town"), figures=True)


def audit_page(folder):
    multibirth.audit_file(ROOT / "config/claims/paper.yaml", folder)
    return folder / "reports/paper.html"


@pytest.mark.parametrize("make", [usual, twenty_long_levels, audit_page])
def test_a_page_fits_a_phone_with_every_figure_loaded_and_described(browser, make, tmp_path):
    page = visit(browser, make(tmp_path))
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    assert page.evaluate("[...document.images].every((image) => image.naturalWidth > 0 && image.alt.length > 20)")
    assert page.evaluate("[...document.links].every((link) => document.querySelector(link.hash))")
    page.keyboard.press("Tab")
    assert page.evaluate("document.activeElement.textContent") == "Skip to the report"


@pytest.mark.parametrize(
    "keys",
    [
        {},
        {"links": ["probit"], "splines": {"age": 3}},
        {"links": ["cloglog"], "method": "firth"},
        {"links": ["identity"], "survey": {"strata": "town"}},
        {"links": ["logit"], "case_control": {"prevalence": 0.02}},
    ],
)
@pytest.mark.parametrize(("exact", "within"), [(True, 1e-9), (False, 0.02)])
def test_the_calculator_gives_the_pipelines_predictions(browser, keys, exact, within, tmp_path):
    study = write_study(tmp_path, ward(), **keys)
    page, grid = visit(browser, page_of(study, exact=exact)), multibirth.analyse(study)["predictions"]
    rows = grid[(grid["link"] == grid["link"][0]) & (grid["variable"] == "age")].iloc[::12]
    assert len(rows) == 6
    for row in rows.itertuples():
        page.get_by_role("spinbutton", name="age").fill(repr(row.value))
        page.get_by_role("combobox", name="religion").select_option(label=row.group)
        shown = page.evaluate("({ ...document.getElementById('chance').dataset })")
        found = [float(shown[name]) for name in ("chance", "low", "high")]
        assert found == pytest.approx([row.probability, row.conf_low, row.conf_high], rel=within)
        assert f"{100 * found[0]:#.3g}%" in page.inner_text("#chance")
    page.get_by_role("spinbutton", name="age").fill("90")
    assert "do not rely on this" in page.inner_text("#chance")


def test_the_calculator_offers_no_rare_level_and_is_right_for_the_levels_after_it(browser, tmp_path):
    rows = ward().assign(town=lambda table: table["town"].mask(table.index < 3, "Hamlet"))
    variables = {"age": {}, "town": {"levels": ["West", "Hamlet", "East"]}}
    study = write_study(tmp_path, rows, variables=variables, model="age * town")
    page, town = visit(browser, page_of(study)), multibirth.analyse(study)["predictions"].query("level == 'East'")
    assert page.locator("option").all_inner_texts() == ["West", "East"]
    page.get_by_role("combobox", name="town").select_option(label="East")
    shown = page.evaluate("({ ...document.getElementById('chance').dataset })")
    expected = town[["probability", "conf_low", "conf_high"]].iloc[0].tolist()
    assert [float(shown[name]) for name in ("chance", "low", "high")] == pytest.approx(expected, rel=0.02)
