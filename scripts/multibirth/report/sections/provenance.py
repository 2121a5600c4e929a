"""What a report was made from."""

from typing import Any

import yaml

from multibirth.report.blocks import Listing, Paragraph, Section, Table


def provenance_section(description: dict[str, Any], source: str | None = None) -> Section:
    versions = ", ".join(f"{name} {version}" for name, version in description["versions"].items())
    inputs = [[each["sha256"], each["file"]] for each in description["inputs"]]
    study = yaml.safe_dump(description["study"], sort_keys=False, allow_unicode=True, default_flow_style=None)
    return Section(
        "Provenance",
        [
            Paragraph(source or ""),
            Table("Input files", ["SHA-256", "File"], inputs, text_columns=2, folded=len(inputs) > 12),
            Paragraph(f"Commit {description['commit']}, code digest {description['code']}. Versions: {versions}."),
            Listing("The study, with every default filled in", study if description["study"] else ""),
        ],
    )
