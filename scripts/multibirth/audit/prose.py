"""The ratios in an article's sentences."""

import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress

from multibirth.audit.article import Passage
from multibirth.audit.estimate import HIGH, LOW, RATIO, Estimate, is_centred
from multibirth.audit.notation import (
    BETWEEN,
    CONFIDENCE,
    NO_RATIO,
    NUMBER,
    P_VALUE,
    cleaned,
    ratios_named,
    without_ratios,
)
from multibirth.audit.printed import read_number

MAX_SENTENCE = 2000
SUBJECT_WORDS = 9
_SENTENCE_END = re.compile(r"(?<!\bvs)(?<!\bal)(?<!C\.I)(?<!\be\.g)(?<!\bi\.e)[.!?] (?=[A-Z])")
_VALUE = rf"(?<![\d.,/-])(?<![A-Za-z])(?P<value>{NUMBER})(?![\d%]| %|\.\d)"
_LIMITS = rf"(?P<low>{NUMBER}){BETWEEN}(?P<high>{NUMBER})(?![\d%]| %|\.\d)"
_FIRST_P = P_VALUE.replace("<p>", "<first_p>")
_LEAD = (
    rf"(?P<lead>[,;:]? ?[(\[]?(?:{_FIRST_P}[,;] ?)?(?:with (?:an? )?)?(?:{CONFIDENCE}|95 ?%)"
    r"(?:,? (?:of|was|from))?[,:=]? ?=? ?[(\[]?)"
)
_WITH_INTERVAL = re.compile(rf"{_VALUE}(?:{_LEAD}|[,;]? ?[(\[]|[,;] ){_LIMITS}(?:[)\]]?[,;]? ?[(\[]?{P_VALUE})?")
_ALONE = re.compile(rf"{_VALUE}(?:[,;] ?{P_VALUE})?")
_EXPONENTIAL = re.compile(rf"\bexp ?\(({NUMBER})\) ?= ?({NUMBER})")
_JOINING = re.compile(r"[)\]]?(?: ?[(\[]\w{2,4}[)\]])?(?: ?[(\[]95 ?% ?CI[)\]])?[,:]? ?(?:=|of|was|is)?:? ?")


def numbered(passages: list[Passage]) -> Iterator[tuple[str, Passage]]:
    """Each with its place. A PDF's page is one passage."""
    counts, seen = Counter(each.where for each in passages), Counter[str]()
    for each in passages:
        seen[each.where] += 1
        yield each.where + (f", paragraph {seen[each.where]}" if counts[each.where] > 1 else ""), each


def ratios_in(passages: list[Passage]) -> list[Estimate]:
    found: list[Estimate] = []
    for where, passage in numbered(passages):
        if not re.search(r"\d[.·]\d", passage.text):
            continue
        sentences = _SENTENCE_END.split(cleaned(passage.text)[0])
        own = [each for sentence in sentences for each in _of_sentence(sentence[:MAX_SENTENCE])]
        for place, estimate in enumerate(own, start=1):
            estimate.where = where + (f", ratio {place}" if len(own) > 1 else "")
        found += own
    return found


def _of_sentence(sentence: str) -> Iterator[Estimate]:
    for match in _EXPONENTIAL.finditer(sentence):
        with suppress(ValueError):
            figures = {"estimate": read_number(match[1]), RATIO: read_number(match[2])}
            yield Estimate("", _subject(sentence[: match.start()]), "odds ratio", figures, sentence=sentence)
    names = ratios_named(sentence)
    if not names:
        return
    found = list(_WITH_INTERVAL.finditer(sentence))
    for _, name in names:
        start = _JOINING.match(sentence, name.end())
        alone = _ALONE.match(sentence, start.end()) if start and name[0].lower() != "odds" else None
        if alone and "." in alone["value"] and not any(each.start() <= alone.start() < each.end() for each in found):
            found.append(alone)
    after = 0
    for match in sorted(found, key=lambda each: each.start()):
        before = [(measure, name) for measure, name in names if name.end() <= match.start()]
        with suppress(ValueError):
            if before and (estimate := _estimate(sentence, match, *before[-1], after)):
                yield estimate
        after = match.end()


def _estimate(sentence: str, match: re.Match[str], measure: str, name: re.Match[str], after: int) -> Estimate | None:
    parts = match.groupdict()
    texts = {
        RATIO: parts["value"],
        LOW: parts.get("low"),
        HIGH: parts.get("high"),
        "p_value": parts["p"] or parts.get("first_p"),
    }
    figures = {key: read_number(text) for key, text in texts.items() if text}
    is_joined = bool(_JOINING.fullmatch(sentence, name.end(), match.start())) and name[0].lower() != "odds"
    subject = sentence[after : name.start() if is_joined else match.start()]
    estimate = Estimate("", _subject(subject or sentence), measure, figures, is_sure=is_joined, sentence=sentence)
    if parts.get("level") not in (None, "95"):
        figures.pop("p_value", None)  # it is checked against a 95% interval
    if not estimate.whole:
        return estimate if figures[RATIO].value > 0 else None
    if "." not in f"{parts['value']}{parts['low']}{parts['high']}" or figures[RATIO].value < 0:
        return None
    if parts["value"] == "95" and not is_joined:
        return None  # the level of "95 CI"
    if is_joined and (parts["lead"] or sentence[match.end("value") : match.start("low")].strip()[-1:] in "(["):
        return estimate
    # The name is some way off, so the figures must look like a ratio, and nothing else may be named nearer.
    is_other = NO_RATIO.search(without_ratios(sentence[max(name.end(), match.start() - 40) : match.start()]))
    if is_centred(estimate.whole, True, 0.15):
        return None if is_other and is_centred(estimate.whole, False) else estimate
    is_flat = is_centred(estimate.whole, False, 0.15) or figures[LOW].value < 0
    return estimate if parts["lead"] and not is_other and not is_flat else None


def _subject(text: str) -> str:
    """The last words before the figures."""
    words = re.sub(r"(?i)\b(?:adjusted|crude|unadjusted)\W*$", "", text).strip(" ([,;:)]=").split()
    return ("…" if len(words) > SUBJECT_WORDS else "") + " ".join(words[-SUBJECT_WORDS:]) or "a ratio"
