"""Every result table. What is not listed here cannot be written, and each is shared only by its own rule."""

from dataclasses import dataclass
from enum import Enum


class Sharing(Enum):
    """results/hiding.py has the function for each."""

    NEVER = "never"
    WHOLE = "whole"
    FLOW = "less small steps"
    MISSING = "less small counts"
    LEVELS = "less small levels"
    PAIRS = "less small pairs of levels"
    TESTS = "less variables with a hidden level"
    MOMENTS = "less numbers that stand for a hidden level"
    FIT = "less the events, if few"
    TERMS = "less terms that give a count away"
    CRUDE = "less terms and crude ratios that give a count away"
    MODELS = "less models that give a count away"
    FITTED = "unless the fit gives a count away"
    INFLUENCE = "less small counts, unless the fit gives one away"
    CONFUSION = "less rows with a small count, unless the fit gives one away"


@dataclass(frozen=True)
class ResultTable:
    keys: str  # the columns that tell its rows apart. Here and below, names are parted by spaces
    values: str
    sharing: Sharing
    unwritten: str = ""  # columns for the sharing rule alone

    @property
    def columns(self) -> list[str]:
        return f"{self.keys} {self.values}".split()


def _interval(name: str) -> str:
    return f"{name} {name}_low {name}_high"


_WALD = "estimate std_error statistic p_value conf_low conf_high"
_ODDS = f"{_WALD} {_interval('odds_ratio')}"
_TEST = "test statistic df df_denominator p_value"
_RATE = "events nonevents rate std_error conf_low conf_high"
_CHANCE = "probability conf_low conf_high"
_RANKING = ResultTable("link model", "aic delta weight parameters separated all_listed", Sharing.WHOLE)
_RISK_GROUPS = ResultTable("link predicted", f"{_RATE} residual band", Sharing.FITTED)
_MODIFICATION = ("odds_ratio", "risk_difference", "ratio_of_odds_ratios", "reri", "difference_of_differences")
PER_RECORD = "private/diagnostics"

# By the rule that writes them. Those under private/ go to the figures and the report, and get no CSV.
STEPS = {
    "describe_records": {
        "flow": ResultTable("step", "records", Sharing.FLOW, "unknown"),
        "missing": ResultTable("variable", "missing share", Sharing.MISSING),
        "rates": ResultTable("variable level", _RATE, Sharing.LEVELS),
        "two_way_rates": ResultTable("variable level by group", _RATE, Sharing.PAIRS),
        "association_tests": ResultTable("variable", _TEST, Sharing.TESTS),
        "characteristics": ResultTable("variable outcome", "mean sd q1 median q3", Sharing.MOMENTS),
        "private/notes": ResultTable("note", "", Sharing.WHOLE),
        "private/unused": ResultTable("variable level", "", Sharing.WHOLE),
        "private/boxes": ResultTable("variable event", "low q1 median q3 high outliers", Sharing.WHOLE),
        "private/pair_bins": ResultTable("across up", "across_names up_names column row size", Sharing.WHOLE),
    },
    "estimate_effects": {
        "models": ResultTable(
            "link",
            f"method n events df_residual deviance null_deviance aic bic {_interval('auc')} parameters patterns "
            "design_df separated df_test collapsed_errors dispersion pearson_dispersion deviance_p",
            Sharing.FIT,
            "smallest_cell",
        ),
        "coefficients": ResultTable("link term", f"{_ODDS} profile_low profile_high estimator", Sharing.TERMS),
        "term_tests": ResultTable("link term", _TEST, Sharing.WHOLE),
        "effects": ResultTable("link term within", f"variable level versus {_ODDS}", Sharing.TERMS),
        "slopes": ResultTable("link variable within", _ODDS, Sharing.NEVER),
        "odds_ratios": ResultTable(
            "term within",
            f"variable level versus {_ODDS} {_interval('crude_odds_ratio')} crude_p_value crude_method",
            Sharing.CRUDE,
        ),
        "effect_modification": ResultTable(
            "exposure level modifier stratum",
            f"versus {' '.join(map(_interval, _MODIFICATION))} ratio_p_value",
            Sharing.FITTED,
        ),
        "marginal_effects": ResultTable("link term", _WALD, Sharing.TERMS),
        "predictions": ResultTable("link variable value level group", f"by {_CHANCE}", Sharing.FITTED),
        "private/variables": ResultTable("link variable", "typical range levels knots", Sharing.WHOLE),
        "private/columns": ResultTable(
            "link variables parts", "estimate covariance aliases multiplier", Sharing.FITTED
        ),
    },
    "select_by_aic": {"selection": _RANKING, "selection_main": _RANKING},
    "diagnose": {
        "influence": ResultTable("link measure threshold", "largest records_beyond", Sharing.INFLUENCE),
        "fit_checks": ResultTable("link check", _TEST, Sharing.WHOLE),
        "calibration": _RISK_GROUPS,
        "binned_residuals": _RISK_GROUPS,
        "collinearity": ResultTable("link term", "gvif df error_inflation", Sharing.WHOLE),
        "spline_checks": ResultTable("link variable", _TEST, Sharing.WHOLE),
        "spline_curves": ResultTable("link variable value", f"straight {_CHANCE}", Sharing.FITTED),
        "private/diagnostic_points": ResultTable("link panel x y", "", Sharing.FITTED),
        PER_RECORD: ResultTable(
            "link row event",
            "records pattern linear_predictor pearson deviance std_pearson std_deviance jackknife leverage "
            "pattern_leverage cook dfbeta",  # a `dfbeta TERM` for each coefficient
            Sharing.NEVER,
        ),
    },
    "trace_roc": {
        "roc": ResultTable("link false_positive_rate sensitivity", "", Sharing.FITTED),
        "auc_tests": ResultTable("link other", _WALD, Sharing.WHOLE),
        "classification": ResultTable(
            "link rule",
            "threshold true_positive false_negative false_positive true_negative sensitivity specificity",
            Sharing.CONFUSION,
        ),
    },
    "compare_models": {
        "model_comparison": ResultTable(
            "model link term",
            f"{_ODDS} formula method n events aic auc",
            Sharing.MODELS,
            "parameters patterns smallest_cell",
        ),
    },
    "bootstrap": {
        "bootstrap_auc": ResultTable("link", "auc optimism corrected_auc conf_low conf_high replicates", Sharing.WHOLE),
        "bootstrap_selection": ResultTable("link model", "wins share", Sharing.WHOLE),
    },
    "impute": {
        "imputed_coefficients": ResultTable("link term", f"{_ODDS} df missing_information n method", Sharing.TERMS),
    },
    "audit_claims": {
        "audit": ResultTable(
            "check subject link where basis published", "computed verdict reason arithmetic", Sharing.WHOLE
        ),
    },
    "compare_sites": {
        "sites": ResultTable("link term site", _WALD, Sharing.WHOLE),
        "pooled": ResultTable("link term pooling", f"{_WALD} sites q q_p_value i_squared tau_squared", Sharing.WHOLE),
    },
}
REGISTRY = {name: table for tables in STEPS.values() for name, table in tables.items()}


def files_of(step: str) -> dict[str, str]:
    """The file, within a study's results, of each of the step's tables that has one."""
    files = {name: f"{name}.csv" for name in STEPS[step] if not name.startswith("private/")}
    if PER_RECORD in STEPS[step]:
        files[PER_RECORD] = f"{PER_RECORD}.parquet"
    return files
