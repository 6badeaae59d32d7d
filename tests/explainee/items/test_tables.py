import csv
import io
import re

import openpyxl
import pytest

from explainee.errors import InputError
from explainee.files import Source
from explainee.items.reading import describe_table, read_cases

HEADER = ["id", "text", "prediction", "confidence", "label", "rationale"]
BODY = [
    ["007", 'Crème; très "bon", vraiment', "good", 0.813, "bad", "It says bon.\nTwice."],
    ["8", "A dull film", "bad", 0.5, "bad", "[1] is dull [2]"],
]
COMMAS = [[*row[:3], share, *row[4:]] for row, share in zip(BODY, ["0,813", "0,5"], strict=True)]
PERCENT = [[*row[:3], share, *row[4:]] for row, share in zip(BODY, ["81.3%", "50 %"], strict=True)]


def text_file(rows, separator=",", encoding="utf-8"):
    file = io.StringIO()
    csv.writer(file, delimiter=separator).writerows(rows)
    return Source("items.csv", file.getvalue().encode(encoding))


def workbook(**sheets):
    book = openpyxl.Workbook()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    file = io.BytesIO()
    book.save(file)
    return Source("items.xlsx", file.getvalue())


SAVED = {
    "plain": text_file([HEADER, *BODY]),
    "semicolons": text_file([HEADER, *COMMAS], ";", "cp1252"),
    "tabs": text_file([HEADER, *BODY], "\t", "utf-16"),
    "byte-order mark": text_file([HEADER, *BODY], encoding="utf-8-sig"),
    "percent": text_file([HEADER, *PERCENT]),
    "capitals": text_file([[f" {name.upper()} " for name in HEADER], *BODY]),
    "empty rows": text_file([[], HEADER, BODY[0], [""] * 6, BODY[1], []]),
    "title": text_file([["Reviews, as of May"], ["Model", "BERT"], [], HEADER, *BODY]),
    "index of pandas": text_file([["", *HEADER], [0, *BODY[0]], [1, *BODY[1]]]),
    "workbook": workbook(Items=[HEADER, *BODY]),
    "workbook with a cover": workbook(About=[["Model", "BERT"]], Items=[["Reviews"], [], HEADER, *BODY]),
}


@pytest.mark.parametrize("way", SAVED)
def test_a_table_is_read_however_it_was_saved(way):
    assert [
        [case.id, case.input, case.prediction, case.confidence, case.truth, text_of(case)]
        for case in read_cases(SAVED[way]).cases
    ] == BODY


def text_of(case):
    [explanation] = case.explanations.values()
    return explanation.text


def test_the_head_of_a_table_shows_five_rows_and_the_guess():
    head = describe_table(text_file([["Review", "Gold label", "LIME top 5", "Genre"], *["abcd"] * 7]))
    assert (head.headers, head.rows, head.row_count) == (
        ["Review", "Gold label", "LIME top 5", "Genre"],
        [["a", "b", "c", "d"]] * 5,
        7,
    )
    assert list(head.roles.values()) == ["input", "truth", "explanation", "unused"]


def test_chosen_roles_replace_the_guess():
    source = text_file(
        [["text", "Job", "Pay", "Zip", "label"], ["a", "cook", "1.250,5", "01067", "x"], list("bc23y")], ";"
    )
    file = read_cases(source, {"text": "field", "job": "field", "Pay": "covariate", "Zip": "covariate"})
    first = file.cases[0]
    assert (first.id, first.input, first.truth) == ("items-1", [("text", "a"), ("Job", "cook")], None)
    assert first.covariates == {"pay": 1250.5, "zip": "01067"}
    assert "Columns that are not used: 'label'." in file.notes


@pytest.mark.parametrize("save", [text_file, lambda rows: workbook(Items=rows)], ids=["CSV", "xlsx"])
@pytest.mark.parametrize("title", [[], [["Loans"], []]], ids=["bare", "title"])
def test_a_value_that_sounds_like_a_header_is_a_value(save, title):
    rows = [["Age", "Job", "Pay"], ["30", "nurse", "1"], ["41", "model", "2"], ["52", "cook", "3"]]
    cases = read_cases(save([*title, *rows])).cases
    assert [case.input for case in cases] == [list(zip(rows[0], row, strict=True)) for row in rows[1:]]


@pytest.mark.parametrize("headers", [["choice_B", "choice_A"], ["B", "A"], ["Option 2", "Option 1"]])
def test_a_letter_names_the_option_of_its_column_wherever_that_stands(headers):
    rows = [["question", *headers, "correct_answer"], ["Which is longer?", "Tibia", "Femur", "A"]]
    [case] = read_cases(text_file(rows)).cases
    assert (case.options, case.truth) == (["Femur", "Tibia"], "Femur")


def test_one_column_of_sentences_with_commas():
    cases = read_cases(Source("items.csv", b"text\nSlow, long, dull\nFine\n")).cases
    assert [case.input for case in cases] == ["Slow, long, dull", "Fine"]


@pytest.mark.parametrize(
    ("cell", "meant"),
    [
        ('{"tokens": ["x"], "scores": [2]}', {"tokens": ["x"], "scores": [2]}),
        ("[0.5, -1e-2]", {"tokens": ["a", "b"], "scores": [0.5, -0.01]}),
        ('[["a", 0.5]]', {"weights": [("a", 0.5)]}),
        ("plot.png", {"file": "plot.png"}),
    ],
)
def test_a_cell_holds_any_explanation(cell, meant):
    [case] = read_cases(text_file([["text", "lime"], ["a b", cell]])).cases
    assert case.explanations["lime"].model_dump(exclude_defaults=True) == meant


def test_what_python_printed_is_not_shown_as_a_text():
    def read(cell):
        return read_cases(text_file([["text", "lime"], ["a b", cell]])).cases[0].explanations["lime"]

    assert read("{'a': 0.5}").weights == read("[('a', 0.5)]").weights == [("a", 0.5)]
    assert read("[np.float64(0.5), np.float64(0.1)]").scores == [0.5, 0.1]
    with pytest.raises(InputError, match="row 2: lime starts like JSON"):
        read("[0.5 0.1]")


def test_na_is_a_gap_but_none_is_a_class():
    file = read_cases(text_file([["text", "label"], ["a", "NA"], ["NA", "None"]]))
    assert [(case.input, case.truth) for case in file.cases] == [("a", None), ("NA", "None")]
    assert "In 'label', NA counts as empty (1 row)." in file.notes


@pytest.mark.parametrize(
    ("roles", "cause"),
    [
        ({"id": "id"}, "one column must be the input"),
        ({"text": "input", "label": "input"}, "only one column can be the input, but 'text' and 'label' are"),
        ({"text": "input", "label": "field"}, "a text or a record"),
        ({"review": "input"}, "no column is named 'review'"),
        ({"text": "words"}, "the role of 'text' must be id, input"),
    ],
)
def test_roles_that_make_no_items_are_refused(roles, cause):
    with pytest.raises(InputError, match=cause):
        read_cases(SAVED["plain"], roles)


WIDE = [["text", *(f"c{number}" for number in range(250))], ["a"] * 251]
REFUSED = {
    "there are no rows below the header": text_file([HEADER]),
    "row 3: this row repeats the header": text_file([["id", "text"], [1, "a"], ["ID", "Text"], [2, "b"]]),
    "row 3: text ('') must not be empty": text_file([["id", "text"], [1, "a"], ["Total", ""]]),
    "row 2: confidence ('81') must lie between 0 and 1": text_file([["text", "confidence"], ["a", 81]]),
    "row 2: more cells than the header has": Source("items.csv", b"id,text\n1,Slow, dull\n"),
    "the sheets 'A' and 'B' each hold a table": workbook(A=[HEADER, *BODY], B=[HEADER, *BODY]),
    "row 2: label ('#REF!') is a spreadsheet's error": workbook(A=[["text", "label"], ["a", "#REF!"]]),
    "not a readable .xlsx workbook": Source("items.xlsx", SAVED["workbook"].data[:1_000]),
    "an old .xls workbook": Source("items.xls", bytes.fromhex("d0cf11e0a1b11ae1") + bytes(504)),
    "limit of 2,000 items": text_file([["text"], *["a"] * 2_001]),
    "items.csv: has more than the limit of 250 columns": text_file(WIDE),
    "items.xlsx: has more than the limit of 250 columns": workbook(A=WIDE),
    "items.tsv: has more than the limit of 2,000 items": Source("items.tsv", b"text\n" * 200_001),
    "row 44: more cells than the header has": workbook(A=[HEADER, *BODY, *[[]] * 40, {"XFD": "stray"}]),
    "larger than the limit of 10 MB": Source("items.csv", b"a" * 10_000_001),
}


@pytest.mark.parametrize("cause", REFUSED)
def test_a_refusal_names_the_cause(cause):
    with pytest.raises(InputError, match=re.escape(cause)):
        read_cases(REFUSED[cause])


@pytest.mark.parametrize("kind", ["text", "tabular"])
@pytest.mark.parametrize(("stage", "count"), [("learning", 16), ("test", 32)])
def test_the_published_simulation_sheets_load_unedited(reference_data, kind, stage, count):
    path = reference_data / "simulation-tests" / f"{kind}-{stage}.xlsx"
    header, *rows = openpyxl.load_workbook(path).active.values
    cases = read_cases(Source.open(path)).cases
    assert len(cases) == count
    for case, row in zip(cases, rows, strict=True):
        cells = {name: str(cell).strip() for name, cell in zip(header, row, strict=True)}
        assert (case.id, case.input) == (cells["id"], cells["context"])
        assert (case.truth, case.prediction) == (cells["label"], cells["model"])
        texts = [explanation.text for explanation in case.explanations.values()]
        assert texts == ([cells["explanation"]] if stage == "learning" else [])
