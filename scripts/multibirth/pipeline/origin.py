"""Where a finished run's inputs were, so that they can be found again and another study cannot take its name."""

import json
import os
from pathlib import Path

from multibirth.pipeline.fingerprints import checksum
from multibirth.pipeline.outputs import Outputs
from multibirth.refusal import Refusal


def record_origin(outputs: Outputs, inputs: list[Path]) -> None:
    """Each input twice: from the results, for a project that moves, and in full, for results that move alone."""
    results = outputs.results.resolve()
    places = [text for path in map(_located, inputs) for text in (os.path.relpath(path, results), str(path))]
    outputs.private.mkdir(0o700, parents=True, exist_ok=True)
    outputs.origin.write_text(json.dumps(places))


def earlier_inputs(outputs: Outputs) -> list[tuple[Path, Path]]:
    """The two places of each input, the file that was named to the command first."""
    places = [_located(outputs.results.resolve() / text) for text in json.loads(outputs.origin.read_bytes())]
    return list(zip(places[::2], places[1::2], strict=True))


def kind_of_run(provenance: dict) -> str:
    return provenance.get("kind") or ("study" if provenance["study"] else "audit")


def refuse_another_run(outputs: Outputs, kind: str, inputs: list[Path]) -> None:
    """Results are replaced only by the same work: on a file in the same place, or on the same content."""
    try:
        recorded, earlier = json.loads(outputs.provenance.read_bytes()), earlier_inputs(outputs)
        earlier_kind, checksums = kind_of_run(recorded), {each["sha256"] for each in recorded["inputs"]}
    except (FileNotFoundError, NotADirectoryError, ValueError, KeyError):
        return
    now = list(map(_located, inputs))
    # Records that were run alone, and a study file that names them, are one study.
    same_place = any(now[0] in places for places in earlier) or not set(earlier[0]).isdisjoint(now)
    if kind != earlier_kind or not (same_place or set(map(checksum, inputs)) <= checksums):
        raise Refusal(
            f'"{outputs.name}" already names the {earlier_kind} of {found_at(earlier[0])}, and this {kind} of '
            f"{inputs[0]} would replace its results.\n"
            "Give this one another name with --name (under snakemake, --config name=NAME), or another folder with "
            f"--out. To replace the earlier one, first delete {outputs.results}."
        )


def found_at(places: tuple[Path, Path]) -> Path:
    return places[0] if places[0].is_file() else places[1]


def _located(path: Path) -> Path:
    return path.parent.resolve() / path.name
