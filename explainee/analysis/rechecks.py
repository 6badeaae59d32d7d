"""Whether a report's answer holds without flagged participants, and without trials whose display failed."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from explainee.analysis.answers import Answers
from explainee.analysis.comparisons import Comparisons
from explainee.analysis.design import FAILED_DISPLAY_COLUMN, FLAGS_COLUMN
from explainee.analysis.findings import Sentences
from explainee.analysis.highlights import Highlights
from explainee.analysis.model import Model
from explainee.errors import InputError
from explainee.report.content import Point, Text
from explainee.stats.findings import find_all
from explainee.stats.models import model_frame
from explainee.stats.regression import ALPHA
from explainee.stats.verdicts import Verdicts
from explainee.wording import counted, listed


@dataclass(frozen=True, eq=False)
class Recheck:
    """The tests behind the headline, repeated without some answers."""

    found: Comparisons
    is_left_out: pd.Series
    """For each of the analysed rows."""
    subject: str
    """What is left out, such as "the 3 flagged participants"."""

    @cached_property
    def rest(self) -> Answers:
        answers = self.found.answers
        return replace(answers, rows=answers.rows[~self.is_left_out], split=None)

    def of_conditions(self) -> tuple[Text, list[Point]]:
        """Return the verdict, and the figures without those answers."""
        if not self.rest.conditions_of(self.rest.main):
            return self._unchecked()
        again = Comparisons(replace(self.rest, measures=(self.rest.main,)), self.found.adjusters)
        told, tests = Sentences(again), self.found.main_tests
        points = [
            Point(told.detail(test), f"{told.subject(test)}:") for test in again.main_tests.itertuples()
        ]
        if tests["p_adjusted"].isna().all():
            return Text(f"Without {self.subject}: {told.claim()}", "aside"), points
        if again.main_tests["p_adjusted"].isna().all():
            return self._unchecked()
        return self._verdict(_significant(tests) == _significant(again.main_tests), told.claim()), points

    def of_covariates(self, model: Model) -> tuple[Text, list[Point]]:
        rows = model.frame.rows.drop(self.is_left_out.index[self.is_left_out], errors="ignore")
        try:
            again = find_all(Verdicts(model_frame(model.specification, rows))) if len(rows) else []
        except InputError:
            again = []
        if not any(np.isfinite(each.p_value) for each in again):
            return self._unchecked()
        before, after = (
            {(each.covariate, each.condition) for each in findings if each.is_significant}
            for findings in (model.findings, again)
        )
        changes = {"no longer significant": before - after, "significant": after - before}
        sentences = [
            f"Then {change}: {listed(sorted({model.specification.label(name) for name, _ in changed}))}."
            for change, changed in changes.items()
            if changed
        ]
        return self._verdict(before == after, " ".join(sentences)), []

    def of_highlights(self, highlights: Highlights) -> tuple[Text, list[Point]]:
        if self.rest.rows.empty:
            return self._unchecked()
        again = Highlights(self.rest, highlights.question)
        holds = _significant(highlights.pairs, "p_holm") == _significant(again.pairs, "p_holm")
        if highlights.pairs["p_holm"].isna().all():
            return Text(f"Without {self.subject}: {again.headline()}", "aside"), again.points()
        return self._verdict(holds, again.headline()), [Point(again.headline()), *again.points()]

    def _verdict(self, holds: bool, otherwise: str) -> Text:
        if holds:
            return Text(f"The answer holds without {self.subject}: the same tests are significant.", "aside")
        return Text(f"The answer does not hold without {self.subject}. {otherwise}", "warning")

    def _unchecked(self) -> tuple[Text, list[Point]]:
        text = f"Without {self.subject}, too few answers are left to check whether the answer holds."
        return Text(text, "warning"), []


def rechecks_of(found: Comparisons) -> list[Recheck]:
    """Return one for each kind of doubtful answer that a study's export has among those analysed."""
    table, rows, rechecks = found.answers.table, found.answers.rows, []

    def of_rows(values: pd.Series) -> pd.Series:
        return values.loc[np.abs(rows.index)].set_axis(rows.index)

    if (
        table.is_filled(FLAGS_COLUMN)
        and (is_flagged := of_rows(table.peek(FLAGS_COLUMN).str.strip() != "")).any()
    ):
        people = counted(rows["participant"][is_flagged].nunique(), "flagged participant")
        rechecks.append(Recheck(found, is_flagged, f"the {people}"))
    if (
        FAILED_DISPLAY_COLUMN in table
        and (has_failed := of_rows(table.numbers(FAILED_DISPLAY_COLUMN, allow_blank=True) == 1)).any()
    ):
        trials = counted(has_failed[rows.index > 0].sum(), "trial")
        rechecks.append(Recheck(found, has_failed, f"the {trials} in which the own display failed"))
    return rechecks


def _significant(tests: pd.DataFrame, column: str = "p_adjusted") -> set[tuple]:
    """Return which tests are significant, and in which direction."""
    labels = [name for name in ("a", "b", "first", "second", "at_first", "at_second") if name in tests]
    significant = tests[tests[column] < ALPHA]
    return set(zip(*(significant[name] for name in labels), significant["difference"] > 0, strict=True))
