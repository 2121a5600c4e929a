"""Load what a paper printed, from a claims file or from the tables of any file that an audit reads."""

from pathlib import Path

from multibirth.audit.schema import Claims, Note
from multibirth.study.yaml_file import read_yaml, validate

__all__ = ["Claims", "is_claims_file", "load_claims"]


def is_claims_file(path: Path) -> bool:
    return path.suffix.lower() in (".yaml", ".yml", ".json")


def load_claims(path: Path) -> Claims:
    if is_claims_file(path):
        return validate(Claims, read_yaml(path), path.name)
    # Imported late, as the workflow loads claims files at every start.
    from multibirth.audit.in_articles.rows import claims_of
    from multibirth.audit.whole_file import Reading

    reading = Reading.of(path)
    models = [model for table in reading.tables for model in claims_of(table).models]
    return Claims.model_construct(
        models=models, notes={each.where: Note(text=each.text, where="") for each in reading.unread}
    )
