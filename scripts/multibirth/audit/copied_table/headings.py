"""What each column of a coefficient table holds, and which model it belongs to."""

import re
from dataclasses import dataclass, field

from multibirth.audit.printed import plain
from multibirth.audit.schema import PrintedTerm

EFFECTS = ("estimate", "odds_ratio")
# An interval's columns get their scale later, from the heading or else from the numbers.
LIMITS = ("low", "high")
MAX_HEADING = 80

# Tried in this order, and each match is used up, so that "Pr(>|z|)" is not also a z.
_WORDS = {
    "p_value": r"pr? ?\(? ?> ?\|? ?(z|t|chi ?sq)\b|\b(p|pval|pvalue|prob|sig|significance)\b",
    "log_odds": r"\b(log|ln) ?\(? ?(or|odds( ratio)?)\b",
    "odds_ratio": r"\bexp ?\( ?\w+|\b(adj|[acu])?ors?\b|\bodds ratios?( estimates?)?\b|\bpoint estimate\b",
    "std_error": r"\bs ?e\b( ?\(? ?(b|β|coef)\b)?|\b(std|st|standard) ?(err|error|errors)\b",
    "low": r"\b(lower|low|lcl|lci|ll)\b|^\W*(2 5|0 025)\W*$",
    "high": r"\b(upper|high|ucl|uci|ul)\b|^\W*(97 5|0 975)\W*$",
    "interval": r"(\b|(?<=\d))c ?is?(\b|(?=\d))|(\bwald )?\bconf(idence)?\b|\binterval\b",
    "statistic": r"\b(z|t|wald|statistic|chi ?(sq|square|squared|2)|χ ?2?)\b",
    "estimate": r"\b(estimates?|est|coef|coeff|coefficients?|b|β|beta)\b",
}
_LEVEL = re.compile(r"(?<![\d.])([5-9]\d) ?%")


@dataclass
class ModelColumns:
    """The columns of one model."""

    label: str
    columns: dict[int, list[str]] = field(default_factory=dict)
    interval_of: str | None = None  # the effect that the interval's heading names
    confidence: str = "95"

    @property
    def held(self) -> set[str]:
        found = {role for column in self.columns.values() for role in column}
        return found | set(LIMITS) if "interval" in found else found


def roles(heading: str) -> list[str]:
    """What a heading names, in its order: `OR (95% CI)` gives odds_ratio and interval."""
    if len(heading) > MAX_HEADING:
        return []
    # The "or" of "mean or n (%)" is no odds ratio.
    text = " ".join(re.sub(r"[._-]", " ", plain(heading).replace(" or ", " ").lower()).split())
    if (key := text.replace(" ", "_")) in PrintedTerm.model_fields.keys() - {"where", "sign", "significant"}:
        return [key]
    found = {}
    for role, pattern in _WORDS.items():
        if match := re.search(pattern, text):
            found["estimate" if role == "log_odds" else role] = match.start()
            text = re.sub(pattern, lambda used: " " * len(used[0]), text)
    return sorted(found, key=found.__getitem__)


def blocks(headings: list[str], spanners: list[str]) -> list[ModelColumns]:
    """A new model starts where a kind of column comes again. `spanners` are the headings above the headings."""
    found: list[ModelColumns] = []
    for at, heading in enumerate(headings):
        named, scale = _own_roles(roles(heading))
        before = found[-1].columns.get(at - 1) if found else None
        if before == ["interval"] and (named == ["interval"] or not heading.strip()):
            # One heading may stand over two columns, a limit in each.
            found[-1].columns[at] = ["interval"]
            continue
        wanted = {*named, *(LIMITS if "interval" in named else ())}
        if set(named) & set(EFFECTS) and (not found or wanted & found[-1].held):
            found.append(ModelColumns(next(filter(str.strip, spanners[at:0:-1]), heading).strip()))
        # A test before any effect, or a second one after it, belongs to some other analysis.
        if named and found and not wanted & found[-1].held:
            block = found[-1]
            block.columns[at] = named
            block.interval_of = scale or block.interval_of
            if level := _LEVEL.search(heading):
                block.confidence = level[1]
    return found


def _own_roles(named: list[str]) -> tuple[list[str], str | None]:
    """`95% CI for Exp(B)` holds no odds ratio: there the effect only names the interval's scale."""
    effect = next((role for role in named if role in EFFECTS), None)
    if limit := [role for role in named if role in LIMITS]:
        if len(limit) == 1:
            return limit, effect
        named = list(dict.fromkeys("interval" if role in LIMITS else role for role in named))
    if named[:1] in (["interval"], ["std_error"], ["p_value"]):
        return named[:1], effect if named[0] == "interval" else None
    return named, effect if "interval" in named else None
