"""What the studies of cases check, export, simulate and say of themselves."""

import random
from abc import abstractmethod
from collections import Counter
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, ClassVar

from explainee.design import explanations
from explainee.design.classes import Classes, accuracy
from explainee.design.displays import Bars, Heatmap, Highlights, Image, Reasons
from explainee.design.questions import Answer, Choice, Scale
from explainee.design.stages import Trials, questions_of
from explainee.errors import InputError
from explainee.wording import counted, listed
from paradigms.cases import giveaways, stimulus
from paradigms.cases.data import CasesSettings
from paradigms.cases.stimulus import CaseItem
from paradigms.cases.task import CaseTask, CaseTrial
from paradigms.items_form import ItemsForm, use_samples
from studies.forms import MaterialForm
from studies.phrases import language_name
from studies.services.class_names import class_name, labels_of_classes
from studies.task import Settings, Task
from studies.template import Template

if TYPE_CHECKING:
    pass

UNDER_CLASSES = "under Material, “Classes and fields”"


class CaseTemplate(Template[CaseTask]):
    task_type: ClassVar[type[Task]] = CaseTask
    settings_type: ClassVar[type[Settings]] = CasesSettings
    displays: ClassVar[Sequence[type | None]] = (None, Heatmap, Bars, Highlights, Reasons, Image)
    hides_the_model = True
    material_form: ClassVar[type[MaterialForm]] = ItemsForm
    procedure: ClassVar[str]
    """What participants did, in a sentence."""
    habits: ClassVar[str]
    """What its simulated participants are made to do."""
    analysed: ClassVar[Sequence[str]] = ()
    """What the report reads of each item of a task, whether or not it is shown."""

    def use_sample_material(self, count: int | None = None) -> None:
        use_samples(self.study, count)

    def check(self, items: Sequence[CaseItem]) -> None:
        for item in items:
            for name, explanation in item.explanations.items():
                lacks_tokens = isinstance(explanation, explanations.TokenScores) and not explanation.tokens
                if lacks_tokens or isinstance(explanation, explanations.RandomScores):
                    raise InputError(
                        f"The explanation {name!r} of the item {item.name!r} needs tokens and scores."
                    )

    def problems(self) -> list[str]:
        problems = []
        for stage in self.study.stages.of_type(Trials):
            items = self.task.outline_for(stage.items)
            for part in sorted(self.task.needed_in(stage)):
                if lacking := [item.name for item in items if getattr(item.data, part) is None]:
                    problems.append(
                        f"The stage “{stage.name}” needs each item's {part}, which is missing for "
                        f"{counted(len(lacking), 'item')}, such as “{lacking[0]}”."
                    )
            for question in questions_of(stage):
                answers = {self.task.right_answer(item, question) for item in items} - {None}
                if strangers := answers - set(getattr(question, "values", ())):
                    problems.append(
                        f"The question “{question.name}” has no option for “{min(map(str, strangers))}”."
                    )
        return list(dict.fromkeys(problems))

    def launch_problems(self) -> list[str]:
        study, problems = self.study, []
        for truth, prediction in self.task.likely_synonyms[:1]:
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
        for name in self.task.revealing_fields(self.task.outline):
            problems.append(f"The field “{name}” gives the answer away. Hide or show it {UNDER_CLASSES}.")
        if empty := [item.name for item in self.task.outline if not self.task.item_text(item)]:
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
        shown = [stimulus.as_shown(self.study, item.data) for item in self.task.outline]
        return [
            f"The field “{name}” is shown, and its value alone tells the true or the predicted class of "
            f"every item. You can hide it {UNDER_CLASSES}."
            for name in dict.fromkeys(giveaways.revealing_fields(shown) + giveaways.separating_fields(shown))
        ]

    def launch_facts(self) -> dict[str, str]:
        hidden = self.task.settings.hidden_fields
        shown = [name for name in self.task.field_names if name not in hidden]
        facts = {"Fields that participants see": shown, "Hidden fields": hidden}
        return {heading: ", ".join(names) for heading, names in facts.items() if names}

    def provenance(self) -> list[str]:
        return [f"The items are from {self.task.settings.source}."] if self.task.stage_sizes else []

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
        shown = self.task.outline_for(self.study.stages.main_task.items)
        kind = (
            f"{language_name(self.study.text_language)} text"
            if isinstance(shown[0].data.input, str)
            else "record"
        )
        source = self.task.settings.source
        text = f"{self.procedure} The task's items were {counted(len(shown), kind)} from {source}."
        public = map(self.task.public_data, self.task.outline)
        if classes := sorted(
            {data.get(part) for data in public for part in Classes._fields} - {None}, key=str
        ):
            text += (
                f" The classes were {listed(f'“{class_name(self.study, str(name))}”' for name in classes)}."
            )
        right, judged = accuracy(map(self.task.classes, shown))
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
