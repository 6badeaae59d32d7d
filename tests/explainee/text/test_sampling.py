from dataclasses import replace

import pytest

from explainee.errors import InputError
from explainee.text import sample_sentences
from tests.support.sentences import sentence


def ids(sentences, count=None, seed=0, **filters):
    return [chosen.id for chosen in sample_sentences(sentences, count=count, seed=seed, **filters)]


def test_filters():
    sentences = [
        sentence("Good", "short"),
        sentence("Very good food", "plain"),
        sentence("very very good", "repeated"),
        replace(sentence("I do n't", "multiword"), has_multiword=True),
        sentence("This one is long", "long"),
    ]
    assert ids(sentences) == ["short", "plain", "long"]
    assert ids(sentences, min_tokens=2, max_tokens=3) == ["plain"]
    assert ids(sentences, min_tokens=3, max_tokens=3, plain_only=False) == ["plain", "repeated", "multiword"]
    with pytest.raises(InputError, match="4 sentences are wanted, but only 3 of 5 pass"):
        ids(sentences, count=4)


def test_the_seed_decides_the_sample():
    sentences = [sentence("Good", id) for id in "abcde"]
    # random.Random(0) begins .84 .76 .42 .26 .51, and Random(1) .13 .85 .76 .26 .50. The lowest are drawn.
    assert ids(sentences, count=2, seed=0) == ["c", "d"]
    assert ids(sentences, count=2, seed=1) == ["a", "d"]
