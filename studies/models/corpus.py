from django.db import models

from explainee.text import Sentence
from studies.models.owned import Owned

LANGUAGES = {"en": "English", "de": "German"}


class Corpus(Owned):
    name = models.CharField(max_length=200)
    language = models.CharField(max_length=10, choices=LANGUAGES, default="en")

    class Meta:
        verbose_name_plural = "corpora"
        ordering = ["-pk"]

    def __str__(self) -> str:
        return self.name

    def load_sentences(self) -> list[Sentence]:
        return [Sentence.from_json(data) for data in self.sentences.values_list("data", flat=True)]


class CorpusSentence(models.Model):
    corpus = models.ForeignKey(Corpus, models.CASCADE, related_name="sentences")
    position = models.PositiveIntegerField()
    data = models.JSONField()
    """`explainee.text.Sentence.to_json`."""

    visible_through = ["corpus"]

    class Meta:
        ordering = ["position"]
        constraints = [models.UniqueConstraint(fields=["corpus", "position"], name="one_sentence_a_position")]


class ScoreSet(models.Model):
    """Saliencies for a corpus, from one model and method or from an upload."""

    corpus = models.ForeignKey(Corpus, models.CASCADE, related_name="score_sets")
    name = models.CharField(max_length=300)
    parameters = models.JSONField(default=dict)
    created_at = models.DateTimeField("created", auto_now_add=True)

    visible_through = ["corpus"]

    class Meta:
        verbose_name = "set of saliencies"
        verbose_name_plural = "saliencies"
        ordering = ["-pk"]

    def __str__(self) -> str:
        return self.name


class SentenceScores(models.Model):
    score_set = models.ForeignKey(ScoreSet, models.CASCADE, related_name="rows")
    sentence = models.ForeignKey(CorpusSentence, models.CASCADE, related_name="+")
    scores = models.JSONField()
    """One value in [0, 1] for each token: what a display conveys."""
    details = models.JSONField(default=dict)
    """What else the method gave, such as signed scores, the label and the completeness error."""
    flagged = models.BooleanField(default=False)
    """The scores are unreliable, so studies leave the sentence out."""

    visible_through = ["score_set"]

    class Meta:
        verbose_name_plural = "scored sentences"
        constraints = [models.UniqueConstraint(fields=["score_set", "sentence"], name="one_score_a_sentence")]
