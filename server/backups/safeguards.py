"""A restored database has forgotten whatever happened after its backup, and money may have moved since."""

from datetime import datetime

from django.db.models import Q

from recruiting.recruiters.routes import uses_platform
from recruiting.services import ledger, lifecycle
from studies.models import Payment, Study
from studies.services import audit

RESTORED = "restored from a backup"


def after_restore(made_at: datetime) -> list[str]:
    """Stop whatever could spend twice until a researcher has looked, and say what was stopped."""
    notices, when = [], f"{made_at:%Y-%m-%d %H:%M} UTC"
    for study in Study.objects.filter(simulated=False).exclude(state=Study.State.DRAFT).order_by("pk"):
        audit.record(study, None, RESTORED, f"It was made on {when}.")
        on_platform = uses_platform(study)
        if on_platform and study.state == Study.State.OPEN:
            # Or the lost ratings of people who were paid would be bought again at once.
            lifecycle.pause(study, None)
            notices.append(f"“{study}” is paused. Compare it with its platform, then resume it.")
        # A platform approves a submission only once, so those rewards are safe to send again.
        repeatable = Q(kind=Payment.Kind.BONUS) if on_platform else Q()
        note = f"It may have been paid since the backup of {when}. Check before you send it."
        unsent = study.payments.filter(repeatable, state__in=[Payment.State.DUE, Payment.State.FAILED])
        withheld = study.payments.filter(repeatable, withheld_from=Payment.State.DUE)
        withheld.update(withheld_from=Payment.State.FAILED)
        if held := sum(
            ledger.move(each, Payment.State.FAILED, f"{each.note} {note}".strip()) for each in unsent
        ):
            notices.append(f"“{study}”: payments that may have been made since are held under Pay ({held}).")
    return notices
