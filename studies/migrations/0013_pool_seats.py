from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("studies", "0012_one_type_of_case")]
    operations = [
        migrations.AddField("participant", "pool_seat", models.PositiveIntegerField(blank=True, null=True))
    ]
