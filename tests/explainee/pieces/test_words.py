"""Pieces as real tokenizers write them, merged by the sums shown."""

import json

import numpy as np
import pytest

import explainee
from explainee.errors import InputError
from explainee.items.reading import read_cases
from explainee.saliency import read_scores


def merged(pieces):
    """Each piece scores the next power of two, so a sum names its pieces."""
    found = explainee.words(pieces, [2.0**number for number in range(len(pieces))])
    return dict(zip(found.tokens, found.scores, strict=True))


@pytest.mark.parametrize(
    ("pieces", "expected"),
    [
        (["[CLS]", "un", "##watch", "##able", ".", "[SEP]", "[PAD]"], {"unwatchable": 14, ".": 16}),
        (["[CLS]", "don", "'", "t", "[UNK]", "[SEP]"], {"don't": 14, "[UNK]": 16}),
        (["<s>", "Un", "watch", "Ġbrief", "ly", ".", "</s>"], {"Unwatch": 6, "briefly": 24, ".": 32}),
        (["Ġdon", "'t", "Ġ3", ".", "5", "<|endoftext|>"], {"don't": 3, "3.5": 28}),
        (["Ġcaf", "Ã", "©", "ĠðŁĺ", "į"], {"café": 7, "😍": 24}),
        (["ä½", "ł", "å¥½"], {"你": 3, "好": 4}),
        (
            ["▁Un", "watch", "▁", "a", "▁caf", "<0xC3>", "<0xA9>", "</s>"],
            {"Unwatch": 3, "a": 12, "café": 112},
        ),
        (["", "Un", "watch", "able ", "film", ".", ""], {"Unwatchable": 14, "film": 16, ".": 32}),
        (["A", " bit", " dul", "l"], {"A": 1, "bit": 2, "dull": 12}),
        (["Un", "bel", "iev", "able", "!"], {"Unbelievable": 15, "!": 16}),
        (["<s>", "Master", "piece", "</s>"], {"Masterpiece": 6}),
        (["<s>", "truly", "unwatchable", "film", "</s>"], {"truly": 2, "unwatchable": 4, "film": 8}),
        (["no", "body"], {"no": 1, "body": 2}),
        (["[CLS]", "$", "4", ".", "50", "[SEP]"], {"$4.50": 30}),
        (["[CLS]", "2019", ".", "50", "came", "[SEP]"], {"2019": 2, ".": 4, "50": 8, "came": 16}),
        (["only", "$", "4.50"], {"only": 1, "$": 2, "4.50": 4}),
        (["schön", "##", "C#", "\n", "'", "s"], {"schön": 1, "##": 2, "C#": 4, "\n": 8, "'": 16, "s": 32}),
    ],
)
def test_pieces_become_words(pieces, expected):
    assert merged(pieces) == expected


def test_signs_cancel_within_a_word():
    found = explainee.words(["un", "##funny", "gem"], [-0.75, 0.25, 2])
    assert found.scores == [-0.5, 2]
    assert explainee.heatmap(found).values == (-0.25, 1)
    assert 'class="xp-negative"' in explainee.bars(found).html


def test_a_text_keeps_its_spaces_and_paragraphs(tmp_path):
    found = explainee.words(["Good", ",", "Ġok", ".", "Ċ", "Ċ", "Bad"], [1, 0, 0, 0, 0, 0, -1])
    picture = explainee.heatmap(found)
    assert picture.text == "Good, ok.\n\nBad"
    assert picture.html.count("xp-break-2") == 1
    picture.save(tmp_path / "text.svg")
    heights = [
        line.split('y="')[1].split('"')[0] for line in (tmp_path / "text.svg").read_text().split("<text")[1:]
    ]
    assert [height == heights[0] for height in heights] == [True, True, True, True, False]


def test_the_text_restores_what_wordpiece_lost():
    found = explainee.words(["[CLS]", "so", "-", "so", "o", "##k", "[SEP]"], np.ones(7), text="So-so\nOK")
    assert explainee.heatmap(found).text == "So-so\nOK"


def test_embeddings_are_summed_and_classes_must_be_chosen():
    assert explainee.words(["a", "b"], np.ones((1, 2, 64))).scores == [64, 64]
    assert explainee.words(["a", "b"], [[1, -1], [2, -2]], label=1).scores == [-1, -2]
    with pytest.raises(InputError, match="Choose the class"):
        explainee.words(["a", "b"], [[1, -1], [2, -2]])


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (([101, 102], [0, 1]), "convert_ids_to_tokens"),
        ((["a"], [1, 2]), "1 tokens"),
        ((["a"], [float("nan")]), "finite"),
        ((["a", "b"], {0: 1, 1: 2}), "list, array or tensor"),
        ((["[CLS]", "[SEP]"], [1, 1]), "only special tokens"),
        ((["a", "b"],), "tokens and their scores"),
    ],
)
def test_bad_input_is_refused(arguments, message):
    with pytest.raises(InputError, match=message):
        explainee.words(*arguments)


@pytest.mark.parametrize("scores", [[1, 2], [[1], [2]], [[1, 2]]])
def test_a_label_is_refused_for_one_column(scores):
    assert explainee.words(["a", "b"], scores).scores == [1, 2]
    with pytest.raises(InputError, match="only one score for each token"):
        explainee.words(["a", "b"], scores, label=0)


def test_a_label_chooses_among_the_scores_of_pairs():
    assert explainee.words([("a", [1, -1]), ("b", [2, -2])], label=1).scores == [-1, -2]
    with pytest.raises(InputError, match="only one score for each token"):
        explainee.words([("a", 1), ("b", 2)], label=1)


@pytest.mark.parametrize(
    ("pieces", "expected"),
    [
        (["", "It", "’", "’", "s ", "fun ", "😀", "😀", ""], ["It’s", "fun", "😀"]),
        (["Un", "bel", "iev", "able"], ["Unbelievable"]),
        (["for", "$", "4", ".", "50"], ["for", "$4.50"]),
    ],
)
def test_files_of_scores_and_of_items_give_the_words_as_written(tmp_path, pieces, expected):
    scored = {"tokens": pieces, "scores": [0.1] * len(pieces)}
    (tmp_path / "scores.jsonl").write_text(json.dumps(scored))
    assert read_scores(tmp_path / "scores.jsonl")[0][1].tokens == expected

    assert tokens_of_item(tmp_path, "Another text", pieces) == expected


def test_an_items_text_settles_how_its_pieces_were_written(tmp_path):
    assert tokens_of_item(tmp_path, "Café 😀", ["[CLS]", "cafe", "[UNK]", "[SEP]"]) == ["Café", "😀"]
    assert tokens_of_item(tmp_path, "Fun 😀😀", ["", "Fun ", "😀", "😀", ""]) == ["Fun", "😀", "😀"]


def tokens_of_item(folder, text, pieces):
    explanation = {"tokens": pieces, "scores": [0.1] * len(pieces)}
    (folder / "items.jsonl").write_text(
        json.dumps({"id": 1, "input": text, "explanations": {"shap": explanation}})
    )
    (case,) = read_cases(folder / "items.jsonl").cases
    return list(case.explanations["shap"].tokens)


def test_unmerged_pieces_get_a_note():
    pieces, scores = ["un", "##funny"], [0.2, 0.7]
    assert "look like word pieces" in explainee.heatmap(pieces, scores)._repr_html_()
    assert "look like word pieces" in " ".join(explainee.correct(pieces, scores).notes)


@pytest.mark.parametrize("tokens", [["الفيلم", "رائع"], ["סרט", "נהדר"]])
def test_arabic_and_hebrew_run_from_the_right(tokens):
    assert 'dir="rtl"' in explainee.heatmap(tokens, [0.1, 0.9]).html
    assert all(picture.from_the_right for _, picture in explainee.correct(tokens, [0.1, 0.9]).pictures())
