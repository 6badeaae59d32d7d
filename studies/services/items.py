"""From the cases of an items file to a draft's items, and to the conditions and classes that follow."""

import dataclasses
import itertools
import random
import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager

from django.utils.text import slugify
from pydantic import ValidationError

from explainee.design.classes import Classes, stratified_split
from explainee.design.conditions import MAX_CONDITIONS, Condition
from explainee.design.conditions import Source as ExplanationSource
from explainee.design.displays import Reasons, usual_display
from explainee.design.explanations import Explanation, TokenScores
from explainee.design.questions import MAX_CHECKBOXES, MAX_OPTIONS, Option, placeholder_options
from explainee.design.stages import EXAMPLE_ITEMS, TEST_ITEMS, Trials
from explainee.errors import InputError
from explainee.files.documents import first_problem
from explainee.items.case import Case
from explainee.items.samples import SAMPLE_SOURCES
from explainee.items.values import MAX_LABEL_CHARACTERS
from explainee.wording import counted, listed
from studies.models import Item, Study
from studies.phrases import language_name
from studies.registry import task_of
from studies.services import checks, drafts, languages
from studies.task import Task

UNEXPLAINED = Condition(key="none", label="No explanation")
FIRST_EXPLANATION = Condition(
    key="first", label="first", source=ExplanationSource(explanation="first"), display=Reasons()
)
"""For a template without an unexplained condition. It gives way to the explanations that the items bring."""
MOST_SET_ASIDE_FOR_LEARNING = 16
CHOICES_ABOUT_A_FILE = ("class_names", "distinct_classes", "shown_fields", "headings")
"""The settings that end when all items are replaced, since they were chosen with other items in view."""


def stages_of(study: Study) -> list[str]:
    """The marks that an item can have to be shown."""
    return sorted({stage.items for stage in study.stages.of_type(Trials)} | checks.explained_stages(study))


def stage_in_name(study: Study, file_name: str) -> str:
    """A file called reviews-learning.xlsx most likely holds the items for learning."""
    words = slugify(file_name.replace(".", " ").replace("_", " ")).split("-")
    named = [stage for stage in stages_of(study) if stage in words]
    return named[0] if len(named) == 1 else ""


def use_cases(study: Study, cases: Sequence[Case], source: str, stage: str = "") -> list[str]:
    """Make the cases the draft's items, and say what else that changed.

    With a `stage`, they replace only that stage's items. Without, each is for the stage that it names.
    """
    with drafts.changing(study) as current:
        notes = _follow_language_of(current, cases)
        if not stage:
            current.settings = {
                name: value for name, value in current.settings.items() if name not in CHOICES_ABOUT_A_FILE
            }
        task = task_of(current)
        offered_before = set(offered_explanations(task))
        sources = current.settings.get("sources", {}) if stage else {}
        sources = {
            name: file for name, file in sources.items() if name != stage and file not in SAMPLE_SOURCES
        }
        kept = list(current.items.filter(stage__in=sources))
        new = _items_of(task, cases, stage)
        notes += _tell_apart(new, kept)
        for learning in current.stages.of_type(Trials) if not stage else []:
            if learning.role == "learning" and all(item.stage != learning.items for item in new):
                notes.append(_set_aside(task, new, learning.items))
        sources |= dict.fromkeys((item.stage for item in new), source)
        settings = task.settings_for_cases(listed(sorted(set(sources.values())))) | {"sources": sources}
        drafts.replace_items(current, kept + new, settings)
        was_typed = current.stages.has_typed_answers
        task_of(current).template.fit_questions()
        if current.stages.has_typed_answers and not was_typed:
            notes.append(
                "The items' answers are too many or too long for buttons, so people will type theirs."
            )
        fit_design_to_items(current, offered_before)
        unused = sorted({item.stage for item in new} - set(stages_of(current)))
        if unused and source not in SAMPLE_SOURCES:
            notes.append(f"No stage shows the items that are marked for {listed(unused)}.")
        if hidden := current.settings.get("hidden_fields"):
            notes.append(f"Participants will not see these fields: {listed(f'“{each}”' for each in hidden)}.")
    return notes


def _follow_language_of(study: Study, cases: Sequence[Case]) -> list[str]:
    texts = (getattr(part.content, "text", "") for case in cases for part in case.parts)
    text = " ".join([*texts, *(words for case in cases for field in case.record for words in field)])
    language = languages.language_of_material(study, text)
    if language == study.text_language:
        return []
    study.text_language = language
    return [f"The items seem to be in {language_name(language)}. If not, change that under Settings."]


def _tell_apart(new: Sequence[Item], kept: Sequence[Item]) -> list[str]:
    """Files drawn from different splits of a data set often number their rows alike."""
    shared = sorted({item.name for item in new} & {item.name for item in kept})
    if not shared:
        return []
    stage = new[0].stage
    for item in new:
        item.name = f"{stage}-{item.name}"[:MAX_LABEL_CHARACTERS]
    return [f"Another stage has the id “{shared[0]}” too, so this file's ids now begin with “{stage}-”."]


def add_explanations(study: Study, cases: Sequence[Case], *, replace: bool = False) -> list[str]:
    """Give the draft's items the explanations of the cases with their ids.

    Without `replace`, it is refused if that would overwrite an explanation of the same name.
    """
    with drafts.changing(study) as current:
        task = task_of(current)
        offered_before = set(offered_explanations(task))
        items = {item.name: item for item in current.items.all()}
        matching = [case for case in cases if case.id in items]
        if not matching:
            raise InputError(
                "No item of the study has the id of any of these. Use the ids that Material lists."
            )
        for addition in _items_of(task, matching, ""):
            item = items[addition.name]
            for part in ("prediction", "tokens"):
                if addition.data.get(part) not in (None, item.data.get(part)):
                    raise InputError(
                        f"The item “{item.name}” differs in its {part} from what this explains. Check that "
                        "the ids match."
                    )
            for name, explanation in addition.explanations.items():
                if not replace and item.explanations.get(name, explanation) != explanation:
                    raise InputError(
                        f"The item “{item.name}” already has another explanation called “{name}”. Rename the "
                        "new one in the file, or choose to replace explanations of the same name."
                    )
            item.explanations |= addition.explanations
        drafts.replace_items(current, list(items.values()), {})
        fit_design_to_items(current, offered_before)
    strangers = len(cases) - len(matching)
    return [f"Left out, because the study has no item of their id: {strangers:,}."] if strangers else []


def marks_of(task: Task) -> list[str]:
    """Return the marks that a stage asks for, or that an item has."""
    return sorted({*stages_of(task.study), *task.stage_sizes})


def set_aside(study: Study, stage: str, count: int | None = None) -> str:
    """Move test items to another stage: `count` of them, or as many as is usual for it."""
    with _marking(study, stage) as (task, items):
        return _set_aside(task, items, stage, count)


def move(study: Study, names: Collection[str], stage: str) -> str:
    with _marking(study, stage) as (task, items):
        for item in (chosen := _named(items, names)):
            item.stage = stage
    return f"Moved to “{stage}”: {counted(len(chosen), task.item_noun)}."


@contextmanager
def _marking(study: Study, stage: str) -> Iterator[tuple[Task, list[Item]]]:
    """Yield a draft's items, some of which the block marks for this stage."""
    with drafts.changing(study) as current:
        task, items = task_of(current), list(current.items.all())
        if stage not in marks_of(task):
            raise InputError("Choose one of the study's stages.")
        before = [item.stage for item in items]
        yield task, items
        # A later file for one stage keeps the items of the stages whose source is known.
        sources = current.settings.get("sources", {})
        origins = [
            mark for mark, item in zip(before, items, strict=True) if item.stage != mark and mark in sources
        ]
        settings = {"sources": {stage: sources[origins[0]]} | sources} if origins else {}
        drafts.replace_items(current, items, settings)


def remove(study: Study, names: Collection[str]) -> str:
    with drafts.changing(study) as current:
        task, items = task_of(current), list(current.items.all())
        removed = {item.pk for item in _named(items, names)}
        if len(removed) == len(items):
            raise InputError(f"This would leave no {task.item_noun}. To start again, choose other material.")
        drafts.replace_items(current, [item for item in items if item.pk not in removed], {})
        fit_classes(task_of(current))
    return f"Removed: {counted(len(removed), task.item_noun)}."


def _named(items: Sequence[Item], names: Collection[str]) -> list[Item]:
    # A browser sends other line ends than a name may have.
    wanted = {tuple(name.splitlines()) for name in names}
    found = [item for item in items if tuple(item.name.splitlines()) in wanted]
    if not wanted:
        raise InputError("Tick at least one row first.")
    if len(found) < len(wanted):
        raise InputError("Nothing was done, because some of these are no longer in the study.")
    return found


def usual_count_for(stage: str, test_items: int) -> int:
    return {EXAMPLE_ITEMS: 1, "practice": 2}.get(stage, min(MOST_SET_ASIDE_FOR_LEARNING, test_items // 3))


def _set_aside(task: Task, items: Sequence[Item], stage: str, count: int | None = None) -> str:
    """Mark some test items for another stage, so that both keep every class."""
    noun, rng = task.item_noun, random.Random(task.study.seed)
    tests = sorted((item for item in items if item.stage == TEST_ITEMS), key=lambda _: rng.random())
    wanted = usual_count_for(stage, len(tests)) if count is None else count
    if not 0 < wanted < len(tests):
        raise InputError(
            f"There are too few {noun}s to set some aside for “{stage}”. Ask for fewer, or add more under "
            "Material."
        )
    most = wanted if count or stage == EXAMPLE_ITEMS else max(wanted, len(tests) // 2)
    # Items without shared classes are split by whether the model is right.
    strata = [
        classes if any(classes := task.classes(item)) else Classes(str(task.stratum(item)[:1]))
        for item in task.load(tests)
    ]
    chosen = stratified_split(strata, wanted, most)
    for index in chosen:
        tests[index].stage = stage
    return f"Set aside for “{stage}”: {counted(len(chosen), noun)}."


def _items_of(task: Task, cases: Sequence[Case], stage: str) -> list[Item]:
    try:
        contents = task.content_of(cases)
    except ValidationError as error:
        raise InputError(f"An item cannot be shown. {first_problem(error)}") from error
    return [
        Item(
            name=case.id,
            stage=stage or case.stage or TEST_ITEMS,
            data=data.model_dump(mode="json"),
            explanations=explanations,
            covariates=case.covariates,
        )
        for case, (data, explanations) in zip(cases, contents, strict=True)
    ]


def offered_explanations(task: Task) -> dict[str, list[Explanation]]:
    """Those that the task can show, by name."""
    offered: dict[str, list[Explanation]] = {}
    for item in task.outline:
        for name, explanation in item.explanations.items():
            if type(usual_display(explanation)) in task.template.displays:
                offered.setdefault(name, []).append(explanation)
    return dict(sorted(offered.items()))


def offered_conditions(task: Task) -> list[Condition]:
    """No explanation, where that can be shown, and each explanation in its usual display."""
    conditions = [UNEXPLAINED] if None in task.template.displays else []
    for name, explanations in offered_explanations(task).items():
        # Signed, if any item's scores are.
        display = max(map(usual_display, explanations), key=lambda each: getattr(each, "signed", False))
        if not any(map(display.can_show, explanations)):
            continue
        key = free_key(name, (condition.key for condition in conditions))
        source = ExplanationSource(explanation=name)
        conditions.append(Condition(key=key, label=name[:100], source=source, display=display))
    # A new condition must not differ from the others in how it shows a text.
    return [each.model_copy(update={"markdown": task.study.conditions[0].markdown}) for each in conditions]


def attributions_of(task: Task) -> list[str]:
    """Return the names of the items' token scores, with which highlighted words can be compared."""
    explanations = (each for item in task.outline for each in item.explanations.items())
    return sorted({name for name, each in explanations if isinstance(each, TokenScores)})[:MAX_CHECKBOXES]


def free_key(label: str, taken: Iterable[str], fallback: str = "explanation") -> str:
    stem = re.sub(r"[_-]{2,}", "-", slugify(label)[:36]).strip("_-") or fallback
    used = {key.casefold() for key in taken}
    candidates = (stem if number == 1 else f"{stem}-{number}" for number in itertools.count(1))
    return next(key for key in candidates if key not in used)


def fit_design_to_items(study: Study, offered_before: set[str]) -> None:
    """Needs `drafts.changing`. Conditions follow the items' explanations, and options their classes."""
    task = task_of(study)
    fit_classes(task)
    for question in study.stages.highlight_questions:
        question.compared_with = attributions_of(task)
    names = list(offered_explanations(task))
    gone = [each for each in study.conditions if each.source and each.source.explanation not in names]
    if study.varies_procedure and len({each.source.explanation for each in gone if each.source}) <= 1:
        # Conditions that differ in what people do stay as they are, and show the first new explanation.
        first = next((each for each in offered_conditions(task) if each.source), UNEXPLAINED)
        new = {"source": first.source, "display": first.display}
        study.conditions = [
            each.model_copy(update=new) if each in gone else each for each in study.conditions
        ]
    elif gone and len(names) == 1 and task.template.presets and None not in task.template.displays:
        # Variants of one display stay as they are, and show the new scores.
        renamed = {"explanation": names[0]}
        study.conditions = [
            each.model_copy(update={"source": each.source and each.source.model_copy(update=renamed)})
            for each in study.conditions
        ]
    elif gone or not study.factors:
        conditions = [] if study.factors else [each for each in study.conditions if each not in gone]
        shown = {each.source.explanation for each in conditions if each.source}
        for offer in offered_conditions(task):
            is_new = offer.source and offer.source.explanation not in offered_before | shown
            if (is_new or study.factors) and len(conditions) < MAX_CONDITIONS:
                key = free_key(offer.key, (each.key for each in conditions))
                is_taken = offer.label.casefold() in (each.label.casefold() for each in conditions)
                conditions.append(
                    offer.model_copy(update={"key": key, "label": key if is_taken else offer.label})
                )
        study.conditions = conditions or offered_conditions(task) or study.conditions
        study.between_factor = study.between_factor if study.factors else ""


def classes_of(task: Task) -> list[str]:
    """Return the classes that the items share, with those that only an explanation predicts."""
    classes: set[str | None] = set()
    for item in task.outline:
        advised = (item.data.advised_by(each) for each in item.explanations.values() if each.prediction)
        for version in (item, *(dataclasses.replace(item, data=case) for case in advised)):
            classes.update(task.classes(version))
    return sorted(filter(None, classes))


def fit_classes(task: Task) -> None:
    asking = task.study.stages.class_questions
    classes = classes_of(task) if asking else []
    if len(classes) > MAX_OPTIONS or any(len(name) > MAX_LABEL_CHARACTERS for name in classes):
        raise InputError(
            f"The items have {len(classes):,} classes. A question can offer {MAX_OPTIONS}, of up to "
            f"{MAX_LABEL_CHARACTERS} characters each."
        )
    if len({name.casefold() for name in classes}) < len(classes):
        raise InputError("Some of the items' classes differ only in letter case. Spell each in one way.")
    for question in asking:
        if not classes:
            question.options = placeholder_options()
        elif len(classes) > 1 and set(question.values) != set(classes):
            labels = question.captions
            question.options = [Option(value=name, label=labels.get(name, name)) for name in classes]
