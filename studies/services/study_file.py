"""A study's design and material as one versioned JSON file. It holds no participant and no pay."""

import json
from typing import Any, Literal

from django.core.exceptions import ValidationError
from django.db import transaction
from pydantic import BaseModel, ConfigDict, Field

from explainee.errors import InputError
from explainee.files import Source, read_json
from studies.kinds import KINDS
from studies.models import Study
from studies.services import drafts


class Strict(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True, allow_inf_nan=False)


class FileItem(Strict):
    name: str = Field(min_length=1, max_length=200)
    data: dict[str, Any]


class StudyFile(Strict):
    format: Literal["explainee-study"]
    version: Literal[1]
    title: str
    template: str = Field(max_length=40)
    kind: str
    language: str
    places: int
    seed: int
    conditions: list[str] = Field(min_length=1)
    within_subjects: bool
    consent: str
    instructions: str
    debrief: str
    wording: dict[str, str]
    traps: int
    max_failed_traps: int
    min_median_seconds: float
    max_same_answer_percent: int
    screens_colour_vision: bool
    min_window_width: int
    idle_minutes: float
    settings: dict[str, Any]
    items: list[FileItem]


def export_study(study: Study) -> str:
    items = [FileItem(name=item.name, data=_sorted_keys(item.data)) for item in study.items.all()]
    design = {name: _sorted_keys(getattr(study, name)) for name in drafts.DESIGN_FIELDS}
    return (
        StudyFile(format="explainee-study", version=1, items=items, **design).model_dump_json(indent=1) + "\n"
    )


def _sorted_keys(value: Any) -> Any:
    """SQLite and PostgreSQL return keys in different orders, and a study must give one file on both."""
    return json.loads(json.dumps(value, sort_keys=True))


def import_study(source: Source, owner: Any) -> Study:
    """Make a draft from a study file."""
    document = read_json(source, StudyFile)
    # SQLite would take it, but its backup could then not be restored to PostgreSQL.
    if "\\u0000" in document.model_dump_json().replace("\\\\", ""):
        raise source.error("it holds a null character, which cannot be stored.")
    study = Study(owner=owner, **{name: getattr(document, name) for name in drafts.DESIGN_FIELDS})
    try:
        _check(study)
        with transaction.atomic():
            study.save()
            if document.items:
                drafts.set_material(study, [(item.name, item.data) for item in document.items], {})
    except ValidationError as error:
        name, problems = next(iter(error.message_dict.items()))
        raise source.error(f"{name}: {problems[0]}") from error
    except InputError as error:
        raise source.error(str(error)) from error
    return study


def _check(study: Study) -> None:
    if (kind := KINDS.get(study.kind)) is None:
        raise InputError(f"kind: must be one of {', '.join(KINDS)}.")
    if len(set(study.conditions) & set(kind.conditions)) < len(study.conditions):
        raise InputError(f"conditions: must be different ones of {', '.join(kind.conditions)}.")
    for name, wording in kind.wording.items():
        if problem := wording.problem(study.wording[name]) if name in study.wording else "It is missing.":
            raise InputError(f"wording.{name}: {problem}")
    study.full_clean()
