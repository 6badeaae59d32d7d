"""The researcher's choices about a draft's cases: what the classes are called, and which fields are shown."""

from collections.abc import Mapping

from explainee.design.questions import Option
from explainee.errors import InputError
from paradigms.cases.task import CaseTask
from studies.models import Study
from studies.registry import task_of
from studies.services import drafts, items
from studies.services.class_names import class_name


def change_classes(
    study: Study,
    names: Mapping[str, str] | None = None,
    distinct: bool | None = None,
    shown: Mapping[str, bool] | None = None,
) -> None:
    """Rename classes by their present names, confirm that they are `distinct`, and show or hide fields.

    Classes that get the same name become one.
    """
    names, shown = dict(names or {}), shown or {}
    drafts.require_storable({"names": names})
    with drafts.changing(study) as current:
        task = task_of(current)
        if not (isinstance(task, CaseTask) and task.template.hides_the_model):
            raise InputError(f"A {task.study.kind} study has no classes or fields to choose.")
        classes, settings = items.classes_of(task), task.settings
        if unknown := names.keys() - set(classes):
            raise InputError(f"No item has the class “{min(unknown)}”.")
        if unknown := shown.keys() - set(task.field_names):
            raise InputError(f"No item has the field “{min(unknown)}”.")
        earlier = {written: names.get(name, name) for written, name in settings.class_names.items()}
        changes: dict[str, object] = {
            "class_names": {old: new for old, new in (names | earlier).items() if old != new}
        }
        for setting, is_shown in (("shown_fields", True), ("hidden_fields", False)):
            kept = [name for name in getattr(settings, setting) if name not in shown]
            changes[setting] = kept + [name for name in shown if shown[name] == is_shown]
        renamed = {names.get(name, name): names.get(name) or class_name(current, name) for name in classes}
        if distinct is not None:
            changes["distinct_classes"] = sorted(renamed) if distinct else []
        if len(renamed) < min(2, len(classes)):
            raise InputError("That would leave only one class. Give at least two different names.")
        rows = list(current.items.all())
        for row in rows:
            row.data |= {
                part: names[name] for part in ("truth", "prediction") if (name := row.data.get(part)) in names
            }
        drafts.replace_items(current, rows, changes)
        for question in current.stages.class_questions if names and len(renamed) > 1 else []:
            question.options = [Option(value=value, label=label) for value, label in sorted(renamed.items())]
        items.fit_classes(task_of(current))
