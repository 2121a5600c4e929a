"""Who was analysed, and how the rows read came down to them."""

from multibirth.report.blocks import Figure, Points, Section, Table
from multibirth.report.sections.wording import hiding_note, is_tested, rate, sentences, unless_hidden
from multibirth.results import digits
from multibirth.results.flow import flow_steps
from multibirth.results.shared import Results
from multibirth.results.terms import EVERYONE

RATE = "Rate per 1,000 (95% CI)"


def characteristics_section(results: Results) -> Section:
    caption = f"Rates of {results.event}, with 95% intervals. The dashed line is the overall rate"
    two_way = results.rows("two_way_rates")
    rows = [
        [
            f"{results.label(row.variable)}: {row.level}",
            f"{results.label(row.by)}: {row.group}",
            *unless_hidden(row, rate(row)),
        ]
        for row in two_way
    ]
    return Section(
        "Characteristics and rates",
        [
            _characteristics(results),
            Figure("rates", caption, "Error-bar plot of the rates in the table above."),
            Table(
                "Rates by pairs of variables",
                ["Domain", "And", RATE],
                rows,
                hiding_note(results, two_way),
                text_columns=2,
            ),
            Figure("two_way_rates", caption, "Error-bar plot of the rates by pairs of variables in the table above."),
        ],
    )


def _characteristics(results: Results) -> Table:
    everyone, study = results.rows("rates")[0], results.study
    rows = []
    for variable in (EVERYONE, *study.variables):
        if variable != EVERYONE:
            tests = [row for row in results.rows("association_tests", variable=variable) if is_tested(row)]
            rows.append([results.label(variable) + "".join(f" ({digits.p_phrase(row.p_value)})" for row in tests)])
        if groups := [row for row in results.rows("characteristics", variable=variable) if not row.hidden]:
            means = [f"{digits.number(row.mean)} ({digits.number(row.sd)})" for row in groups]
            medians = [
                f"{digits.plain(row.median)} ({digits.plain(row.q1)} to {digits.plain(row.q3)})" for row in groups
            ]
            rows += [["mean (SD)", *means, ""], ["median (quartiles)", *medians, ""]]
        for row in results.rows("rates", variable=variable):
            cells = [
                digits.BLANK if row.hidden else f"{digits.count(part)} ({digits.percent(part / whole)})"
                for part, whole in ((row.nonevents, everyone.nonevents), (row.events, everyone.events))
            ]
            rows.append([row.level or f"All {results.analysis.unit}", *unless_hidden(row, *cells, rate(row))])
    tests = results.rows("association_tests")
    note = sentences(
        "Percentages are of the column.",
        bool(tests) and f"Each p is from the {tests[0].test} test of the rows below it.",
        results.design.is_survey and "Counts are unweighted. Means, medians and rates are weighted.",
        hiding_note(results, results.rows("rates")),
    )
    caption = f"Characteristics of the {results.analysis.unit} analysed, by outcome"
    header = ["Characteristic", *results.outcomes, RATE]
    if not results.design.gives_rates:
        header, rows = header[:3], [row[:3] for row in rows]
    return Table(caption, header, rows, note)


def flow_section(results: Results) -> Section:
    steps, missing = flow_steps(results), results.rows("missing")
    gaps = [
        [
            results.label(row.variable),
            *unless_hidden(
                row, digits.count(row.missing), digits.percent(row.share, 0 if results.rows("flow")[0].rounded else 1)
            ),
        ]
        for row in missing
    ]
    return Section(
        "Flow of records",
        [
            Figure(
                "flow",
                "From rows read to the sample analysed (STROBE flow diagram)",
                "Flow diagram of the table below.",
            ),
            Table(
                "Every row accounted for",
                ["Step", "Change", "Remaining"],
                [list(step) for step in steps],
                hiding_note(results, results.rows("flow")),
            ),
            Table("Missing values", ["Variable", "Unknown", "Share"], gaps, hiding_note(results, missing)),
            Points([row.note for row in results.rows("private/notes")], "How the records were read"),
        ],
    )
