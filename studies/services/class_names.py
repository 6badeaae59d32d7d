"""A class has one name, in every question, on every screen and in the researcher's pages."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence

from explainee.design.classes import Classes, accuracy
from explainee.design.stages import Stages
from studies.models import Study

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


def describe_classes(study: Study, items: Sequence[Classes]) -> str:
    """Count the true and the predicted classes of some items, and say how often the model is right."""
    sentences = []
    for heading, values in zip(("True classes", "Predictions"), zip(*items, strict=True), strict=False):
        if counts := Counter(filter(None, values)):
            named = [f"{count:,} “{class_name(study, value)}”" for value, count in sorted(counts.items())]
            more = (
                f" and {len(named) - MOST_CLASSES_NAMED} more classes" if named[MOST_CLASSES_NAMED:] else ""
            )
            sentences.append(f"{heading}: {', '.join(named[:MOST_CLASSES_NAMED])}{more}.")
    right, judged = accuracy(items)
    if judged:
        sentences.append(f"The model is right on {right:,} of {judged:,} ({right / judged:.0%}).")
    return " ".join(sentences)
