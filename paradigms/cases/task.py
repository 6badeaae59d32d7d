"""The task that shows a case, perhaps with the model's prediction and an explanation of it."""

from collections.abc import Sequence
from html import escape
from typing import TYPE_CHECKING, Any

from explainee.design import explanations
from explainee.design.classes import Classes, likely_synonyms
from explainee.design.conditions import Condition
from explainee.design.content import Content
from explainee.design.questions import Choice
from explainee.design.stages import EXAMPLE_ITEMS, Trials, questions_of
from explainee.items.case import Case
from paradigms.cases import giveaways, stimulus
from paradigms.cases.data import CasesSettings, ShownCase
from paradigms.cases.stimulus import CaseItem
from studies.task import Task, TrialView, trap_text

if TYPE_CHECKING:
    from explainee.display.figure import Block

CaseTrial = TrialView[Content, ShownCase]


class CaseTask(Task[CasesSettings, Content, ShownCase]):
    data_type = Content
    shown_type = ShownCase
    stylesheets = ("justification/justification.css", "annotation/cases.css")

    def item_text(self, item: CaseItem) -> str:
        if item.data.statement:
            texts = (getattr(each, "text", "") for each in item.explanations.values())
            return " ".join([item.data.statement, *texts])
        return stimulus.input_text(self.study, item)

    def content_of(self, cases: Sequence[Case]) -> list[tuple[Content, dict[str, explanations.Explanation]]]:
        contents, renamed = [], self.settings.class_names
        for case in cases:
            content = case.input if isinstance(case.input, str) else list(case.input.items())
            truth, prediction = (name and renamed.get(name, name) for name in (case.truth, case.prediction))
            data = Content(input=content, prediction=prediction, confidence=case.confidence, truth=truth)
            contents.append((data, dict(case.explanations)))
        return contents

    def classes(self, item: CaseItem) -> Classes:
        return Classes(item.data.truth, item.data.prediction)

    @property
    def field_names(self) -> list[str]:
        records = (item.data.input for item in self.outline if not isinstance(item.data.input, str))
        return list(dict.fromkeys(name for record in records for name, _ in record))

    def revealing_fields(self, items: Sequence[CaseItem]) -> list[str]:
        """Return the fields that give the answer away, and that the researcher has made no choice about."""
        settings, cases = self.settings, [item.data for item in items]
        found = giveaways.revealing_fields(cases) if self.study.stages.class_questions else []
        return [name for name in found if name not in (*settings.shown_fields, *settings.hidden_fields)]

    def settings_for_items(self, items: Sequence[CaseItem]) -> dict[str, Any]:
        records = (item.data.input for item in items if not isinstance(item.data.input, str))
        present = {name for record in records for name, _ in record}
        hidden = [name for name in self.settings.hidden_fields if name in present]
        hidden += self.revealing_fields(items)
        return {"hidden_fields": hidden} if hidden != self.settings.hidden_fields else {}

    @property
    def likely_synonyms(self) -> list[Classes]:
        confirmed = set(self.settings.distinct_classes)
        return [
            pair for pair in likely_synonyms(map(self.classes, self.outline)) if not set(pair) <= confirmed
        ]

    def public_data(self, item: CaseItem) -> dict[str, Any]:
        if item.data.statement:
            return super().public_data(item)
        stages = [stage for stage in self.study.stages.of_type(Trials) if stage.items == item.stage]
        if item.stage == EXAMPLE_ITEMS:
            stages = self.study.stages.of_type(Trials)
        used = {"input", *(part for stage in stages for part in self.needed_in(stage))}
        return stimulus.as_shown(self.study, item.data).model_dump(mode="json", include=used)

    def needed_in(self, stage: Trials) -> set[str]:
        """What each item of the stage must have: of truth, prediction and confidence."""
        conditions = [
            each for each in self.study.conditions if each.shows_prediction and stage.shows_prediction
        ]
        needed = {
            str(each.asks_for) for each in questions_of(stage) if isinstance(each, Choice) and each.asks_for
        }
        if stage.role == "task":
            needed.update(getattr(self.template, "analysed", ()))
        if conditions:
            needed.add("prediction")
        if any(condition.shows_confidence for condition in conditions):
            needed.add("confidence")
        return needed | {"truth"} if stage.shows_truth else needed

    def blocks_of(self, trial: CaseTrial, condition: Condition) -> list[stimulus.ExplanationBlock]:
        return (
            stimulus.explanation_blocks(self.study, trial.item, condition)
            if trial.screen.shows_explanation
            else []
        )

    def stimulus(self, trial: CaseTrial) -> str:
        study, condition = self.study, trial.screen.condition
        blocks = self.blocks_of(trial, condition)
        explanation = stimulus.explanation_html(self, condition, blocks) if blocks else ""
        if statement := self._statement(trial):
            record = stimulus.input_html(study, trial.item)
            line = f'<p class="statement" dir="auto">{escape(statement)}</p>'
            return f'<div class="decision-case">{record}{line}{explanation}</div>'
        facts = stimulus.facts_of(study, trial.item, trial.screen).html("case-facts", study.language)
        if stimulus.repeats_the_input(trial.item, blocks):
            return f'<div class="case">{explanation}{facts}</div>'
        heading = f"<h2>{escape(study.words['explanation'])}</h2>" if blocks else ""
        return (
            f'<div class="case">{stimulus.input_html(study, trial.item)}{facts}{heading}{explanation}</div>'
        )

    def _statement(self, trial: CaseTrial) -> str | None:
        """A trap takes the statement's place, which is read in every condition and changes every time."""
        if trial.item.data.statement and trial.shown.expected is not None:
            return trap_text(trial.screen.stage, trial.shown.expected)
        return trial.item.data.statement

    def questions_html(self, trial: CaseTrial) -> str:
        if not trial.item.data.statement:
            return super().questions_html(trial)
        questions = "".join(question.html(self.placeholders(trial)) for question in trial.screen.questions)
        return f'<div class="decision-questions">{questions}</div>'

    def figure_blocks(self, trial: CaseTrial) -> "list[Block]":
        blocks = self.blocks_of(trial, trial.screen.condition)
        drawn: list[Block] = [
            bytes(self.study.pictures.get(name=each.file).content)
            if isinstance(each, explanations.Picture)
            else each
            for each in blocks
        ]
        facts = self._statement(trial) or stimulus.facts_of(self.study, trial.item, trial.screen).text
        if stimulus.repeats_the_input(trial.item, blocks):
            return [*drawn, facts] if facts else drawn
        return [f"{stimulus.input_text(self.study, trial.item)}\n{facts}".strip(), *drawn]
