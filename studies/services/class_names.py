"""A class has one name, in every question, on every screen and in the researcher's pages."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence

from explainee.design.stages import Stages
from explainee.items.values import MAX_LABEL_CHARACTERS
from explainee.wording import listed
from studies.material import TypedItem
from studies.models import Study
from studies.task import Task

MOST_CLASSES_NAMED = 12


def class_name(study: Study, value: str) -> str:
    """Return what participants read for a class of the items."""
    return next((question.captions.get(value, value) for question in study.stages.class_questions), value)


def labels_of_classes(stages: Stages) -> dict[str, set[str]]:
    """Return the labels that the questions give each class."""
    labels = defaultdict(set)
    for question in stages.class_questions:
        for option in question.options:
            labels[option.value].add(option.label)
    return dict(labels)


def spread_labels(stages: Stages, before: Mapping[str, set[str]]) -> None:
    """Give every question the label that one of them has newly given to a class."""
    now = labels_of_classes(stages)
    for question in stages.class_questions:
        for option in question.options:
            labels = now[option.value]
            new = labels - before.get(option.value, set()) or labels
            if len(worded := new - {option.value} or new) == 1:
                (option.label,) = worded


def describe_items(task: Task, items: Sequence[TypedItem]) -> str:
    """Count the true and the predicted classes of some items, and say how often the model is right."""
    study, classes, sentences = task.study, list(map(task.classes, items)), []
    for heading, values in zip(("True classes", "Predictions"), zip(*classes, strict=True), strict=False):
        if (counts := Counter(filter(None, values))) and max(map(len, counts)) <= MAX_LABEL_CHARACTERS:
            named = [f"{count:,} “{class_name(study, value)}”" for value, count in sorted(counts.items())]
            more = (
                f" and {len(named) - MOST_CLASSES_NAMED} more classes" if named[MOST_CLASSES_NAMED:] else ""
            )
            sentences.append(f"{heading}: {', '.join(named[:MOST_CLASSES_NAMED])}{more}.")
    return " ".join([*sentences, describe_accuracy(task, items, "is")]).strip()


def describe_accuracy(task: Task, items: Sequence[TypedItem], verb: str) -> str:
    """Say how often the model is right, and in which condition if that differs."""
    shares: dict[str, list[str]] = defaultdict(list)
    for condition in task.study.conditions:
        verdicts = [each for item in items if (each := task.is_model_right(item, condition)) is not None]
        if verdicts:
            share = f"{sum(verdicts):,} of {len(verdicts):,} ({sum(verdicts) / len(verdicts):.0%})"
            shares[share].append(f"“{condition.label}”")
    told = (
        [f"{share} in {listed(labels)}" for share, labels in shares.items()]
        if len(shares) > 1
        else list(shares)
    )
    return f"The model {verb} right on {', and on '.join(told)}." if told else ""
