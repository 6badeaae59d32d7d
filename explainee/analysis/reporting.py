"""The report from top to bottom. Its first screen has the answer and one chart, and the rest is folded."""

from dataclasses import dataclass, replace
from functools import cached_property

from explainee import __version__
from explainee.analysis import attrition, grids, highlights
from explainee.analysis.calibration import calibration_section
from explainee.analysis.catalogue import HEAD_TO_HEAD, OF_EVENTS
from explainee.analysis.figures import measure_chart, measures_chart
from explainee.analysis.findings import MOST_ON_FIRST_SCREEN, Sentences
from explainee.analysis.rechecks import rechecks_of
from explainee.analysis.statistics import Statistics
from explainee.report.canvas import Chart, styled
from explainee.report.content import Block, Point, Report, Section, Text
from explainee.stats.regression import ALPHA
from explainee.wording import capitalised, counted

MOST_APA_SENTENCES = 60
INFERENCE = (
    "Estimates come from least squares on each measure's own scale. Standard errors are clustered by "
    "participant and by item, by the jackknife, and t has Satterthwaite's degrees of freedom. Shares have "
    "Wilson intervals at their effective sample size. Cohen's d is a difference over the pooled standard "
    f"deviation of the participants' means. Tests are two-sided, and significant if p is below {ALPHA} after "
    "Holm's adjustment."
)
FAMILIES = "The adjustment covers the pairs of conditions within each measure, and not the several measures."
EFFECTS = (
    "A main effect is the difference between two levels of a factor, averaged with equal weights over the "
    "levels of the other. An interaction is the difference between two differences. Holm's adjustment covers "
    "the contrasts of each effect on each measure."
)
TEAM = (
    "People with advice count as beating both people alone and the model if both differences are positive "
    "and significant. Holm's adjustment covers all such tests, except that one against a condition without "
    "advice is that comparison of conditions, with its adjustment."
)
WHETHER_OPENED = (
    "Where advice came on request, every answer counts for its condition, whether or not the advice was "
    "opened."
)
EXPLORATORY = (
    "The rest is exploratory. Each measure is adjusted on its own, so among many tests a significant "
    "difference can be chance. Confirm it in a new study."
)
CHOSEN_AFTERWARDS = (
    "This analysis is exploratory: its columns were chosen after the answers came in, and its p-values do "
    "not allow for other analyses that were tried."
)
# The ids of the sections that hold no result, and of those that a plan on biases covers.
_WITHOUT_RESULTS = (
    *("planned", "rechecks", "apa", "attrition", "notes", "data", "diagnostics", "sample"),
    "preregistration",
)
_ON_BIASES = ("verdicts", "readers")


@dataclass(frozen=True, eq=False)
class Reporting:
    analysis: Statistics

    @cached_property
    def told(self) -> Sentences:
        return Sentences(self.analysis.found)

    @cached_property
    def leads_with_covariates(self) -> bool:
        """Whether the headline is about the covariates, as planned or for want of conditions."""
        plan, model = self.told.design.plan, self.analysis.model
        if plan:
            return self.told.design.plans_biases
        return len(self.told.answers.labels) == 1 and bool(model and model.headline())

    @cached_property
    def leading_highlights(self) -> highlights.Highlights | None:
        """The marked words that the headline is about, where there are no conditions to compare."""
        answers = self.told.answers
        if len(answers.labels) > 1 or self.leads_with_covariates or not self.analysis.highlights:
            return None
        first = self.analysis.highlights[0]
        return first if answers.main in answers.design.highlight_measures[first.question.column] else None

    @cached_property
    def rechecks(self) -> list[tuple[Text, list[Point]]]:
        """For each kind of doubtful answer, whether the headline holds without it, and the figures then."""
        model, rechecks = self.analysis.model, rechecks_of(self.analysis.found)
        if self.leads_with_covariates and model:
            return [each.of_covariates(model) for each in rechecks]
        if self.leading_highlights:
            return [each.of_highlights(self.leading_highlights) for each in rechecks]
        return [each.of_conditions() for each in rechecks]

    @cached_property
    def first_screen(self) -> list[Text | Point]:
        analysis, told, model = self.analysis, self.told, self.analysis.model
        if self.leads_with_covariates and model:
            headline, points = model.headline(), model.main_points()[:MOST_ON_FIRST_SCREEN]
        elif self.leading_highlights:
            headline, points = self.leading_highlights.headline(), self.leading_highlights.points()
        else:
            headline, points = told.headline(), told.main_points()
        warnings = [CHOSEN_AFTERWARDS] if analysis.exploratory else []
        if analysis.is_interim:
            headline = f"Interim result. {headline}"
            warnings.append(self._interim())
        verdicts = (verdict for verdict, _ in self.rechecks)
        return [Text(headline, "headline"), *points, *verdicts, *(Text(each, "warning") for each in warnings)]

    @cached_property
    def other_findings(self) -> list[Text | Point]:
        analysis, model = self.analysis, self.analysis.model
        points = [
            *([analysis.preferences.point()] if analysis.preferences else []),
            *(
                Point(each.headline(), f"Marks for “{each.question.text}”:")
                for each in analysis.highlights
                if each is not self.leading_highlights
            ),
            *self.told.other_points(),
        ]
        is_marked = [Text(EXPLORATORY, "aside")] if self.told.design.plan and points else []
        if not model:
            return [*is_marked, *points]
        if self.leads_with_covariates:
            return [*model.main_points()[MOST_ON_FIRST_SCREEN:], *model.other_points(), *is_marked, *points]
        opening = [Point("", model.headline())] if len(model.findings) > 1 else []
        return [*is_marked, *points, *opening, *model.main_points(), *model.other_points()]

    def methods(self) -> str:
        analysis, told = self.analysis, self.told
        answers, found, design = told.answers, told.found, told.design
        sentences = ["All answers were simulated; no person took part."] if analysis.simulated else []
        sentences.append(f"We analysed {self._sample()} with Explainee {__version__}.")
        sentences += [self._interim()] if analysis.is_interim else []
        sentences += [
            f"{capitalised(each.label)} is {each.definition}." for each in answers.measures if each.definition
        ]
        sentences += [WHETHER_OPENED] if OF_EVENTS["advice_opened"] in answers.measures else []
        sentences += [highlights.METHOD] if analysis.highlights else []
        sentences += [design.measure_set.method, INFERENCE, *self._plan_method()]
        sentences += [FAMILIES] if len(found.pairs) > 1 else []
        if design.smallest_effect:
            margin = told.numbers[answers.main.key].difference(design.smallest_effect, signed=False)
            sentences.append(f"Equivalence within ±{margin} was tested by two one-sided tests.")
        sentences += [
            text for text, table in {EFFECTS: found.effects, TEAM: found.team}.items() if len(table)
        ]
        sentences += (
            [attrition.METHOD] if told.attrition.people_are_uneven or told.attrition.blanks_are_uneven else []
        )
        sentences += analysis.model.methods() if analysis.model else []
        sentences += [CHOSEN_AFTERWARDS] if analysis.exploratory else []
        return " ".join(filter(None, sentences))

    @cached_property
    def report(self) -> Report:
        analysis, source, model = self.analysis, self.told.answers.table.source, self.analysis.model
        with styled():
            question = (
                model.question
                if model and self.leads_with_covariates
                else self.told.design.measure_set.question
            )
            answer = Section(
                "answer", question, [*self.first_screen, *self._definition(), *filter(None, [self._chart()])]
            )
            sections = [*self._details(), *(model.sections() if model else []), *analysis.appended]
        sections.append(Section("notes", "Notes on this analysis", [Point(note) for note in analysis.notes]))
        marks = ["interim"] * analysis.is_interim + ["exploratory"] * analysis.exploratory
        provenance = {"Data": f"{source.name}, SHA-256 {source.sha256}"}
        if model and model.is_reported:
            provenance |= {"Engine": model.engine, "Seed": str(model.options.seed)}
        return Report(
            title=(analysis.title or source.name) + (f" ({', '.join(marks)})" if marks else ""),
            facts=self._sample(),
            simulated=analysis.simulated,
            sections=[answer, *map(self._marked, sections)],
            methods=self.methods(),
            credit=self.told.design.measure_set.credit,
            provenance=provenance,
            versions=analysis.versions,
        )

    def _sample(self) -> str:
        analysis, answers = self.analysis, self.told.answers
        noun = answers.design.measure_set.answer_noun
        text = f"{counted(analysis.n_used, noun)} by {counted(analysis.n_participants, 'participant')}"
        return (
            f"{text} on {counted(analysis.n_items, answers.specification.item.label)}"
            if analysis.n_items
            else text
        )

    def _interim(self) -> str:
        return (
            f"This is an interim analysis of {self.analysis.n_participants} of the {self.told.design.places} "
            "planned participants. To stop or go on because of it makes the p-values too small."
        )

    def _plan_method(self) -> list[str]:
        plan, tests = self.told.design.plan, self.told.found.main_tests
        if plan is None:
            return []
        if self.told.design.plans_biases:
            return ["The plan names the biases as the primary outcome. All other tests are exploratory."]
        text = f"The plan names {self.told.answers.main.label} as the primary outcome"
        count = len(tests) if plan.interaction else len(plan.pairs)
        if count < 2:
            what = "the interaction" if plan.interaction else "one comparison"
            text += f", and {f'{what}, whose p needs no adjustment' if count else 'no comparison'}."
        else:
            what = "contrasts of the interaction" if plan.interaction else "comparisons"
            text += f". Holm's adjustment covers exactly its {count} {what}; the intervals are not adjusted."
            if tests["p_adjusted"].isna().any():
                text += " One that could not be tested still counts towards that number."
        return [text, "All other tests are exploratory."]

    def _definition(self) -> list[Text]:
        main = self.told.answers.main
        if self.leading_highlights:
            return [Text(highlights.KEY, "aside")]
        is_told = main.definition and not self.leads_with_covariates
        return [Text(f"{capitalised(main.label)} is {main.definition}.", "aside")] if is_told else []

    def _chart(self) -> Chart | None:
        analysis, main = self.analysis, self.told.answers.main
        if self.leads_with_covariates and analysis.model:
            return analysis.model.chart()
        if self.leading_highlights:
            return self.leading_highlights.chart()
        if main == HEAD_TO_HEAD and analysis.preferences:
            return analysis.preferences.chart()
        return measure_chart(self.told.found, main)

    def _details(self) -> list[Section]:
        told, preferences = self.told, self.analysis.preferences
        answers, found, plan = told.answers, told.found, told.design.plan
        key = Text(grids.TEST_KEY, "aside")
        plotted = [each for each in answers.measures if each.kind != "head to head"]
        levels: list[Block] = [grids.measures(told)]
        if len(answers.measures) == 1:
            caption = f"{capitalised(answers.main.label)} in each condition"
            levels = [grids.level_rows(told, "condition-means", caption, found.levels)]
        elif len(answers.labels) > 1:
            levels.insert(0, measures_chart(found, plotted))
        split: list[Block] = []
        if answers.split:
            caption = f"Measures by “{answers.split.name}”"
            split = [
                grids.level_rows(told, "split-measures", caption, found.split_levels),
                grids.split_comparisons(told),
            ]
        is_by_test = answers.split and answers.split.levels == told.design.tests
        counted_from = "Blanks are those of the analysed participants, on the main measure's question."
        if not answers.knows_all_starters:
            counted_from += " Whoever has no row in the table is not counted."
        rechecked: list[Block] = []
        for verdict, points in self.rechecks:
            rechecked += [Text(verdict.text), *points] if points else []
        has_planned = plan and len(found.main_tests) and (plan.pairs or plan.interaction)
        return [
            Section(
                "planned",
                "Planned comparisons",
                [grids.planned(told), Text(self._plan_method()[0], "aside")] if has_planned else [],
            ),
            Section("findings", "Other findings", self.other_findings),
            Section("rechecks", "Without doubtful answers", rechecked),
            *(each.section(number) for number, each in enumerate(self.analysis.highlights, start=1)),
            *([preferences.section()] if preferences else []),
            Section("estimates", "Measures", levels),
            Section(
                "comparisons-of-conditions",
                "Comparisons",
                [*grids.comparisons(told), key] if len(found.pairs) else [],
            ),
            Section(
                "factor-effects",
                "Main effects and interactions",
                [*grids.effects(told), Text(EFFECTS, "aside")] if len(found.effects) else [],
            ),
            Section("split", "Each test apart" if is_by_test else "The answers, split", split),
            calibration_section(answers),
            Section(
                "teams",
                "People and model as a team",
                [grids.team(told), Text(TEAM, "aside")] if len(found.team) else [],
            ),
            Section("apa", "Sentences for a paper, in APA style", self._apa()),
            Section(
                "attrition",
                "Attrition",
                [grids.attrition(told), Text(f"{counted_from} {attrition.METHOD}", "aside")],
            ),
        ]

    def _apa(self) -> list[Block]:
        found = self.told.found
        main = [self.told.apa(test) for test in found.main_tests.itertuples()]
        tables = [found.pairs, found.effects]
        is_main = [
            table["planned"] if found.design.plan else table["measure"] == found.answers.main.key
            for table in tables
        ]
        others = [
            *found.pairs[~is_main[0]].itertuples(),
            *found.effects[~found.effects["planned"]].itertuples(),
        ]
        blocks: list[Block] = [Point(text) for text in main[:MOST_APA_SENTENCES] if text]
        if further := [Point(text) for test in others[:MOST_APA_SENTENCES] if (text := self.told.apa(test))]:
            blocks += [Text("Exploratory" if found.design.plan else "Further tests", "subheading"), *further]
        return (
            [*blocks, Text("The column apa of comparisons.csv has one for every test.", "aside")]
            if blocks
            else []
        )

    def _marked(self, section: Section) -> Section:
        """With a plan, every other result's heading calls it exploratory."""
        plan = self.told.design.plan
        is_planned = self.told.design.plans_biases and section.id in (*_ON_BIASES, "findings")
        if not plan or is_planned or section.id in _WITHOUT_RESULTS:
            return section
        return replace(section, heading=f"{section.heading} (exploratory)")
