"""From sites' exports to a comparison page."""

from pathlib import Path

from pydantic import ValidationError

from multibirth.comparison.page import comparison_page
from multibirth.comparison.pooling import comparison_tables
from multibirth.comparison.site_export import SiteExport
from multibirth.pipeline import provenance, receipts
from multibirth.pipeline.fingerprints import checksum
from multibirth.pipeline.inputs import study_name
from multibirth.pipeline.outputs import Outputs
from multibirth.pipeline.store import csv_text
from multibirth.refusal import Refusal
from multibirth.report.html import as_html

MAX_BYTES = 1_000_000


def write_comparison(paths: list[Path], out: Path, name: str) -> Path:
    outputs = Outputs(out, study_name(Path(), name))
    if outputs.private.exists():
        raise Refusal(f'"{name}" already names a study in this folder. Choose another with --name.')
    sites = [_read(path) for path in paths]
    names = [site.site for site in sites]
    # Hospitals that ran one study file have one name, so their files' names, or their order, tell them apart.
    for candidates in (
        [path.name.removesuffix(".json").removesuffix(".site") for path in paths],
        [f"{name} ({i})" for i, name in enumerate(names, 1)],
    ):
        names = names if len(set(names)) == len(names) else candidates
    sites = [site.model_copy(update={"site": name}) for site, name in zip(sites, names, strict=True)]
    tables = comparison_tables(sites)
    receipts.refuse_to_overwrite([*(outputs.results / f"{name}.csv" for name in tables), outputs.shared("html")])
    for table_name, table in tables.items():
        text = csv_text(table, synthetic=any(site.synthetic for site in sites))
        receipts.write(outputs.results / f"{table_name}.csv", text.encode())
    description = provenance.describe({path: checksum(path) for path in paths}, None)
    receipts.write(outputs.shared("html"), as_html(comparison_page(sites, tables, description)))
    return outputs.shared("html")


def _read(path: Path) -> SiteExport:
    if not path.is_file():
        raise Refusal(f'There is no file "{path}". Check its name and folder.')
    try:
        with path.open("rb") as file:
            return SiteExport.model_validate_json(file.read(MAX_BYTES))
    except ValidationError:
        raise Refusal(
            f"{path.name} is not a site's export. Give the reports/<name>.site.json that a run writes."
        ) from None
