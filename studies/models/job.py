from functools import cached_property
from typing import Literal

from django.conf import settings
from django.db import models
from django.urls import reverse
from django.utils import timezone

from studies.models.corpus import Corpus
from studies.models.study import Study

Queue = Literal["short", "long"]
REPORT = "report"
"""The kind of the jobs that carry out a study's own analysis."""


class Job(models.Model):
    """Work for a Celery worker. This row is the truth; a message in the broker only points to it."""

    class State(models.TextChoices):
        QUEUED = "queued"
        RUNNING = "running"
        FINISHED = "finished"
        FAILED = "failed"
        CANCELLED = "cancelled"

    PENDING = (State.QUEUED, State.RUNNING)

    kind = models.CharField(max_length=40)
    queue = models.CharField(max_length=10, default="long")
    title = models.CharField(max_length=300)
    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+")
    study = models.ForeignKey(Study, models.CASCADE, null=True, related_name="jobs")
    corpus = models.ForeignKey(Corpus, models.CASCADE, null=True, related_name="jobs")
    parent = models.ForeignKey("self", models.CASCADE, null=True, related_name="parts")
    key = models.CharField(max_length=200, null=True, unique=True)
    """Set where asking twice must give one job."""
    arguments = models.JSONField(default=dict)

    state = models.CharField(max_length=10, choices=State, default=State.QUEUED, db_index=True)
    run = models.PositiveIntegerField(default=0)
    """Counts the starts. A worker may write only while the count is the one that it claimed."""
    interruptions = models.PositiveIntegerField(default=0)
    progress = models.FloatField(default=0)
    activity = models.CharField(max_length=300, blank=True)
    error = models.TextField(blank=True)
    result = models.JSONField(default=dict)
    form_address = models.TextField(blank=True)
    """Of the form whose upload it reads, with the choices that were made there."""
    understood = models.JSONField(null=True)
    """What it made of each upload, by the file's name. It quotes rows, so it is kept for only a day."""
    answers_erased = models.BooleanField(default=False)
    """It used answers that have since been erased."""
    sample = models.CharField(max_length=64, blank=True)
    """For an analysis, a digest of who was usable when it started."""

    created_at = models.DateTimeField("created", auto_now_add=True)
    started_at = models.DateTimeField(null=True)
    ended_at = models.DateTimeField(null=True)
    heard_at = models.DateTimeField(default=timezone.now)
    """When it was last sent to the broker or gave a sign of life."""

    visible_through = ["study", "corpus", "owner"]

    class Meta:
        ordering = ["-pk"]

    def __str__(self) -> str:
        return self.title

    def get_absolute_url(self) -> str:
        return reverse("admin:studies_job_change", args=[self.pk])

    def file_url(self, name: str) -> str:
        return reverse("admin:studies_job_file", args=[self.pk, name])

    def read(self, name: str) -> bytes:
        return bytes(self.files.get(name=name).content)

    @property
    def is_pending(self) -> bool:
        return self.state in self.PENDING

    @cached_property
    def is_out_of_date(self) -> bool:
        """Whether someone has finished, been excluded, taken back in or erased since this analysis."""
        if self.answers_erased or not (self.sample and self.study and self.state == self.State.FINISHED):
            return self.answers_erased
        return self.sample != self.study.participants.sample_digest()

    @property
    def can_retry(self) -> bool:
        return self.state in (self.State.FAILED, self.State.CANCELLED)


class JobFile(models.Model):
    """Kept in the database, so that web processes and workers share no disk and one backup holds all."""

    job = models.ForeignKey(Job, models.CASCADE, related_name="files")
    name = models.CharField(max_length=300)
    is_input = models.BooleanField(default=False)
    content = models.BinaryField()

    visible_through = ["job"]

    class Meta:
        verbose_name = "stored file"
        ordering = ["pk"]
        constraints = [models.UniqueConstraint(fields=["job", "name"], name="one_file_a_name")]
