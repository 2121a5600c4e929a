import os
import re
import shutil
import time

import pandas as pd
import pytest

from multibirth.pipeline import fingerprints
from registers import snakemake, ward, write_study
from shared_material import ROOT

IDLE = {"resample", "impute", "audit"}  # this study asks nothing of them
REPORT = {"write_report"}
ANALYSES = {"summarise", "fit_models", "diagnose", "select_models"}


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
    return [name for name in re.findall(r"^(?:local)?rule (\w+):", ended.stdout + ended.stderr, re.M) if name != "all"]


@pytest.mark.parametrize(
    ("file", "old", "new", "reruns"),
    [
        ("ward.yaml", "First", "Second", REPORT),
        ("ward.yaml", "label: multiple birth", "label: twins", {"draw_figures"} | REPORT),
        ("ward.yaml", " + parity", "", ANALYSES | {"draw_figures"} | REPORT),
        ("scripts/multibirth/report/templates/page.html", "Skip", "Jump", REPORT),
        ("scripts/multibirth/figures/style.py", "6.6", "6.5", {"draw_figures"} | REPORT),
        ("scripts/multibirth/selection/search.py", "= 1024", "= 1025", {"select_models", "draw_figures"} | REPORT),
        ("scripts/multibirth/models/solver.py", "= 120", "= 121", ANALYSES | {"draw_figures"} | REPORT),
        (
            "scripts/multibirth/records/formats/parquet.py",
            '"""',
            '"""A. ',
            {"count_file", "merge_counts", "draw_figures"} | ANALYSES | REPORT,
        ),
        ("scripts/multibirth/cli.py", "To begin", "To start", set()),
    ],
)
def test_a_change_reruns_what_depends_on_it_and_only_that(project, file, old, new, reruns):
    before = (project / file).read_text()
    assert old in before
    (project / file).write_text(before.replace(old, new))
    try:
        assert set(jobs(run(project, "--dry-run"))) - IDLE == reruns
    finally:
        (project / file).write_text(before)


def test_swapping_the_reference_level_reads_the_records_again(project):
    before = (project / "ward.yaml").read_text()
    (project / "ward.yaml").write_text(before.replace("West", "_").replace("East", "West").replace("- _", "- East"))
    try:
        assert jobs(run(project, "--dry-run")).count("count_file") == 2
    finally:
        (project / "ward.yaml").write_text(before)


def test_only_a_new_or_changed_file_is_read_even_if_it_is_older(project):
    os.utime(project / "ward.csv")
    assert jobs(run(project)) == []
    ward(100, seed=3).to_csv(project / "ward3.csv", index=False)
    assert jobs(run(project)).count("count_file") == 1
    ward(50, seed=4).to_csv(project / "ward3.csv", index=False)
    os.utime(project / "ward3.csv", (1e9, 1e9))
    assert jobs(run(project)).count("count_file") == 1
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


def test_the_package_imports_itself_only_in_the_way_that_fingerprints_follow():
    for path in fingerprints.PACKAGE.rglob("*.py"):
        assert not re.search(r"^\s*(import multibirth|from \.)", path.read_text(), re.M), path
        assert "import_module(" not in path.read_text() or path.name in ("stages.py", "__init__.py", "fingerprints.py")
