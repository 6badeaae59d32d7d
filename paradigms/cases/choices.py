"""The researcher's choices about a draft's cases: what the classes are called, and which fields are shown."""

from collections.abc import Mapping

from explainee.design.questions import Option
from explainee.errors import InputError
from paradigms.cases.task import CaseTask, with_classes_renamed
from paradigms.cases.template import ask_by_typing
from studies.models import Study
from studies.registry import task_of
from studies.services import drafts, items
from studies.services.class_names import class_name


def change_classes(
    study: Study,
    names: Mapping[str, str] | None = None,
    distinct: bool | None = None,
    shown: Mapping[str, bool] | None = None,
    typed: bool | None = None,
    headings: Mapping[str, str] | None = None,
    side_by_side: bool | None = None,
) -> None:
    """Rename classes by their present names, confirm that they are `distinct`, and show or hide fields.

    Classes that get the same name become one. With `typed`, people type their answers. `headings` renames
    the parts of the inputs, and `side_by_side` arranges them.
    """
    names, shown = dict(names or {}), shown or {}
    drafts.require_storable({"names": names, "headings": headings})
    with drafts.changing(study) as current:
        task = task_of(current)
        if not (isinstance(task, CaseTask) and task.template.hides_the_model):
            raise InputError(f"A {task.study.kind} study has no classes or fields to choose.")
        classes, settings = items.classes_of(task), task.settings
        if unknown := names.keys() - set(classes):
            raise InputError(f"No item has the class “{min(unknown)}”.")
        if unknown := shown.keys() - set(task.field_names):
            raise InputError(f"No item has the field “{min(unknown)}”.")
        if unknown := set(headings or ()) - set(task.headings):
            raise InputError(f"No item has a part with the heading “{min(unknown)}”.")
        earlier = {written: names.get(name, name) for written, name in settings.class_names.items()}
        changes: dict[str, object] = {
            "class_names": {old: new for old, new in (names | earlier).items() if old != new}
        }
        for setting, is_shown in (("shown_fields", True), ("hidden_fields", False)):
            kept = [name for name in getattr(settings, setting) if name not in shown]
            changes[setting] = kept + [name for name in shown if shown[name] == is_shown]
        if headings:
            changes["headings"] = settings.headings | dict(headings)
        if side_by_side is not None:
            changes["side_by_side"] = side_by_side
        renamed = {names.get(name, name): names.get(name) or class_name(current, name) for name in classes}
        if distinct is not None:
            changes["distinct_classes"] = sorted(renamed) if distinct else []
        if len(renamed) < min(2, len(classes)):
            raise InputError("That would leave only one class. Give at least two different names.")
        rows = list(current.items.all())
        for row, item in zip(rows, task.load(rows), strict=True) if names else ():
            case, row.explanations = with_classes_renamed(item.data, row.explanations, names)
            row.data = case.model_dump(mode="json")
        drafts.replace_items(current, rows, changes)
        for question in current.stages.class_questions if names and len(renamed) > 1 else []:
            question.options = [Option(value=value, label=label) for value, label in sorted(renamed.items())]
        if typed is not None:
            ask_by_typing(current, typed=typed)
        items.fit_classes(task_of(current))
