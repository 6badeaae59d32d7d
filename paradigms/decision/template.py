"""The study of Biran and McKeown (2017): advice on whether to act, where acting has a payoff."""

from collections.abc import Sequence
from typing import Any, cast

from django.utils.translation import get_language
from django.utils.translation import gettext as _

from explainee.design.conditions import Condition, Source
from explainee.design.displays import Reasons
from explainee.design.questions import Answer, Choice, Option, Question, Scale, Value
from explainee.design.stages import Debrief, Instructions, Screening, Stages, Traps, Trials
from explainee.errors import InputError
from explainee.wording import counted
from paradigms import references
from paradigms.cases.task import CaseItem, CaseTask, CaseTrial
from paradigms.decision import material, sample
from paradigms.decision.dashboard import accuracy_so_far
from paradigms.decision.data import EXPLANATION, DecisionSettings
from paradigms.decision.forms import CasesForm
from paradigms.decision.simulation import simulated_answers
from paradigms.parts import paragraphs
from studies.registry import register
from studies.services import consent
from studies.template import Template

COLUMNS = {
    "prediction": "The class that the model predicted.",
    "outcome": "The true class.",
    "advised_to_act": "1 if the model predicted the class on which acting is right, else 0.",
    "should_act": "1 if the true class is the one on which acting is right, else 0.",
    "acted": "",  # Only its place: the question gives the entry.
    "return_if_acted": "What acting on this case returns. Not acting returns 0.",
}


def questions() -> list[Question]:
    """Return the paper's three questions, in the active language."""
    # The prediction's own words are English, so other languages name the class.
    is_english = (get_language() or "en").startswith("en")
    return [
        Choice(
            name="decision",
            column="acted",
            text="Would you bet {on_outcome}?" if is_english else _("Would you bet on {outcome}?"),
            options=[
                Option(value="act", label=_("Bet"), code=1),
                Option(value="pass", label=_("Pass"), code=0),
            ],
        ),
        Choice(
            name="helped",
            column="helped",
            text=_("Did the information help you to decide?"),
            options=[Option(value="yes", label=_("Yes"), code=1), Option(value="no", label=_("No"), code=0)],
        ),
        Scale(
            name="satisfaction",
            column="satisfaction",
            text=_("How satisfied are you with the information?"),
            points=5,
            lowest=_("Not at all"),
            highest=_("Very"),
        ),
    ]


def _with_reasons(key: str, label: str, *, text: bool, weights: bool) -> Condition:
    display = Reasons(text=text, weights=weights)
    return Condition(
        key=key, label=label, source=Source(explanation=EXPLANATION), display=display, markdown=False
    )


@register
class Decision(Template[CaseTask]):
    name = kind = "decision"
    question = "Do justifications in words lead to better decisions than a chart?"
    summary = (
        "People decide on a classifier's predictions: alone, with a graphic, with a text, or with both. "
        "Explainee trains the classifier on your table, and writes the texts."
    )
    task_type = CaseTask
    settings_type = DecisionSettings
    presets = (
        Condition(key="prediction", label="Prediction only", markdown=False),
        _with_reasons("graphic", "Graphic", text=False, weights=True),
        _with_reasons("text", "Text", text=True, weights=False),
        _with_reasons("both", "Text and graphic", text=True, weights=True),
    )
    displays = (None, Reasons)
    item_noun = "case"
    balanced_classes = ("truth",)
    references = (references.BIRAN,)
    required_questions = questions()
    placeholder_help = (
        "{outcome} stands for the class on which acting is right. {on_outcome} is that class in the "
        "prediction's own words, as in “that the price will rise” or “on a rise”."
    )
    material_form = CasesForm

    @classmethod
    def design(cls) -> dict[str, Any]:
        task = _(
            "You will read a computer model's predictions and make a decision on each. It takes about 12 "
            "minutes."
        )
        instructions = paragraphs(
            _(
                "You will see a series of cases. Each comes with its facts and a computer model's "
                "prediction. **The model is sometimes wrong.** Some predictions come with the model's "
                "reasons, in words or as a chart. In a chart, a bar to the right speaks for the prediction "
                "and a bar to the left speaks against it."
            ),
            _(
                "For each case, decide whether to bet on the outcome that the question names. You gain if "
                "you bet and it is the true outcome, and you lose if it is not. If you pass, you neither "
                "gain nor lose. No real money is at stake: try to gain as much as you can."
            ),
            _("Then tell us whether the information helped you, and how satisfied you are with it."),
        )
        debrief = paragraphs(
            _(
                "Thank you. We are comparing four ways of showing a prediction: on its own, with a chart, "
                "with a short text, and with both. We want to learn which one best helps people to follow a "
                "model when it is right and to overrule it when it is wrong."
            ),
            _(
                "The texts were written by a program, and nothing that you saw is advice. A few screens only "
                "checked that you were reading."
            ),
        )
        trap = _(
            "To show that you are reading, answer {answer} to the last question, and the others as you like."
        )
        trials = Trials(questions=questions(), traps=Traps(question="satisfaction", text=trap))
        return {
            "title": _("Deciding with a model's predictions"),
            "places": 48,
            "conditions": list(cls.presets),
            "stages": Stages(
                [
                    consent.standard(task),
                    Screening(),
                    Instructions(text=instructions),
                    trials,
                    Debrief(text=debrief),
                ]
            ),
            "min_median_seconds": 2.0,
            # To be equally satisfied throughout is an opinion, not carelessness.
            "max_same_answer_percent": 100,
        }

    @property
    def settings(self) -> DecisionSettings:
        return cast(DecisionSettings, self.task.settings)

    def use_sample_material(self, count: int | None = None) -> None:
        sample.use_sample(self.study, count)

    @classmethod
    def example_table(cls) -> list[dict[str, object]]:
        from paradigms.decision import sample

        return sample.patients().to_dict("records")

    def check(self, items: Sequence[CaseItem]) -> None:
        if items and self.settings.act_on is None:
            raise InputError("The settings must name, as act_on, the class on which acting is right.")
        for item in items:
            for part in ("statement", "prediction", "truth", "return_if_acted"):
                if getattr(item.data, part) is None:
                    raise InputError(
                        f"The case “{item.name}” has no {part}. A decision study takes no file of items: it "
                        "draws its cases from a justified data set, under Material."
                    )

    def answers_from_material(self, trial: CaseTrial, question: Question) -> list[Value | None]:
        if question.name != "decision":
            return []
        return ["act" if each == self.settings.act_on else "pass" for each in self.task.classes(trial.item)]

    def launch_problems(self) -> list[str]:
        classes = [self.task.classes(item) for item in self.task.outline]
        if not any(self.settings.act_on in each for each in classes):
            return [
                f"Acting is right on “{self.settings.act_on}”, but no case has that class or that "
                "prediction. Draw other cases under Material."
            ]
        return []

    def warnings(self) -> list[str]:
        contrary = sum(
            (case.return_if_acted or 0) * (1 if case.truth == self.settings.act_on else -1) < 0
            for case in (item.data for item in self.task.outline)
        )
        if not contrary:
            return []
        return [
            f"In {contrary:,} of {counted(len(self.task.outline), 'case')} the return contradicts the class: "
            f"acting on “{self.settings.act_on}” loses, or acting on another class gains. Right answers "
            "would rank low and miss the bonus. Under Material, choose the class on which acting gains."
        ]

    def fixed_placeholders(self) -> dict[str, str]:
        outcome = f"“{str(self.settings.act_on).replace('_', ' ')}”"
        return {"outcome": outcome, "on_outcome": self.settings.on_outcome or f"on {outcome}"}

    def columns(self) -> dict[str, str]:
        return COLUMNS

    def item_row(self, item: CaseItem) -> dict[str, Any]:
        case = item.data
        return {
            "prediction": case.prediction,
            "outcome": case.truth,
            "advised_to_act": int(case.prediction == self.settings.act_on),
            "should_act": int(case.truth == self.settings.act_on),
            "return_if_acted": case.return_if_acted,
        }

    def simulate(self, trials: Sequence[CaseTrial], seed: int, careful: bool) -> list[Answer]:
        return simulated_answers(trials, self.settings.act_on, seed, careful=careful)

    @property
    def is_as_drawn(self) -> bool:
        """Whether the cases are still those that were drawn from a data set. A file can be edited."""
        texts = (
            (str(item.data.statement), getattr(item.explanations.get(EXPLANATION), "text", ""))
            for item in self.task.outline
        )
        return self.settings.fingerprint == material.fingerprint(texts)

    def describe(self) -> str:
        settings, cases = self.settings, self.task.outline_for(self.study.stages.main_task.items)
        sentences = [f"Participants saw a classifier's predictions for {counted(len(cases), 'case')}."]
        if all(case.data.input for case in cases):
            sentences.append("Every condition showed the case's values, without a name or id.")
        if self.is_as_drawn:
            drawn = "The cases were drawn at random"
            if settings.wrong_percent is not None:
                drawn += f" so that the model's advice was wrong in about {settings.wrong_percent}%"
            sentences += [f"{drawn}.", "The justifications were generated after Biran and McKeown (2017)."]
        acting = f"which was right if the true class was “{settings.act_on}”"
        return " ".join([*sentences, f"Each time they decided whether to act, {acting}."])

    def provenance(self) -> list[str]:
        return [f"The cases are from the data set “{self.settings.data_set}”."] if self.is_as_drawn else []

    def dashboard(self) -> str:
        cases = self.study.items.values_list("pk", "data").iterator()
        should_act = {pk: case["truth"] == self.settings.act_on for pk, case in cases}
        return accuracy_so_far(self.study, should_act)
