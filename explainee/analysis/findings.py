"""The comparisons of conditions, in words."""

import math
from collections.abc import Iterator
from typing import Any

import pandas as pd

from explainee.analysis.attrition import Attrition
from explainee.analysis.catalogue import FINAL_ACCURACY
from explainee.analysis.comparisons import Comparisons
from explainee.analysis.figures import Numbers
from explainee.analysis.measure import Measure
from explainee.report.content import Point
from explainee.stats.regression import ALPHA, MIN_ITEMS
from explainee.wording import capitalised, counted, either, listed, number, p_phrase

MOST_ON_FIRST_SCREEN, MOST_TOLD, MOST_NAMED = 3, 6, 4
RIVALS = {"alone": "people alone", "model": "the model"}


class Sentences:
    """A `test` is a row of one of the tables of `Comparisons`."""

    def __init__(self, found: Comparisons) -> None:
        self.found, self.answers, self.design = found, found.answers, found.design
        self.numbers = {each.key: Numbers.of(each, found.levels) for each in self.answers.with_baselines}
        self.attrition = Attrition(self.answers, self.answers.main)
        self._levels: dict[tuple, float] = {
            (row.measure, row.condition): row.estimate for row in found.levels.itertuples()
        }
        self._levels |= {
            (row.measure, row.condition, row.split): row.estimate for row in found.split_levels.itertuples()
        }

    def headline(self) -> str:
        return " ".join([self.claim(), *self._attrition_caution()]) if self._has_tests else self.claim()

    @property
    def _has_tests(self) -> bool:
        return not self.found.main_tests.empty or bool(self.design.plan and self.design.plan.interaction)

    def claim(self) -> str:
        """Return what the main tests say. They are one family, so Holm's adjustment covers the headline."""
        measure, tests, plan = self.answers.main, self.found.main_tests, self.design.plan
        if not self._has_tests:
            return self._only_level(measure)
        significant, untested = tests[tests["p_adjusted"] < ALPHA], tests["p_adjusted"].isna().sum()
        subject = "interaction" if plan and plan.interaction else "difference between the conditions"
        if untested == len(tests):
            sentences = [f"The {subject} in {measure.label} could not be tested."]
        elif len(significant) and plan and plan.interaction:
            first, second = self.design.factors
            sentences = [f"The effect of “{first}” on {measure.label} depended on “{second}”."]
        elif len(significant):
            sentences = self._claims(measure, significant, len(tests))
        elif (tests["p_equivalence"] < ALPHA).all():
            margin = self.numbers[measure.key].difference(self.design.smallest_effect or 0, signed=False)
            sentences = [
                f"Any {subject} in {measure.label} is smaller than {margin}, the smallest effect of interest."
            ]
        else:
            sentences = [f"No significant {subject} was found in {measure.label}."]
        if significant.empty and len(given := tests[tests["p_these_items"] < ALPHA]):
            items = counted(given["n_items"].max(), self.answers.specification.item.label)
            sentences.append(
                f"There is a significant one for these {items} alone, but it is not shown to hold for others."
            )
        if 0 < untested < len(tests):
            sentences.append(f"{counted(untested, 'comparison')} could not be tested.")
        return " ".join(sentences)

    def main_points(self) -> list[Point]:
        """Return the figures behind the headline: of every main test, or of the strongest of many."""
        tests = self.found.main_tests
        told = (
            tests
            if len(tests) <= MOST_ON_FIRST_SCREEN
            else tests.sort_values("p_value")[:MOST_ON_FIRST_SCREEN]
        )
        points = [Point(self.detail(test), f"{self.subject(test)}:") for test in told.itertuples()]
        return points + self._attrition_points()

    def other_points(self) -> list[Point]:
        """Return a point for each measure, and those on the team, the factors and the split."""
        measures = [each for each in self.answers.measures if each.kind != "head to head"]
        points = [self._measure_point(measure) for measure in measures]
        return [*self._team_points(), *points, *self._effect_points(), *self._split_points()]

    def subject(self, test: Any) -> str:
        """Return what a test compares, such as “LIME” against “None”."""
        if hasattr(test, "a"):
            return f"{self.answers.label(test.b)} against {self.answers.label(test.a)}"
        second, first, at_second, at_first = map(
            self.answers.label, (test.second, test.first, test.at_second, test.at_first)
        )
        if test.at_first:
            return f"{second} minus {first}, at {at_second} against {at_first}"
        return f"{second} against {first}"

    def apa(self, test: Any) -> str:
        """Return a sentence in APA style that reports a test, or nothing if it could not be made."""
        if math.isnan(test.p_value):
            return ""
        measure, numbers = self.answers.measure(test.measure), self.numbers[test.measure]
        is_significant, name = test.p_adjusted < ALPHA, capitalised(measure.label)
        if hasattr(test, "a"):
            mean = "" if measure.is_in_points else "M = "
            a, b = (
                f"{self.answers.label(key)} ({mean}{level})"
                for key, level in zip((test.a, test.b), self._both(test), strict=True)
            )
            direction = "higher" if test.difference > 0 else "lower"
            claim = f"{name} did not differ significantly between {b} and {a}"
            if is_significant:
                claim = f"{name} was significantly {direction} for {b} than for {a}"
            if hasattr(test, "split"):
                claim += f" where “{self.answers.split and self.answers.split.name}” was “{test.split}”"
        else:
            effect = "interaction" if test.at_first else "main effect"
            verdict = "significant" if is_significant else "not significant"
            claim = f"The {effect} of “{test.effect}” on {measure.label} ({self.subject(test)}) was {verdict}"
        figures = [
            f"difference = {numbers.bare(test.difference)}{' percentage points' * measure.is_in_points}",
            f"95% CI [{numbers.bare(test.lower)}, {numbers.bare(test.upper)}]",
            f"SE = {numbers.bare(test.se)}",
            f"t({test.df:.1f}) = {number(test.t)}",
            _adjusted_p(test),
            *([f"d = {number(test.cohens_d)}"] if math.isfinite(test.cohens_d) else []),
        ]
        return f"{claim}, {', '.join(figures)}.{self._equivalence(test)}"

    def _only_level(self, measure: Measure) -> str:
        levels, numbers = self.found.levels, self.numbers[measure.key]
        rows = levels[levels["measure"] == measure.key]
        if rows.empty:
            return f"No answer counts towards {measure.label} yet."
        row = next(rows.itertuples())
        interval = f" (95% CI {numbers.level_span(row.lower, row.upper)})" if math.isfinite(row.lower) else ""
        text = f"{capitalised(measure.label)} was {numbers.level(row.estimate)}{interval}."
        if len(self.design.conditions) > 1:
            text += (
                f" Only {self.answers.label(row.condition)} has such answers, so there is nothing to compare."
            )
        return text

    def _claims(self, measure: Measure, significant: pd.DataFrame, count: int) -> list[str]:
        if not self.design.plan and (significant["a"] == self.design.baseline).any():
            significant = significant[significant["a"] == self.design.baseline]
        alike = significant.groupby(["a", significant["difference"] > 0], sort=False)["b"]
        if alike.ngroups > MOST_ON_FIRST_SCREEN:
            return [
                f"{len(significant)} of {count} comparisons show a significant difference in {measure.label}."
            ]
        claim = measure.claim or "{label} was [lower|higher] with {others} than with {reference}"
        sentences = []
        for (reference, is_higher), keys in alike:
            others = (
                counted(len(keys), "condition")
                if len(keys) > MOST_NAMED
                else listed(map(self.answers.label, keys))
            )
            names = {"label": capitalised(measure.label), "reference": self.answers.label(reference)}
            sentences.append(either(claim, second=is_higher).format(others=others, **names) + ".")
        return sentences

    def _both(self, test: Any) -> tuple[str, str]:
        """Return the two figures whose difference a comparison tests, a's first."""
        numbers = self.numbers[test.measure]
        if self.answers.measure(test.measure).kind == "head to head":
            return numbers.level((1 - test.difference) / 2), numbers.level((1 + test.difference) / 2)
        split = (test.split,) if hasattr(test, "split") else ()
        a, b = (numbers.level(self._levels[test.measure, key, *split]) for key in (test.a, test.b))
        return a, b

    def _size(self, test: Any, numbers: Numbers) -> str:
        interval = numbers.span(test.lower, test.upper)
        return f"{numbers.difference(test.difference)} (95% CI {interval}, {_adjusted_p(test)})"

    def detail(self, test: Any) -> str:
        if math.isnan(test.difference):
            return "too few answers count towards this measure to compare them."
        numbers = self.numbers[test.measure]
        levels = "{1} against {0}, ".format(*self._both(test)) if hasattr(test, "a") else ""
        if math.isnan(test.p_adjusted):
            text = (
                f"{levels}a difference of {numbers.difference(test.difference)}. {self._why_untested(test)}"
            )
        elif test.p_adjusted < ALPHA:
            text = f"{levels}a significant difference of {self._size(test, numbers)}."
        else:
            after = " after the adjustment" * (test.p_value < ALPHA)
            text = f"{levels}a difference of {self._size(test, numbers)}, which is not significant{after}."
        return text + self._for_these_items(test, numbers) + self._equivalence(test)

    def _why_untested(self, test: Any) -> str:
        if math.isfinite(test.lower_these_items):
            noun = self.answers.specification.item.label
            return f"It is not tested, because that takes {MIN_ITEMS} {noun}s on each side."
        return "It is not tested, because too few participants gave answers, or these do not vary."

    def _for_these_items(self, test: Any, numbers: Numbers) -> str:
        """Return what holds with the items taken as given, if they are why a result is uncertain."""
        is_untested = math.isnan(test.p_adjusted) and math.isfinite(test.lower_these_items)
        if not (is_untested or test.p_these_items < ALPHA <= test.p_adjusted):
            return ""
        noun = self.answers.specification.item.label
        interval = numbers.span(test.lower_these_items, test.upper_these_items)
        text = f"For these {counted(test.n_items, noun)} alone, the 95% CI is {interval}."
        if is_untested:
            return f" {text}"
        return f" The {noun}s are why it is uncertain, so more {noun}s would help most. {text}"

    def _equivalence(self, test: Any) -> str:
        p_value = getattr(test, "p_equivalence", math.nan)
        if math.isnan(p_value):
            return ""
        margin = self.numbers[test.measure].difference(self.design.smallest_effect or 0, signed=False)
        verdict = "show" if p_value < ALPHA else "do not show"
        p = p_phrase(p_value, is_adjusted=len(self.found.main_tests) > 1)
        return f" Two one-sided tests {verdict} equivalence within ±{margin}, {p}."

    def _bounded(self) -> list[tuple[Any, float, float]]:
        """Return the main tests that uneven loss may have moved, with their bounds, the strongest first."""
        tests = self.found.main_tests
        if "a" not in tests:
            tests = self.found.between(self.answers.main.key, self.found.ordered_pairs(self.answers.main))
        found = ((test, self.attrition.bounds(test)) for test in tests.sort_values("p_value").itertuples())
        return [(test, *bounds) for test, bounds in found if bounds][:MOST_ON_FIRST_SCREEN]

    def _attrition_caution(self) -> list[str]:
        causes = {
            "attrition was": self.attrition.people_are_uneven,
            "blank answers were": self.attrition.blanks_are_uneven,
        }
        if not any(causes.values()):
            return []
        uneven = listed(f"{cause} uneven" for cause, holds in causes.items() if holds)
        text = f"Caution: {uneven} between the conditions"
        for test, lower, upper in self._bounded()[:1]:
            numbers = self.numbers[test.measure]
            span = f"{numbers.bare(lower, signed=True)} to {numbers.difference(upper)}"
            text += f", so the effect of {self.subject(test)} may be anywhere from {span}"
        return [f"{text}."]

    def _attrition_points(self) -> list[Point]:
        table, label, counts = self.attrition.table, self.answers.label, []
        if self.attrition.people_are_uneven:
            lost = (
                f"{row.left + row.excluded} of {row.started} in {label(row.Index)}"
                for row in table.itertuples()
            )
            counts.append(f"Participants who left or were excluded: {listed(lost)}.")
        if self.attrition.blanks_are_uneven:
            blank = (
                f"{row.blanks:,} of {row.answers + row.blanks:,} in {label(row.Index)}"
                for row in table.itertuples()
            )
            counts.append(f"Blank answers: {listed(blank)}.")
        counts += [
            f"The bounds of {self.subject(test)} are {self.numbers[test.measure].span(lower, upper)}."
            for test, lower, upper in self._bounded()[1:]
        ]
        return [Point(" ".join(counts), "Those who remain may differ.")] if counts else []

    def _measure_point(self, measure: Measure) -> Point:
        found, numbers = self.found, self.numbers[measure.key]
        sentences = [f"{self._levels_of(measure)}."]
        sentences += [
            f"For comparison, {each.label} was {self._levels_of(each)}."
            for each in measure.baselines
            if each in self.answers.with_baselines
        ]
        tests = found.between(measure.key, found.ordered_pairs(measure) if measure.is_compared else [])
        if measure == self.answers.main and "a" in found.main_tests:
            told = {
                frozenset(pair)
                for pair in found.main_tests.sort_values("p_value")[["a", "b"]].to_numpy()[
                    :MOST_ON_FIRST_SCREEN
                ]
            }
            tests = tests.loc[[frozenset(pair) not in told for pair in tests[["a", "b"]].to_numpy()]]
            sentences += self._verdicts(tests, numbers, "other difference")
        else:
            sentences += self._verdicts(tests, numbers, "difference")
            if Attrition(self.answers, measure).blanks_are_uneven:
                sentences.append("Caution: blank answers were uneven between the conditions.")
        definition = f" ({measure.definition})" if measure.definition else ""
        return Point(" ".join(sentences), f"{capitalised(measure.label)}{definition}:")

    def _levels_of(self, measure: Measure, *split: str) -> str:
        numbers, keys = self.numbers[measure.key], self.answers.conditions_of(measure)
        levels = {key: self._levels.get((measure.key, key, *split), math.nan) for key in keys}
        shown = {key: numbers.level(level) for key, level in levels.items() if math.isfinite(level)}
        if len(set(shown.values())) <= 1 and len(shown) == len(self.answers.labels):
            return next(iter(shown.values())) + " in each condition" * (len(shown) > 1)
        if len(shown) > MOST_TOLD:
            least, most = (
                f"{shown[key]} with {self.answers.label(key)}"
                for key in (min(shown, key=levels.__getitem__), max(shown, key=levels.__getitem__))
            )
            return f"from {least} to {most}"
        return listed(
            [f"{level} with {self.answers.label(key)}" for key, level in shown.items()] or ["not known"]
        )

    def _verdicts(self, tests: pd.DataFrame, numbers: Numbers, noun: str) -> list[str]:
        """Return a sentence for each test that is significant, at least for these items."""
        is_significant = tests["p_adjusted"] < ALPHA
        significant = tests[is_significant].sort_values("p_value")
        sentences = [
            f"{self.subject(test)} is {self._size(test, numbers)}, a significant difference."
            for test in significant[:MOST_TOLD].itertuples()
        ]
        if len(significant) > MOST_TOLD:
            sentences.append(f"The tables have {len(significant) - MOST_TOLD} more.")
        if len(tests) and significant.empty:
            is_tested = tests["p_adjusted"].notna().any()
            sentences.append(f"No {noun} {'is significant' if is_tested else 'could be tested'}.")
        if len(given := tests[~is_significant & (tests["p_these_items"] < ALPHA)].sort_values("p_value")):
            item = self.answers.specification.item.label
            sizes = listed(
                f"{self.subject(test)} is {numbers.difference(test.difference)} "
                f"(95% CI {numbers.span(test.lower_these_items, test.upper_these_items)})"
                for test in given[:MOST_TOLD].itertuples()
            )
            sentences.append(
                f"For these {counted(given['n_items'].max(), item)} alone, {sizes}. It takes more {item}s to "
                "show that this holds for others."
            )
        return sentences

    def _effect_points(self) -> Iterator[Point]:
        effects = self.found.effects[~self.found.effects["planned"]]
        for effect, tests in effects.groupby("effect", sort=False):
            notable = tests[tests["p_adjusted"] < ALPHA].groupby("measure", sort=False)
            sentences = [
                f"On {self.answers.measure(key).label}, "
                f"{' '.join(self._verdicts(rows, self.numbers[key], 'contrast'))}"
                for key, rows in notable
            ]
            verdict = (
                "It is not significant on any measure."
                if tests["p_adjusted"].notna().any()
                else "It could not be tested."
            )
            yield Point(" ".join(sentences) or verdict, f"{effect_heading(effect, tests)}:")

    def _split_points(self) -> Iterator[Point]:
        found, split = self.found, self.answers.split
        keys = list(found.split_levels["measure"])
        told = self.answers.main.key if self.answers.main.key in keys else next(iter(keys), None)
        for (key, level), _ in found.split_levels.groupby(["measure", "split"], sort=False):
            measure, pairs = self.answers.measure(key), found.split_pairs
            if key == told and split:
                tests = pairs[(pairs["measure"] == key) & (pairs["split"] == level)]
                sentences = [
                    f"{self._levels_of(measure, level)}.",
                    *self._verdicts(tests, self.numbers[key], "difference"),
                ]
                yield Point(
                    " ".join(sentences), f"{capitalised(measure.label)} where “{split.name}” is “{level}”:"
                )

    def _team_points(self) -> list[Point]:
        team = self.found.team
        if team.empty:
            return []
        numbers = self.numbers[FINAL_ACCURACY.key]
        wins = team[(team["p_adjusted"] < ALPHA) & (team["difference"] > 0)]["condition"].value_counts()
        if winners := [key for key in self.found.advised if wins.get(key) == len(RIVALS)]:
            verdict = f"Yes, with {listed(map(self.answers.label, winners))}."
        elif "alone" not in set(team["against"]):
            verdict = "This study cannot tell, because nobody answered without advice."
        elif team["p_adjusted"].isna().groupby(team["condition"]).any().all():
            verdict = "There are too few participants or items to tell."
        else:
            verdict = "That is not shown in any condition."
        points = [Point(verdict, "Did people with advice beat both people alone and the model?")]
        for key, tests in list(team.dropna(subset="p_adjusted").groupby("condition", sort=False))[:MOST_TOLD]:
            sentences = []
            for test in tests.itertuples():
                rival = RIVALS[test.against]
                if test.against == "alone":
                    is_elsewhere = key in self.found.alone_elsewhere
                    rival = (
                        f"people in {self.answers.label(self.found.unadvised[0])}"
                        if is_elsewhere
                        else "they were alone"
                    )
                relation = "not significantly more or less"
                if test.p_adjusted < ALPHA:
                    relation = "significantly more" if test.difference > 0 else "significantly less"
                text = f"People were {relation} accurate than {rival}: {self._size(test, numbers)}."
                sentences.append(text + self._for_these_items(test, numbers))
            points.append(Point(" ".join(sentences), f"With {self.answers.label(key)}:"))
        return points


def effect_heading(effect: str, tests: pd.DataFrame) -> str:
    return f"{'Interaction' if tests['at_first'].iloc[0] else 'Main effect'} of “{effect}”"


def _adjusted_p(test: Any) -> str:
    return p_phrase(test.p_adjusted, is_adjusted=test.p_adjusted != test.p_value)
