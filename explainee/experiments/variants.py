"""Variants of a heatmap: under which do people's ratings lie closest to the scores?"""

from collections.abc import Sequence
from dataclasses import replace

import pandas as pd

from explainee.comparison.analysis import ConditionComparison
from explainee.comparison.findings import levels
from explainee.comparison.grids import shown, shown_interval
from explainee.files import Source, Table
from explainee.report.content import Point, Text
from explainee.stats.significance import ALPHA
from explainee.stats.specification import Family, Outcome, Specification
from explainee.wording import listed

RATING, SCORE = "human_importance_rating", "saliency"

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
    """Each condition's reading error and mean rating, with intervals and pairwise tests.

    Args:
        ratings: A word-rating export, with ratings from 1 to 7 and the size of each score, from 0 to 1.
        specification: The conditions and columns. Its outcomes, if any, follow these two.
        title: The report's heading.
        notes: Sentences that join the report's notes.
    """
    return VariantComparison(ratings, specification, title, notes)


class VariantComparison(ConditionComparison):
    question = "Which variant do people read best?"
    answer_noun = "rating"
    definitions = (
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
        others = [each for each in self.specification.outcomes if each.column != RATING]
        return READING_ERROR, MEAN_RATING, *others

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
            Text(self._headline(best.condition), "headline"),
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

    def _headline(self, best: str) -> str:
        """The lowest error is picked from all pairs, and Holm's adjustment covers all of them."""
        tests = self.comparisons[self.comparisons["measure"] == READING_ERROR.column]
        p_holm = {
            test.second if test.first == best else test.first: test.p_holm
            for test in tests.itertuples()
            if best in (test.first, test.second)
        }
        beaten = [key for key, p_value in p_holm.items() if p_value < ALPHA]
        close = [key for key, p_value in p_holm.items() if p_value >= ALPHA]
        untested = [key for key, p_value in p_holm.items() if pd.isna(p_value)]
        name = self._named([best])
        if not p_holm:
            return f"Only {name} has ratings, so there is nothing to compare."
        if len(untested) == len(p_holm):
            return f"The ratings are too few or too uniform for a test. So far, {name} has the lowest error."
        if len(beaten) == len(p_holm):
            return f"People read {name} best: clearly more accurately than {self._named(beaten)}."
        verdicts = []
        if beaten:
            verdicts.append(f"was read clearly more accurately than {self._named(beaten)}")
        if close:
            verdicts.append(f"does not differ clearly from {self._named(close, 'or')}")
        if untested:
            verdicts.append(f"could not be tested against {self._named(untested, 'or')}")
        return f"No variant is clearly the best. {name} has the lowest error. It {', and '.join(verdicts)}."

    def _named(self, keys: Sequence[str], conjunction: str = "and") -> str:
        return listed((f"“{self.specification.conditions[key]}”" for key in keys), conjunction)
