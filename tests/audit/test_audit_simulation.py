import runpy

import numpy as np
import pytest
import statsmodels.genmod.families as families
from statsmodels.genmod.generalized_linear_model import GLM

from shared_material import ROOT

simulation = runpy.run_path(str(ROOT / "benchmarks/audit_simulation.py"))


def test_honest_tables_are_not_accused_and_planted_errors_are_flagged():
    tally = simulation["simulate"](tables=150, seed=7)
    assert tally.accused == 0
    assert tally.doubted <= 0.05 * tally.tables
    assert len(+tally.constrained) == 5
    assert tally.caught.total() >= 0.95 * tally.constrained.total() > 400


def test_the_simulation_never_calls_an_honest_row_unattainable():
    for random in np.random.default_rng(8).spawn(40):
        paper, style, df = simulation["honest_table"](random)
        assert all(simulation["is_attainable"](row, style, df) for row in paper["models"][0]["terms"].values())


@pytest.mark.parametrize("link", [families.links.Logit(), families.links.Probit()], ids=["logit", "probit"])
def test_the_simulations_fits_and_profile_limits_are_real(link):
    drawn = simulation["draw_data"](np.random.default_rng(9))
    data = simulation["Data"](drawn.x, drawn.y, type(link).__name__.lower())
    fit, family = data.fit(), families.Binomial(link)
    expected = GLM(data.y, data.x, family).fit(tol=1e-12)
    assert fit.estimates == pytest.approx(expected.params, rel=1e-4)
    assert fit.errors == pytest.approx(expected.bse, rel=1e-4)
    held = GLM(data.y, data.x[:, 1:], family, offset=data.x[:, 0] * data.profile_limit(fit, 0, 1)).fit()
    assert held.deviance - expected.deviance == pytest.approx(3.8415, abs=1e-3)
