"""How a table's columns are understood."""

import pandas as pd
import pytest

from explainee import InputError
from explainee.analysis.reading import read_answers
from explainee.analysis.roles import Roles, design_of, open_for
from explainee.files import Source


def read(text, **roles):
    table = text if isinstance(text, pd.DataFrame) else Source("answers.csv", text.encode())
    roles = Roles(**{"outcome": "y", "participant": "who"} | roles)
    table = open_for(table, roles)
    return read_answers(table, roles, design_of(table))


def given(answers):
    """The rows that have an answer, under the file's headers."""
    return answers.covariates.dropna()


def column(*cells):
    return "who\ty\n" + "".join(f"p{number}\t{cell}\n" for number, cell in enumerate(cells))


@pytest.mark.parametrize(
    ("cells", "values", "counted"),
    [
        (["0", "1", "1.0"], [0, 1, 1], "1"),
        (["TRUE", "false", "True"], [1, 0, 1], "TRUE"),
        (["yes", "No", "NA"], [1, 0], "yes"),
        (["N", "Y", ""], [0, 1], "Y"),
        (["ja", "nein"], [1, 0], "ja"),
        (["wrong", "right"], [0, 1], "right"),
        (["correct", "incorrect"], [1, 0], "correct"),
        (["pear", "apple"], [1, 0], "pear"),
        (["some", "none"], [1, 0], "some"),
        (["2", "1"], [1, 0], "2"),
    ],
)
def test_two_answers_are_binary_and_the_notes_say_which_counts(cells, values, counted):
    answers = read(column(*cells))
    assert (answers.specification.outcome.family, given(answers)["y"].tolist()) == ("binary", values)
    assert f"“{counted}” counts as 1" in answers.notes[0]


@pytest.mark.parametrize(
    ("cells", "values", "scale"),
    [
        (["-3", "0", "+3", "−1"], [-3, 0, 3, -1], (-3, -2, -1, 0, 1, 2, 3)),
        (["1 - not at all", "2", "3 – very important"], [1, 2, 3], (1, 2, 3)),
        (["Never (0)", "Often (2)", "Seldom (1)"], [0, 2, 1], (0, 1, 2)),
        (["10", "20", "40"], [10, 20, 40], (10, 20, 30, 40)),
        (["0", "70", "80", "90", "100"], [0, 70, 80, 90, 100], tuple(range(0, 101, 10))),
    ],
)
def test_whole_numbers_are_ordinal_on_their_own_scale(cells, values, scale):
    answers = read(column(*cells))
    assert answers.specification.outcome.family == "ordinal"
    assert (given(answers)["y"].tolist(), answers.specification.outcome.scale) == (values, scale)


@pytest.mark.parametrize("cells", [["1,5", "2", "3,25"], range(300, 330)])
def test_fractions_and_many_whole_numbers_are_continuous(cells):
    assert read(column(*cells)).specification.outcome.family == "continuous"


def test_a_given_family_overrules_the_values():
    answers = read(column(1, 2, 3, 4, 99), family="continuous")
    assert answers.specification.outcome.family == "continuous" and "as asked" in answers.notes[0]


@pytest.mark.parametrize(
    ("order", "values"),
    [
        (["none", "little", "some", "a lot"], [4, 1, 3]),
        ([-2, -1, 0, 2], [2, -2, 0]),
        ([4, 3, 2, 1], [4, 1, 3]),
    ],
)
def test_ordered_categories_keep_their_order(order, values):
    cells = pd.Categorical([order[3], order[0], None, order[2]], order, ordered=True)
    answers = read(pd.DataFrame({"who": list("abcd"), "y": cells}))
    assert (answers.specification.outcome.family, given(answers)["y"].tolist()) == ("ordinal", values)


def test_categories_of_numbers_stay_categories_and_order_the_conditions():
    table = pd.DataFrame({"who": list("abc"), "y": [1, 2, 3], "site": pd.Categorical([7, 8, 9])})
    table["dose"] = pd.Categorical(["high", "low", "low"], ["low", "unused", "high"])
    specification = read(table, covariates=("site",), condition=("dose",)).specification
    assert specification.covariates[0].categorical and list(specification.conditions) == ["low", "high"]


def test_rs_missing_value_is_no_category():
    text = '"","who","y","shown","sex"\n"1","a",1,"none","F"\n"2","b",2,NA,"M"\n"3","c",3,"bars",NA\n'
    answers = read(text + '"4","d",2,"bars","M"\n', condition=("shown",), covariates=("sex",))
    assert given(answers)[["shown", "sex"]].to_dict("list") == {"shown": ["none", "bars"], "sex": ["F", "M"]}
    assert "Left out: 1 row without a value for “sex”, the first in row 4." in answers.notes


def test_a_category_may_be_called_na():
    table = pd.DataFrame({"who": list("abc"), "y": [1, 2, 3], "region": pd.Categorical(["NA", "EU", None])})
    assert read(table, condition=("region",)).rows["condition"].tolist() == ["NA", "EU"]


def test_a_spreadsheets_copy_is_read_under_its_own_headers():
    text = "Pilot;;;;\r\n\r\nTest Person;信頼;Zeit (s);Gruppe;Notiz\r\n"
    text += "1;3;0,5;10;a\r\n2;4;;9;b\r\n3;5;2,5;9;c\r\n"
    answers = read(
        text, outcome="信頼", participant="test_person", covariates=("zeit (S)",), condition=("Gruppe",)
    )
    assert given(answers).to_dict("list") == {
        "信頼": [3, 5],
        "Test Person": ["1", "3"],
        "Gruppe": ["10", "9"],
        "Zeit (s)": [0.5, 2.5],
    }
    assert list(answers.specification.conditions) == ["9", "10"]
    assert "Left out: 1 row without a value for “Zeit (s)”, the first in row 5." in answers.notes
    assert answers.notes[-1] == "Columns that were not used: Notiz."


def test_excluded_rows_neither_count_nor_decide_the_family():
    answers = read("who,y,exclusion_reason,simulated\na,0,,True\nb,1,NA,True\nc,7,too fast,True\n")
    assert (answers.specification.outcome.family, len(answers.rows), answers.table.is_simulated()) == (
        "binary",
        2,
        True,
    )
    assert "1 row (too fast)" in answers.notes[0]


def test_an_exports_defaults_yield_to_what_is_named():
    text = "worker_id,item_id,condition,acted,should_act\na,1,text,1,1\nb,1,prediction,1,0\nb,2,text,0,0\n"
    answers = read(text, outcome=None, participant=None, item="")
    assert given(answers)["accuracy"].tolist() == [1, 0, 1] and "item" not in answers.rows
    assert answers.specification.baseline == "prediction"


@pytest.mark.parametrize(
    ("text", "roles", "message"),
    [
        (column(1, 2), {"outcome": "z"}, "no column named z. The header has: who, y"),
        ("who,y\na,1\na,2\n", {"participant": None}, "--participant.* It may be who"),
        (column(1, 2), {"outcome": None}, "--outcome"),
        (column(1, 2), {"covariates": ("Y",)}, "y is named twice"),
        (column(1, 1), {}, "the same in every row"),
        (column(1, 2, 3, "4o"), {}, r"row 5: y \('4o'\) must be a number"),
        (column(1, 2, 3, 4, 99), {}, "row 6: .* looks like a code.*--missing=99"),
        (column(1, 2, 3, 4, 50), {}, "row 6: .* far from the other answers"),
        (column(-9, 1, 2, 3, 4), {}, "row 2: .* looks like a code.*--missing=-9"),
        (column("no", "yes", "no", "yes", "perhaps"), {}, "row 6: .* one of 3 different answers"),
        (column("1 hour", "1 day", "2 days"), {}, "row 4: .* one of 3 different answers"),
        (column(0, 1, 0, 1, 2), {"family": "binary"}, "row 6: .* A binary outcome has two"),
        (column(1, 2, 2.5), {"family": "ordinal"}, "row 4: .* must be a whole number"),
        (column("no", "yes"), {"family": "continuous"}, "row 2: .* must be a number"),
        ("who,y\na,1\n,2\n", {}, "row 3: who .* must not be empty"),
        ("who,y\na,1\nNA,2\n", {}, "row 3: who .* must not be empty or NA"),
        ("who,y,x\n" + "a,1,5\nb,2,6\n" * 9 + "c,3,7o\n", {"covariates": ("x",)}, "row 20: x .* a number"),
        ("who,y,x\na,1,\nb,2,\n", {"covariates": ("x",)}, "x is empty in every row"),
        ("who,y,simulated\na,1,True\nb,2,False\n", {}, "row 3: .* never analysed together"),
    ],
)
def test_bad_input_names_file_row_and_cause(text, roles, message):
    with pytest.raises(InputError, match=f"^answers.csv.*{message}"):
        read(text, **roles)
