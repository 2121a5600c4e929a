"""Measure how often the audit accuses an honest table, and how often it flags a planted error.

    python benchmarks/audit_simulation.py [--tables 1000] [--seed 1]

The fits, the printing and the decision that an error can be detected at all share no code with the audit.
"""

import argparse
import copy
import math
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from decimal import Decimal
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import optimize, special

from multibirth.audit.checks.method import METHOD
from multibirth.audit.run import printed_findings
from multibirth.audit.schema import Claims

Array = NDArray[np.floating]
Paper = dict[str, Any]  # the content of a claims file

Z95 = 1.959963984540054
LAYOUTS = (
    ("estimate", "std_error", "statistic", "p_value"),
    ("estimate", "std_error", "p_value"),
    ("estimate", "std_error", "p_value", "conf_low", "conf_high"),
    ("estimate", "std_error", "statistic", "p_value", "conf_low", "conf_high"),
    ("estimate", "std_error", "statistic", "p_value", "odds_ratio", "odds_ratio_low", "odds_ratio_high"),
    ("estimate", "std_error", "p_value", "odds_ratio", "odds_ratio_low", "odds_ratio_high"),
    ("odds_ratio", "odds_ratio_low", "odds_ratio_high", "p_value"),
    ("odds_ratio", "odds_ratio_low", "odds_ratio_high"),
)
ON_LINK_SCALE = {"odds_ratio": "estimate", "odds_ratio_low": "conf_low", "odds_ratio_high": "conf_high"}


# Data and fits


@dataclass(frozen=True)
class Fit:
    estimates: Array
    errors: Array
    deviance: float


@dataclass(frozen=True)
class Data:
    x: Array
    y: Array
    link: str

    def fit(self, held: tuple[int, float] | None = None, start: Array | None = None) -> Fit:
        """Fisher scoring with step halving, optionally with one coefficient held at a value."""
        beta = np.zeros(self.x.shape[1]) if start is None else start.copy()
        free = np.ones(len(beta), dtype=bool)
        if held:
            free[held[0]], beta[held[0]] = False, held[1]
        x = self.x[:, free]
        deviance, score, weight = self._at(beta)
        for _ in range(200):
            information = (x.T * weight) @ x
            step = np.linalg.solve(information, x.T @ score)
            if step @ information @ step < 1e-13:
                return Fit(beta, np.sqrt(np.diag(np.linalg.inv(information))), deviance)
            for halvings in range(40):
                trial = beta.copy()
                trial[free] += step / 2**halvings
                if (moved := self._at(trial))[0] <= deviance + 1e-9:
                    break
            beta, (deviance, score, weight) = trial, moved
        raise np.linalg.LinAlgError("no convergence")

    def likelihood_root(self, full: Fit, term: int, value: float) -> float:
        return math.sqrt(max(0, self.fit((term, value), full.estimates).deviance - full.deviance))

    def profile_limit(self, full: Fit, term: int, side: int) -> float:
        def excess(distance: float) -> float:
            return self.likelihood_root(full, term, full.estimates[term] + side * distance * full.errors[term]) - Z95

        far = next((distance for distance in (2.5, 4, 8, 16) if excess(distance) > 0), None)
        if far is None:
            raise np.linalg.LinAlgError("no finite limit")
        return float(full.estimates[term] + side * full.errors[term] * optimize.brentq(excess, 0, far, xtol=1e-6))

    def _at(self, beta: Array) -> tuple[float, Array, Array]:
        eta = self.x @ beta
        if self.link == "logit":
            log_p, log_q = special.log_expit(eta), special.log_expit(-eta)
            log_density = log_p + log_q
        else:
            log_p, log_q = special.log_ndtr(eta), special.log_ndtr(-eta)
            log_density = -(eta**2) / 2 - math.log(2 * math.pi) / 2
        observed = np.where(self.y == 1, log_p, log_q)
        score = (2 * self.y - 1) * np.exp(log_density - observed)
        return -2 * float(observed.sum()), score, np.exp(2 * log_density - log_p - log_q)


def draw_data(rng: np.random.Generator) -> Data:
    n = round(math.exp(rng.uniform(math.log(40), math.log(5000))))
    kinds: list[Callable[[], Array]] = [
        lambda: 1.0 * (rng.random(n) < rng.uniform(0.05, 0.5)),
        lambda: 1.0 * (rng.random(n) < 0.5),
        lambda: rng.normal(size=n),
        lambda: rng.normal(30, 6, n).round(),
        lambda: 1.0 * rng.poisson(2, n),
        lambda: rng.lognormal(3, 0.7, n),
    ]
    columns = [kinds[rng.integers(len(kinds))]() for _ in range(rng.integers(1, 7))]
    if len(columns) > 1 and rng.random() < 0.2:
        columns.append(columns[0] * columns[1])
    x = np.column_stack(columns)
    eta = (x - x.mean(0)) / (x.std(0) + 1e-9) @ rng.normal(0, 0.4, x.shape[1]) + special.logit(rng.uniform(0.05, 0.6))
    y = 1.0 * (rng.random(n) < special.expit(eta))
    return Data(np.column_stack([np.ones(n), x]), y, "probit" if rng.random() < 0.2 else "logit")


# Printing


@dataclass(frozen=True)
class Style:
    columns: tuple[str, ...]
    interval: str
    test: str
    digits: int
    significant_digits: bool
    p_format: str
    ratio_of_rounded: bool
    context: str
    both_links: bool

    def number(self, value: float) -> str:
        if self.significant_digits or abs(value) >= 1e6:
            return f"{value:#.{self.digits}g}".rstrip(".")
        return f"{value:.{self.digits}f}"

    def p_value(self, p: float) -> str:
        formats = {"bound": "<0.001" if p < 0.001 else f"{p:.3f}", "two": "<0.01" if p < 0.01 else f"{p:.2f}"}
        formats |= {"zeros": f"{p:.3f}", "four": f"{p:.4f}", "scientific": "<2e-16" if p < 2e-16 else f"{p:#.3g}"}
        return formats[self.p_format]


def draw_style(rng: np.random.Generator, link: str) -> Style:
    layouts = [layout for layout in LAYOUTS if link == "logit" or "odds_ratio" not in layout]
    return Style(
        columns=layouts[rng.integers(len(layouts))],
        interval=rng.choice(["wald", "two", "profile"], p=[0.55, 0.05, 0.4]),
        test=rng.choice(["z", "chi-square", "t", "likelihood ratio"], p=[0.65, 0.15, 0.05, 0.15]),
        digits=int(rng.integers(2, 5)),
        significant_digits=rng.random() < 0.25,
        p_format=rng.choice(["bound", "two", "zeros", "four", "scientific"]),
        ratio_of_rounded=rng.random() < 0.1,
        context=rng.choice(["none", "counts", "fit"], p=[0.2, 0.3, 0.5]),
        both_links=link == "probit" and rng.random() < 0.5,
    )


def print_row(data: Data, fit: Fit, term: int, style: Style) -> dict[str, str]:
    estimate, error = fit.estimates[term], fit.errors[term]
    z, df = estimate / error, len(data.y) - len(fit.estimates)
    root = data.likelihood_root(fit, term, 0) if style.test == "likelihood ratio" else abs(z)
    p = 2 * (special.stdtr(df, -root) if style.test == "t" else special.ndtr(-root))
    values = {"estimate": estimate, "std_error": error, "statistic": z**2 if style.test == "chi-square" else z}
    is_profile = style.interval == "profile" and {"conf_low", "odds_ratio_low"} & set(style.columns)
    for name, side in (("conf_low", -1), ("conf_high", 1)):
        wald = estimate + side * error * (2 if style.interval == "two" else Z95)
        values[name] = data.profile_limit(fit, term, side) if is_profile else wald
    if style.ratio_of_rounded and "estimate" in style.columns:
        values["estimate"] = float(style.number(estimate))
    values |= {ratio: math.exp(min(values[name], 600)) for ratio, name in ON_LINK_SCALE.items()}
    return {name: style.p_value(p) if name == "p_value" else style.number(values[name]) for name in style.columns}


def print_paper(data: Data, fit: Fit, style: Style) -> Paper:
    n, k = data.x.shape
    first = 0 if "estimate" in style.columns else 1
    terms = {f"x{term}" if term else "intercept": print_row(data, fit, term, style) for term in range(first, k)}
    model: Paper = {"link": data.link, "terms": terms}
    if style.context == "fit":
        null = Data(data.x[:, :1], data.y, data.link).fit()
        model |= {"parameters": str(k), "df_residual": str(n - k), "aic": f"{fit.deviance + 2 * k:.2f}"}
        model |= {"deviance": f"{fit.deviance:.2f}", "null_deviance": f"{null.deviance:.2f}"}
        model["deviance_p"] = f"{special.chdtrc(n - k, fit.deviance):.3f}"
        model["auc"] = print_auc(data.x @ fit.estimates, data.y)
    counts = {} if style.context == "none" else {"n": str(n), "events": str(int(data.y.sum()))}
    logit = Data(data.x, data.y, "logit")
    beside = print_paper(logit, logit.fit(), replace(style, both_links=False))["models"] if style.both_links else []
    return {**counts, "models": [model, *beside]}


def print_auc(score: Array, y: Array) -> dict[str, str]:
    """DeLong's interval, from every pair of an event and a non-event."""
    wins = (np.sign(score[y == 1, None] - score[y == 0]) + 1) / 2
    error = math.sqrt(wins.mean(1).var(ddof=1) / wins.shape[0] + wins.mean(0).var(ddof=1) / wins.shape[1])
    sides = {"value": 0, "low": -1, "high": 1}
    return {name: f"{min(1, wins.mean() + side * Z95 * error):.3f}" for name, side in sides.items()}


def honest_table(rng: np.random.Generator) -> tuple[Paper, Style, int]:
    """A paper, its style and its residual df. Separated data, which have no estimates to print, are drawn again."""
    while True:
        data = draw_data(rng)
        style = draw_style(rng, data.link)
        try:
            with np.errstate(all="ignore"):
                fit = data.fit()
                if min(data.y.sum(), (1 - data.y).sum()) >= 5 and (fit.errors[1:] * data.x[:, 1:].std(0)).max() < 20:
                    return print_paper(data, fit, style), style, len(data.y) - len(fit.estimates)
        except np.linalg.LinAlgError:
            continue


# Planted errors


def flip_sign(text: str) -> str | None:
    return text[1:] if text.startswith("-") else f"-{text}"


def swap_digits(text: str, rng: np.random.Generator) -> str | None:
    places = [at for at, character in enumerate(text.partition("e")[0]) if character.isdigit()]
    pairs = [(a, b) for a, b in pairwise(places) if text[a] != text[b]]
    if not pairs:
        return None
    a, b = pairs[rng.integers(len(pairs))]
    return text[:a] + text[b] + text[a + 1 : b] + text[a] + text[b + 1 :]


def plant(kind: str, paper: Paper, rng: np.random.Generator) -> tuple[Paper, str | None] | None:
    """A copy with one number changed, and the term that it belongs to, or None where the table has no such number."""
    changed = copy.deepcopy(paper)
    model = changed["models"][0]
    if kind == "wrong df":
        if "df_residual" not in model:
            return None
        model["df_residual"] = str(int(model["df_residual"]) + rng.choice([-10, -2, -1, 1, 2, 10]))
        return changed, None
    name = str(rng.choice(list(model["terms"])))
    row = model["terms"][name]
    signed = [column for column in row if column in ("estimate", "statistic", "conf_low", "conf_high")]
    columns = signed if kind == "sign" else [column for column in row if kind == "wrong row" or "<" not in row[column]]
    others = [other for other in model["terms"] if other != name]
    if not columns or (kind == "wrong row" and not others):
        return None
    column = str(rng.choice(columns))
    slips: dict[str, Callable[[str], str | None]] = {
        "sign": flip_sign,
        "swapped digits": lambda text: swap_digits(text, rng),
        "wrong row": lambda _: model["terms"][rng.choice(others)][column],
        "wrong exponent": lambda text: str(Decimal(text).scaleb(int(rng.choice([-1, 1])))),
    }
    wrong = slips[kind](row[column])
    if wrong in (None, row[column]):
        return None
    row[column] = wrong
    return changed, name


# Whether an error can be detected at all


def rounding_range(text: str) -> tuple[float, float]:
    if text.startswith("<"):
        return 0, float(text[1:])
    half = Decimal(1).scaleb(int(Decimal(text).as_tuple().exponent)) / 2
    return float(Decimal(text) - half), float(Decimal(text) + half)


def is_attainable(row: dict[str, str], style: Style, df: int) -> bool:
    """Whether some estimate and error print as this row under the method that really made the table.

    Given the estimate's sign, each printed number bounds a linear function of the two, so a linear program decides.
    A profile limit need only lie on its own side, and a likelihood-ratio p-value need only be a probability.
    """
    ranges = {column: rounding_range(text) for column, text in row.items()}
    if ranges.get("p_value", (0, 1))[0] > 1 or any(ranges[ratio][1] <= 0 for ratio in ON_LINK_SCALE if ratio in row):
        return False
    if style.test == "chi-square" and ranges.get("statistic", (0, 1))[1] < 0:
        return False
    if style.ratio_of_rounded and "estimate" in row and "odds_ratio" in row:
        low, high = ranges.pop("odds_ratio")
        if math.log(high) < ranges["estimate"][0] or math.log(max(low, 1e-300)) > ranges["estimate"][1]:
            return False
    for sign in (-1, 1):
        constraints = np.array(list(_constraints(ranges, style, df, sign)))
        bounds = [(0, None) if sign > 0 else (None, 0), (0, None)]
        # The solver's tolerance is absolute, so the unknowns are in millionths.
        if optimize.linprog([0, 0], constraints[:, :2], constraints[:, 2] * 1e6, bounds=bounds).status == 0:
            return True
    return False


def _constraints(
    ranges: dict[str, tuple[float, float]], style: Style, df: int, sign: int
) -> Iterator[tuple[float, float, float]]:
    """Each (a, b, c) means a × estimate + b × error ≤ c."""
    for column, (low, high) in ranges.items():
        if column in ON_LINK_SCALE:
            column, low, high = ON_LINK_SCALE[column], math.log(low) if low > 0 else -1e6, math.log(high)
        if column == "std_error":
            yield from ((0, -1, -low), (0, 1, high))
        elif column in ("estimate", "conf_low", "conf_high"):
            side = {"estimate": 0, "conf_low": -1, "conf_high": 1}[column]
            if side and style.interval == "profile":
                yield (-1, 0, -low) if side < 0 else (1, 0, high)
            else:
                multiplier = side * (2 if style.interval == "two" else Z95)
                yield from ((-1, -multiplier, -low), (1, multiplier, high))
        elif column == "statistic" and style.test != "chi-square":
            yield from ((-1, low, 0), (1, -high, 0))
        elif column == "statistic":
            yield from ((-sign, math.sqrt(max(low, 0)), 0), (sign, -math.sqrt(high), 0))
        elif style.test != "likelihood ratio":
            tails = np.clip([high, low], 1e-300, 1) / 2
            least, most = -(special.stdtrit(df, tails) if style.test == "t" else special.ndtri(tails))
            yield -sign, least, 0
            if low > 0:
                yield sign, -most, 0


# The count


@dataclass
class Tally:
    tables: int = 0
    accused: int = 0
    doubted: int = 0
    planted: Counter[str] = field(default_factory=Counter)
    flagged: Counter[str] = field(default_factory=Counter)
    constrained: Counter[str] = field(default_factory=Counter)
    caught: Counter[str] = field(default_factory=Counter)


def alarms(paper: Paper) -> set[tuple[str, str, str]]:
    """The numerical findings that are not clean. Remarks on method are true of many honest tables."""
    return {
        (finding.verdict, finding.check, finding.subject)
        for finding in printed_findings(Claims.model_validate(paper))
        if finding.verdict in ("inconsistent", "suspect") and not finding.check.startswith(METHOD)
    }


def simulate(tables: int, seed: int) -> Tally:
    tally = Tally(tables)
    for rng in np.random.default_rng(seed).spawn(tables):
        paper, style, df = honest_table(rng)
        before = alarms(paper)
        tally.accused += any(verdict == "inconsistent" for verdict, _, _ in before)
        tally.doubted += any(verdict == "suspect" for verdict, _, _ in before)
        for kind in ("sign", "swapped digits", "wrong row", "wrong exponent", "wrong df"):
            if planted := plant(kind, paper, rng):
                changed, term = planted
                # A wrong df always breaks n = df + parameters.
                is_constrained = term is None or not is_attainable(changed["models"][0]["terms"][term], style, df)
                is_flagged = any(term in (None, subject) for _, _, subject in alarms(changed) - before)
                tally.planted[kind] += 1
                tally.flagged[kind] += is_flagged
                tally.constrained[kind] += is_constrained
                tally.caught[kind] += is_constrained and is_flagged
    return tally


def main() -> None:
    parser = argparse.ArgumentParser(description="Run the audit on simulated tables, honest and with planted errors.")
    parser.add_argument("--tables", type=int, default=1000)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    tally = simulate(options.tables, options.seed)
    print(f"{tally.tables} honest tables: {tally.accused} inconsistent, {tally.doubted} with a numerical suspect\n")
    print("| Error | Planted | Flagged | Constrained | Flagged among those |\n|---|--:|--:|--:|--:|")
    counters = (tally.planted, tally.flagged, tally.constrained, tally.caught)
    rows = {kind: [counter[kind] for counter in counters] for kind in sorted(tally.planted)}
    for kind, (planted, flagged, constrained, caught) in {**rows, "all": [c.total() for c in counters]}.items():
        print(f"| {kind} | {planted} | {flagged} | {constrained} | {caught} ({caught / max(constrained, 1):.1%}) |")


if __name__ == "__main__":
    main()
