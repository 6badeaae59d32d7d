from typing import Any

from django.db import migrations, models

from studies import version_1

SHORT_JOBS = ("power", "decision-report", "report", "read-scores", "interim", "ask-price", "read-corpus")


def merge_report_jobs(apps: Any, schema_editor: Any) -> None:
    jobs = apps.get_model("studies", "Job").objects.using(schema_editor.connection.alias)
    jobs.filter(kind__in=SHORT_JOBS).update(queue="short")
    jobs.filter(kind__in=["fit", "decision-report"]).update(kind="report")


def add_fingerprints(apps: Any, schema_editor: Any) -> None:
    studies = apps.get_model("studies", "Study").objects.using(schema_editor.connection.alias)
    for study in studies.filter(kind="decision").only("settings"):
        items = list(study.items.values_list("data", "explanations"))
        settings = version_1.upgrade_settings("decision", study.settings, items)
        studies.filter(pk=study.pk).update(settings=settings)
    # PostgreSQL alters no table whose foreign keys still wait to be checked.
    schema_editor.connection.check_constraints()


class Migration(migrations.Migration):
    dependencies = [("studies", "0008_uploads")]

    operations = [
        migrations.RenameField("job", "stale", "answers_erased"),
        migrations.AddField("job", "queue", models.CharField(default="long", max_length=10)),
        migrations.AlterField("study", "title", models.CharField(max_length=120)),
        migrations.AddField(
            "study",
            "public_title",
            models.CharField(
                blank=True,
                help_text="It heads their pages and the platform's offer. If it is empty, they see the title above.",
                max_length=120,
                verbose_name="title for participants",
            ),
        ),
        migrations.RunPython(merge_report_jobs),
        migrations.RunPython(add_fingerprints),
    ]
