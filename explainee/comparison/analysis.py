"""A finished comparison of conditions, and the files that are made from it."""

import math
from collections.abc import Mapping, Sequence
from copy import copy
from dataclasses import replace
from functools import cached_property, partial
from typing import Any, Self

import pandas as pd

from explainee import __version__
from explainee.comparison import effects, grids
from explainee.comparison.chart import measures_chart
from explainee.comparison.findings import differences, levels
from explainee.comparison.planned import EXPLORATORY, PlannedComparisons
from explainee.comparison.script import RAddition, r_script
from explainee.errors import InputError
from explainee.files import Source, Table, column_key, csv_text, read_table
from explainee.report.canvas import styled
from explainee.report.content import Point, Report, Section, Text
from explainee.report.page import report_html
from explainee.report.publication import publication_files, software_versions
from explainee.stats.factors import crossing, effect_table
from explainee.stats.measures import comparison_table, mark_planned, measure_table
from explainee.stats.ratios import MIN_CLUSTERS
from explainee.stats.significance import ALPHA
from explainee.stats.specification import EXCLUSION, Family, Outcome, Specification
from explainee.wording import counted

INFERENCE = (
    "Intervals and tests allow for repeated participants and repeated items: standard errors are clustered "
    "both ways, and t has one degree of freedom fewer than there are participants or items, whichever is "
    "less. Shares have Wilson intervals at their effective sample size."
)
FAMILIES = "Holm's adjustment covers the pairwise comparisons within each measure, and not across measures."
DESCRIPTIVE = ("sample",)
"""The ids of the sections that hold no result."""
TABLE_KEY = (
    f"A difference is called clear where Holm's p is below {ALPHA}. A dash stands where fewer than "
    f"{MIN_CLUSTERS} participants or items lie behind a figure, or where the answers do not vary."
)


class ConditionComparison:
    """A paradigm with measures or words of its own overrides the attributes and the methods up to `files`."""

    question = "Do the conditions differ?"
    answer_noun = "answer"
    baseline_phrase = ""
    """What the findings call the baseline, if not by its label."""
    definitions = "Each measure is the mean or the share of the answers that were given."
    credit = ""
    unplotted: tuple[str, ...] = ()
    own_columns: tuple[str, ...] = ()
    """The names that its measures and their parts take. A question of such a name gets another."""
    uncompared: tuple[str, ...] = ()
    """Measures that get no pairwise tests, because the paradigm has a better one."""
    text_columns: tuple[str, ...] = ()
    """What `derive` needs of the export beside the `inputs`."""
    appended: tuple[Section, ...] = ()
    claims: Mapping[str, str] = {}
    """For some measures, the `claim` of `PlannedComparisons`."""
    formulas: Mapping[str, str] = {}
    """Columns that follow from the others, in arithmetic that pandas and R both run. Never a user's text."""

    def __init__(
        self, ratings: Source, specification: Specification, title: str, notes: Sequence[str]
    ) -> None:
        self.ratings = ratings
        self.title = title
        self.notes = notes
        self.design = specification
        """As it was given, also with the conditions that have no answers."""
        self.questions = specification.outcomes_renamed(self.own_columns)
        self.families = self.inputs(specification)
        columns = [*specification.groups, specification.condition.column, *self.families, *self.text_columns]
        table = read_table(ratings, required=[column_key(name) for name in columns])
        self.simulated = table.is_simulated()
        everyone = self._read(table, specification)
        included = everyone[everyone[EXCLUSION] == ""]
        if included.empty:
            raise InputError("Every participant so far is unfinished or excluded.")
        self.n_used = len(included)
        self.specification = specification
        self.answers = self.derive(included, table)
        excluded = everyone[everyone[EXCLUSION] != ""]
        self.left_out = excluded.groupby(EXCLUSION)[specification.participant.column].nunique().to_dict()
        shown = set(self.answers[self.specification.condition.column])
        conditions = {key: label for key, label in specification.conditions.items() if key in shown}
        self.specification = replace(self.specification, conditions=conditions, outcomes=self.outcomes())
        self.measures = measure_table(self.specification, self.answers)
        self.comparisons = comparison_table(self._compared, self.answers)
        self.crossing = crossing(self.specification)
        self.effects = effect_table(self.specification, self.answers)
        self.planned = self._planned()

    def inputs(self, specification: Specification) -> dict[str, Family]:
        """The columns of answers that the export must have."""
        measures = specification.measures
        divisors: dict[str, Family] = {each.per: "continuous" for each in measures if each.per}
        return divisors | {each.column: each.family for each in measures}

    def derive(self, answers: pd.DataFrame, table: Table) -> pd.DataFrame:
        """The answers that count, with what `formulas` cannot express. `r_addition` does the same in R."""
        return answers

    def outcomes(self) -> tuple[Outcome, ...]:
        """What is measured, once `answers` are known."""
        return self.questions

    def plannable(self) -> tuple[Outcome, ...]:
        """The outcomes of `all_comparisons`. The headline rests on the first, unless a plan names another."""
        return self.specification.outcomes

    def all_comparisons(self) -> pd.DataFrame:
        """The rows of comparisons.csv, before the planned ones are marked."""
        return self.comparisons.rename(columns={"first": "a", "second": "b"})

    def estimates_of(self, measure: str) -> pd.DataFrame:
        """The rows of conditions.csv."""
        rows = self.measures[self.measures["measure"] == measure]
        return rows[["condition", "estimate", "low", "high"]].rename(
            columns={"low": "lower", "high": "upper"}
        )

    def levels_in(self, measure: str, a: str, b: str) -> tuple[float, float]:
        """The two figures whose difference a comparison tests."""
        estimates = self.estimates_of(measure).set_index("condition")["estimate"]
        return estimates.get(a, math.nan), estimates.get(b, math.nan)

    def overview(self) -> Sequence[Text | Point]:
        """The findings that come before the differences between conditions."""
        return levels(self.specification, self.measures)

    def pair_findings(self) -> list[Point]:
        """The differences between conditions."""
        return differences(self._compared, self.measures, self.comparisons, self.baseline_phrase)

    def own_notes(self) -> list[str]:
        return []

    def reading_advice(self) -> list[Text]:
        """It stands below the findings, and is not part of the summary."""
        return []

    def own_sections(self) -> list[Section]:
        """They stand before the measures."""
        return []

    def own_tables(self) -> dict[str, pd.DataFrame]:
        """By the name of their file."""
        return {"comparisons.csv": self._marked_comparisons}

    def r_addition(self) -> RAddition:
        return RAddition()

    def files(self) -> dict[str, bytes]:
        tables = {"measures.csv": self.measures, **self.own_tables()}
        primary = [self.planned.outcome] if self.planned else self.plannable()
        tables["conditions.csv"] = self.estimates_of(primary[0].column if primary else "")
        if self.crossing:
            tables["effects.csv"] = self.effects
        texts = {"report.html": report_html(self._report)}
        texts |= {name: csv_text(table.assign(simulated=self.simulated)) for name, table in tables.items()}
        return {name: text.encode() for name, text in texts.items()}

    def publication_files(self) -> dict[str, bytes]:
        inputs = list(self.families)
        script = r_script(
            self.specification,
            inputs,
            self._question_names,
            self.formulas,
            self.uncompared,
            self.r_addition(),
        )
        return publication_files(self._report) | {"analysis.R": script.encode()}

    def methods(self) -> str:
        analysed = counted(self.n_used, self.answer_noun)
        text = f"We analysed {analysed} with Explainee {__version__}. {self.definitions} {INFERENCE}"
        if self.planned:
            text += f" {self.planned.method()} All other tests are exploratory. For those, {FAMILIES}"
        else:
            text += f" {FAMILIES}"
        return f"{text} {effects.METHOD}" if self.crossing else text

    def summary(self) -> dict[str, Any]:
        answer = self._findings()
        if self.planned:
            answer = [*self.planned.findings(), Text(EXPLORATORY), *answer]
        return {
            "answer": [point.text for point in answer],
            "answers": self.n_used,
            "n_used": self.n_used,
            "n_participants": self.answers[self.specification.participant.column].nunique(),
            "data_sha256": self.ratings.sha256,
        }

    def with_sections(self, sections: Sequence[Section]) -> Self:
        extended = copy(self)
        extended.appended = (*self.appended, *sections)
        return extended

    @property
    def _compared(self) -> Specification:
        outcomes = tuple(each for each in self.specification.outcomes if each.column not in self.uncompared)
        return replace(self.specification, outcomes=outcomes)

    @property
    def _question_names(self) -> dict[str, str]:
        pairs = zip(self.design.outcomes, self.questions, strict=True)
        return {asked.column: named.column for asked, named in pairs}

    @cached_property
    def _marked_comparisons(self) -> pd.DataFrame:
        tests = self.all_comparisons()
        return mark_planned(tests, self.design.plan, tests["measure"])

    def _planned(self) -> PlannedComparisons | None:
        plan, labels = self.design.plan, self.design.conditions
        if plan is None:
            return None
        outcomes = {each.column: each for each in self.plannable()}
        if plan.outcome not in outcomes:
            raise InputError(f"The plan's outcome must be one of {', '.join(outcomes)}.")
        pairs = {frozenset(pair) for pair in plan.pairs if len(labels.keys() & set(pair)) == 2}
        if len(pairs) < len(plan.pairs):
            raise InputError(f"The plan must compare two of {', '.join(labels)}, and each pair only once.")
        levels_in = partial(self.levels_in, plan.outcome)
        claim = self.claims.get(plan.outcome, "")
        return PlannedComparisons(
            plan, outcomes[plan.outcome], labels, self._marked_comparisons, levels_in, claim
        )

    def _read(self, table: Table, specification: Specification) -> pd.DataFrame:
        condition = specification.condition.column
        rows = pd.DataFrame(
            {name: table.labels(column_key(name)) for name in (*specification.groups, condition)}
        )
        known = rows[condition].isin(list(specification.conditions))
        table.require(column_key(condition), known, f"must be one of {', '.join(specification.conditions)}")
        for name, family in self.families.items():
            key = column_key(name)
            rows[name] = table.flags(key) if family == "binary" else table.numbers(key, allow_blank=True)
        for column, name in self._question_names.items():
            rows[name] = rows[column]
        for name, formula in self.formulas.items():
            rows[name] = rows.eval(formula, engine="python").astype(float)
        rows[EXCLUSION] = table.labels(EXCLUSION, allow_blank=True) if EXCLUSION in table else ""
        return rows

    def _findings(self) -> list[Text | Point]:
        """With a plan, these are the exploratory ones."""
        findings: list[Text | Point] = []
        for finding in self.overview():
            if not (self.planned and isinstance(finding, Text) and finding.style == "headline"):
                findings.append(finding)
            # On the primary outcome, a verdict that is adjusted over all pairs could contradict the plan's.
            elif self.planned.outcome != self.plannable()[0]:
                findings.append(Text(finding.text))
        return [*findings, *effects.findings(self.specification, self.effects), *self.pair_findings()]

    def _opening(self) -> list[Section]:
        if not self.planned:
            return [Section("answer", self.question, [*self._findings(), *self.reading_advice()])]
        return [
            Section("answer", "Planned comparisons", self.planned.blocks()),
            Section("exploratory", "Exploratory findings", [Text(EXPLORATORY, "aside"), *self._findings()]),
        ]

    def _as_exploratory(self, sections: Sequence[Section]) -> list[Section]:
        if not self.planned:
            return list(sections)
        return [
            each if each.id in DESCRIPTIVE else replace(each, heading=f"{each.heading} (exploratory)")
            for each in sections
        ]

    @property
    def _report(self) -> Report:
        return replace(
            self._own_report, sections=[*self._own_report.sections, *self._as_exploratory(self.appended)]
        )

    @cached_property
    def _own_report(self) -> Report:
        specification = self.specification
        participants, items = (self.answers[column].nunique() for column in specification.groups)
        left_out = "; ".join(f"{count} ({reason.rstrip('.')})" for reason, count in self.left_out.items())
        notes = [*self.notes, *self.own_notes(), *effects.notes(specification)]
        notes.append(f"Participants left out: {left_out or 'none'}. Traps do not count.")
        counts = self.answers[specification.condition.column].value_counts()
        sizes = {key: counted(count, self.answer_noun) for key, count in counts.items()}
        with styled():
            chart = measures_chart(specification, self.measures, self.unplotted)
            own_sections = self.own_sections()
        measures = grids.measures(specification, self.measures, sizes)
        tests = grids.pairwise_tests(self._compared, self.comparisons)
        details = [
            *own_sections,
            Section("estimates", "Measures", [chart, measures, Text(TABLE_KEY, "aside")], "Measures"),
            effects.section(specification, self.effects),
            Section("tests", "Pairwise tests", tests if len(self.comparisons) else [], "Tests"),
        ]
        return Report(
            title=self.title,
            facts=f"{counted(self.n_used, self.answer_noun)} by "
            f"{counted(participants, specification.participant.label)} on "
            f"{counted(items, specification.item.label)}",
            simulated=self.simulated,
            sections=[
                *self._opening(),
                Section("notes", "Notes on this analysis", [Point(note) for note in notes]),
                *self._as_exploratory(details),
            ],
            methods=self.methods(),
            credit=self.credit,
            provenance={"Data": f"{self.ratings.name}, SHA-256 {self.ratings.sha256}"},
            versions=software_versions(),
        )
