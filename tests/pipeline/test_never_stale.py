import hashlib
import os
import re
import shutil
import time

import pandas as pd
import pytest

import multibirth
from multibirth.pipeline import fingerprints
from registers import snakemake, snapshot, ward, write_study
from shared_material import ROOT

REPORT = {"record_provenance", "write_report"}
PAGE = REPORT | {"draw_figures"}
FITS = PAGE | {
    "fit_link",
    "describe_records",
    "estimate_effects",
    "select_by_aic",
    "diagnose",
    "list_records",
    "trace_roc",
}
EVERYTHING = FITS | {"code_records", "count_records"}


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    """A copy of the project, with a finished study of two files."""
    folder = tmp_path_factory.mktemp("project")
    for name in ("scripts", "workflow", "profiles"):
        shutil.copytree(ROOT / name, folder / name)
    shutil.copy(ROOT / "Snakefile", folder)
    study = write_study(folder, ward(), title="First")
    study.write_text(study.read_text().replace("ward.csv", "ward*.csv"))
    ward(seed=2).to_csv(folder / "ward2.csv", index=False)
    assert run(folder).returncode == 0
    return folder


def run(project, *words):
    return snakemake(*words, "--config", "study=ward.yaml", cwd=project, project=project)


def jobs(ended):
    assert ended.returncode == 0, ended.stderr
    return [
        name
        for name in re.findall(r"^(?:local)?rule (\w+):", ended.stdout + ended.stderr, re.M)
        if name not in ("all", "tables")
    ]


@pytest.mark.parametrize(
    ("file", "old", "new", "reruns"),
    [
        ("ward.yaml", "First", "Second", REPORT),
        ("ward.yaml", "label: multiple birth", "label: twins", PAGE),
        ("ward.yaml", "format: 1", "threshold: 0.2", PAGE | {"trace_roc"}),
        ("ward.yaml", "format: 1", "selection: false", PAGE | {"select_by_aic"}),
        ("ward.yaml", "format: 1", "bootstrap: true", PAGE | {"bootstrap"}),
        ("ward.yaml", "format: 1", "models: {crude: town}", PAGE | {"fit_link", "compare_models"}),
        ("ward.yaml", " + parity", "", FITS),
        ("ward.yaml", "format: 1", "synthetic: true", EVERYTHING),
        ("scripts/multibirth/report/templates/page.html", "Skip", "Jump", EVERYTHING),
        ("scripts/multibirth/records/formats/parquet.py", '"""', '"""A. ', EVERYTHING),
    ],
)
def test_a_change_reruns_what_depends_on_it_and_only_that(project, file, old, new, reruns):
    before = (project / file).read_text()
    assert old in before
    (project / file).write_text(before.replace(old, new))
    try:
        assert set(jobs(run(project, "--dry-run"))) == reruns
    finally:
        (project / file).write_text(before)


def test_swapping_the_reference_level_reads_the_records_again(project):
    before = (project / "ward.yaml").read_text()
    (project / "ward.yaml").write_text(before.replace("West", "_").replace("East", "West").replace("- _", "- East"))
    try:
        assert jobs(run(project, "--dry-run")).count("code_records") == 2
    finally:
        (project / "ward.yaml").write_text(before)


def test_only_a_new_or_changed_file_is_read_even_if_it_is_older(project):
    os.utime(project / "ward.csv")
    assert jobs(run(project)) == []
    ward(100, seed=3).to_csv(project / "ward3.csv", index=False)
    assert jobs(run(project)).count("code_records") == 1
    ward(50, seed=4).to_csv(project / "ward3.csv", index=False)
    os.utime(project / "ward3.csv", (1e9, 1e9))
    assert jobs(run(project)).count("code_records") == 1
    assert pd.read_csv(project / "results/ward/models.csv")["n"][0] == 1250


def test_a_table_that_no_longer_applies_is_removed(project):
    before = (project / "ward.yaml").read_text()
    (project / "ward.yaml").write_text(before + "bootstrap: {replicates: 20}\n")
    jobs(run(project, "tables"))
    assert (project / "results/ward/bootstrap_auc.csv").exists()
    (project / "ward.yaml").write_text(before)
    jobs(run(project, "tables"))
    assert not (project / "results/ward/bootstrap_auc.csv").exists()


def test_a_remembered_checksum_is_dropped_when_size_and_time_are_faked(tmp_path, monkeypatch):
    monkeypatch.setattr(fingerprints, "ALWAYS_HASH_BELOW", 0)
    monkeypatch.setattr(fingerprints, "CLOCK_TICK_NS", 0)
    path, sums = tmp_path / "records", []
    for content in (b"one", b"two"):
        path.write_bytes(content)
        os.utime(path, (1e9, 1e9))
        time.sleep(0.02)
        sums.append(fingerprints.checksum(path, tmp_path))
    assert sums[0] != sums[1] and len(list(tmp_path.iterdir())) == 3


@pytest.mark.parametrize("size", [0, 9, 10, 11, 20, 1001])
def test_a_checksum_is_the_whole_file_s_sha256_wherever_its_blocks_end(tmp_path, monkeypatch, size):
    monkeypatch.setattr(fingerprints, "READ_AT_ONCE", 10)
    (path := tmp_path / "records").write_bytes(content := bytes(place % 251 for place in range(size)))
    assert fingerprints.checksum(path) == hashlib.sha256(content).hexdigest()


def test_any_output_that_is_deleted_is_rebuilt(project):
    assert run(project).returncode == 0
    made = [*project.glob("results/ward/*.*"), *project.glob("reports/*.*"), *project.glob("results/ward/*/*.parquet")]
    made = [path for path in made if path.is_file()]
    declared = run(project, "--summary").stdout
    assert len(made) > 25 and [path for path in made if f"{path.relative_to(project)}\t" not in declared] == []
    before = (rates := project / "results/ward/rates.csv").read_bytes()
    rates.unlink()
    assert set(jobs(run(project))) == PAGE | {"describe_records"} and rates.read_bytes() == before


def test_records_dated_in_the_future_are_read_once(project):
    ward(seed=7).to_csv(project / "ward2.csv", index=False)
    os.utime(project / "ward2.csv", (time.time() + 86_400,) * 2)
    assert jobs(run(project)).count("code_records") == 1 and jobs(run(project)) == []


def test_a_change_is_noticed_after_snakemakes_own_folder_is_deleted(copy):
    shutil.rmtree(copy / "out/.snakemake")
    ward(500, seed=2).to_csv(copy / "ward.csv", index=False)
    multibirth.run(copy / "ward.yaml", copy / "out")
    assert "of 500 deliveries" in (copy / "out/reports/ward.html").read_text()


def test_deleting_all_output_leaves_nothing_of_the_records(copy):
    ward(seed=2).to_csv(copy / "ward.csv", index=False)
    ended = snakemake("exports", "--delete-all-output", "--config", "study=../ward.yaml", cwd=copy / "out")
    assert ended.returncode == 0
    assert {name.rpartition(".")[2] for name in snapshot(copy / "out")} == {"log", "tsv", "receipt"}
