"""From justified cases to the items of a decision study."""

import random
from collections.abc import Sequence

from pydantic import ValidationError

from explainee.design.explanations import Justification
from explainee.errors import InputError
from explainee.files.documents import first_problem
from justification.models import Case, DataSet
from paradigms.decision.data import EXPLANATION, CaseData, DecisionSettings
from studies.models import Item, Study
from studies.services import drafts

USUAL_COUNT = 24


def use_data_set(
    study: Study, data_set: DataSet, act_on: str, count: int | None, wrong_percent: int | None = None
) -> None:
    if act_on not in data_set.classes:
        raise InputError(f"The classes of {data_set} are {', '.join(data_set.classes)}, not {act_on}.")
    known = data_set.cases.exclude(outcome="").values_list("position", "prediction", "outcome")
    wrong = {
        position: (prediction == act_on) != (outcome == act_on) for position, prediction, outcome in known
    }
    drawn = draw(wrong, count or min(USUAL_COUNT, len(wrong)), wrong_percent, study.seed)
    settings = DecisionSettings(
        act_on=act_on, data_set=data_set.name, data_set_id=data_set.pk, wrong_percent=wrong_percent
    )
    use_cases(study, list(data_set.cases.filter(position__in=drawn)), settings)


def draw(wrong: dict[int, bool], count: int, wrong_percent: int | None, seed: int) -> list[int]:
    """`wrong` tells for each position whether the model's advice there is wrong."""
    rng = random.Random(seed)
    shuffled = sorted(wrong, key=lambda _: rng.random())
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


def use_cases(study: Study, cases: Sequence[Case], settings: DecisionSettings) -> None:
    names = [case.name for case in cases]
    if len(set(names)) < len(names) or not all(0 < len(name) <= 200 for name in names):
        names = [f"row {case.position}" for case in cases]
    try:
        items = [_item(name, case, settings) for name, case in zip(names, cases, strict=True)]
    except ValidationError as error:
        raise InputError(f"A case cannot be shown. {first_problem(error)}") from error
    drafts.set_material(study, items, settings.model_dump())


def _item(name: str, case: Case, settings: DecisionSettings) -> Item:
    statement, *reasons = (sentence["text"] for sentence in case.justification["sentences"])
    even_bet = 1.0 if case.outcome == settings.act_on else -1.0
    data = CaseData(
        statement=statement,
        prediction=case.prediction,
        outcome=case.outcome,
        return_if_acted=even_bet if case.return_if_acted is None else case.return_if_acted,
    )
    justification = Justification(text=" ".join(reasons), weights=case.bars)
    return Item(name=name, data=data.model_dump(), explanations={EXPLANATION: justification})
