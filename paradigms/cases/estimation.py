"""Estimation: how close do people come to a number, with a model's estimate and its explanation?"""

import math
import random
import statistics
from collections.abc import Sequence
from typing import Any

from django.utils.translation import gettext as _

from explainee.analysis.measure import Measure
from explainee.design.conditions import WITH_A_MODEL
from explainee.design.questions import LARGEST_NUMBER, Answer, Number, NumericQuestion, Probability, Question
from explainee.design.stages import Debrief, Instructions, Screening, Stage, Stages, Traps, Trials
from explainee.errors import InputError
from explainee.items import samples
from explainee.items.values import is_quantity
from paradigms import parts, references
from paradigms.cases.advice import FINAL, FIRST, Advised
from paradigms.cases.task import CaseItem, CaseTrial, answers_of
from studies.registry import register
from studies.services import consent
from studies.services.items import UNEXPLAINED

# From here on, nobody estimates to a fraction.
LEAST_WHOLE_TRUTH = 100


def _estimate(name: str, text: str) -> Number:
    return Number(name=name, column=name, text=text, asks_for="truth")


def _trials(name: str, **fields: Any) -> Trials:
    first = _estimate(FIRST, _("What is your estimate?"))
    final = _estimate(FINAL, _("What is your final estimate?"))
    return Trials(name=name, items=name, first_questions=[first], questions=[final], **fields)


@register
class Estimation(Advised):
    name = kind = "estimation"
    question = "How far do people follow my model's numbers, and does it help them?"
    summary = "People estimate a number or a probability, see your model's, and estimate again."
    reads_quantities = True
    sample = samples.FLATS
    required_questions = (_estimate(FINAL, ""),)
    answer_types = (NumericQuestion,)
    references = (references.POURSABZI,)
    procedure = (
        "In an estimation task (as in Poursabzi-Sangdeh et al., 2021), participants estimated each item's "
        "true value."
    )
    habits = (
        "Alone they miss by about half the standard deviation of the true values. They move 35% of the way "
        "to the model's estimate, and 60% if it is explained."
    )

    @classmethod
    def design(cls) -> dict[str, Any]:
        introduction = parts.paragraphs(
            _("## What you will do"),
            _(
                "You will estimate a number for each of a series of cases. You first give your own "
                "estimate. Then you see what a computer model predicts, perhaps with an explanation, and "
                "give your final estimate."
            ),
            _("**The model is sometimes wrong.** You are free to keep your answer or to change it."),
            parts.reading_reminder(),
        )
        main_task = parts.paragraphs(
            _("## The main task"), _("From here on, you are not told the right answers.")
        )
        task = _("You will estimate a number for each of a series of cases.")
        stages: list[Stage] = [
            consent.standard(task, names_a_model=False),
            Screening(),
            Instructions(text=introduction, example=True, shown_to=WITH_A_MODEL),
            parts.instructions_without_a_model(task),
            _trials("practice", role="practice", feedback=True),
            Instructions(text=main_task),
            _trials("test", traps=Traps(question=FIRST, text=parts.trap_text(typed=True))),
            parts.demographics(),
            Debrief(
                text=parts.debrief(
                    _("We study whether explanations help people to tell good advice from bad.")
                )
            ),
        ]
        return {
            "title": _("Making estimates"),
            "places": 48,
            "conditions": [UNEXPLAINED],
            "stages": Stages(stages),
        }

    def check(self, items: Sequence[CaseItem]) -> None:
        super().check(items)
        for item in items:
            if unfit := [text for text in answers_of(item) if not is_quantity(text)]:
                raise InputError(
                    f"The item “{item.name}” has “{unfit[0][:60]}” where a number is needed. Mend the file, "
                    "or use the template advice."
                )

    @property
    def _truths(self) -> list[float]:
        return [float(item.data.truth) for item in self.task.outline if item.data.truth]

    def fit_questions(self) -> None:
        """Ask for a probability where the truth is 0 or 1, and otherwise for a number in a generous range."""
        truths = self._truths
        values = [float(text) for item in self.task.outline for text in answers_of(item)]
        if not truths:
            return
        is_probability = set(truths) <= {0, 1} and all(0 <= each <= 1 for each in values)
        most = min(LARGEST_NUMBER, _rounded_up(2 * max(map(abs, values))))
        scale: dict[str, Any] = {
            "minimum": -most if min(values) < 0 else 0.0,
            "maximum": most,
            "tolerance": _rounded_up(statistics.pstdev(truths) or most / 10),
            "whole": min(map(abs, truths)) >= LEAST_WHOLE_TRUTH and all(each.is_integer() for each in truths),
        }

        def fitted(question: Question) -> Question:
            if not (isinstance(question, NumericQuestion) and question.asks_for):
                return question
            same = question.model_dump(include={"name", "column", "text", "optional", "asks_for"})
            if is_probability:
                return Probability(**same, event="the truth is a class", true_class="1")
            return Number(**same, **scale, unit=getattr(question, "unit", ""))

        for stage in self.study.stages.of_type(Trials):
            stage.first_questions = list(map(fitted, stage.first_questions))
            stage.questions = list(map(fitted, stage.questions))

    def launch_facts(self) -> dict[str, str]:
        question, task = self.study.stages.quantity_question, self.task
        facts = {"Answers": question.answers_described} if question else {}
        cases = [item.data for item in task.outline if item.data.truth and item.data.prediction]
        if errors := [abs(float(str(case.prediction)) - float(str(case.truth))) for case in cases]:
            facts["True values"] = f"From {min(self._truths):,.12g} to {max(self._truths):,.12g}"
            facts["The model's mean absolute error"] = f"{float(f'{statistics.fmean(errors):.3g}'):,.12g}"
        return facts | super().launch_facts()

    def columns(self) -> dict[str, str]:
        return super().columns() | {"prediction": "The model's estimate.", "truth": "The true value."}

    def item_row(self, item: CaseItem) -> dict[str, Any]:
        numbers = {part: getattr(item.data, part) for part in ("prediction", "truth")}
        return super().item_row(item) | {part: text and float(text) for part, text in numbers.items()}

    def span_of(self, measure: Measure) -> float:
        is_in_own_units = measure.key in ("absolute_error", "deviation")
        return max(self._truths) - min(self._truths) if is_in_own_units and self._truths else measure.span

    def simulate_task(self, trials: Sequence[CaseTrial], rng: random.Random) -> list[Answer]:
        miss = statistics.pstdev(self._truths) * rng.lognormvariate(-0.5, 0.2)
        trust = {key: rng.gauss(0, 0.12) for key in self.study.condition_labels}
        opinions: dict[str, float] = {}
        answers: list[Answer] = []
        for trial in trials:
            case, screen, answer = trial.item.data, trial.screen, {}
            for question in screen.questions:
                if not (isinstance(question, NumericQuestion) and question.asks_for and case.truth):
                    continue
                estimate = opinions.setdefault(trial.item.name, rng.gauss(float(case.truth), miss))
                if screen.shows_prediction and case.prediction:
                    weight = rng.gauss(
                        (0.6 if screen.shows_explanation else 0.35) + trust[screen.condition.key], 0.15
                    )
                    estimate += min(1, max(0, weight)) * (float(case.prediction) - estimate)
                value = min(question.maximum, max(question.minimum, question.as_answer(f"{estimate:.3g}")))
                answer[question.name] = round(value) if getattr(question, "whole", True) else value
            answers.append(dict(answer))
        return answers


def _rounded_up(value: float) -> float:
    """Return the next number with one significant digit, so that a range gives no item's value away."""
    step = 10.0 ** math.floor(math.log10(value or 1))
    return float(f"{max(1, math.ceil(value / step)) * step:.2g}")
