"""How papers write numbers, intervals and the names of ratios, in a cell or in a sentence."""

import re

from multibirth.audit.article import LOWERED, RAISED
from multibirth.audit.printed import plain

COEFFICIENT = "coefficient"
_EXPONENT = r"[eE][-+]?\d{1,3}| ?[x×*] ?10\^[-+]?\d{1,3}"
NUMBER = rf"(?:[<>]=? ?)?[-+]?(?:[Ii]nf(?:inity)?\b|∞|(?:\d{{1,12}}(?:\.\d{{1,15}})?|\.\d{{1,15}})(?:{_EXPONENT})?)"
BETWEEN = r"(?: ?(?:to|and|[-,;:~]) ?| )"
CONFIDENCE = (
    r"(?:(?P<level>[5-9]\d(?:\.\d)?) ?% ?-? ?)?"
    r"(?:C\.? ?I\.?s?|CL|IC|CrI|[Cc]onfidence [Ii]ntervals?|[Cc]onfidence [Ll]imits)"
    r"(?: ?[(\[]?(?:95 ?%|95\b(?![.,]))[)\]]?)?(?: ?[(\[](?:95 ?% ?)?CI[)\]])?"
)
P_VALUE = rf"\b[Pp](?:[- ]?values?)? ?(?:= ?|(?=[<>]))(?P<p>{NUMBER})"
# Abbreviations keep their case, as "or" is a word and "hr" an hour.
_PREFIX = r"(?<![A-Za-z])(?:[Aa]dj\.? ?|[AaCcUuMm]|s)?"
RATIOS = {
    "odds ratio": rf"{_PREFIX}P?ORs?(?:adj|[a-d])?(?![A-Za-z])"
    r"|(?i:\bodds?[- _]?ratios?|\bexp ?\( ?(?:b|β|coef|est\w*) ?\)|\bodds\b)",
    "hazard ratio": rf"{_PREFIX}HRs?(?![A-Za-z])|(?i:\bhaz(?:ards?|\.)[- _]?ratios?)",
    "risk ratio": rf"{_PREFIX}(?:I?RRR?|PR)s?(?![A-Za-z])"
    r"|(?i:\b(?:risk|rate|prevalence)[- _]?ratios?|\brelative risks?)",
}
_RATIO = re.compile("|".join(f"({pattern})" for pattern in RATIOS.values()))
NO_RATIO = re.compile(
    r"(?i)\b(?:means?|medians?|diff\w*|changes?|prevalence|incidence|proportions?|percent\w*|rates?|sensitivity|"
    r"specificity|range|iqr|coefficients?|beta|slope|correlation|kappa|positivity|reduction|effect size)\b|β"
    r"|(?-i:\b(?:AUC|MD|SMD|RD|ARR|NNT|ICC|[PN]PV)\b)"
)
_RAISED_LETTERS = re.compile("[ᵃᵇᶜᵈᵉᶠᵍʰ]+")
_MARK = re.compile(rf"{RAISED}([^{LOWERED}]*){LOWERED}?|((?:\*(?! ?10\^)|[∗⁎†‡§¶#‖¥$]|(?<=\d)\+(?= ?[(\[]|$))+)")


def ratios_named(text: str) -> list[tuple[str, re.Match[str]]]:
    return [(list(RATIOS)[(found.lastindex or 1) - 1], found) for found in _RATIO.finditer(text)]


def without_ratios(text: str) -> str:
    return _RATIO.sub(lambda found: " " * len(found[0]), text)


def cleaned(text: str) -> tuple[str, list[str]]:
    """The text in ordinary characters, and the footnote marks that were taken out of it."""
    text = re.sub(
        rf"([x×*]\s?10)\s?{RAISED}([-−–+]?\s?\d+){LOWERED}",
        lambda found: f"{found[1]}^{found[2].replace(' ', '')}",
        text,
    )
    text = _RAISED_LETTERS.sub(lambda found: f"{RAISED}{plain(found[0])}{LOWERED}", text)
    text = re.sub(r"(?<=\d)[\u2008\u2009\u200a\u202f\u00a0](?=\d{3}(?![\d.·]))", "", text)  # parts thousands
    marks = [(found[1] or found[2] or "").replace("∗", "*").replace("⁎", "*") for found in _MARK.finditer(text)]
    text = plain(_MARK.sub(" ", text).replace("\u00ad", "").replace("\u200b", "").replace("•", "·").replace("∙", "·"))
    text = re.sub(r"(^|[(\[=,;]|to) ?- (?=\.?\d)", r"\1 -", " ".join(text.split()))
    return re.sub(r"(?<=[(\[]) | (?=[)\],;])", "", text).strip(), marks
