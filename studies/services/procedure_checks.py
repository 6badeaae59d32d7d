"""What can be wrong with a study whose conditions differ in their procedure, items or stages."""

import re
from itertools import combinations, takewhile

from explainee.design import Role
from explainee.design.itinerary import Itinerary
from explainee.design.stages import Debrief, Instructions, Trials, questions_of
from explainee.wording import listed
from studies.models import Study
from studies.task import Task

NAMES_A_MODEL = re.compile(r"\b(?i:model[lo]?[se]?|modèles?)\b|\b(AI|KI|IA)\b|模型|نموذج")


def preview_problems(task: Task) -> list[str]:
    """Return what keeps some participants from taking the study."""
    study, problems = task.study, []
    for way in study.itineraries:
        if not way.pages or way.pages[0] not in _opening_pages(study):
            problems.append(
                f"The participants of {_labels(way)} get no instructions before they start. Under Design, "
                "show the first instructions to everyone, or add some for them right after those."
            )
    for stage in study.stages.of_type(Trials) if task.has_item_sets else []:
        for condition in study.conditions:
            is_empty = condition.item_set and not task.keys_in(stage.items, condition)
            is_unknown = condition.item_set and not task.item_set_in(stage.items, condition)
            if (is_empty and stage.role != "practice") or (is_unknown and stage is study.stages.main_task):
                problems.append(
                    f"The condition “{condition.label}” shows the {task.item_noun}s whose "
                    f"{condition.item_set}, and “{stage.name}” has none. Change its item set under Design, "
                    "or add some under Material."
                )
        for group in study.groups:
            firsts = [share.conditions[0] for share in task.shares_in(stage, group)]
            for one, other in combinations(firsts, 2):
                if set(task.keys_in(stage.items, one)) & set(task.keys_in(stage.items, other)):
                    problems.append(
                        f"The item sets of “{one.label}” and “{other.label}” overlap, so a participant "
                        f"would see some {task.item_noun}s twice. Give them separate sets, or the same one."
                    )
    return list(dict.fromkeys(problems))


def _opening_pages(study: Study) -> list[int]:
    """Return the instructions that follow the consent and any screening, with no other stage between."""
    first = study.stages.root.index(study.stages.of_type(Instructions)[0])
    later = range(first, len(study.stages.root))
    return list(takewhile(lambda index: isinstance(study.stages[index], Instructions), later))


def launch_problems(task: Task) -> list[str]:
    study, problems = task.study, []
    for part in (*study.stages, *study.stages.questions):
        audience = getattr(part, "shown_to", None)
        if isinstance(audience, list) and (unknown := set(audience) - set(study.condition_labels)):
            problems.append(
                f"A stage or a question is only for the condition “{min(unknown)}”, which the study does not "
                "have. Choose who gets it under Design."
            )
    for condition in study.conditions:
        if condition.most_seconds and condition.most_seconds <= study.min_median_seconds:
            problems.append(
                f"“{condition.label}” allows {condition.most_seconds} s, so all of its participants would be "
                "excluded as too fast. Lower the least median time under Settings."
            )
        if not any(stage.asked_in(Role.TASK, condition) for stage in study.stages.tasks):
            problems.append(f"No question of the task is asked in “{condition.label}”. Add one under Design.")
    return list(dict.fromkeys(problems))


def warnings(task: Task) -> list[str]:
    study, found = task.study, []
    without = [way for way in study.itineraries if not any(each.has_a_model for each in way.conditions)]
    for way in without[:1]:
        if places := [
            place for place, text in _texts_before_the_debrief(study, way) if NAMES_A_MODEL.search(text)
        ]:
            found.append(
                f"The participants of {_labels(way)} have no model, but would read of one in "
                f"{listed(dict.fromkeys(places))}. Reword that, or show it only to people with a model."
            )
    is_mixed = any(stage.interleaved for stage in study.stages.tasks)
    if is_mixed and any(isinstance(getattr(stage, "shown_to", None), list) for stage in study.stages):
        found += [
            "The conditions are mixed, so a condition's own instructions or check come before its first "
            "trial."
        ] * any(len(group) > 1 for group in study.groups)
    return found


def _texts_before_the_debrief(study: Study, way: Itinerary) -> list[tuple[str, str]]:
    """Return what a group reads, each text with the name of its place."""
    texts = [("the title", study.participant_title)]
    for index, stage in enumerate(study.stages):
        if isinstance(stage, Debrief) or not way.has(index):
            continue
        texts.append((f"the {stage.type}", getattr(stage, "text", "")))
        questions = questions_of(stage)
        if isinstance(stage, Trials):
            roles = (Role.FIRST_ANSWER, Role.TASK, Role.BLOCK)
            questions = [
                each for role in roles for met in way.conditions for each in stage.asked_in(role, met)
            ]
        texts += [(f"the question “{each.name}”", each.text) for each in questions]
    return texts


def _labels(way: Itinerary) -> str:
    return listed(f"“{condition.label}”" for condition in way.conditions)
