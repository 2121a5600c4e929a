import random
import subprocess
import sys
from decimal import Decimal

import pytest
from pydantic import BaseModel

from multibirth.audit import schema
from multibirth.audit.claims import load_claims
from multibirth.audit.printed import read_number
from multibirth.audit.span import Span
from multibirth.refusal import Refusal
from shared_material import ROOT


@pytest.mark.parametrize(
    ("text", "low", "high"),
    [
        ("0.70", 0.695, 0.705),
        ("0.7", 0.65, 0.75),
        ("−.016", -0.0165, -0.0155),
        ("2·63", 2.625, 2.635),
        ("2,63", 2.625, 2.635),
        ("0,004", 0.0035, 0.0045),
        ("1,234.5", 1234.45, 1234.55),
        ("14", 13.5, 14.5),
        ("1200", 1150, 1250),
        ("4e-08", 3.5e-8, 4.5e-8),
        ("1.6 × 10⁻⁴", 1.55e-4, 1.65e-4),
        ("1.6x10^13", 1.55e13, 1.65e13),
        ("2.63**", 2.625, 2.635),
        ("2.63¹", 2.625, 2.635),
        ("31.2%", 31.15, 31.25),
    ],
)
def test_a_printed_number_stands_for_its_rounding_interval(text, low, high):
    span = read_number(text).span
    assert (span.low, span.high) == pytest.approx((low, high), rel=1e-12)


def test_any_value_lies_in_the_interval_of_its_own_rounding():
    draw = random.Random(1)
    for _ in range(2000):
        value = draw.gauss(0, 1) * 10 ** draw.uniform(-8, 8)
        text = f"{value:.{draw.randint(1, 6)}{draw.choice('feg')}}"
        assert read_number(text).span.meets(Span.of(value)), text
        assert read_number(text).value == float(Decimal(text))


def test_arithmetic_on_spans_holds_every_result_of_their_members():
    draw = random.Random(2)
    for _ in range(2000):
        a, b = (Span.of(draw.gauss(0, 1), draw.gauss(0, 1)) for _ in range(2))
        x, y = draw.uniform(a.low, a.high), draw.uniform(b.low, b.high)
        for span, value in ((a + b, x + y), (a - b, x - y), (a * b, x * y), (a / b, x / y), (abs(a), abs(x))):
            assert span.low <= value <= span.high


def test_unquoted_numbers_keep_their_decimals(tmp_path):
    path = tmp_path / "claims.yaml"
    path.write_text("n: 1,234\nmodels:\n- link: Probit\n  terms:\n    x: {estimate: 0.70, p_value: <.001}")
    claims = load_claims(path)
    term = claims.models[0].terms["x"]
    assert (claims.n, claims.models[0].link, term.estimate.text, term.p_value.span.high) == (
        1234,
        "probit",
        "0.70",
        0.001,
    )


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("n: 0", "key n: .*greater than or equal to 1"),
        ("n: 18.9", 'key n: "18.9" is not a count'),
        ("format: 2", "format 1 only"),
        ("models: [{terms: {x: {estimate: big}}}]", 'terms.x.estimate: "big" is not a number'),
        ("models: [{terms: {x: {estimate: '1,234'}}}]", "could be 1234 or 1.234"),
        ("models: [{terms: {x: {estimate: 0,70}}}]", "put quotes around"),
        ("models: [{terms: {x: {estimate: 1e999}}}]", "beyond the limit"),
        ("models: [{terms: {x: {estimate: [1, 2]}}}]", "takes one number"),
        ("models: [{terms: {x: {std_eror: 1}}}]", 'Did you mean "std_error"'),
        ("models: [{slopes: {s: {sum_of: [x]}}}]", 'adds "x". List it under terms'),
        ("models: [{confidence: 0.95}]", "greater than or equal to 50"),
        (f"models: [{'{},' * 51}]", "at most 50"),
    ],
)
def test_a_faulty_claims_file_is_refused_by_key_and_value(tmp_path, content, message):
    path = tmp_path / "claims.yaml"
    path.write_text(content)
    with pytest.raises(Refusal, match=f"claims.yaml.*{message}"):
        load_claims(path)


def test_every_claims_key_is_described_and_in_the_manual():
    manual = (ROOT / "docs/auditing.md").read_text()
    sections = [each for each in vars(schema).values() if isinstance(each, type) and issubclass(each, BaseModel)]
    fields = [(name, field) for section in sections for name, field in section.model_fields.items()]
    assert len(fields) > 50
    assert [name for name, field in fields if not field.description or f"`{name}`" not in manual] == []


def test_loading_a_claims_file_imports_no_numerical_library():
    code = (
        "import sys, pathlib; from multibirth.audit.claims import load_claims;"
        "load_claims(pathlib.Path('../config/claims/paper.yaml'));"
        "print({'numpy', 'pandas', 'scipy'} & set(sys.modules))"
    )
    done = subprocess.run(
        [sys.executable, "-c", code], cwd=ROOT / "scripts", capture_output=True, text=True, check=True
    )
    assert done.stdout.strip() == "set()"
