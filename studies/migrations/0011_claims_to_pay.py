"""Fills in, for older rows, what `recruiting.services.entitlements` derives pay from."""

from typing import Any

from django.db import migrations
from django.db.models import Exists, F, OuterRef, Q


def note_screen_outs(apps: Any, schema_editor: Any) -> None:
    """A withdrawal or an erasure overwrote the status, but the log or the ledger still shows the screen-out."""
    logged = apps.get_model("studies", "AuditEntry").objects.filter(action="failed the comprehension check")
    paid = apps.get_model("studies", "Payment").objects.filter(
        purpose__in=["screened out", "bonus: screened-out"]
    )
    apps.get_model("studies", "Participant").objects.filter(
        Q(status="screened_out")
        | Exists(logged.filter(participant=OuterRef("pk")))
        | Exists(paid.filter(participant=OuterRef("pk")))
    ).update(screened_out_at=F("last_seen_at"))


def tie_bonuses_to_rewards(apps: Any, schema_editor: Any) -> None:
    """A bonus that was entered by hand for work that is turned down may have been meant as compensation."""
    payments = apps.get_model("studies", "Payment").objects
    rewards = payments.filter(participant=OuterRef("participant"), purpose="reward")
    is_turned_down = (
        Q(submission__status__in=["rejected", "returned"])
        | Q(submission__decision__in=["reject", "return"])
        | (Exists(rewards) & ~Exists(rewards.exclude(state="cancelled")))
    )
    bonuses = payments.filter(purpose__startswith="bonus: ", participant__finished_at__isnull=False)
    compensations = bonuses.filter(is_turned_down, purpose__startswith="bonus: by hand ")
    bonuses.exclude(pk__in=list(compensations.values_list("pk", flat=True))).update(follows_reward=True)


class Migration(migrations.Migration):
    dependencies = [("studies", "0010_entitlements")]
    operations = [
        migrations.RunPython(step, migrations.RunPython.noop)
        for step in (note_screen_outs, tie_bonuses_to_rewards)
    ]
