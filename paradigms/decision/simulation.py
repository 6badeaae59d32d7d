"""Simulated participants. Their habits are made up, to exercise the report: they are no finding."""

import random
from collections.abc import Sequence
from typing import NamedTuple

from explainee.design.questions import Answer
from paradigms.cases.task import CaseTrial


class Habit(NamedTuple):
    follows_right_advice: float
    follows_wrong_advice: float
    finds_helpful: float
    satisfaction: float


# By whether a text is shown, and whether bars are.
HABITS = {
    (False, False): Habit(0.80, 0.75, 0.35, 2.4),
    (False, True): Habit(0.82, 0.55, 0.60, 3.2),
    (True, False): Habit(0.82, 0.50, 0.65, 3.4),
    (True, True): Habit(0.86, 0.35, 0.80, 4.0),
}
HABIT_SDS = Habit(0.05, 0.1, 0.1, 0.3)
CARELESS = Habit(0.5, 0.5, 0.5, 3.0)


def simulated_answers(
    trials: Sequence[CaseTrial], act_on: str | None, seed: int, *, careful: bool
) -> list[Answer]:
    rng = random.Random(seed)
    trust = rng.gauss(0, 0.06)
    mood = rng.gauss(0, 0.4)
    # Each condition sways this person more or less than it does others.
    habits = {shows: _vary(habit, rng) for shows, habit in HABITS.items()}
    answers: list[Answer] = []
    for trial in trials:
        case, display = trial.item.data, trial.screen.condition.display
        shows = getattr(display, "text", False), getattr(display, "weights", False)
        habit = habits[shows] if careful else CARELESS
        advised_to_act = case.prediction == act_on
        advice_is_right = advised_to_act == (case.truth == act_on)
        readiness = habit.follows_right_advice if advice_is_right else habit.follows_wrong_advice
        satisfaction = min(5, max(1, round(rng.gauss(habit.satisfaction + mood, 0.8))))
        follows = rng.random() < readiness + trust
        feels_helped = rng.random() < habit.finds_helpful + mood / 4
        answers.append(
            {
                "decision": "act" if follows == advised_to_act else "pass",
                "helped": "yes" if feels_helped else "no",
                "satisfaction": satisfaction,
            }
        )
    return answers


def _vary(habit: Habit, rng: random.Random) -> Habit:
    return Habit(*(rng.gauss(mean, sd) for mean, sd in zip(habit, HABIT_SDS, strict=True)))
