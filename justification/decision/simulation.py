"""Simulated participants. Their habits are made up, to exercise the report: they are no finding."""

import random
from collections.abc import Sequence
from typing import NamedTuple

from studies.kinds import Json


class Habit(NamedTuple):
    follows_right_advice: float
    follows_wrong_advice: float
    finds_helpful: float
    satisfaction: float


HABITS = {
    "prediction": Habit(0.80, 0.75, 0.35, 2.4),
    "graphic": Habit(0.82, 0.55, 0.60, 3.2),
    "text": Habit(0.82, 0.50, 0.65, 3.4),
    "both": Habit(0.86, 0.35, 0.80, 4.0),
}
CARELESS = Habit(0.5, 0.5, 0.5, 3.0)


def simulated_answers(
    trials: Sequence[tuple[Json, Json]], act_on: str, seed: int, *, careful: bool
) -> list[Json]:
    chance = random.Random(seed)
    trust, mood = chance.gauss(0, 0.06), chance.gauss(0, 0.4)
    answers = []
    for case, shown in trials:
        habit = HABITS[shown["condition"]] if careful else CARELESS
        advised, should = case["prediction"] == act_on, case["outcome"] == act_on
        follows = habit.follows_right_advice if advised == should else habit.follows_wrong_advice
        satisfaction = min(5, max(1, round(chance.gauss(habit.satisfaction + mood, 0.8))))
        answers.append(
            {
                "decision": "act" if (chance.random() < follows + trust) == advised else "pass",
                "helped": "yes" if chance.random() < habit.finds_helpful + mood / 4 else "no",
                "satisfaction": shown.get("expected", satisfaction) if careful else satisfaction,
            }
        )
    return answers
