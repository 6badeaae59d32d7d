import io

import openpyxl
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from explainee.errors import InputError
from explainee.files import Source, csv_lines, read_table, replacing

CLEAN = "word,mean_score,day\nGrüße,0.25,2016-07-21\nNA,1234.5,2016-07-08\n"


def spreadsheet():
    book, saved = openpyxl.Workbook(), io.BytesIO()
    for row in [["Scores"], [], ["Word", "Mean score", "Day"]]:
        book.active.append(row)
    book.active.append(["Grüße", 0.25, pd.Timestamp("2016-07-21").to_pydatetime()])
    book.active.append(["NA", 1234.5, pd.Timestamp("2016-07-08").to_pydatetime()])
    book.save(saved)
    return saved.getvalue()


SAVED = {
    "clean": CLEAN.encode(),
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "UTF-16 with tabs": CLEAN.replace(",", "\t").encode("utf-16"),
    "Windows": CLEAN.replace("\n", "\r\n").encode("cp1252"),
    "old Mac line ends": CLEAN.replace("\n", "\r").encode(),
    "German Excel": "word;mean_score;day\nGrüße;0,25;21.07.2016\nNA;1.234,5;08.07.2016\n".encode("cp1252"),
    "American": 'word,mean_score,day\nGrüße,0.25,7/21/2016\nNA,"1,234.5",7/8/2016\n'.encode(),
    "header case and spaces": CLEAN.replace("word,mean_score,day", " Word ,Mean Score,DAY").encode(),
    "title and empty rows": ("Scores, July\n\n" + CLEAN.replace("\nNA", "\n,,\n\nNA") + ",,\n").encode(),
    "xlsx": spreadsheet(),
}


@pytest.mark.parametrize("way", SAVED)
def test_a_table_reads_the_same_however_it_was_saved(way):
    # One short word is too little to guess an encoding from.
    encoding = "cp1252" if way in ("Windows", "German Excel") else ""
    table = read_table(
        Source("scores.csv", SAVED[way]).with_encoding(encoding), ["word", "mean_score", "day"]
    )
    assert list(table.text("word")) == ["Grüße", "NA"]
    assert list(table.numbers("mean_score")) == [0.25, 1234.5]
    assert [str(day.date()) for day in table.dates("day")] == ["2016-07-21", "2016-07-08"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "the file is empty"),
        ("word,score\n", "no rows below the header"),
        ("word,value\na,1\n", "no column named score"),
        ("word,score\na,1\n\nb,high\n", r"row 4: score \('high'\) must be a number"),
        ("word,score\na,1\nb,2,3\n", "row 3: more cells than the header"),
        ('word,score\n"a,1\nb,2\n', "quotation mark"),
        ("word;score\na;1,234\n", "decimal comma or a thousands separator"),
        ("word,score,Score\na,1,2\n", "two columns are named score"),
    ],
)
def test_a_bad_or_ambiguous_table_gets_a_message_with_the_cause(text, message):
    with pytest.raises(InputError, match=f"^scores.csv.*{message}"):
        read_table(Source("scores.csv", text.encode()), ["word", "score"]).numbers("score")


def test_an_ambiguous_date_is_not_guessed():
    with pytest.raises(InputError, match="day or month first"):
        read_table(Source("days.csv", b"day,x\n07/08/2016,1\n"), ["day"]).dates("day")


def test_one_column_keeps_its_unquoted_commas():
    table = read_table(Source("texts.csv", b"text\nGreat food, friendly staff.\n"), ["text"])
    assert list(table.text("text")) == ["Great food, friendly staff."]


CELLS = st.sampled_from(["-", "=", "NA", "'=1", "@x", "+1", "=cmd|' /C calc'!A0", "\t=1", "'"]) | st.text(
    st.characters(exclude_categories=["Cs"], exclude_characters="\0")
)


@given(st.lists(CELLS, min_size=1, max_size=5))
def test_no_cell_is_a_formula_and_every_cell_comes_back(cells):
    text = "".join(csv_lines(["number", "token"], enumerate(cells)))
    written = pd.read_csv(io.StringIO(text, newline=""), dtype=str, keep_default_na=False)["token"]
    assert not any(cell.lstrip().startswith(("=", "+", "-", "@")) for cell in written)
    assert list(read_table(Source("t.csv", text.encode()), ["number", "token"]).frame["token"]) == cells


def test_a_failed_write_leaves_the_earlier_file(tmp_path):
    (path := tmp_path / "out.txt").write_text("earlier")
    with pytest.raises(InputError), replacing(path) as file:
        file.write("half")
        raise InputError("bad row")
    assert [(each.name, each.read_text()) for each in tmp_path.iterdir()] == [("out.txt", "earlier")]
