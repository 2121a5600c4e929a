import contextlib
import os
import subprocess
import sys

import psutil
import pytest

import multibirth
from multibirth import parallel, second_process
from multibirth.counts import tally
from registers import command, ward, write_study
from shared_material import ROOT

pytestmark = pytest.mark.skipif(parallel.usable_cores() < 2, reason="one core has no use for a second process")

WORK = """
import os, time
def pid(*_):
    print("a library's chatter")
    time.sleep(0.05)
    return os.getpid()
def scaled(factor, item):
    return pid(), factor * item
def dies_elsewhere(home):
    return "done" if os.getpid() == home else os._exit(9)
"""
# Says whether statsmodels was imported in the run's own process.
RUN = "import atexit, sys; atexit.register(lambda: print('statsmodels' in sys.modules)); import multibirth.__main__"


@pytest.fixture
def second(tmp_path, monkeypatch):
    (folder := tmp_path / f"a {os.pathsep}b").mkdir()
    (folder / "some_work.py").write_text(WORK)
    monkeypatch.syspath_prepend(folder)
    second_process.start(2, "some_work")
    yield second_process.call("some_work", "pid", None)
    second_process.dismiss()


def test_items_are_shared_and_keep_their_order_and_their_own_common_value(second):
    for factor in (2, 3):
        places, values = zip(*second_process.in_both("some_work", "scaled", factor, list(range(8))), strict=True)
        assert list(values) == [factor * item for item in range(8)]
        assert set(places) == {second, os.getpid()} and second != os.getpid()


def test_work_is_done_here_if_it_dies(second):
    assert second_process.call("some_work", "dies_elsewhere", os.getpid()) == "done"
    assert second_process.call("some_work", "pid", None) == os.getpid()


def test_a_fault_is_raised_here_as_it_would_be_without_it(second):
    with pytest.raises(TypeError, match="unsupported operand"):
        second_process.call("some_work", "scaled", None, 1)


def test_records_of_many_patterns_take_its_memory_back(second, tmp_path, monkeypatch):
    study = write_study(tmp_path, ward())
    multibirth.analyse(study)
    assert second_process.call("some_work", "pid", None) == second
    monkeypatch.setattr(tally, "MANY_CELLS", 10)
    multibirth.analyse(study)
    assert second_process.call("some_work", "pid", None) == os.getpid()


def test_it_fits_and_draws_the_same_bytes_and_one_core_means_one_process(tmp_path):
    study, files = write_study(tmp_path, ward()), {}
    for cores, is_imported in (("1", "True"), ("2", "False")):
        words = [sys.executable, "-c", RUN, "run", study, "--out", cores, "--cores", cores, "--exports"]
        assert subprocess.check_output(words, cwd=tmp_path, text=True).split()[-1] == is_imported
        made = ("results/*/*.csv", "results/*/report.html", "reports/*.html", "reports/*.figures/figure*")
        files[cores] = {path.name: path.read_bytes() for each in made for path in (tmp_path / cores).glob(each)}
    assert len(files["1"]) > 50
    assert [name for name, content in files["1"].items() if content != files["2"][name]] == []


def test_it_ends_with_a_run_that_is_killed(tmp_path):
    words = [sys.executable, "-m", "multibirth", "run", write_study(tmp_path, ward()), "--cores", "2"]
    with psutil.Popen(words, cwd=tmp_path, stderr=subprocess.PIPE, text=True) as running:
        next(line for line in running.stderr if "fitting" in line)
        (second,) = running.children()
        running.kill()
    with contextlib.suppress(psutil.NoSuchProcess):
        for _ in range(600):
            if second.status() == psutil.STATUS_ZOMBIE:
                break
            psutil.wait_procs([second], timeout=0.1)
        assert second.status() == psutil.STATUS_ZOMBIE


def test_a_module_in_the_results_folder_is_never_run(tmp_path):
    (tmp_path / "out").mkdir()
    (tmp_path / "out/pickle.py").write_text("open('ran', 'w')")
    write_study(tmp_path, ward())
    words = ["--snakefile", ROOT / "Snakefile", "--directory", "out", "--config", f"study={tmp_path / 'ward.yaml'}"]
    assert command("snakemake", "--cores", 2, *words, cwd=tmp_path).returncode == 0
    assert not (tmp_path / "out/ran").exists()


def test_a_folder_of_articles_is_audited_as_in_one_process(tmp_path):
    (folder := tmp_path / "issue").mkdir()
    for number in range(12):
        low = 1.2 + number * (number % 2)  # in every other table, above the ratio
        (folder / f"table{number}.csv").write_text(f"Variable,OR (95% CI)\nage,1.50 ({low:.2f}-1.88)\n")
    (folder / "notes.bin").write_text("no article")
    assert command("multibirth", "audit", folder, "--out", "both", cwd=tmp_path).returncode == 0
    alone = multibirth.audit_file(folder, tmp_path / "one")
    assert (alone["inconsistent"] > 0).sum() == 6 and (alone["refusal"] != "").sum() == 1
    files = [*(tmp_path / "one").glob("results/*/*.csv"), *(tmp_path / "one").glob("reports/*.html")]
    assert len(files) > 24
    for path in files:
        assert path.read_bytes() == (tmp_path / "both" / path.relative_to(tmp_path / "one")).read_bytes(), path
