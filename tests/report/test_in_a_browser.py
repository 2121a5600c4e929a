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
        {
            "variables": {"age": {"subtract": 30}, "religion": {"levels": ["Islam", "Christianity"]}},
            "model": "age * religion",
        },
        {"links": ["cloglog"], "method": "firth"},
        {"links": ["identity"], "survey": {"strata": "town"}},
        {"links": ["logit"], "case_control": {"prevalence": 0.02}},
    ],
)
@pytest.mark.parametrize(("exact", "within"), [(True, 1e-9), (False, 0.02)])
def test_the_calculator_gives_the_pipelines_predictions(browser, uncorrected, keys, exact, within, tmp_path):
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
    page.get_by_role("spinbutton", name="age").fill("48")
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


def test_on_a_phone_no_figure_is_cropped_and_a_cropped_table_says_so(browser, tmp_path):
    page = visit(browser, usual(tmp_path), 390)
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    page.wait_for_function("[...document.querySelectorAll('.hint')].some((hint) => !hint.hidden)")
    page.evaluate("new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))")
    boxes = page.evaluate(
        "[...document.querySelectorAll('.scroll')].map((box) => "
        "[box.parentElement.tagName, box.scrollWidth > box.clientWidth + 1, "
        "box.previousElementSibling.checkVisibility()])"
    )
    assert {tuple(box) for box in boxes} == {("FIGURE", False, False), ("DIV", False, False), ("DIV", True, True)}
    page.get_by_role("button", name="Enlarge Figure 2").click()
    page.locator("#figure-2 .hint").wait_for()
    assert page.locator("#figure-2 img").bounding_box()["width"] > 600


def test_the_contents_open_a_folded_table_and_the_page_is_short_until_then(browser, tmp_path):
    page = visit(browser, usual(tmp_path), 1200)
    assert page.evaluate("document.documentElement.scrollHeight") < 6000 and not page.is_visible("#table-s5")
    page.get_by_text("Tables and figures").click()
    page.click("nav a[href='#table-s5']")
    assert 0 <= round(page.locator("#table-s5").bounding_box()["y"]) < 700


def test_after_back_the_calculator_answers_for_the_values_that_it_shows(browser, tmp_path):
    page = visit(browser, page_of(write_study(tmp_path, ward())))
    age, answers = page.get_by_role("spinbutton", name="age"), {}
    answers[age.input_value()] = page.inner_text("#chance")
    age.fill("42")
    answers["42"] = page.inner_text("#chance")
    (tmp_path / "other.html").write_text("Another page")
    page.goto((tmp_path / "other.html").as_uri())
    page.go_back()
    page.wait_for_timeout(200)
    assert len(set(answers.values())) == 2 and page.inner_text("#chance") == answers[age.input_value()]


@pytest.mark.parametrize(
    ("name", "value", "answer"),
    [
        ("age", "-5", "For age, enter a number from 10 to 50."),
        ("age", "", "For age, enter a number from 10 to 50."),
        ("parity", "2.5", "For parity, enter a whole number from 0 to 6."),
        ("parity", "-1", "For parity, enter a whole number from 0 to 6."),
    ],
)
def test_the_calculator_answers_for_no_impossible_woman(browser, tmp_path, name, value, answer):
    page = visit(browser, page_of(write_study(tmp_path, ward())))
    page.get_by_role("spinbutton", name=name).fill(value)
    assert page.inner_text("#chance") == answer


def test_the_calculator_is_as_unsure_as_the_pipeline_where_few_clusters_carry_a_level(browser, tmp_path):
    rows = ward(3000).assign(hospital=np.resize(np.arange(30), 3000))
    rows["town"] = np.select([rows["hospital"] < 3, rows["hospital"] == 3], ["East", "North"], "West")
    keys = {"variables": {"age": {}, "town": {"levels": ["West", "East", "North"]}}, "links": ["logit"]}
    study = write_study(tmp_path, rows, model="age + town", cluster="hospital", **keys)
    page, east = (
        visit(browser, page_of(study)),
        multibirth.analyse(study)["predictions"].query("level == 'East'").iloc[0],
    )
    page.get_by_role("combobox", name="town").select_option(label="East")
    shown = page.evaluate("({ ...document.getElementById('chance').dataset })")
    assert [float(shown["low"]), float(shown["high"])] == pytest.approx([east.conf_low, east.conf_high], rel=0.15)
    page.get_by_role("combobox", name="town").select_option(label="North")
    assert "(no interval)" in page.inner_text("#chance")
