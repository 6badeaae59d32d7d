"""Variants of a heatmap: under which do people's ratings follow the scores best?"""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path

import pandas as pd

from explainee.comparison import verdict_blocks
from explainee.comparison.analysis import ConditionComparison
from explainee.comparison.findings import levels
from explainee.comparison.grids import pairwise_tests, shown, shown_interval
from explainee.comparison.script import RAddition
from explainee.files import Source, Table
from explainee.report.content import Block, Point, Section, Text
from explainee.stats.significance import ALPHA
from explainee.stats.specification import Family, Outcome, Specification
from explainee.stats.tracking import Tracking
from explainee.stats.verdict_script import regression_code
from explainee.wording import listed

RATING, SCORE = "human_importance_rating", "saliency"

TRACKING = Outcome("tracking", "tracking", "ordinal", change="followed the scores [less|more] closely")
TRACKING_TESTS = (
    "Its errors come from leaving out one participant at a time, and conditions are compared within "
    "participants where the design allows."
)
# Both are in rating points, and are shown to two decimals as ratings are.
READING_ERROR = Outcome(
    "reading_error",
    "reading error",
    "ordinal",
    change="read the scores [more|less] accurately",
    yardsticks=(Outcome("error_of_middle", "error of always answering 4", "ordinal"),),
)
MEAN_RATING = Outcome(
    RATING,
    "mean rating",
    "ordinal",
    change="rated words as [less|more] important",
    yardsticks=(Outcome("faithful_rating", "mean rating that the scores call for", "ordinal"),),
)


def analyse_variants(
    ratings: Source, specification: Specification, *, title: str, notes: Sequence[str] = ()
) -> "VariantComparison":
    """Each condition's tracking, reading error and mean rating, with intervals and pairwise tests.

    Args:
        ratings: A word-rating export, with ratings from 1 to 7 and the size of each score, from 0 to 1.
        specification: The conditions and columns. Its outcomes, if any, follow these three.
        title: The report's heading.
        notes: Sentences that join the report's notes.
    """
    return VariantComparison(ratings, specification, title, notes)


class VariantComparison(ConditionComparison):
    question = "Which variant do people read best?"
    answer_noun = "rating"
    own_columns = (TRACKING.column, READING_ERROR.column, "faithful_rating", "error_of_middle")
    definitions = (
        f"{verdict_blocks.TRACKING} {TRACKING_TESTS} "
        "A score of size s, from 0 to 1, calls for the rating 1 + 6s. The reading error is the mean absolute "
        "distance of the ratings from that, in rating points. It is measured against the score itself, and "
        "not against what was drawn of it."
    )
    formulas = {
        "faithful_rating": f"1 + 6 * {SCORE}",
        "reading_error": f"abs({RATING} - faithful_rating)",
        "error_of_middle": "abs(4 - faithful_rating)",
    }

    def inputs(self, specification: Specification) -> dict[str, Family]:
        return {**super().inputs(specification), RATING: "ordinal", SCORE: "continuous"}

    def derive(self, answers: pd.DataFrame, table: Table) -> pd.DataFrame:
        table.require(RATING, answers[RATING].isin(range(1, 8)), "must be a whole number from 1 to 7")
        table.require(SCORE, answers[SCORE].between(0, 1), "must be between 0 and 1")
        return answers

    def outcomes(self) -> tuple[Outcome, ...]:
        others = [each for each in self.questions if each.column != RATING]
        return READING_ERROR, MEAN_RATING, *others

    @cached_property
    def tracking(self) -> Tracking:
        specification = self.specification
        rows = {
            "participant": self.answers[specification.participant.column],
            "condition": self.answers[specification.condition.column],
            "score": self.answers[SCORE],
            "rating": self.answers[RATING],
        }
        return Tracking(pd.DataFrame(rows), list(specification.conditions))

    def plannable(self) -> tuple[Outcome, ...]:
        return (TRACKING, *self.specification.outcomes)

    def all_comparisons(self) -> pd.DataFrame:
        others = super().all_comparisons()
        if others.empty:
            return others
        return pd.concat([self._tracking_tests[others.columns], others], ignore_index=True)

    def estimates_of(self, measure: str) -> pd.DataFrame:
        return self.tracking.table if measure == TRACKING.column else super().estimates_of(measure)

    def overview(self) -> Sequence[Text | Point]:
        errors = self.measures[self.measures["measure"] == READING_ERROR.column]
        ranked = errors.sort_values("estimate", kind="stable")
        best = next(ranked.itertuples())
        interval = f" (95% interval {shown_interval(best, READING_ERROR)})" if pd.notna(best.low) else ""
        size = (
            f"Under {self._named([best.condition])}, ratings lay {shown(best.estimate, READING_ERROR)} "
            f"points from what the scores call for, on average{interval}."
        )
        best_first = {key: self.specification.conditions[key] for key in ranked["condition"]}
        return [
            Text(self._headline(), "headline"),
            Text(verdict_blocks.tracking_sentences(self.tracking, self.specification.condition_label)[0]),
            Text(size),
            *levels(replace(self.specification, conditions=best_first), self.measures),
        ]

    def own_notes(self) -> list[str]:
        return [
            self.definitions,
            "A variant that hides weak scores is charged for them, and signs do not count. Where conditions "
            "show different sets of scores, a lower error may only mean that one set is easier to read; it "
            "does not make that set the better explanation.",
        ]

    def own_sections(self) -> list[Section]:
        named, table = self.specification.condition_label, self.tracking.table
        tests = self._tracking_tests.rename(columns={"a": "first", "b": "second"})
        (grid,) = pairwise_tests(replace(self.specification, outcomes=(TRACKING,)), tests)
        caption = f"{verdict_blocks.TRACKING} Lines are 95% intervals."
        blocks: list[Block] = [
            verdict_blocks.level_chart("tracking", caption, "Tracking", table, named),
            replace(grid, caption="Differences in tracking", layout="wide"),
        ]
        return [Section("reading", "Tracking", blocks if table["estimate"].notna().any() else [], "Tracking")]

    def own_tables(self) -> dict[str, pd.DataFrame]:
        return super().own_tables() | {"tracking.csv": self.tracking.table}

    def r_addition(self) -> RAddition:
        tracking = Path(__file__).with_name("tracking.R").read_text(encoding="utf-8")
        return RAddition(tests=f"{regression_code()}\n{tracking}")

    @property
    def _tracking_tests(self) -> pd.DataFrame:
        tests = self.tracking.comparisons.rename(columns={"lower": "low", "upper": "high"})
        return tests.assign(measure=TRACKING.column)

    def _headline(self) -> str:
        """The best is picked from all pairs, and Holm's adjustment covers all of them."""
        best = self.tracking.table.sort_values("estimate", ascending=False)["condition"].iloc[0]
        beaten, close, untested = [], [], []
        for test in self.tracking.comparisons.itertuples():
            if best not in (test.a, test.b):
                continue
            other, lead = (test.a, test.difference) if test.b == best else (test.b, -test.difference)
            if pd.isna(test.p_holm):
                untested.append(other)
            elif test.p_holm < ALPHA and lead > 0:
                beaten.append(other)
            else:
                close.append(other)
        name = self._named([best])
        if len(self.tracking.keys) == 1:
            return f"Only {name} has ratings, so there is nothing to compare."
        if not (beaten or close):
            return "The ratings are too few or too uniform for a test."
        if not (close or untested):
            return f"People read {name} best: clearly more accurately than {self._named(beaten)}."
        verdicts = []
        if beaten:
            verdicts.append(f"was read clearly more accurately than {self._named(beaten)}")
        if close:
            verdicts.append(f"was not read clearly better than {self._named(close, 'or')}")
        if untested:
            verdicts.append(f"could not be tested against {self._named(untested, 'or')}")
        return (
            f"No variant is clearly the best. {name} has the highest tracking. It {', and '.join(verdicts)}."
        )

    def _named(self, keys: Sequence[str], conjunction: str = "and") -> str:
        return listed((f"“{self.specification.conditions[key]}”" for key in keys), conjunction)
