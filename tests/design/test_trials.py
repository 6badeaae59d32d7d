import random
from collections import Counter
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from explainee.design import condition_orders, plan_trials

DISPLAYS = ["heatmap", "corrected", "bars"]


def plan(seat, items=150, conditions=DISPLAYS, within_subjects=True, traps=3):
    options = {"items": items, "conditions": conditions, "within_subjects": within_subjects, "traps": traps}
    return plan_trials(seat=seat, study_seed=7, rng=random.Random(seat), **options)


@given(st.integers(0, 500), st.integers(4, 60), st.integers(1, 4), st.booleans(), st.integers(0, 8))
def test_every_item_is_shown_once_and_traps_take_no_display_index(seat, items, conditions, within, traps):
    slots = plan(seat, items, "abcd"[:conditions], within, traps)
    real = [slot for slot in slots if not slot.is_trap]
    assert sorted(slot.item for slot in real) == [slot.display_index for slot in real] == list(range(items))
    assert len(slots) == items + traps and not slots[0].is_trap


def test_blocks_of_fifty_follow_the_seats_order():
    for seat, order in enumerate(condition_orders(DISPLAYS, within_subjects=True)):
        shown = [slot.condition for slot in plan(seat) if not slot.is_trap]
        assert shown == [display for display in order for _ in range(50)]


@pytest.mark.parametrize("seats", [6, 54, 60])
def test_every_sentence_meets_every_display_equally_often(seats):
    met = Counter((slot.item, slot.condition) for seat in range(seats) for slot in plan(seat, traps=0))
    assert set(met.values()) == {seats // 3} and len(met) == 150 * 3


def test_within_each_order_the_sentences_rotate_through_the_displays():
    met = Counter((seat % 6, slot.item, slot.condition) for seat in range(18) for slot in plan(seat, traps=0))
    assert set(met.values()) == {1} and len(met) == 6 * 150 * 3


def test_between_subjects_each_seat_gets_one_display():
    shown = [{slot.condition for slot in plan(seat, within_subjects=False)} for seat in range(4)]
    assert shown == [{"heatmap"}, {"corrected"}, {"bars"}, {"heatmap"}]


@pytest.mark.parametrize(("conditions", "count"), [("ab", 2), ("abc", 6), ("abcd", 4), ("abcde", 10)])
def test_orders_balance_position_and_carry_over(conditions, count):
    orders, size = condition_orders(conditions, within_subjects=True), len(conditions)
    positions = Counter(pair for order in orders for pair in enumerate(order))
    neighbours = Counter(pair for order in orders for pair in pairwise(order))
    assert len(orders) == count
    assert (len(positions), len(set(positions.values()))) == (size * size, 1)
    assert (len(neighbours), len(set(neighbours.values()))) == (size * (size - 1), 1)
