"""A study's design and material as one versioned JSON file. It holds no participant and no pay."""

import json
from base64 import b64decode, b64encode
from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from tempfile import TemporaryFile
from typing import Any, Generic, Literal

import pydantic
from django.contrib.auth.models import User
from django.db import transaction
from pydantic import BaseModel, Field, TypeAdapter, create_model
from typing_extensions import TypeVar

from explainee.design.explanations import Explanation
from explainee.design.limits import Word
from explainee.design.part import Label, Name, Part, PictureName
from explainee.design.stages import TEST_ITEMS
from explainee.errors import InputError
from explainee.files import Source, read_json
from explainee.files.documents import first_problem
from explainee.wording import counted
from studies import version_1, version_2
from studies.limits import MAX_ITEMS
from studies.models import Item, Study
from studies.registry import task_of
from studies.services import drafts, pictures, sizes
from studies.services.reading import one_moment
from studies.task import KINDS

ITEMS_PER_QUERY = 20

Json = dict[str, Any]
Settings = TypeVar("Settings", default=Json)
Data = TypeVar("Data", default=Json)


class Header(BaseModel, strict=True):
    format: Literal["explainee-study"]
    version: Literal[1, 2, 3]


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
    """A study's design and material. Earlier versions are still imported."""

    json_schema: str | None = Field(None, alias="$schema", exclude=True)
    """For editors. Explainee ignores it."""
    format: Literal["explainee-study"]
    version: Literal[3]
    template: str = Field(max_length=40)
    """What the study was made from. It has no effect."""
    kind: str
    """The kind of study, which decides what `settings` and the items' `data` hold."""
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
    items: list[FileItem] = Field(max_length=MAX_ITEMS)


class Version2(BaseModel, strict=True, extra="allow"):
    """The fields that `version_2` reads."""

    kind: str
    conditions: list[Json]
    items: list[FileItem] = Field(max_length=MAX_ITEMS)


@cache
def json_schema() -> Json:
    """Return the schema of the present version, with each kind's own settings and items."""
    any_kind: Any = None
    for name, template in KINDS.items():
        base: Any = StudyFile[template.settings_type, template.task_type.data_type]  # type: ignore[name-defined]
        only_this: Any = Literal[name]
        own = create_model(f"{name.title().replace('-', '')}Study", __base__=base, kind=(only_this, ...))
        any_kind = any_kind | own if any_kind else own
    dialect = {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "title": "explainee-study, version 3",
    }
    return dialect | TypeAdapter(any_kind).json_schema()


def export_study(study: Study) -> str:
    return "".join(_own_pieces(study))


def stream_study(study: Study) -> Iterator[str]:
    """Yield the study's file in flat memory, as it was at one moment however slow the download is."""
    with TemporaryFile("w+", encoding="utf-8", newline="") as file:
        with one_moment():
            file.writelines(_own_pieces(Study.objects.get(pk=study.pk)))
        file.seek(0)
        while piece := file.read(2**16):
            yield piece


def _own_pieces(study: Study) -> Iterator[str]:
    items = study.items.iterator(ITEMS_PER_QUERY)
    names = study.pictures.values_list("name", flat=True)
    return file_pieces(study, drafts.design_of(study), items, {name: name for name in names})


def file_pieces(
    study: Study, design: Json, items: Iterable[Item], picture_names: Mapping[str, str]
) -> Iterator[str]:
    """Yield a study file, with one line for each item and each picture.

    `picture_names` has the name that each picture gets in the file, by the name under which it is stored.
    """
    head = {"format": "explainee-study", "version": 3, "template": study.template, "kind": study.kind}
    yield json.dumps(head | design, indent=1, ensure_ascii=False).removesuffix("\n}")
    yield f',\n "settings": {sizes.compact_json(study.settings)},\n "items": ['
    for number, item in enumerate(items):
        yield f"{',' if number else ''}\n  {sizes.item_json(item)}"
    yield '\n ],\n "pictures": {'
    for number, (stored_name, name) in enumerate(picture_names.items()):
        content = b64encode(study.pictures.get(name=stored_name).content).decode()
        yield f'{"," if number else ""}\n  {sizes.compact_json(name)}: "{content}"'
    yield "\n }\n}\n"


def import_study(source: Source, owner: User, *, simulated: bool = False) -> Study:
    """Make a draft from a study file."""
    source = Source.open(source, sizes.FILE.bytes)
    limits = {"max_values": sizes.FILE.values, "max_containers": sizes.FILE.containers}
    version = read_json(source, Header, **limits).version
    shape: Any = {1: Version1, 2: Version2}.get(version, StudyFile)
    document: Any = read_json(source, shape, **limits)
    shown = ((item.name, item.stage) for item in document.items)
    source.understood.show(counted(len(document.items), "item"), ("name", "stage"), shown)
    try:
        document = _from_version_1(document) if version == 1 else document
        document = _from_version_2(document) if version <= 2 else document
        return _store(document, owner, simulated, is_first_version=version == 1)
    except pydantic.ValidationError as error:
        raise source.error(first_problem(error)) from error
    except InputError as error:
        raise source.error(str(error)) from error


def _from_version_1(old: Version1) -> Version2:
    fields = old.model_extra or {}
    fields |= {"version": 2, "kind": old.kind, "language": old.language, "items": []}
    fields |= version_1.upgrade_design(dict(old))
    for item in old.items:
        data, explanations = version_1.upgrade_item(old.kind, item.data)
        fields["items"].append({"name": item.name, "data": data, "explanations": explanations})
    Version2.model_validate(fields)
    contents = [(item["data"], item["explanations"]) for item in fields["items"]]
    if isinstance(settings := fields.get("settings"), dict):
        settings |= version_1.upgrade_settings(old.kind, settings, contents)
    return Version2.model_validate(fields)


def _from_version_2(old: Version2) -> StudyFile:
    for item in old.items:
        item.data = version_2.upgrade_item(old.kind, item.data)
    conditions = list(map(version_2.upgrade_condition, old.conditions))
    return StudyFile.model_validate(dict(old) | {"version": 3, "conditions": conditions})


@transaction.atomic
def _store(document: StudyFile, owner: User, simulated: bool, *, is_first_version: bool) -> Study:
    # In Python's mode, since JSON's turns NaN into null. Item by item, since a dump copies them.
    drafts.require_storable(document.model_dump(exclude={"pictures", "items"}))
    for item in document.items:
        drafts.require_storable(item.model_dump(), "items")
    if document.kind not in KINDS:
        raise InputError(f"kind: must be one of {', '.join(KINDS)}.")
    study = Study(owner=owner, simulated=simulated, template=document.template, kind=document.kind)
    drafts.apply_design(study, document.model_dump(mode="json", include=set(drafts.Design.model_fields)))
    study.save()
    drafts.set_material(study, [Item(**dict(item)) for item in document.items], document.settings)
    if document.pictures:
        # Each text goes as soon as it is decoded, since together they can take hundreds of megabytes.
        files = [_decoded(name, document.pictures.pop(name)) for name in list(document.pictures)]
        pictures.add(study, files, for_screen=False)
    # Later versions can hold an unfinished draft. In version 1, this is a faulty file.
    if is_first_version and document.items and (problems := task_of(study).template.problems()):
        raise InputError(problems[0])
    return study


def _decoded(name: str, text: str) -> Source:
    try:
        return Source(name, b64decode(text, validate=True))
    except ValueError:
        raise InputError(f"pictures: {name} is not in Base64.") from None
