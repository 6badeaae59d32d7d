import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("studies", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="Trial",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("position", models.PositiveSmallIntegerField()),
                ("condition", models.CharField(max_length=40)),
                ("display_index", models.PositiveSmallIntegerField(null=True)),
                ("shown", models.JSONField()),
                ("answer", models.JSONField(null=True)),
                ("comment", models.TextField(blank=True)),
                ("time_ms", models.PositiveIntegerField(null=True)),
                ("away_ms", models.PositiveIntegerField(null=True)),
                ("automated", models.BooleanField(default=False)),
                ("answered_at", models.DateTimeField(null=True)),
                (
                    "item",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="studies.item"
                    ),
                ),
                (
                    "participant",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="trials",
                        to="studies.participant",
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("participant", "position"), name="one_trial_a_position")
                ],
            },
        ),
    ]
