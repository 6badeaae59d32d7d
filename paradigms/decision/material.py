"""From justified cases to the items of a decision study."""

import hashlib
import json
import random
from collections.abc import Iterable, Mapping, Sequence

from pydantic import ValidationError

from explainee.design.classes import Classes, sample_with_every_class
from explainee.design.content import Content
from explainee.design.explanations import Justification
from explainee.errors import InputError
from explainee.files.documents import first_problem
from explainee.narrative.templates import OPENING
from justification.models import Case, DataSet
from justification.services import data_sets
from paradigms.cases.data import CasesSettings
from paradigms.decision.data import EXPLANATION, DecisionSettings
from studies.models import Item, Study
from studies.services import drafts

USUAL_COUNT = 24


def use_data_set(
    study: Study, data_set: DataSet, act_on: str, count: int | None, wrong_percent: int | None = None
) -> None:
    if act_on not in data_set.classes:
        raise InputError(f"The classes of {data_set} are {', '.join(data_set.classes)}, not {act_on}.")
    known = data_set.cases.exclude(outcome="").values_list("position", "prediction", "outcome")
    cases = {position: Classes(outcome, prediction) for position, prediction, outcome in known}
    drawn = draw(cases, act_on, count or min(USUAL_COUNT, len(cases)), wrong_percent, study.seed)
    settings = DecisionSettings(
        act_on=act_on,
        on_outcome=on_outcome(_predicted_words(data_set, act_on)),
        data_set=data_set.name,
        data_set_id=data_set.pk,
        wrong_percent=wrong_percent,
    )
    records = dict(data_sets.records(data_set, set(drawn)))
    use_cases(study, list(data_set.cases.filter(position__in=drawn)), records, settings)


def on_outcome(words: str) -> str:
    """What follows 'Would you bet', from what follows 'The model predicts'."""
    return words if words.startswith("that ") else f"on {words}"


def _predicted_words(data_set: DataSet, label: str) -> str:
    # A case's own sentence comes first, since the classifier may have been reworded after it was written.
    if case := data_set.cases.filter(prediction=label).first():
        statement = case.justification["sentences"][0]["text"]
        return statement[len(OPENING.format(outcome="")) :].removesuffix(".")
    classifier = data_set.classifier
    return classifier.model_file.named_outcomes(classifier.glossary).of(label).prediction


def fingerprint(texts: Iterable[tuple[str, str]]) -> str:
    """Of each case's statement and justification."""
    return hashlib.sha256(json.dumps(sorted(texts)).encode()).hexdigest()[:16]


def draw(
    cases: Mapping[int, Classes], act_on: str, count: int, wrong_percent: int | None, seed: int
) -> list[int]:
    """Return the positions of a random sample of the cases, in which no class is missing by chance."""
    wrong = {
        position: (each.prediction == act_on) != (each.truth == act_on) for position, each in cases.items()
    }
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
    return sorted(
        pool[index]
        for _, pool, wanted in pools
        for index in sample_with_every_class([cases[position] for position in pool], wanted)
    )


def use_cases(
    study: Study, cases: Sequence[Case], records: Mapping[int, dict[str, str]], settings: DecisionSettings
) -> None:
    names = [case.name for case in cases]
    if len(set(names)) < len(names) or not all(0 < len(name) <= 200 for name in names):
        names = [f"row {case.position}" for case in cases]
    try:
        items = [
            _item(name, case, records[case.position], settings)
            for name, case in zip(names, cases, strict=True)
        ]
    except ValidationError as error:
        raise InputError(f"A case cannot be shown. {first_problem(error)}") from error
    settings.fingerprint = fingerprint(map(_texts, cases))
    drafts.set_material(study, items, settings.model_dump(exclude=set(CasesSettings.model_fields)))


def _texts(case: Case) -> tuple[str, str]:
    statement, *reasons = (sentence["text"] for sentence in case.justification["sentences"])
    return statement, " ".join(reasons)


def _item(name: str, case: Case, record: dict[str, str], settings: DecisionSettings) -> Item:
    statement, reasons = _texts(case)
    even_bet = 1.0 if case.outcome == settings.act_on else -1.0
    data = Content(
        input=list(record.items()),
        statement=statement,
        prediction=case.prediction,
        truth=case.outcome,
        return_if_acted=even_bet if case.return_if_acted is None else case.return_if_acted,
    )
    justification = Justification(text=reasons, weights=case.bars)
    return Item(name=name, data=data.model_dump(mode="json"), explanations={EXPLANATION: justification})
