"""The numbers in one cell of a coefficient table, such as `2.63 (1.61-4.29)**`."""

import re

from multibirth.audit.printed import plain, read_number

MAX_CELL = 200
_NUMBER = r"(?:[<>]=? ?)?(?:[-+] ?)?(?:inf|∞|(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+| ?[x×*] ?10\^?[-+]?\d+)?)"
_RANGE = re.compile(rf"({_NUMBER}) ?(?:to|[-,;:~]| ) ?({_NUMBER})")
_ABSENT = re.compile(r"[-.…*() ]*|n/?a|nan|n\.?s\.?|n\.?e\.?|\(?omitted\)?|\(?empty\)?")
_REFERENCE = re.compile(r"\b(ref|referent|reference|base|baseline|rc)\b")
_FOOTNOTE = re.compile(r"\*+(?! ?10\^)|[†‡§¶#]+|(?<=[\d)\]]) ?[a-d]$|(?<=\d) \.$")


def is_reference(cell: str) -> bool:
    return bool(_REFERENCE.search(cell.lower()))


def figures(cell: str, roles: list[str], has_decimal_points: bool) -> list[tuple[str, str]]:
    """Each number with its role. Raises ValueError, with the remedy, if the cell does not match its heading."""
    text = " ".join(plain(cell).lower().split())
    if len(text) > MAX_CELL:
        raise ValueError("is too long for a figure. Keep only the numbers.")
    if _ABSENT.fullmatch(text):
        return []
    text = _with_decimal_points(_FOOTNOTE.sub("", text), has_decimal_points)
    if len(re.findall(r"[(\[]", text)) != len(re.findall(r"[)\]]", text)):
        raise ValueError("has an unclosed bracket. In a CSV file, put quotes around a cell that holds a comma.")
    if roles[0] in ("estimate", "low", "high") and re.fullmatch(r"\([\d.]+\)", text):
        raise ValueError("is in brackets, which may mean a minus. Write it with its sign, or remove them.")
    text = re.sub(r"(95 ?% ?)?\bci\b:?|\bp ?=|\bp ?(?=<)", "", text)
    pieces = [piece.strip(" ,;") for piece in re.split(r"[()\[\]±]", text)]
    singles = [role for role in roles if role != "interval"] or ["limit"]
    found = []
    for piece in (piece for piece in pieces if not _ABSENT.fullmatch(piece)):
        if re.fullmatch(_NUMBER, piece):
            if not singles:
                raise ValueError("has more numbers than its heading names. Head it like B (SE) or OR (95% CI).")
            found.append((singles.pop(0), piece))
        elif re.fullmatch(r"-[\d.]+ -[\d.]+", piece):
            raise ValueError(
                'does not show whether its second "-" is a dash or a minus. Write "to" between the limits.'
            )
        elif (limits := _RANGE.fullmatch(piece)) and ("interval" in roles or found):
            found += [("low", limits[1]), ("high", limits[2])]
        else:
            raise ValueError("is not a number or an interval. Write it like 0.70, <0.001 or 2.63 (1.61 to 4.29).")
    return [(role, read_number(number).text) for role, number in found]


def _with_decimal_points(text: str, has_decimal_points: bool) -> str:
    if re.search(r"\.\d", text):
        return re.sub(r"(?<![\d.])\d{1,3}(,\d{3})+(?=\.\d)", lambda grouped: grouped[0].replace(",", ""), text)
    if has_decimal_points and re.search(r"(?<![\d,])[1-9]\d{0,2},\d{3}(?!\d)", text):
        raise ValueError("has a comma that could mark thousands or decimals. Remove it, or make it a point.")
    return re.sub(r",(?=\d)", ".", text)
