"""Every check on printed numbers. To add one, write a function that yields findings and list it here.

A check takes the claims; `each_model` makes one from a function of a single model. Among findings with the same
verdict, the audit keeps the order of this list.
"""

from multibirth.audit.checks import (
    auc,
    deviance,
    intervals,
    links,
    method,
    odds_ratios,
    proportions,
    sample_size,
    selection,
    significance,
    slopes,
    statements,
    two_by_two,
)
from multibirth.audit.checks.each_model import Check

CHECKS: tuple[Check, ...] = (
    statements.possible_values,
    statements.stated_sign,
    slopes.sum_of_coefficients,
    odds_ratios.exponentials,
    intervals.estimate_inside_interval,
    significance.statistics,
    significance.p_values,
    intervals.interval_width,
    statements.stated_significance,
    sample_size.events_within_records,
    sample_size.degrees_of_freedom,
    sample_size.parameter_count,
    deviance.null_deviance_from_counts,
    deviance.deviance_within_null,
    deviance.events_for_deviance,
    deviance.information_criteria,
    deviance.deviance_p_value,
    links.logit_against_probit,
    auc.auc_inside_interval,
    auc.auc_interval_width,
    proportions.percentages,
    proportions.sample_rates,
    two_by_two.crude_odds_ratios,
    selection.stated_winner,
    method.interaction_left_out,
    method.deviance_as_test_of_fit,
    method.events_per_parameter,
    method.odds_ratios_need_logit,
    statements.readers_notes,
)
