"""A number as a paper printed it, and the values that it could have been rounded from."""

import re
import unicodedata
from dataclasses import dataclass
from decimal import Decimal

from multibirth.audit.span import VAST, Span

MAX_LENGTH = 60
# However many digits are printed, some programs store only about seven.
FINEST = Decimal("2e-7")
_SIGNS = str.maketrans({**dict.fromkeys("−–—‐‑‒", "-"), "·": ".", "≤": "<", "≥": ">", "⩽": "<", "⩾": ">"})
_NUMBER = re.compile(
    r"(?P<bound>[<>])?=?(?P<digits>[-+]?(?:\d+\.?\d*|\.\d+))(?:(?:e|[x×*]10\^?)(?P<exponent>[-+]?\d{1,4}))?%?", re.ASCII
)
_GROUPED_THOUSANDS = re.compile(r"[<>=+-]*[1-9]\d{0,2}(,\d{3})+(?P<decimals>\.\d*)?", re.ASCII)


@dataclass(frozen=True)
class Printed:
    text: str
    value: float
    span: Span
    is_bound: bool

    def __str__(self) -> str:
        return self.text


def plain(text: str) -> str:
    """The text with typographic minus signs, raised digits, raised points and odd spaces made ordinary."""
    # Raised digits are an exponent after "× 10", and after any other number a footnote.
    text = re.sub(r"([x×*]\s?10)(?=[⁻⁺⁰¹²³⁴-⁹])", r"\1^", text)
    text = re.sub(r"(?<=[0-9)\]])[⁰¹²³⁴-⁹]+", "", text)
    return unicodedata.normalize("NFKC", text).translate(_SIGNS).strip()


def read_number(text: str) -> Printed:
    """Raises ValueError, with the remedy, for text that is not one number or one bound."""
    typed = "".join(plain(text).lower().split()).rstrip("*†‡")
    if typed.lstrip("+-") in ("inf", "infinity", "∞"):
        end = -VAST if typed.startswith("-") else VAST
        return Printed(text.strip(), end, Span.of(end, end / VAST), is_bound=True)
    found = _NUMBER.fullmatch(_without_commas(typed, text)) if len(typed) <= MAX_LENGTH else None
    if not found:
        raise ValueError(f'"{text[:MAX_LENGTH]}" is not a number. Write it as printed, such as 0.70, <0.001 or 4e-08.')
    number = Decimal(f"{found['digits']}e{found['exponent'] or 0}")
    value = float(number)
    if number.adjusted() >= 300:
        raise ValueError(f'"{text}" is beyond the limit of 1e300. Write >1e299, or leave it out.')
    if found["bound"]:
        span = Span.of(-VAST, value) if found["bound"] == "<" else Span.of(value, VAST)
        return Printed(text.strip(), value, span, is_bound=True)
    half = max(_last_place(number, found) / 2, abs(number) * FINEST)
    return Printed(text.strip(), value, Span.of(float(number - half), float(number + half)), is_bound=False)


def read_count(text: str) -> int:
    digits = "".join(plain(text).split())
    if not re.fullmatch(r"\d{1,12}(\.0)?|\d{1,3}(,\d{3}){1,3}", digits, re.ASCII):
        raise ValueError(f'"{text[:MAX_LENGTH]}" is not a count. Write a whole number of up to 12 digits.')
    return int(digits.removesuffix(".0").replace(",", ""))


def _without_commas(typed: str, text: str) -> str:
    grouped = _GROUPED_THOUSANDS.fullmatch(typed)
    if not grouped:
        return typed.replace(",", ".")
    if typed.count(",") == 1 and not grouped["decimals"]:
        whole, decimal = typed.replace(",", ""), typed.replace(",", ".")
        raise ValueError(f'"{text}" could be {whole} or {decimal}. Write the one that is meant.')
    return typed.replace(",", "")


def _last_place(number: Decimal, found: re.Match[str]) -> Decimal:
    place = int(number.as_tuple().exponent)
    if "." not in found["digits"]:
        # 1200 may be a figure given to two significant digits.
        digits = found["digits"].lstrip("+-0")
        place += len(digits[2:]) - len(digits[2:].rstrip("0"))
    return Decimal(1).scaleb(place)
