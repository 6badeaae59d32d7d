"""How a study finds its participants, and what its platform knows of them."""

import hashlib
import secrets
from datetime import timedelta

from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.utils import timezone

from studies.limits import MAX_PLATFORM_ID_CHARACTERS
from studies.models.participant import Participant, new_completion_code
from studies.models.study import Study
from studies.money import SYMBOLS, divide_up

LONGEST_DELAY = timedelta(minutes=10)
STALLED = "Nothing is being posted, approved or paid. Are the worker and the scheduler running?"


def new_token() -> str:
    return secrets.token_hex(16)


def new_outcome_codes() -> dict[str, str]:
    return {
        outcome: new_completion_code() for outcome in ("completed", "declined", "screened_out", "turned_away")
    }


def work_digest(work_id: str, worker_id: str) -> str:
    """Recognises a piece of work after its ids have been erased."""
    return hashlib.sha256(f"{work_id} {worker_id}".encode()).hexdigest()


class Recruitment(models.Model):
    """Amounts are whole minor units of `currency`. A study without this row recruits by a plain link."""

    class Route(models.TextChoices):
        LINK = "link", "A link"
        SONA = "sona", "SONA"
        PROLIFIC_LINK = "prolific_link", "Prolific, without an API token"
        PROLIFIC = "prolific", "Prolific"
        MTURK = "mturk", "Mechanical Turk"

    class Approval(models.TextChoices):
        UNREMARKABLE = "unremarkable", "Whoever finishes within the quality rules and without a flag"
        FINISHED = "finished", "Whoever finishes"
        NOBODY = "nobody", "Nobody: I review everyone"

    study = models.OneToOneField(Study, models.CASCADE, related_name="recruitment")
    route = models.CharField(max_length=20, choices=Route, default=Route.LINK)

    id_parameter = models.SlugField(default="id")
    completion_url = models.CharField(max_length=1000, blank=True)
    early_exit_url = models.CharField(max_length=1000, blank=True)

    description = models.TextField(max_length=2000, blank=True)
    currency = models.CharField(max_length=3, choices={code: code for code in SYMBOLS}, default="GBP")
    reward = models.PositiveIntegerField(default=0)
    screen_out_reward = models.PositiveIntegerField(default=0)
    """For whoever is screened out."""
    right_answer_bonus = models.PositiveIntegerField(default=0)
    minutes = models.PositiveSmallIntegerField(
        default=20, validators=[MinValueValidator(1), MaxValueValidator(600)]
    )
    pilot = models.ForeignKey(Study, models.SET_NULL, null=True, blank=True, related_name="+")
    top_up_budget = models.PositiveIntegerField(default=0)
    approval = models.CharField(max_length=20, choices=Approval, default=Approval.UNREMARKABLE)

    countries = models.JSONField(default=list, blank=True)
    languages = models.JSONField(default=list, blank=True)
    min_approval_rate = models.PositiveSmallIntegerField(
        null=True, blank=True, validators=[MaxValueValidator(100)]
    )
    min_approved_tasks = models.PositiveSmallIntegerField(null=True, blank=True)
    min_age = models.PositiveSmallIntegerField(null=True, blank=True, validators=[MaxValueValidator(120)])
    max_age = models.PositiveSmallIntegerField(null=True, blank=True, validators=[MaxValueValidator(120)])
    desktop_only = models.BooleanField(default=True)

    token = models.CharField(max_length=32, default=new_token)
    """Names our postings on the platform, so that one is found again after a lost reply."""
    outcome_codes = models.JSONField(default=new_outcome_codes)
    """For platforms on which all participants share their completion codes."""

    # What the researcher confirmed at launch.
    endpoint = models.CharField(max_length=300, blank=True)
    public_url = models.CharField(max_length=300, blank=True)
    """The server's address as the platform knows it. Blank for a plain link, or while it is not known."""
    confirmed_places = models.PositiveIntegerField(default=0)
    reward_fee = models.PositiveIntegerField(default=0)
    screen_out_slots = models.PositiveIntegerField(default=0)
    """How many screen-outs the platform pays by itself. With none, they are paid as bonuses."""

    added_screen_out_slots = models.PositiveIntegerField(default=0)
    """How many more were bought from the budget for replacements."""

    changed_at = models.DateTimeField(null=True)
    """When a researcher last asked for something. A closed study is watched for a while after."""
    next_sync_at = models.DateTimeField(null=True, db_index=True)
    sync_heard_at = models.DateTimeField(null=True)
    """The last sign of life of the synchronisation now running."""
    synced_at = models.DateTimeField(null=True)
    sync_problems = models.JSONField(default=list)
    kept_out = models.PositiveIntegerField(default=0)

    visible_through = ["study"]

    @property
    def problems(self) -> list[str]:
        """What the last synchronisation met, or that the next one is not coming."""
        if self.reward and self.next_sync_at and timezone.now() - self.next_sync_at > LONGEST_DELAY:
            return [STALLED, *self.sync_problems]
        return self.sync_problems

    def fee_on(self, amount: int) -> int:
        """At the rate at which the platform priced the reward at launch."""
        return divide_up(amount * self.reward_fee, self.reward or 1)

    @property
    def screen_out_cost(self) -> int:
        return self.screen_out_reward + self.fee_on(self.screen_out_reward)

    @property
    def affordable_places(self) -> int:
        left = max(0, self.top_up_budget - self.added_screen_out_slots * self.screen_out_cost)
        return self.confirmed_places + left // (self.reward + self.reward_fee)

    def budget_for(self, places: int) -> int:
        """Return the budget for replacements that so many places in all take, with the added slots."""
        replacements = max(0, places - self.confirmed_places) * (self.reward + self.reward_fee)
        return replacements + self.added_screen_out_slots * self.screen_out_cost


class Posting(models.Model):
    """A HIT on MTurk or a study on Prolific. It is written before the platform is asked for it."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="postings")
    number = models.PositiveIntegerField()
    places = models.PositiveIntegerField()
    creation_tried = models.BooleanField(default=False)
    remote_id = models.CharField(max_length=MAX_PLATFORM_ID_CHARACTERS, blank=True)
    remote_places = models.PositiveIntegerField(default=0)
    availability = models.CharField(max_length=10, blank=True)
    """The `Availability` that we last set on the platform. Blank while it has to be set again."""
    freed_places = models.PositiveIntegerField(default=0)
    """How many submissions had been returned or rejected when the posting was last seen on offer."""
    concurrent_limit = models.PositiveIntegerField(null=True, default=0)
    """How many the platform lets work at once. It is 0 for any number, and None while it is not known."""

    visible_through = ["study"]

    class Meta:
        ordering = ["number"]
        constraints = [models.UniqueConstraint(fields=["study", "number"], name="one_posting_a_number")]


class Submission(models.Model):
    """The platform's record of one person's attempt, and the researcher's decision against it, if any."""

    class Decision(models.TextChoices):
        REJECT = "reject"
        RETURN = "return"

    study = models.ForeignKey(Study, models.CASCADE, related_name="submissions")
    posting = models.ForeignKey(Posting, models.CASCADE, null=True, related_name="submissions")
    """None until the platform lists it, for a row that an erasure left behind."""
    digest = models.CharField(max_length=64)
    work_id = models.CharField(max_length=MAX_PLATFORM_ID_CHARACTERS, blank=True)
    platform_id = models.CharField(max_length=MAX_PLATFORM_ID_CHARACTERS, blank=True)
    participant = models.OneToOneField(Participant, models.SET_NULL, null=True, related_name="submission")
    is_repeat = models.BooleanField(default=False)
    """The same person has an earlier submission to this study."""

    status = models.CharField(max_length=20)
    """A `WorkStatus`."""
    code = models.CharField(max_length=64, blank=True)
    submitted_at = models.DateTimeField(null=True)
    return_requested_at = models.DateTimeField(null=True)
    bonuses = models.JSONField(default=list)
    """The amounts that the platform lists for this work, whoever sent them."""
    bonuses_read_at = models.DateTimeField(null=True)

    decision = models.CharField(max_length=10, choices=Decision, blank=True)
    ground = models.CharField(max_length=20, blank=True)
    message = models.TextField(blank=True)
    problem = models.TextField(blank=True)
    """Why the platform refused the decision."""

    visible_through = ["study"]

    class Meta:
        ordering = ["pk"]
        constraints = [models.UniqueConstraint(fields=["study", "digest"], name="one_submission_a_digest")]

    def __str__(self) -> str:
        return str(self.participant or f"submission {self.pk}")
