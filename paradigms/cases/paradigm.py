"""What forward simulation, advice and preference have in common."""

import random
from abc import abstractmethod
from collections import Counter
from collections.abc import Sequence
from html import escape
from typing import TYPE_CHECKING, Any, ClassVar

from explainee.design import explanations
from explainee.design.classes import Classes, accuracy, likely_synonyms
from explainee.design.conditions import Condition
from explainee.design.displays import Bars, Heatmap, Highlights, Image, Reasons
from explainee.design.questions import Answer, Choice, Scale
from explainee.design.stages import EXAMPLE_ITEMS, Trials, questions_of
from explainee.errors import InputError
from explainee.items.case import Case
from explainee.items.samples import SAMPLE_SOURCE
from explainee.wording import counted, listed
from paradigms.cases import giveaways, stimulus
from paradigms.cases.data import CaseContent, CasesSettings, ShownCaseContent
from paradigms.cases.stimulus import CaseItem
from paradigms.items_form import ItemsForm, use_samples
from studies.paradigm import Paradigm, TrialView
from studies.phrases import language_name
from studies.services.class_names import class_name, labels_of_classes

if TYPE_CHECKING:
    from explainee.display.figure import Block

CaseTrial = TrialView[CaseContent, ShownCaseContent]
UNDER_CLASSES = "under Material, “Classes and fields”"


class CasesParadigm(Paradigm[CasesSettings, CaseContent, ShownCaseContent]):
    settings_type = CasesSettings
    data_type = CaseContent
    shown_type = ShownCaseContent
    displays: ClassVar[Sequence[type | None]] = (None, Heatmap, Bars, Highlights, Reasons, Image)
    item_noun = "item"
    hides_the_model = True
    stylesheets = ("justification/justification.css", "annotation/cases.css")
    material_form = ItemsForm
    public_setting_names = ("distinct_classes", "shown_fields")
    neutral_sources = {"source": "the researcher's file"}
    shipped_sources = (SAMPLE_SOURCE,)
    task: ClassVar[str]
    """What participants did, in a sentence."""
    habits: ClassVar[str]
    """What its simulated participants are made to do."""

    def use_sample_material(self, count: int | None = None) -> None:
        use_samples(self.study, count)

    def item_text(self, item: CaseItem) -> str:
        return stimulus.input_text(self.study, item)

    def content_of(
        self, cases: Sequence[Case]
    ) -> list[tuple[CaseContent, dict[str, explanations.Explanation]]]:
        contents, renamed = [], self.settings.class_names
        for case in cases:
            content = case.input if isinstance(case.input, str) else list(case.input.items())
            truth, prediction = (name and renamed.get(name, name) for name in (case.truth, case.prediction))
            data = CaseContent(input=content, prediction=prediction, confidence=case.confidence, truth=truth)
            contents.append((data, dict(case.explanations)))
        return contents

    def check(self, items: Sequence[CaseItem]) -> None:
        for item in items:
            for name, explanation in item.explanations.items():
                lacks_tokens = isinstance(explanation, explanations.TokenScores) and not explanation.tokens
                if lacks_tokens or isinstance(explanation, explanations.RandomScores):
                    raise InputError(
                        f"The explanation {name!r} of the item {item.name!r} needs tokens and scores."
                    )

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
        if conditions:
            needed.add("prediction")
        if any(condition.shows_confidence for condition in conditions):
            needed.add("confidence")
        return needed | {"truth"} if stage.shows_truth else needed

    def problems(self) -> list[str]:
        problems = []
        for stage in self.study.stages.of_type(Trials):
            items = self.outline_for(stage.items)
            for part in sorted(self.needed_in(stage)):
                if lacking := [item.name for item in items if getattr(item.data, part) is None]:
                    problems.append(
                        f"The stage “{stage.name}” needs each item's {part}, which is missing for "
                        f"{counted(len(lacking), 'item')}, such as “{lacking[0]}”."
                    )
            for question in questions_of(stage):
                answers = {self.right_answer(item, question) for item in items} - {None}
                if strangers := answers - set(getattr(question, "values", ())):
                    problems.append(
                        f"The question “{question.name}” has no option for “{min(map(str, strangers))}”."
                    )
        return list(dict.fromkeys(problems))

    def launch_problems(self) -> list[str]:
        study, problems = self.study, []
        for truth, prediction in self.likely_synonyms[:1]:
            problems.append(
                f"The model predicts “{prediction}”, which is never the true class, and it never predicts "
                f"the true class “{truth}”. If these are one class, the model wrongly counts as mistaken. "
                f"Match the classes {UNDER_CLASSES}, or confirm there that they differ."
            )
        labels = labels_of_classes(study.stages)
        for value in (value for value, names in labels.items() if len(names) > 1):
            named = listed(f"“{name}”" for name in sorted(labels[value]))
            problems.append(f"The questions call one class {named}. Give it one name {UNDER_CLASSES}.")
        for name, count in Counter(class_name(study, value) for value in labels).items():
            if count > 1:
                problems.append(f"Two classes are both called “{name}”. Rename one {UNDER_CLASSES}.")
        for name in self.revealing_fields(self.outline):
            problems.append(f"The field “{name}” gives the answer away. Hide or show it {UNDER_CLASSES}.")
        if empty := [item.name for item in self.outline if not self.item_text(item)]:
            problems.append(f"All fields of the item “{empty[0]}” are hidden. Show one {UNDER_CLASSES}.")
        for stage in study.stages.tasks:
            if stage.shows_truth and any(
                getattr(each, "asks_for", None) == "truth" for each in stage.questions
            ):
                problems.append(
                    f"The task “{stage.name}” shows the true class that it asks for. Hide it under Design."
                )
        return problems

    def warnings(self) -> list[str]:
        if not self.study.stages.class_questions:
            return []
        shown = [stimulus.as_shown(self.study, item.data) for item in self.outline]
        return [
            f"The field “{name}” is shown, and its value alone tells the true or the predicted class of "
            f"every item. You can hide it {UNDER_CLASSES}."
            for name in dict.fromkeys(giveaways.revealing_fields(shown) + giveaways.separating_fields(shown))
        ]

    def launch_facts(self) -> dict[str, str]:
        hidden = self.settings.hidden_fields
        shown = [name for name in self.field_names if name not in hidden]
        facts = {"Fields that participants see": shown, "Hidden fields": hidden}
        return {heading: ", ".join(names) for heading, names in facts.items() if names}

    def provenance(self) -> list[str]:
        return [f"The items are from {self.settings.source}."] if self.stage_sizes else []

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
        facts = stimulus.facts_of(study, trial.item, trial.screen).html("case-facts", study.language)
        if stimulus.repeats_the_input(trial.item, blocks):
            return f'<div class="case">{explanation}{facts}</div>'
        heading = f"<h2>{escape(study.words['explanation'])}</h2>" if blocks else ""
        return (
            f'<div class="case">{stimulus.input_html(study, trial.item)}{facts}{heading}{explanation}</div>'
        )

    def figure_blocks(self, trial: CaseTrial) -> "list[Block]":
        blocks = self.blocks_of(trial, trial.screen.condition)
        drawn: list[Block] = [
            bytes(self.study.pictures.get(name=each.file).content)
            if isinstance(each, explanations.Picture)
            else each
            for each in blocks
        ]
        facts = stimulus.facts_of(self.study, trial.item, trial.screen).text
        if stimulus.repeats_the_input(trial.item, blocks):
            return [*drawn, facts] if facts else drawn
        return [f"{stimulus.input_text(self.study, trial.item)}\n{facts}".strip(), *drawn]

    def columns(self) -> dict[str, str]:
        return {
            "prediction": "The class that the model predicted.",
            "model_confidence": "The model's confidence, from 0 to 1, whether or not it was shown.",
            "truth": "The true class.",
        }

    def item_row(self, item: CaseItem) -> dict[str, Any]:
        case = item.data
        return {"prediction": case.prediction, "model_confidence": case.confidence, "truth": case.truth}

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
                    # An explanation lifts any rating by a fifth of its scale.
                    lift = 0.2 * trial.screen.shows_explanation
                    share = rng.gauss(0.45 + moods[trial.screen.condition.key] + lift, 0.15)
                    point = round(min(1, max(0, share)) * (question.points - 1))
                    answer[question.name] = int(question.keyed(question.first + point))
        return answers

    @abstractmethod
    def simulate_task(self, trials: Sequence[CaseTrial], rng: random.Random) -> list[Answer]:
        """A careful participant's answers to the questions that the analysis reads."""

    def describe(self) -> str:
        shown = self.outline_for(self.study.stages.main_task.items)
        kind = (
            f"{language_name(self.study.text_language)} text"
            if isinstance(shown[0].data.input, str)
            else "record"
        )
        text = f"{self.task} The task's items were {counted(len(shown), kind)} from {self.settings.source}."
        public = map(self.public_data, self.outline)
        if classes := sorted(
            {data.get(part) for data in public for part in Classes._fields} - {None}, key=str
        ):
            text += (
                f" The classes were {listed(f'“{class_name(self.study, str(name))}”' for name in classes)}."
            )
        right, judged = accuracy(map(self.classes, shown))
        if judged:
            text += f" The model was right on {right} of {judged}."
        return text

    def notes(self) -> list[str]:
        if not self.study.simulated:
            return [self.describe()]
        habits = f"The simulated participants' habits are made up, and vary between them. {self.habits}"
        return [self.describe(), habits]


def answer_with_chance(question: Choice, right: str | None, chance: float, rng: random.Random) -> str:
    """The right answer with this chance, and otherwise any other."""
    others = [option.value for option in question.options if option.value != right]
    return right if right is not None and rng.random() < chance else rng.choice(others)
