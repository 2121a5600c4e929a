import json
import shutil
import subprocess
import sys
import zipfile

import pandas as pd
import pytest

import multibirth
from registers import command, snakemake, ward, write_study
from shared_material import ROOT


def test_a_run_without_a_study_file_inherits_nothing_from_the_bundled_one(tmp_path):
    rows = ward().set_axis(["Type of birth", "Mother's Age", "Religion", "Para", "Town"], axis=1)
    rows.to_csv(tmp_path / "St Luc #2 {é}.csv", index=False)
    ended = snakemake("--config", "data=St Luc #2 {é}.csv", cwd=tmp_path)
    assert ended.returncode == 0, ended.stderr
    page = (tmp_path / "reports/St Luc #2 (é).html").read_text().lower()
    assert [word for word in ("synthetic", "igbo", "ogbomoso", str(tmp_path).lower()) if word in page] == []
    assert "tribe=West" in (tmp_path / "results/St Luc #2 (é)/coefficients.csv").read_text()


def test_a_mistyped_setting_does_not_run_the_bundled_studies(tmp_path):
    ended = snakemake("--config", "dta=ward.csv", cwd=tmp_path)
    assert ended.returncode and '"dta" is not a setting' in ended.stderr.splitlines()[-1]


def test_a_copy_of_a_file_is_refused(tmp_path):
    study = write_study(tmp_path, ward())
    shutil.copy(tmp_path / "ward.csv", tmp_path / "ward copy.csv")
    study.write_text(study.read_text().replace("ward.csv", "ward*.csv"))
    with pytest.raises(multibirth.Refusal, match="same file twice"):
        multibirth.analyse(study)


def test_a_run_verifies_after_it_is_moved_with_its_inputs(copy):
    assert multibirth.verify(copy / "out") == multibirth.verify(copy / "out/results/ward") == {"ward": []}


@pytest.mark.parametrize(
    ("file", "old", "new", "complaint"),
    [
        ("ward.csv", "single", "multiple", "input ward.csv has changed"),
        ("ward.yaml", " + parity", "", "recomputes as"),
        ("out/results/ward/coefficients.csv", "0.0", "0.1", "coefficients.csv, line"),
        ("out/reports/ward.html", "higher", "lower", "ward.html has been edited"),
        ("out/reports/ward.figures/figure_s4_roc.svg", "0.6", "0.9", "figure_s4_roc.svg has been edited"),
        ("out/results/ward/provenance.json", "ward.csv", "annex.csv", "provenance.json has been edited"),
    ],
)
def test_verify_catches_a_change(copy, file, old, new, complaint):
    (copy / file).write_text((copy / file).read_text().replace(old, new, 1))
    ended = command("multibirth", "verify", "out", cwd=copy)
    assert ended.returncode == 1 and complaint in ended.stdout


@pytest.mark.parametrize("name", ["reports/ward.docx", "reports/ward.xlsx", "results/ward/private/diagnostics.parquet"])
def test_verify_covers_the_binary_files(copy, name):
    (copy / "out" / name).write_bytes(b"edited")
    assert multibirth.verify(copy / "out")["ward"] == [f"{name} has been edited since the run"]
    (copy / "out" / name).unlink()
    assert multibirth.verify(copy / "out")["ward"] == [f"{name} is missing"]


def test_verify_notices_a_stray_table_and_a_report_that_is_older_than_the_tables(copy):
    (copy / "out/results/ward/bootstrap_auc.csv").write_text("link,auc\nlogit,0.9\n")
    ward(seed=2).to_csv(copy / "ward.csv", index=False)
    assert snakemake("tables", "--config", "study=../ward.yaml", cwd=copy / "out").returncode == 0
    found = "\n".join(multibirth.verify(copy / "out")["ward"])
    assert "bootstrap_auc.csv is among the results, but" in found and "ward.html is from an earlier run" in found


def test_verify_catches_an_edited_table_whose_checksum_was_edited_too(copy):
    table, record = copy / "out/results/ward/models.csv", copy / "out/results/ward/provenance.json"
    pd.read_csv(table).assign(auc=0.9).to_csv(table, index=False)
    record.write_text(json.dumps(json.loads(record.read_text()) | {"outputs": {}}))
    assert 'column "auc" reads "0.9"' in multibirth.verify(copy / "out")["ward"][-1]


@pytest.mark.parametrize(
    ("release", "shift", "holds"),
    [("0.6.0", 1e-4, True), ("0.6.0", 1e-2, False), (multibirth.__version__, 1e-4, False)],
)
def test_only_an_earlier_release_s_random_intercept_may_differ_within_its_quadrature(tmp_path, release, shift, holds):
    rows = ward().assign(site=lambda own: own.index % 12)
    multibirth.run(write_study(tmp_path, rows, random_intercept="site", selection=False, links=["logit"]), tmp_path)
    table, record = tmp_path / "results/ward/coefficients.csv", tmp_path / "results/ward/provenance.json"
    pd.read_csv(table).assign(estimate=lambda own: own["estimate"] * (1 + shift)).to_csv(table, index=False)
    recorded = json.loads(record.read_text())
    recorded["versions"]["multibirth"] = release
    record.write_text(json.dumps(recorded))
    assert any("recomputes as" in each for each in multibirth.verify(tmp_path)["ward"]) != holds


def test_an_audit_that_finds_faults_exits_zero_and_verifies(tmp_path):
    ended = command("multibirth", "audit", ROOT / "config/claims/paper.yaml", cwd=tmp_path)
    assert ended.returncode == 0 and "inconsistent" in ended.stdout
    assert "6 findings: 1 inconsistent and 5 suspect" in (tmp_path / "reports/paper.html").read_text()
    assert multibirth.verify(tmp_path) == {"paper": []}


def test_init_never_replaces_a_study_file(copy):
    with pytest.raises(multibirth.Refusal, match="may hold your edits"):
        multibirth.init(copy / "ward.csv", out=copy / "ward.yaml")


def test_the_wheel_runs_outside_the_checkout_in_awkward_folders(tmp_path):
    built = command("hatchling", "build", "--target", "wheel", "--directory", tmp_path, cwd=ROOT)
    assert built.returncode == 0, built.stderr
    installed = tmp_path / "site {packages} é"
    zipfile.ZipFile(next(tmp_path.glob("*.whl"))).extractall(installed)
    study = write_study(tmp_path / "Hôpital {2014} [a]", ward())
    # Python looks in the working folder first, so this is the wheel's copy.
    ended = command("multibirth", "run", study, "--out", study.parent / "out {x}", cwd=installed)
    assert ended.returncode == 0, ended.stderr
    assert (installed / "multibirth/pipeline/__pycache__").exists() or sys.dont_write_bytecode
    recorded = json.loads((study.parent / "out {x}/results/ward/provenance.json").read_text())
    assert recorded["commit"] == (installed / "multibirth/bundled/commit").read_text()


@pytest.mark.skipif(not (ROOT / ".git").exists(), reason="this copy is not a git checkout")
def test_git_ignores_a_hospitals_files_and_all_results():
    paths = ["data/ward.xlsx", "data/2014/ward.txt", "ward.csv", "results/ward/flow.csv", "reports/ward.html"]
    ignored = subprocess.run(["git", "check-ignore", *paths], cwd=ROOT, capture_output=True, text=True).stdout
    assert ignored.split() == paths
