import pytest

from explainee.wording import counted, short_pair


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


@pytest.mark.parametrize(
    ("values", "shown"),
    [
        ((0.0253198, -0.9871), ("0.025", "−0.99")),
        ((1234.56, 12), ("1235", "12")),
        ((37.3141, 36.8927), ("37.31", "36.89")),
        ((0.10412, 0.10137), ("0.1041", "0.1014")),
        ((7.44, 7.44), ("7.4", "7.4")),
        (("long", "short"), ("long", "short")),
    ],
)
def test_two_values_keep_the_digits_that_tell_them_apart(values, shown):
    assert short_pair(*values) == shown
