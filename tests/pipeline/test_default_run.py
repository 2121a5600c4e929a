import re
import runpy

import numpy as np
import pandas as pd
import pytest

from registers import command, snakemake
from shared_material import ROOT


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("default")
    ended = snakemake(cwd=folder)
    assert ended.returncode == 0, ended.stderr
    return folder


def test_the_synthetic_study_is_labelled_wherever_it_shows_and_the_real_one_nowhere(run):
    page = (run / "reports/paper_synthetic.html").read_text()
    assert "by construction" in page[: page.index("<main")]
    for caption in re.findall(r"<figcaption>.*", page):
        assert "Synthetic" in caption
    for table in (run / "results/paper_synthetic").glob("*.csv"):
        assert pd.read_csv(table)["synthetic"].all()
    assert "synthetic" not in (run / "reports/north_carolina.html").read_text().lower()


def test_the_report_has_the_papers_tables_and_figures_under_their_numbers(run):
    page = (run / "reports/paper_synthetic.html").read_text()
    labels = re.findall(r"<b>(\w)\w+ (\d)\.</b>", page)
    assert " ".join(map("".join, labels[:10])) == "T1 F1 F2 T2 F3 F4 T3 F5 F6 T4"


def test_the_synthetic_records_give_the_papers_figures(run):
    models, terms, main = (
        pd.read_csv(run / f"results/paper_synthetic/{name}.csv")
        for name in ("models", "coefficients", "selection_main")
    )
    assert models["df_residual"].tolist() == [963, 963]
    assert models["deviance"].tolist() == pytest.approx([911.5, 912.08], rel=0.001)
    assert models["auc"].tolist() == pytest.approx([0.622, 0.620], rel=0.01)
    assert terms.query("term == 'tribe=Igbo-Ora'")["estimate"].tolist() == pytest.approx([0.9672, 0.5140], rel=0.025)
    assert main.query("delta == 0")["model"].tolist() == ["tribe", "tribe"]


def test_a_second_run_does_nothing_and_one_elsewhere_gives_the_same_bytes(run, tmp_path):
    assert "Nothing to be done" in snakemake(cwd=run).stderr
    snakemake("tables", cwd=tmp_path)
    tables = sorted(path.relative_to(run) for path in run.glob("results/*/*.csv"))
    assert len(tables) > 40
    assert [path for path in tables if (run / path).read_bytes() != (tmp_path / path).read_bytes()] == []


def test_the_default_run_verifies(run):
    ended = command("multibirth", "verify", ".", cwd=run)
    assert (ended.returncode, ended.stdout.count(": holds")) == (0, 2)


def test_the_generator_follows_its_seed_and_closes_on_its_targets():
    generator = runpy.run_path(str(ROOT / "scripts/make_synthetic.py"))
    first, again = (generator["anneal"](200, np.random.default_rng(5)) for _ in range(2))
    start = generator["first_guess"](969, np.random.default_rng(5))
    assert (first == again).all()
    assert generator["cost"](first, {}) < generator["cost"](start, {}) * 0.8
