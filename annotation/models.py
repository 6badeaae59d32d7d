from django.db import models

from studies.models import Item, Participant


class Trial(models.Model):
    """One screen of one participant: exactly what it shows and, once given, its answer."""

    participant = models.ForeignKey(Participant, models.CASCADE, related_name="trials", db_index=False)
    position = models.PositiveSmallIntegerField()
    item = models.ForeignKey(Item, models.CASCADE, related_name="+")
    condition = models.CharField(max_length=40)
    display_index = models.PositiveSmallIntegerField(null=True)
    """How many trials other than traps came before. None for a trap."""
    shown = models.JSONField()

    answer = models.JSONField(null=True)
    comment = models.TextField(blank=True)
    time_ms = models.PositiveIntegerField(null=True)
    """From the painting of the stimulus to the answer, by the browser's clock."""
    away_ms = models.PositiveIntegerField(null=True)
    """The part of that time in which the tab was hidden."""
    automated = models.BooleanField(default=False)
    """The browser said that a program drives it, or the answer came from no real key or click."""
    answered_at = models.DateTimeField(null=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["participant", "position"], name="one_trial_a_position")
        ]

    @property
    def is_trap(self) -> bool:
        return self.display_index is None
