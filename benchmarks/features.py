"""Time each file format and method through Snakemake, the command line and the API, at two sizes.

Usage: python benchmarks/features.py [NAME ...]
"""

import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyreadstat
import xlwt
import yaml
from timing import ROOT, Cost, measure, multibirth, paper_study, snakemake, table_row

USUAL = 6_000  # a busy hospital's year. Ten times it still fits an .xls sheet
DHS_COLUMNS = 1_200
LAYOUT = {"type": [1, 9], "age": [10, 12], "religion": [13, 25], "parity": [26, 28], "tribe": [29, 37]}


def _xls(table: pd.DataFrame, path: Path) -> None:
    book = xlwt.Workbook()
    sheet = book.add_sheet("births")
    for line, row in enumerate([list(table), *table.astype(object).fillna("").to_numpy()]):
        for column, value in enumerate(row):
            sheet.write(line, column, value)
    book.save(path)


def _fixed_width(table: pd.DataFrame, path: Path) -> None:
    cells = table.astype({"age": "Int64"}).astype("string").fillna("")
    padded = [cells[name].str.ljust(last - first + 1) for name, (first, last) in LAYOUT.items()]
    path.write_text("\n".join(padded[0].str.cat(padded[1:])))


WRITERS: dict[str, Callable[[pd.DataFrame, Path], object]] = {
    "csv": lambda table, path: table.to_csv(path, index=False),
    "csv.gz": lambda table, path: table.to_csv(path, index=False),
    "xlsx": lambda table, path: table.to_excel(path, index=False),
    "xls": _xls,
    "ods": lambda table, path: table.to_excel(path, index=False),
    "parquet": pd.DataFrame.to_parquet,
    "dta": pyreadstat.write_dta,
    "sav": pyreadstat.write_sav,
    "xpt": pyreadstat.write_xport,
    "txt": _fixed_width,
}
METHODS: dict[str, dict[str, Any]] = {
    "survey": {"survey": {"weights": "sampling_weight", "strata": "stratum", "psu": "psu"}},
    "cluster": {"cluster": "mother"},
    "matched": {"matched": "mother", "links": ["logit"]},
    "firth": {"method": "firth"},
    "splines": {"splines": {"age": 3}},
    "bootstrap": {"bootstrap": {}},
    "imputation": {"imputation": {}},
    "random intercept": {"random_intercept": "psu"},
    "twin study": {
        "twinning": {"over": "year"},
        "babies": {
            "sex": {"levels": ["M", "F"]},
            "outcomes": {"low_birth_weight": {"column": "grams", "below": 2500}},
            "adjust": "age + parity",
        },
    },
    "audit with records": {"claims": str(ROOT / "config/claims/paper.yaml")},
}


def register(rows: int) -> pd.DataFrame:
    random = np.random.default_rng(rows)
    age, psu = random.integers(16, 46, rows), random.integers(0, rows // 30, rows)
    christian, igbo_ora = random.random((2, rows)) < 0.5
    twins = random.logistic(size=rows) < 0.03 * age * christian + 0.8 * igbo_ora - 3.5
    columns = {
        "type": np.where(twins, "multiple", "single"),
        "age": np.where(random.random(rows) < 0.05, np.nan, age),
        "religion": np.where(christian, "Christianity", "Islam"),
        "parity": random.integers(0, 8, rows),
        "tribe": np.where(igbo_ora, "Igbo-Ora", "Ogbomoso"),
    }
    return pd.DataFrame(
        columns | {"mother": np.arange(rows) // 3, "psu": psu, "stratum": psu % 20, "sampling_weight": 1 + psu % 7}
    )


def babies_of(deliveries: pd.DataFrame) -> pd.DataFrame:
    random, born = np.random.default_rng(1), 1 + (deliveries["type"] == "multiple")
    dated = deliveries.assign(born=born, year=2000 + deliveries.index % 3 * 4 + deliveries["mother"] % 4)
    babies = dated.loc[dated.index.repeat(born)]
    grams = random.normal(4200 - 900 * babies["born"], 400).round()
    return babies.assign(sex=random.choice(["M", "F"], len(babies)), grams=grams)


def wide_dhs(rows: int, path: Path) -> None:
    """A birth recode as wide as a real one, of which a study reads a few columns."""
    babies, random = babies_of(register(rows)), np.random.default_rng(1)
    born = 1000 + 12 * (babies["year"] - 1983)
    columns = {"caseid": babies["mother"].astype(str), "b3": born, "b2": babies["year"], "bord": 1 + babies["parity"]}
    place = babies.groupby(level=0).cumcount()
    columns |= {
        "b0": (babies["born"] - 1) * (1 + place),
        "bord": columns["bord"] + place,
        "b4": 1 + (babies["sex"] == "F"),
    }
    columns |= {"v011": born - 12 * babies["age"].fillna(28), "v025": 1 + babies["psu"] % 2, "m19": babies["grams"]}
    columns |= {"v005": 10**6 * babies["sampling_weight"], "v021": babies["psu"], "v022": babies["stratum"]}
    others = pd.DataFrame(random.integers(0, 9, (len(babies), DHS_COLUMNS), np.int8)).add_prefix("s")
    pd.DataFrame(columns).reset_index(drop=True).join(others).to_stata(path, write_index=False)


def _api(call: str, folder: Path) -> Cost:
    return measure(sys.executable, "-c", f"import multibirth; multibirth.{call}", cwd=folder)


def time_feature(name: str, rows: int, folder: Path) -> list[Cost | None]:
    """Through Snakemake, the command line and the API."""
    if name == "wide Stata":
        wide_dhs(rows, records := folder / "ward.dta")
        return [
            snakemake(f"data={records}", folder / "a"),
            multibirth("run", records, cwd=folder / "b"),
            _api("analyse('ward.dta')", folder),
        ]
    ending = name if name in WRITERS else "csv"
    table = babies_of(register(rows)) if name == "twin study" else register(rows)
    if name == "separated":  # a hundredth of the rows, among whom no mother in Ogbomoso has twins
        table = table[: rows // 100].assign(
            type=lambda own: np.where((own["tribe"] == "Igbo-Ora") & (own.index % 3 == 0), "multiple", "single")
        )
    WRITERS[ending](table, records := folder / f"ward.{ending}")
    content = paper_study([{"path": records.name, "layout": LAYOUT} if name == "txt" else records.name])
    if name == "twin study":
        content["records"] |= {"row": "baby", "delivery": ["mother", "year"], "mother": "mother"}
        content["variables"]["year"] = {}
    (study := folder / "ward.yaml").write_text(yaml.safe_dump(content | METHODS.get(name, {})))
    if name == "init":
        return [None, multibirth("init", records, cwd=folder / "a"), _api(f"init({str(records)!r})", folder / "b")]
    if name == "verify":
        multibirth("run", study, cwd=folder)
        return [None, multibirth("verify", ".", cwd=folder), _api("verify('.')", folder)]
    if name == "audit":
        lines = (
            f"x{n},{np.exp(n / 500):.2f} ({np.exp(n / 500 - 0.5):.2f}-{np.exp(n / 500 + 0.5):.2f})"
            for n in range(rows // 300)
        )
        (folder / "table.csv").write_text("\n".join(["Variable,OR (95% CI)", *lines]))
        return [None, multibirth("audit", "table.csv", cwd=folder), _api("audit_file('table.csv')", folder)]
    exports = name == "exports"
    return [
        snakemake(f"study={study}", folder / "a", "exports" if exports else "all"),
        multibirth("run", study, *(["--exports"] if exports else []), cwd=folder / "b"),
        _api("run('ward.yaml', exports=True)" if exports else "analyse('ward.yaml')", folder),
    ]


def main() -> None:
    table_row("Feature", "Snakemake", "Command line", "API", "Peak MB")
    for name in sys.argv[1:] or [*WRITERS, "wide Stata", *METHODS, "separated", "exports", "init", "audit", "verify"]:
        sizes = []
        for rows in (USUAL, 10 * USUAL):
            with tempfile.TemporaryDirectory() as folder:
                sizes.append(time_feature(name, rows, Path(folder)))
        cells = [f"{a.seconds:.1f} / {b.seconds:.1f}" if a and b else "" for a, b in zip(*sizes, strict=True)]
        table_row(name, *cells, f"{max(cost.megabytes for cost in sizes[-1] if cost):.0f}")


if __name__ == "__main__":
    main()
