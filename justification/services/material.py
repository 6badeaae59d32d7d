"""From justified cases to the items of a decision study."""

import random
from collections.abc import Sequence

from explainee.errors import InputError
from justification.models import Case, DataSet
from studies.kinds import Json
from studies.models import Study
from studies.services import drafts


def use_data_set(
    study: Study, data_set: DataSet, act_on: str, count: int, wrong_percent: int | None = None
) -> None:
    if act_on not in data_set.classes:
        raise InputError(f"The classes of {data_set} are {', '.join(data_set.classes)}, not {act_on}.")
    known = data_set.cases.exclude(outcome="").values_list("position", "prediction", "outcome")
    wrong = {
        position: (prediction == act_on) != (outcome == act_on) for position, prediction, outcome in known
    }
    cases = data_set.cases.filter(position__in=draw(wrong, count, wrong_percent, study.seed))
    use_cases(study, list(cases), act_on, data_set.name, wrong_percent)


def draw(wrong: dict[int, bool], count: int, wrong_percent: int | None, seed: int) -> list[int]:
    """`wrong` tells for each position whether the model's advice there is wrong."""
    chance = random.Random(seed)
    shuffled = sorted(wrong, key=lambda _: chance.random())
    if wrong_percent is None:
        pools = [("a known outcome", shuffled, count)]
    else:
        wanted = round(count * wrong_percent / 100)
        pools = [
            ("wrong advice", [position for position in shuffled if wrong[position]], wanted),
            ("right advice", [position for position in shuffled if not wrong[position]], count - wanted),
        ]
    for quality, pool, wanted in pools:
        if wanted > len(pool):
            raise InputError(f"{wanted} cases with {quality} are wanted, but the data set has {len(pool)}.")
    return sorted(position for _, pool, wanted in pools for position in pool[:wanted])


def use_cases(
    study: Study, cases: Sequence[Case], act_on: str, origin: str, wrong_percent: int | None
) -> None:
    names = [case.name for case in cases]
    if len(set(names)) < len(names) or not all(0 < len(name) <= 200 for name in names):
        names = [f"row {case.position}" for case in cases]
    items = [(name, _item(case, act_on)) for name, case in zip(names, cases, strict=True)]
    drafts.set_material(study, items, {"act_on": act_on, "data_set": origin, "wrong_percent": wrong_percent})


def _item(case: Case, act_on: str) -> Json:
    statement, *reasons = (sentence["text"] for sentence in case.justification["sentences"])
    even_bet = 1.0 if case.outcome == act_on else -1.0
    return {
        "statement": statement,
        "text": " ".join(reasons),
        "bars": case.bars,
        "prediction": case.prediction,
        "outcome": case.outcome,
        "return_if_acted": even_bet if case.return_if_acted is None else case.return_if_acted,
    }
