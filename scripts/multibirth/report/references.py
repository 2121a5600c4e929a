"""The sources that a report may cite, by the names that its text gives them."""

from pathlib import Path

import yaml


def cited_in(text: str) -> list[str]:
    """In alphabetical order."""
    sources = yaml.safe_load(Path(__file__).with_suffix(".yaml").read_bytes())
    return sorted((entry for name, entry in sources.items() if name in text), key=str.casefold)
