"""How single questions were answered: counts of options, and means of numbers. Free text is only counted."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd

from explainee.analysis.questionnaires.groups import Group
from explainee.design.questions import TICKS_JOINED_BY, Checkboxes, Choice, FreeText, Number, Question
from explainee.report.content import Grid, Row
from explainee.wording import listed, number

KEY = "Percentages and means are of those who answered the question. Typed answers are in the exports."
COLUMNS = (
    *("question", "condition", "stage", "answer", "n", "share"),
    *("mean", "sd", "median", "min", "max", "answered", "skipped"),
)


@dataclass(frozen=True)
class Distribution:
    question: Question
    group: Group

    @property
    def given(self) -> pd.Series:
        return self.group.answers[self.question.column].dropna()

    @property
    def skipped(self) -> int:
        return len(self.group.answers) - len(self.given)

    @property
    def is_numeric(self) -> bool:
        return not isinstance(self.question, Choice | Checkboxes | FreeText)

    @property
    def counts(self) -> list[tuple[str, int]]:
        """Each option's label, and how many chose it. Empty unless the question has options."""
        question = self.question
        if not isinstance(question, Choice | Checkboxes):
            return []
        given = [
            one.strip()
            for each in self.given
            for one in (each.split(TICKS_JOINED_BY) if isinstance(question, Checkboxes) else [each])
        ]
        chosen = Counter(given)
        return [
            (option.label, int(chosen.get(str(question.exported(option.value)).strip(), 0)))
            for option in question.options
        ]


def describe_all(questions: Sequence[Question], groups: Sequence[Group]) -> list[Distribution]:
    return [
        Distribution(question, group)
        for question in questions
        for group in groups
        if question.column in group.answers
    ]


def table(distributions: Sequence[Distribution]) -> pd.DataFrame:
    """A row for each option of a choice, and one for each other question."""
    rows = []
    for each in distributions:
        given = each.given
        row = {
            "question": each.question.column,
            "condition": each.group.condition,
            "stage": each.group.stage,
            "answer": "",
            "n": len(given),
            "answered": len(given),
            "skipped": each.skipped,
        }
        if each.is_numeric and len(given):
            row |= given.agg(["mean", "std", "median", "min", "max"]).rename({"std": "sd"}).to_dict()
        options = [
            row | {"answer": label, "n": count, "share": count / len(given) if len(given) else math.nan}
            for label, count in each.counts
        ]
        rows += options or [row]
    return pd.DataFrame(rows, columns=COLUMNS)


def grid(name: str, caption: str, distributions: Sequence[Distribution]) -> Grid:
    by_condition = any(each.group.condition for each in distributions)
    rows = []
    previous = None
    for each in distributions:
        subject = [each.question.text if each.question is not previous else ""]
        previous = each.question
        if by_condition:
            subject.append(each.group.label)
        for answer, count, share in _lines(each):
            rows.append(Row([*subject, answer, f"{count:,}", share]))
            subject = [""] * len(subject)
        if each.skipped:
            rows.append(Row([*subject, "Skipped", f"{each.skipped:,}", ""], faint=True))
    header = ["Question", *(["Condition"] if by_condition else []), "Answer", "People", "Share"]
    return Grid(name, caption, header, "l" * (len(header) - 2) + "rr", rows, "wide")


def sentences(distributions: Sequence[Distribution]) -> str:
    return " ".join(_sentence(each) for each in distributions if not isinstance(each.question, FreeText))


def _lines(distribution: Distribution) -> list[tuple[str, int, str]]:
    answered = len(distribution.given)
    if not answered:
        return []
    if distribution.is_numeric:
        spread = _mean_and_spread(distribution.given)
        return [(f"Mean {spread}{_scale(distribution.question)}", answered, "")]
    options = [(label, count, f"{count / answered:.0%}") for label, count in distribution.counts]
    return options or [("Typed an answer", answered, "")]


def _sentence(distribution: Distribution) -> str:
    question, given = distribution.question, distribution.given
    if given.empty:
        return f"Nobody answered “{question.text}”."
    if distribution.is_numeric:
        answers = f"{len(given):,} answered, with a mean of {_mean_and_spread(given)}{_scale(question)}"
    else:
        answers = listed(
            f"{count:,} ({count / len(given):.0%}) chose “{label}”"
            for label, count in distribution.counts
            if count
        )
    skipped = f"; {distribution.skipped:,} skipped it" if distribution.skipped else ""
    return f"Asked “{question.text}”, {answers}{skipped}."


def _mean_and_spread(given: pd.Series) -> str:
    # One decimal suits ages and scales, and would hide a slider that runs from 0 to 1.
    decimals = 1 if given.abs().max() > 1 else 2
    mean = number(given.mean(), decimals)
    if len(given) < 2:
        return mean
    lowest, highest = (f"{end:.12g}".replace("-", "−") for end in (given.min(), given.max()))
    return f"{mean} (SD {number(given.std(), decimals)}, range {lowest} to {highest})"


def _scale(question: Question) -> str:
    if isinstance(question, Number):
        return ""
    return " on a scale " + question.answers_described.replace("From", "from", 1).removesuffix(".")
