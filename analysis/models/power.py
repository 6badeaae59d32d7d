from copy import copy
from statistics import fmean

from django.urls import reverse

from studies.models import Job


class PowerPlan(Job):
    """The job that holds a power plan. Its parts run the replicates, and a last one sums them up."""

    class Meta:
        proxy = True

    def get_absolute_url(self) -> str:
        return reverse("admin:analysis_powerplan_change", args=[self.pk])

    def as_a_whole(self) -> "PowerPlan":
        """A copy, not to be saved, whose state, progress and error are those of all parts together."""
        whole, parts = copy(self), list(self.parts.all())
        if parts:
            states = {part.state for part in parts}
            if {Job.State.QUEUED, Job.State.FINISHED} <= states:
                states.add(Job.State.RUNNING)
            # While anything is pending, the page must offer to cancel it.
            whole.state = next(
                s for s in ("running", "queued", "failed", "cancelled", "finished") if s in states
            )
            whole.progress = fmean(part.progress for part in parts)
            whole.activity = f"Simulating studies: {whole.progress:.0%}"
            whole.error = next((part.error for part in parts if part.error), "")
        return whole
