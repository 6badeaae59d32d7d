"""Making and changing studies that have not been launched."""

from collections.abc import Mapping, Sequence
from typing import Any

from django.db import transaction

from explainee.errors import InputError
from studies.kinds import Json, kind_of
from studies.limits import MAX_ITEMS
from studies.models import Item, Study
from studies.services import audit, seats
from studies.signals import study_cloned

DESIGN_FIELDS = (
    *("title", "template", "kind", "language", "places", "seed", "conditions", "within_subjects"),
    *("consent", "instructions", "debrief", "wording", "settings"),
    *("traps", "max_failed_traps", "min_median_seconds", "max_same_answer_percent"),
    *("screens_colour_vision", "min_window_width", "idle_minutes"),
)


def set_material(study: Study, items: Sequence[tuple[str, Json]], settings: Mapping[str, Any]) -> None:
    """Replace a draft's items, given as (name, data), and merge `settings` into its own."""
    if len(items) > MAX_ITEMS:
        raise InputError(f"A study can have at most {MAX_ITEMS:,} items, and this would be {len(items):,}.")
    if len({name for name, _ in items}) < len(items):
        raise InputError("Two items have the same name.")
    with seats.locked(study.pk) as current:
        require_draft(current)
        current.settings |= settings
        kind_of(current).check_material(current, [data for _, data in items])
        current.save(update_fields=["settings"])
        # A draft has no participants but previews, whose trials point to the old items.
        current.participants.all().delete()
        current.items.all().delete()
        Item.objects.bulk_create(
            Item(study=current, position=position, name=name, data=data)
            for position, (name, data) in enumerate(items)
        )
    study.settings = current.settings


@transaction.atomic
def clone(study: Study, owner: Any, **changes: Any) -> Study:
    """A draft with the same design and material, and no participants."""
    values = {name: getattr(study, name) for name in DESIGN_FIELDS}
    copy = Study.objects.create(owner=owner, **values | changes)
    copy.excluded_studies.set(study.excluded_studies.all())
    Item.objects.bulk_create(
        Item(study=copy, position=item.position, name=item.name, data=item.data) for item in study.items.all()
    )
    study_cloned.send(Study, original=study, copy=copy)
    audit.record(copy, owner, "cloned", f"from study {study.pk}")
    return copy


def require_draft(study: Study) -> None:
    if not study.is_draft:
        raise InputError("The study has been launched, so its design is frozen. Clone it to make changes.")
