import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("studies", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="PowerPlan",
            fields=[],
            options={
                "proxy": True,
                "indexes": [],
                "constraints": [],
            },
            bases=("studies.job",),
        ),
        migrations.CreateModel(
            name="CorrectedSet",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("model_name", models.CharField(max_length=400, verbose_name="perception model")),
                ("reference", models.CharField(max_length=10)),
                ("display_index", models.PositiveIntegerField(null=True)),
                ("removed_share", models.FloatField()),
                ("notes", models.JSONField(default=list)),
                ("created_at", models.DateTimeField(auto_now_add=True, verbose_name="created")),
                (
                    "score_set",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="corrected_sets",
                        to="studies.scoreset",
                        verbose_name="saliencies",
                    ),
                ),
            ],
            options={
                "verbose_name": "set of correction maps",
                "verbose_name_plural": "correction maps",
                "ordering": ["-pk"],
            },
        ),
        migrations.CreateModel(
            name="CorrectedSentence",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("correction", models.JSONField()),
                (
                    "original",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="studies.sentencescores",
                    ),
                ),
                (
                    "corrected_set",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="rows",
                        to="analysis.correctedset",
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(
                        fields=("corrected_set", "original"), name="one_correction_a_sentence"
                    )
                ],
            },
        ),
    ]
