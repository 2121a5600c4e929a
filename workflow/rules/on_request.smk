rule compare_models:
    """Set the further `models` beside the main one."""
    input:
        counts=rules.count_records.output.counts,
        fits=fits,
    output:
        **tables_of("compare_models"),
    log:
        "results/{study}/logs/compare_models.log",
    benchmark:
        "results/{study}/logs/compare_models.tsv"
    priority: 1
    resources:
        mem_mb=4000,
        runtime=30,
    params:
        **session.settings("analyses"),
    run:
        with job(log, "comparing the models"):
            steps.statistics.compare_models(input.counts, input.fits, params.analyses, output)


rule bootstrap:
    """Correct the AUC for optimism, and count how often each model wins."""
    input:
        counts=rules.count_records.output.counts,
        fits=main_fits,
    output:
        **tables_of("bootstrap"),
    log:
        "results/{study}/logs/bootstrap.log",
    benchmark:
        "results/{study}/logs/bootstrap.tsv"
    priority: 5
    resources:
        mem_mb=4000,
        runtime=240,
    params:
        **session.settings("analysis", "resampling"),
    run:
        with job(log, "resampling"):
            steps.statistics.bootstrap(input.counts, input.fits, params.analysis, params.resampling, output)


rule impute:
    """Impute missing predictors, and pool the fits."""
    input:
        counts=rules.count_records.output.counts,
        fits=main_fits,
    output:
        **tables_of("impute"),
    log:
        "results/{study}/logs/impute.log",
    benchmark:
        "results/{study}/logs/impute.tsv"
    priority: 5
    resources:
        mem_mb=4000,
        runtime=240,
    params:
        **session.settings("analysis", "imputation", "seed"),
    run:
        with job(log, "imputing"):
            steps.statistics.impute(input.counts, params.analysis, params.imputation, params.seed, output)


rule audit_claims:
    """Check a paper's printed numbers against each other, and against a refit of these records."""
    input:
        counts=rules.count_records.output.counts,
        fits=main_fits,
    output:
        **tables_of("audit_claims"),
    log:
        "results/{study}/logs/audit_claims.log",
    benchmark:
        "results/{study}/logs/audit_claims.tsv"
    priority: 1
    resources:
        mem_mb=4000,
        runtime=30,
    params:
        **session.settings("claims", "claims_checksum", "untitled_study"),
    run:
        with job(log, "auditing the claims"):
            steps.audit.audit_claims(input.counts, params.claims, params.untitled_study, output)
