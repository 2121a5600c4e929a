rule compare_rates:
    """Compare rates over time and between sites, crude and standardised for the mothers' ages."""
    input:
        counts=rules.count_records.output.counts,
        fits=main_fits,
    output:
        **tables_of("compare_rates"),
    log:
        "results/{study}/logs/compare_rates.log",
    benchmark:
        "results/{study}/logs/compare_rates.tsv"
    priority: 1
    resources:
        mem_mb=4000,
        runtime=30,
    params:
        **session.settings("analysis", "coding"),
    run:
        with job(log, "comparing the rates"):
            steps.statistics.compare_rates(input.counts, params.analysis, params.coding, output)


rule follow_babies:
    """Give each outcome's risk by the number born, and part identical twins from fraternal."""
    input:
        counts=rules.count_records.output.counts,
        babies=rules.count_records.output.babies,
        fits=main_fits,
    output:
        **tables_of("follow_babies"),
    log:
        "results/{study}/logs/follow_babies.log",
    benchmark:
        "results/{study}/logs/follow_babies.tsv"
    priority: 1
    resources:
        mem_mb=4000,
        runtime=30,
    params:
        **session.settings("analysis", "coding"),
    run:
        with job(log, "following the babies"):
            steps.statistics.follow_babies(input.counts, input.babies, params.analysis, params.coding, output)


rule follow_mothers:
    """Give the chance of a multiple birth after an earlier one."""
    input:
        mothers=rules.count_records.output.mothers,
        fits=main_fits,
    output:
        **tables_of("follow_mothers"),
    log:
        "results/{study}/logs/follow_mothers.log",
    benchmark:
        "results/{study}/logs/follow_mothers.tsv"
    priority: 1
    resources:
        mem_mb=4000,
        runtime=30,
    params:
        **session.settings("analysis"),
    run:
        with job(log, "following the mothers"):
            steps.statistics.follow_mothers(input.mothers, params.analysis, output)


rule estimate_groups:
    """Give the random intercept's variance, and each site's own estimate."""
    input:
        counts=rules.count_records.output.counts,
        fits=main_fits,
    output:
        **tables_of("estimate_groups"),
    log:
        "results/{study}/logs/estimate_groups.log",
    benchmark:
        "results/{study}/logs/estimate_groups.tsv"
    priority: 3
    resources:
        mem_mb=4000,
        runtime=30,
    params:
        **session.settings("analysis"),
    run:
        with job(log, "estimating the groups"):
            steps.statistics.estimate_groups(input.counts, input.fits, params.analysis, output)
