rule fit_link:
    """Fit one model under one link: by statsmodels' GLM, or by our own solver where that lacks the method or the speed."""
    input:
        counts=rules.count_records.output.counts,
    output:
        fit="results/{study}/private/fits/{analysis}.{link}.json",
    log:
        "results/{study}/logs/fit_link.{analysis}.{link}.log",
    benchmark:
        "results/{study}/logs/fit_link.{analysis}.{link}.tsv"
    resources:
        mem_mb=4000,
        runtime=30,
    params:
        **session.settings("analysis"),
    run:
        with job(log, "fitting a model"):
            steps.statistics.fit_link(input.counts, params.analysis, wildcards.link, output.fit)


# Every table waits for the fits, so that a model that is refused leaves the earlier tables as they were.
rule describe_records:
    """Account for every row, and give the rates and characteristics of the records analysed."""
    input:
        counts=rules.count_records.output.counts,
        fits=main_fits,
    output:
        **tables_of("describe_records"),
    log:
        "results/{study}/logs/describe_records.log",
    benchmark:
        "results/{study}/logs/describe_records.tsv"
    priority: 2
    resources:
        mem_mb=2000,
        runtime=15,
    params:
        **session.settings("analysis"),
    run:
        with job(log, "describing the records"):
            steps.statistics.describe_records(input.counts, params.analysis, output)


rule estimate_effects:
    """Read off the fits: coefficients, tests of terms, odds ratios, marginal effects and predictions."""
    input:
        counts=rules.count_records.output.counts,
        fits=main_fits,
    output:
        **tables_of("estimate_effects"),
    log:
        "results/{study}/logs/estimate_effects.log",
    benchmark:
        "results/{study}/logs/estimate_effects.tsv"
    priority: 4
    resources:
        mem_mb=4000,
        runtime=30,
    params:
        **session.settings("analysis"),
    run:
        with job(log, "estimating the effects"):
            steps.statistics.estimate_effects(input.counts, input.fits, params.analysis, output)


rule select_by_aic:
    """Rank by AIC the subsets of the model's terms, and those of its main effects as the paper did."""
    input:
        counts=rules.count_records.output.counts,
        fits=main_fits,
    output:
        **tables_of("select_by_aic"),
    log:
        "results/{study}/logs/select_by_aic.log",
    benchmark:
        "results/{study}/logs/select_by_aic.tsv"
    priority: 3
    resources:
        mem_mb=4000,
        runtime=120,
    params:
        **session.settings("analysis", "selection"),
    run:
        with job(log, "ranking the models"):
            steps.statistics.select_by_aic(input.counts, input.fits, params.analysis, params.selection, output)
