"""What is wrong with a draft, and what deserves a second look."""

import re
from itertools import product, starmap

from django.conf import settings
from django.urls import reverse

from explainee.design.classes import Classes
from explainee.design.part import require_different
from explainee.design.questions import Highlight, Probability, Question, asks_for
from explainee.design.stages import EXAMPLE_ITEMS, Check, Instructions, Questionnaire, Trials, questions_of
from explainee.display.languages import runs_from_the_right
from explainee.errors import InputError
from explainee.wording import counted, listed
from studies import phrases
from studies.limits import MAX_SCREENS
from studies.markdown import pictures_named_in
from studies.models import Lab, Study
from studies.registry import task_of
from studies.services import columns, consent, plans, procedure_checks, registration
from studies.services.class_names import class_name, describe_items
from studies.task import Task

NO_LAB = "The consent text has blanks for who runs the study, how to reach them and what becomes of the data."


def require_well_formed(task: Task) -> None:
    """Raise `InputError` for what the task could not store, show or export. A draft may be incomplete."""
    study = task.study
    task.settings  # noqa: B018
    _check_conditions(task)
    _check_stages(task)
    _check_columns(task)
    plans.check_plan(task)
    for name, text in study.phrases.items():
        if name not in phrases.PHRASES:
            raise InputError(f"phrases: there is none called {name!r}.")
        for placeholder in re.findall(r"\{\w+\}", phrases.PHRASES[name]):
            if placeholder not in text:
                raise InputError(f"phrases: {name} must contain {placeholder}.")


def _check_conditions(task: Task) -> None:
    study = task.study
    for condition in study.conditions:
        shows_as_usual = condition.shows_prediction and not condition.shows_confidence
        shows_as_usual &= condition.advice == "at once"
        display = type(condition.display) if condition.display else None
        if display not in task.template.displays or not (task.template.hides_the_model or shows_as_usual):
            raise InputError(f"conditions: a {task.study.kind} study cannot show {condition.key!r}.")
    if not task.template.calibrates and (
        study.stages.calibrations or any(c.is_personal for c in study.conditions)
    ):
        raise InputError(f"A {task.study.kind} study has no calibration and no personal correction.")
    if study.between_factor not in ("", *study.factors):
        raise InputError(f"between_factor: the conditions have no factor {study.between_factor!r}.")


def _check_stages(task: Task) -> None:
    def shape(question: Question) -> object:
        always = question.name, question.column, question.optional, question.shown_to
        if target := asks_for(question):
            is_usable = isinstance(question, task.template.answer_types)
            return *always, target, is_usable
        codes = {value: question.exported(value) for value in getattr(question, "values", ())}
        return *always, codes

    for stage in task.study.stages:
        about_an_item = [*stage.first_questions, *stage.questions] if isinstance(stage, Trials) else []
        for question in questions_of(stage):
            has_an_item = task.template.hides_the_model and question in about_an_item
            if isinstance(question, Highlight) and not has_an_item:
                raise InputError(f"stages: {question.name!r} has no text here whose words could be marked.")
            if (asks_for(question) or isinstance(question, Probability)) and not has_an_item:
                raise InputError(
                    f"stages: {question.name!r} cannot ask for an item's truth or prediction here."
                )
    for stage in task.study.stages.of_type(Trials):
        hides = stage.first_questions or not (stage.shows_prediction and stage.shows_explanation)
        if (hides or stage.shows_truth) and not task.template.hides_the_model:
            raise InputError(f"stages: a {task.study.kind} study always shows the same parts of an item.")
        for question in stage.questions:
            if (
                placeholder := task.template.required_placeholders.get(question.name, "")
            ) not in question.text:
                raise InputError(f"stages: the text of {question.name!r} must contain {placeholder}.")
        for question in task.template.required_questions if stage.role in ("task", "calibration") else ():
            if shape(question) not in map(shape, stage.questions):
                raise InputError(
                    f"stages: the task of a {task.study.kind} study must ask everyone {question.name!r}, "
                    "with the answers that it has in the template. Its words can change."
                )


def _check_columns(task: Task) -> None:
    for table in (columns.of_comments, columns.of_participants):
        names = (name.replace("-", "_") for name, entry in table(task) if entry)
        try:
            require_different(names, "columns of an export")
        except ValueError as error:
            raise InputError(f"Rename a question, factor or covariate: {error}.") from error


def preview_problems(task: Task) -> list[str]:
    """Return what keeps anyone from taking the study, even as a preview."""
    try:
        require_well_formed(task)
    except InputError as error:
        return [str(error)]
    if not task.stage_sizes:
        return [f"The study has no {task.item_noun}s yet. Choose them under Material."]
    return (
        _stage_problems(task)
        + procedure_checks.preview_problems(task)
        + _missing_explanations(task)
        + _picture_problems(task)
        + task.template.problems()
    )


def design_problems(task: Task) -> list[str]:
    """Return what keeps anyone from taking the study, or else what keeps it from answering its question."""
    return preview_problems(task) or (
        _too_many_screens(task)
        + _plan_without_items(task)
        + procedure_checks.launch_problems(task)
        + task.template.launch_problems()
    )


def _stage_problems(task: Task) -> list[str]:
    study, noun = task.study, task.item_noun
    problems = []
    for stage in study.stages.of_type(Trials):
        count = task.count_shown_in(stage)
        if not count and stage.role != "practice":
            problems.append(f"No {noun} is marked for the stage “{stage.items}”. Add some under Material.")
        elif count < len(study.orders[0]) and stage.role == "task":
            problems.append(
                f"There are fewer {noun}s than blocks. Add some under Material, or remove a condition."
            )
    return list(dict.fromkeys(problems))


def _too_many_screens(task: Task) -> list[str]:
    stages = task.study.stages
    screens = len(stages.of_type(Questionnaire)) + sum(check.attempts for check in stages.of_type(Check))
    for stage in stages.of_type(Trials):
        if count := task.count_shown_in(stage):
            screens += count * (1 + bool(stage.first_questions) + stage.feedback) + stage.trap_count
            screens += len(task.study.orders[0]) if stage.block_questions else 0
    if screens > MAX_SCREENS:
        return [
            f"A participant would get {screens:,} screens, and the limit is {MAX_SCREENS:,}. Under Design, "
            "give each participant fewer items."
        ]
    return []


def _plan_without_items(task: Task) -> list[str]:
    """The share of wrong advice that is followed, for one, needs an item on which the model is wrong."""
    plan = task.study.plan
    for measure in plans.measures(task) if plan else []:
        is_selective = plan and measure.key == plan.outcome and measure.among
        if is_selective and not any(any(stage.counted) for stage in plans.counted_items(task, measure)):
            return [
                f"The plan's primary outcome is {measure.definition}, and no "
                f"{task.item_noun} of the task counts towards it. Add such {task.item_noun}s under "
                "Material, or change the plan under Design."
            ]
    return []


def explained_stages(study: Study) -> set[str]:
    """The marks of the items that are shown with an explanation."""
    stages = {stage.items for stage in study.stages.of_type(Trials) if stage.shows_explanation}
    has_example = any(stage.example for stage in study.stages.of_type(Instructions))
    return stages | {EXAMPLE_ITEMS} if has_example else stages


def _missing_explanations(task: Task) -> list[str]:
    stages = explained_stages(task.study)
    problems = []
    for condition in task.study.conditions:
        if not (condition.source and condition.display):
            continue
        lacking = [
            item
            for mark in sorted(stages)
            for item in task.in_sets_of([condition], task.outline_for(mark))
            if not condition.display.can_show(item.explanation_in(condition))
        ]
        if lacking:
            others = f", nor do {counted(len(lacking) - 1, 'other')}" if lacking[1:] else ""
            problems.append(
                f"The {task.item_noun} “{lacking[0].name}” has no explanation "
                f"“{condition.source.explanation}” that the condition “{condition.label}” could "
                f"show{others}. Add it under Material, or remove the condition under Design."
            )
    return problems


def missing_pictures(task: Task) -> list[str]:
    study = task.study
    wanted = pictures_named_in(
        f"{study.stages.consent.text}\n\n{study.instructions}\n\n{study.stages.debrief.text}"
    )
    wanted += [name for item in task.outline for name in task.pictures_of(item)]
    return [name for name in dict.fromkeys(wanted) if name not in task.picture_urls]


def _picture_problems(task: Task) -> list[str]:
    if not (missing := missing_pictures(task)):
        return []
    return [f"Upload {counted(len(missing), 'missing picture')} under Design: {', '.join(missing[:5])}."]


def require_previewable(study: Study) -> None:
    if problems := preview_problems(task_of(study)):
        raise InputError(problems[0])


def unfilled_blanks(*texts: str) -> list[str]:
    """A sentence that lists them, if there are any."""
    blanks = dict.fromkeys(consent.BLANK_TO_FILL.findall("\n".join(texts)))
    return (
        [
            f"These blanks are still to be filled in: {'; '.join(blanks)}. They stand in [[double "
            "brackets]] under Settings or Design."
        ]
        if blanks
        else []
    )


def lacks_lab_details(study: Study) -> bool:
    return bool(consent.details_asked_for(consent.whole_text(study)))


def blanks_in_texts(study: Study) -> list[str]:
    """Look for blanks in every text of the design that participants read."""
    texts = [getattr(part, name) for part, name in study.stages.texts() if part is not study.stages.consent]
    # The blanks for the lab's details have a message of their own.
    texts.append(consent.filled(study.stages.consent.text, dict.fromkeys(Lab.DETAILS, "")))
    problems = unfilled_blanks(study.participant_title, *texts, *study.phrases.values())
    if lacks_lab_details(study):
        problems.append(
            f"{NO_LAB} The study's owner enters these once for all studies, at {settings.PANEL_URL}"
            f"{reverse('lab')}. Or type over the blanks under Settings."
        )
    return problems


def stages_without_items(task: Task) -> list[str]:
    """The marks that a stage asks for, and no item has."""
    study = task.study
    wanted = {stage.items for stage in study.stages.of_type(Trials)} | explained_stages(study)
    return sorted(wanted - set(task.stage_sizes))


def launch_warnings(task: Task) -> list[str]:
    """Return what may be meant, but deserves a second look."""
    study, warnings = task.study, []
    noun = task.item_noun
    orders = len(study.orders)
    if study.places % orders:
        fewer = study.places - study.places % orders
        better = f"{fewer} or {fewer + orders}" if fewer else str(orders)
        warnings.append(
            f"{study.places} places do not divide by the {orders} orders of conditions, so the groups will be"
            f" unequal. {better} places would."
        )
    blocks = len(study.orders[0])
    if any(task.count_shown_in(stage) % blocks for stage in study.stages.tasks):
        warnings.append(
            f"The {noun}s do not divide by the {blocks} blocks, which will be unequal. Add or remove a few "
            "under Material, if that matters."
        )
    if 0 < study.stages.trap_count <= study.max_failed_traps:
        warnings.append(
            "Participants may fail every attention check, so these exclude nobody. Allow fewer failures "
            "under Settings."
        )
    skippable = {EXAMPLE_ITEMS} | {
        each.items for each in study.stages.of_type(Trials) if each.role == "practice"
    }
    for stage in stages_without_items(task) if task.stage_sizes else []:
        if stage in skippable:
            warnings.append(
                f"No {noun} is marked for “{stage}”, so that is skipped. You can set some aside under Design."
            )
    untranslated = set(phrases.PHRASES) - set(study.phrases)
    if untranslated and not phrases.is_shipped(study.language):
        warnings.append(
            f"Explainee has no {phrases.language_name(study.language)}, so participants would read "
            f"{counted(len(untranslated), 'phrase')} in English. Translate them under Design."
        )
    roles = [stage.role for stage in study.stages.of_type(Trials)]
    if "practice" in roles[roles.index("task") :] and len(study.stages.tasks) > 1:
        warnings.append(
            "A practice stage comes after the first task, so what it teaches enters any change between "
            "tasks. Move it up under Design."
        )
    could_explain = task.stage_sizes and any(task.template.displays)
    if len(study.conditions) == 1 and not study.conditions[0].source and could_explain:
        warnings.append(
            "No condition shows an explanation, so the report has nothing to compare. Add an explanation "
            "under Material."
        )
    warnings += [f"This departs from the preregistration. {each}" for each in registration.changes(study)]
    return warnings + _class_warnings(task) + procedure_checks.warnings(task) + task.template.warnings()


def _classes_in(task: Task, stage: Trials) -> list[Classes]:
    return [task.classes(item) for item in task.outline_for(stage.items)]


def _class_warnings(task: Task) -> list[str]:
    """Name the classes that a task or learning stage lacks, and a model that is always or never right."""
    warnings = []
    stages = [each for each in task.study.stages.of_type(Trials) if each.role in ("task", "learning")]
    for part in task.template.balanced_classes:
        present = {
            stage.items: {getattr(each, part) for each in _classes_in(task, stage)} - {None}
            for stage in stages
        }
        everywhere = set().union(*present.values())
        kind = "true class" if part == "truth" else "prediction"
        for mark, classes in present.items():
            if classes and (missing := sorted(everywhere - classes)):
                names = listed((f"“{class_name(task.study, each)}”" for each in missing[:5]), "or")
                warnings.append(
                    f"No {task.item_noun} for “{mark}” has the {kind} {names}. You can move or add some "
                    "under Material."
                )
        if len(everywhere) == 1:
            warnings.append(
                f"Every {task.item_noun} has the same {kind}, so one answer is always right. Add others "
                "under Material."
            )
    pairs = product(task.outline_for(task.study.stages.main_task.items), task.study.conditions)
    verdicts = [each for each in starmap(task.is_model_right, pairs) if each is not None]
    right, judged = sum(verdicts), len(verdicts)
    if judged and right in (0, judged) and "truth" in task.template.balanced_classes:
        advice = "wrong" if right else "right"
        warnings.append(
            f"The model is never {advice} in the task, so reliance on {advice} advice is not measured. Add "
            "such items under Material."
        )
    return warnings


def _pool_facts(task: Task, stage: Trials) -> str:
    study, size, count = task.study, task.stage_sizes[stage.items], task.count_shown_in(stage)
    if stage.role == "calibration" or count == size:
        return ""
    if task.has_item_sets:
        sets = (f"{len(task.keys_in(stage.items, each)):,} for “{each.label}”" for each in study.conditions)
        return f"They are drawn from item sets of {listed(sets)}. "
    answers = study.places * count / (size * len(study.conditions))
    times = f"{answers:g}" if answers.is_integer() else f"{int(answers)} or {int(answers) + 1}"
    return f"They are drawn from {size:,}, each of which is shown {times} times in each condition. "


def launch_facts(task: Task) -> dict[str, str]:
    """Return what a careful colleague would look at before a launch, by heading."""
    study, facts = task.study, {}
    for stage in study.stages.of_type(Trials):
        if count := task.count_shown_in(stage):
            traps = f" and {counted(stage.trap_count, 'attention check')}" if stage.trap_count else ""
            classes = _pool_facts(task, stage) + describe_items(task, task.outline_for(stage.items))
            heading = f"{stage.role.capitalize()} “{stage.name}”"
            facts[heading] = f"{counted(count, task.item_noun)}{traps}. {classes}".strip()
    shown = {stage.items for stage in study.stages.of_type(Trials)} | explained_stages(study)
    if unshown := sum(count for stage, count in task.stage_sizes.items() if stage not in shown):
        facts["Shown in no stage"] = counted(unshown, task.item_noun)
    direction = "right to left" if runs_from_the_right(study.text_language) else "left to right"
    facts["Language"] = (
        f"Buttons and messages are in {phrases.language_name(study.language)}. The material counts as "
        f"{phrases.language_name(study.text_language)}, and is read from {direction}."
    )
    facts["Title that participants see"] = study.participant_title
    if study.plan and study.plan.registration:
        facts["Preregistration"] = study.plan.registration
    return facts | task.template.launch_facts()
