import json
import subprocess
import sys

import pytest

from multibirth.records.sources import find_sources
from multibirth.study.ordinary import ordinary_study
from multibirth.study.schema import Study
from records.made_registers import OUTCOME, coding_of, refusal


def names(folder, *patterns, **keys):
    return [source.path.name for source in find_sources(coding_of(*patterns, **keys), folder)]


def test_a_glob_lists_files_in_order_without_lock_files_and_a_literal_name_wins(tmp_path):
    folder = tmp_path / "é {a} [b]"
    folder.mkdir()
    for name in ["b.xlsx", "a.xlsx", "~$a.xlsx", "w[1].csv", "w1.csv"]:
        (folder / name).touch()
    assert names(folder, "*.xlsx", "w[1].csv") == ["a.xlsx", "b.xlsx", "w[1].csv"]


def test_a_missing_file_and_a_file_listed_twice_are_refused_together(tmp_path):
    (tmp_path / "a.csv").touch()
    (tmp_path / "link.csv").symlink_to("a.csv")
    message = refusal(names, tmp_path, "*.csv", "b.csv")
    assert "b.csv: no such file" in message
    assert "link.csv is the same file as a.csv" in message


def test_files_of_one_name_cannot_both_be_a_level(tmp_path):
    for site in "ab":
        (tmp_path / site).mkdir()
        (tmp_path / site / "births.csv").touch()
    assert 'the level "births"' in refusal(names, tmp_path, "*/*.csv", variables={"site": {"source": "file"}})


def test_a_files_settings_override_the_studys_and_hold_no_absolute_path(tmp_path):
    (tmp_path / "a.csv").touch()
    entry = {"path": str(tmp_path / "a.csv"), "dates": "month_first"}
    (source,) = find_sources(coding_of(entry, records={"dates": "day_first", "encoding": "cp1252"}), tmp_path)
    assert source.settings() == {"path": "a.csv", "dates": "month_first", "encoding": "cp1252"}


def test_finding_the_files_imports_no_numerical_library():
    code = "import sys, multibirth.records.sources, multibirth.study.ordinary; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert "pydantic" in loaded
    assert not {"numpy", "pandas", "pyarrow"} & set(loaded)


def test_a_study_survives_being_dumped_and_read_again(tmp_path):
    content = ordinary_study(tmp_path / "a.csv")
    content["records"] |= {"filters": {"variable": "age", "range": [15, 49]}, "layout": {"age": [1, 2]}}
    study = Study.model_validate(content)
    assert Study.model_validate(json.loads(json.dumps(study.model_dump(mode="json", exclude_defaults=True)))) == study


def test_shared_settings_hold_no_folder_or_identifier():
    filters = [{"column": "Folder No", "drop": "A7"}, {"column": "x", "drop": "H00123"}, {"column": "y", "keep": 2014}]
    shared = coding_of("/home/ward/a.csv", records={"filters": filters}).records.shareable()
    assert shared["files"] == ["a.csv"]
    assert [rule.get("drop", rule.get("keep")) for rule in shared["filters"]] == ["(withheld)", "(withheld)", ["2014"]]


@pytest.mark.parametrize(
    ("keys", "complaint"),
    [
        ({"records": {"row": "baby"}}, "row: baby needs delivery"),
        ({"records": {"plurality": "n"}}, "Set row: baby"),
        ({"records": {"encoding": "klingon"}}, "not a text encoding"),
        ({"outcome": OUTCOME | {"event": ["Single "]}}, "stands under both event and nonevent"),
        ({"variables": {"x": {"levels": {"a": 1, "b": "01"}}}}, "stands under both level a and level b"),
        ({"variables": {"x": {"levels": ["a", "b"], "range": [0, 1]}}}, "takes no range"),
        ({"variables": {"x": {"bands": [35, 20]}}}, "bands must rise"),
        ({"variables": {"my age": {}}}, "cannot stand in a formula"),
    ],
)
def test_a_study_that_contradicts_itself_is_refused(keys, complaint):
    assert complaint in refusal(coding_of, "a.csv", **keys)
