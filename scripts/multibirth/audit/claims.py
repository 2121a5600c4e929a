"""Load what a paper printed, from a claims file or a copied coefficient table."""

from pathlib import Path

from multibirth.audit.schema import Claims
from multibirth.study.yaml_file import read_yaml, validate

__all__ = ["Claims", "load_claims"]


def load_claims(path: Path) -> Claims:
    if path.suffix.lower() in (".yaml", ".yml", ".json"):
        return validate(Claims, read_yaml(path), path.name)
    # Imported late, as the workflow loads claims files at every start.
    from multibirth.audit.copied_table.reading import table_content

    return validate(Claims, table_content(path), path.name)
