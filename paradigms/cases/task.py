"""The task that shows a case, perhaps with the model's prediction and an explanation of it."""

import random
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from html import escape
from typing import TYPE_CHECKING, Any

from explainee.design.classes import Classes, are_open_ended, likely_synonyms
from explainee.design.conditions import Condition, includes
from explainee.design.content import LETTERS, Content
from explainee.design.displays import OwnDisplay
from explainee.design.explanations import (
    BaseExplanation,
    Explanation,
    Justification,
    Parts,
    Picture,
    TokenScores,
    pieces_of,
)
from explainee.design.marks import words_in
from explainee.design.pools import Stratum
from explainee.design.questions import Highlight, ItemChoice, ItemHighlight, Question
from explainee.design.screens import Screen
from explainee.design.stages import EXAMPLE_ITEMS, Trials, questions_of
from explainee.items.case import Case
from explainee.pieces.spacing import split_text
from paradigms.cases import blocks, giveaways
from paradigms.cases.blocks import Block
from paradigms.cases.data import CasesSettings, ShownCase
from paradigms.cases.stimulus import Painter
from paradigms.own_display import as_written
from studies.markdown import links_in, pictures_named_in
from studies.material import TypedItem
from studies.task import Planned, Task, TrialView, trap_text

if TYPE_CHECKING:
    from explainee.display.figure import Block as FigureBlock

CaseItem = TypedItem[Content]
CaseTrial = TrialView[Content, ShownCase]


class CaseTask(Task[CasesSettings, Content, ShownCase]):
    data_type = Content
    shown_type = ShownCase
    stylesheets = ("justification/justification.css", "annotation/cases.css")

    # Items

    def item_text(self, item: CaseItem) -> str:
        case = item.data
        if case.statement:
            texts = (each.text for each in item.explanations.values() if isinstance(each, Justification))
            return " ".join([case.statement, *texts])
        options = (f"{letter}. {each}" for letter, each in zip(LETTERS, case.option_values, strict=False))
        return "\n".join([blocks.plain_text(blocks.input_blocks(self.settings, case)), *options]).strip()

    def content_of(self, cases: Sequence[Case]) -> list[tuple[Content, dict[str, Explanation]]]:
        names = self.settings.class_names
        return [with_classes_renamed(case.content, case.explanations, names) for case in cases]

    @cached_property
    def _asks_openly(self) -> bool:
        stages = self.study.stages
        return stages.has_typed_answers or bool(stages.quantity_question) or self.template.reads_quantities

    def has_classes(self, item: CaseItem) -> bool:
        """Say whether its truth and prediction are among classes that all items share."""
        return not (item.data.options or self._asks_openly)

    def classes(self, item: CaseItem) -> Classes:
        return Classes(item.data.truth, item.data.prediction) if self.has_classes(item) else Classes()

    @property
    def has_open_answers(self) -> bool:
        """Whether nearly every item has an answer of its own, although it has no options."""
        cases = (item.data for item in self.outline if not item.data.options)
        return are_open_ended([Classes(case.truth, case.prediction) for case in cases])

    @property
    def likely_synonyms(self) -> list[Classes]:
        confirmed = set(self.settings.distinct_classes)
        pairs = [] if self.has_open_answers else likely_synonyms(map(self.classes, self.outline))
        return [pair for pair in pairs if not set(pair) <= confirmed]

    def case_in(self, item: CaseItem, condition: Condition) -> Content:
        return item.data.advised_by(item.explanation_in(condition))

    def is_model_right(self, item: CaseItem, condition: Condition) -> bool | None:
        case = self.case_in(item, condition)
        if case.truth is None or case.prediction is None or self.template.reads_quantities:
            return None
        return self.meant_prediction(case) == case.truth

    def meant_prediction(self, case: Content) -> str | None:
        """Return the prediction. An open answer that is right gets the truth's own spelling."""
        return case.meant_by(case.prediction) if self._asks_openly else case.prediction

    def stratum(self, item: CaseItem) -> Stratum:
        case, (truth, prediction) = item.data, self.classes(item)
        verdicts = tuple(self.is_model_right(item, each) for each in self.study.conditions)
        is_among_options = case.truth in case.option_values
        return verdicts, case.option_values.index(
            str(case.truth)
        ) if is_among_options else truth or prediction

    def pictures_of(self, item: CaseItem) -> list[str]:
        shown = filter(None, map(item.explanation_in, self.study.conditions))
        pieces: list[object] = [*(each.content for each in item.data.parts), *item.data.options]
        pieces += [piece for each in shown for piece in pieces_of(each)]
        names = [each.file for each in pieces if isinstance(each, Picture)]
        if any(condition.markdown for condition in self.study.conditions):
            names += [name for each in pieces for name in pictures_named_in(getattr(each, "text", ""))]
        return names

    @property
    def field_names(self) -> list[str]:
        return list(dict.fromkeys(name for item in self.outline for name, _ in item.data.record))

    @property
    def headings(self) -> list[str]:
        """Those of the inputs' parts."""
        return list(
            dict.fromkeys(each.heading for item in self.outline for each in item.data.parts if each.heading)
        )

    def revealing_fields(self, items: Sequence[CaseItem]) -> list[str]:
        """Return the fields that give the answer away, and that the researcher has made no choice about."""
        settings, is_asked = self.settings, any(each.needs for each in self.study.stages.questions)
        found = giveaways.revealing_fields([item.data for item in items]) if is_asked else []
        return [name for name in found if name not in (*settings.shown_fields, *settings.hidden_fields)]

    def settings_for_items(self, items: Sequence[CaseItem]) -> dict[str, Any]:
        present = {name for item in items for name, _ in item.data.record}
        hidden = [name for name in self.settings.hidden_fields if name in present]
        hidden += self.revealing_fields(items)
        has_links = any(_links(item.data, item.explanations.values()) for item in items)
        found = {"hidden_fields": hidden, "has_links": has_links}
        return {name: value for name, value in found.items() if value != getattr(self.settings, name)}

    def links_in(self, trial: CaseTrial) -> list[str]:
        condition = trial.screen.condition
        is_drawn_by_us = trial.screen.shows_explanation and not isinstance(condition.display, OwnDisplay)
        explanation = trial.item.explanation_in(condition) if is_drawn_by_us else None
        return _links(trial.item.data, filter(None, [explanation])) if condition.markdown else []

    def word_scores(self, item: CaseItem) -> Mapping[str, Sequence[float]]:
        if item.pk not in self._word_scores:
            text = blocks.as_shown(self.settings, item.data).text or ""
            found = {
                name: _sizes_by_word(text, each)
                for name, each in item.explanations.items()
                if isinstance(each, TokenScores)
            }
            self._word_scores[item.pk] = {name: sizes for name, sizes in found.items() if sizes}
        return self._word_scores[item.pk]

    @cached_property
    def _word_scores(self) -> dict[int, dict[str, list[float]]]:
        return {}

    @cached_property
    def _has_highlighting(self) -> bool:
        return bool(self.study.stages.highlight_questions)

    def needed_in(self, stage: Trials, condition: Condition) -> set[str]:
        """Return what each item of the stage must have: of truth, prediction and confidence."""
        screen = Screen(stage, stage.role, condition)
        asked = (each for each in questions_of(stage) if includes(each.shown_to, [condition]))
        needed = {part for question in asked for part in question.needs}
        needed.update(getattr(self.template, "analysed", ()) if stage.role == "task" else ())
        shown = {"truth": screen.shows_truth}
        if getattr(self.template, "needs_a_model", True) or self._has_predictions:
            shown |= {"prediction": screen.shows_prediction, "confidence": screen.shows_confidence}
        return needed | {part for part, is_shown in shown.items() if is_shown}

    @cached_property
    def _has_predictions(self) -> bool:
        return any(
            holder.prediction for item in self.outline for holder in (item.data, *item.explanations.values())
        )

    def public_data(self, item: CaseItem) -> dict[str, Any]:
        if item.data.statement:
            return super().public_data(item)
        return blocks.as_shown(self.settings, item.data).model_dump(
            mode="json", include=self._used[item.stage]
        )

    @cached_property
    def _used(self) -> dict[str, set[str]]:
        """The parts that the study shows or analyses, for the items of each mark."""
        used = {mark: {"input", "options"} for mark in {item.stage for item in self.outline}}
        for stage in self.study.stages.of_type(Trials):
            needed = {part for each in self.study.conditions for part in self.needed_in(stage, each)}
            for mark in {stage.items, EXAMPLE_ITEMS} & used.keys():
                used[mark] |= needed | ({"also_right"} if "truth" in needed else set())
        return used

    # Trials

    def show(self, trial: Planned[Content], rng: random.Random) -> ShownCase:
        count = len(trial.item.data.options) if trial.screen.stage.shuffles_options else 0
        return ShownCase(option_order=sorted(range(count), key=lambda _: rng.random()) or None)

    def view(self, item: CaseItem, screen: Screen, shown: ShownCase) -> CaseTrial:
        case = self.case_in(item, screen.condition)
        if self._has_highlighting:
            # Marks are stored by their place in the text as it is shown, which is also the published one.
            case = blocks.as_shown(self.settings, case)
        if shown.option_order:
            case = case.model_copy(update={"options": [case.options[place] for place in shown.option_order]})
        return TrialView(
            item if case is item.data else replace(item, data=case), replace(screen, case=case), shown
        )

    def explanation_blocks(self, trial: CaseTrial, condition: Condition) -> list[Block]:
        explanation = trial.item.explanation_in(condition) if trial.screen.shows_explanation else None
        if explanation and isinstance(condition.display, OwnDisplay):
            return [blocks.Own(condition.display, self._told_to_a_display(trial, explanation))]
        return blocks.explanation_blocks(self.study, trial.item.data, explanation, condition.display)

    def _told_to_a_display(self, trial: CaseTrial, explanation: Explanation) -> dict[str, Any]:
        """Return what an own display gets, which is what the screen may show and nothing more."""
        screen, case, urls = trial.screen, blocks.as_shown(self.settings, trial.item.data), self.picture_urls
        offered = {
            value: value if isinstance(option, str) else f"picture-{letter}"
            for letter, value, option in zip(LETTERS, case.option_values, case.options, strict=False)
        }
        facts = {
            "prediction": screen.shows_prediction and offered.get(case.prediction or "", case.prediction),
            "confidence": screen.shows_confidence and case.confidence,
            "truth": screen.shows_truth and offered.get(case.truth or "", case.truth),
        }
        return {
            "input": as_written(case.input if isinstance(case.input, Parts) else case.parts[0].content, urls),
            "options": list(offered.values()),
            **{name: fact for name, fact in facts.items() if fact is not False and fact is not None},
            "explanation": as_written(explanation, urls),
        }

    def case_html(self, trial: CaseTrial) -> str:
        """Return the input, with its options unless a question on the screen offers them."""
        painter, case = Painter(self, trial.screen.condition), trial.item.data
        # A question that highlights holds the texts itself.
        with_texts = not any(isinstance(each, Highlight) for each in trial.screen.questions)
        shown = blocks.input_blocks(self.settings, case, with_texts=with_texts)
        return painter.input_html(shown) + self._listed_options(trial)

    def _listed_options(self, trial: CaseTrial) -> str:
        is_offered = any(isinstance(each, ItemChoice) for each in trial.screen.questions)
        if is_offered or not trial.item.data.options:
            return ""
        return Painter(self, trial.screen.condition).options_list(trial.item.data)

    def stimulus(self, trial: CaseTrial) -> str:
        screen, painter = trial.screen, Painter(self, trial.screen.condition)
        explaining = self.explanation_blocks(trial, screen.condition)
        explanation = painter.explanation_html(explaining)
        if statement := self._statement(trial):
            line = painter.statement_html(statement)
            return f'<div class="decision-case">{self.case_html(trial)}{line}{explanation}</div>'
        facts = painter.facts_html(screen)
        if blocks.repeats_the_input(trial.item.data, explaining):
            return f'<div class="case">{explanation}{self._listed_options(trial)}{facts}</div>'
        heading = f"<h2>{escape(self.study.words['explanation'])}</h2>" if explanation else ""
        return f'<div class="case">{self.case_html(trial)}{facts}{heading}{explanation}</div>'

    def _statement(self, trial: CaseTrial) -> str | None:
        """A trap takes the statement's place, which is read in every condition and changes every time."""
        if trial.item.data.statement and trial.shown.expected is not None:
            return trap_text(trial.screen.stage, trial.screen.trap_question, trial.shown.expected)
        return trial.item.data.statement

    def questions_html(self, trial: CaseTrial) -> str:
        if not trial.item.data.statement:
            return super().questions_html(trial)
        questions = "".join(question.html(self.placeholders(trial)) for question in trial.screen.questions)
        return f'<div class="decision-questions">{questions}</div>'

    def widget_for(self, question: Question, trial: CaseTrial) -> str:
        if isinstance(question, ItemHighlight):
            return Painter(self, trial.screen.condition).highlight_widget(question, trial.item.data)
        if isinstance(question, ItemChoice):
            return Painter(self, trial.screen.condition).options_widget(question, trial.item.data)
        return ""

    def figure_blocks(self, trial: CaseTrial) -> "list[FigureBlock]":
        case, painter = trial.item.data, Painter(self, trial.screen.condition)
        explaining = self.explanation_blocks(trial, trial.screen.condition)
        facts = self._statement(trial) or painter.facts_text(trial.screen)
        options = painter.options_for_figure(case)
        if blocks.repeats_the_input(case, explaining):
            return [*painter.for_figure(explaining), *options, facts]
        shown = painter.for_figure(blocks.input_blocks(self.settings, case))
        return [*shown, *options, facts, *painter.for_figure(explaining)]


def _links(case: Content, explanations: Iterable[BaseExplanation]) -> list[str]:
    pieces = [
        *(each.content for each in case.parts),
        *(piece for each in explanations for piece in pieces_of(each)),
    ]
    return [link for piece in pieces for link in links_in(getattr(piece, "text", ""))]


def _sizes_by_word(text: str, attribution: TokenScores) -> list[float]:
    """Return the largest size of score in each word, or nothing if the text lacks one of the tokens."""
    if not (split := split_text(text, attribution.tokens or [])):
        return []
    sizes: list[float] = []
    for token, gap, score in zip(*split, attribution.scores, strict=False):
        sizes += [0] * len(gap) + [abs(score)] * len(token)
    return [max(sizes[start:end], default=0) for start, end in words_in(text)]


def answers_of(item: CaseItem) -> list[str]:
    """Return the item's truth and its prediction, and any predictions that its explanations bring."""
    predictions = (each.prediction for each in (item.data, *item.explanations.values()))
    return list(filter(None, [item.data.truth, *predictions]))


def with_classes_renamed(
    case: Content, explanations: dict[str, Explanation], names: dict[str, str]
) -> tuple[Content, dict[str, Explanation]]:
    """Return an item's data and explanations, with new names for the classes in them."""

    def renamed(holder: Any) -> Any:
        written = {part: getattr(holder, part, None) for part in ("truth", "prediction")}
        changes = {part: names[name] for part, name in written.items() if name in names}
        return holder.model_copy(update=changes) if changes and not case.options else holder

    return renamed(case), {name: renamed(each) for name, each in explanations.items()}
