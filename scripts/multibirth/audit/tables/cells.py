"""The numbers in one cell, such as `2.63 (1.61-4.29)**`, `14/140 (10%)` or `<0.001`."""

import re
from dataclasses import dataclass
from enum import Enum, auto
from functools import lru_cache

from multibirth.audit.notation import BETWEEN, CONFIDENCE, NUMBER, P_VALUE, cleaned, ratios_named, without_ratios

MAX_CELL = 300
_LIMITS = rf"(?P<low>{NUMBER})(?: ?%)?{BETWEEN}(?P<high>{NUMBER})(?: ?%)?"
_OPEN = rf"[,;:]? ?[(\[]?(?:{CONFIDENCE}[,:=]? ?=? ?[(\[]?)?"
_TAIL = rf"[)\]]{{0,2}}(?:[,;]? ?[(\[]?(?:{P_VALUE}|(?P<bare_p><? ?0?\.\d+))[)\]]?)?[)\]]?"
_WHOLE = re.compile(rf"[(\[]?(?P<value>{NUMBER})(?: ?%)?(?=[ ,;:(\[]){_OPEN}{_LIMITS}{_TAIL}")
_WITHIN = re.compile(rf"(?<![\d.])(?P<value>{NUMBER}) ?[(\[](?:{CONFIDENCE}[,:=]? ?)?{_LIMITS}[)\]]")
_INTERVAL = re.compile(rf"{_OPEN}{_LIMITS}[)\]]?")
_NUMBER = re.compile(rf"(?:[Pp] ?)?(?:= ?)?(?P<value>{NUMBER})(?P<percent> ?%)?")
_PAIR = re.compile(
    rf"(?P<value>{NUMBER})(?P<percent> ?%)? ?(?:[(\[] ?±? ?|± ?)(?:[Pp] ?=? ?)?(?P<second>{NUMBER})(?: ?%)?[)\]]?"
)
_FRACTION = re.compile(
    r"(?:(?P<before>[\d.]+) ?%? ?[(\[])?(?P<value>\d+) ?/ ?(?P<total>\d+)[)\]]?"
    r"(?: ?[(\[](?P<second><?[\d.]+) ?%?[)\]])?"
)
_ABSENT = re.compile(r"(?i)[-.…/_() ]*|n/?a|nan|n\.?[sedc]\.?|\(?(?:omitted|empty)\)?")
_REFERENCE = re.compile(r"(?i)\b(?:ref|referent|reference|base|baseline|rc|comparator)\b|^1(?:\.0*)? ?\(?[-r]\)?$")


class Kind(Enum):
    BLANK = auto()
    REFERENCE = auto()
    WORDS = auto()
    NUMBER = auto()
    BRACKETED = auto()  # a number, which may belong to the cell above or before
    PAIR = auto()  # B (SE), n (%) or mean ± SD
    FRACTION = auto()
    INTERVAL = auto()
    WITH_INTERVAL = auto()
    ODD = auto()  # figures in no form that we know


FIGURES = set(Kind) - {Kind.BLANK, Kind.REFERENCE, Kind.WORDS}


@dataclass(frozen=True)
class Content:
    kind: Kind
    text: str
    marks: tuple[str, ...] = ()
    value: str = ""
    second: str = ""
    total: str = ""
    low: str = ""
    high: str = ""
    p: str = ""
    measure: str = ""  # if the cell names one
    more: tuple["Content", ...] = ()  # further estimates in the same cell


@lru_cache(maxsize=4096)
def read_cell(raw: str, has_decimal_points: bool = True) -> Content:
    """`has_decimal_points` is of the whole table. Without them, a comma between digits is one."""
    text, found_marks = cleaned(raw[: 4 * MAX_CELL])
    marks = tuple(found_marks)
    if _ABSENT.fullmatch(text):
        return Content(Kind.BLANK, text, marks)
    if len(text) > MAX_CELL:
        return Content(Kind.WORDS, text, marks)
    named = ratios_named(text)
    bare = " ".join(without_ratios(text).split()).lstrip("=:, ") if named else text
    bare = re.sub(
        r"(?<=[\d)\]]) ?[a-h](?:, ?[a-h])*(?= ?(?:[(\[]|$))|(?<=\d) \.$", "", _decimal_points(bare, has_decimal_points)
    )
    measure = named[0][0] if named else ""
    if _REFERENCE.search(text) and len(text) < 30 and not _WITHIN.search(bare):
        return Content(Kind.REFERENCE, text, marks)
    for kind, pattern in (
        (Kind.NUMBER, _NUMBER),
        (Kind.INTERVAL, _INTERVAL),
        (Kind.WITH_INTERVAL, _WHOLE),
        (Kind.PAIR, _PAIR),
        (Kind.FRACTION, _FRACTION),
    ):
        if found := pattern.fullmatch(bare):
            if re.fullmatch(r"[(\[]?-[\d.]+ -[\d.]+[)\]]?", bare):
                break  # the second "-" may be a dash or a minus
            return _content(kind, text, marks, found, measure)
    if found := re.fullmatch(rf"[(\[](?P<value>{NUMBER}) ?%?[)\]]", bare):
        return _content(Kind.BRACKETED, text, marks, found, measure)
    if within := list(_WITHIN.finditer(bare)):
        more = tuple(_content(Kind.WITH_INTERVAL, text, (), each, measure) for each in within[1:])
        return _content(Kind.WITH_INTERVAL, text, () if more else marks, within[0], measure, more)
    is_figures = re.search(r"\d", bare) and not re.search(r"[^\W\d_]{2}|[nN] ?=|\d ?%\W*$", re.sub(r"\bto\b", "", bare))
    return Content(Kind.ODD if is_figures else Kind.WORDS, text, marks)


def _content(
    kind: Kind, text: str, marks: tuple[str, ...], found: re.Match[str], measure: str, more: tuple[Content, ...] = ()
) -> Content:
    parts = {name: (part or "").replace(" ", "") for name, part in found.groupdict().items()}
    own = {name: parts.get(name, "") for name in ("value", "total", "low", "high")}
    second, p = parts.get("second") or parts.get("before", ""), parts.get("p") or parts.get("bare_p", "")
    return Content(kind, text, marks, **own, second=second, p=p, measure=measure, more=more)


def _decimal_points(text: str, has_decimal_points: bool) -> str:
    text = re.sub(r"^(\d+\.) (?=\d)", r"\1", text)
    if not has_decimal_points:
        return re.sub(r"(?<=\d),(?=\d)", ".", text)
    # A point after the group, or none anywhere, shows that the comma marks thousands.
    text = re.sub(
        r"(?<![\d.])[1-9]\d{0,2}(?:,\d{3})+(?!\d)(?=\.\d|[ /(]|\)?$)", lambda found: found[0].replace(",", ""), text
    )
    if not re.search(r"\.\d", text):
        return re.sub(r"^(0),(?=\d)", r"\1.", text)
    return re.sub(r"(?<![\d.])(\d),(\d\d?)(?![\d.])", r"\1.\2", text)  # one typed among the points
