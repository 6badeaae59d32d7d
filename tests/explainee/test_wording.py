import pytest

from explainee.wording import counted


@pytest.mark.parametrize(
    ("number", "noun", "phrase"),
    [
        (0, "sentence", "0 sentences"),
        (1, "sentence", "1 sentence"),
        (1_200_000, "sentence", "1,200,000 sentences"),
        (2, "simulated study", "2 simulated studies"),
        (2, "display", "2 displays"),
        (2, "bonus", "2 bonuses"),
        (1.0, "second", "1 second"),
        (0.5, "second", "0.5 seconds"),
    ],
)
def test_a_noun_agrees_with_its_number(number, noun, phrase):
    assert counted(number, noun) == phrase
