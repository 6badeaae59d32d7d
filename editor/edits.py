"""Changes to a design, which is plain JSON here. `drafts.change_design` checks what comes of them."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from copy import deepcopy
from typing import Any

from django.utils import translation

from explainee.design.conditions import EVERYONE
from explainee.design.stages import PAGES, TEST_ITEMS
from explainee.errors import InputError
from explainee.files import Source
from explainee.items.questionnaire import read_questionnaire
from paradigms import parts
from studies.phrases import is_shipped
from studies.services.items import free_key

Json = dict[str, Any]
WITH_BUTTONS = ("scale", "choice")


def at(parts: list[Json], index: int) -> Json:
    if not 0 <= index < len(parts):
        raise InputError(
            "That part of the design is no longer there. Reload the page to see the present design."
        )
    return parts[index]


def questions_at(design: Json, stage: int, page: str) -> list[Json]:
    if page not in PAGES or page not in at(design["stages"], stage):
        raise InputError(
            "That part of the design is no longer there. Reload the page to see the present design."
        )
    return design["stages"][stage][page]


def all_questions(design: Json) -> Iterator[Json]:
    for stage in design["stages"]:
        for page in PAGES:
            yield from stage.get(page, [])


def _names_in(design: Json) -> list[str]:
    return [question[part] for question in all_questions(design) for part in ("name", "column")]


def free_name(design: Json, wanted: str) -> str:
    return free_key(wanted, _names_in(design), "question").replace("-", "_")


def move(parts: list[Json], index: int, step: int) -> None:
    at(parts, index + step)
    parts[index + step], parts[index] = at(parts, index), parts[index + step]


def repoint_traps(design: Json) -> None:
    """After questions have changed, a trap asks about one on its screen, if possible one with buttons."""
    for stage in design["stages"]:
        if traps := stage.get("traps"):
            asked = stage["first_questions"] or stage["questions"]
            asked = sorted(asked, key=lambda question: question["type"] not in WITH_BUTTONS)
            usable = [
                question["name"]
                for question in asked
                if question["type"] not in ("checkboxes", "highlight")
                and question.get("shown_to", EVERYONE) == EVERYONE
            ]
            if usable and traps["question"] not in usable:
                traps["question"] = usable[0]


def follow_renamed_question(design: Json, before: Json, after: Json) -> None:
    """A plan whose primary outcome is this question stays with it."""
    plan = design["plan"]
    if plan and plan["outcome"] == before.get("column"):
        plan["outcome"] = after["column"]


def follow_conditions(design: Json, successors: Mapping[str, Sequence[str]]) -> None:
    """Give what was only for some conditions to those that take their place, which may be none."""
    for part in (*design["stages"], *all_questions(design)):
        if isinstance(keys := part.get("shown_to"), list):
            part["shown_to"] = list(dict.fromkeys(new for key in keys for new in successors.get(key, [key])))


def first_task(design: Json) -> int:
    return min(index for index, stage in enumerate(design["stages"]) if stage.get("role") == "task")


def main_task(design: Json) -> int:
    return max(index for index, stage in enumerate(design["stages"]) if stage.get("role") == "task")


def _blank_question(design: Json, name: str, **more: Any) -> Json:
    name = free_name(design, name)
    options = [{"value": "Yes", "label": "Yes"}, {"value": "No", "label": "No"}]
    return {
        "type": "choice",
        "name": name,
        "column": name,
        "text": "[[your question]]",
        "options": options,
        **more,
    }


def _like_the_task(design: Json, role: str) -> Json:
    stage = deepcopy(design["stages"][first_task(design) if role == "practice" else main_task(design)])
    name = free_key(role, (each.get("name", "") for each in design["stages"]))
    stage |= {
        "name": name,
        "role": role,
        "items": role,
        "traps": None,
        "block_questions": [],
        "per_participant": None,
    }
    if role == "learning":
        hidden = {"first_questions": [], "questions": [], "feedback": False}
        return stage | hidden | {"shows_prediction": True, "shows_explanation": True}
    if role == "calibration":
        return stage | {"items": TEST_ITEMS}
    has_right_answer = any(question.get("asks_for") for question in stage["questions"])
    return stage | {"items": TEST_ITEMS} if role == "task" else stage | {"feedback": has_right_answer}


def _demographics(design: Json) -> Json:
    with translation.override(design["language"] if is_shipped(design["language"]) else "en"):
        return parts.demographics().model_dump(mode="json")


NEW_STAGES: dict[str, tuple[str, Callable[[Json], Json]]] = {
    "instructions": (
        "Instructions",
        lambda design: {"type": "instructions", "text": "[[your instructions]]"},
    ),
    "check": (
        "Comprehension check",
        lambda design: {"type": "check", "questions": [_blank_question(design, "check", right_answer="Yes")]},
    ),
    "practice": ("Practice", lambda design: _like_the_task(design, "practice")),
    "learning": ("Learning", lambda design: _like_the_task(design, "learning")),
    "calibration": ("Calibration", lambda design: _like_the_task(design, "calibration")),
    "task": ("Another task", lambda design: _like_the_task(design, "task")),
    "questionnaire": (
        "Questionnaire",
        lambda design: {"type": "questionnaire", "questions": [_blank_question(design, "question")]},
    ),
    "demographics": ("Demographics", _demographics),
}


def add_stage(design: Json, kind: str) -> int:
    """Where such a stage usually stands. Returns its index."""
    if kind not in NEW_STAGES:
        raise InputError("Choose the kind of stage to add.")
    stages = design["stages"]
    index = main_task(design)
    if kind in ("task", "questionnaire", "demographics"):
        index = index + 1 if kind == "task" else len(stages) - 1
    elif kind == "practice":
        index = first_task(design)
    elif kind in ("check", "calibration"):
        index = next(index for index, stage in enumerate(stages) if stage["type"] == "trials")
    stages.insert(index, NEW_STAGES[kind][1](design))
    return index


def add_questions(design: Json, table: Source, place: str, heading: str = "") -> None:
    """Ask a table's questions before the debrief, after each block, or as a comprehension check."""
    questions = [each.model_dump(mode="json") for each in read_questionnaire(table, _names_in(design))]
    stages = design["stages"]
    if place == "block":
        stages[main_task(design)]["block_questions"] += questions
    elif place == "check":
        stages[add_stage(design, "check")]["questions"] = questions
    else:
        stages.insert(len(stages) - 1, {"type": "questionnaire", "heading": heading, "questions": questions})
