"""Time the work of a national register beside an expert's R, on the same files and cores.

Usage: python benchmarks/national.py [CASE ...] [--work DIR]
It needs ../shared, 12 GB of disk, and an Rscript with data.table, fixest and readr: the one that RSCRIPT names, or
else the one on the path.
"""

import os
import shutil
import sys
import zipfile
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import yaml
from timing import PEERS, ROOT, Benchmark, Cost, measure, median, run_cases, snakemake, table_row

RSCRIPT = os.environ.get("RSCRIPT", "Rscript")
YEAR = 4_000_000
REPEATS = 3
HOSPITAL_SPREAD = 0.3  # of their log odds
RESAMPLES, R_RESAMPLES, R_RANKED_RESAMPLES = 200, 20, 2
BY_HOSPITAL = {
    "random_intercept": "hospital",
    "babies": {
        "outcomes": {
            "low_birth_weight": {"column": "grams", "below": 2500},
            "very_low_birth_weight": {"column": "grams", "below": 1500},
            "preterm": {"column": "weeks", "below": 37},
        },
        "adjust": "age + parity",
    },
}
US_LAYOUT = yaml.safe_load((ROOT / "scripts/multibirth/study/layouts/us_natality.yaml").read_text())["fixed_width"]
R_FIXED_WIDTH = """
a <- commandArgs(TRUE); ends <- matrix(as.integer(a[-1]), 2)
d <- readr::read_fwf(a[1], readr::fwf_positions(ends[1, ], ends[2, ]), show_col_types = FALSE, progress = FALSE)
cat(nrow(d), "")
"""
# As tuned.R would go on: collapse, draw the counts, start warm, and take the AUC in the resample and in the records.
R_BOOTSTRAP = """
suppressMessages({library(data.table); library(fixest)}); setDTthreads(0); setFixest_nthreads(parallel::detectCores())
a <- commandArgs(TRUE); terms <- c("age", "parity", "bmi", "race", "schooling", "married")
rows <- fread(a[1], stringsAsFactors = TRUE)[, .(w = sum(1 / plurality)), by = c(terms, "plurality")]
rows[, y := as.integer(plurality > 1)]
fit <- function(kept, link, d, ...) {
  feglm(reformulate(c("1", kept), "y"), d, binomial(link), weights = ~w, notes = FALSE, warn = FALSE, ...)
}
auc <- function(p, d) {
  steps <- data.table(p, event = d$w * d$y, other = d$w * (1 - d$y))[, lapply(.SD, sum), keyby = p]
  steps[, sum(event * (cumsum(other) - other / 2)) / sum(event) / sum(other)]
}
subsets <- unlist(lapply(seq_along(terms), function(k) combn(terms, k, simplify = FALSE)), recursive = FALSE)
whole <- suppressWarnings(sapply(c("logit", "probit"), function(link) coef(fit(terms, link, rows)), simplify = FALSE))
cat(system.time(for (i in seq_len(as.integer(a[2]))) {
  drawn <- copy(rows)[, w := as.numeric(rmultinom(1, round(sum(w)), w))][w > 0]
  for (link in names(whole)) {
    again <- fit(terms, link, drawn, start = whole[[link]])
    auc(fitted(again), drawn) - auc(predict(again, rows), rows)
    if (a[3] == "True") for (kept in subsets) deviance(fit(kept, link, drawn[, .(w = sum(w)), by = c(kept, "y")]))
  }
})[["elapsed"]], "")
"""


class National(Benchmark):
    def weighted(self) -> None:
        self._beside_tuned_r("weighted")

    def keyed(self) -> None:
        self._beside_tuned_r("keyed")

    def clustered(self) -> None:
        self._beside_tuned_r("clustered")

    def hospitals(self) -> None:
        for name, keys in (("ranked", {}), ("not ranked", {"selection": False})):
            plain, mixed = (self._run(self._with_unlike_hospitals(), keys | more) for more in ({}, BY_HOSPITAL))
            work = f"Three outcomes of babies and a random intercept by hospital, {name}"
            table_row(work, mixed, f"ours without them: {plain}", f"{mixed.seconds / plain.seconds:.1f}x the time")

    def bootstrap(self) -> None:
        folder = self._register(200_000)
        for is_ranked, resamples in ((False, R_RESAMPLES), (True, R_RANKED_RESAMPLES)):
            ours = self._run(folder, {"bootstrap": {"replicates": RESAMPLES}, "selection": is_ranked})
            loop = measure(RSCRIPT, "-e", R_BOOTSTRAP, folder / "register.csv", resamples, is_ranked, cwd=self.work)
            theirs = float(loop.output.split()[-1]) * RESAMPLES / resamples
            work = f"{RESAMPLES} resamples of 200,000" + (", each ranked" if is_ranked else "")
            table_row(work, ours, f"{theirs:,.0f} s (scaled)", f"{theirs / ours.seconds:.1f}x faster")

    def five_files(self) -> None:
        files = [str(self._register(YEAR, seed) / "register.csv") for seed in range(1, 7)]
        for study in ("weighted", "keyed", "clustered"):
            content = yaml.safe_load((self._register(YEAR) / f"{study}.yaml").read_text())

            def run(count: int, out: Path, content: dict[str, Any] = content) -> Cost:
                content["records"]["files"] = files[:count]
                if "delivery" in content["records"]:  # each year numbers its deliveries afresh
                    content["records"]["delivery"] = ["mother", "delivery", "hospital"]
                (self.work / "years.yaml").write_text(yaml.safe_dump(content, sort_keys=False))
                return snakemake(f"study={self.work / 'years.yaml'}", out)

            one, five = run(1, self.fresh()), run(5, out := self.fresh())
            ratio = f"{five.seconds / one.seconds:.1f}x the time"
            table_row(f"20 million in five files, `{study}`", five, f"ours for one: {one}", ratio)
            if study == "weighted":
                sixth = run(6, out)
                table_row("A sixth file", sixth, "", f"{sixth.output.count('rule code_records')} file read")

    def fixed_width(self) -> None:
        ends = np.ravel(list(US_LAYOUT["positions"].values()))
        for path in self._us_year():
            theirs = measure(RSCRIPT, "-e", R_FIXED_WIDTH, path, *ends, cwd=self.work)
            ours = snakemake(f"data={path}", out := self.fresh())
            (results,) = out.glob("results/*")
            rows = pd.read_csv(results / "flow.csv")["records"][0]
            np.testing.assert_equal(rows, int(theirs.output.split()[-1]))
            reading = pd.read_csv(next(results.glob("logs/code_records.*.tsv")), sep="\t")["s"][0]
            result = (
                f"{theirs.seconds / ours.seconds:.1f}x; its reading, {reading:.1f} s, {theirs.seconds / reading:.1f}x"
            )
            table_row(f"A US fixed-width year, {path.suffix}", ours, theirs, result)

    def _beside_tuned_r(self, study: str) -> None:
        folder = self._register(YEAR)
        theirs = measure(RSCRIPT, PEERS / "tuned.R", folder, study, cwd=self.work)
        ours = median([snakemake(f"study={folder / study}.yaml", self.fresh()) for _ in range(REPEATS)])
        found = pd.read_csv(self.work / "out/results" / study / "coefficients.csv")
        for link, rows in found.groupby("link"):
            # The peer stops once its deviance has 8 digits, which settles an estimate to a hundredth of its error.
            expected = pd.read_csv(folder / f"{study}.{link}.csv")
            np.testing.assert_allclose(
                (rows["estimate"] - expected["Estimate"].to_numpy()) / rows["std_error"], 0, atol=0.01
            )
            np.testing.assert_allclose(rows["std_error"], expected["Std. Error"], rtol=1e-3)
        table_row(f"`{study}`", ours, theirs, f"{theirs.seconds / ours.seconds:.1f}x faster")

    def _run(self, folder: Path, keys: dict[str, Any]) -> Cost:
        content = yaml.safe_load((folder / "weighted.yaml").read_text()) | keys
        (folder / "wider.yaml").write_text(yaml.safe_dump(content, sort_keys=False))
        return snakemake(f"study={folder / 'wider.yaml'}", self.fresh())

    def _register(self, deliveries: int, seed: int = 1) -> Path:
        if not (folder := self.work / f"register_{deliveries}_{seed}").exists():
            measure(sys.executable, PEERS / "make_register.py", deliveries, folder, seed, cwd=self.work)
        return folder

    def _with_unlike_hospitals(self) -> Path:
        """The simulator's hospitals all have one rate, which is the easiest case for a random intercept."""
        plain, folder = self._register(YEAR), self.work / "unlike_hospitals"
        if not (folder / "weighted.yaml").exists():
            babies, random = pd.read_csv(plain / "register.csv"), np.random.default_rng(1)
            hospitals = babies["hospital"].unique()
            draw = np.exp(HOSPITAL_SPREAD * random.normal(size=len(hospitals)))
            referred = random.choice(hospitals, babies["delivery"].max() + 1, p=draw / draw.sum())[babies["delivery"]]
            babies["hospital"] = np.where(babies["plurality"] > 1, referred, babies["hospital"])
            folder.mkdir(exist_ok=True)
            babies.to_csv(folder / "register.csv", index=False)
            shutil.copy(plain / "weighted.yaml", folder)
        return folder

    def _us_year(self) -> list[Path]:
        plain, zipped = self.work / "us_year.txt", self.work / "us_year.zip"
        if not zipped.exists():
            with plain.open("wb") as file:
                for babies in pd.read_csv(self._register(YEAR) / "register.csv", chunksize=100_000):
                    file.write(_us_lines(babies))
            with zipfile.ZipFile(zipped, "w", zipfile.ZIP_DEFLATED, compresslevel=3) as archive:
                archive.write(plain, plain.name)
        return [plain, zipped]


def _us_lines(babies: pd.DataFrame) -> bytes:
    """Real lines of 2018, in which the fields that are read are replaced."""
    real = [
        line.ljust(1330)[:1330] + b"\r\n"
        for line in (PEERS.parent / "data/Nat2018_first_lines.txt").read_bytes().splitlines()
    ]
    random, size = np.random.default_rng(babies.index[0]), len(babies)
    lines = np.frombuffer(b"".join(real), np.uint8).reshape(len(real), -1)[random.integers(len(real), size=size)]
    order = np.where(babies["plurality"] > 1, babies.groupby("delivery").cumcount() + 1, 9)
    fields: dict[str, Any] = {
        "DOB_MM": 1 + babies["delivery"] % 12,
        "MAGER": babies["age"],
        "MRACEHISP": babies["race"].map({"white": 1, "black": 2, "asian": 4, "other": 6, "hispanic": 7}),
        "DMAR": 1 + (babies["married"] == "N"),
        "MEDUC": babies["schooling"].map({"primary": 2, "secondary": 3, "college": 4, "degree": 6})
        + babies["delivery"] % 2,
        "LBO_REC": (babies["parity"] + np.where(order == 9, 1, order)).clip(upper=8),
        "DMETH_REC": 1 + (random.random(size) < 0.3),
        "DPLURAL": babies["plurality"],
        "SETORDER_R": order,
        "COMBGEST": babies["weeks"],
        "DBWT": babies["grams"],
    }
    for name, values in fields.items():
        first, last = US_LAYOUT["positions"][name]
        lines[:, first - 1 : last] = np.asarray(values)[:, None] // 10 ** np.arange(last - first, -1, -1) % 10 + ord(
            "0"
        )
    return lines.tobytes()


if __name__ == "__main__":
    run_cases(National, __doc__)
