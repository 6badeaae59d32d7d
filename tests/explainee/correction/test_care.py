"""Where the model has no evidence, and what a correction is expected to gain."""

import re
import subprocess
import sys
from ast import literal_eval
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from bs4 import BeautifulSoup
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import rankdata

import explainee
from explainee.correction import correction_maps, shipped_model
from explainee.correction.readers import published_readers
from explainee.errors import InputError
from explainee.saliency import ScoredSentence
from explainee.text import word_covariates
from explainee.text.recognition import looks_foreign
from tests.support.perception import WORD_LENGTH, line, linear_model
from tests.support.sentences import sentence

TOKENS = ["a", "seventy", "eggs", "."]
MODEL = linear_model(WORD_LENGTH, line("word_position", 1, 11, 1), longest_sentence=11)


@pytest.mark.parametrize(
    ("copies", "options", "reason"),
    [
        (3, {}, "a text this long"),
        (1, {"language": "es"}, "this language"),
        (1, {"palette": "green-red"}, "these colours"),
    ],
)
def test_without_evidence_only_word_length_is_corrected_and_the_picture_says_so(
    copies, options, reason, tmp_path
):
    result = explainee.correct(TOKENS * copies, [0.2, 0.9, 0.6, 0] * copies, model=MODEL, **options)

    # 0.05 for each character short of five, but at most a tenth of the score, and at most 0.05.
    assert result.corrected == pytest.approx([0.22, 0.85, 0.65, 0] * copies)
    result.save(tmp_path / "map.svg")
    assert f"No readers were tested on {reason}" in (tmp_path / "map.svg").read_text()


def test_the_strongest_token_stays_the_strongest():
    result = explainee.correct(["seventy", "a", "eggs"], [1, 0.98, 0.1], model=MODEL, language="es")
    assert np.argmax(result.corrected) == 0


def test_signs_are_kept():
    result = explainee.correct(explainee.words(TOKENS, [-0.4, 2, -1.2, 0]), model=MODEL)
    assert result.corrected == pytest.approx([-0.22, 0.95, -0.65, 0])
    assert "these colours" in result.caution


@pytest.mark.parametrize(
    ("text", "is_foreign"),
    [
        ("La comida es muy buena", True),
        ("这 部 电影 很 好", True),
        ("Das Essen war leider kalt", True),
        ("Chakula kilikuwa kitamu sana leo", True),
        ("Unwatchable drivel", False),
        ("Great tacos at La Cabana !", False),
    ],
)
def test_another_language_is_noticed_without_being_named(text, is_foreign):
    tokens = text.split()
    assert looks_foreign(tokens, "en") == is_foreign
    assert ("this language" in explainee.correct(tokens, [0.5] * len(tokens)).caution) == is_foreign


def test_the_default_model_needs_neither_parser_nor_torch():
    script = "import sys, explainee; explainee.correct(['Nice', 'room'], [0.7, 0.2]); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script], check=True, capture_output=True, text=True).stdout
    assert not {"torch", "spacy"} & set(loaded.split())


def test_the_expected_gain_is_that_of_many_drawn_readers():
    text, scores = "An unbelievably comfortable bed , too", [0.5, 0.4, 0.35, 0.45, 0.6, 0.55]
    result = explainee.correct(text.split(), scores)

    people, rng = published_readers("en"), np.random.default_rng(0)
    lines = rng.multivariate_normal(people.mean, people.covariance, 200_000)
    noise = rng.normal(0, people.noise**0.5, (len(lines), len(scores)))

    def tracking(shown):
        ranks = rankdata(lines @ people.rows(word_covariates(sentence(text), "en"), shown).T + noise, axis=1)
        return np.mean(1 - 6 * ((ranks - rankdata(scores)) ** 2).sum(axis=1) / (6**3 - 6))

    assert result.tracking_gain > 0.05
    assert result.tracking_gain == pytest.approx(tracking(result.corrected) - tracking(scores), abs=0.003)


def test_a_correction_that_would_be_read_worse_says_so():
    # Here the biases favour the words that score highest anyway.
    result = explainee.correct(
        ["the", "friendly", ",", "waiter"], [0.4, 0.55, 0.35, 0.5], model=shipped_model("en")
    )
    assert result.tracking_gain < 0
    assert "better with the original colours" in result._repr_html_()


def test_by_default_such_a_text_keeps_its_colours_and_says_so(tmp_path):
    scores = [0.05, 0.2, 0.05, 0.7]
    result = explainee.correct(["The", "staff", "was", "friendly"], scores)
    assert (result.corrected, result.tracking_gain, result.removed_share) == (scores, 0, 0)
    result.save(tmp_path / "map.svg")
    for shown in (result._repr_html_(), (tmp_path / "map.svg").read_text(), " ".join(result.notes)):
        assert shown.count("its colours are kept") == 1


def test_the_readmes_example_is_one_where_correction_helps():
    readme = (Path(__file__).parents[3] / "README.md").read_text()
    tokens, scores = literal_eval(re.search(r"explainee\.correct\(\s*(\[.*?\], \[.*?\])", readme)[1])
    assert explainee.correct(tokens, scores).tracking_gain > 0.005


WORDS = st.sampled_from(["a", "the", "!", "food", "Terrible", "unbelievably", "of", "2019", "très"])
SIZES = st.one_of(st.floats(0, 1), st.sampled_from([0, 0.5, 0.501, 1]))


@given(
    st.lists(st.tuples(WORDS, SIZES, st.sampled_from([1, 1, 1, -1])), min_size=1, max_size=25),
    st.sampled_from(
        [{}, {"language": "de"}, {"language": "es"}, {"reference": "paper"}, {"display_index": 0}]
    ),
)
@settings(deadline=None)
def test_the_default_never_expects_a_loss_or_moves_the_top_word_or_adds_bias(words, options):
    tokens, sizes, signs = map(list, zip(*words, strict=True))
    signed = [size * sign for size, sign in zip(sizes, signs, strict=True)]
    text = ScoredSentence(tokens=tokens, scores=sizes, signed_scores=signed, draw_signs=True)
    (result,) = correction_maps([text], **options)
    corrected = np.abs(result.corrected)
    assert result.tracking_gain >= 0 and np.argmax(corrected) == np.argmax(sizes)
    assert all((corrected - sizes) * result.bias_before <= 1e-9)


def test_each_row_of_a_signed_map_has_a_key_and_no_colour_means_two_things(tmp_path):
    result = explainee.correct(explainee.words(TOKENS, [-0.4, 2, -1.2, 0]))
    keys = BeautifulSoup(result._repr_html_(), "html.parser").select(".xp-legend")
    assert [key.bdi.text for key in keys] == [
        "Negative score",
        "Looks less important than it is",
        "Negative score",
    ]
    assert [picture.palette for _, picture in result.pictures()] == ["red-blue", "purple-green", "red-blue"]
    result.save(tmp_path / "map.svg")
    assert (tmp_path / "map.svg").read_text().count("Negative score") == 2


def ratings_of(slope, count=150):
    """A reader for whom each character counts as much as `slope` / 5 of saliency."""
    rng = np.random.default_rng(0)
    tokens = rng.choice(
        ["a", "of", "the", "very", "place", "really", "service", "friendly", "wonderful"], count
    )
    scores = rng.uniform(0.2, 0.8, count)
    felt = 4 + 5 * (scores - 0.5) + slope * (np.char.str_len(tokens) - 5) + rng.normal(0, 0.4, count)
    return pd.DataFrame(
        {"token": tokens, "saliency": scores, "human_importance_rating": felt.round().clip(1, 7)}
    )


@pytest.mark.parametrize("slope", [0, 0.15])
def test_a_reader_is_corrected_for_their_own_bias(slope):
    result = explainee.correct(["of", "very", "friendly"], [0.5] * 3, reader=ratings_of(slope))
    # The prior holds it back a little, and so does a slope on colour below the usual one.
    assert result.corrected[0] - result.corrected[2] == pytest.approx(6 * slope / 5, abs=0.06)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda table: table.assign(worker_id=range(len(table))), "one reader's ratings"),
        (lambda table: table.drop(columns="token"), "token or word_length"),
        (lambda table: table.assign(human_importance_rating=9), "from 1 to 7"),
    ],
)
def test_ratings_that_are_not_one_readers_are_refused(change, message):
    with pytest.raises(InputError, match=message):
        explainee.correct(["a"], [0.5], reader=change(ratings_of(0)))
