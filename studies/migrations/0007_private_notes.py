"""Fills the fields of 0006 for rows that are older."""

import hashlib
from itertools import combinations
from typing import Any

from django.db import migrations
from django.db.models import F, Q

RULES = ("failed traps", "too fast", "flat answers")
AUTOMATIC_REASONS = [
    "",
    "surplus: the seat had gone to someone else",
    *(", ".join(broken) for count in (1, 2, 3) for broken in combinations(RULES, count)),
]
ANALYSES = ("fit", "decision-report", "report", "exploration")


def make_reasons_private(apps: Any, schema_editor: Any) -> None:
    people = apps.get_model("studies", "Participant").objects
    by_hand = people.exclude(exclusion_reason__in=AUTOMATIC_REASONS)
    by_hand.update(exclusion_note=F("exclusion_reason"))
    by_hand.update(exclusion_reason="excluded by the researcher")


def count_earlier_bonuses(apps: Any, schema_editor: Any) -> None:
    bonuses = apps.get_model("studies", "Payment").objects.filter(kind="bonus", first_sent_at__isnull=False)
    for bonus in bonuses.exclude(submission=None):
        equal = bonuses.filter(submission=bonus.submission_id, amount=bonus.amount, paid_by_hand=False)
        earlier = equal.filter(state="paid", last_sent_at__lte=bonus.first_sent_at).exclude(pk=bonus.pk)
        bonuses.filter(pk=bonus.pk).update(listed_before=bonus.foreign_bonuses + earlier.count())


def note_samples(apps: Any, schema_editor: Any) -> None:
    """Who was usable then is not stored. It is who had finished by then, unless a researcher stepped in since."""
    jobs = apps.get_model("studies", "Job").objects
    for job in jobs.filter(kind__in=ANALYSES, state="finished", study__isnull=False):
        people = job.study.participants.filter(is_preview=False)
        began = job.started_at or job.created_at
        decisions = job.study.audit_entries.filter(Q(action="excluded") | Q(action="reinstated"))
        was_changed = decisions.filter(actor__isnull=False, at__gt=began).exists()
        # Such an analysis has a researcher's words about a person in its files.
        was_changed |= people.exclude(exclusion_note="").exists()
        usable = people.filter(status="completed", exclusion_reason="", finished_at__lte=began).order_by("pk")
        digest = hashlib.sha256(repr(list(usable.values_list("pk", flat=True))).encode()).hexdigest()
        jobs.filter(pk=job.pk).update(sample="changed" if was_changed else digest)


class Migration(migrations.Migration):
    dependencies = [("studies", "0006_money_and_privacy")]
    operations = [
        migrations.RunPython(step, migrations.RunPython.noop)
        for step in (make_reasons_private, count_earlier_bonuses, note_samples)
    ]
