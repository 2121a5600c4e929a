import numpy as np
import pandas as pd
import pytest

import multibirth
from multibirth.pipeline.in_memory import compute
from multibirth.pipeline.inputs import Inputs
from multibirth.results.hiding.rules import RULES
from multibirth.results.registry import PER_RECORD, REGISTRY, STEPS, Sharing
from multibirth.results.tables import as_json, from_json, registered
from pages import results_of, text_of
from registers import twin_study, ward, write_study
from shared_material import ROOT


def test_every_sharing_rule_but_never_has_its_function():
    assert set(RULES) == set(Sharing) - {Sharing.NEVER}


@pytest.mark.parametrize("name", ["rate", PER_RECORD, "slopes"])
def test_a_report_cannot_read_a_misspelt_table_or_one_that_is_not_for_sharing(name, tmp_path):
    with pytest.raises(KeyError):
        results_of(write_study(tmp_path, ward())).table(name)


@pytest.mark.parametrize(
    "tables",
    [
        {"new": pd.DataFrame({"link": ["logit"]})},
        {"selection": pd.DataFrame({"link": ["logit"], "model": ["age"], "events": [1]})},
        {"selection": pd.DataFrame({"link": ["logit"], "aic": [1]})},
    ],
)
def test_an_unlisted_table_or_column_or_a_missing_key_cannot_be_written(tables):
    with pytest.raises(KeyError):
        registered("select_by_aic", tables)


def test_every_table_is_made_by_some_study_and_its_keys_tell_its_rows_apart(tmp_path):
    rows = ward().assign(age=lambda table: table["age"].mask(table.index < 30), unit=np.arange(600) // 6)
    asked = {"bootstrap": {"replicates": 20}, "imputation": {"imputations": 2}, "models": {"crude": "age"}}
    asked["splines"] = {"age": 3}
    made = {*STEPS["compare_sites"], *STEPS["audit_article"], *STEPS["audit_folder"]}
    studies = [
        write_study(tmp_path / str(at), rows, **keys)
        for at, keys in enumerate(
            [asked | {"claims": str(ROOT / "config/claims/paper.yaml")}, {"survey": {"psu": "unit"}}]
        )
    ]
    for study in [*studies, twin_study(tmp_path, random_intercept="site")]:
        tables = multibirth.analyse(study)
        made |= set(tables)
        # Panels of points may repeat one.
        for name in tables.keys() - {"private/diagnostic_points", "private/columns"}:
            assert not tables[name].duplicated(REGISTRY[name].keys.split()).any(), name
    assert made == set(REGISTRY) - {"private/unused", "private/overlaps", "private/averaged"}


def test_a_level_that_looks_like_a_term_stays_a_level(tmp_path):
    levels = {"West": "a + town", "East": "b:age=1, age=2'"}
    variables = {"age": {}, "town": {"levels": list(levels.values()), "label": "place"}}
    study = write_study(tmp_path, ward().replace(levels), variables=variables, model="age * town")
    text, tables = text_of(study), compute(Inputs.load(study))
    assert "age × place: b:age=1, age=2'" in text and "per year (place: b:age=1, age=2')" in text
    kept = {name: tables[name] for name in ("effects", "selection")}
    assert all(table.equals(kept[name]) for name, table in from_json(as_json(kept)).items())
