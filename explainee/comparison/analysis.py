"""A finished comparison of conditions, and the files that are made from it."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

import pandas as pd

from explainee import __version__
from explainee.comparison import grids
from explainee.comparison.chart import measures_chart
from explainee.comparison.findings import differences, levels
from explainee.comparison.script import r_script
from explainee.errors import InputError
from explainee.files import Source, Table, column_key, csv_text, read_table
from explainee.report.canvas import styled
from explainee.report.content import Point, Report, Section, Text
from explainee.report.page import report_html
from explainee.report.publication import publication_files, software_versions
from explainee.stats.measures import comparison_table, measure_table
from explainee.stats.ratios import MIN_CLUSTERS
from explainee.stats.significance import ALPHA
from explainee.stats.specification import EXCLUSION, Family, Specification
from explainee.wording import counted

INFERENCE = (
    "Intervals and tests allow for repeated participants and repeated items: standard errors are clustered "
    "both ways, and t has one degree of freedom fewer than there are participants or items, whichever is "
    "less. Shares have Wilson intervals at their effective sample size. Holm's adjustment covers the "
    "pairwise comparisons within each measure, and not across measures."
)
TABLE_KEY = (
    f"A difference is called clear where Holm's p is below {ALPHA}. A dash stands where fewer than "
    f"{MIN_CLUSTERS} participants or items lie behind a figure, or where the answers do not vary."
)


class ConditionComparison:
    """A paradigm with measures or words of its own overrides the attributes, `inputs` and `overview`."""

    question = "Do the conditions differ?"
    answer_noun = "answer"
    baseline_phrase = ""
    """What the findings call the baseline, if not by its label."""
    definitions = "Each measure is the mean or the share of the answers that were given."
    credit = ""
    unplotted: tuple[str, ...] = ()
    formulas: Mapping[str, str] = {}
    """Columns that follow from the others, in arithmetic that pandas and R both run. Never a user's text."""

    def __init__(
        self, ratings: Source, specification: Specification, title: str, notes: Sequence[str]
    ) -> None:
        self.ratings = ratings
        self.title = title
        self.notes = notes
        self.families = self.inputs(specification)
        columns = [*specification.groups, specification.condition.column, *self.families]
        table = read_table(ratings, required=[column_key(name) for name in columns])
        self.simulated = table.is_simulated()
        everyone = self._read(table, specification)
        self.answers = everyone[everyone[EXCLUSION] == ""]
        if self.answers.empty:
            raise InputError("Every participant so far is unfinished or excluded.")
        excluded = everyone[everyone[EXCLUSION] != ""]
        self.left_out = excluded.groupby(EXCLUSION)[specification.participant.column].nunique().to_dict()
        shown = set(self.answers[specification.condition.column])
        conditions = {key: label for key, label in specification.conditions.items() if key in shown}
        self.specification = replace(specification, conditions=conditions)
        self.measures = measure_table(self.specification, self.answers)
        self.comparisons = comparison_table(self.specification, self.answers)

    def inputs(self, specification: Specification) -> dict[str, Family]:
        """The columns of answers that the export must have."""
        measures = [each for outcome in specification.outcomes for each in (outcome, *outcome.yardsticks)]
        divisors: dict[str, Family] = {each.per: "continuous" for each in measures if each.per}
        return divisors | {each.column: each.family for each in measures}

    def overview(self) -> list[Point]:
        """The findings that come before the differences between conditions."""
        return levels(self.specification, self.measures)

    def files(self) -> dict[str, bytes]:
        texts = {
            "report.html": report_html(self._report),
            "measures.csv": csv_text(self.measures.assign(simulated=self.simulated)),
            "comparisons.csv": csv_text(self.comparisons.assign(simulated=self.simulated)),
        }
        return {name: text.encode() for name, text in texts.items()}

    def publication_files(self) -> dict[str, bytes]:
        script = r_script(self.specification, list(self.families), self.formulas)
        return publication_files(self._report) | {"analysis.R": script.encode()}

    def methods(self) -> str:
        analysed = counted(len(self.answers), self.answer_noun)
        return f"We analysed {analysed} with Explainee {__version__}. {self.definitions} {INFERENCE}"

    def summary(self) -> dict[str, Any]:
        return {
            "answer": [point.text for point in self._findings()],
            "answers": len(self.answers),
            "n_used": len(self.answers),
            "n_participants": self.answers[self.specification.participant.column].nunique(),
            "data_sha256": self.ratings.sha256,
        }

    def _read(self, table: Table, specification: Specification) -> pd.DataFrame:
        condition = specification.condition.column
        rows = pd.DataFrame(
            {name: table.text(column_key(name)) for name in (*specification.groups, condition)}
        )
        known = rows[condition].isin(list(specification.conditions))
        table.require(column_key(condition), known, f"must be one of {', '.join(specification.conditions)}")
        for name, family in self.families.items():
            key = column_key(name)
            rows[name] = table.flags(key) if family == "binary" else table.numbers(key, allow_blank=True)
        for name, formula in self.formulas.items():
            rows[name] = rows.eval(formula, engine="python").astype(float)
        rows[EXCLUSION] = table.text(EXCLUSION, allow_blank=True) if EXCLUSION in table else ""
        return rows

    def _findings(self) -> list[Point]:
        compared = differences(self.specification, self.measures, self.comparisons, self.baseline_phrase)
        return [*self.overview(), *compared]

    @cached_property
    def _report(self) -> Report:
        specification = self.specification
        participants, items = (self.answers[column].nunique() for column in specification.groups)
        left_out = "; ".join(f"{count} ({reason.rstrip('.')})" for reason, count in self.left_out.items())
        notes = [*self.notes, f"Participants left out: {left_out or 'none'}. Traps do not count."]
        counts = self.answers[specification.condition.column].value_counts()
        sizes = {key: counted(count, self.answer_noun) for key, count in counts.items()}
        with styled():
            chart = measures_chart(specification, self.measures, self.unplotted)
        measures = grids.measures(specification, self.measures, sizes)
        tests = grids.pairwise_tests(specification, self.comparisons)
        return Report(
            title=self.title,
            facts=f"{counted(len(self.answers), self.answer_noun)} by "
            f"{counted(participants, specification.participant.label)} on "
            f"{counted(items, specification.item.label)}",
            simulated=self.simulated,
            sections=[
                Section("answer", self.question, self._findings()),
                Section("notes", "Notes on this analysis", [Point(note) for note in notes]),
                Section("estimates", "Measures", [chart, measures, Text(TABLE_KEY, "aside")], "Measures"),
                Section("tests", "Pairwise tests", tests if len(self.comparisons) else [], "Tests"),
            ],
            methods=self.methods(),
            credit=self.credit,
            provenance={"Data": f"{self.ratings.name}, SHA-256 {self.ratings.sha256}"},
            versions=software_versions(),
        )
