"""The paradigms and their templates, which register themselves at start-up."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from django.contrib.auth.models import User
from django.utils import translation

from explainee.errors import InputError
from studies.models import Study
from studies.paradigm import Paradigm
from studies.phrases import is_shipped
from studies.services.plans import natural_plan


@dataclass(frozen=True)
class Template:
    name: str
    summary: str
    paradigm: type[Paradigm]
    design: Callable[[], dict[str, Any]]
    """Gives a new study's title, conditions, stages and so on. The study's language is active meanwhile."""
    language: str = "en"

    def design_in(self, language: str) -> dict[str, Any]:
        with translation.override(language if is_shipped(language) else "en"):
            return self.design()

    def create(self, owner: User, **changes: Any) -> Study:
        design = self.design_in(changes.get("language", self.language))
        values = {"language": self.language, "text_language": self.language} | design | changes
        study = Study(owner=owner, template=self.name, kind=self.paradigm.name, **values)
        if "plan" not in values:
            study.plan = natural_plan(self.paradigm(study))
        study.save()
        return study


PARADIGMS: dict[str, type[Paradigm]] = {}
TEMPLATES: dict[str, Template] = {}


def register(*templates: Template) -> None:
    for template in templates:
        TEMPLATES[template.name] = template
        PARADIGMS[template.paradigm.name] = template.paradigm


def paradigm_of(study: Study) -> Paradigm:
    return PARADIGMS[study.kind](study)


def template_named(name: str) -> Template:
    if name not in TEMPLATES:
        raise InputError(f"There is no template {name!r}. Choose from: {', '.join(TEMPLATES)}.")
    return TEMPLATES[name]
