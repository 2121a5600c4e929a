import pandas as pd
import pytest

import multibirth
from pages import text_of
from records.made_registers import refusal
from registers import births, command, overall, snakemake, study_of_babies, truth, ward, write_study

BABIES = births()
SAMPLE = BABIES.sample(frac=0.3, random_state=1)  # twins seldom meet in it
ASKS = "nothing settles whether a row is a delivery or a baby"


def papers_table(rows):
    return rows[["type", "age", "parity"]].assign(
        religion=rows["age"] % 2, town=rows["parity"].map(lambda n: "AB"[n % 2])
    )


def analyse(folder, table, **answers):
    table.to_csv(folder / "ward.csv", index=False)
    return multibirth.analyse(folder / "ward.csv", **answers)


@pytest.mark.parametrize(
    ("heading", "column"),
    [("Sex", "sex"), ("Birth weight (g)", "grams"), ("APGAR5", "parity"), ("No of babies", "born"), ("PESO", "grams")],
)
def test_a_babys_own_column_or_the_number_born_is_asked_about(tmp_path, heading, column):
    message = refusal(analyse, tmp_path, papers_table(SAMPLE).assign(**{heading: SAMPLE[column]}))
    assert ASKS in message and heading in message and "--row baby" in message


@pytest.mark.parametrize("extra", [{}, {"Mother's weight": 60}, {"Weight 1": 3000, "Weight 2": ""}])
def test_the_papers_table_and_one_with_a_column_for_each_twin_are_deliveries(tmp_path, extra):
    rows = ward()
    assert overall(analyse(tmp_path, rows.assign(**extra))) == (600, (rows["type"] == "multiple").sum())


def test_the_answer_is_taken_by_each_interface_and_kept_for_verify(tmp_path):
    rows = BABIES.sample(frac=1, random_state=2)
    table = papers_table(rows).assign(Babies=rows["born"], sex=rows["sex"], town=lambda each: each["town"] + "é")
    table.to_csv(tmp_path / "ward.csv", index=False, encoding="cp1252")
    assert overall(multibirth.analyse(tmp_path / "ward.csv", row="baby", encoding="cp1252")) == truth(BABIES)
    ran = command("multibirth", "run", "ward.csv", "--row", "baby", "--encoding", "cp1252", "--name", "a", cwd=tmp_path)
    made = snakemake("tables", "--config", "data=ward.csv", "row=baby", "encoding=cp1252", cwd=tmp_path)
    assert (ran.returncode, made.returncode) == (0, 0), ran.stderr + made.stderr
    for name in ("a", "ward"):
        assert overall({"rates": pd.read_csv(tmp_path / "results" / name / "rates.csv")}) == truth(BABIES)
    assert multibirth.verify(tmp_path) == {"a": [], "ward": []}


def test_an_answer_never_overrules_a_study_file(tmp_path):
    study = study_of_babies(tmp_path, BABIES, {"age": {}}, "age")
    assert "--row delivery disagrees with ward.yaml" in refusal(multibirth.analyse, study, row="delivery")


@pytest.mark.parametrize("records", [{}, {"row": "delivery"}])
@pytest.mark.parametrize("name", ["grams", "x"])
def test_a_variable_in_which_twins_differ_does_not_hide_them(tmp_path, name, records):
    rows = BABIES[["type", "age", "parity"]].assign(**{name: BABIES["grams"]})
    study = write_study(tmp_path, rows, variables={"age": {}, "parity": {}, name: {}}, model="age", records=records)
    assert "look like babies" in refusal(multibirth.analyse, study)


@pytest.mark.parametrize("records", [{}, {"row": "delivery"}, {"row": "baby", "assume_twins": True}])
@pytest.mark.parametrize("heading", ["Births", "Anzahl"])
def test_a_table_of_counts_is_never_read_as_records(tmp_path, heading, records):
    table = BABIES.groupby(["type", "age"]).size().reset_index(name=heading)
    study = write_study(tmp_path, table, variables={"age": {}}, model="age", records=records)
    assert f"records.count: {heading}" in refusal(multibirth.analyse, study)


def test_a_count_of_births_may_be_of_either_unit(tmp_path):
    table = BABIES.groupby(["type", "age"]).size().reset_index(name="Births")
    study = write_study(tmp_path, table, variables={"age": {}}, model="age", records={"count": "Births"})
    assert ASKS in refusal(multibirth.analyse, study)


@pytest.mark.parametrize("answers", [{}, {"row": "delivery"}])
def test_an_impossible_rate_is_refused_where_anything_was_guessed(tmp_path, answers):
    reversed_codes = ward().assign(type=lambda rows: (rows["type"] == "single") * 1)
    assert "No population has such a rate" in refusal(analyse, tmp_path, reversed_codes, **answers)


@pytest.mark.parametrize("keys", [{"records": {"row": "delivery"}}, {"case_control": {"prevalence": 0.02}}])
def test_a_high_rate_stands_where_the_study_says_that_it_is_meant(tmp_path, keys):
    rows = ward().assign(type=["single", "multiple", "single"] * 200)
    assert overall(multibirth.analyse(write_study(tmp_path, rows, links=["logit"], **keys))) == (600, 200)
    assert "No population" in refusal(multibirth.analyse, write_study(tmp_path, rows))


def test_the_highest_of_the_papers_towns_is_not_refused(tmp_path):
    rows = ward(5000).assign(type=lambda rows: ["multiple" if at % 100 < 22 else "single" for at in rows.index])
    assert overall(analyse(tmp_path, rows.sample(frac=1, random_state=1))) == (5000, 1100)


@pytest.mark.parametrize("keyed", [True, False])
def test_the_first_sentence_says_what_was_counted(tmp_path, keyed):
    deliveries, multiple = truth(BABIES)
    text = " ".join(text_of(study_of_babies(tmp_path, BABIES, {"age": {}}, "age", keyed), exact=True).split())
    assert f"Summary This report counts {deliveries:,} deliveries, with {len(BABIES):,} babies." in text
    assert f"recorded in {multiple} of {deliveries:,} deliveries" in text


def test_a_sample_of_babies_is_told_in_whole_deliveries(tmp_path):
    text = text_of(study_of_babies(tmp_path, SAMPLE, {"age": {}}, "age"), exact=True)
    assert f"counts {round((1 / SAMPLE['born']).sum()):,} deliveries, with {len(SAMPLE):,} babies." in text


@pytest.mark.parametrize(
    "name", ["birthweight", "DBWT", "combgest", "gestation_weeks", "mode_of_delivery", "SEMAGESTAC"]
)
def test_a_consequence_of_twins_is_no_predictor_until_it_is_meant(tmp_path, name):
    def study(**keys):
        return study_of_babies(tmp_path, BABIES.assign(**{name: BABIES["grams"]}), {"x": {"column": name, **keys}}, "x")

    assert "variables.x.follows_pregnancy: true" in refusal(multibirth.analyse, study())
    assert "X follows from a multiple pregnancy" in text_of(study(follows_pregnancy=True))
    assert "follows from a multiple" not in text_of(study(follows_pregnancy=False))


@pytest.mark.parametrize(
    "name", ["previous_caesarean", "mothers_weight", "pwgt_r", "ovulation_induction", "birth_year", "prior_stillbirth"]
)
def test_what_came_before_the_pregnancy_is_a_predictor(tmp_path, name):
    study = study_of_babies(tmp_path, BABIES.assign(**{name: BABIES["age"]}), {name: {}}, name)
    assert name in set(multibirth.analyse(study)["coefficients"]["term"])
