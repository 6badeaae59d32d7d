import pytest

from explainee.errors import InputError
from explainee.files import Source
from explainee.saliency import normalize, read_scores


def read(name, text, normalization=None):
    return [sentence for _, sentence in read_scores(Source(name, text.encode()), normalization)]


def test_normalization():
    assert normalize([-1, 0, 3], "sum") == pytest.approx([0.25, 0, 0.75])
    assert normalize([-1, 0, 4], "max") == [0.25, 0, 1]
    assert normalize([0, 0]) == [0, 0]
    assert normalize([1e308, 1e308]) == [0.5, 0.5]


def test_normalizing_a_file_keeps_the_signed_scores_and_foreign_fields():
    (sentence,) = read("a.jsonl", '{"id": 1, "tokens": ["a", "b"], "scores": [-1, 4], "tool": "lime"}', "max")
    assert (sentence.scores, sentence.signed_scores, sentence.tool) == ([0.25, 1], [-1, 4], "lime")


def test_a_table_with_a_row_for_each_token():
    first, second = read("a.csv", "ID;Token;Score\r\n01;NA;0,25\r\n01;-;0,5\r\n02;=;1\r\n")
    assert (first.id, first.tokens, first.scores) == ("01", ["NA", "-"], [0.25, 0.5])
    assert (second.id, second.tokens, second.scores) == ("02", ["="], [1])


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        (
            "a.jsonl",
            '\n{"tokens": ["a"], "scores": [1, 0]}',
            "a.jsonl, row 2: there are 1 tokens but 2 scores",
        ),
        ("a.jsonl", '{"tokens": ["a"], "scores": [-0.5]}', "row 1: the score -0.5 is not between 0 and 1"),
        ("a.jsonl", '{"tokens": ["a"], "scores": [NaN]}', "row 1: scores.0: .*finite"),
        ("a.jsonl", '{"tokens": [], "scores": []}', "row 1: tokens"),
        ("a.jsonl", '{"tokens": ["a"], "scores": [1], "format_version": 2}', "format_version"),
        ("a.jsonl", '{"tokens": ["a"], "scores": [1], "language": "French"}', "row 1: language"),
        ("a.jsonl", "", "no sentences"),
        ("a.csv", "id,token,score\n1,a,high\n", r"row 2: score \('high'\) must be a number"),
        ("a.csv", "id,token,score\n1,a,1\n2,b,1\n1,c,0\n", r"row 4: id \('1'\) came earlier"),
    ],
)
def test_a_bad_file_is_refused_with_row_and_cause(name, text, message):
    with pytest.raises(InputError, match=message):
        read(name, text)
