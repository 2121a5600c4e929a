"""The short cuts that only many patterns take, against the long way round on the records themselves."""

import gc
import weakref

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from scipy.sparse import csr_array

import multibirth
from multibirth import parallel
from multibirth.arrays import MANY_ROWS
from multibirth.models import mixed
from multibirth.models.large_groups import LargeGroups, Tallies
from multibirth.models.links import LOGIT
from multibirth.models.sample import Sample
from multibirth.models.units import SamplingUnits
from multibirth.numbering import Numbering, group_rows
from multibirth.selection import bootstrap
from registers import analyse_plain, command, snakemake, write_plain_study

MODEL = "age + bmi + town"
LINKS = {"logit": sm.families.links.Logit(), "probit": sm.families.links.Probit()}


def register(rows, seed=1, spread=0.0):
    random = np.random.default_rng(seed)
    site = random.choice(60, rows, p=random.dirichlet(np.ones(60)))
    effect = spread * random.normal(size=60)
    table = pd.DataFrame({"age": random.normal(28 + 3 * effect[site], 6).round(), "site": site})
    table["bmi"] = random.normal(26, 4, rows).round(3)
    table["town"] = random.choice(list("abc"), rows, p=[0.6, 0.397, 0.003])
    eta = -3 + 0.05 * table["age"] + 0.01 * table["bmi"] + 0.3 * (table["town"] == "b") + effect[site]
    return table.assign(y=(random.logistic(size=rows) < eta) * 1, mother=random.integers(rows * 3 // 4, size=rows))


def glm(table, formula, link, **options):
    return smf.glm(f"y ~ {formula}", table, family=sm.families.Binomial(LINKS[link]), **options)


@pytest.fixture(scope="module")
def large(tmp_path_factory):
    table = register(240_000)
    tables = analyse_plain(tmp_path_factory.mktemp("large"), table, MODEL)
    assert tables["models"]["patterns"][0] > 4 * parallel.BLOCK
    return table, tables


@pytest.mark.parametrize("link", LINKS)
def test_estimates_and_the_aic_of_merged_patterns_are_those_of_the_records(large, link):
    table, tables = large
    expected, found = glm(table, MODEL, link).fit(tol=1e-12), tables["coefficients"].query("link == @link")
    order = ["Intercept", "age", "bmi", "town[T.b]", "town[T.c]"]
    np.testing.assert_allclose(found["estimate"], expected.params[order], rtol=1e-6)
    np.testing.assert_allclose(found["std_error"], expected.bse[order], rtol=1e-6)
    ranked = tables["selection"].query("link == @link").set_index("model")["aic"]
    for model in ("age + town", "bmi", "town"):
        assert ranked[model] == pytest.approx(glm(table, model, link).fit(tol=1e-12).aic, abs=1e-5)


@pytest.mark.parametrize(("link", "term"), [("logit", "age"), ("probit", "town=b"), ("logit", "town=c")])
def test_a_profile_limit_is_where_the_deviance_has_risen_by_the_critical_value(large, link, term):
    table, tables = large
    table = table.assign(b=(table["town"] == "b") * 1, c=(table["town"] == "c") * 1)
    held = term.removeprefix("town=")
    others = " + ".join(name for name in ("age", "bmi", "b", "c") if name != held)
    (row,) = tables["coefficients"].query("link == @link and term == @term").itertuples()
    lowest = tables["models"].set_index("link")["deviance"][link]
    for limit in (row.profile_low, row.profile_high):
        rise = glm(table, others, link, offset=limit * table[held]).fit(tol=1e-12).deviance - lowest
        assert rise == pytest.approx(3.8414588, abs=3e-5)


def test_marginal_effects_average_over_every_record(large):
    table, tables = large
    fit, found = glm(table, MODEL, "probit").fit(tol=1e-12), tables["marginal_effects"].query("link == 'probit'")
    risk = {town: fit.predict(table.assign(town=town)).mean() for town in "abc"}
    slope = (fit.predict(table.assign(age=table["age"] + 1e-3)) - fit.predict(table)).mean() / 1e-3
    np.testing.assert_allclose(found["estimate"].iloc[[2, 3]], [risk["b"] - risk["a"], risk["c"] - risk["a"]], 1e-6)
    assert found["estimate"].iloc[0] == pytest.approx(slope, rel=1e-4)


@pytest.mark.parametrize("name", ["age", "bmi"])
def test_each_spline_check_has_the_spare_columns_to_itself(large, name):
    table, tables = large
    first, second, third, last = np.quantile(table[name], [0.05, 0.35, 0.65, 0.95])
    curve = f"cr({name}, knots=[{second}, {third}], lower_bound={first}, upper_bound={last}, constraints='center')"
    straight, curved = (glm(table, each, "logit").fit(tol=1e-12) for each in (MODEL, MODEL.replace(name, curve)))
    (found,) = tables["spline_checks"].query("variable == @name")["statistic"]
    assert found == pytest.approx(straight.deviance - curved.deviance, abs=1e-4)


@pytest.mark.parametrize(("name", "groups"), [("calibration", 10), ("binned_residuals", 40)])
def test_groups_of_risk_are_the_records_own_quantiles(large, name, groups):
    table, tables = large
    table = table.assign(chance=glm(table, MODEL, "probit").fit(tol=1e-12).predict(table))
    expected = table.groupby(pd.qcut(table["chance"], groups)).agg({"y": "sum", "chance": "mean"})
    found = tables[name].query("link == 'probit'")
    np.testing.assert_array_equal(found["events"], expected["y"])
    np.testing.assert_allclose(found["predicted"], expected["chance"], rtol=1e-5)


def test_the_quantile_plot_keeps_its_ends_and_leaves_no_gap(large):
    _, tables = large
    every = tables["private/diagnostics"].query("link == 'logit'")["std_deviance"].to_numpy()
    drawn = np.sort(tables["private/diagnostic_points"].query("link == 'logit' and panel == 'quantiles'")["y"])
    assert len(every) > MANY_ROWS and (drawn[0], drawn[-1]) == (np.float32(every.min()), np.float32(every.max()))
    assert np.abs(every[::50, None] - drawn).min(axis=1).max() < np.ptp(every) / 75


def test_errors_over_many_mothers_are_the_sandwichs_and_a_ratios(tmp_path):
    table = register(120_000, seed=2).query("town != 'c'")
    tables = analyse_plain(tmp_path, table, MODEL, cluster="mother", links=["logit"], selection=False)
    mothers = table["mother"].nunique()
    assert mothers > 2 * parallel.BLOCK
    options = {"groups": table["mother"], "use_correction": False}
    expected = glm(table, MODEL, "logit").fit(tol=1e-12, cov_type="cluster", cov_kwds=options)
    inflated = expected.bse[["Intercept", "age", "bmi", "town[T.b]"]] * np.sqrt(mothers / (mothers - 1))
    np.testing.assert_allclose(tables["coefficients"]["std_error"], inflated, rtol=1e-6)

    def error(among):
        totals = (among["y"] - among["y"].mean()).groupby(among["mother"]).sum()
        return np.sqrt(totals @ totals * mothers / (mothers - 1)) / len(among)

    rates = tables["rates"].set_index(["variable", "level"])["std_error"]
    assert rates["town", "b"] == pytest.approx(error(table.query("town == 'b'")), rel=1e-9)
    assert rates["age", "25–29"] == pytest.approx(error(table.query("25 <= age < 30")), rel=1e-9)
    risk = expected.predict(table)
    lowest = table[risk.round(12) < risk.round(12).quantile(0.1) + 1e-12]
    assert tables["calibration"]["std_error"][0] == pytest.approx(error(lowest), rel=1e-3)


def test_a_cluster_may_have_more_like_records_than_a_byte_counts(tmp_path):
    table = register(40_000).assign(older=lambda own: (own["age"] > 28) * 1)
    found = analyse_plain(tmp_path, table, "older", cluster="site", links=["logit"])["coefficients"]["std_error"]
    options = {"groups": table["site"], "use_correction": False}
    expected = glm(table, "older", "logit").fit(tol=1e-12, cov_type="cluster", cov_kwds=options).bse
    sites = table["site"].nunique()
    np.testing.assert_allclose(found, expected * np.sqrt(sites / (sites - 1)), rtol=1e-6)


def test_a_clusters_few_records_in_each_cell_may_add_up_to_more_than_a_byte_counts(tmp_path):
    table = register(12_000).query("town != 'c'")
    found = analyse_plain(tmp_path, table, "bmi", cluster="site", links=["logit"])["rates"]["std_error"][0]
    totals, sites = (table["y"] - table["y"].mean()).groupby(table["site"]).sum(), table["site"].nunique()
    assert table["site"].value_counts().max() > 256
    # The correction for few clusters adds a little.
    assert found == pytest.approx(np.sqrt(totals @ totals * sites / (sites - 1)) / len(table), rel=0.05)


@pytest.mark.parametrize("spread", [0, 0.5])
def test_large_groups_give_what_the_quadrature_of_every_cell_does(tmp_path, monkeypatch, spread):
    table, made, rows = register(26_000, seed=3, spread=spread).query("town != 'c'"), [], []
    table["site"] = "s" + table["site"].astype(str)
    study = write_plain_study(tmp_path, table, MODEL + " + site", random_intercept="site", links=["probit"])
    study.write_text(study.read_text().replace(" + site", ""))
    monkeypatch.setattr(LargeGroups, "shape_at", lambda *all, usual=LargeGroups.shape_at: made.append(1) or usual(*all))
    monkeypatch.setattr(Sample, "_tallies", lambda *all, usual=Sample._tallies: rows.append(all[-1]) or usual(*all))
    found = multibirth.analyse(study)
    assert made and table["age"].nunique() * 2 >= min(size for size in rows if size > 60)  # merged, without the bmi
    made.clear()
    monkeypatch.setattr(mixed, "FEWEST_CELLS", np.inf)
    expected = multibirth.analyse(study)
    assert not made
    for name, columns, tolerance in [
        ("coefficients", ["estimate", "std_error"], {"rtol": 5e-4, "atol": 1e-6}),
        ("selection", ["aic"], {"rtol": 0, "atol": 1e-3}),
        ("random_intercept", ["variance", "variance_low", "variance_high"], {"rtol": 2e-3, "atol": 1e-6}),
        ("group_estimates", ["estimate", "std_error"], {"rtol": 2e-3, "atol": 1e-5}),
    ]:
        np.testing.assert_allclose(found[name][columns], expected[name][columns], **tolerance, err_msg=name)


@pytest.mark.parametrize("spread", [0.15, 0.5])
def test_the_climb_for_large_groups_starts_near_its_end(tmp_path, monkeypatch, spread):
    table, starts, usual = register(26_000, seed=3, spread=spread), [], LargeGroups.rough_spread
    table["site"] = "s" + table["site"].astype(str)
    keys = {"random_intercept": "site", "links": ["probit"], "selection": False}
    study = write_plain_study(tmp_path, table, "age + bmi + site", **keys)
    study.write_text(study.read_text().replace(" + site", ""))
    monkeypatch.setattr(LargeGroups, "rough_spread", lambda *all: starts.append(usual(*all)) or starts[-1])
    variance = multibirth.analyse(study)["random_intercept"]["variance"][0]
    assert starts[0] == pytest.approx(np.sqrt(variance), rel=0.2)


def test_the_likelihood_of_large_groups_at_a_wide_spread_is_the_same_after_a_narrow_one():
    random = np.random.default_rng(1)
    x = np.column_stack([np.ones(200), np.linspace(-2, 2, 200)])
    tallies = tuple(Tallies.in_blocks(csr_array(random.poisson(mean, (200, 5)) * 1.0)) for mean in (0.3, 1))
    fresh, used = (LargeGroups(x, [0, 1], tallies, LOGIT) for _ in range(2))
    used.at_modes(np.array([-7, 1, 0.01]))
    wide = np.array([-7, 1, 3])
    np.testing.assert_allclose(used.at_modes(wide)[0], fresh.at_modes(wide)[0], rtol=1e-8)


def test_two_steps_give_a_large_resample_the_area_of_its_own_maximum(tmp_path, monkeypatch):
    table, keys = register(60_000).query("town != 'c'"), {"bootstrap": {"replicates": 20}, "selection": False}
    taken, usual = [], bootstrap._near_enough
    monkeypatch.setattr(bootstrap, "_near_enough", lambda *all: taken.append(usual(*all)) or taken[-1])
    found = analyse_plain(tmp_path, table, MODEL, **keys)["bootstrap_auc"]
    assert sum(map(bool, taken)) > 30
    monkeypatch.setattr(bootstrap, "_near_enough", lambda *_: None)
    expected = analyse_plain(tmp_path, table, MODEL, **keys)["bootstrap_auc"]
    np.testing.assert_allclose(found["optimism"], expected["optimism"], atol=2e-7)


def test_no_file_depends_on_the_number_of_cores_or_on_the_command(tmp_path, monkeypatch):
    study = write_plain_study(tmp_path, register(80_000), MODEL, cluster="mother", bootstrap={"replicates": 20})
    one, several = tmp_path / "one", tmp_path / "several"
    assert command("multibirth", "run", study, "--out", one, "--cores", "1", cwd=tmp_path).returncode == 0
    several.mkdir()
    monkeypatch.delenv("OPENBLAS_NUM_THREADS")
    assert snakemake("--config", f"study={study}", cwd=several).returncode == 0
    files = [*one.glob("results/*/*.csv"), *one.glob("results/*/private/*.parquet"), *one.glob("reports/*.html")]
    differing = [path.name for path in files if path.read_bytes() != (several / path.relative_to(one)).read_bytes()]
    assert len(files) > 30 and differing == []
    # Its methods credit no library with a fit that it did not make.
    assert "Seabold" not in next(one.glob("reports/*.html")).read_text()


@pytest.mark.parametrize("seed", range(4))
def test_rows_are_grouped_as_pandas_groups_them(seed):
    random = np.random.default_rng(seed)
    size, most = MANY_ROWS + 5000, int(10 ** (1 + seed))
    table = pd.DataFrame({"a": random.integers(most, size=size), "b": random.choice([0.5, np.nan, -3], size)})
    table["c"] = random.integers(most, size=size).astype(np.int16)
    group, first = group_rows(table[name].to_numpy() for name in table)
    np.testing.assert_array_equal(group, table.groupby(list(table), sort=False, dropna=False).ngroup())
    np.testing.assert_array_equal(first, np.flatnonzero(~table.duplicated()))


@pytest.mark.parametrize("seed", range(5))
def test_hashes_that_arrive_in_pieces_are_numbered_as_pandas_numbers_them_at_once(seed):
    random = np.random.default_rng(seed)
    hashes = pd.util.hash_array(random.integers(10 ** (1 + seed), size=200_000))
    # Some want the same slot as another, and some are the 0 that unused places hold.
    hashes[::7] ^= np.uint64(1 << 50)
    hashes[5::1000] = 0
    numbering, pieces = Numbering(), np.split(hashes, np.sort(random.integers(100_000, size=12)))
    expected, distinct = pd.factorize(hashes)
    np.testing.assert_array_equal(np.concatenate([numbering(piece) for piece in pieces]), expected)
    assert len(numbering) == len(distinct)


def test_a_ranked_resample_is_freed_without_the_garbage_collector(tmp_path, monkeypatch):
    made = []

    def watched(resample, *others, usual=bootstrap.replicate):
        made.append(weakref.ref(resample.patterns))
        return usual(resample, *others)

    monkeypatch.setattr(bootstrap, "replicate", watched)
    gc.disable()
    try:
        analyse_plain(tmp_path, register(6000), MODEL, links=["logit"], bootstrap={"replicates": 20})
        assert len(made) == 20 and not any(each() for each in made)
    finally:
        gc.enable()


def test_work_shared_among_cores_keeps_its_order_may_nest_and_passes_on_a_fault():
    assert parallel.side_by_side(lambda n: sum(parallel.side_by_side(abs, range(n))), range(40)) == [
        n * (n - 1) // 2 for n in range(40)
    ]
    for at_fault in (0, 1, 39):
        with pytest.raises(ZeroDivisionError):
            parallel.side_by_side(lambda n, at=at_fault: 1 / (n - at), range(40))


@pytest.mark.parametrize("values", [127, 128, 129])
def test_a_number_is_checked_for_a_curve_however_many_bytes_its_codes_take(tmp_path, values):
    table = register(3000).assign(bmi=np.arange(3000) % values)
    assert list(analyse_plain(tmp_path, table[["y", "bmi"]], "bmi")["spline_checks"]["variable"]) == ["bmi"]


def test_firths_limits_in_a_large_separated_sample_are_those_found_by_bracketing(tmp_path, monkeypatch):
    table = register(36_000).query("town != 'c' or y == 0")[["y", "age", "bmi", "town"]]
    keys, columns = {"links": ["logit"], "selection": False}, ["conf_low", "conf_high", "statistic"]
    found = analyse_plain(tmp_path, table, MODEL, **keys)
    assert found["models"]["method"][0] == "firth" and found["models"]["patterns"][0] > parallel.BLOCK
    monkeypatch.setattr(Sample, "is_large", False)
    expected = analyse_plain(tmp_path, table, MODEL, **keys)
    np.testing.assert_allclose(found["coefficients"][columns], expected["coefficients"][columns], rtol=1e-5)


def test_units_with_none_of_a_groups_records_still_count_in_their_strata():
    random, count = np.random.default_rng(5), 40_000
    stratum, unit = np.arange(count) % 3, random.integers(count, size=60_000)
    cell = 3 * random.integers(10, size=len(unit)) + stratum[unit]
    members = csr_array((np.ones(len(unit)), (unit, cell)), (count, 30))
    chosen, influence = np.arange(6), random.normal(size=6)
    totals = pd.Series(members[:, chosen] @ influence).groupby(stratum)
    found = SamplingUnits(members, np.ones(count), stratum).among(chosen).variance(influence[:, None])
    assert found[0, 0] == pytest.approx((totals.var() * totals.size()).sum(), rel=1e-10)
