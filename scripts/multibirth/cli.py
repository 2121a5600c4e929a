"""The `multibirth` command."""

import argparse
import sys
from pathlib import Path

from multibirth import __version__, api, second_process
from multibirth.drafting.questions import no_one, on_the_terminal
from multibirth.parallel import usable_cores
from multibirth.pipeline.inputs import audit_name, study_name
from multibirth.pipeline.interrupt import STOPPED
from multibirth.pipeline.launch import run_workflow
from multibirth.pipeline.outputs import Outputs
from multibirth.pipeline.process import tune_process
from multibirth.refusal import cause
from multibirth.study.answers import Answers


def main() -> None:
    arguments = _parser().parse_args()
    tune_process()
    try:
        sys.exit(arguments.command(arguments))
    except Exception as error:
        sys.exit(cause(error))
    except KeyboardInterrupt:
        sys.exit(STOPPED)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="multibirth",
        description="Logit and probit analysis of multiple births, from a ward register to a report.",
        epilog="To begin: multibirth init ward.xlsx, check the ward.yaml that it drafts, then multibirth run ward.yaml",
    )
    parser.add_argument("--version", action="version", version=f"multibirth {__version__}")
    commands = parser.add_subparsers(title="commands", required=True, metavar="COMMAND")
    folder = argparse.ArgumentParser(add_help=False)
    folder.add_argument("--out", type=Path, default=Path(), metavar="DIR", help="where results/ and reports/ go (here)")
    folder.add_argument("--name", help="the name of the results and the report (the file's stem; comparison)")

    records = argparse.ArgumentParser(add_help=False)
    records.add_argument("--row", choices=["baby", "delivery"], help="what a row is, where the file leaves it in doubt")
    records.add_argument("--encoding", metavar="NAME", help="of the text, such as cp1252 or utf-16 (UTF-8)")

    def add(function: object, name: str, summary: str, *parents: argparse.ArgumentParser) -> argparse.ArgumentParser:
        command = commands.add_parser(name, help=summary, description=f"{summary.capitalize()}.", parents=parents)
        command.set_defaults(command=function)
        return command

    run = add(_run, "run", "analyse a study, and write its tables and report", folder, records)
    run.add_argument(
        "file", type=Path, help="a study file; or records: DHS, US natality, WONDER, SINASC, or the paper's columns"
    )
    run.add_argument("--exports", action="store_true", help="also write Word, Excel and figure files")
    run.add_argument("--cores", type=int, choices=range(1, 257), metavar="N", help="jobs at once (up to 4)")
    init = add(_init, "init", "draft a study file from the records", records)
    init.add_argument(
        "records", type=Path, nargs="+", help="CSV, Excel, ODS, Parquet, Stata, SPSS, SAS, R, DBF or ZIP files"
    )
    init.add_argument("--out", type=Path, metavar="STUDY.yaml", help="the file to write (named after the records)")
    audit = add(_audit, "audit", "check a paper's printed numbers against each other", folder)
    audit.add_argument(
        "file", type=Path, help="an article (XML, HTML, Word, PDF, text), a table, a claims file, or a folder of these"
    )
    verify = add(_verify, "verify", "recompute a finished run, and fail if it no longer holds")
    verify.add_argument("folder", type=Path, help="the folder that holds results/, or one results/<name> folder")
    compare = add(_compare, "compare", "pool the estimates of several sites, without their records", folder)
    compare.add_argument("exports", type=Path, nargs="+", help="each site's reports/<name>.site.json")
    return parser


def _run(arguments: argparse.Namespace) -> int:
    outputs = Outputs(arguments.out, study_name(arguments.file, arguments.name))
    run_workflow(
        arguments.file,
        Answers.of(row=arguments.row, encoding=arguments.encoding),
        outputs,
        arguments.cores,
        arguments.exports,
    )
    print(outputs.in_words)
    return 0


def _init(arguments: argparse.Namespace) -> int:
    ask = on_the_terminal if sys.stdin and sys.stdin.isatty() and sys.stdout.isatty() else no_one
    drafted = api.init(*arguments.records, out=arguments.out, row=arguments.row, encoding=arguments.encoding, ask=ask)
    print(f'Drafted {drafted}. Read it, settle what it marks, then: multibirth run "{drafted}"')
    return 0


def _audit(arguments: argparse.Namespace) -> int:
    if arguments.file.is_dir():
        second_process.start(usable_cores(), "multibirth.pipeline.folder_audit")
    # Imported late, so that --help and a mistyped option answer at once.
    from multibirth.pipeline.folder_audit import audit_folder
    from multibirth.pipeline.one_step import write_audit
    from multibirth.report.audit_report import folder_in_words, read_in_words
    from multibirth.report.sections.audit import slips_of, tally_of
    from multibirth.results.copy import printable

    outputs = Outputs(arguments.out, audit_name(arguments.file, arguments.name))
    if arguments.file.is_dir():
        articles = audit_folder(arguments.file, outputs)
        for row in articles[articles["refusal"] != ""].itertuples():
            print(f"not audited: {row.file}. {row.refusal}")
        print(f"{folder_in_words(articles)}\nIndex: {outputs.shared('html')}")
        return int(articles["refusal"].ne("").all())
    audited = write_audit(arguments.file, outputs)
    slips = slips_of(audited.tables["audit"])
    for first, *_ in slips:
        print(printable(f"{first.verdict}: {first.check} ({first.subject}). {first.reason} {first.where}").strip())
    if audited.reading:
        print(read_in_words(audited.reading, audited.tables["ratios"]))
    print(f"The audit has {tally_of(slips)}.\nReport: {outputs.shared('html')}")
    return 0


def _verify(arguments: argparse.Namespace) -> int:
    found = api.verify(arguments.folder)
    for name, differences in found.items():
        print(
            f"{name}: does not hold" if differences else f"{name}: holds. The inputs and every output are as recorded."
        )
        for difference in differences:
            print(f"  {difference}")
    return int(any(found.values()))


def _compare(arguments: argparse.Namespace) -> int:
    print(f"Report: {api.compare(*arguments.exports, out=arguments.out, name=arguments.name or 'comparison')}")
    return 0
