"""What recruiting does when a study is cloned, or a participant erased."""

from typing import Any

from django.dispatch import receiver

from explainee.errors import InputError
from recruiting.recruiters.routes import recruitment_of, uses_platform
from recruiting.services import entitlements, ledger, quotes, submissions
from studies.models import Participant, Payment, Recruitment, Study
from studies.signals import erasing_participant, study_cloned

# Not the completion addresses: they lead to the original's page on its platform.
COPIED_OFFER = ("route", "id_parameter", "description", "minutes", "pilot")
COPIED_PAY = ("currency", "reward", "screen_out_reward", "right_answer_bonus", "top_up_budget", "approval")
COPIED_AUDIENCE = ("countries", "languages", "min_age", "max_age", "desktop_only")
COPIED_STANDING = ("min_approval_rate", "min_approved_tasks")


@receiver(study_cloned)
def _copy_recruitment(original: Study, copy: Study, **signal: Any) -> None:
    """Give a clone the same settings. An original that people have finished becomes its pilot."""
    if copy.simulated:
        return
    recruitment = recruitment_of(original)
    names = COPIED_OFFER + COPIED_PAY + COPIED_AUDIENCE + COPIED_STANDING
    values = {name: getattr(recruitment, name) for name in names}
    if quotes.finishing_times(original):
        values["pilot"] = original
    Recruitment.objects.create(study=copy, **values)


@receiver(erasing_participant)
def _erase_platform_ids(participant: Participant, **signal: Any) -> None:
    _require_settled(participant)
    submissions.erase_platform_ids(participant)


def _require_settled(participant: Participant) -> None:
    """Refuse while money is unsettled, unless a platform is about to pay it for their submission."""
    study, State = participant.study, Payment.State
    if not uses_platform(study):
        ledger.approve_by_rule(study)
    entitlements.update(study, [participant])
    unsettled = participant.payments.filter(state__in=[State.PROPOSED, *Payment.OWED])
    if unsettled.exclude(state__in=[State.DUE, State.SENDING, State.SENT], submission__isnull=False).exists():
        raise InputError(
            "They are owed money, which an erasure would leave unpaid. Settle that first, under Pay."
        )
    has_waiting_bonus = participant.payments.filter(state=State.WITHHELD).exists()
    if entitlements.is_undecided(participant) and (has_waiting_bonus or not uses_platform(study)):
        page = "Review" if hasattr(participant, "submission") else "Pay"
        raise InputError(f"Their pay waits for your decision on their work. Settle that first, under {page}.")
