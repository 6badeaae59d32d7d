"""A study's design and material as one versioned JSON file. It holds no participant and no pay."""

import json
from typing import Any, Generic, Literal, TypeVar

import pydantic
from django.contrib.auth.models import User
from django.core.exceptions import ValidationError
from django.db import transaction
from pydantic import BaseModel, Field, TypeAdapter, create_model

from explainee.design.conditions import Conditions
from explainee.design.explanations import Explanation
from explainee.design.part import Name, Part
from explainee.design.stages import Stages
from explainee.errors import InputError
from explainee.files import Source, read_json
from explainee.files.documents import first_problem
from studies import version_1
from studies.limits import MAX_ITEMS
from studies.models import Item, Study
from studies.registry import PARADIGMS
from studies.services import drafts

Json = dict[str, Any]
Settings = TypeVar("Settings")
Data = TypeVar("Data")


class Header(BaseModel, strict=True):
    format: Literal["explainee-study"]
    version: Literal[1, 2]


class FileItem(Part, Generic[Data]):
    name: str = Field(min_length=1, max_length=200)
    """Its id in the exports."""
    data: Data
    explanations: dict[Name, Explanation] = {}


class StudyFile(Part, Generic[Settings, Data]):
    """A study's design and material. Version 1 is still imported."""

    json_schema: str | None = Field(None, alias="$schema", exclude=True)
    """For editors. Explainee ignores it."""
    format: Literal["explainee-study"]
    version: Literal[2]
    title: str
    template: str = Field(max_length=40)
    """What the study was made from. It has no effect."""
    kind: str
    """The paradigm, which decides what `settings` and the items' `data` hold."""
    language: str
    """Of the participants' buttons and messages."""
    text_language: str
    """Of the items."""
    places: int
    """How many usable participants are wanted."""
    seed: int
    conditions: Conditions
    within_subjects: bool
    stages: Stages
    max_failed_traps: int
    min_median_seconds: float
    max_same_answer_percent: int
    idle_minutes: float
    settings: Settings
    items: list[FileItem[Data]] = Field(max_length=MAX_ITEMS)


class Version1(BaseModel, strict=True, extra="allow"):
    """The fields that `version_1` reads. The others pass on to version 2 as they are."""

    kind: str
    language: str
    conditions: list[str]
    consent: str
    instructions: str
    debrief: str
    wording: dict[str, str]
    traps: int
    screens_colour_vision: bool
    min_window_width: int
    items: list[FileItem[Json]] = Field(max_length=MAX_ITEMS)


AnyStudyFile = StudyFile[Json, Json]


def json_schema() -> Json:
    """Of version 2, with each paradigm's own settings and items."""
    any_paradigm: Any = None
    for name, paradigm in PARADIGMS.items():
        base: Any = StudyFile[paradigm.settings_type, paradigm.data_type]  # type: ignore[name-defined]
        only_this: Any = Literal[name]
        own = create_model(f"{paradigm.__name__}Study", __base__=base, kind=(only_this, ...))
        any_paradigm = any_paradigm | own if any_paradigm else own
    dialect = {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "title": "explainee-study, version 2",
    }
    return dialect | TypeAdapter(any_paradigm).json_schema()


def export_study(study: Study) -> str:
    design = {name: getattr(study, name) for name in drafts.DESIGN_FIELDS}
    design["settings"] = _sorted_keys(study.settings)
    items = [
        FileItem[Json](
            name=item.name, data=_sorted_keys(item.data), explanations=dict(sorted(item.explanations.items()))
        )
        for item in study.items.all()
    ]
    document = AnyStudyFile(format="explainee-study", version=2, items=items, **design)
    return document.model_dump_json(indent=1) + "\n"


def _sorted_keys(value: Json) -> Json:
    """SQLite and PostgreSQL return keys in different orders, and a study must give one file on both."""
    return json.loads(json.dumps(value, sort_keys=True))


def import_study(source: Source, owner: User) -> Study:
    """Make a draft from a study file."""
    is_old = read_json(source, Header).version == 1
    document = read_json(source, Version1) if is_old else read_json(source, AnyStudyFile)
    try:
        return _store(_upgraded(document) if isinstance(document, Version1) else document, owner)
    except pydantic.ValidationError as error:
        raise source.error(first_problem(error)) from error
    except ValidationError as error:
        name, problems = next(iter(error.message_dict.items()))
        raise source.error(f"{name}: {problems[0]}") from error
    except InputError as error:
        raise source.error(str(error)) from error


def _upgraded(old: Version1) -> AnyStudyFile:
    fields = old.model_extra or {}
    fields |= {"version": 2, "kind": old.kind, "language": old.language, "items": []}
    fields |= version_1.upgrade_design(dict(old))
    for item in old.items:
        data, explanations = version_1.upgrade_item(old.kind, item.data)
        fields["items"].append({"name": item.name, "data": data, "explanations": explanations})
    return AnyStudyFile.model_validate(fields)


@transaction.atomic
def _store(document: AnyStudyFile, owner: User) -> Study:
    # SQLite would take it, but its backup could then not be restored to PostgreSQL.
    if "\\u0000" in document.model_dump_json().replace("\\\\", ""):
        raise InputError("it holds a null character, which cannot be stored.")
    if document.kind not in PARADIGMS:
        raise InputError(f"kind: must be one of {', '.join(PARADIGMS)}.")
    study = Study(owner=owner, **{name: getattr(document, name) for name in drafts.DESIGN_FIELDS})
    study.full_clean(exclude=["conditions", "stages"])
    study.save()
    drafts.set_material(study, [Item(**dict(item)) for item in document.items], {})
    return study
