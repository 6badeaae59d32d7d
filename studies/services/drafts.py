"""Making and changing studies that have not been launched."""

from collections.abc import Mapping, Sequence
from copy import deepcopy
from typing import Any

from django.contrib.auth.models import User
from django.db import transaction

from explainee.errors import InputError
from studies.limits import MAX_ITEMS
from studies.models import Item, Study
from studies.services import audit, checks, seats
from studies.signals import study_cloned

DESIGN_FIELDS = (
    *("title", "template", "kind", "language", "text_language", "places", "seed"),
    *("conditions", "within_subjects", "stages", "settings"),
    *("max_failed_traps", "min_median_seconds", "max_same_answer_percent", "idle_minutes"),
)


def set_material(study: Study, items: Sequence[Item], settings: Mapping[str, Any]) -> None:
    """Replace a draft's items with copies of these, and merge `settings` into its own."""
    if len(items) > MAX_ITEMS:
        raise InputError(f"A study can have at most {MAX_ITEMS:,} items, and this would be {len(items):,}.")
    if len({item.name for item in items}) < len(items):
        raise InputError("Two items have the same name.")
    with seats.locked(study.pk) as current:
        require_draft(current)
        current.settings |= settings
        current.save(update_fields=["settings"])
        # A draft has no participants but previews, whose trials point to the old items.
        current.participants.all().delete()
        current.items.all().delete()
        _add_items(current, items)
        # A refusal rolls all of this back.
        checks.require_showable(current)
    study.settings = current.settings


@transaction.atomic
def clone(study: Study, owner: User, **changes: Any) -> Study:
    """A draft with the same design and material, and no participants."""
    values = deepcopy({name: getattr(study, name) for name in DESIGN_FIELDS})
    copy = Study.objects.create(owner=owner, **values | changes)
    copy.excluded_studies.set(study.excluded_studies.all())
    _add_items(copy, list(study.items.all()))
    study_cloned.send(Study, original=study, copy=copy)
    audit.record(copy, owner, "cloned", f"from study {study.pk}")
    return copy


def _add_items(study: Study, items: Sequence[Item]) -> None:
    Item.objects.bulk_create(
        Item(study=study, position=position, name=item.name, data=item.data, explanations=item.explanations)
        for position, item in enumerate(items)
    )


def require_draft(study: Study) -> None:
    if not study.is_draft:
        raise InputError("The study has been launched, so its design is frozen. Clone it to make changes.")
