"""Forward simulation: do explanations help people to guess what a model will say?"""

import random
from collections.abc import Sequence
from typing import Any

from django.utils.translation import gettext as _

from explainee.design.questions import Answer
from explainee.design.stages import Debrief, Instructions, Screening, Stage, Stages, Trials
from paradigms import parts, references
from paradigms.cases.task import CaseTrial
from paradigms.cases.template import CaseTemplate, answer_with_chance, is_judged
from studies.registry import register
from studies.services import consent
from studies.services.items import UNEXPLAINED


@register
class ForwardSimulation(CaseTemplate):
    name = kind = "forward-simulation"
    question = "Which explanation helps people foresee what my model will say?"
    summary = "People learn from your model's outputs, and guess new ones."
    required_questions = (parts.class_question("guess", "", "prediction"),)
    balanced_classes = ("prediction",)
    references = (references.HASE,)
    procedure = (
        "In a forward simulation (Hase and Bansal, 2020), participants guessed what a model would predict."
    )
    habits = "They guess correctly in about 60% of cases, and in 80% once they have seen explanations."

    @classmethod
    def design(cls) -> dict[str, Any]:
        introduction = parts.paragraphs(
            _("## What you will do"),
            _(
                "A computer model sorts cases into classes, and it is sometimes wrong. You will first see "
                "some cases with the model's predictions. Then you will guess what it predicts for new "
                "cases. **Guess what the model says, not what you think is true.**"
            ),
            _("There are two rounds. The first begins with the examples: take your time over them."),
            parts.reading_reminder(),
        )
        now_guess = parts.paragraphs(
            _("## Now guess"), _("For each new case, choose what you think the model predicts.")
        )
        second_round = parts.paragraphs(
            _("## Second round"),
            _(
                "You will see the same examples again. They may now come with an explanation of the "
                "prediction."
            ),
        )
        stages: list[Stage] = [
            consent.standard(_("You will see a computer model's predictions, and guess further ones.")),
            Screening(),
            Instructions(text=introduction),
            _learning("first-learning", explained=False),
            Instructions(text=now_guess),
            _test("before", traps=1),
            Instructions(text=second_round),
            _learning("second-learning", explained=True),
            Instructions(text=now_guess),
            _test("after", traps=2),
            parts.demographics(),
            Debrief(
                text=parts.debrief(
                    _("We study whether explanations help people to foresee what a model will do.")
                )
            ),
        ]
        return {
            "title": _("Can you guess what the model says?"),
            "places": 120,
            "conditions": [UNEXPLAINED],
            "within_subjects": False,
            "stages": Stages(stages),
        }

    def problems(self) -> list[str]:
        if any(stage.shows_prediction for stage in self.study.stages.tasks):
            return [
                *super().problems(),
                "A test shows the prediction that it asks for. Hide it under Design.",
            ]
        return super().problems()

    def warnings(self) -> list[str]:
        learns = any(stage.role == "learning" for stage in self.study.stages.of_type(Trials))
        if learns and len(self.study.orders[0]) > 1:
            return [
                "What someone learns in one condition helps them in the next. Compare between subjects.",
                *super().warnings(),
            ]
        return super().warnings()

    def launch_problems(self) -> list[str]:
        problems, stages = super().launch_problems(), self.study.stages.of_type(Trials)
        for index, test in enumerate(stages):
            for earlier in stages[:index] if test.role == "task" else []:
                if earlier.items == test.items and (earlier.shows_prediction or earlier.feedback):
                    problems.append(
                        f"The stage “{earlier.name}” shows the very predictions that “{test.name}” asks for. "
                        "Give it other items under Design."
                    )
        learnt, tested = (
            {self.task.classes(item).prediction for item in self.task.outline if item.stage in marks} - {None}
            for marks in (
                {each.items for each in stages if each.role == role} for role in ("learning", "task")
            )
        )
        if learnt and not learnt & tested:
            problems.append(
                "No prediction of the tests comes up among the items for learning, so nobody can learn it. "
                "Mark other items for learning, or mark none and let Explainee split them."
            )
        return problems

    def simulate_task(self, trials: Sequence[CaseTrial], rng: random.Random) -> list[Answer]:
        skill = rng.gauss(0.6, 0.05)
        own_gains = {key: rng.gauss(0, 0.08) for key in self.study.condition_labels}
        stage_before = self.study.stages.test_before
        explained: set[str] = set()
        answers: list[Answer] = []
        for trial in trials:
            screen = trial.screen
            if screen.shows_explanation:
                explained.add(screen.condition.key)
            chance = skill + 0.2 * (screen.condition.key in explained)
            if screen.stage.name != stage_before:
                chance += own_gains[screen.condition.key]
            guesses = filter(is_judged, screen.questions)
            answers.append(
                {each.name: answer_with_chance(each, trial.item.data, chance, rng) for each in guesses}
            )
        return answers

    def analysis_details(self) -> dict[str, Any]:
        return {"stage_before": self.study.stages.test_before}


def _learning(name: str, *, explained: bool) -> Trials:
    return Trials(name=name, role="learning", items="learning", shows_explanation=explained)


def _test(name: str, traps: int) -> Trials:
    guess = parts.class_question("guess", _("What will the model predict?"), "prediction")
    return Trials(
        name=name,
        shows_prediction=False,
        shows_explanation=False,
        questions=[guess],
        traps=parts.traps("guess", traps),
    )
