from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("studies", "0005_analysis_plan"),
    ]

    operations = [
        migrations.AlterModelOptions(
            name="jobfile",
            options={"ordering": ["pk"], "verbose_name": "stored file"},
        ),
        migrations.AlterModelOptions(
            name="pendingitems",
            options={"verbose_name_plural": "files of items under review"},
        ),
        migrations.AlterModelOptions(
            name="sentencescores",
            options={"verbose_name_plural": "scored sentences"},
        ),
        migrations.AddField(
            model_name="job",
            name="sample",
            field=models.CharField(blank=True, max_length=64),
        ),
        migrations.AddField(
            model_name="participant",
            name="exclusion_note",
            field=models.CharField(blank=True, max_length=200),
        ),
        migrations.AddField(
            model_name="payment",
            name="listed_before",
            field=models.PositiveIntegerField(default=0),
        ),
        migrations.AddField(
            model_name="posting",
            name="freed_places",
            field=models.PositiveIntegerField(default=0),
        ),
        migrations.AddField(
            model_name="recruitment",
            name="screen_out_slots",
            field=models.PositiveIntegerField(default=0),
        ),
        migrations.AddField(
            model_name="submission",
            name="bonuses",
            field=models.JSONField(default=list),
        ),
        migrations.AddField(
            model_name="submission",
            name="bonuses_read_at",
            field=models.DateTimeField(null=True),
        ),
    ]
