import random
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from django.template.loader import render_to_string
from django.utils.translation import get_language
from django.utils.translation import gettext as _

from explainee.design.classes import Classes
from explainee.design.conditions import Condition, Source
from explainee.design.displays import Reasons
from explainee.design.explanations import Justification
from explainee.design.questions import Answer, BaseQuestion, Choice, Option, Question, Scale
from explainee.display.bidi import direction_of
from explainee.display.tokens import font_class
from explainee.errors import InputError
from explainee.wording import counted
from paradigms import references
from paradigms.cases.stimulus import Facts
from paradigms.decision import methods, sample
from paradigms.decision.dashboard import accuracy_so_far
from paradigms.decision.data import EXPLANATION, CaseData, DecisionSettings, ShownCase
from paradigms.decision.forms import CasesForm
from paradigms.decision.simulation import simulated_answers
from paradigms.weights import strongest, weights_html
from studies.paradigm import Paradigm, Planned, TrialView, TypedItem, trap_text

if TYPE_CHECKING:
    from explainee.display.figure import Block

Case = TypedItem[CaseData]
DecisionTrial = TrialView[CaseData, ShownCase]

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
    return Condition(key=key, label=label, source=Source(explanation=EXPLANATION), display=display)


class Decision(Paradigm[DecisionSettings, CaseData, ShownCase]):
    name = "decision"
    settings_type = DecisionSettings
    data_type = CaseData
    shown_type = ShownCase
    presets = (
        Condition(key="prediction", label="Prediction only"),
        _with_reasons("graphic", "Graphic", text=False, weights=True),
        _with_reasons("text", "Text", text=True, weights=False),
        _with_reasons("both", "Text and graphic", text=True, weights=True),
    )
    displays = (None, Reasons)
    item_noun = "case"
    public_setting_names = ("act_on", "on_outcome", "wrong_percent", "fingerprint")
    neutral_sources = {"data_set": "the researcher's data set"}
    shipped_sources = (sample.NAME,)
    balanced_classes = ("truth",)
    references = (references.BIRAN,)
    required_questions = questions()
    placeholder_help = (
        "{outcome} stands for the class on which acting is right. {on_outcome} is that class in the "
        "prediction's own words, as in “that the price will rise” or “on a rise”."
    )
    stylesheets = ("annotation/cases.css", "justification/justification.css")
    material_form = CasesForm

    def use_sample_material(self, count: int | None = None) -> None:
        sample.use_sample(self.study, count)

    def item_text(self, item: Case) -> str:
        texts = (each.text for each in item.explanations.values() if isinstance(each, Justification))
        return " ".join([item.data.statement, *texts])

    def check(self, items: Sequence[Case]) -> None:
        if items and self.settings.act_on is None:
            raise InputError("The settings must name, as act_on, the class on which acting is right.")

    def classes(self, item: Case) -> Classes:
        return Classes(item.data.outcome, item.data.prediction)

    def answers_from_material(self, item: Case, question: BaseQuestion) -> list[str | None]:
        if question.name != "decision":
            return []
        return ["act" if each == self.settings.act_on else "pass" for each in self.classes(item)]

    def launch_problems(self) -> list[str]:
        classes = [self.classes(item) for item in self.outline]
        if not any(self.settings.act_on in each for each in classes):
            return [
                f"Acting is right on “{self.settings.act_on}”, but no case has that class or that "
                "prediction. Draw other cases under Material."
            ]
        return []

    def warnings(self) -> list[str]:
        contrary = sum(
            case.return_if_acted < 0 if case.outcome == self.settings.act_on else case.return_if_acted > 0
            for case in (item.data for item in self.outline)
        )
        if not contrary:
            return []
        return [
            f"In {contrary:,} of {counted(len(self.outline), 'case')} the return contradicts the class: "
            f"acting on “{self.settings.act_on}” loses, or acting on another class gains. Right answers "
            "would rank low and miss the bonus. Under Material, choose the class on which acting gains."
        ]

    def show(self, trial: Planned[CaseData], rng: random.Random) -> ShownCase:
        condition = trial.screen.condition
        shown = ShownCase(condition=condition.key, statement=trial.item.data.statement)
        reasons, display = trial.item.explanation_in(condition), condition.display
        if isinstance(display, Reasons):
            shown.text = getattr(reasons, "text", None) if display.text else None
            shown.bars = (
                strongest(getattr(reasons, "weights", []), display.top_k) if display.weights else None
            )
        return shown

    def build(self, planned: Sequence[Planned[CaseData]], rng: random.Random) -> list[ShownCase]:
        trials = super().build(planned, rng)
        for trial, shown in zip(planned, trials, strict=True):
            if shown.expected is not None:
                # The prediction is the one line that is read in every condition and changes every time.
                shown.statement = trap_text(trial.screen.stage, shown.expected)
        return trials

    def stimulus(self, trial: DecisionTrial) -> str:
        context = {
            "record": Facts(trial.item.data.record).html("record", self.study.text_language),
            "shown": trial.shown,
            "graphic": weights_html(self.study, trial.shown.bars or []),
            "language": self.study.text_language,
            "direction": direction_of(trial.shown.statement, self.study.text_language),
            "font": font_class(getattr(trial.screen.condition.display, "font_size", None)),
        }
        return render_to_string("paradigms/decision_trial.html", context)

    def fixed_placeholders(self) -> dict[str, str]:
        outcome = f"“{str(self.settings.act_on).replace('_', ' ')}”"
        return {"outcome": outcome, "on_outcome": self.settings.on_outcome or f"on {outcome}"}

    def questions_html(self, trial: DecisionTrial) -> str:
        """A trap's questions stay as they are, since its text is in the stimulus."""
        placeholders = self.fixed_placeholders()
        questions = "".join(question.html(placeholders) for question in trial.screen.questions)
        return f'<div class="decision-questions">{questions}</div>'

    def figure_blocks(self, trial: DecisionTrial) -> "list[Block]":
        shown = trial.shown
        return [
            block
            for block in (Facts(trial.item.data.record).text, shown.statement, shown.text, shown.bars)
            if block
        ]

    def columns(self) -> dict[str, str]:
        return COLUMNS

    def item_row(self, item: Case) -> dict[str, Any]:
        case = item.data
        return {
            "prediction": case.prediction,
            "outcome": case.outcome,
            "advised_to_act": int(case.prediction == self.settings.act_on),
            "should_act": int(case.outcome == self.settings.act_on),
            "return_if_acted": case.return_if_acted,
        }

    def simulate(self, trials: Sequence[DecisionTrial], seed: int, careful: bool) -> list[Answer]:
        cases = [(trial.item.data, trial.shown) for trial in trials]
        return simulated_answers(cases, self.settings.act_on, seed, careful=careful)

    def describe(self) -> str:
        return methods.describe(self)

    def provenance(self) -> list[str]:
        is_drawn = methods.is_as_drawn(self)
        return [f"The cases are from the data set “{self.settings.data_set}”."] if is_drawn else []

    def dashboard(self) -> str:
        cases = self.study.items.values_list("pk", "data").iterator()
        should_act = {pk: case["outcome"] == self.settings.act_on for pk, case in cases}
        return accuracy_so_far(self.study, should_act)
