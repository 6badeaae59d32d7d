"""Making and changing studies that have not been launched."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from copy import deepcopy
from typing import Annotated, Any

import pydantic
from django.contrib.auth.models import User
from django.core.exceptions import ValidationError
from django.db import transaction
from pydantic import Field

from explainee.design.conditions import Conditions
from explainee.design.limits import MAX_WORDING_CHARACTERS
from explainee.design.part import Part
from explainee.design.plan import Plan
from explainee.design.stages import Stages
from explainee.errors import InputError
from explainee.files.documents import first_problem
from studies.limits import MAX_ITEMS
from studies.models import Item, Study
from studies.registry import task_of
from studies.services import audit, checks, class_names, languages, plans, registration, seats, sizes
from studies.signals import study_cloned

LARGEST_STORED_NUMBER = 1e100


class Design(Part):
    """What a researcher can change in a draft, beside its material."""

    title: str
    public_title: str = ""
    """The title that participants see. If it is empty, they see `title`."""
    language: str
    """Of the participants' buttons and messages: a code such as en or pt-br."""
    text_language: str
    """Of the items."""
    phrases: dict[str, Annotated[str, Field(min_length=1, max_length=MAX_WORDING_CHARACTERS)]] = {}
    """Your own words for any of those buttons and messages, by their names."""
    places: int
    """How many usable participants are wanted."""
    seed: int
    conditions: Conditions
    within_subjects: bool
    between_factor: str = ""
    """Within subjects with two crossed factors, the one of which each participant meets only one level."""
    stages: Stages
    plan: Plan | None = None
    """The analysis plan. Without one, the report marks nothing as planned."""
    max_failed_traps: int
    min_median_seconds: float
    max_same_answer_percent: int
    idle_minutes: float


DESIGN_FIELDS = (*Design.model_fields, "template", "kind", "settings")


def design_of(study: Study) -> dict[str, Any]:
    """As plain JSON."""
    values = {name: getattr(study, name) for name in Design.model_fields}
    values["phrases"] = dict(sorted(study.phrases.items()))
    return Design(**values).model_dump(mode="json")


def apply_design(study: Study, design: Mapping[str, Any]) -> None:
    """Check a design that is given as plain JSON, and set it on this instance without saving."""
    require_storable(design)
    try:
        with keeping_texts_in_step(study):
            for name, value in Design.model_validate(design):
                setattr(study, name, value)
            study.clean_fields(exclude=["conditions", "stages", "plan"])
    except pydantic.ValidationError as error:
        raise InputError(first_problem(error)) from error
    except ValidationError as error:
        name, problems = next(iter(error.message_dict.items()))
        raise InputError(f"{name}: {problems[0]}") from error


@contextmanager
def keeping_texts_in_step(study: Study) -> Iterator[None]:
    """After the block's edits of a stored draft, carry a new language or name of a class to all its texts."""
    if study.pk is None or not study.is_draft:
        yield
        return
    language, labels = study.language, class_names.labels_of_classes(study.stages)
    yield
    class_names.spread_labels(study.stages, labels)
    if study.language != language:
        languages.follow_language(study, language)


def require_storable(value: object, place: str = "") -> None:
    """SQLite would take some of these, but its backup could then not be restored to PostgreSQL."""
    if isinstance(value, Mapping):
        for key, entry in value.items():
            require_storable(key, place)
            require_storable(entry, f"{place}.{key}" if place else key)
    elif isinstance(value, list | tuple):
        for entry in value:
            require_storable(entry, place)
    elif isinstance(value, str) and "\0" in value:
        raise InputError(f"{place[:200]}: it holds a null character, which cannot be stored.")
    elif isinstance(value, int | float) and not abs(value) <= LARGEST_STORED_NUMBER:
        raise InputError(f"{place[:200]}: it holds NaN or too large a number, which cannot be stored.")


@contextmanager
def changing(study: Study) -> Iterator[Study]:
    """The draft as it is now, under its lock. What leaves it ill-formed is refused, and rolled back."""
    with seats.locked(study.pk) as current:
        require_draft(current)
        # A draft has no participants but previews, whose trials would be out of date.
        current.participants.all().delete()
        main_measure = plans.planned_main_measure(task_of(current))
        yield current
        plans.follow_main_measure(task_of(current), main_measure)
        registration.follow(current)
        current.save()
        checks.require_well_formed(task_of(current))
        sizes.require_design_fits(design_of(current), current.settings)
    study.refresh_from_db()


def change_design(study: Study, changes: Mapping[str, Any]) -> None:
    with changing(study) as current:
        apply_design(current, design_of(current) | dict(changes))


def set_material(study: Study, items: Sequence[Item], settings: Mapping[str, Any]) -> None:
    """Replace a draft's items with copies of these, and merge `settings` into its own."""
    with changing(study) as current:
        replace_items(current, items, settings)


def replace_items(study: Study, items: Sequence[Item], settings: Mapping[str, Any]) -> None:
    """Needs `changing`."""
    if len(items) > MAX_ITEMS:
        raise InputError(f"A study can have at most {MAX_ITEMS:,} items, and this would be {len(items):,}.")
    names = Counter(item.name for item in items)
    if repeated := [name for name, count in names.items() if count > 1]:
        raise InputError(f"Two items have the same name, “{repeated[0]}”. Give each its own id.")
    study.settings |= settings
    study.settings |= task_of(study).accept(items)
    sizes.require_items_fit(items)
    study.items.all().delete()
    _add_items(study, items)


@transaction.atomic
def clone(study: Study, owner: User, **changes: Any) -> Study:
    """A draft with the same design and material, and no participants."""
    values = deepcopy({name: getattr(study, name) for name in DESIGN_FIELDS})
    if values["plan"]:
        # A registration is of one study.
        values["plan"].registration = ""
    copy = Study.objects.create(owner=owner, **values | changes)
    copy.excluded_studies.set(study.excluded_studies.all())
    _add_items(copy, list(study.items.all()))
    for picture in study.pictures.values("name", "digest", "media_type", "content").iterator(20):
        copy.pictures.create(**picture)
    study_cloned.send(Study, original=study, copy=copy)
    audit.record(copy, owner, "cloned", f"from study {study.pk}")
    return copy


def _add_items(study: Study, items: Sequence[Item]) -> None:
    copied = ("name", "stage", "data", "explanations", "covariates")
    Item.objects.bulk_create(
        Item(study=study, position=position, **{name: getattr(item, name) for name in copied})
        for position, item in enumerate(items)
    )


def require_draft(study: Study) -> None:
    if not study.is_draft:
        raise InputError("The study has been launched, so its design is frozen. Clone it to make changes.")
