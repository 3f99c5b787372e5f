import contextlib
import pickle
import random
import re

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from counterflow import Study
from counterflow.errors import InputError, did_you_mean
from counterflow.model.mechanisms.equations import parse_equations
from counterflow.model.mechanisms.expression import quote

NAMES = [
    "x",
    "y",
    "z",
    "d",
    "duration()",
    "Team size@Team charter",
    "total_duration(A (b), C-1)",
    "a-b",
    "R&D",
    "noise",
]


def resolve(name):
    name = name.removeprefix("case:")
    if name not in NAMES:
        raise InputError(f"No feature '{name}'.{did_you_mean(name, NAMES)}")
    return name


def parse(text):
    return parse_equations(text, resolve, "eq.txt")


@pytest.mark.parametrize(
    ("expression", "value"),
    [
        ("1 + 2 * x", 15),
        ("10 - x - 1", 2),
        ("28 / x / 2", 2),
        ("-x^2", -49),
        ("2^3^2", 512),
        ("2 ** -1", 0.5),
        ("x # 5 + 1", 3),
        ("-x # 5", -2),
        ("2 * (x + 1)", 16),
        ("round(2.5) + round(0.5, 0)", 4),
        ("2 * x % 4", 2),
        ("(-2)^2 - (2^2) - 3^2", -9),
        # As mXparser 4.4 gives them, which the original plugins use.
        ("2 * 7 # 4", 6),
        ("14 / x # 4", 14 / 3),
        ("20 # 11 # 5 + x # 2^2", 7),
        ("round(-2.5, 0)", -3),
        ("round(1.005, 2) + round(2.675, 2)", 3.69),
        ("floor(4.35 * 100) + ceil(0.1 * 3 * 10)", 438),
        ("ln(exp(2)) + log10(1000) + log2(8) + log(2, 16)", 12),
        ("mod(-x,4) * sgn(-3)", 3),
        ("if(x>1,3,4)", 3),
        ("if(x < 8, 3, 1 / 0)", 3),
        ("if(x = 7 && x <> 8, 1, 2)", 1),
        ("if((x <= 6) | (x - 1 >= 7), 1, if(x != 7, 2, 3))", 3),
        ("if(1 | 0 & 0, 1, 2) + if(0.1 + 0.2 == 0.3, 10, 20)", 11),
        ("round(x / 4, 1)", 1.8),
        ("floor(x / 2) + ceil(x / 2)", 7),
        ("max(1, x, 3) + min(x,2) + abs(-1)", 10),
        ("log(exp(2)) + SQRT(x + 2)", 5),
        ("1e-3 * 2E+3 + .5", 2.5),
        ("5d + 1 h", 435_600),
        ("1d 12h / 1day", 1.5),
        ("0,5 * x + 0,125", 3.625),
        ("2 \u00d7 x \u2212 1", 13),
        ("noise - x", -7),
        ("1 - Noise + x", 8),
    ],
)
def test_known_values(expression, value):
    equation = parse(f"y = {expression}")["y"]
    assert equation.evaluate({"x": np.array(7.0)}) == pytest.approx(value)
    assert equation.noisy == ("noise" in expression.lower())
    assert parse(equation.text)["y"] == equation


def test_the_papers_equations_leave_the_papers_noise(data):
    table = pd.read_csv(data / "it_company/table.csv")
    equations = parse_equations((data / "it_company/equations.txt").read_text(), str, "equations.txt")
    noise = {name: table[name] - equation.evaluate(table) for name, equation in equations.items()}
    assert noise["maintain_man_day"].between(10, 20).all()
    assert noise["initiate_num_people"].between(-1, 2).all()
    assert equations["initiate_priority"].parents == ()


def test_the_papers_nonlinear_model():
    equations = parse(
        "z = round(x^3 + 5 * x * y * sqrt(y) - (y # 5 + 1) * sqrt(y # 5 + 1), 0) + noise\n"
        "y = round(x * sqrt(x) + 1^2, 0) + noise\n"
        "d = max(1, x^2 + floor(x / 2)) + noise"
    )
    case = {"x": np.array(7.0), "y": np.array(19.0)}
    assert [equations[name].evaluate(case) for name in "dyz"] == [52, 20, 3230]
    assert list(equations).index("y") < list(equations).index("z")


def test_names_are_bare_or_in_backticks():
    bare = parse("duration() = 5d * Team size@Team charter - total_duration(A (b), C-1) + case:x + `a-b`")
    equation = bare["duration()"]
    assert equation.parents == ("Team size@Team charter", "total_duration(A (b), C-1)", "x", "a-b")
    assert (
        equation.text
        == "`duration()` = 5d * `Team size@Team charter` - `total_duration(A (b), C-1)` + x + `a-b`"
    )
    assert parse(equation.text) == bare
    assert parse("y = `noise`")["y"].parents == ("noise",)


@given(st.text(st.characters(exclude_categories=["Cc", "Cs", "Zl", "Zp"]), min_size=1))
def test_any_name_can_be_written(name):
    equation = parse_equations(f"`target!` = 2 * {quote(name)}", str, "eq.txt")["target!"]
    assert equation.parents == (name,)


def test_shapes_broadcast_and_undefined_values_are_nan():
    equation = parse("z = sqrt(x) + 1 / (1 / y)")["z"]
    result = equation.evaluate({"x": np.array([[4.0], [-1.0]]), "y": np.array([1.0, 0.0])})
    np.testing.assert_array_equal(result, [[3, np.nan], [np.nan, np.nan]])


def test_an_undefined_condition_gives_no_value_and_a_name_may_hold_a_sign_of_one():
    equation = parse("y = if(sqrt(x) > 1, R&D, 0)")["y"]
    result = equation.evaluate({"x": np.array([4.0, 1.0, -1.0]), "R&D": np.array(5.0)})
    np.testing.assert_array_equal(result, [5, 0, np.nan])


def test_the_first_syntax_keeps_its_meanings():
    stored = parse_equations("y = 2 * 7 # 4 + 10 * round(-2.5) + 100 * -2^2", str, "model", syntax=1)
    assert stored["y"].evaluate({}) == 2 - 20 - 400


def test_a_model_file_keeps_the_syntax_that_it_was_saved_with(tmp_path):
    table, model = pd.DataFrame({"x": range(1, 61), "y": 0.5}), tmp_path / "model.json"
    (tmp_path / "eq.txt").write_text("y = 2 * x # 4 + noise")
    Study(table, table=True, target="y", equations=tmp_path / "eq.txt").model.save(model)

    def at_seven():
        return Study(table, table=True, model=model).what_if("4", {"x": 7})[0].predicted

    assert at_seven() == 6.5
    model.write_text(re.sub(r', ?"syntax": ?2', "", model.read_text()))
    assert at_seven() == 2.5


def test_equations_can_be_sent_to_workers():
    equations = parse("y = max(x, 1) + noise")
    assert pickle.loads(pickle.dumps(equations)) == equations  # noqa: S301


@pytest.mark.parametrize(
    "text",
    [
        "\ufeffx = noise\r\ny = 2 * x + noise\r\n",
        "x=noise\ry=2*x+noise",
        "Model (2024-01)\n=====\n\n# causes first\n  x := NOISE;\n\n// the rest\ny\t=\u00a02 * x + noise ;;",
        "y = 2 * x + noise\nx = noise\nx = noise",
    ],
)
def test_files_as_people_type_them(text):
    assert parse(text) == parse("x = noise\ny = 2 * x + noise")


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("y = 2 * xx", "No feature 'xx'. Did you mean 'x'"),
        ("w = 1", "No feature 'w'"),
        ("y = 2 *", "a number, a name or '\\(' at the end"),
        ("y = (x + 1", "Expected '\\)'"),
        ("y = x + 1)", "an operator"),
        ("y = x // 2", "before '/ 2'"),
        ("y = 2 x", "To multiply"),
        ("y = a-b", "backticks"),
        ("y = `x", "Expected"),
        ("y = sqr(x)", "Did you mean 'sqrt'"),
        ("y = sqrt(x, 2)", "at most 1"),
        ("y = max(x)", "at least 2"),
        ("y = max(0,5 * x, 1)", "decimals with a point"),
        ("y = 1,000 * x", "ambiguous"),
        ("y = 3 * -2^2", r"Add brackets: \(-2\)\^2 or -\(2\^2\)"),
        ("y = (x > 1) * 2", "goes in if"),
        ("y = if(x > 1, 2)", "at least 3"),
        ("y = 1e999", "1e999"),
        ("y = 5d + d", "both a feature and a unit"),
        ("y = x * noise", "'noise' must be added once"),
        ("y = noise^2", "'noise' must be added once"),
        ("y = round(x + noise)", "'noise' must be added once"),
        ("y = 2 * (x + noise)", "'noise' must be added once"),
        ("y = noise + noise", "'noise' must be added once"),
        ("+ 3 * x", "one whole equation"),
        ("x = 1", "already has an equation on line 1"),
        ("y = y + 1", "cycle"),
        ("z = x", r"cycle.*'x' \(line 1\)"),
        ("y = __import__('os')", "No feature"),
        ("y = " + "(" * 99 + "x" + ")" * 99, "nested"),
        ("y = " + "x + " * 9000 + "1", "characters"),
    ],
    ids=lambda value: value[:24],
)
def test_errors_name_the_line_and_the_cause(line, message):
    with pytest.raises(InputError, match=f"eq.txt, line 3: .*{message}"):
        parse(f"x = z + noise\n\n{line}")


@pytest.mark.parametrize(
    ("text", "message"), [("# none", "no equation"), ("x = 1\n" * 6000, "right file")], ids=["empty", "long"]
)
def test_whole_files_are_refused(text, message):
    with pytest.raises(InputError, match=message):
        parse(text)


def test_fuzzed_text_gives_equations_that_round_trip_or_an_input_error():
    pieces = [
        *"xz()+-*/^#,`= .e15\n",
        "noise",
        "max(",
        "round(",
        "if(x<1,2,",
        "5d",
        "duration()",
        " + x",
        " * 2",
        "\u0663",
    ]
    rng, accepted = random.Random(0), 0
    for _ in range(6000):
        with contextlib.suppress(InputError):
            equations = parse("y = " + "".join(rng.choices(pieces, k=rng.randint(1, 7))))
            accepted += 1
            for equation in equations.values():
                assert not np.isinf(equation.evaluate(dict.fromkeys(NAMES, np.array([0.0, -2.0])))).any()
                assert parse_equations(equation.text, str, "again")[equation.name] == equation
    assert accepted > 200
