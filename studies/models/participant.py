import hashlib
import secrets

from django.db import models
from django.utils import timezone
from django.utils.crypto import salted_hmac

from studies.limits import MAX_PLATFORM_ID_CHARACTERS
from studies.models.study import ConsentVersion, Study


def new_pseudonym() -> str:
    # With a letter first, since a spreadsheet would read 012345678901 or 1234e5678901 as a number.
    return secrets.choice("abcdef") + secrets.token_hex(6)[1:]


def new_completion_code() -> str:
    # Without the characters that are mistaken for one another.
    return "".join(secrets.choice("ACDEFHJKMNPRTUVWXY34679") for _ in range(8))


def id_digest(study: Study, platform_id: str) -> str:
    """Return what recognises an erased id in one study. It takes the server's secret key to test a guess."""
    return salted_hmac(f"erased id {study.key}", platform_id.casefold(), algorithm="sha256").hexdigest()


class ParticipantQuerySet(models.QuerySet["Participant"]):
    def counted(self) -> "ParticipantQuerySet":
        """Everyone but researchers' previews."""
        return self.filter(is_preview=False)

    def usable(self) -> "ParticipantQuerySet":
        return self.counted().filter(status=Participant.Status.COMPLETED, exclusion_reason="")

    def sample_digest(self) -> str:
        """Differs as soon as the usable participants do."""
        usable = self.usable().order_by("pk").values_list("pk", flat=True)
        return hashlib.sha256(repr(list(usable)).encode()).hexdigest()

    def known_as(self, identifier: str) -> "ParticipantQuerySet":
        """By platform id, pseudonym or completion code. Each is read in any letter case."""
        identifier = identifier.replace("\0", "").strip()
        ours = models.Q(pseudonym__iexact=identifier) | models.Q(completion_code__iexact=identifier)
        return self.filter(ours | models.Q(platform_id__iexact=identifier)) if identifier else self.none()

    def payable(self) -> "ParticipantQuerySet":
        """Real people. Whether they have earned anything is another question."""
        return self.counted().filter(study__simulated=False)


class Participant(models.Model):
    class Status(models.TextChoices):
        ARRIVED = "arrived"
        DECLINED = "declined"
        SCREENING = "screening"
        SCREENED_OUT = "screened_out"
        TURNED_AWAY = "turned_away"
        ACTIVE = "active"
        ABANDONED = "abandoned"
        COMPLETED = "completed"
        WITHDRAWN = "withdrawn"
        ERASED = "erased"

    class TurnedDown(models.TextChoices):
        """Why finished work earns nothing. Each value is also published as a reason for exclusion."""

        REJECTED = "rejected"
        ASKED_TO_RETURN = "asked to return the submission"
        RETURNED = "returned the submission"
        REFUSED = "reward refused"

    study = models.ForeignKey(Study, models.CASCADE, related_name="participants")
    pseudonym = models.CharField(max_length=40, unique=True, default=new_pseudonym)
    """Random, and the only name in exports other than the payment export."""
    is_preview = models.BooleanField(default=False)
    status = models.CharField(max_length=20, choices=Status, default=Status.ARRIVED)

    platform_id = models.CharField(max_length=MAX_PLATFORM_ID_CHARACTERS, blank=True)
    """The person's id on the platform. Blank for anyone who came without one."""
    work_id = models.CharField(max_length=MAX_PLATFORM_ID_CHARACTERS, blank=True)
    """Their assignment or submission, as their link claimed it. A returned one can go to someone else."""
    posting_id = models.CharField(max_length=MAX_PLATFORM_ID_CHARACTERS, blank=True)
    erased_id = models.CharField(max_length=64, blank=True)
    """The `id_digest` of an erased platform id, so that the person cannot start again as a newcomer."""
    completion_code = models.CharField(max_length=20, default=new_completion_code)

    consent = models.ForeignKey(ConsentVersion, models.RESTRICT, null=True, blank=True, related_name="+")
    order = models.PositiveSmallIntegerField(null=True, blank=True)
    """An index into `Study.orders`."""
    pool_seat = models.PositiveIntegerField(null=True, blank=True)
    """In a study with a pool, the seat whose items they got. They can fill no other."""
    instructions_read = models.PositiveSmallIntegerField(default=0)
    """How many of the study's stages of instructions they have passed."""

    arrived_at = models.DateTimeField(default=timezone.now)
    consented_at = models.DateTimeField(null=True, blank=True)
    started_at = models.DateTimeField(null=True, blank=True)
    finished_at = models.DateTimeField(null=True, blank=True)
    """Set once every answer is stored. It outlasts a withdrawal, and so does the claim to be paid."""
    screened_out_at = models.DateTimeField(null=True, blank=True)
    """It outlasts a withdrawal too, and so does the claim to the pay for a screen-out."""
    last_seen_at = models.DateTimeField(default=timezone.now)
    """An outage of the server moves this on by its length, because that silence was not theirs."""
    interrupted = models.BooleanField(default=False)
    """Whether the server could not be reached for a while as they worked."""

    page_loads = models.PositiveIntegerField(default=0)
    failed_traps = models.PositiveSmallIntegerField(null=True, blank=True)
    median_seconds = models.FloatField(null=True, blank=True)
    broken_rules = models.JSONField(default=list, blank=True)
    """Of "traps", "speed" and "flat": what the quality rules found, whatever the researcher decided."""
    flags = models.JSONField(default=list, blank=True)
    """Things for the researcher to look at. They decide nothing."""
    turned_down = models.CharField(max_length=40, choices=TurnedDown, blank=True)
    """Derived by `recruiting.services.entitlements`."""
    exclusion_reason = models.CharField(max_length=200, blank=True)
    """A category, which is published. It never holds a researcher's own words."""
    exclusion_note = models.CharField(max_length=200, blank=True)
    """The researcher's own words. They may name the person, so they are in no export."""

    objects = ParticipantQuerySet.as_manager()
    visible_through = ["study"]

    class Meta:
        ordering = ["pk"]
        indexes = [models.Index(fields=["status", "last_seen_at"]), models.Index(fields=["platform_id"])]
        constraints = [
            models.UniqueConstraint(
                fields=["study", "platform_id"], condition=~models.Q(platform_id=""), name="one_person_once"
            )
        ]

    def __str__(self) -> str:
        return self.pseudonym

    @property
    def failed_a_check(self) -> bool:
        """The screens for window and colour vision come before the start, and a check after it."""
        return self.status == self.Status.SCREENED_OUT and self.started_at is not None

    @property
    def can_be_paid(self) -> bool:
        """After an erasure, money can reach someone only through their submission on a platform."""
        return self.status != self.Status.ERASED or hasattr(self, "submission")

    @property
    def reloads(self) -> int:
        return max(0, self.page_loads - 1)

    @property
    def minutes(self) -> float | None:
        """From arrival to the last answer, which is the time that pay is judged by."""
        return (self.finished_at - self.arrived_at).total_seconds() / 60 if self.finished_at else None


class Seat(models.Model):
    """One of a study's places. Seats take turns through the orders, so the lowest free one evens them out."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="seats")
    number = models.PositiveIntegerField()
    order = models.PositiveSmallIntegerField()
    participant = models.OneToOneField(Participant, models.SET_NULL, null=True, related_name="seat")

    class Meta:
        ordering = ["number"]
        constraints = [models.UniqueConstraint(fields=["study", "number"], name="one_seat_a_number")]
