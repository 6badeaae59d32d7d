"""Pools: each participant gets a few of many items."""

import random
from collections import Counter
from datetime import timedelta

import pytest
from django.utils import timezone

from analysis.services.power_plans import comparison_plan, measures_of
from annotation.models import Trial
from explainee.design.pools import Pool
from explainee.power.conditions.study import lay_out
from studies.models import Participant
from tests.support.building import Builder
from tests.support.items import made_up_cases
from tests.support.studies import Visitor


def pooled(researcher, items, each, places, *, within=True, **stage):
    cases = made_up_cases(items, explanations={"why": "Because."})
    built = Builder(researcher, "advice").use_cases(cases).only_the_task().without_first_answer()
    built.stage("test", per_participant=each, trap_count=0, **stage)
    return built.launch(places, within_subjects=within)


def fall_silent(participant):
    Participant.objects.filter(pk=participant.pk).update(last_seen_at=timezone.now() - timedelta(hours=1))


def usable_answers(study):
    trials = Trial.objects.filter(participant__in=study.participants.usable(), role="task")
    return Counter(trials.filter(answer__isnull=False).values_list("item__name", "condition"))


@pytest.mark.parametrize("within", [True, False], ids=["within", "between"])
def test_every_item_ends_with_three_answers_in_each_condition_although_many_leave(researcher, within):
    study, rng = pooled(researcher, 200, each=20, places=60, within=within), random.Random(0)
    # 26 of the 86 who start leave, which is 30%. They hold their seats until all others have had one.
    leaves = [*rng.sample([True] * 26 + [False] * 59, 85), False]
    leavers = []
    for does_leave in leaves:
        if not study.seats.filter(participant=None).exists():
            for participant in leavers:
                fall_silent(participant)
        visitor = Visitor(study).begin()
        if does_leave:
            leavers.append(visitor.answer(rng.randrange(2)).participant)
        else:
            # The task's answers go straight into the database, which is much quicker.
            tasks = visitor.participant.trials.filter(role="task")
            tasks.update(answer={"final_answer": "good"}, answered_at=timezone.now(), time_ms=3000)
            Participant.objects.filter(pk=visitor.participant.pk).update(instructions_read=2)
            visitor.answer()

    assert (study.participants.usable().count(), len(leavers)) == (60, 26)
    counts = usable_answers(study)
    assert (len(counts), set(counts.values())) == (200 * 2, {3})


def test_someone_who_returns_late_takes_no_seat_that_has_other_items(researcher):
    study = pooled(researcher, 8, each=2, places=4, within=False)
    late = Visitor(study).begin()
    fall_silent(late.participant)
    Visitor(study).begin().answer()
    late.page()
    late.answer()
    for _ in range(3):
        Visitor(study).begin().answer()

    assert late.participant.exclusion_reason.startswith("surplus")
    assert set(usable_answers(study).values()) == {1}


def test_a_fixed_order_is_the_files(researcher):
    study = pooled(researcher, 12, each=6, places=2, within=False, fixed_order="on")
    trials = Visitor(study).begin().participant.trials.filter(role="task").order_by("position")
    numbers = [int(trial.item.name[1:]) for trial in trials]
    assert len(set(numbers)) == 6 and numbers == sorted(numbers)


@pytest.mark.parametrize("seed", range(5))
def test_each_participant_gets_the_pools_share_of_classes_and_of_the_models_errors(seed):
    # The model is wrong in a quarter of the items, and each class has half of either kind.
    strata = [(number % 4 == 0, number // 4 % 2) for number in range(200)]
    pool = Pool(strata, conditions=2, seed=seed)
    for seat in range(30):
        sets = pool.sets_of(seat, 20)
        dealt = [strata[item] for own in sets for item in own]
        assert [len(own) for own in sets] == [10, 10] and len({*sets[0], *sets[1]}) == 20
        assert sum(is_wrong for is_wrong, _ in dealt) == 5
        assert abs(sum(label for _, label in dealt) - 10) <= 1
        assert all(sum(strata[item][0] for item in own) in (2, 3) for own in sets)


@pytest.mark.parametrize("within", [True, False], ids=["within", "between"])
def test_a_power_plan_deals_the_pool_as_evenly_as_the_study(researcher, within):
    study = pooled(researcher, 40, each=8, places=20, within=within)
    answers = lay_out(comparison_plan(study, measures_of(study)["accuracy"]), 20)
    # 20 people × 8 items ÷ (40 items × 2 conditions)
    assert set(answers.groupby("participant").size()) == {8}
    assert list(answers.groupby(["item", "condition"]).size()) == [2] * 80
