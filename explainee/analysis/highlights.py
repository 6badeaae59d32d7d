"""What highlighted words add: how far people agree, which attribution fits them best, and a picture."""

import math
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations

import numpy as np
import pandas as pd

from explainee.analysis.answers import Answers
from explainee.analysis.cells import Axis, Cells
from explainee.analysis.design import EVERYONE, HighlightedText
from explainee.analysis.figures import Numbers, interval_chart
from explainee.analysis.measure import Measure
from explainee.design.displays import Heatmap
from explainee.design.marks import read_marks, words_in
from explainee.display.figure import stimulus_figure
from explainee.display.tokens import token_picture
from explainee.files import column_key
from explainee.report.canvas import MUTED, Chart, DrawnChart
from explainee.report.content import Block, Grid, Point, Row, Section, Text
from explainee.stats.agreement import Agreement, agreement_on_marks
from explainee.stats.regression import ALPHA, holm
from explainee.wording import counted, listed, p_phrase, p_text

MOST_TEXTS_DRAWN = 12
NUMBERS = Numbers(2)
METHOD = (
    "Agreement between people on the marked words is Krippendorff's α, with each word as a unit. Its "
    "interval adds the jackknife variances over participants and over items. Attributions are compared "
    "with one another on the same answers, with Holm's adjustment over their pairs."
)
KEY = (
    "α is 1 if everyone marks the same words, and 0 if they agree no more than by chance. An attribution's "
    "AUC is 1 if every marked word has a larger score than every unmarked one, and 0.5 if the scores tell "
    "nothing. A score's sign does not count."
)
_POOLED = Axis(EVERYONE, EVERYONE, (EVERYONE,))


@dataclass(frozen=True, eq=False)
class Highlights:
    answers: Answers
    question: HighlightedText

    @cached_property
    def marked(self) -> pd.DataFrame:
        """A row for each answer, with the item's `text` and a list of `marks` for its words."""
        rows, table = self.answers.rows, self.answers.table
        written = table.labels(column_key(self.question.column), allow_blank=True)
        written = written.loc[rows.index[rows.index > 0]]
        read = pd.DataFrame([read_marks(each) for each in written], written.index, ["text", "marks"])
        given = rows.join(read[written != ""], how="inner")
        # The text stands in for an id, and keeps apart two items that an edited table gives the same one.
        return given.assign(item=given.get("item", given["text"]))

    @cached_property
    def between_people(self) -> dict[str, Agreement]:
        """By condition."""
        return {
            key: agreement_on_marks(
                own["participant"], list(zip(own["item"], own["text"], strict=True)), own["marks"]
            )
            for key in self.answers.labels
            if len(own := self.marked[self.marked["condition"] == key])
        }

    @cached_property
    def with_attributions(self) -> pd.DataFrame:
        """Each attribution's mean AUC over all conditions, the highest first."""
        tests = [
            self._test([measure], [1]).assign(attribution=name)
            for name, measure in self._attributions.items()
        ]
        table = (
            pd.concat(tests) if tests else pd.DataFrame(columns=["attribution", "estimate", "margin", "n"])
        )
        table = table.assign(
            lower=(table["estimate"] - table["margin"]).clip(lower=0),
            upper=(table["estimate"] + table["margin"]).clip(upper=1),
        )
        return table.sort_values("estimate", ascending=False, kind="stable", ignore_index=True)

    @cached_property
    def pairs(self) -> pd.DataFrame:
        """The AUC of attribution `b` minus that of `a`, where `b` has the higher mean."""
        names = list(self.with_attributions["attribution"])
        tests = [
            self._test([self._attributions[b], self._attributions[a]], [1, -1]).assign(a=a, b=b)
            for b, a in combinations(names, 2)
        ]
        table = (
            pd.concat(tests, ignore_index=True)
            if tests
            else pd.DataFrame(columns=["a", "b", "estimate", "margin", "p_value"])
        )
        return table.assign(
            difference=table["estimate"],
            lower=table["estimate"] - table["margin"],
            upper=table["estimate"] + table["margin"],
            p_holm=holm(table["p_value"].to_numpy(float)),
        )[["a", "b", "difference", "lower", "upper", "p_value", "p_holm"]]

    @cached_property
    def words(self) -> pd.DataFrame:
        """A row for each word of each item in each condition, with the share of people who marked it."""
        rows = [
            (condition, item, start, text[start:end], share, len(own))
            for (condition, item, text), own in self.marked.groupby(["condition", "item", "text"])
            for (start, end), share in zip(
                words_in(text), np.mean(own["marks"].tolist(), axis=0), strict=True
            )
        ]
        return pd.DataFrame(rows, columns=["condition", "item", "start", "word", "share_marked", "n"])

    def tables(self) -> dict[str, pd.DataFrame]:
        people = pd.DataFrame(self.between_people.values()).assign(condition=list(self.between_people))
        tables = {
            "highlighted-words.csv": self.words,
            "highlight-agreement.csv": people[["condition", *Agreement._fields]] if len(people) else people,
            "attribution-comparisons.csv": self.pairs,
        }
        return {
            name: table.assign(question=self.question.column) for name, table in tables.items() if len(table)
        }

    def headline(self) -> str:
        levels = [
            f"{_with_interval(each)}" + f" with {self.answers.label(key)}" * (len(self.between_people) > 1)
            for key, each in self.between_people.items()
            if math.isfinite(each.estimate)
        ]
        sentences = [
            f"People agreed with one another at α = {listed(levels)}."
            if levels
            else "Agreement between people cannot be measured, because too few marked the same text."
        ]
        if len(self.pairs):
            best, *_ = self.with_attributions["attribution"]
            wins = self.pairs.loc[self.pairs["b"] == best]
            if ((wins["p_holm"] < ALPHA) & (wins["difference"] > 0)).all():
                sentences.append(f"Their marks agreed best with “{best}”.")
            elif wins["p_holm"].notna().any():
                sentences.append(
                    "No attribution agreed with their marks significantly better than all others."
                )
        return " ".join(sentences)

    def points(self) -> list[Point]:
        points = []
        for each in self.with_attributions.itertuples():
            verdict = ""
            if math.isfinite(each.lower):
                side = (
                    "above"
                    if each.lower > 0.5
                    else "below"
                    if each.upper < 0.5
                    else "not significantly different from"
                )
                verdict = f", which is {side} chance"
            points.append(
                Point(f"the AUC was {_with_interval(each)}{verdict}.", f"With “{each.attribution}”:")
            )
        for test in self.pairs[:1].dropna().itertuples():
            verdict = "significant" if test.p_holm < ALPHA else "not significant"
            interval = NUMBERS.span(test.lower, test.upper)
            p = p_phrase(test.p_holm, is_adjusted=test.p_holm != test.p_value)
            size = f"{NUMBERS.difference(test.difference)} (95% CI {interval}, {p})"
            points.append(
                Point(f"a difference of {size}, which is {verdict}.", f"“{test.b}” against “{test.a}”:")
            )
        return points

    def chart(self) -> Chart | None:
        table = self.with_attributions
        if table.empty:
            return None
        caption = "How well each attribution finds the marked words, with 95% confidence intervals"
        chart, axes = interval_chart(
            "attributions", caption, "AUC (0.5 is chance)", list(table["attribution"]), table
        )
        axes.axvline(0.5, color=MUTED, linewidth=0.8)
        return chart

    def section(self, number: int) -> Section:
        people = [
            Row(
                [
                    self.answers.labels[key],
                    NUMBERS.level(each.estimate),
                    NUMBERS.level_span(each.lower, each.upper),
                    f"{each.n_items:,}",
                ]
            )
            for key, each in self.between_people.items()
        ]
        pairs = [
            Row(
                [
                    each.b,
                    each.a,
                    NUMBERS.difference(each.difference),
                    NUMBERS.span(each.lower, each.upper),
                    p_text(each.p_holm),
                ]
            )
            for each in self.pairs.itertuples()
        ]
        blocks: list[Block] = [
            *self._drawing(number),
            Grid(
                f"agreement-{number}",
                "Agreement between people",
                ["Condition", "α", "95% CI", "Items"],
                "lrrr",
                people,
            ),
            Grid(
                f"attributions-{number}",
                "Differences between the attributions' AUCs",
                ["Attribution", "Against", "Difference", "95% CI", "p (Holm)"],
                "llrrr",
                pairs,
            ),
            Text(KEY, "aside"),
        ]
        return Section(f"highlights-{number}", f"What people marked for “{self.question.text}”", blocks)

    def _drawing(self, number: int) -> list[DrawnChart]:
        """Return the texts that most people marked, as heatmaps over all conditions."""
        texts = sorted(self.marked.groupby(["item", "text"]), key=lambda group: -len(group[1]))
        simulated = " simulated" * self.answers.table.is_simulated()
        panels = []
        for (item, text), own in texts[:MOST_TEXTS_DRAWN]:
            tokens, shares = _with_punctuation(text, np.mean(own["marks"].tolist(), axis=0))
            picture = token_picture(tokens, shares, Heatmap(), language=self.question.language, text=text)
            panels.append((f"{item[:40]}, marked by {len(own)}{simulated}", [picture]))
        caption = (
            f"What people marked in {len(panels)} of {counted(len(texts), 'text')}. The more people marked "
            "a word, the redder it is. highlighted-words.csv has every word."
        )
        return [DrawnChart(f"marked-{number}", caption, stimulus_figure(panels, "svg"))] if panels else []

    @cached_property
    def _attributions(self) -> dict[str, Measure]:
        measures = zip(
            self.question.attributions,
            self.answers.design.highlight_measures[self.question.column],
            strict=False,
        )
        return {
            name: each
            for name, each in measures
            if each in self.answers.measures and self.answers.conditions_of(each)
        }

    def _test(self, parts: list[Measure], weights: list[int]) -> pd.DataFrame:
        rows = self.answers.rows.dropna(subset=[each.formula for each in parts]).assign(
            **{EVERYONE: EVERYONE}
        )
        return Cells(rows, parts, [_POOLED], {}).test(np.array([weights], dtype=float))


def _with_interval(level: Agreement) -> str:
    interval = (
        f" (95% CI {NUMBERS.level_span(level.lower, level.upper)})" if math.isfinite(level.lower) else ""
    )
    return NUMBERS.level(level.estimate) + interval


def _with_punctuation(text: str, shares: np.ndarray) -> tuple[list[str], list[float]]:
    """Return a text's words and the signs between them, which nobody can mark, each with its share."""
    pieces, done = [], 0
    for (start, end), share in zip(words_in(text), shares, strict=True):
        pieces += [*((sign, 0.0) for sign in text[done:start].split()), (text[start:end], float(share))]
        done = end
    pieces += [(sign, 0.0) for sign in text[done:].split()]
    return [token for token, _ in pieces], [share for _, share in pieces]
