"""The templates, which register themselves at start-up."""

from typing import TypeVar

from explainee.errors import InputError
from studies.models import Study
from studies.task import KINDS, Task
from studies.template import Template

TEMPLATES: dict[str, type[Template]] = {}
SomeTemplate = TypeVar("SomeTemplate", bound=type[Template])


def register(template: SomeTemplate) -> SomeTemplate:
    TEMPLATES[template.name] = template
    KINDS.setdefault(template.kind, template)
    return template


def task_of(study: Study) -> Task:
    return KINDS[study.kind].task_type(study)


def template_named(name: str) -> type[Template]:
    if name not in TEMPLATES:
        raise InputError(f"There is no template {name!r}. Choose from: {', '.join(TEMPLATES)}.")
    return TEMPLATES[name]
