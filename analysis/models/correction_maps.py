from django.db import models

from studies.models import ScoreSet, SentenceScores


class CorrectedSet(models.Model):
    """A set of saliencies, corrected by one perception model."""

    score_set = models.ForeignKey(
        ScoreSet, models.CASCADE, related_name="corrected_sets", verbose_name="saliencies"
    )
    model_name = models.CharField("perception model", max_length=400)
    reference = models.CharField(max_length=10)
    display_index = models.PositiveIntegerField(null=True)
    """None for the average over a study."""
    removed_share = models.FloatField()
    notes = models.JSONField(default=list)
    created_at = models.DateTimeField("created", auto_now_add=True)

    visible_through = ["score_set"]

    class Meta:
        verbose_name = "set of correction maps"
        verbose_name_plural = "correction maps"
        ordering = ["-pk"]

    def __str__(self) -> str:
        return f"Correction maps of {self.score_set.corpus}"


class CorrectedSentence(models.Model):
    corrected_set = models.ForeignKey(CorrectedSet, models.CASCADE, related_name="rows")
    original = models.ForeignKey(SentenceScores, models.CASCADE, related_name="+")
    correction = models.JSONField()
    """The fields of `explainee.correction.Correction`."""

    visible_through = ["corrected_set"]

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["corrected_set", "original"], name="one_correction_a_sentence")
        ]
