"""Stars and words of significance against the interval."""

import math
import re
from collections import Counter
from collections.abc import Iterator

from scipy.special import ndtr

from multibirth.audit.article import as_shown
from multibirth.audit.estimate import Estimate
from multibirth.audit.finding import Finding, Weight, should
from multibirth.audit.notation import cleaned
from multibirth.audit.tables.reading import ReadModel
from multibirth.models.inference import Z

MARGIN = 0.3  # in z, for rounding and for a test that is not the interval's
_STAR = re.compile(
    r"(?<![*\w])(\*{1,3}) ?[=:]? ?(?:[A-Za-z ,]{0,45}?\(?)"
    r"[Pp](?:[- ]?value)? ?(?:of |is )?(?:<|≤|less than)=? ?(0?[.·]\d+)"
)
_DENIED = re.compile(
    r"(?i)\b(?:not?|non|neither|nor|without|lost|failed|borderline|marginal\w*|near\w*|almost|approach\w*|trend\w*)\b"
    r"|insignif|nonsignif"
)
_OTHER_LEVEL = re.compile(
    r"(?i)clinical(?:ly)? (?:non-?|in)?signif|signif\w+ (?:level|at)|bonferroni|correct|\b(?:90|99) ?%"
    r"|\b(?:but|however|although|though|whereas|while|except|only|interaction)\b"
)


def star_findings(model: ReadModel) -> Iterator[Finding]:
    """Only where the table says what its stars mean, and most of the column bears that out."""
    grid = model.panel.grid
    levels = {
        stars: float(level.replace("·", "."))
        for stars, level in _STAR.findall(as_shown(f"{grid.caption} {grid.notes}").replace("∗", "*"))
    }
    judged = [
        (each, _stars(each, levels)) for each in model.estimates.values() if each.error and each.whole[0].value > 0
    ]
    if not any(stars for _, stars in judged) or model.columns.confidence != "95":
        return
    findings = [_of_stars(model, estimate, stars, levels) for estimate, stars in judged]
    if sum(each.verdict == "consistent" for each in findings) >= 0.75 * len(findings):
        yield from findings


def _stars(estimate: Estimate, levels: dict[str, float]) -> str:
    return next((mark for mark in estimate.marks if mark in levels), "")


def _of_stars(model: ReadModel, estimate: Estimate, stars: str, levels: dict[str, float]) -> Finding:
    error = estimate.error or 1
    z = abs(estimate.whole[0].span.log()) / error
    # The limits are rounded too, which matters for a narrow interval.
    slack = MARGIN + z.high * max(each.span.log().width for each in estimate.whole[1:]) / (2 * Z * error)
    least, most = 2 * ndtr(-z.high - min(slack, 40)), 2 * ndtr(-max(z.low - slack, 0))
    if stars:
        holds = least < levels[stars] or (
            levels[stars] < 0.05 and estimate.excludes_one is not False and least < 10 * levels[stars]
        )
        said, doubt = f"{stars} (p < {levels[stars]:g})", "Its stars claim more than its interval shows."
    else:
        # Stars on a column of p-values may be for the variable as a whole.
        is_unstarred = "p_value" not in estimate.figures and "p_value" in model.columns.columns
        holds = most > max(levels.values()) or is_unstarred or any("*" in mark for mark in estimate.marks)
        said, doubt = "no star", "It has no star, though its interval is as far from 1 as those that have."
    p = f"{2 * ndtr(-abs(math.log(estimate.whole[0].value)) / error):.2g}"
    changes = estimate.excludes_one is not bool(stars)
    return Finding(
        "Stars",
        estimate.subject,
        said,
        f"p = {p}",
        *should(holds, "Its stars agree with its interval.", doubt),
        where=estimate.where,
        arithmetic=f"{estimate} gives p = {p}",
        slip=estimate.where,
        weight=Weight.CONCLUSION if changes else Weight.COSMETIC,
    )


def word_findings(estimates: list[Estimate]) -> Iterator[Finding]:
    """Only for a sentence of one ratio and one verdict, as it cannot be told which of several is meant."""
    ratios = Counter(each.sentence for each in estimates)
    for estimate in (each for each in estimates if ratios[each.sentence] == 1 and each.excludes_one is not None):
        sentence = cleaned(estimate.sentence)[0]
        words = list(re.finditer(r"(?i)significan", sentence))
        place = sentence.find(str(estimate.whole[0]))
        if len(words) != 1 or _OTHER_LEVEL.search(sentence) or not 0 < place - words[0].end() < 160:
            continue
        if re.search(r"\d\.\d|;", sentence[words[0].end() : place]):
            continue  # another figure stands between
        is_denied = bool(_DENIED.search(sentence[: words[0].end()]))
        if is_denied and not re.search(
            r"(?i)(?:\bnot? (?:\w+ ){0,2}|\bnon-?|\bin)significan$", sentence[: words[0].end()]
        ):
            continue
        said = "not significant" if is_denied else "significant"
        shown = "excludes 1" if estimate.excludes_one else "includes 1"
        judgement = should(
            estimate.excludes_one != is_denied,
            "The interval agrees with the words.",
            f"The text calls it {said}, but its interval {shown}. The words may be about another test.",
        )
        yield Finding(
            "Stated significance",
            estimate.subject,
            said,
            f"the interval {shown}",
            *judgement,
            where=estimate.where,
            arithmetic=str(estimate),
            slip=estimate.where,
            weight=Weight.CONCLUSION,
        )
