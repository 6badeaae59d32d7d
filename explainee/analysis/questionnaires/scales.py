"""Scale scores: the mean of a scale's items after reverse keying, and how reliable that is."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import pandas as pd
from scipy.special import stdtrit

from explainee.analysis.questionnaires.groups import Group
from explainee.design.questions import Scale
from explainee.report.content import Cell, Grid, Point, Row, Section, Text
from explainee.stats.reliability import MIN_RESPONDENTS, alpha_interval, cronbach_alpha, opposed_items
from explainee.wording import capitalised, counted, listed, number

LOW_ALPHA = 0.7
COLUMNS = (
    *("scale", "condition", "stage", "items", "n", "mean", "sd", "lower", "upper"),
    *("n_complete", "alpha", "alpha_lower", "alpha_upper"),
)
KEY = (
    "A participant's score is the mean of the items that they answered, with reverse-keyed items turned "
    "round. Its interval is a t interval across participants. Cronbach's alpha counts only those who "
    "answered every item, and has Feldt's interval. A dash stands where a figure has fewer than "
    f"{MIN_RESPONDENTS} people or only one item behind it, or where the scores do not vary."
)


@dataclass(frozen=True)
class Score:
    """One scale in one group of participants."""

    name: str
    questions: Sequence[Scale]
    group: Group

    @property
    def label(self) -> str:
        return capitalised(self.name.replace("_", " "))

    @cached_property
    def keyed(self) -> pd.DataFrame:
        answers = self.group.answers
        return pd.DataFrame({each.column: answers[each.column].map(each.keyed) for each in self.questions})

    @cached_property
    def values(self) -> pd.Series:
        """Of each participant who answered any item."""
        return self.keyed.astype(float).mean(axis=1).dropna()

    @property
    def interval(self) -> tuple[float, float]:
        if len(self.values) < MIN_RESPONDENTS or self.values.round(12).nunique() < 2:
            return math.nan, math.nan
        margin = stdtrit(len(self.values) - 1, 0.975) * self.values.sem()
        return self.values.mean() - margin, self.values.mean() + margin

    @cached_property
    def alpha(self) -> float:
        return cronbach_alpha(self.keyed)


def score_all(scales: Mapping[str, Sequence[Scale]], groups: Sequence[Group]) -> list[Score]:
    scores = []
    for name, questions in scales.items():
        for group in groups:
            if asked := [each for each in questions if each.column in group.answers]:
                scores.append(Score(name, asked, group))
    return scores


def table(scores: Sequence[Score]) -> pd.DataFrame:
    rows = [
        (
            *(score.name, score.group.condition, score.group.stage, len(score.questions)),
            *(len(score.values), score.values.mean(), score.values.std(), *score.interval),
            *(len(score.keyed.dropna()), score.alpha, *alpha_interval(score.keyed)),
        )
        for score in scores
    ]
    return pd.DataFrame(rows, columns=COLUMNS)


def section(scores: Sequence[Score]) -> Section:
    names = dict.fromkeys(score.name for score in scores)
    points = [_point([score for score in scores if score.name == name]) for name in names]
    return Section("scale-scores", "Scale scores", [*points, _grid(scores), Text(KEY, "aside")])


def _grid(scores: Sequence[Score]) -> Grid:
    rows = []
    for score in scores:
        cells: list[str | Cell] = [
            score.label,
            score.group.label,
            f"{len(score.values):,}",
            Cell(_figure(score.values.mean()), _span(*score.interval)),
            _figure(score.values.std()),
            f"{len(score.keyed.dropna()):,}",
            Cell(_figure(score.alpha), _span(*alpha_interval(score.keyed))),
        ]
        rows.append(Row(cells))
    header = ["Scale", "Condition", "People", "Mean", "SD", "Answered every item", "Cronbach's alpha"]
    caption = "Scale scores and their reliability, with 95% intervals"
    return Grid("scales", caption, header, "llrrrrr", rows, "wide")


def _point(scores: Sequence[Score]) -> Point:
    """One scale, in all its groups. Where everyone forms a group, its reliability speaks for the rest."""
    questions = list({each.column: each for score in scores for each in score.questions}.values())
    judged = [score for score in scores if not score.group.condition] or scores
    reversed_count = sum(each.reversed for each in questions)
    ranges = dict.fromkeys(f"from {each.first} to {each.last}" for each in questions)
    keying = f", {reversed_count} reverse-keyed" if reversed_count else ""
    sentences = [f"{counted(len(questions), 'item')} {listed(ranges, 'or')}{keying}."]
    if len(ranges) > 1:
        sentences.append("Items with more points weigh more in the mean.")
    if len(questions) > 1:
        sentences += [_reliability(judged), *_keying_doubts(judged, questions)]
    return Point(" ".join(sentences), f"{scores[0].label}:")


def _reliability(scores: Sequence[Score]) -> str:
    alphas = [score.alpha for score in scores if not math.isnan(score.alpha)]
    if not alphas:
        return "There are too few complete or differing answers to judge its reliability."
    text = f"Cronbach's alpha is {number(alphas[0])}"
    if len(alphas) > 1:
        text = f"Within conditions, Cronbach's alpha is {_span(min(alphas), max(alphas))}"
    elif len(scores) > 1:
        text += " in the one condition where it can be judged"
    if min(alphas) < LOW_ALPHA:
        return f"{text}. Below {LOW_ALPHA}, the items are commonly held to agree too little for one score."
    return f"{text}."


def _keying_doubts(scores: Sequence[Score], questions: Sequence[Scale]) -> list[str]:
    """An item that is keyed wrongly opposes the others in every group, and chance seldom does that."""
    judged = [score for score in scores if len(score.keyed.dropna()) >= MIN_RESPONDENTS]
    opposed = [opposed_items(score.keyed) for score in judged]
    return [
        f"After keying, “{each.text}” runs against the other items: check which are reverse-keyed."
        for each in questions
        if opposed and all(each.column in found for found in opposed)
    ]


def _figure(value: float) -> str:
    return "–" if math.isnan(value) else number(value)


def _span(low: float, high: float) -> str:
    return "" if math.isnan(low) else f"{number(low)} to {number(high)}"
