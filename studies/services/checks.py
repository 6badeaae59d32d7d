"""What is wrong with a draft, and what deserves a second look."""

import re

from explainee.design.explanations import Picture
from explainee.design.part import require_different
from explainee.design.questions import Choice, Question
from explainee.design.stages import EXAMPLE_ITEMS, Instructions, Trials, questions_of
from explainee.errors import InputError
from explainee.wording import counted
from studies import phrases
from studies.limits import MAX_SCREENS
from studies.markdown import pictures_named_in
from studies.models import Study
from studies.paradigm import Paradigm
from studies.registry import paradigm_of
from studies.services import columns, plans

# The templates mark in this way what only the researcher can say.
BLANK_TO_FILL = re.compile(r"\[\[(.+?)\]\]")


def require_well_formed(study: Study) -> None:
    """Raise `InputError` for what the paradigm could not store, show or export. A draft may be incomplete."""
    paradigm = paradigm_of(study)
    paradigm.settings  # noqa: B018
    _check_conditions(paradigm)
    _check_stages(paradigm)
    _check_columns(paradigm)
    plans.check_plan(paradigm)
    for name, text in study.phrases.items():
        if name not in phrases.PHRASES:
            raise InputError(f"phrases: there is none called {name!r}.")
        for placeholder in re.findall(r"\{\w+\}", phrases.PHRASES[name]):
            if placeholder not in text:
                raise InputError(f"phrases: {name} must contain {placeholder}.")


def _check_conditions(paradigm: Paradigm) -> None:
    study = paradigm.study
    for condition in study.conditions:
        shows_as_usual = condition.shows_prediction and not condition.shows_confidence
        display = type(condition.display) if condition.display else None
        if display not in paradigm.displays or not (paradigm.hides_the_model or shows_as_usual):
            raise InputError(f"conditions: a {paradigm.name} study cannot show {condition.key!r}.")
    if not paradigm.calibrates and (
        study.stages.calibrations or any(c.is_personal for c in study.conditions)
    ):
        raise InputError(f"A {paradigm.name} study has no calibration and no personal correction.")
    if study.between_factor not in ("", *study.factors):
        raise InputError(f"between_factor: the conditions have no factor {study.between_factor!r}.")


def _check_stages(paradigm: Paradigm) -> None:
    def shape(question: Question) -> object:
        if isinstance(question, Choice) and question.asks_for:
            return question.name, question.column, question.optional, question.asks_for
        codes = {value: question.exported(value) for value in getattr(question, "values", ())}
        return question.name, question.column, question.optional, codes

    for stage in paradigm.study.stages:
        about_an_item = [*stage.first_questions, *stage.questions] if isinstance(stage, Trials) else []
        for question in questions_of(stage):
            if getattr(question, "asks_for", None) and not (
                paradigm.hides_the_model and question in about_an_item
            ):
                raise InputError(
                    f"stages: {question.name!r} cannot ask for an item's truth or prediction here."
                )
    for stage in paradigm.study.stages.of_type(Trials):
        hides = stage.first_questions or not (stage.shows_prediction and stage.shows_explanation)
        if (hides or stage.shows_truth) and not paradigm.hides_the_model:
            raise InputError(f"stages: a {paradigm.name} study always shows the same parts of an item.")
        for question in stage.questions:
            if (placeholder := paradigm.required_placeholders.get(question.name, "")) not in question.text:
                raise InputError(f"stages: the text of {question.name!r} must contain {placeholder}.")
        for question in paradigm.required_questions if stage.role in ("task", "calibration") else ():
            if shape(question) not in map(shape, stage.questions):
                raise InputError(
                    f"stages: the task of a {paradigm.name} study must ask {question.name!r}, with the "
                    "answers that it has in the template. Its words can change."
                )


def _check_columns(paradigm: Paradigm) -> None:
    for table in (columns.of_comments, columns.of_participants):
        names = (name.replace("-", "_") for name, entry in table(paradigm) if entry)
        try:
            require_different(names, "columns of an export")
        except ValueError as error:
            raise InputError(f"Rename a question, factor or covariate: {error}.") from error


def design_problems(study: Study) -> list[str]:
    """What stands in the way of a preview."""
    paradigm = paradigm_of(study)
    try:
        require_well_formed(study)
    except InputError as error:
        return [str(error)]
    if not paradigm.items:
        return [f"The study has no {paradigm.item_noun}s yet. Choose them under Material."]
    return (
        _stage_problems(paradigm)
        + _missing_explanations(paradigm)
        + _missing_pictures(paradigm)
        + paradigm.problems()
    )


def _stage_problems(paradigm: Paradigm) -> list[str]:
    study, noun = paradigm.study, paradigm.item_noun
    problems, screens = [], 0
    for stage in study.stages.of_type(Trials):
        count = len(paradigm.shown_in(stage))
        screens += count * (1 + bool(stage.first_questions) + stage.feedback)
        if not count and stage.role != "practice":
            problems.append(f"No {noun} is marked for the stage “{stage.items}”. Add some under Material.")
        elif count < len(study.orders[0]) and stage.role == "task":
            problems.append(f"There are fewer {noun}s than blocks.")
    if screens > MAX_SCREENS:
        problems.append(f"A participant would get {screens:,} screens, and the limit is {MAX_SCREENS:,}.")
    return list(dict.fromkeys(problems))


def explained_stages(study: Study) -> set[str]:
    """The marks of the items that are shown with an explanation."""
    stages = {stage.items for stage in study.stages.of_type(Trials) if stage.shows_explanation}
    has_example = any(stage.example for stage in study.stages.of_type(Instructions))
    return stages | {EXAMPLE_ITEMS} if has_example else stages


def _missing_explanations(paradigm: Paradigm) -> list[str]:
    stages = explained_stages(paradigm.study)
    problems = []
    for condition in paradigm.study.conditions:
        if not (condition.source and condition.display):
            continue
        lacking = [
            item
            for item in paradigm.items
            if item.stage in stages and not condition.display.can_show(item.explanation_in(condition))
        ]
        if lacking:
            others = f", nor do {counted(len(lacking) - 1, 'other')}" if lacking[1:] else ""
            problems.append(
                f"The {paradigm.item_noun} “{lacking[0].name}” has no explanation "
                f"“{condition.source.explanation}” that the condition “{condition.label}” could show{others}."
            )
    return problems


def _missing_pictures(paradigm: Paradigm) -> list[str]:
    study = paradigm.study
    wanted = pictures_named_in(
        f"{study.stages.consent.text}\n\n{study.instructions}\n\n{study.stages.debrief.text}"
    )
    for item in paradigm.items:
        in_use = map(item.explanation_in, study.conditions)
        wanted += [explanation.file for explanation in in_use if isinstance(explanation, Picture)]
    missing = [name for name in dict.fromkeys(wanted) if name not in paradigm.picture_urls]
    if not missing:
        return []
    return [f"Upload {counted(len(missing), 'missing picture')} under Design: {', '.join(missing[:5])}."]


def require_previewable(study: Study) -> None:
    if problems := design_problems(study):
        raise InputError(problems[0])


def unfilled_blanks(*texts: str) -> list[str]:
    """A sentence that lists them, if there are any."""
    blanks = dict.fromkeys(BLANK_TO_FILL.findall("\n".join(texts)))
    return [f"These blanks are still to be filled in: {'; '.join(blanks)}."] if blanks else []


def blanks_in_texts(study: Study) -> list[str]:
    stages = study.stages
    questions = (question.text for question in stages.questions)
    return unfilled_blanks(stages.consent.text, study.instructions, *questions, stages.debrief.text)


def stages_without_items(paradigm: Paradigm) -> list[str]:
    """The marks that a stage asks for, and no item has."""
    study = paradigm.study
    wanted = {stage.items for stage in study.stages.of_type(Trials)} | explained_stages(study)
    return sorted(wanted - {item.stage for item in paradigm.items})


def launch_warnings(study: Study) -> list[str]:
    paradigm, warnings = paradigm_of(study), []
    noun = paradigm.item_noun
    orders = len(study.orders)
    if study.places % orders:
        fewer = study.places - study.places % orders
        better = f"{fewer} or {fewer + orders}" if fewer else str(orders)
        warnings.append(
            f"{study.places} places do not divide by the {orders} orders of conditions, so the groups will be"
            f" unequal. {better} places would."
        )
    blocks = len(study.orders[0])
    if any(len(paradigm.items_for(stage.items)) % blocks for stage in study.stages.tasks):
        warnings.append(f"The {noun}s do not divide by the {blocks} blocks, which will be unequal.")
    if 0 < study.stages.trap_count <= study.max_failed_traps:
        warnings.append("Participants may fail every trap, so the traps exclude nobody.")
    skippable = {EXAMPLE_ITEMS} | {
        each.items for each in study.stages.of_type(Trials) if each.role == "practice"
    }
    for stage in stages_without_items(paradigm) if paradigm.items else []:
        if stage in skippable:
            warnings.append(
                f"No {noun} is marked for “{stage}”, so that is skipped. Design can set some aside."
            )
    untranslated = set(phrases.PHRASES) - set(study.phrases)
    if untranslated and not phrases.is_shipped(study.language):
        warnings.append(
            f"Explainee has no {phrases.language_name(study.language)}, so participants would read "
            f"{counted(len(untranslated), 'phrase')} in English. Translate them under Design."
        )
    return warnings + blanks_in_texts(study) + paradigm.warnings()
