from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("studies", "0004_own_studies"),
    ]

    operations = [
        migrations.AddField(
            model_name="study",
            name="plan",
            field=models.JSONField(blank=True, null=True),
        ),
    ]
