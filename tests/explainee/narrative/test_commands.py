import json

import pytest
from click.testing import CliRunner

from server.cli import main
from tests.support import needs
from tests.support.commands import explainee

MODEL = {
    "classes": ["refuse", "grant"],
    "features": ["income", "debts"],
    "coefficients": [[-2, 1], [2, -1]],
    "intercepts": [0, 0],
    "class_means": [[1, 4], [3, 2]],
}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "model.json").write_text(json.dumps(MODEL))
    return tmp_path


def justify(folder, content, name="rows.csv", options=("--model", "model.json")):
    (folder / name).write_text(content, encoding="utf-8")
    result = CliRunner().invoke(main, ["justify", name, "--out", "out.jsonl", *options])
    lines = (folder / "out.jsonl").read_text().splitlines() if (folder / "out.jsonl").exists() else []
    return result, [json.loads(line) for line in lines]


def test_each_row_gets_a_line_and_every_process_writes_the_same(folder):
    _, lines = justify(folder, "income,debts\n3,0\n0,5\n")
    assert [(line["prediction"], line["roles"]) for line in lines] == [
        ("grant", {"income": "normal evidence", "debts": "missing counter-evidence"}),
        ("refuse", {"income": "missing counter-evidence", "debts": "normal evidence"}),
    ]
    assert lines[0]["text"].startswith("The model predicts “grant”.")
    explainee(
        "justify", "rows.csv", "--model", "model.json", "--out", "again.jsonl", env={"PYTHONHASHSEED": "7"}
    )
    assert (folder / "again.jsonl").read_text() == (folder / "out.jsonl").read_text()


def test_a_spreadsheets_file_gives_the_same(folder):
    _, clean = justify(folder, "id,income,debts\na,3.5,1\n")
    assert justify(folder, "\ufeffLoans\r\n\r\nDebts ;ID;INCOME\r\n1;a;3,5\r\n")[1] == clean
    assert clean[0]["id"] == "a"


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("income,debts\n1,2\nlots,2\n", "rows.csv, row 3: income ('lots') must be a number."),
        ("income,debts\n1,\n", "row 2: debts ('') must not be empty."),
        ("income,age\n1,2\n", "no column named debts"),
    ],
)
def test_bad_rows_write_nothing(folder, content, message):
    result, lines = justify(folder, content)
    assert (result.exit_code, lines) == (2, [])
    assert message in result.output


def test_a_file_read_in_blocks_gives_the_same_lines_and_rows(folder, monkeypatch):
    content = "income,debts\n" + "".join(f"{n},{n % 4}\n\n" for n in range(9)) + ",\n" * 9
    _, whole = justify(folder, content)
    monkeypatch.setattr("explainee.narrative.classifiers.instance_file.BLOCK_LINES", 4)
    assert justify(folder, content)[1] == whole and [line["id"] for line in whole] == list(range(1, 10))
    assert "row 29: debts ('x')" in justify(folder, content + "1,x\n")[0].output


def test_a_saliency_file_is_put_into_words(folder):
    usual = [
        {"label": "good", "tokens": ["Great", f"thing{n}", "!"], "signed_scores": [2, 0.01, 0.1]}
        for n in range(12)
    ]
    odd = {"id": "odd", "label": "good", "tokens": ["Dull", "but", "warm"], "signed_scores": [-1.5, 0, 3]}
    _, lines = justify(folder, "\n".join(map(json.dumps, [*usual, odd])), "scores.jsonl", ())
    assert lines[0]["roles"]["great"] == "normal evidence"
    assert lines[-1]["roles"] == {
        "dull": "exceptional counter-evidence",
        "but": "negligible",
        "warm": "exceptional evidence",
        "great": "missing evidence",
    }
    assert "This text lacks the word “great” (found in 92% of “good” texts)." in lines[-1]["text"]


@needs.spacy_models
def test_a_mined_definition_reaches_the_text_with_its_source(folder):
    (folder / "corpus.txt").write_text("Income is the money that a person earns.")
    result = CliRunner().invoke(
        main, ["definitions", "corpus.txt", "--model", "model.json", "--out", "glossary.csv"]
    )
    assert "Features defined: 1 of 2" in result.output
    _, (line,) = justify(
        folder, "income,debts\n3,2\n", options=("--model", "model.json", "--glossary", "glossary.csv")
    )
    (defined,) = [each for each in line["sentences"] if "(the money that a person earns)" in each["text"]]
    assert defined["source"] == "corpus.txt, row 1"
