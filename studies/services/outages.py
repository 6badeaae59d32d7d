"""Time in which participants could not reach the server, because it slept, was stopped or lost its tunnel.

That time is the researcher's loss. It does not count towards anybody's silence, so it costs no seat, and
whoever was working is marked as interrupted, so that it costs no pay.
"""

from datetime import datetime, timedelta

from django.conf import settings
from django.db import transaction
from django.db.models import F, Q, QuerySet, Value
from django.db.models.functions import Least
from django.utils import timezone

from studies.models import Participant, Recruitment, Study, Uptime


def down_since(study: Study) -> datetime | None:
    """Return when the study's address was last reached, if that is so long ago that it is an outage."""
    given = Recruitment.objects.filter(study=study).values_list("public_url", flat=True).first()
    uptime = _in_an_outage(given or settings.PUBLIC_URL).first()
    return uptime.up_at if uptime else None


def note_up() -> bool:
    """Record that the public address can be reached now, and say whether that ends an outage."""
    now, address = timezone.now(), settings.PUBLIC_URL
    with transaction.atomic():
        if ended := _in_an_outage(address).select_for_update().first():
            _give_time_back(ended.up_at, now)
        Uptime.objects.update_or_create(address=address, defaults={"up_at": now, "problem": ""})
    return ended is not None


def note_down(problem: str) -> bool:
    """Record why the public address cannot be reached, and say whether that has just become an outage."""
    Uptime.objects.get_or_create(address=settings.PUBLIC_URL, defaults={"up_at": timezone.now()})
    lasting = _in_an_outage(settings.PUBLIC_URL)
    is_new = lasting.filter(problem="").exists()
    lasting.update(problem=problem)
    return is_new


def present_problem() -> str | None:
    """Return why the public address cannot be reached, if there is an outage."""
    uptime = _in_an_outage(settings.PUBLIC_URL).first()
    return (uptime.problem or "It has not been reached since the server started or woke.") if uptime else None


def _in_an_outage(address: str) -> QuerySet[Uptime]:
    since = timezone.now() - timedelta(seconds=settings.OUTAGE_SECONDS)
    return Uptime.objects.filter(address=address, up_at__lt=since)


def _give_time_back(start: datetime, end: datetime) -> None:
    elsewhere = Recruitment.objects.exclude(public_url__in=["", settings.PUBLIC_URL]).values("study")
    people = Participant.objects.payable().exclude(study__in=elsewhere)
    working = Q(status=Participant.Status.ACTIVE)
    # Whoever finished at the last moment may not have got their completion code.
    people.filter(working | Q(finished_at__gte=start)).update(interrupted=True)
    people.filter(working).update(last_seen_at=Least(F("last_seen_at") + (end - start), Value(end)))
