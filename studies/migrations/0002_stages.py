"""Turns each study's fixed columns and named conditions into stages and typed conditions."""

from typing import Any

from django.db import migrations, models

from studies.version_1 import upgrade_design, upgrade_item

LANGUAGES = [("en", "English"), ("de", "German")]
NOW_IN_STAGES = (
    "consent",
    "instructions",
    "debrief",
    "wording",
    "traps",
    "screens_colour_vision",
    "min_window_width",
)


def upgrade(apps: Any, schema_editor: Any) -> None:
    studies = apps.get_model("studies", "Study").objects
    items = apps.get_model("studies", "Item").objects
    participants = apps.get_model("studies", "Participant").objects
    for study in list(studies.values("pk", "kind", "language", "conditions", *NOW_IN_STAGES)):
        studies.filter(pk=study["pk"]).update(**upgrade_design(study))
        own = list(items.filter(study=study["pk"]))
        for item in own:
            item.data, item.explanations = upgrade_item(study["kind"], item.data)
        items.bulk_update(own, ["data", "explanations"], batch_size=100)
    participants.exclude(started_at=None).update(instructions_read=1)
    # PostgreSQL alters no table whose foreign keys still wait to be checked.
    schema_editor.connection.check_constraints()


class Migration(migrations.Migration):
    dependencies = [("studies", "0001_initial")]

    operations = [
        migrations.AddField("study", "stages", models.JSONField(default=list)),
        migrations.AddField(
            "study",
            "text_language",
            models.CharField("language of the material", choices=LANGUAGES, default="en", max_length=10),
        ),
        migrations.AddField("item", "explanations", models.JSONField(default=dict)),
        migrations.AddField("participant", "instructions_read", models.PositiveSmallIntegerField(default=0)),
        migrations.RunPython(upgrade),
        *(migrations.RemoveField("study", name) for name in NOW_IN_STAGES),
        migrations.AlterField(
            "study",
            "language",
            models.CharField(
                "language of the interface",
                choices=LANGUAGES,
                default="en",
                help_text="Of the buttons and messages that participants see.",
                max_length=10,
            ),
        ),
    ]
