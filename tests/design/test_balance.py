"""Items, conditions and positions are balanced, whatever the number of conditions."""

import random
from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from annotation.services.trials import build_trials
from explainee.design import condition_orders, plan_trials
from studies.registry import task_of
from tests.support.items import draft_of, edit_design, made_up_cases


@settings(deadline=None, max_examples=60)
@given(st.integers(2, 8), st.integers(1, 3), st.integers(0, 7), st.integers(0, 10**6))
def test_within_subjects_each_item_meets_each_condition_at_each_position(count, per_block, spare, seed):
    conditions = list("abcdefgh"[:count])
    items = count * per_block + spare % count
    orders = condition_orders(conditions, within_subjects=True)
    met = Counter()
    for seat in range(len(orders) * count):
        options = {"items": items, "conditions": conditions, "within_subjects": True, "traps": 0}
        slots = plan_trials(seat=seat, study_seed=seed, rng=random.Random(seat), **options)
        sizes = Counter(slot.condition for slot in slots).values()
        assert max(sizes) - min(sizes) <= 1
        met.update(
            (slot.item, slot.condition, orders[seat % len(orders)].index(slot.condition)) for slot in slots
        )
    assert len(met) == items * count * count and len(set(met.values())) == 1


def with_explanations(count):
    return made_up_cases(
        count * (count - 1), explanations={f"e{number}": "Words." for number in range(count)}
    )


def task_trials(study, seats):
    task = task_of(study)
    for seat in range(seats):
        yield [trial for trial in build_trials(task, seat, random.Random(seat)) if trial.role == "task"]


@pytest.mark.parametrize("count", range(2, 9))
def test_in_a_preference_study_everyone_sees_each_pair_once_on_either_side(researcher, count):
    study = draft_of(researcher, "preference", with_explanations(count))
    for trials in task_trials(study, 3):
        pairs = Counter((trial.condition, trial.shown["other_condition"]) for trial in trials)
        assert len(pairs) == count * (count - 1) == len(trials) and all(
            left != right for left, right in pairs
        )
        assert [trial.condition for trial in trials] != sorted(
            trial.condition for trial in trials
        ) or count == 2


@pytest.mark.parametrize("count", range(2, 9))
def test_between_subjects_the_seats_take_turns_and_all_see_every_item(researcher, count):
    cases = made_up_cases(6, explanations={f"e{number}": "Words." for number in range(count - 1)})
    study = draft_of(researcher, "advice", cases, within_subjects=False)
    met = Counter(
        (trial.item_id, trial.condition) for trials in task_trials(study, 2 * count) for trial in trials
    )
    assert len(met) == 6 * count and set(met.values()) == {2}


def test_in_a_mixed_design_each_participant_keeps_one_level_of_the_between_factor(researcher):
    def cross(design):
        design["between_factor"] = "size"
        design["conditions"] = [
            each
            | {
                "key": f"{each['key']}-{size}",
                "label": f"{each['key']} {size}",
                "levels": {"shown": each["key"], "size": size},
            }
            for each in design["conditions"]
            for size in ("s", "l")
        ]

    study = draft_of(researcher, "advice", made_up_cases(6))
    edit_design(study, cross)
    met = Counter()
    for seat, trials in enumerate(task_trials(study, 12)):
        assert tuple(dict.fromkeys(trial.condition for trial in trials)) == study.orders[seat]
        assert {trial.condition[-1] for trial in trials} == {"sl"[seat % 2]}
        met.update((trial.item_id, trial.condition) for trial in trials)
    assert len(met) == 6 * 6 and set(met.values()) == {2}
