"""Seeded nonsense, made of the pieces that tables are."""

import random

import pytest

from multibirth.audit.article import LOWERED, RAISED, Article, Cell, Grid, Passage
from multibirth.audit.prose import ratios_in
from multibirth.audit.tables.cells import Kind, read_cell
from multibirth.audit.tables.headings import roles
from multibirth.audit.tables.reading import read_table
from multibirth.audit.whole_file import Reading

NUMBERS = ["0", "1", "0.00", "1.00", "2.87", "1.36", "6.04", "-0.5", "<0.001", ">999.99", "1e308", "1e-999", "∞", "12"]
SIGNS = [*"()[]-–−,;./%*†±<= \n²٣", " to ", RAISED, LOWERED, "ref", "×10", "95% CI", "OR ", "p=", "exp(", "9" * 20]
HEADINGS = ["OR (95% CI)", "Crude OR", "RR", "95% CI", "99.9% CI", "p", "B", "SE", "Wald", "Lower", "Upper", "n (%)"]
HEADINGS += ["Cases (n = 0)", "Cases (n = 40)", "B (SE)", ""]
FORMS = ["{}", "{}", "{} ({} to {})", "{} ({}, {})*", "{} to {}", "{} ({})", "{}/{} ({})", "Ref", ""]


def nonsense(draw):
    return "".join(draw.choices(NUMBERS + SIGNS, k=draw.randrange(12)))


def figures(draw, form):
    return nonsense(draw) if draw.random() < 0.1 else form.format(*draw.choices(NUMBERS, k=3))


def odd_article(seed):
    draw = random.Random(seed)
    forms = draw.choices(FORMS, k=draw.randrange(1, 7))
    rows = [[Cell("Term"), *(Cell(draw.choice(HEADINGS), draw.choice([1] * 9 + [2])) for _ in forms)]]
    for _ in range(draw.randrange(8)):
        cells = [Cell(figures(draw, form), 1, draw.choice([1] * 19 + [3])) for form in forms]
        rows.append([Cell(draw.choice(["Age", "N", "AIC", "", "20-24"])), *cells])
    sentences = [
        f"It was significant (OR {figures(draw, '{} (95% CI {} to {})')}). {nonsense(draw)}",
        figures(draw, "The deviance of {} on 12 df has p = {}, and exp({}) = 2.0."),
    ]
    grid = Grid.of("Table 1", rows, "Logistic regression", "* p < 0.05")
    return Article("", [Passage("Text", each) for each in sentences], [grid], is_a_table=bool(seed % 2))


def findings_of(article):
    tables = [read_table(grid, article.is_a_table, "odds ratio") for grid in article.grids]
    return Reading(article, tables, ratios_in(article.passages)).findings()


def test_no_table_or_sentence_stops_the_audit():
    checks = {finding.check for seed in range(600) for finding in findings_of(odd_article(seed))}
    assert checks >= {"Not read", "Interval", "P-value", "Odds ratio", "Possible value"}


def test_a_ratio_is_read_back_however_it_is_written():
    draw = random.Random(1)
    for _ in range(500):
        whole = [f"{draw.uniform(0.01, 30):.{draw.randrange(1, 4)}f}" for _ in range(3)]
        form = draw.choice(["{} ({}{}{})", "{}[{}{}{}]", "{}** ({}{}{})", "{}\n({}{}{})†", "{} (95% CI: {}{}{})"])
        text = form.format(*whole[:2], draw.choice(["-", "–", " – ", ", ", "; ", " to ", "−"]), whole[2])
        cell = read_cell(text.replace(".", draw.choice(".·")))
        assert [cell.value, cell.low, cell.high] == whole, text


@pytest.mark.parametrize("piece", ["1", "1.", "(", "1 (", " ", "OR 1.1 ", "95% CI ", "*", RAISED, "1,1", "a, "])
def test_a_long_run_of_one_piece_is_no_figure_and_no_hang(piece):
    text = piece * 20_000
    assert read_cell(text).kind is not Kind.WITH_INTERVAL and set(roles(text)) <= {"ratio", "interval", "count"}
    assert not any(each.whole for each in ratios_in([Passage("Text", f"1.5 {text}")]))
