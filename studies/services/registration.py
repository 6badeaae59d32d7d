"""What a study's design was when it was preregistered, and what has been changed since."""

import hashlib
import json
from collections.abc import Iterable

from django.utils import timezone
from pydantic import BaseModel

from explainee.design.stages import Consent, Debrief
from studies.material import ITEMS_PER_QUERY
from studies.models import Study
from studies.services import sizes

DIGEST = "sha256:"
"""Begins a fact that is too long to keep, or to quote."""


def follow(study: Study) -> None:
    """Note a draft's design as the registered one, if its plan has a new id. The caller saves the study."""
    name = study.plan.registration if study.plan else ""
    if not name:
        study.registered = {}
    elif name != study.registered.get("id"):
        study.registered = {"id": name, "on": timezone.localdate().isoformat(), "facts": _facts(study)}


def freeze(study: Study) -> None:
    """Keep the changes in words at launch, since a later release may store the same design otherwise."""
    if study.registered:
        study.registered = study.registered | {"changes": changes(study)}


def changes(study: Study) -> list[str]:
    """Return a sentence on each part of the design that differs from what was registered."""
    if not study.registered or "changes" in study.registered:
        return study.registered.get("changes", [])
    before = study.registered["facts"]
    return [
        f"The {part} changed after the registration."
        if now.startswith(DIGEST)
        else f"The {part} was registered as {before[part]}, and is {now}."
        for part, now in _facts(study).items()
        if before.get(part, now) != now
    ]


def _facts(study: Study) -> dict[str, str]:
    plan = study.plan
    assert plan is not None
    stages = (stage for stage in study.stages if not isinstance(stage, Consent | Debrief))
    arrangement = f"{study.within_subjects} {study.between_factor}"
    material = [
        *map(_digest, ([sizes.item_json(item)] for item in study.items.iterator(ITEMS_PER_QUERY))),
        *study.pictures.values_list("digest", flat=True),
        json.dumps(study.settings.get("hidden_fields") or []),
    ]
    return {
        "hypotheses": _digest(plan.hypotheses.split()),
        "primary outcome": f"“{plan.outcome}”",
        "planned comparisons": _digest([str(plan.comparisons)]),
        "smallest effect of interest": f"{plan.smallest_effect:g}" if plan.smallest_effect else "none",
        "number of participants": str(study.places),
        "conditions": _digest(map(_as_text, study.conditions)),
        "assignment of people to conditions": _digest([arrangement]),
        "instructions, stages or questions": _digest(map(_as_text, stages)),
        "items": _digest(material),
        "number of attention checks that may be failed": str(study.max_failed_traps),
        "least median time": f"{study.min_median_seconds:g} s",
        "greatest share of equal answers": f"{study.max_same_answer_percent}%",
    }


def _as_text(part: BaseModel) -> str:
    # Saving a form unchanged gives its texts other line ends.
    return part.model_dump_json(exclude_defaults=True).replace("\\r\\n", "\\n")


def _digest(texts: Iterable[str]) -> str:
    return DIGEST + hashlib.sha256(json.dumps(list(texts)).encode()).hexdigest()
