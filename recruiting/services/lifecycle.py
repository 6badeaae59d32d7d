"""Launching, pausing, resuming and closing."""

from dataclasses import dataclass

from django.contrib.auth.models import User
from django.utils import timezone

from explainee.errors import InputError
from explainee.wording import counted
from recruiting.services import addresses, recruiting
from recruiting.services.prices import Price
from recruiting.services.quotes import Confirmation
from studies.models import Study
from studies.money import format_money
from studies.registry import task_of
from studies.services import audit, checks, consent, registration, seats

State = Study.State


@dataclass(frozen=True)
class LaunchCheck:
    """What the panel, the API and the command line show before a launch."""

    problems: list[str]
    """Each of these stops the launch."""
    warnings: list[str]
    facts: dict[str, str]
    confirmation: Confirmation | None
    """What the researcher must confirm, if the launch spends money."""


def check_launch(study: Study, price: Price | None = None) -> LaunchCheck:
    """Without a `price`, what the platform would charge is left out."""
    task = task_of(study)
    # Simulated participants read nothing, so a draft can be rehearsed before its texts are ready.
    blanks = [] if study.simulated else checks.blanks_in_texts(study)
    problems = checks.design_problems(task) + blanks + recruiting.problems(study, price)
    warnings, facts = checks.launch_warnings(task), checks.launch_facts(task)
    if confirmation := None if problems else recruiting.confirmation(study, price):
        warnings += confirmation.warnings
        facts |= dict(confirmation.facts)
    return LaunchCheck(problems, warnings, facts, confirmation)


def launch_problems(study: Study, price: Price | None = None) -> list[str]:
    return check_launch(study, price).problems


def launch(
    study: Study, actor: User, *, confirmed_total: int | None = None, price: Price | None = None
) -> None:
    """Freeze a draft and open it. Where that spends money, the caller repeats the total that they saw.

    Without the `price` that they saw, the platform is asked for it.
    """
    study.refresh_from_db()
    if not study.is_draft:
        raise InputError("The study has been launched already.")
    # Asked before taking the lock, because a platform may be slow to answer.
    price = price or recruiting.fresh_price(study)
    check = check_launch(study, price)
    if check.problems:
        raise InputError(" ".join(check.problems))
    confirmation = check.confirmation
    if confirmation and confirmed_total != confirmation.total:
        total = format_money(confirmation.total, confirmation.currency)
        raise InputError(f"Launching spends money. Confirm the total of {total}.")
    if not study.simulated:
        addresses.require_open_tunnel()
    with seats.locked(study.pk) as current:
        if any(
            getattr(current, field.attname) != getattr(study, field.attname) for field in Study._meta.fields
        ):
            raise InputError("The study changed just now. Look at it again.")
        study.lab_details = consent.details_of(study)
        registration.freeze(study)
        study.state, study.launched_at = State.OPEN, timezone.now()
        study.save(update_fields=["state", "launched_at", "lab_details", "registered"])
        study.participants.all().delete()
        seats.add_seats(study)
        consent.publish(study)
        audit.record(study, actor, "launched", counted(study.places, "place"))
        recruiting.launched(study, actor, confirmation)


def pause(study: Study, actor: User | None) -> None:
    """Admit nobody new. Whoever has a seat can finish."""
    _move(study, actor, "paused", [State.OPEN], State.PAUSED)


def resume(study: Study, actor: User) -> None:
    _move(study, actor, "resumed", [State.PAUSED], State.OPEN)


def close(study: Study, actor: User | None) -> None:
    """Admit nobody new, for good. Whoever has a seat can finish."""
    _move(study, actor, "closed", [State.OPEN, State.PAUSED], State.CLOSED)


def _move(study: Study, actor: User | None, action: str, sources: list[State], target: State) -> None:
    with seats.locked(study.pk) as current:
        if current.state not in (*sources, target):
            raise InputError(f"A study that is {current.state} cannot be {action}.")
        if current.state != target:
            current.state = target
            current.save(update_fields=["state"])
            audit.record(current, actor, action)
            recruiting.study_changed(current)
    study.state = target
