"""What the studies of cases check, export, simulate and say of themselves."""

import random
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import product
from typing import Any, ClassVar

from django.utils import translation

from explainee.design.classes import Classes
from explainee.design.content import LETTERS, Content
from explainee.design.displays import Arranged, Bars, Heatmap, Highlights, Image, Overlay, OwnDisplay, Reasons
from explainee.design.explanations import Map, Picture, pieces_of
from explainee.design.marks import words_in
from explainee.design.questions import (
    MAX_OPTIONS,
    Answer,
    Choice,
    FreeText,
    ItemHighlight,
    NumericQuestion,
    Probability,
    Question,
    Scale,
    Value,
    asks_for,
    marking_of,
    placeholder_options,
)
from explainee.design.screens import Screen
from explainee.design.stages import Trials, questions_of
from explainee.display.overlay import greys_of
from explainee.errors import InputError
from explainee.items.samples import REVIEWS, Sample
from explainee.items.values import is_quantity
from explainee.wording import counted, listed
from paradigms import parts
from paradigms.cases import blocks, giveaways
from paradigms.cases.data import CasesSettings
from paradigms.cases.task import CaseItem, CaseTask, CaseTrial, answers_of
from paradigms.items_form import ItemsForm, use_samples
from studies.forms import MaterialForm
from studies.limits import MAX_HIGHLIGHTED_WORDS
from studies.markdown import pictures_named_in
from studies.models import Study
from studies.phrases import is_shipped, language_name
from studies.services.class_names import class_name, describe_accuracy, labels_of_classes
from studies.task import Settings, Task
from studies.template import Template

UNDER_CLASSES = "under Material, “Classes and fields”"
DISPLAYS = (Heatmap, Bars, Highlights, Reasons, Image, Overlay, Arranged, OwnDisplay)
LONGEST_CLASS = 200
NAMES_A_PLACE = re.compile(r"\b([Oo]ption|[Aa]nswer( is)?|[Cc]hoice|Both) \(?[A-E]\b|(All|None) of the above")


class CaseTemplate(Template[CaseTask]):
    task_type: ClassVar[type[Task]] = CaseTask
    settings_type: ClassVar[type[Settings]] = CasesSettings
    displays: ClassVar[Sequence[type | None]] = (None, *DISPLAYS)
    hides_the_model = takes_any_model = True
    material_form: ClassVar[type[MaterialForm]] = ItemsForm
    procedure: ClassVar[str]
    """What participants did, in a sentence."""
    habits: ClassVar[str]
    """What its simulated participants are made to do."""
    analysed: ClassVar[Sequence[str]] = ()
    """What the report reads of each item of a task, whether or not it is shown."""
    needs_a_model: ClassVar[bool] = True
    """Otherwise items may come without any prediction, and none is shown."""
    sample: ClassVar[Sample] = REVIEWS

    def use_sample_material(self, count: int | None = None) -> None:
        use_samples(self.study, count, self.sample)

    @classmethod
    def example_table(cls) -> list[dict[str, object]]:
        return cls.sample.table()

    def fit_questions(self) -> None:
        """Ask for typed answers where no buttons could hold them, and for choices again where they can."""
        task, stages = self.task, self.study.stages
        answers = {
            text
            for item in task.outline
            if not item.data.options
            for text in (item.data.truth, item.data.prediction)
            if text
        }
        cannot_be_buttons = len(answers) > MAX_OPTIONS or any(len(each) > LONGEST_CLASS for each in answers)
        if cannot_be_buttons and stages.class_questions and all(map(is_quantity, answers)):
            raise InputError(
                f"The items have {len(answers):,} different numbers as classes, and a question can offer "
                f"{MAX_OPTIONS}. To have people estimate numbers, use the template estimation."
            )
        ask_by_typing(
            self.study, typed=cannot_be_buttons or (stages.has_typed_answers and task.has_open_answers)
        )

    def check(self, items: Sequence[CaseItem]) -> None:
        for item in items:
            case, explained = item.data, item.explanations
            if fault := case.explanation_fault(explained) or case.option_fault(explained) or _map_fault(item):
                raise InputError(f"The item “{item.name}” cannot be shown: {fault}.")

    def problems(self) -> list[str]:
        problems = []
        for stage, condition in product(self.study.stages.of_type(Trials), self.study.conditions):
            items = self.task.in_sets_of([condition], self.task.outline_for(stage.items))
            cases = {item.name: self.task.case_in(item, condition) for item in items}
            for part in sorted(self.task.needed_in(stage, condition)):
                if lacking := [name for name, case in cases.items() if getattr(case, part) is None]:
                    problems.append(
                        f"The stage “{stage.name}” needs each item's {part}, which is missing for "
                        f"{counted(len(lacking), 'item')}, such as “{lacking[0]}”."
                    )
            for question in filter(asks_for, questions_of(stage)):
                problems += _unanswerable(question, cases)
        return list(dict.fromkeys(problems + self._number_problems() + self._highlight_problems()))

    @property
    def _highlighted_items(self) -> list[CaseItem]:
        asking = self.study.stages.highlight_questions
        marks = {
            each.items
            for each in self.study.stages.of_type(Trials)
            if any(map(asking.__contains__, questions_of(each)))
        }
        return [item for item in self.task.outline if item.stage in marks] if asking else []

    def _highlight_problems(self) -> list[str]:
        for item in self._highlighted_items:
            if (text := item.data.text) and not 0 < len(words_in(text)) <= MAX_HIGHLIGHTED_WORDS:
                return [
                    f"The item “{item.name}” has {len(words_in(text)):,} words, and a text to highlight "
                    f"must have 1 to {MAX_HIGHLIGHTED_WORDS:,}. Change or remove it under Material."
                ]
            if text and pictures_named_in(text):
                return [
                    f"The text of “{item.name}” names a picture, but a text to highlight is shown letter for "
                    "letter. Make the picture a part of its own."
                ]
        return []

    def _attribution_warnings(self) -> list[str]:
        """An attribution can be compared with people's marks only if its tokens are found in the text."""
        keys = [item.pk for item in self._highlighted_items]
        scored = [
            (item.name, self.task.word_scores(item)) for item in map(self.task.items_by_pk.__getitem__, keys)
        ]
        names = dict.fromkeys(
            name for each in self.study.stages.highlight_questions for name in each.compared_with
        )
        return [
            f"The marks cannot be compared with “{name}” in {counted(len(lacking), 'item')}, such as "
            f"“{lacking[0]}”, because it is missing there or its tokens are not those of the text."
            for name in names
            if (lacking := [item for item, scores in scored if name not in scores])
        ]

    def _number_problems(self) -> list[str]:
        """If a question asks for a number, every truth and prediction must be a number too."""
        question = self.study.stages.quantity_question
        for item in self.task.outline if question else []:
            for text in answers_of(item):
                if not is_quantity(text) or item.data.options:
                    return [
                        f"A question asks for a number, but the item “{item.name}” has the answer "
                        f"“{text[:60]}”."
                    ]
        return []

    def launch_problems(self) -> list[str]:
        study, problems = self.study, []
        for truth, prediction in self.task.likely_synonyms[:1]:
            problems.append(
                f"The model predicts “{prediction}”, which is never the true class, and it never predicts "
                f"the true class “{truth}”. If these are one class, the model wrongly counts as mistaken. "
                f"Match the classes {UNDER_CLASSES}, or confirm there that they differ."
            )
        if self.offers_open_answers_as_buttons:
            count = len(study.stages.class_questions[0].options)
            problems.append(
                f"Nearly every item has an answer of its own, so a question would offer all {count} as "
                "buttons. Give each item its options, or use the template estimation for numbers. Or, "
                f"{UNDER_CLASSES}, let people type their answers, or confirm that these are classes."
            )
        known = {item.data.truth for item in self.task.outline}
        for question in (each for each in study.stages.questions if isinstance(each, Probability)):
            if question.true_class and question.true_class not in known:
                problems.append(
                    f"The question “{question.name}” is about the class “{question.true_class}”, which is no "
                    "item's truth. Change it under Design."
                )
        labels = labels_of_classes(study.stages)
        for value in (value for value, names in labels.items() if len(names) > 1):
            named = listed(f"“{name}”" for name in sorted(labels[value]))
            problems.append(f"The questions call one class {named}. Give it one name {UNDER_CLASSES}.")
        for name, count in Counter(class_name(study, value) for value in labels).items():
            if count > 1:
                problems.append(f"Two classes are both called “{name}”. Rename one {UNDER_CLASSES}.")
        for name in self.task.revealing_fields(self.task.outline):
            problems.append(f"The field “{name}” gives the answer away. Hide or show it {UNDER_CLASSES}.")
        if empty := [item.name for item in self.task.outline if not self.task.item_text(item)]:
            problems.append(f"All fields of the item “{empty[0]}” are hidden. Show one {UNDER_CLASSES}.")
        for stage in study.stages.tasks:
            if stage.shows_truth and any("truth" in each.needs for each in stage.questions):
                problems.append(
                    f"The task “{stage.name}” shows the true class that it asks for. Hide it under Design."
                )
        return problems

    @property
    def offers_open_answers_as_buttons(self) -> bool:
        questions, task = self.study.stages.class_questions, self.task
        is_confirmed = bool(questions) and set(questions[0].values) <= set(task.settings.distinct_classes)
        return bool(questions) and task.has_open_answers and not is_confirmed

    def warnings(self) -> list[str]:
        if not any(question.needs for question in self.study.stages.questions):
            return []
        shown = [blocks.as_shown(self.task.settings, item.data) for item in self.task.outline]
        return (
            self._letters_warning()
            + self._attribution_warnings()
            + [
                f"The field “{name}” is shown, and its value alone tells the true or the predicted class of "
                f"every item. You can hide it {UNDER_CLASSES}."
                for name in dict.fromkeys(
                    giveaways.revealing_fields(shown) + giveaways.separating_fields(shown)
                )
            ]
        )

    def _letters_warning(self) -> list[str]:
        shuffled = {stage.items for stage in self.study.stages.of_type(Trials) if stage.shuffles_options}
        for item in (item for item in self.task.outline if item.stage in shuffled and item.data.options):
            pieces = (piece for each in item.explanations.values() for piece in pieces_of(each))
            texts = [*item.data.option_values, *(getattr(each, "text", "") for each in pieces)]
            if found := next(filter(None, map(NAMES_A_PLACE.search, texts)), None):
                return [f"The options are shuffled, but the item “{item.name}” speaks of “{found[0]}”."]
        return []

    def launch_facts(self) -> dict[str, str]:
        hidden = self.task.settings.hidden_fields
        shown = [name for name in self.task.field_names if name not in hidden]
        facts = {"Fields that participants see": shown, "Hidden fields": hidden}
        return {heading: ", ".join(names) for heading, names in facts.items() if names}

    def provenance(self) -> list[str]:
        return [f"The items are from {self.task.settings.source}."] if self.task.stage_sizes else []

    def columns(self) -> dict[str, str]:
        is_shuffled = any(stage.shuffles_options for stage in self.study.stages.of_type(Trials))
        order = {
            "option_order": "If the options were shuffled, their letters in the item, in the order shown."
        }
        return {
            "prediction": "The class that the model predicted.",
            "model_confidence": "The model's confidence, from 0 to 1, whether or not it was shown.",
            "truth": "The true class.",
        } | (order if is_shuffled else {})

    def item_row(self, item: CaseItem) -> dict[str, Any]:
        case = item.data
        prediction = self.task.meant_prediction(case)
        return {"prediction": prediction, "model_confidence": case.confidence, "truth": case.truth}

    def export_row(self, trial: CaseTrial) -> dict[str, Any]:
        order = "".join(LETTERS[place] for place in trial.shown.option_order or ())
        return self.item_row(trial.item) | {"option_order": order}

    def simulate(self, trials: Sequence[CaseTrial], seed: int, careful: bool) -> list[Answer]:
        """The habits are made up, to exercise the report. They are no finding."""
        if not careful:
            return [{} for _ in trials]
        rng = random.Random(f"habits/{seed}")
        answers = self.simulate_task(trials, rng)
        mood = rng.gauss(0, 0.1)
        moods = {key: rng.gauss(mood, 0.07) for key in self.study.condition_labels}
        for trial, answer in zip(trials, answers, strict=True):
            for question in trial.screen.questions:
                if isinstance(question, Scale):
                    share = rng.gauss(
                        0.45 + moods[trial.screen.condition.key] + self.lift(trial.screen), 0.15
                    )
                    point = round(min(1, max(0, share)) * (question.points - 1))
                    answer[question.name] = int(question.keyed(question.first + point))
                elif isinstance(question, ItemHighlight):
                    answer[question.name] = self._simulated_marks(trial, question, rng)
                elif isinstance(question, Probability) and question.name not in answer:
                    marking = marking_of(trial.screen.questions, answer, trial.item.data, None)
                    # People are too sure, and an explanation helps them to tell the two outcomes apart.
                    gap = (0.1 + self.lift(trial.screen) / 2) * (1 if question.has_happened(marking) else -1)
                    answer[question.name] = round(100 * min(1, max(0, rng.gauss(0.6 + mood + gap, 0.15))))
        return answers

    def _simulated_marks(self, trial: CaseTrial, question: ItemHighlight, rng: random.Random) -> list[str]:
        """Mark about a quarter of the words: those that the first attribution favours, or else long ones."""
        words, known = question.words, self.task.word_scores(trial.item)
        lengths = [end - start for start, end in words.values()]
        sizes = next((known[name] for name in question.compared_with if name in known), lengths)
        appeal = {
            place: size / (max(sizes) or 1) + rng.gauss(0, 0.25)
            for place, size in zip(words, sizes, strict=True)
        }
        marked = sorted(appeal, key=appeal.__getitem__)[-max(1, round(len(words) * rng.uniform(0.1, 0.4))) :]
        return [place for place in words if place in marked]

    def lift(self, screen: Screen) -> float:
        """Return what a simulated participant adds to any rating on a screen, as a share of its scale."""
        return 0.2 * screen.shows_explanation

    def simulate_task(self, trials: Sequence[CaseTrial], rng: random.Random) -> list[Answer]:
        """Return a careful participant's answers to the questions that ask for the truth or prediction."""
        asked = ((trial.item.data, filter(is_judged, trial.screen.questions)) for trial in trials)
        return [{each.name: answer_with_chance(each, case, 0.7, rng) for each in own} for case, own in asked]

    def describe(self) -> str:
        task = self.task
        shown = task.outline_for(self.study.stages.main_task.items)
        first = shown[0].data
        kinds = {str: f"{language_name(self.study.text_language)} text", list: "record", Picture: "picture"}
        kind = counted(len(shown), kinds.get(type(first.input), "case"))
        kind += f" of {counted(len(first.parts), 'part')}" if len(first.parts) > 1 else ""
        sentences = [self.procedure, f"The task's items were {kind} from {task.settings.source}."]
        public = (task.public_data(item) for item in task.outline if task.has_classes(item))
        classes = sorted({str(data[part]) for data in public for part in Classes._fields if data.get(part)})
        if classes and (self.study.stages.class_questions or not task.has_open_answers):
            sentences.append(
                f"The classes were {listed(f'“{class_name(self.study, name)}”' for name in classes)}."
            )
        if self.study.stages.has_typed_answers:
            sentences.append(
                "A typed answer counted as right if it matched the truth or one of its listed spellings, "
                "whatever its letter case and spaces."
            )
        return " ".join(filter(None, [*sentences, describe_accuracy(task, shown, "was")]))

    def notes(self) -> list[str]:
        if not self.study.simulated:
            return [self.describe()]
        habits = f"The simulated participants' habits are made up, and vary between them. {self.habits}"
        return [self.describe(), habits]


def is_judged(question: Question) -> bool:
    """Say whether each answer to a question is either right or wrong."""
    return isinstance(question, Choice | FreeText) and bool(question.asks_for)


def answer_with_chance(question: Question, case: Content, chance: float, rng: random.Random) -> Value:
    """Return the right answer with this chance, and otherwise any other."""
    right = question.right_answer_in(case)
    offered = getattr(question, "values", None) or [
        *filter(None, [case.truth, case.prediction]),
        "A wrong answer",
    ]
    others = [value for value in offered if value != right]
    return right if right is not None and rng.random() < chance else rng.choice(others)


def ask_by_typing(study: Study, *, typed: bool) -> None:
    """Make each question with a right answer an open one, or else a choice."""

    def changed(question: Question) -> Question:
        if not is_judged(question) or isinstance(question, FreeText) == typed:
            return question
        same = question.model_dump(include={"name", "column", "text", "optional", "asks_for"})
        return FreeText(**same) if typed else Choice(**same, options=placeholder_options())

    with translation.override(study.language if is_shipped(study.language) else "en"):
        trap_texts = {each: parts.trap_text(typed=each) for each in (True, False)}
    for stage in study.stages.of_type(Trials):
        if stage.traps and is_judged(stage.trap_question) and stage.traps.text == trap_texts[not typed]:
            stage.traps.text = trap_texts[typed]
        stage.first_questions = list(map(changed, stage.first_questions))
        stage.questions = list(map(changed, stage.questions))


def _unanswerable(question: Question, cases: Mapping[str, Content]) -> list[str]:
    problems = []
    for name, case in cases.items():
        right = getattr(case, str(asks_for(question)))
        if right is None:
            continue
        if isinstance(question, Choice) and not case.options and right not in question.captions:
            problems.append(f"The question “{question.name}” has no option for “{right}”.")
        elif isinstance(question, FreeText) and case.options:
            problems.append(
                f"The item “{name}” has options, so “{question.name}” must be a choice, and not typed."
            )
        elif (
            isinstance(question, NumericQuestion)
            and is_quantity(right)
            and not question.minimum <= question.as_answer(right) <= question.maximum
        ):
            problems.append(
                f"The question “{question.name}” takes numbers {question.span}, but the truth of "
                f"“{name}” is {right}. Widen it under Design."
            )
        if problems:
            break
    return problems


def _map_fault(item: CaseItem) -> str | None:
    maps = [
        piece for each in item.explanations.values() for piece in pieces_of(each) if isinstance(piece, Map)
    ]
    try:
        for scores in maps:
            greys_of(scores)
    except ValueError as error:
        return str(error)
    return None
