"""Every result table. What is not listed here cannot be written, and each is shared only by its own rule."""

from dataclasses import dataclass
from enum import Enum


class Sharing(Enum):
    """results/hiding/rules.py has the function for each."""

    NEVER = "never"
    EXACT = "in the exact copy only"
    WHOLE = "whole"
    NAMED = "without a rare level's name"
    BABIES = "rounded, where the triplets are few"
    FLOW = "with small steps rounded"
    MISSING = "less small counts"
    LEVELS = "less small rows, and rows that cover for them"
    PAIRS = "less levels with a small pair"
    TESTS = "less variables with a hidden row"
    MOMENTS = "less small groups, and variables with a hidden row"
    BINS = "less the outcome against a variable with a hidden row"
    SIZES = "less the split of twins from triplets, where either is small"
    TRIPLETS = "unless the triplets are few"
    COARSE = "rounded, unless one outcome is small"
    OVERALL = "unless one outcome is small"
    BY_LEVEL = "less the levels that the rates hide"
    TREND = "unless one outcome is rare or a period is hidden"
    CHANGE = "unless the first or the last period is hidden"
    RISKS = "less outcomes with a small count, and rounded where a few babies are unknown"
    PAIRS_OF_TWINS = "less variables with a small count, and rounded where the triplets are few"
    RECURRENCE = "unless a count is small"
    FIT = "less deviances that tell of a few records, and rounded where few are incomplete"
    TERMS = "less coefficients that tell of a few records"
    EFFECTS = "less effects that tell of a few records"
    CRUDE = "less effects and crude ratios that tell of a few records"
    AVERAGED = "less means of a hidden effect"
    IMPUTED = "less coefficients that are hidden for the complete cases"
    WHOLE_TERMS = "less terms with a hidden coefficient"
    RANKING = "less models that tell of a few records, and ranked again"
    WINNERS = "less models that tell of a few records"
    MODELS = "as the main model's, with counts rounded where they differ little"
    FITTED = "unless the model gives counts back"
    PREDICTED = "less rows that tell of a few records"
    CURVES = "unless one outcome is rare"
    SHAPES = "less curves that tell of a few records, and unless one outcome is rare"
    GROUPED = "as larger groups, with rounded counts"
    GROUPED_ROC = "as a line through those groups"
    INFLUENCE = "with rounded counts, and no largest value"
    CONFUSION = "with rounded counts, unless one outcome is rare"
    AUDIT = "less comparisons with what is hidden"


@dataclass(frozen=True)
class ResultTable:
    keys: str  # the columns that tell its rows apart. Here and below, names are parted by spaces
    values: str
    sharing: Sharing
    unwritten: str = ""  # columns for the report, which the CSV lacks
    for_rule: str = ""  # columns for the sharing rule alone

    @property
    def columns(self) -> list[str]:
        return f"{self.keys} {self.values}".split()

    @property
    def every_column(self) -> list[str]:
        return [*self.columns, *self.unwritten.split(), *self.for_rule.split()]


def _interval(name: str) -> str:
    return f"{name} {name}_low {name}_high"


_WALD = "estimate std_error statistic p_value conf_low conf_high"
_CORRECTED = f"{_WALD} std_error_corrected df"
_ODDS = f"{_CORRECTED} {_interval('odds_ratio')}"
_TEST = "test statistic df df_denominator p_value"
_RATE = "events nonevents rate std_error conf_low conf_high"
_ZYGOSITY = (
    "opposite_sex two_boys two_girls dizygotic_rate dizygotic_low dizygotic_high monozygotic_rate monozygotic_low "
    "monozygotic_high"
)
_RATIOS = f"{_ODDS} {_interval('risk_ratio')}"
_CHANCE = "probability conf_low conf_high"
_RANKING = ResultTable("link model", "aic delta weight parameters separated all_listed", Sharing.RANKING, "is_best")
_RISK_GROUPS = ResultTable("link predicted", f"{_RATE} residual band", Sharing.GROUPED)
_THIN = "thin"  # whether a few records settle the row by themselves
_EFFECTS = ResultTable("link term level within", f"variable versus {_RATIOS}", Sharing.EFFECTS, for_rule=_THIN)
_MODEL = "thin_terms smallest_cell"
_MODIFICATION = ("odds_ratio", "risk_difference", "ratio_of_odds_ratios", "reri", "difference_of_differences")
CONFUSION = ["true_positive", "false_negative", "false_positive", "true_negative"]
PER_RECORD = "private/diagnostics"

# By the rule that writes them. Those under private/ go to the figures and the report, and get no CSV.
# One that is keyed by `hide_below` has rows of its own for each copy of the report.
STEPS = {
    "describe_records": {
        "flow": ResultTable("step", "records", Sharing.FLOW, "removed", "counted_at"),
        "missing": ResultTable("variable", "missing share", Sharing.MISSING, for_rule="flow_step"),
        "rates": ResultTable("variable level", _RATE, Sharing.LEVELS, "total with_unknown"),
        "plurality": ResultTable(
            "variable level",
            f"deliveries babies singleton twin higher {_interval('rate')} {_interval('baby_rate')}",
            Sharing.NEVER,
        ),
        "plurality_rates": ResultTable(
            "variable level plurality",
            f"deliveries babies {_interval('rate')} {_interval('baby_rate')} one_in",
            Sharing.SIZES,
        ),
        "hellin": ResultTable("observed", f"expected {_interval('ratio')}", Sharing.TRIPLETS),
        "two_way_rates": ResultTable("variable level by group", _RATE, Sharing.PAIRS),
        "association_tests": ResultTable("variable", _TEST, Sharing.TESTS),
        "characteristics": ResultTable("variable outcome", "mean sd q1 median q3", Sharing.MOMENTS),
        "private/babies": ResultTable("babies", "is_least", Sharing.BABIES, for_rule="beyond_twins"),
        "private/rates_to_share": ResultTable(
            "variable level", f"{_RATE} total with_unknown complete_events complete_nonevents", Sharing.NEVER
        ),
        "private/references": ResultTable("variable", "level", Sharing.NAMED),
        "private/standard_rate": ResultTable("standardised", "std_error conf_low conf_high", Sharing.COARSE),
        "private/scales": ResultTable("variable", "spread years_a_unit", Sharing.FITTED),
        "private/averaged": ResultTable("variable", "", Sharing.WHOLE),
        "private/notes": ResultTable("note", "", Sharing.WHOLE),
        "private/unused": ResultTable("variable level", "", Sharing.NAMED),
        "private/boxes": ResultTable("variable event hide_below", "low q1 median q3 high outliers", Sharing.MOMENTS),
        "private/pair_bins": ResultTable("across up hide_below", "across_names up_names column row size", Sharing.BINS),
        "private/countable": ResultTable("variable", "", Sharing.NEVER),
        "private/overlaps": ResultTable("rows", "is_part least_outcome least_total", Sharing.NEVER),
    },
    "compare_rates": {
        "standardised_rates": ResultTable(
            "variable level", "crude standardised std_error conf_low conf_high", Sharing.BY_LEVEL
        ),
        "trend": ResultTable(
            "variable", f"per {_interval('ratio')} {_interval('adjusted_ratio')} p_value", Sharing.TREND
        ),
        "decomposition": ResultTable(
            "variable",
            f"first last {' '.join(map(_interval, ('change', 'from_composition', 'from_rates')))}",
            Sharing.CHANGE,
        ),
        "private/funnel": ResultTable("variable level", "size rate outlying", Sharing.BY_LEVEL),
        "private/funnel_limits": ResultTable(
            "size", "centre inner_low inner_high outer_low outer_high", Sharing.OVERALL
        ),
    },
    "follow_babies": {
        "baby_outcomes": ResultTable(
            "outcome plurality",
            f"babies events {_interval('risk')} {_interval('risk_ratio')} p_value adjusted_risk_ratio adjusted_low "
            f"adjusted_high adjusted_p_value {_interval('odds_ratio')} {_interval('adjusted_odds_ratio')} "
            f"{_interval('share_of_cases')} share_of_babies",
            Sharing.RISKS,
        ),
        "baby_risks": ResultTable("outcome plurality", f"babies events {_interval('risk')}", Sharing.RISKS),
        "zygosity": ResultTable("same_sex", _ZYGOSITY, Sharing.PAIRS_OF_TWINS),
        "zygosity_by_level": ResultTable("variable level", f"same_sex {_ZYGOSITY}", Sharing.PAIRS_OF_TWINS),
    },
    "follow_mothers": {
        "recurrence": ResultTable("earlier", f"{_RATE} {_interval('risk_ratio')} p_value", Sharing.RECURRENCE),
    },
    "estimate_groups": {
        "random_intercept": ResultTable(
            "link", f"{_interval('variance')} {_interval('median_odds_ratio')} groups p_value", Sharing.FITTED
        ),
        "group_estimates": ResultTable(
            "link variable level", f"estimate std_error conf_low conf_high {_interval('odds_ratio')}", Sharing.BY_LEVEL
        ),
    },
    "estimate_effects": {
        "models": ResultTable(
            "link",
            f"method n events df_residual deviance null_deviance aic bic {_interval('auc')} {_interval('auc_new')} "
            "parameters patterns design_df separated df_test collapsed_errors dispersion pearson_dispersion deviance_p",
            Sharing.FIT,
            unwritten="formula by_statsmodels",
            for_rule=_MODEL,
        ),
        "coefficients": ResultTable(
            "link term", f"{_RATIOS} profile_low profile_high estimator", Sharing.TERMS, for_rule=_THIN
        ),
        "term_tests": ResultTable("link term", _TEST, Sharing.WHOLE_TERMS),
        "effects": _EFFECTS,
        "effects_at_ends": _EFFECTS,
        "curve_shapes": ResultTable(
            "link variable group start",
            "by end start_chance end_chance estimate p_value",
            Sharing.SHAPES,
            for_rule=_THIN,
        ),
        "slopes": ResultTable("link variable within", _RATIOS, Sharing.NEVER),
        "odds_ratios": ResultTable(
            "term level within",
            f"variable versus {_ODDS} {_interval('crude_odds_ratio')} crude_p_value crude_method",
            Sharing.CRUDE,
            for_rule=f"{_THIN} crude_{_THIN}",
        ),
        "effect_modification": ResultTable(
            "exposure level modifier stratum",
            f"versus {' '.join(map(_interval, _MODIFICATION))} ratio_p_value",
            Sharing.PREDICTED,
            for_rule=_THIN,
        ),
        "marginal_effects": ResultTable("link term", _CORRECTED, Sharing.AVERAGED),
        "predictions": ResultTable(
            "link variable value level group", f"by {_CHANCE}", Sharing.PREDICTED, for_rule=_THIN
        ),
        "private/variables": ResultTable(
            "link variable hide_below", "typical typical_level range levels knots is_whole", Sharing.FITTED
        ),
        "private/columns": ResultTable(
            "link variables parts hide_below", "overlaps estimate error aliases multiplier", Sharing.FITTED
        ),
    },
    "select_by_aic": {"selection": _RANKING, "selection_main": _RANKING},
    "diagnose": {
        "influence": ResultTable("link measure threshold", "largest records_beyond", Sharing.INFLUENCE),
        "fit_checks": ResultTable("link check", _TEST, Sharing.FITTED),
        "calibration": _RISK_GROUPS,
        "binned_residuals": _RISK_GROUPS,
        "collinearity": ResultTable("link term", "gvif df error_inflation", Sharing.WHOLE_TERMS),
        "spline_checks": ResultTable("link variable", _TEST, Sharing.FITTED),
        "spline_curves": ResultTable("link variable value", f"straight {_CHANCE}", Sharing.CURVES),
        "private/diagnostic_points": ResultTable("link panel x y", "", Sharing.EXACT),
        "private/risk_groups": ResultTable(
            "link group",
            "predicted rate conf_low conf_high residual band standardised linear_predictor false_positive_rate "
            "sensitivity",
            Sharing.FITTED,
        ),
    },
    "list_records": {
        PER_RECORD: ResultTable(
            "link row event",
            "records pattern linear_predictor pearson deviance std_pearson std_deviance jackknife leverage "
            "pattern_leverage cook dfbeta",  # a `dfbeta TERM` for each coefficient
            Sharing.NEVER,
        ),
    },
    "trace_roc": {
        "roc": ResultTable("link false_positive_rate sensitivity", "", Sharing.GROUPED_ROC),
        "auc_tests": ResultTable("link other", _WALD, Sharing.FITTED),
        "classification": ResultTable(
            "link rule",
            f"threshold {' '.join(CONFUSION)} sensitivity specificity",
            Sharing.CONFUSION,
        ),
    },
    "compare_models": {
        "model_comparison": ResultTable(
            "model link term",
            f"{_RATIOS} formula method n events aic auc",
            Sharing.MODELS,
            for_rule=f"parameters patterns {_MODEL} {_THIN}",
        ),
    },
    "bootstrap": {
        "bootstrap_auc": ResultTable(
            "link", "auc optimism corrected_auc conf_low conf_high replicates", Sharing.FITTED
        ),
        "bootstrap_selection": ResultTable("link model", "wins share", Sharing.WINNERS),
    },
    "impute": {
        "imputed_coefficients": ResultTable(
            "link term", f"{_WALD} {_interval('odds_ratio')} df missing_information n method", Sharing.IMPUTED
        ),
    },
    "audit_claims": {
        "audit": ResultTable(
            "check subject link where basis published",
            "computed verdict reason arithmetic finding weight correction",
            Sharing.AUDIT,
            for_rule="gives_counts",
        ),
    },
    "audit_article": {
        "ratios": ResultTable("where", "subject measure estimate low high p_value verdict", Sharing.WHOLE),
    },
    "audit_folder": {
        "articles": ResultTable("file", "name ratios checked inconsistent suspect not_read refusal", Sharing.WHOLE),
    },
    "compare_sites": {
        "site_rates": ResultTable(
            "site",
            f"deliveries events {_interval('rate')} {_interval('standardised')} size outlying",
            Sharing.WHOLE,
        ),
        "site_tests": ResultTable("measure", "statistic df p_value", Sharing.WHOLE),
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
