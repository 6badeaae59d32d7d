import json
import re

import pytest

from explainee.errors import InputError
from explainee.files import Source
from explainee.items.case import Case
from explainee.items.reading import describe_table, read_cases

FULL = {
    "id": "r7",
    "input": "Slow, but très bon.",
    "prediction": "positive",
    "confidence": 0.81,
    "truth": "negative",
    "explanations": {
        "lime": {"tokens": ["Slow", ",", "but", "très", "bon", "."], "scores": [-0.3, 0, 0.1, 0, 0.6, 0]},
        "llm": "The last clause outweighs the first.",
    },
    "covariates": {"genre": "drama", "year": 1999},
    "stage": "test",
}
LINE = json.dumps(FULL, ensure_ascii=False)


def read(*changes):
    """A file with an item for each of `changes`."""
    items = [{"id": number, "input": "two words"} | each for number, each in enumerate(changes, start=1)]
    return read_cases(Source("items.jsonl", "\n".join(map(json.dumps, items)).encode()))


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("plain.jsonl", LINE.encode()),
        ("windows.JSONL", f"\r\n{LINE}\r\n\r\n".encode("utf-8-sig")),
        ("powershell.jsonl", LINE.encode("utf-16")),
        ("notepad.txt", LINE.encode("cp1252")),
        ("array.json", json.dumps([FULL], indent=2).encode()),
        ("capitals.jsonl", json.dumps({key.title(): value for key, value in FULL.items()}).encode()),
    ],
)
def test_an_item_is_read_however_it_was_saved(name, content):
    source = Source(name, content)
    [case] = read_cases(source).cases
    explanations = {
        "lime": {"type": "token_scores", **FULL["explanations"]["lime"]},
        "llm": {"type": "text", "text": "The last clause outweighs the first."},
    }
    assert case.model_dump(include=set(FULL)) == FULL | {"explanations": explanations}
    assert describe_table(source) is None


WEIGHTS = [["age", 0.4], ["job", -1]]
SCORES = {"type": "token_scores", "tokens": ["two", "words"], "scores": [1, -0.5]}


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ({"scores": [1, -0.5]}, SCORES),
        ([1, -0.5], SCORES),
        ({"age": 0.4, "job": -1}, {"type": "feature_weights", "weights": WEIGHTS}),
        (WEIGHTS, {"type": "feature_weights", "weights": WEIGHTS}),
        ({"features": ["age", "job"], "weights": [0.4, -1]}, {"type": "feature_weights", "weights": WEIGHTS}),
        (
            {"text": "Age.", "features": ["age", "job"], "weights": [0.4, -1]},
            {"type": "justification", "text": "Age.", "weights": WEIGHTS},
        ),
        ("plot 7.PNG", {"type": "picture", "file": "plot 7.PNG", "description": None}),
        (
            {"picture": "7.jpg", "description": "A chart"},
            {"type": "picture", "file": "7.jpg", "description": "A chart"},
        ),
        ({"text": "7.jpg"}, {"type": "text", "text": "7.jpg"}),
        ("It looks a lot like cat.png", {"type": "text", "text": "It looks a lot like cat.png"}),
        ("<b>Bold</b>\r\nnext", {"type": "text", "text": "<b>Bold</b>\nnext"}),
    ],
)
def test_short_forms_of_explanations(written, meant):
    [case] = read({"explanations": {"why": written}}).cases
    assert case.explanations["why"].model_dump(mode="json") == meant
    assert Case.model_validate(case.model_dump(mode="json")) == case


def test_a_record_keeps_its_fields_in_order():
    [case] = read({"input": {"Job": "cook", "Age": 41.0, "Owner": True, "Debt": None}}).cases
    assert case.input == [("Job", "cook"), ("Age", "41"), ("Owner", "true"), ("Debt", "")]


def test_classes_and_gaps_of_a_data_frame():
    file = read({"truth": 1.0, "prediction": 1}, {"truth": float("nan"), "prediction": "0.0"})
    assert [(case.truth, case.prediction) for case in file.cases] == [("1", "1"), (None, "0")]
    assert file.notes == ["Missing from 1 item, first in row 2: the truth."]


@pytest.mark.parametrize("spelling", ["Good", "good.", "ｇｏｏｄ", "go od"])
def test_spellings_of_a_class_count_as_one(spelling):
    file = read({"truth": spelling}, {"truth": "good"}, {"truth": "good"})
    assert [case.truth for case in file.cases] == ["good"] * 3
    assert file.notes == [f"The class 'good' is also written {spelling!r}. They count as one."]


@pytest.mark.parametrize(
    ("change", "note"),
    [
        ({"truth": 1, "prediction": "positive"}, "have no class in common"),
        ({"label": "good"}, "Keys that are not used: 'label'."),
        ({"covariates": {"Größe (cm)": 3}}, "The covariate 'Größe (cm)' is grosse_cm in the exports."),
    ],
)
def test_notes_tell_what_may_be_unmeant(change, note):
    [given] = read(change).notes
    assert note in given


def test_targets_and_token_covariates():
    [case] = read({"targets": [1], "token_covariates": {"same phrase": [0, 1]}}).cases
    assert (case.tokens, case.targets) == (["two", "words"], [1])
    assert case.token_covariates == {"same_phrase": [0, 1]}


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"id": 1}, "the id '1' is also that of row 1"),
        ({"input": " "}, "input: must not be empty"),
        ({"input": ["two", "words"]}, "must be a text, an object of fields"),
        ({"input": "a\0"}, "null character"),
        ({"input": "word " * 1_001}, "has 1,001 tokens, but the limit is 1,000"),
        ({"input": "字" * 20_001}, "has 20,001 characters, but the limit is 20,000"),
        ({"input": {f"f{n}": n for n in range(101)}}, "has 101 fields, but the limit is 100"),
        ({"confidence": 81}, "must be a number from 0 to 1"),
        ({"confidence": "0.8"}, "without quotation marks"),
        ({"explanations": {"None": "Why not."}}, "is the condition without an explanation"),
        ({"explanations": {"LIME": [1, 2]}}, "'LIME' is spelled 'lime' in row 1"),
        ({"explanations": {"lime": "Words."}}, "is a text here, but token scores in row 1"),
        ({"explanations": {"lime": [1, 2, 3]}}, "has 3 scores, but the input has 2 words"),
        ({"explanations": {"lime": [1, float("nan")]}}, "finite number"),
        (
            {"explanations": {"lime": {"tokens": ["a"], "scores": [1, 2]}}},
            "1 tokens but 2 scores",
        ),
        ({"explanations": {"lime": {"words": ["a"], "scores": [1]}}}, "Its keys are 'words, scores'"),
        ({"explanations": {"plot": "plots/1.png"}}, "without a folder"),
        ({"explanations": {f"e{n}": "Why." for n in range(50)}}, "limit of 50 named explanations"),
        ({"covariates": {"类型": 1}}, "letters a to z"),
        ({"targets": [2]}, "Tokens count from 0 to 1"),
        ({"token_covariates": {"noun": [1]}}, "2 tokens but 1 values of noun"),
    ],
)
def test_a_refusal_names_the_row_and_the_cause(change, cause):
    with pytest.raises(InputError, match=rf"^items\.jsonl, row 2: .*{re.escape(cause)}"):
        read({"explanations": {"lime": [1, 2]}}, change)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "the file is empty"),
        ("[]", "there are no items"),
        (f"{LINE}\n{LINE[:40]}", "row 2: Invalid JSON"),
        ('{"id": 1, "text": "Good."}', "an item needs an input. This one has: 'id, text'"),
        ('["Good."]', "item 1: an item must be an object"),
    ],
)
def test_a_broken_file_is_refused(content, cause):
    with pytest.raises(InputError, match=re.escape(cause)):
        read_cases(Source("items.json", content.encode()))


def test_the_limits_of_a_file():
    assert len(read(*[{}] * 2_000).cases) == 2_000
    assert len(read({"input": "word " * 1_000}).cases[0].tokens) == 1_000
    with pytest.raises(InputError, match="limit of 2,000 items"):
        read(*[{}] * 2_001)
    with pytest.raises(InputError, match="limit of 50 MB"):
        read_cases(Source("items.jsonl", b" " * 50_000_001))
