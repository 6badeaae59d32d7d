"""A study's design and material as one versioned JSON file. It holds no participant and no pay."""

import json
from base64 import b64decode, b64encode
from typing import Any, Generic, Literal, TypeVar

import pydantic
from django.contrib.auth.models import User
from django.db import transaction
from pydantic import BaseModel, Field, TypeAdapter, create_model

from explainee.design.explanations import Explanation
from explainee.design.limits import Word
from explainee.design.part import Label, Name, Part, PictureName
from explainee.design.stages import TEST_ITEMS
from explainee.errors import InputError
from explainee.files import Source, read_json
from explainee.files.documents import first_problem
from explainee.wording import counted
from studies import version_1
from studies.limits import MAX_ITEMS, MAX_UPLOAD_BYTES
from studies.models import Item, Study
from studies.registry import PARADIGMS, paradigm_of
from studies.services import drafts, pictures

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
    explanations: dict[Label, Explanation] = {}
    stage: Label = TEST_ITEMS
    """Stages of trials show the items whose `stage` they name."""
    covariates: dict[Name, Word | float] = {}
    """Each becomes a column of the ratings export."""


class StudyFile(drafts.Design, Generic[Settings, Data]):
    """A study's design and material. Version 1 is still imported."""

    json_schema: str | None = Field(None, alias="$schema", exclude=True)
    """For editors. Explainee ignores it."""
    format: Literal["explainee-study"]
    version: Literal[2]
    template: str = Field(max_length=40)
    """What the study was made from. It has no effect."""
    kind: str
    """The paradigm, which decides what `settings` and the items' `data` hold."""
    settings: Settings
    items: list[FileItem[Data]] = Field(max_length=MAX_ITEMS)
    pictures: dict[PictureName, str] = {}
    """Each PNG or JPEG file in Base64, by its name."""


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
    items = [
        {
            "name": item.name,
            "stage": item.stage,
            "data": _sorted_keys(item.data),
            "explanations": {name: each.model_dump() for name, each in sorted(item.explanations.items())},
            "covariates": _sorted_keys(item.covariates),
        }
        for item in study.items.all()
    ]
    document = {
        "format": "explainee-study",
        "version": 2,
        "template": study.template,
        "kind": study.kind,
        **drafts.design_of(study),
        "settings": _sorted_keys(study.settings),
        "items": items,
        "pictures": {picture.name: b64encode(picture.content).decode() for picture in study.pictures.all()},
    }
    return json.dumps(document, indent=1, ensure_ascii=False) + "\n"


def _sorted_keys(value: Json) -> Json:
    """SQLite and PostgreSQL return keys in different orders, and a study must give one file on both."""
    return json.loads(json.dumps(value, sort_keys=True))


def import_study(source: Source, owner: User, *, simulated: bool = False) -> Study:
    """Make a draft from a study file."""
    source = Source.open(source, MAX_UPLOAD_BYTES)
    is_old = read_json(source, Header).version == 1
    document = read_json(source, Version1) if is_old else read_json(source, AnyStudyFile)
    shown = ((item.name, item.stage) for item in document.items)
    source.understood.show(counted(len(document.items), "item"), ("name", "stage"), shown)
    try:
        return _store(
            _upgraded(document) if isinstance(document, Version1) else document, owner, simulated, is_old
        )
    except pydantic.ValidationError as error:
        raise source.error(first_problem(error)) from error
    except InputError as error:
        raise source.error(str(error)) from error


def _upgraded(old: Version1) -> AnyStudyFile:
    fields = old.model_extra or {}
    fields |= {"version": 2, "kind": old.kind, "language": old.language, "items": []}
    fields |= version_1.upgrade_design(dict(old))
    for item in old.items:
        data, explanations = version_1.upgrade_item(old.kind, item.data)
        fields["items"].append({"name": item.name, "data": data, "explanations": explanations})
    document = AnyStudyFile.model_validate(fields)
    contents = [(item["data"], item["explanations"]) for item in fields["items"]]
    document.settings = version_1.upgrade_settings(old.kind, document.settings, contents)
    return document


@transaction.atomic
def _store(document: AnyStudyFile, owner: User, simulated: bool, is_old: bool) -> Study:
    plain = document.model_dump(mode="json", exclude={"pictures"})
    # Not of `plain`, in which NaN has become null.
    drafts.require_storable(document.model_dump(exclude={"pictures"}))
    if document.kind not in PARADIGMS:
        raise InputError(f"kind: must be one of {', '.join(PARADIGMS)}.")
    study = Study(owner=owner, simulated=simulated, template=document.template, kind=document.kind)
    drafts.apply_design(study, {name: plain[name] for name in drafts.Design.model_fields})
    study.save()
    drafts.set_material(study, [Item(**dict(item)) for item in document.items], document.settings)
    if document.pictures:
        pictures.add(study, [_decoded(name, text) for name, text in document.pictures.items()])
    # Version 2 can hold an unfinished draft. In version 1, this is a faulty file.
    if is_old and document.items and (problems := paradigm_of(study).problems()):
        raise InputError(problems[0])
    return study


def _decoded(name: str, text: str) -> Source:
    try:
        return Source(name, b64decode(text, validate=True))
    except ValueError:
        raise InputError(f"pictures: {name} is not in Base64.") from None
