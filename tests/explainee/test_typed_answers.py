"""How the server reads a typed number, and which key chooses which option."""

import re

import pytest

from explainee.design.numerals import readings
from explainee.design.questions import Choice, Number, Option, Slider
from explainee.errors import InputError
from tests.support.numerals import READINGS

NAMED = {"name": "amount", "column": "amount", "text": "How much?"}


def test_a_number_is_read_in_any_script_and_with_either_decimal_mark():
    assert {typed: readings(typed) for typed in READINGS} == READINGS


@pytest.mark.parametrize(
    ("whole", "given", "stored"),
    [
        (False, "2,5", 2.5),
        (True, "٣٤", 34),
        (True, "2.500", 2500),
        (False, 1.234, 1.234),
        (False, 1e-07, 1e-07),
        (True, " ", None),
    ],
)
def test_what_is_meant_is_stored(whole, given, stored):
    assert Number(**NAMED, maximum=5000, whole=whole, optional=True).clean(given) == stored


@pytest.mark.parametrize(
    ("whole", "given", "reason"),
    [
        (False, "1.234", "can mean 1.234 or 1234"),
        (True, "9,000", "can mean 9 or 9000"),
        (True, "2,5", "must be a whole number"),
        (True, "5001", "must be a number from 0 to 5000"),
        pytest.param(True, 10**400, "must be a number from 0 to 5000", id="huge"),
        (False, "many", "must be a number from 0 to 5000"),
    ],
)
def test_an_optional_number_that_is_unclear_is_refused_and_not_dropped(whole, given, reason):
    with pytest.raises(InputError, match=reason):
        Number(**NAMED, maximum=5000, whole=whole, optional=True).clean(given)


def test_a_sliders_value_is_never_ambiguous():
    assert Slider(**NAMED, step=0.125, lowest="low", highest="high").clean("1.125") == 1.125


@pytest.mark.parametrize(
    ("labels", "keys"),
    [
        (["good", "bad"], ["1", "2"]),
        (["0", "1"], ["0", "1"]),
        (["above $50K", "below $50K"], ["1", "2"]),
        (["20", "10"], ["", ""]),
        (["Class 1", "Class 0"], ["1", "0"]),
        (["-1", "1", "10", "more"], ["", "1", "", ""]),
        (["٢", "١"], ["2", "1"]),
        (["1 or less", "more than 1"], ["", ""]),
    ],
)
def test_no_key_stands_on_an_option_with_another_number(labels, keys):
    question = Choice(**NAMED, options=[Option(value=label, label=label) for label in labels])
    assert re.findall(r'class="key"[^>]*>([^<]*)<', question.html({})) == keys
