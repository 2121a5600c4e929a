import time
from types import SimpleNamespace

from multibirth.pipeline.plan import steps_of
from multibirth.results.registry import PER_RECORD, files_of


def tables_of(step):
    """A rule's tables, as the registry lists them, and the typed copy that the report reads.

    Here and on the reports, `update` keeps Snakemake from deleting the earlier file before the job has a new one.
    """
    files = {name: f"results/{{study}}/{file}" for name, file in files_of(step).items()}
    kept = {name: update(path) for name, path in files.items() if path.endswith(".csv")}
    typed = {} if PER_RECORD in files else {"typed": f"results/{{study}}/private/tables/{step}.json"}
    return files | kept | typed


def record_file(wildcards):
    """Snakemake cannot take a path with braces, or a file dated in the future. Those go by their checksum alone."""
    path = session.plan(wildcards).sources[wildcards.file].path
    return [] if "{" in str(path) or path.stat().st_mtime > time.time() else [str(path)]


def parts(wildcards):
    return expand(rules.code_records.output.part, study=wildcards.study, file=list(session.plan(wildcards).sources))


def fits(wildcards):
    plan = session.plan(wildcards)
    links = plan.inputs.study.analysis.fitted_links
    return expand(rules.fit_link.output.fit, study=wildcards.study, analysis=list(plan.analyses), link=links)


def main_fits(wildcards):
    return [path for path in fits(wildcards) if Path(path).name.startswith("main.")]


def table_files(wildcards):
    """Of the rules that this study has a use for."""
    needed = steps_of(session.plan(wildcards).inputs.study)
    return [str(path).format(study=wildcards.study) for step in needed for path in tables_of(step).values()]


def typed_tables(wildcards):
    return [path for path in table_files(wildcards) if path.endswith(".json")]


def for_each_study(*wanted):
    """Every file is asked for by name, or Snakemake would not rebuild one that was deleted."""
    found = []
    for name in session.plans:
        for files in wanted:
            if callable(files):
                found += files(SimpleNamespace(study=name))
            else:
                found += [str(path).format(study=name) for path in files]
    return found
