"""Launching, pausing, resuming and closing."""

import re
from typing import Any

from django.utils import timezone

from explainee.errors import InputError
from studies.kinds import kind_of
from studies.models import ConsentVersion, Study
from studies.services import audit, recruiting, seats

State = Study.State
# The templates mark in this way what only the researcher can say.
BLANK_TO_FILL = re.compile(r"\[\[(.+?)\]\]")


def design_problems(study: Study) -> list[str]:
    """What stands in the way of a preview."""
    kind, items = kind_of(study), list(study.items.values_list("data", flat=True))
    if not items:
        return [f"The study has no {kind.item_noun} yet. Choose them under Material."]
    if len(items) < len(study.orders[0]):
        return [f"There are fewer {kind.item_noun} than blocks."]
    try:
        kind.check_material(study, items)
    except InputError as error:
        return [str(error)]
    return []


def launch_problems(study: Study) -> list[str]:
    return design_problems(study) + recruiting.problems(study)


def launch_warnings(study: Study) -> list[str]:
    warnings, orders, blocks = [], len(study.orders), len(study.orders[0])
    if study.places % orders:
        fewer = study.places - study.places % orders
        better = f"{fewer} or {fewer + orders}" if fewer else str(orders)
        warnings.append(
            f"{study.places} places do not divide by the {orders} orders of conditions, so the groups will be"
            f" unequal. {better} places would."
        )
    if study.items.count() % blocks:
        warnings.append(
            f"The {kind_of(study).item_noun} do not divide by the {blocks} blocks, which will be unequal."
        )
    if blanks := BLANK_TO_FILL.findall(study.consent + study.instructions + study.debrief):
        warnings.append(f"The texts still have blanks to fill in: {'; '.join(dict.fromkeys(blanks))}.")
    if study.traps and study.max_failed_traps >= study.traps:
        warnings.append("Participants may fail every trap, so the traps exclude nobody.")
    return warnings + kind_of(study).warnings(study)


def launch(study: Study, actor: Any, *, confirmed_total: int | None = None) -> None:
    """Freeze a draft and open it. Where that spends money, the caller repeats the total that they saw."""
    study.refresh_from_db()
    if not study.is_draft:
        raise InputError("The study has been launched already.")
    # Asked before taking the lock, because a platform may be slow to answer.
    if problems := launch_problems(study):
        raise InputError(" ".join(problems))
    confirmation = recruiting.confirmation(study)
    if confirmation and confirmed_total != confirmation.total:
        raise InputError(f"Launching spends money. Confirm the total of {confirmation.total} minor units.")
    with seats.locked(study.pk) as current:
        if any(
            getattr(current, field.attname) != getattr(study, field.attname) for field in Study._meta.fields
        ):
            raise InputError("The study changed just now. Look at it again.")
        study.state, study.launched_at = State.OPEN, timezone.now()
        study.save(update_fields=["state", "launched_at"])
        study.participants.all().delete()
        seats.add_seats(study)
        publish_consent(study)
        audit.record(study, actor, "launched", f"{study.places} places")
        recruiting.launched(study, actor, confirmation)


def pause(study: Study, actor: Any) -> None:
    """Admit nobody new. Whoever has a seat can finish."""
    _move(study, actor, "paused", [State.OPEN], State.PAUSED)


def resume(study: Study, actor: Any) -> None:
    _move(study, actor, "resumed", [State.PAUSED], State.OPEN)


def close(study: Study, actor: Any) -> None:
    """Admit nobody new, for good. Whoever has a seat can finish."""
    _move(study, actor, "closed", [State.OPEN, State.PAUSED], State.CLOSED)


def publish_consent(study: Study) -> ConsentVersion:
    """The version that holds the study's present consent text. Needs the lock."""
    latest = study.consent_versions.last()
    # A browser sends an untouched text back with other line ends.
    if latest and latest.text.strip().splitlines() == study.consent.strip().splitlines():
        return latest
    return study.consent_versions.create(number=latest.number + 1 if latest else 1, text=study.consent)


def _move(study: Study, actor: Any, action: str, sources: list[State], target: State) -> None:
    with seats.locked(study.pk) as current:
        if current.state not in (*sources, target):
            raise InputError(f"A study that is {current.state} cannot be {action}.")
        if current.state != target:
            current.state = target
            current.save(update_fields=["state"])
            audit.record(current, actor, action)
            recruiting.study_changed(current, actor)
    study.state = target
