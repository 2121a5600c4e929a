rule summarise:
    """Account for every row, and describe the records analysed."""
    input:
        counts=rules.merge_counts.output.counts,
    output:
        tables="results/{study}/private/summarise.json",
        flow=update("results/{study}/flow.csv"),
    log:
        "results/{study}/logs/summarise.log",
    params:
        fingerprint=session.fingerprint("summarise"),
    run:
        session.run("summarise", wildcards, log)


rule fit_models:
    """Fit each link, and read off its estimates, effects, ROC curve and checks."""
    input:
        counts=rules.merge_counts.output.counts,
    output:
        tables="results/{study}/private/fit.json",
        models=update("results/{study}/models.csv"),
        coefficients=update("results/{study}/coefficients.csv"),
        marginal_effects=update("results/{study}/marginal_effects.csv"),
    log:
        "results/{study}/logs/fit_models.log",
    params:
        fingerprint=session.fingerprint("fit"),
    run:
        session.run("fit", wildcards, log)


rule diagnose:
    """Find each record's residuals and influence."""
    input:
        counts=rules.merge_counts.output.counts,
    output:
        tables="results/{study}/private/diagnose.json",
    log:
        "results/{study}/logs/diagnose.log",
    params:
        fingerprint=session.fingerprint("diagnose"),
    run:
        session.run("diagnose", wildcards, log)


rule select_models:
    """Rank the admissible subsets of the model's terms by AIC."""
    input:
        counts=rules.merge_counts.output.counts,
    output:
        tables="results/{study}/private/select.json",
        selection=update("results/{study}/selection.csv"),
        selection_main=update("results/{study}/selection_main.csv"),
    log:
        "results/{study}/logs/select_models.log",
    params:
        fingerprint=session.fingerprint("select"),
    run:
        session.run("select", wildcards, log)


rule resample:
    """Bootstrap the AUC and the selection, if the study asks for it."""
    input:
        counts=rules.merge_counts.output.counts,
    output:
        tables="results/{study}/private/resample.json",
    log:
        "results/{study}/logs/resample.log",
    params:
        fingerprint=session.fingerprint("resample"),
    run:
        session.run("resample", wildcards, log)


rule impute:
    """Impute missing predictors and pool the fits, if the study asks for it."""
    input:
        counts=rules.merge_counts.output.counts,
    output:
        tables="results/{study}/private/impute.json",
    log:
        "results/{study}/logs/impute.log",
    params:
        fingerprint=session.fingerprint("impute"),
    run:
        session.run("impute", wildcards, log)


rule audit:
    """Check the published claims that the study names, if any."""
    input:
        counts=rules.merge_counts.output.counts,
    output:
        tables="results/{study}/private/audit.json",
    log:
        "results/{study}/logs/audit.log",
    params:
        fingerprint=session.fingerprint("audit"),
    run:
        session.run("audit", wildcards, log)


ANALYSIS_RULES = [
    rules.summarise,
    rules.fit_models,
    rules.diagnose,
    rules.select_models,
    rules.resample,
    rules.impute,
    rules.audit,
]
