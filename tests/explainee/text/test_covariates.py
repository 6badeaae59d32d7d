import pytest
from wordfreq import word_frequency

from explainee.errors import InputError
from explainee.text import Sentence, Token, score_covariates, word_covariates
from tests.support.sentences import sentence


def column(rows, name):
    return [row[name] for row in rows]


def test_length_position_and_capitalization():
    rows = word_covariates(sentence("I LOVE Cafe\u0301s iPad !"), "en")
    assert column(rows, "word_length") == [1, 4, 5, 4, 1]
    assert column(rows, "word_position") == [1, 2, 3, 4, 5]
    assert column(rows, "sentence_length") == [5] * 5
    assert column(rows, "capitalization") == ["all_upper", "all_upper", "first_upper", "other", "other"]


def test_frequency_ignores_case_and_has_a_value_for_punctuation():
    rows = word_covariates(sentence("Haus haus ... qxzzyv"), "de")
    house = word_frequency("haus", "de")
    assert house > 0
    assert column(rows, "relative_word_frequency") == [house, house, 0.03, 0]


def test_polarity_is_the_lemmas_and_english_only():
    words = Sentence("1", (Token("Loved", "Love", "root"), Token("chairs", "chair", "obj")))
    # VADER rates "love" 3.2 on its scale from -4 to 4.
    assert column(word_covariates(words, "en"), "lemma_polarity") == [0.8, 0]
    assert "lemma_polarity" not in word_covariates(words, "de")[0]


def test_rank_and_neighbours():
    rows = score_covariates([0.2, 0.9, 0.2, 0.1])
    assert column(rows, "normalized_saliency_rank") == [2 / 4, 1 / 4, 2 / 4, 4 / 4]
    assert column(rows, "left_saliency") == [0, 0.2, 0.9, 0.2]
    assert column(rows, "right_saliency") == [0.9, 0.2, 0.1, 0]


def test_another_language_is_refused():
    with pytest.raises(InputError, match="one of en, de, not 'fr'"):
        word_covariates(sentence("Oui"), "fr")
