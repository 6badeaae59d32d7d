"""Gives each trial a stage and a role. Until now, a trial without a display index was a trap."""

from typing import Any

from django.db import migrations, models

from studies.version_1 import TRIALS_STAGE


def mark_traps(apps: Any, schema_editor: Any) -> None:
    apps.get_model("annotation", "Trial").objects.filter(display_index=None).update(role="trap")
    # PostgreSQL alters no table whose foreign keys still wait to be checked.
    schema_editor.connection.check_constraints()


class Migration(migrations.Migration):
    dependencies = [("annotation", "0001_initial"), ("studies", "0002_stages")]

    operations = [
        migrations.AddField(
            "trial", "stage", models.PositiveSmallIntegerField(default=TRIALS_STAGE), preserve_default=False
        ),
        migrations.AddField(
            "trial", "role", models.CharField(default="task", max_length=20), preserve_default=False
        ),
        migrations.AlterField(
            "trial", "item", models.ForeignKey("studies.item", models.CASCADE, null=True, related_name="+")
        ),
        migrations.RunPython(mark_traps),
    ]
