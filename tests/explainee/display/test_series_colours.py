from itertools import permutations

import pytest

from explainee.display.style import series_colours
from explainee.perception.interim import interim_curves
from tests.support.simulated_study import simulate_ratings

DISPLAYS = ["saliency", "saliency-corrected", "bars"]


def test_a_colour_does_not_depend_on_the_order_of_the_keys():
    keys = ["bars", "text", "both", "graphic", "prediction"]
    assert all(series_colours(order) == series_colours(keys) for order in permutations(keys))


def test_the_three_displays_keep_their_colours_and_ten_conditions_all_differ():
    crowded = series_colours([*"abcdefg", *DISPLAYS])
    assert len(set(crowded.values())) == 10
    assert all(series_colours([key]) == {key: crowded[key]} for key in DISPLAYS)
    assert len(series_colours([str(number) for number in range(30)])) == 30


@pytest.mark.parametrize("shown", [["bars"], ["saliency", "bars"], ["bars", "saliency-corrected"]])
def test_the_interim_curves_have_their_displays_colours(shown):
    drawing = interim_curves(simulate_ratings(4, 40, displays=shown))
    assert {key for key, colour in series_colours(DISPLAYS).items() if colour in drawing} == set(shown)
