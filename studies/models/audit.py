from django.conf import settings
from django.db import models

from studies.models.participant import Participant
from studies.models.study import Study


class AuditEntry(models.Model):
    """Something that was done to a study or its money. It holds neither platform ids nor answers."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="audit_entries")
    actor = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+")
    """None for what Explainee did by itself."""
    participant = models.ForeignKey(Participant, models.SET_NULL, null=True, related_name="+")
    action = models.CharField(max_length=60)
    detail = models.TextField(blank=True)
    at = models.DateTimeField(auto_now_add=True)

    visible_through = ["study"]

    class Meta:
        verbose_name_plural = "entries in studies' logs"
        ordering = ["-pk"]
