"""What the shared copy leaves out, and why."""

from multibirth.report.blocks import Paragraph, Points, Section
from multibirth.results.copy import Results

# What a reader misses if a table has no row left.
PARTS = {
    "private/boxes": "The boxplots",
    "characteristics": "Means and quartiles by outcome",
    "two_way_rates": "Rates by pairs of variables",
    "trend": "The trend over time",
    "zygosity": "Sex pairs, and the rates of identical and fraternal twins",
    "hellin": "The comparison of triplets with Hellin's law",
    "random_intercept": "The variance of the random intercept",
    "selection_main": "The ranking of models",
    "calibration": "The plots of residuals and calibration, and the ROC curve",
    "influence": "The counts of outlying and influential records",
    "classification": "The confusion matrix",
    "fit_checks": "The tests of fit",
    "predictions": "Predicted chances",
    "curve_shapes": "The shapes of the curves",
    "spline_curves": "The curves that check for a straight line",
    "effect_modification": "Effect modification",
    "private/columns": "The calculator",
    "bootstrap_auc": "The AUC corrected for optimism",
    "bootstrap_selection": "How often each model wins in the bootstrap",
}


def sharing_section(results: Results) -> Section:
    if not results.hides:
        return Section("About this copy", [])
    below = results.hide_below
    text = (
        f"This copy is made for sharing. It hides counts below {below}, zero included, with enough other rows that "
        f"subtraction does not give them. It names no level of fewer than {below} {results.analysis.unit}, shows no "
        "estimate that so few would settle, and draws no single record. The models are fitted to all the records, and "
        "the analyst holds an exact copy."
    )
    lost = [part for name, part in PARTS.items() if name in results.abridged and not len(results.table(name))]
    return Section(
        "About this copy", [Paragraph(text), Points(lost, "Left out, as the records are too few to share them")]
    )
