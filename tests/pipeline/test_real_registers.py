import numpy as np
import pandas as pd
import pytest

from registers import snakemake
from shared_material import SHARED, needs_shared

STUDIES = ["territories", "parish", "dhs", "mtcars", "dhs_survey", "parish_clustered", "endometrial", "infert"]


@needs_shared
@pytest.mark.parametrize("name", STUDIES)
def test_snakemake_gives_rs_tables(name, tmp_path):
    run = snakemake("--config", f"study={SHARED / 'data' / name}.yaml", cwd=tmp_path)
    assert run.returncode == 0, run.stderr
    # R's survey probit stops about 3e-8 short of its optimum. test_methods_equal_r.py holds a settled one to 1e-9.
    absolute = 3e-8 if name == "dhs_survey" else 1e-9
    for path in set((SHARED / "reference" / name).glob("*.csv")) - {
        SHARED / "reference/infert/unmatched_diagnostics.csv"
    }:
        expected, found = pd.read_csv(path), pd.read_csv(tmp_path / "results" / name / path.name)
        keys = [key for key in ("link", "term", "model") if key in expected]
        expected, found = expected.set_index(keys).sort_index(), found.set_index(keys).sort_index()
        assert found.index.equals(expected.index)
        np.testing.assert_allclose(found[expected.columns], expected, rtol=1e-6, atol=absolute, err_msg=path.name)
    flow, models = (pd.read_csv(tmp_path / "results" / name / f"{table}.csv") for table in ("flow", "models"))
    rows = len(pd.read_csv(SHARED / "data" / f"{name.partition('_')[0]}.csv"))
    assert (flow["records"].iloc[0], flow["records"].iloc[-1]) == (rows, models["n"][0])
    assert (tmp_path / "reports" / f"{name}.html").stat().st_size < 3_000_000
