import errno
import os
import resource
import subprocess
import sys

import pytest

import multibirth
from multibirth import Refusal
from registers import snakemake, snapshot, ward, write_study

BREAK_AND_RUN = """
import pyarrow, multibirth.cli, multibirth.{module} as broken
def fail(*_): raise {error}
broken.{function} = fail
multibirth.cli.main()
"""


@pytest.mark.parametrize(
    ("module", "function", "error", "said"),
    [
        ("models.likelihoods", "Binomial.__call__", "MemoryError()", "ran out of memory"),
        ("records.table", "Batch.column", "pyarrow.ArrowMemoryError('malloc')", "ran out of memory"),
        ("counts.table", "Counts.write", f"OSError({errno.ENOSPC}, 'No space left')", "No space left. Free some"),
        ("report.blocks", "Document.blocks", "KeyError('planted')", "fault in multibirth"),
    ],
)
def test_a_failed_job_states_its_cause_on_the_console_and_in_its_log(copy, module, function, error, said):
    ward(seed=2).to_csv(copy / "ward.csv", index=False)
    report = (copy / "out/reports/ward.html").read_bytes()
    program = BREAK_AND_RUN.format(module=module, function=function, error=error)
    words = [sys.executable, "-c", program, "run", "ward.yaml", "--out", "out"]
    ended = subprocess.run(words, cwd=copy, capture_output=True, text=True)
    assert ended.returncode == 1 and said in ended.stderr and "Traceback" not in ended.stderr
    assert any(said in log.read_text() for log in copy.glob("out/results/ward/logs/*.log"))
    assert "an earlier run" in ended.stderr and (copy / "out/reports/ward.html").read_bytes() == report
    multibirth.run(copy / "ward.yaml", copy / "out")
    assert multibirth.verify(copy / "out") == {"ward": []}


@pytest.mark.parametrize("limit", [1, 100_000])
def test_a_disk_that_takes_no_more_is_named_and_spoils_no_report(copy, limit):
    ward(seed=2).to_csv(copy / "ward.csv", index=False)
    before = snapshot(copy / "out/reports")
    ended = subprocess.run(
        [sys.executable, "-m", "multibirth", "run", "ward.yaml", "--out", "out"],
        cwd=copy,
        capture_output=True,
        text=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit)),
    )
    assert ended.returncode == 1 and "Traceback" not in ended.stderr
    assert f"{os.strerror(errno.EFBIG)}. Free some space" in ended.stderr
    assert snapshot(copy / "out/reports") == before


def test_an_unusable_home_folder_is_named_in_the_apis_exception(tmp_path, monkeypatch):
    study = write_study(tmp_path, ward())
    monkeypatch.delenv("XDG_CACHE_HOME", raising=False)
    monkeypatch.setenv("HOME", str(study))
    with pytest.raises(Refusal, match=r"(?s)\.cache: Not a directory.*XDG_CACHE_HOME"):
        multibirth.run(study, tmp_path)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    assert multibirth.run(study, tmp_path).exists()


def test_an_output_folder_that_cannot_be_made_is_named(tmp_path):
    study = write_study(tmp_path, ward())
    with pytest.raises(Refusal, match=r"ward\.csv/out: Not a directory"):
        multibirth.run(study, tmp_path / "ward.csv/out")


@pytest.mark.parametrize("name", ["ward #2.csv", "ward: 2014.csv", "Study #2/[a] 'b' \"c\" $d *.csv", "data=x.csv"])
@pytest.mark.parametrize("through", ["snakemake", "multibirth"])
def test_any_file_name_can_be_run(name, through, tmp_path):
    path = tmp_path / name
    path.parent.mkdir(exist_ok=True)
    ward().to_csv(path, index=False)
    if through == "snakemake":
        assert snakemake("--config", f"data={name}", cwd=tmp_path).returncode == 0
    else:
        multibirth.run(path, tmp_path)
    assert multibirth.verify(tmp_path) == {path.stem: []}
