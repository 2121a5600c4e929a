rule diagnose:
    """Sum up residuals and influence, and check calibration, linearity and collinearity."""
    input:
        counts=rules.count_records.output.counts,
        fits=main_fits,
    output:
        **tables_of("diagnose"),
    log:
        "results/{study}/logs/diagnose.log",
    benchmark:
        "results/{study}/logs/diagnose.tsv"
    # Under robust errors it needs more memory than any other rule, so on two cores it runs alone.
    threads: lambda wildcards: 2 if session.plan(wildcards).inputs.study.design.has_robust_errors else 1
    priority: 10
    resources:
        mem_mb=4000,
        runtime=30,
    params:
        **session.settings("analysis"),
    run:
        with job(log, "checking the fits"):
            steps.statistics.diagnose(input.counts, input.fits, params.analysis, output)


rule list_records:
    """Write each record's residuals and influence. No figure waits for it, so it uses the core that drawing cannot."""
    input:
        counts=rules.count_records.output.counts,
        fits=main_fits,
    output:
        **tables_of("list_records"),
    log:
        "results/{study}/logs/list_records.log",
    benchmark:
        "results/{study}/logs/list_records.tsv"
    resources:
        mem_mb=4000,
        runtime=30,
    params:
        **session.settings("analysis"),
    run:
        with job(log, "listing the records' influence"):
            steps.statistics.list_records(input.counts, input.fits, params.analysis, output)


rule trace_roc:
    """Trace each link's ROC curve, test their areas against each other, and classify at a threshold."""
    input:
        counts=rules.count_records.output.counts,
        fits=main_fits,
    output:
        **tables_of("trace_roc"),
    log:
        "results/{study}/logs/trace_roc.log",
    benchmark:
        "results/{study}/logs/trace_roc.tsv"
    priority: 1
    resources:
        mem_mb=2000,
        runtime=15,
    params:
        **session.settings("analysis", "threshold"),
    run:
        with job(log, "tracing the ROC curves"):
            steps.statistics.trace_roc(input.counts, input.fits, params.analysis, params.threshold, output)
