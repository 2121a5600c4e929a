"""Proof of what we wrote. A file is replaced or deleted only while it matches the receipt that lies beside it."""

import contextlib
import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from multibirth.pipeline.fingerprints import checksum
from multibirth.refusal import Refusal

RECEIPTS = ".receipts"
FOLDER_LITTER = (RECEIPTS, ".snakemake_timestamp", ".DS_Store", "Thumbs.db")


def receipt(path: Path) -> list[str]:
    """The checksum that we last gave this file, and the one before, which a failed job leaves in place."""
    return _receipt_path(path).read_text().split() if _receipt_path(path).is_file() else []


def with_receipts(folder: Path) -> list[Path]:
    """The files that we wrote in this folder, whatever has become of them."""
    return [folder / path.stem for path in sorted((folder / RECEIPTS).glob("*.receipt"))]


def is_ours(path: Path) -> bool:
    known = receipt(path)
    return bool(known) and path.is_file() and not path.is_symlink() and checksum(path) in known


def refuse_to_overwrite(paths: Iterable[Path]) -> None:
    if foreign := [f"  {path}" for path in paths if os.path.lexists(path) and not is_ours(path)]:
        listed = "\n".join(foreign)
        raise Refusal(
            f"This would write over what multibirth did not write, or what has been edited since:\n{listed}\n"
            "Move, rename or delete each one. Or choose another name with --name, or folder with --out."
        )


def contents(folder: Path) -> list[Path]:
    """All that would go with this folder, or the file that stands in its place."""
    if folder.is_symlink() or not folder.is_dir():
        return [folder]
    return sorted(path for path in folder.iterdir() if path.name not in FOLDER_LITTER)


def write(path: Path, content: bytes, owner_only: bool = False) -> None:
    with drafting(path, owner_only) as draft:
        draft.write_bytes(content)


@contextlib.contextmanager
def drafting(path: Path, owner_only: bool = False) -> Iterator[Path]:
    """Whole or not at all, and the receipt first, so that a killed run leaves nothing half written or unproven."""
    with _replacing(path, _receipt_path(path).with_suffix(".new"), 0o600 if owner_only else 0o666) as draft:
        yield draft
        refuse_to_overwrite([path])
        issue(path, checksum(draft))


def issue(path: Path, new: str = "") -> None:
    """For the file as it is, and as it is about to be."""
    target = _receipt_path(path)
    with _replacing(target, target.with_suffix(".draft")) as draft:
        draft.write_text(f"{checksum(path) if path.exists() else ''} {new}")


def withdraw(path: Path) -> None:
    """Delete a file if it is as we wrote it. An edited one is the user's from now on."""
    if is_ours(path):
        path.unlink()
    _receipt_path(path).unlink(missing_ok=True)


def withdraw_folder(folder: Path) -> None:
    if not (folder / RECEIPTS).is_dir():
        return
    for path in with_receipts(folder):
        withdraw(path)
    (folder / ".snakemake_timestamp").unlink(missing_ok=True)
    with contextlib.suppress(OSError):  # it holds something of the user's
        (folder / RECEIPTS).rmdir()
        folder.rmdir()


def _receipt_path(path: Path) -> Path:
    return path.parent / RECEIPTS / f"{path.name}.receipt"


@contextlib.contextmanager
def _replacing(path: Path, draft: Path, mode: int = 0o666) -> Iterator[Path]:
    try:
        draft.parent.mkdir(parents=True, exist_ok=True)
        draft.touch(mode)
        yield draft
        draft.replace(path)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from None
    finally:
        draft.unlink(missing_ok=True)
