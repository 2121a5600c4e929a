import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from articles import pdf, towns
from registers import ward
from shared_material import ROOT
from write_reference import reference_pages

PAGES = [
    ROOT / "README.md",
    *sorted(ROOT.glob("docs/*.md")),
    *(ROOT / name / "README.md" for name in ("config", "data")),
]


def blocks(page, language):
    found = re.findall(r"^```(\w*)\n(.*?)^```", page.read_text(), re.M | re.S)
    return [text for kind, text in found if kind == language]


def commands(page):
    """Those that a user types. Set-up, tests, benchmarks, clusters and downloads are beyond a test's reach."""
    lines = [
        shlex.split(line.removeprefix("scripts/with-env "), comments=True)
        for text in blocks(page, "sh")
        for line in text.splitlines()
    ]
    beyond = {"--profile", "rickard_2022"}
    return [words for words in lines if words[0] in ("multibirth", "snakemake") and beyond.isdisjoint(words)]


def run(words, folder):
    ended = subprocess.run(
        [Path(sys.executable).with_name(words[0]), *words[1:]], cwd=folder, capture_output=True, text=True
    )
    assert ended.returncode == 0, (words, ended.stdout, ended.stderr)


@pytest.fixture(scope="module")
def clone(tmp_path_factory):
    """The project, with the files that the pages take a user to have."""
    folder = tmp_path_factory.mktemp("clone")
    for name in ("config", "data", "profiles", "workflow"):
        shutil.copytree(ROOT / name, folder / name)
    shutil.copy(ROOT / "Snakefile", folder)
    for seed, name in enumerate(("ward", "annex")):
        ward(seed=seed).to_excel(folder / f"{name}.xlsx", index=False)
    (folder / "paper.yaml").write_text(blocks(ROOT / "docs/auditing.md", "yaml")[0])
    (folder / "table2.csv").write_text(blocks(ROOT / "docs/auditing.md", "csv")[0])
    (folder / "submissions").mkdir()
    shutil.copy(pdf(folder / "submissions", towns(), "").rename(folder / "article.pdf"), folder / "submissions")
    return folder


@pytest.mark.parametrize("page", [page for page in PAGES if commands(page)], ids=lambda page: page.name)
def test_the_commands_of_a_page_work_as_shown(page, clone):
    shutil.rmtree(clone / "results/paper", ignore_errors=True)  # the pages audit two different papers of this name
    for words in commands(page):
        if words[1] == "init":
            (clone / "ward.yaml").unlink(missing_ok=True)
        elif "ward.yaml" in " ".join(words) and not (clone / "ward.yaml").exists():
            run(["multibirth", "init", "ward.xlsx"], clone)
        run(words, clone)


def test_the_python_example_runs(clone):
    run(["python", "-c", blocks(ROOT / "docs/python.md", "python")[0]], clone)


def test_the_reference_pages_match_the_schema_and_the_registry():
    for name, page in reference_pages().items():
        assert (ROOT / "docs" / name).read_text() == page


def test_the_rule_graph_shows_every_rule():
    rules = {
        name
        for path in ROOT.glob("workflow/rules/*.smk")
        if path.stem != "replication"
        for name in re.findall(r"^rule (\w+)", path.read_text(), re.M)
    }
    assert rules == set(re.findall(r">(\w+)</text>", (ROOT / "docs/rules.svg").read_text()))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_every_link_leads_to_a_file(page):
    assert [
        link for link in re.findall(r"\]\((?!https:)([^)#]+)", page.read_text()) if not (page.parent / link).exists()
    ] == []
