"""Wall time and peak memory of a command and all that it starts."""

import argparse
import contextlib
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from itertools import count
from pathlib import Path
from typing import Any, NamedTuple

import psutil
import yaml

ROOT = Path(__file__).resolve().parents[1]
PEERS = ROOT.parent / "shared" / "peers"
SAMPLE_SECONDS = 0.02


class Cost(NamedTuple):
    seconds: float
    megabytes: float
    output: str

    def __str__(self) -> str:
        return f"{self.seconds:.1f} s, {self.megabytes:,.0f} MB"


def measure(*command: object, cwd: Path) -> Cost:
    """Memory is the largest sum of resident sizes over the process tree, sampled as it runs."""
    cwd.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryFile("w+") as log:
        started, peak = time.perf_counter(), 0
        process = psutil.Popen([str(word) for word in command], cwd=cwd, stdout=log, stderr=subprocess.STDOUT)
        tree, samples = [process], count()
        while process.poll() is None:
            with contextlib.suppress(psutil.Error):
                # To look for children at every sample would take a part of a core from the job.
                if next(samples) % 10 == 0:
                    tree = [process, *process.children(recursive=True)]
                peak = max(peak, sum(each.memory_info().rss for each in tree))
            time.sleep(SAMPLE_SECONDS)
        seconds = time.perf_counter() - started
        log.seek(0)
        output = log.read()
    if process.returncode:
        sys.exit(f"{command} failed:\n{output[-3000:]}")
    return Cost(seconds, peak / 1e6, output)


def snakemake(setting: str, cwd: Path, target: str = "all") -> Cost:
    program = Path(sys.executable).with_name("snakemake")
    return measure(program, target, "--snakefile", ROOT / "Snakefile", "--cores", 4, "--config", setting, cwd=cwd)


def multibirth(*words: object, cwd: Path) -> Cost:
    return measure(Path(sys.executable).with_name("multibirth"), *words, cwd=cwd)


def paper_study(files: list[Any]) -> dict[str, Any]:
    """The paper's study on other files, without its audit."""
    content = yaml.safe_load((ROOT / "config/studies/paper_synthetic.yaml").read_text())
    return {key: content[key] for key in ("synthetic", "outcome", "variables", "model")} | {"records": {"files": files}}


def median(costs: list[Cost]) -> Cost:
    """With the highest memory."""
    return Cost(statistics.median(cost.seconds for cost in costs), max(cost.megabytes for cost in costs), "")


class Benchmark:
    """Each public method of a subclass is a case, and prints its rows."""

    def __init__(self, work: Path) -> None:
        self.work = work

    def fresh(self) -> Path:
        shutil.rmtree(self.work / "out", ignore_errors=True)
        return self.work / "out"


def run_cases(kind: type[Benchmark], description: str) -> None:
    cases = [name for name in vars(kind) if not name.startswith("_")]
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("cases", nargs="*", help=f"any of {', '.join(cases)}; all if none is named")
    parser.add_argument("--work", type=Path, help="keep the generated files here, for the next run")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        benchmark = kind((arguments.work or Path(scratch)).resolve())
        table_row("Work", "multibirth", "Peer", "Result")
        for name in arguments.cases or cases:
            getattr(benchmark, name)()


def table_row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)
