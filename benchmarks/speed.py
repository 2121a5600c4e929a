"""Time the whole job, from records to report, beside the R baseline on the same files and cores.

Usage: python benchmarks/speed.py [CASE ...] [--work DIR]
It needs ../shared, R with the packages that ../shared/peers/paper.R names, and 4 GB of disk.
"""

import re
import sys
from functools import cache
from io import StringIO
from pathlib import Path

import numpy as np
import pandas as pd
import yaml
from timing import PEERS, Benchmark, Cost, measure, median, paper_study, run_cases, snakemake, table_row

REPEATS = 5
R_SUBSETS = 40
# The baseline prints its estimates only in its page, and rounded, so they are also taken here at full precision.
R_ESTIMATES = """
d <- data.table::fread(commandArgs(TRUE)[1])
x <- with(d, cbind(1, age, religion == "Christianity", parity, tribe == "Igbo-Ora", age * (religion == "Christianity")))
for (link in c("logit", "probit")) cat(format(digits = 15, glm.fit(x, d$type == "multiple", family = binomial(link),
  control = glm.control(1e-14, 50))$coefficients), "")
"""
R_LOOP = f"""
d <- data.table::fread(commandArgs(TRUE)[1], data.table = FALSE); set.seed(1)
aic <- function(terms) AIC(glm(reformulate(c("1", terms), "y"), binomial, d))
cat(system.time(for (i in 1:{R_SUBSETS}) aic(names(d)[-1][runif(15) < 0.5]))[["elapsed"]], "")
for (model in commandArgs(TRUE)[-1]) cat(format(aic(model), digits = 15), "")
"""


class Paper(Benchmark):
    def __init__(self, work: Path) -> None:
        super().__init__(work)
        self.baseline = cache(self._baseline)

    def paper_size(self) -> None:
        self._beside_r("The paper's size, cold run", self._births(982), REPEATS)

    def unchanged(self) -> None:
        records, folder = self._births(10**6), self.fresh()
        snakemake(f"data={records}", folder)
        table_row("Nothing changed", median([snakemake(f"data={records}", folder) for _ in range(REPEATS)]), "", "")

    def million(self) -> None:
        self._beside_r("1 million records", self._births(10**6), 1)

    def ten_million(self) -> None:
        ours, scaled = self._ours(self._births(10**7), 3), 10 * self.baseline(self._births(10**6)).seconds
        table_row("10 million records", ours, f"{scaled:.0f} s (scaled)", f"{scaled / ours.seconds:.0f}x faster")

    def hundred_million(self) -> None:
        files, folder = [str(self._births(10**7, seed)) for seed in range(1, 11)], self.fresh()

        def run(listed: list[str], out: Path) -> Cost:
            (self.work / "ten.yaml").write_text(yaml.safe_dump(paper_study(listed)))
            return snakemake(f"study={self.work / 'ten.yaml'}", out)

        run(files[:9], folder)
        added = run(files, folder)
        table_row("100 million records, in ten files", run(files, self.fresh()), "", "")
        table_row("One new file among ten", added, "", f"{added.output.count('rule code_records')} file read")

    def age_in_days(self) -> None:
        births, random = pd.read_csv(self._births(10**6)), np.random.default_rng(1)
        births["age"] = births["age"] * 365 + random.integers(0, 365, len(births))
        births.to_csv(records := self.work / "days.csv", index=False)
        content = paper_study([records.name])
        content["variables"]["age"] = {"unit": "day"}
        records.with_suffix(".yaml").write_text(yaml.safe_dump(content))
        self._beside_r("1 million records, age in days", records, 1)

    def wide(self) -> None:
        narrow, random = self._births(10**6), np.random.default_rng(1)
        fillers = [",".join(map(str, row)) for row in random.integers(0, 1000, (1000, 195))]
        with narrow.open() as lines, (wide := self.work / "wide.csv").open("w") as out:
            out.write(f"{next(lines).strip()},{','.join(f'extra{n}' for n in range(195))}\n")
            out.writelines(f"{line.strip()},{fillers[index % 1000]}\n" for index, line in enumerate(lines))
        table_row("200 columns of which 5 are used", self._ours(wide, 1), "", f"5 columns: {self._ours(narrow, 1)}")
        wide.unlink()

    def subsets(self) -> None:
        for name, strength in (("5 matter", 0.2), ("none matters", 0)):
            random = np.random.default_rng(2)
            x = (random.normal(size=(10**5, 15)) + 0.5 * random.normal(size=(10**5, 1))).round(3)
            table = pd.DataFrame(x).add_prefix("x")
            names = list(table)
            table.insert(0, "y", (random.logistic(size=len(x)) < strength * x[:, :5].sum(axis=1) - 2).astype(int))
            table.to_csv(records := self.work / "subsets.csv", index=False)
            content = {"records": {"files": [records.name]}, "outcome": {"column": "y", "event": [1], "nonevent": [0]}}
            model = {"variables": {name: {} for name in names}, "model": " + ".join(names), "links": ["logit"]}
            records.with_suffix(".yaml").write_text(yaml.safe_dump(content | model))
            ours = self._ours(records, 1)
            best = pd.read_csv(self.work / "out/results/subsets/selection.csv").replace("intercept", "1")
            seconds, *aic = _numbers(measure("Rscript", "-e", R_LOOP, records, *best["model"], cwd=self.work))
            np.testing.assert_allclose(best["aic"], aic, rtol=1e-8)
            scaled = seconds / R_SUBSETS * 2**15
            table_row(
                f"Best subsets of 15, {name}", ours, f"{scaled:,.0f} s (scaled)", f"{scaled / ours.seconds:.0f}x faster"
            )

    def _beside_r(self, name: str, records: Path, repeats: int) -> None:
        theirs = median([self.baseline(records), *(self._baseline(records) for _ in range(repeats - 1))])
        ours = self._ours(records, max(repeats, 3))
        found = pd.read_csv(self.work / "out/results" / records.stem / "coefficients.csv")
        exact = _numbers(measure("Rscript", "-e", R_ESTIMATES, records, cwd=self.work))
        np.testing.assert_allclose(found["estimate"], exact, rtol=1e-6, atol=1e-9)
        printed = re.findall(r"^## tribe +(\S+)", (self.work / f"r_{records.stem}/report.html").read_text(), re.M)
        # R wraps each link's table, and only its first block holds estimates.
        printed = printed[:: len(printed) // 2]
        np.testing.assert_allclose(found["estimate"][[4, 10]], [float(each) for each in printed], rtol=1e-4)
        ratio = theirs.seconds / ours.seconds
        table_row(name, ours, theirs, f"{ratio:.1f}x faster" if ratio > 1 else f"{1 / ratio:.1f}x R's time")

    def _ours(self, records: Path, repeats: int) -> Cost:
        study = records.with_suffix(".yaml")
        setting = f"study={study}" if study.exists() else f"data={records}"
        return median([snakemake(setting, self.fresh()) for _ in range(repeats)])

    def _baseline(self, records: Path) -> Cost:
        return measure("Rscript", PEERS / "paper.R", records, self.work / f"r_{records.stem}", cwd=self.work)

    def _births(self, rows: int, seed: int = 1) -> Path:
        if not (path := self.work / f"births_{rows}_{seed}.csv").exists():
            measure(sys.executable, PEERS / "make_births.py", rows, path, seed, cwd=self.work)
        return path


def _numbers(cost: Cost) -> list[float]:
    return list(np.loadtxt(StringIO(cost.output)))


if __name__ == "__main__":
    run_cases(Paper, __doc__)
