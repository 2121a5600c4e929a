"""A PDF page's characters as lines, each in the pieces that wide gaps part it into."""

import ctypes
import math
from dataclasses import dataclass
from typing import Any

import pypdfium2.raw as raw

from multibirth.audit.article import LOWERED, RAISED

GAP = 0.62  # times the font's size: wider than a space, and narrower than that between columns
SPACE = 0.17


@dataclass
class Piece:
    text: str
    left: float
    right: float


@dataclass
class Line:
    """Its distances are in points, along its own direction and downwards, so a table on its side reads as any other."""

    pieces: list[Piece]
    y: float
    size: float
    angle: int

    @property
    def text(self) -> str:
        return " ".join(piece.text for piece in self.pieces)


def lines_of(page: Any) -> list[Line]:
    """In the order in which the file draws them, which keeps the columns of a page apart."""
    layer, lines, has_space = page.get_textpage(), list[Line](), False
    box, x, y = raw.FS_RECTF(), ctypes.c_double(), ctypes.c_double()
    for at in range(layer.count_chars()):
        character = chr(min(raw.FPDFText_GetUnicode(layer.raw, at), 0x10FFFF))
        if character.isspace() or "\ud800" <= character <= "\udfff":
            has_space |= character == " "
            continue
        raw.FPDFText_GetLooseCharBox(layer.raw, at, box)
        raw.FPDFText_GetCharOrigin(layer.raw, at, x, y)
        angle = round(raw.FPDFText_GetCharAngle(layer.raw, at) / (math.pi / 2)) % 4
        left, right, down, size = (
            (box.left, box.right, -y.value, box.top - box.bottom),
            (-box.top, -box.bottom, -x.value, box.right - box.left),
            (-box.right, -box.left, y.value, box.top - box.bottom),
            (box.bottom, box.top, x.value, box.right - box.left),
        )[angle]
        _add(lines, Piece(character, left, right), down, max(size, 1), angle, has_space)
        has_space = False
    for piece in (piece for line in lines for piece in line.pieces):
        piece.text = piece.text.replace(LOWERED + RAISED, "")
    return lines


def _add(lines: list[Line], character: Piece, y: float, size: float, angle: int, has_space: bool) -> None:
    line = lines[-1] if lines else None
    scale = max(size, line.size) if line else size
    if (
        not line
        or line.angle != angle
        or abs(y - line.y) > 0.55 * scale
        or character.left < line.pieces[-1].right - 2 * scale
    ):
        lines.append(Line([character], y, size, angle))
        return
    if y > line.y + 0.15 * scale and size > line.size and len(line.text) < 4:
        line.y, line.size = y, size  # it began with a superscript
    piece, gap = line.pieces[-1], character.left - line.pieces[-1].right
    if y < line.y - 0.15 * line.size and size < 0.92 * line.size:
        character.text = f"{RAISED}{character.text}{LOWERED}"
    if gap > GAP * min(size, line.size):
        line.pieces.append(character)
    else:
        piece.text += (" " if has_space or gap > SPACE * scale else "") + character.text
        piece.right = max(piece.right, character.right)
