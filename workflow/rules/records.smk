rule code_records:
    """Stream one file of records, and reduce it to how many rows share each combination of coded values."""
    input:
        # Its checksum says when it has changed. Its time does not.
        records=ancient(record_file),
    output:
        part="results/{study}/private/parts/{file}.part",
    log:
        "results/{study}/logs/code_records.{file}.log",
    benchmark:
        "results/{study}/logs/code_records.{file}.tsv"
    threads: 2
    resources:
        mem_mb=1000,
        runtime=60,
    params:
        source=lambda wildcards: session.plan(wildcards).sources[wildcards.file],
        coding=lambda wildcards: session.plan(wildcards).settings["coding"],
        sha256=lambda wildcards: session.plan(wildcards).sha256(wildcards.file),
        checksum=lambda wildcards: session.plan(wildcards).reading_checksum(wildcards.file),
    run:
        with job(log, "reading the records"):
            steps.records.code_records(params.source, params.sha256, params.coding, output.part)


rule count_records:
    """Join the files, count the babies of one delivery once and derive the variables, or list every fault found."""
    input:
        parts=parts,
    output:
        counts="results/{study}/private/counts.parquet",
        babies="results/{study}/private/babies.parquet",
        mothers="results/{study}/private/mothers.parquet",
    log:
        "results/{study}/logs/count_records.log",
    benchmark:
        "results/{study}/logs/count_records.tsv"
    resources:
        mem_mb=4000,
        runtime=30,
    params:
        **session.settings("sources", "coding", "has_study_file"),
    run:
        with job(log, "counting"):
            steps.records.count_records(input.parts, params.sources, params.coding, params.has_study_file, output)
