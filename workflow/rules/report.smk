rule draw_figures:
    """Draw the report's figures from the tables."""
    input:
        tables=[analysis.output.tables for analysis in ANALYSIS_RULES],
    output:
        figures="results/{study}/private/figures.json",
    log:
        "results/{study}/logs/draw_figures.log",
    params:
        fingerprint=session.fingerprint("draw"),
    run:
        session.run("draw", wildcards, log)


rule write_report:
    """Write the HTML report, the site's export for pooling, and the record of how they were made."""
    input:
        tables=rules.draw_figures.input.tables,
        figures=rules.draw_figures.output.figures,
    output:
        report=update("reports/{study}.html"),
        site_export=update("reports/{study}.site.json"),
        provenance=update("results/{study}/provenance.json"),
    log:
        "results/{study}/logs/write_report.log",
    params:
        fingerprint=session.fingerprint("report"),
    run:
        session.run("report", wildcards, log)


rule export_tables:
    """Write the report's tables as one Word file and one Excel workbook."""
    input:
        provenance=session.provenance_for_exports,
    output:
        word=update("reports/{study}.docx"),
        excel=update("reports/{study}.xlsx"),
    log:
        "results/{study}/logs/export_tables.log",
    params:
        fingerprint=session.fingerprint("export_tables"),
    run:
        session.run("export_tables", wildcards, log)


rule export_figures:
    """Write each figure as SVG, PDF and 300 dpi PNG."""
    input:
        provenance=session.provenance_for_exports,
    output:
        figures=update(directory("reports/{study}.figures")),
    log:
        "results/{study}/logs/export_figures.log",
    params:
        fingerprint=session.fingerprint("export_figures"),
    run:
        session.run("export_figures", wildcards, log)
