import random
from collections.abc import Mapping, Sequence
from typing import Any

from django.template.loader import render_to_string
from django.utils.translation import gettext as _

from explainee.design import Slot
from explainee.design.conditions import Condition, Reasons, Source
from explainee.design.explanations import Justification
from explainee.design.questions import Answer, Choice, Option, Scale
from explainee.errors import InputError
from explainee.files import Source as File
from explainee.narrative.graphic import effect_bars
from explainee.progress import Progress
from explainee.report import Analysis
from paradigms.decision import sample
from paradigms.decision.dashboard import accuracy_so_far
from paradigms.decision.data import EXPLANATION, CaseData, DecisionSettings, ShownCase
from paradigms.decision.forms import CasesForm
from paradigms.decision.simulation import simulated_answers
from studies.paradigm import Paradigm, TypedItem

Case = TypedItem[CaseData]

QUESTIONS = (
    Choice(
        name="decision",
        column="acted",
        text="Would you bet that the true outcome is {outcome}?",
        options=[Option(value="act", label="Bet", code=1), Option(value="pass", label="Pass", code=0)],
    ),
    Choice(
        name="helped",
        column="helped",
        text="Did the information help you to decide?",
        options=[Option(value="yes", label="Yes", code=1), Option(value="no", label="No", code=0)],
    ),
    Scale(
        name="satisfaction",
        column="satisfaction",
        text="How satisfied are you with the information?",
        points=5,
        lowest="Not at all",
        highest="Very",
    ),
)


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
    item_noun = "case"
    required_questions = QUESTIONS
    placeholder_help = "{outcome} stands for the class on which acting is right."
    columns = {
        "prediction": "The class that the model predicted.",
        "outcome": "The true class.",
        "advised_to_act": "1 if the model predicted the class on which acting is right, else 0.",
        "should_act": "1 if the true class is the one on which acting is right, else 0.",
        "acted": "",  # Only its place: the question gives the entry.
        "return_if_acted": "What acting on this case returns. Not acting returns 0.",
    }
    stylesheets = ("justification/justification.css",)
    material_form = CasesForm
    analysis_job = "decision-report"

    def use_sample_material(self, count: int | None = None) -> None:
        sample.use_sample(self.study, count)

    def item_text(self, item: Case) -> str:
        texts = (each.text for each in item.explanations.values() if isinstance(each, Justification))
        return " ".join([item.data.statement, *texts])

    def check(self) -> None:
        if self.items and self.settings.act_on is None:
            raise InputError("The settings must name, as act_on, the class on which acting is right.")

    def show(self, item: Case, condition: Condition, rng: random.Random) -> ShownCase:
        shown = ShownCase(condition=condition.key, statement=item.data.statement)
        reasons, display = item.explanation_in(condition), condition.display
        if isinstance(reasons, Justification) and isinstance(display, Reasons):
            shown.text = reasons.text if display.text else None
            shown.bars = reasons.weights if display.weights else None
        return shown

    def build(self, slots: Sequence[Slot], rng: random.Random) -> list[ShownCase]:
        trials = super().build(slots, rng)
        for shown in trials:
            if shown.expected is not None:
                # The prediction is the one line that is read in every condition and changes every time.
                shown.statement = self.trap_text(shown)
        return trials

    def stimulus(self, condition: Condition, shown: ShownCase) -> str:
        headings = _("Factor"), _("Against the prediction"), _("For the prediction")
        context = {"shown": shown, "graphic": effect_bars(shown.bars or (), headings), "study": self.study}
        return render_to_string("paradigms/decision_trial.html", context)

    def render(self, condition: Condition, shown: ShownCase) -> str:
        """A trap's questions stay as they are, since its text is in the stimulus."""
        placeholders = {"outcome": f"“{str(self.settings.act_on).replace('_', ' ')}”"}
        questions = "".join(question.html(placeholders) for question in self.study.stages.trials.questions)
        return f'{self.stimulus(condition, shown)}<div class="decision-questions">{questions}</div>'

    def export_row(self, item: Case, shown: ShownCase) -> dict[str, Any]:
        return {
            "prediction": item.data.prediction,
            "outcome": item.data.outcome,
            "advised_to_act": int(item.data.prediction == self.settings.act_on),
            "should_act": int(item.data.outcome == self.settings.act_on),
            "return_if_acted": item.data.return_if_acted,
        }

    def simulate(
        self, trials: Sequence[tuple[Case, Condition, ShownCase]], seed: int, careful: bool
    ) -> list[Answer]:
        cases = [(item.data, shown) for item, _condition, shown in trials]
        return simulated_answers(cases, self.settings.act_on, seed, careful=careful)

    def describe(self) -> str:
        drawn = "at random"
        if self.settings.wrong_percent is not None:
            drawn += f" so that the model's advice was wrong in about {self.settings.wrong_percent}%"
        return (
            f"Participants saw a classifier's predictions for {len(self.items)} anonymised cases, "
            f"drawn {drawn}. Depending on the condition, a prediction stood alone or came with a bar chart "
            "of its key features' effects, a generated justification (after Biran and McKeown, 2017), or "
            "both. For each case they decided whether to act, which was right if the true class was "
            f"“{self.settings.act_on}”, said whether the information helped, and rated their "
            "satisfaction with it from 1 to 5."
        )

    def provenance(self) -> list[str]:
        return (
            [f"The cases are from the data set “{self.settings.data_set}”."] if self.settings.data_set else []
        )

    def dashboard(self) -> str:
        should_act = {item.pk: item.data.outcome == self.settings.act_on for item in self.items}
        return accuracy_so_far(self.study, should_act)

    def analyse(self, ratings: File, options: Mapping[str, Any], progress: Progress) -> Analysis:
        from explainee.decisions import analyse_decisions

        study = self.study
        unexplained = next((condition.key for condition in study.conditions if not condition.source), None)
        return analyse_decisions(
            ratings, study.condition_labels, baseline=unexplained, title=study.title, notes=[self.describe()]
        )
