import shutil
import subprocess
import sys

import docx
import pandas as pd
import pytest
from filelock import FileLock

import multibirth
from multibirth import Refusal
from multibirth.pipeline.fingerprints import digest
from registers import command, snakemake, snapshot, ward, write_study
from shared_material import ROOT

PAPER = ROOT / "config/claims/paper.yaml"


def rerun(copy, *words):
    return snakemake(*words, "--config", "study=../ward.yaml", cwd=copy / "out")


def test_a_register_kept_among_the_reports_is_analysed_and_never_replaced(tmp_path):
    (tmp_path / "reports").mkdir()
    ward().to_excel(register := tmp_path / "reports/ward.xlsx", index=False)
    before = register.read_bytes()
    assert multibirth.run(register, tmp_path).exists()
    with pytest.raises(Refusal, match=r"(?s)did not write.*ward\.xlsx.*--name"):
        multibirth.run(register, tmp_path, exports=True)
    assert register.read_bytes() == before


def test_a_table_kept_among_the_reports_survives_its_audit(tmp_path):
    (tmp_path / "reports").mkdir()
    table = pd.DataFrame({"Variable": ["Smoker"], "OR (95% CI)": ["2.02 (1.08-3.78)"]})
    table.to_excel(path := tmp_path / "reports/paper.xlsx", index=False)
    before = path.read_bytes()
    assert len(multibirth.audit_file(path, tmp_path)) and path.read_bytes() == before


@pytest.mark.parametrize(
    "name",
    [
        "reports/ward.html",
        "reports/ward.site.json",
        "reports/ward.docx",
        "reports/ward.figures",
        "reports/ward.figures/mine.png",
        "results/ward/coefficients.csv",
        "results/ward/provenance.json",
        "results/ward/private/counts.parquet",
        "results/ward/logs/write_report.log",
    ],
)
def test_a_users_file_in_an_outputs_place_stops_the_run_before_it_changes_anything(name, tmp_path):
    study = write_study(tmp_path, ward())
    (tmp_path / name).parent.mkdir(parents=True)
    (tmp_path / name).write_text("mine")
    before = sorted(tmp_path.rglob("*"))
    ended = command("multibirth", "run", study, "--exports", cwd=tmp_path)
    assert ended.returncode and "did not write" in ended.stderr
    assert sorted(tmp_path.rglob("*")) == before and (tmp_path / name).read_text() == "mine"


@pytest.mark.parametrize(
    "words", [["exports", "--forceall"], ["exports", "--delete-all-output"], ["reports/ward.docx"]]
)
def test_snakemake_cannot_remove_a_word_file_that_was_edited(copy, words):
    edited = docx.Document(word := copy / "out/reports/ward.docx")
    edited.add_paragraph("A week's work.")
    edited.save(word)
    before = snapshot(copy)
    ended = rerun(copy, "--printshellcmds", *words)
    assert ended.returncode and "reports/ward.docx" in ended.stderr and "Traceback" not in ended.stderr
    assert snapshot(copy) == before


def test_a_new_report_withdraws_our_outdated_exports_and_keeps_the_users(copy):
    reports = copy / "out/reports"
    mine = dict.fromkeys(("ward.docx", "ward.figures/figure_s4_roc.svg", "ward.figures/notes.txt"), b"mine")
    for name, content in mine.items():
        (reports / name).write_bytes(content)
    ward(seed=2).to_csv(copy / "ward.csv", index=False)
    multibirth.run(copy / "ward.yaml", copy / "out")
    left = {name: content for name, content in snapshot(reports).items() if ".receipts" not in name}
    assert left.keys() - mine.keys() == {"ward.html", "ward.site.json"} and mine.items() <= left.items()


def test_a_file_that_is_edited_while_the_run_works_is_kept(copy):
    ward(seed=9).to_csv(copy / "ward.csv", index=False)
    words = [sys.executable, "-m", "multibirth", "run", "ward.yaml", "--out", "out"]
    with subprocess.Popen(words, cwd=copy, stderr=subprocess.PIPE, text=True) as running:
        next(line for line in running.stderr if "reading the records" in line)
        (copy / "out/reports/ward.html").write_text("mine")
        assert "edited since" in running.stderr.read()
    assert running.returncode and (copy / "out/reports/ward.html").read_text() == "mine"


@pytest.mark.parametrize("folder", ["results", "reports", ".snakemake"])
def test_a_run_works_after_any_one_folder_is_deleted(copy, folder):
    shutil.rmtree(copy / "out" / folder)
    multibirth.run(copy / "ward.yaml", copy / "out")
    assert multibirth.verify(copy / "out") == {"ward": []}


@pytest.mark.parametrize("through", ["snakemake", "multibirth"])
@pytest.mark.parametrize("mistake", ["path", "key"])
def test_a_run_that_is_refused_before_any_work_changes_nothing(copy, through, mistake):
    if mistake == "key":
        (copy / "ward.yaml").write_text((copy / "ward.yaml").read_text() + "lniks: [logit]\n")
    before, path = snapshot(copy), copy / ("ward.yaml" if mistake == "key" else "2024/ward.yaml")
    if through == "snakemake":
        ended = snakemake("--config", f"study={path}", cwd=copy / "out")
    else:
        ended = command("multibirth", "run", path, cwd=copy / "out")
    assert ended.returncode and ("unknown key" if mistake == "key" else "no file") in ended.stderr.splitlines()[-1]
    assert snapshot(copy) == before


@pytest.mark.parametrize("through", ["snakemake", "multibirth"])
def test_a_later_refusal_comes_last_and_keeps_the_report_as_the_earlier_one(copy, through):
    def run():
        if through == "snakemake":
            return rerun(copy)
        return command("multibirth", "run", "ward.yaml", "--out", "out", cwd=copy)

    rows, before = ward(), snapshot(copy / "out/reports")
    rows.loc[10, "type"] = "twn"
    rows.to_csv(copy / "ward.csv", index=False)
    ended = run()
    message = ended.stderr[ended.stderr.index("ward was not analysed") :]
    assert ended.returncode and "row 12" in message and '"twn"' in message and "an earlier run" in message
    assert "Traceback" not in ended.stderr and "Error" not in ended.stderr and "snakemake" not in message.lower()
    assert snapshot(copy / "out/reports") == before and multibirth.verify(copy / "out")["ward"]
    ward().to_csv(copy / "ward.csv", index=False)
    assert run().returncode == 0 and multibirth.verify(copy / "out") == {"ward": []}


def test_a_model_that_is_refused_leaves_every_earlier_table(copy):
    rows, before = ward(), snapshot(copy / "out/results")
    rows.loc[rows["town"] == "West", "type"] = "single"
    with pytest.raises(Refusal, match=r"(?s)separated.*tables in \S+ are the earlier run's"):
        multibirth.run(write_study(copy, rows, method="ml"), copy / "out")
    after = snapshot(copy / "out/results")
    assert all(after[name] == before[name] for name in before if name.endswith(".csv"))


def test_a_killed_run_keeps_the_report_and_the_next_one_works(copy):
    ward(seed=9).to_csv(copy / "ward.csv", index=False)
    before = (copy / "out/reports/ward.html").read_bytes()
    words = [sys.executable, "-m", "multibirth", "run", "ward.yaml", "--out", "out"]
    with subprocess.Popen(words, cwd=copy, stderr=subprocess.PIPE, text=True) as running:
        next(line for line in running.stderr if "ranking the models" in line)
        running.kill()
    assert (copy / "out/reports/ward.html").read_bytes() == before and multibirth.verify(copy / "out")["ward"]
    multibirth.run(copy / "ward.yaml", copy / "out")
    assert multibirth.verify(copy / "out") == {"ward": []}


def test_two_runs_cannot_write_one_study_at_once(copy):
    ward(seed=9).to_csv(copy / "ward.csv", index=False)
    before = snapshot(copy)
    with (
        FileLock(copy / "out/.snakemake/multibirth" / f"{digest('ward')}.lock"),
        pytest.raises(Refusal, match="Another run"),
    ):
        multibirth.run(copy / "ward.yaml", copy / "out")
    assert snapshot(copy) == before


def test_another_years_study_of_the_same_name_needs_a_name_of_its_own(copy):
    other, before = write_study(copy / "2024", ward(seed=2)), snapshot(copy / "out")
    assert other.read_text() == (copy / "ward.yaml").read_text()
    for path in (other, other.with_suffix(".csv")):
        with pytest.raises(Refusal, match=r'(?s)"ward" already names the study of .*--name'):
            multibirth.run(path, copy / "out")
    assert snapshot(copy / "out") == before
    assert snakemake("--config", f"study={other}", "name=2024_01", cwd=copy / "out").returncode == 0
    assert multibirth.verify(copy / "out") == {"2024_01": [], "ward": []}


@pytest.mark.parametrize("change", ["edited in a moved project", "moved alone", "run without its study file"])
def test_a_study_stays_the_same_study(copy, change):
    path = copy / "ward.yaml"
    if change == "moved alone":
        (copy / "inputs").mkdir()
        (copy / "ward.csv").rename(copy / "inputs/ward.csv")
        path = path.rename(copy / "inputs/ward.yaml")
    else:
        ward(500, seed=2).to_csv(copy / "ward.csv", index=False)
    multibirth.run(copy / "ward.csv" if change == "run without its study file" else path, copy / "out")
    assert pd.read_csv(copy / "out/results/ward/models.csv")["n"][0] == (600 if change == "moved alone" else 500)
    assert multibirth.verify(copy / "out") == {"ward": []}


def test_an_audit_never_replaces_a_study_or_another_papers_audit(copy):
    multibirth.audit_file(PAPER, copy / "out")
    (copy / "paper.yaml").write_text("n: 10\nevents: 4")
    before = snapshot(copy / "out")
    for claims, name in ((PAPER, "ward"), (copy / "paper.yaml", None)):
        with pytest.raises(Refusal, match="would replace its results"):
            multibirth.audit_file(claims, copy / "out", name)
    assert snapshot(copy / "out") == before


@pytest.mark.parametrize("name", ["..", "a/b", "/", " "])
def test_a_name_cannot_lead_out_of_the_folder(name, tmp_path):
    with pytest.raises(Refusal, match="no name"):
        multibirth.run(write_study(tmp_path, ward()), tmp_path, name=name)
