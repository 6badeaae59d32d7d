import random
from collections.abc import Mapping, Sequence
from typing import Any

from django.template.loader import render_to_string
from pydantic import BaseModel, ConfigDict, Field, ValidationError

from annotation.questions import choice_group, chosen, fill
from explainee.design import Slot
from explainee.errors import InputError
from explainee.files.documents import first_problem
from explainee.narrative.classifiers.linear import Number
from explainee.narrative.decisions import CONDITIONS
from explainee.narrative.graphic import effect_bars
from justification.decision.dashboard import accuracy_so_far
from justification.decision.material_form import DecisionMaterialForm
from justification.decision.simulation import simulated_answers
from justification.services.sample import use_sample
from studies.kinds import Json, TaskKind, Wording
from studies.models import Item, Study

SCALE = range(1, 6)


class CaseData(BaseModel):
    """What an item must hold. An imported study file may hold anything."""

    model_config = ConfigDict(extra="forbid")

    statement: str = Field(min_length=1, max_length=1_000)
    text: str = Field(max_length=20_000)
    bars: list[tuple[str, Number]] = Field(max_length=50)
    prediction: str
    outcome: str = Field(min_length=1)
    return_if_acted: Number


class Decision(TaskKind):
    name = "decision"
    conditions = CONDITIONS
    wording = {
        "decision": Wording("Decision question", "{outcome} stands for the class on which acting is right."),
        "act": Wording("Answer that acts", "Such as Buy."),
        "pass": Wording("Answer that does not act", "Such as Avoid."),
        "helped": Wording("Question on help"),
        "yes": Wording("Answer if it helped"),
        "no": Wording("Answer if it did not"),
        "satisfaction": Wording("Question on satisfaction"),
        "lowest": Wording("Label of satisfaction 1"),
        "highest": Wording("Label of satisfaction 5"),
        "trap": Wording("Trap", "Shown in place of the prediction. It names a satisfaction.", ["{answer}"]),
    }
    material_form = DecisionMaterialForm
    item_noun = "cases"
    main_answer = "satisfaction"
    columns = {
        "prediction": "The class that the model predicted.",
        "outcome": "The true class.",
        "advised_to_act": "1 if the model predicted the class on which acting is right, else 0.",
        "should_act": "1 if the true class is the one on which acting is right, else 0.",
        "acted": "1 if the participant chose to act, else 0.",
        "return_if_acted": "What acting on this case returns. Not acting returns 0.",
        "helped": "1 if the participant said that the information helped, else 0.",
        "satisfaction": "Satisfaction with the information, from 1 to 5.",
    }
    stylesheets = ("justification/justification.css",)
    report_job = "decision-report"

    def check_material(self, study: Study, items: Sequence[Json]) -> None:
        if not isinstance(study.settings.get("act_on"), str):
            raise InputError("The settings must name, as act_on, the class on which acting is right.")
        for number, item in enumerate(items, start=1):
            try:
                # Lax validation would take "1" for a number, and the item is stored as it came.
                if CaseData(**item).model_dump(mode="json") != item:
                    raise InputError(f"Case {number}: its numbers must be written without quotes.")
            except ValidationError as error:
                raise InputError(f"Case {number}: {first_problem(error)}") from error

    def build(
        self, study: Study, items: Sequence[Item], slots: Sequence[Slot], chance: random.Random
    ) -> list[Json]:
        trials = []
        for slot in slots:
            case = items[slot.item].data
            shown = {"condition": slot.condition, "statement": case["statement"]}
            if slot.condition in ("text", "both"):
                shown["text"] = case["text"]
            if slot.condition in ("graphic", "both"):
                shown["bars"] = case["bars"]
            if slot.is_trap:
                # The prediction is the one line that is read in every condition and changes every time.
                shown["expected"] = SCALE[int(chance.random() * len(SCALE))]
                shown["statement"] = study.wording["trap"].replace("{answer}", str(shown["expected"]))
            trials.append(shown)
        return trials

    def render(self, study: Study, shown: Json) -> str:
        words = study.wording
        ends = {SCALE[0]: words["lowest"], SCALE[-1]: words["highest"]}
        outcome = f"“{study.settings['act_on'].replace('_', ' ')}”"
        options: dict[str, list[tuple[object, str]]] = {
            "decision": [("act", words["act"]), ("pass", words["pass"])],
            "helped": [("yes", words["yes"]), ("no", words["no"])],
            "satisfaction": [(point, ends.get(point, "")) for point in SCALE],
        }
        questions = "".join(
            choice_group(name, fill(words[name], outcome=outcome), options[name]) for name in options
        )
        graphic = effect_bars(shown.get("bars", ()), study.language)
        return render_to_string(
            "justification/trial.html", {"shown": shown, "graphic": graphic, "questions": questions}
        )

    def clean_answer(self, shown: Json, answer: Mapping[str, Any]) -> Json:
        return {
            "decision": chosen(answer, "decision", ["act", "pass"]),
            "helped": chosen(answer, "helped", ["yes", "no"]),
            "satisfaction": chosen(answer, "satisfaction", SCALE),
        }

    def export_row(self, study: Study, item: Json, shown: Json, answer: Json) -> Json:
        return {
            "prediction": item["prediction"],
            "outcome": item["outcome"],
            "advised_to_act": int(item["prediction"] == study.settings["act_on"]),
            "should_act": int(item["outcome"] == study.settings["act_on"]),
            "acted": int(answer["decision"] == "act"),
            "return_if_acted": item["return_if_acted"],
            "helped": int(answer["helped"] == "yes"),
            "satisfaction": answer["satisfaction"],
        }

    def simulate(
        self, study: Study, trials: Sequence[tuple[Json, Json]], seed: int, careful: bool
    ) -> list[Json]:
        return simulated_answers(trials, study.settings["act_on"], seed, careful=careful)

    def describe(self, study: Study) -> str:
        share = study.settings.get("wrong_percent")
        drawn = (
            "at random"
            if share is None
            else f"at random so that the model's advice was wrong in about {share}%"
        )
        return (
            f"Participants saw a classifier's predictions for {study.items.count()} anonymised cases, "
            f"drawn {drawn}. Depending on the condition, a prediction stood alone or came with a bar chart "
            "of its key features' effects, a generated justification (after Biran and McKeown, 2017), or "
            "both. For each case they decided whether to act, which was right if the true class was "
            f"“{study.settings.get('act_on')}”, said whether the information helped, and rated their "
            "satisfaction with it from 1 to 5."
        )

    def dashboard(self, study: Study) -> str:
        return accuracy_so_far(study)

    def use_sample_material(self, study: Study, count: int | None = None) -> None:
        use_sample(study, count)
