import json

from django.db import models
from django.urls import reverse

from explainee.files import Source
from explainee.narrative.classifiers.model_file import ModelFile
from explainee.narrative.classifiers.reading import read_model
from explainee.narrative.glossary import Glossary
from studies.models import Job, Owned


class Classifier(Owned):
    name = models.CharField(max_length=200)
    document = models.TextField(editable=False)
    """The model's JSON file."""
    glossary_csv = models.TextField(blank=True, editable=False)
    accuracy = models.FloatField(null=True, editable=False)
    """Cross-validated, if it was trained here."""
    base_rate = models.FloatField(null=True, editable=False)
    notes = models.JSONField(default=list, editable=False)

    class Meta:
        ordering = ["-pk"]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("admin:justification_classifier_change", args=[self.pk])

    @property
    def model_file(self) -> ModelFile:
        return read_model(json.loads(self.document))

    @property
    def glossary(self) -> Glossary:
        return Glossary.from_csv(self.glossary_csv)


class TrainingTable(models.Model):
    """What a classifier was trained on, kept to train again with other choices."""

    classifier = models.OneToOneField(Classifier, models.CASCADE, related_name="training")
    name = models.CharField(max_length=300)
    content = models.BinaryField()
    options = models.JSONField()
    columns = models.JSONField()
    """For each column, its header, what it was taken for and, if it is no feature, why."""


class DataSetManager(models.Manager["DataSet"]):
    def get_queryset(self) -> models.QuerySet["DataSet"]:
        earlier = Upload.objects.filter(data_set=models.OuterRef("pk")).exclude(
            glossary_csv=models.F("data_set__classifier__glossary_csv")
        )
        return super().get_queryset().annotate(_glossary_differs=models.Exists(earlier))


class DataSet(models.Model):
    """A table whose rows were justified by a classifier as it was then."""

    classifier = models.ForeignKey(Classifier, models.CASCADE, related_name="data_sets")
    job = models.OneToOneField(Job, models.SET_NULL, null=True, related_name="+")
    name = models.CharField(max_length=300)
    options = models.JSONField(default=dict)
    classes = models.JSONField()
    has_outcomes = models.BooleanField()
    size = models.PositiveIntegerField("rows", null=True)
    """None until every row is stored."""
    created_at = models.DateTimeField("created", auto_now_add=True)

    objects = DataSetManager()
    visible_through = ["classifier"]

    class Meta:
        verbose_name = "justified data set"
        ordering = ["-pk"]

    def __str__(self) -> str:
        return f"{self.name}, with an earlier glossary" if self.has_earlier_glossary else self.name

    def get_absolute_url(self) -> str:
        return reverse("admin:justification_dataset_change", args=[self.pk])

    @property
    def has_earlier_glossary(self) -> bool:
        """Whether the classifier's glossary has changed since the texts were written."""
        return getattr(self, "_glossary_differs", False)


class Upload(models.Model):
    """What a data set was written from. Kept apart, so that lists of data sets do not load it."""

    data_set = models.OneToOneField(DataSet, models.CASCADE, related_name="upload")
    name = models.CharField(max_length=300)
    """With the sheet or the encoding by which the file was read."""
    content = models.BinaryField()
    glossary_csv = models.TextField(blank=True)
    """The classifier's glossary as it was when the texts were written."""

    @property
    def source(self) -> Source:
        return Source(self.name, bytes(self.content))


class Case(models.Model):
    """One justified row."""

    data_set = models.ForeignKey(DataSet, models.CASCADE, related_name="cases", db_index=False)
    position = models.PositiveIntegerField()
    name = models.TextField()
    prediction = models.TextField()
    outcome = models.TextField(blank=True)
    """The true class, if the table gave it."""
    return_if_acted = models.FloatField(null=True)
    justification = models.JSONField()
    bars = models.JSONField()

    class Meta:
        ordering = ["position"]
        constraints = [models.UniqueConstraint(fields=["data_set", "position"], name="one_case_a_position")]
