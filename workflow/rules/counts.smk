rule count_file:
    """Stream one file of records to counts. A part is named by its file's checksum and its coding."""
    output:
        part="results/{study}/private/parts/{part}.part",
    log:
        "results/{study}/logs/count_file.{part}.log",
    run:
        session.run("count", wildcards, log)


rule merge_counts:
    """Join the files' counts, merging a delivery that is split between them, or list every fault found."""
    input:
        parts=session.parts,
    output:
        counts="results/{study}/private/counts.parquet",
    log:
        "results/{study}/logs/merge_counts.log",
    params:
        fingerprint=session.fingerprint("merge"),
    run:
        session.run("merge", wildcards, log)
