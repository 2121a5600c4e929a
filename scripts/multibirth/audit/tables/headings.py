"""What a heading says that its column holds."""

import re
from functools import lru_cache

from multibirth.audit.notation import NO_RATIO, cleaned, ratios_named, without_ratios
from multibirth.audit.schema import PrintedTerm

MAX_HEADING = 200
# Tried in this order, and each match is used up, so that "Pr(>|z|)" is not also a z.
_WORDS = {
    "p_value": r"\bpr? ?\(? ?> ?\|? ?(z|t|chi ?sq)\b|\b(p|p ?val|p ?values?|prob|sig|significance)\b",
    "std_error": r"\bs ?e\b( ?\(? ?(b|β|coef)\b|(?! ?(?!of|for)[a-z]{3}))|\b(std|st|standard) ?(err|error|errors)\b",
    "low": r"\b(lower|lcl|lci|ll)\b|^\W*(conf )?low\W*$|^\W*(2 5|0 025)\W*$",
    "high": r"\b(upper|ucl|uci|ul)\b|^\W*(conf )?high\W*$|^\W*(97 5|0 975)\W*$",
    "interval": r"(\b|(?<=\d))c ?[il]s?(\b|(?=\d))|(\bwald )?\bconf(idence)?\b|\bintervals?\b",
    "statistic": r"\b(z|t|wald|statistic|chi ?(sq|square|squared|2)|χ ?2?)\b",
    "estimate": r"\b(estimates?|est|coef|coeff|coefficients?|β|beta)\b|^\W*b\b(?! ?[^\W\d])",
    "count": r"\b(n|no|nb|numbers?|frequency|total|cases|controls|events)\b|(?<![\d ]) ?%|^%",
}
_OTHER_TEST = re.compile(r"(?i)trend|interact|heterog|homog|overall|global|linear|between")
_LEVEL = re.compile(r"(?<![\d.])((?:8|9)\d(?:\.\d)?) ?%")
_FIELDS = {
    "odds_ratio": "ratio",
    "odds_ratio_low": "low",
    "odds_ratio_high": "high",
    "conf_low": "low",
    "conf_high": "high",
}


@lru_cache(maxsize=4096)  # each row asks for its headings' again
def roles(heading: str) -> list[str]:
    """What a heading names, in its order: `OR (95% CI)` gives ratio and interval."""
    text = cleaned(heading[: 2 * MAX_HEADING])[0][:MAX_HEADING]
    if (key := re.sub(r"[. ]", "_", text.lower())) in PrintedTerm.model_fields.keys() - {
        "where",
        "sign",
        "significant",
    }:
        return [_FIELDS.get(key, key)]
    found = {}
    if logarithm := re.search(r"(?i)\b(log|ln) ?\(? ?(or|hr|odds( ratio)?)\b", text):
        found["estimate"], text = logarithm.start(), text.replace(logarithm[0], " " * len(logarithm[0]))
    if re.fullmatch(r"\W*(adj\w* |[acu])?or\W*(95.*)?|point estimate", text.lower()):
        text = text.upper().replace("POINT ESTIMATE", "OR")
    if named := ratios_named(text):
        found["ratio"] = named[0][1].start()
    text = re.sub(r"\. ?|[_-]", " ", without_ratios(text).lower())
    for role, pattern in _WORDS.items():
        if match := re.search(pattern, text):
            found.setdefault(role, match.start())
            text = re.sub(pattern, lambda used: " " * len(used[0]), text)
    return sorted(found, key=found.__getitem__)


def measure_of(text: str) -> str:
    """The kind of ratio that it names, if any."""
    named = ratios_named(cleaned(text)[0])
    return named[0][0] if named else ""


def names_no_ratio(text: str) -> bool:
    return bool(NO_RATIO.search(without_ratios(cleaned(text)[0])))


def is_of_another_test(heading: str) -> bool:
    """A p-value that is not that of any one estimate."""
    return bool(_OTHER_TEST.search(heading))


def confidence_of(text: str) -> str | None:
    return found[1] if (found := _LEVEL.search(text)) and "interval" in roles(text) else None
