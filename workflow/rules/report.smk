rule record_provenance:
    """Record what the tables were made from and their checksums, and withdraw any that the study no longer makes."""
    input:
        fits=fits,
        tables=table_files,
    output:
        provenance=update("results/{study}/provenance.json"),
        origin=update("results/{study}/private/origin.txt"),
    log:
        "results/{study}/logs/record_provenance.log",
    params:
        **session.settings("inputs", "input_checksums"),
    run:
        with job(log, "recording the provenance"):
            record_study(params.inputs, params.input_checksums, [*input.fits, *input.tables], output.provenance)


rule draw_figures:
    """Draw the figures of both copies of the report from the tables."""
    input:
        tables=typed_tables,
    output:
        figures="results/{study}/private/figures.json",
    log:
        "results/{study}/logs/draw_figures.log",
    params:
        **session.settings("untitled_study"),
    run:
        with job(log, "drawing the figures"):
            steps.report.draw_figures(input.tables, params.untitled_study, output.figures)


rule write_report:
    """Write the HTML report in its shared and its exact copy, and the site's export for pooling."""
    input:
        tables=typed_tables,
        figures=rules.draw_figures.output.figures,
        provenance="results/{study}/provenance.json",
    output:
        report=update("reports/{study}.html"),
        exact_report=update("results/{study}/report.html"),
        site_export=update("reports/{study}.site.json"),
        checksums=update("results/{study}/private/shared/write_report.json"),
    log:
        "results/{study}/logs/write_report.log",
    params:
        **session.settings("study", "input_checksums"),
    run:
        with job(log, "writing the report"):
            steps.report.write_report(input.tables, input.figures, input.provenance, params.study, output)


rule export_tables:
    """Write the report as a manuscript in Word, and its tables as an Excel workbook."""
    input:
        **rules.write_report.input,
        report=session.report_to_export,
    output:
        word=update("reports/{study}.docx"),
        excel=update("reports/{study}.xlsx"),
        checksums=update("results/{study}/private/shared/export_tables.json"),
    log:
        "results/{study}/logs/export_tables.log",
    params:
        **session.settings("study", "input_checksums"),
    run:
        with job(log, "writing Word and Excel files"):
            steps.export.export_tables(input.tables, input.figures, input.provenance, params.study, output)


rule export_figures:
    """Write each figure as SVG, PDF and 300 dpi PNG."""
    input:
        **rules.export_tables.input,
    output:
        folder=update(directory("reports/{study}.figures")),
        checksums=update("results/{study}/private/shared/export_figures.json"),
    log:
        "results/{study}/logs/export_figures.log",
    params:
        **session.settings("study", "input_checksums"),
    run:
        with job(log, "writing the figure files"):
            steps.export.export_figures(input.tables, input.figures, input.provenance, params.study, output)
