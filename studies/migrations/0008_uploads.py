from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("studies", "0007_private_notes"),
    ]

    operations = [
        migrations.AddField(
            model_name="job",
            name="form_address",
            field=models.TextField(blank=True),
        ),
        migrations.AddField(
            model_name="job",
            name="understood",
            field=models.JSONField(null=True),
        ),
    ]
