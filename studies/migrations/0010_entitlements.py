from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("studies", "0009_jobs_and_titles"),
    ]

    operations = [
        migrations.AddField(
            model_name="participant",
            name="erased_id",
            field=models.CharField(blank=True, max_length=64),
        ),
        migrations.AddField(
            model_name="participant",
            name="screened_out_at",
            field=models.DateTimeField(blank=True, null=True),
        ),
        migrations.AddField(
            model_name="participant",
            name="turned_down",
            field=models.CharField(
                blank=True,
                choices=[
                    ("rejected", "Rejected"),
                    ("asked to return the submission", "Asked To Return"),
                    ("returned the submission", "Returned"),
                    ("reward refused", "Refused"),
                ],
                max_length=40,
            ),
        ),
        migrations.AddField(
            model_name="payment",
            name="follows_reward",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="payment",
            name="withheld_from",
            field=models.CharField(
                blank=True,
                choices=[
                    ("proposed", "Proposed"),
                    ("withheld", "Withheld"),
                    ("due", "Due"),
                    ("sending", "Sending"),
                    ("sent", "Sent"),
                    ("unknown", "Unknown"),
                    ("paid", "Paid"),
                    ("failed", "Failed"),
                    ("cancelled", "Cancelled"),
                ],
                max_length=10,
            ),
        ),
        migrations.AddField(
            model_name="posting",
            name="concurrent_limit",
            field=models.PositiveIntegerField(default=0, null=True),
        ),
        migrations.AddField(
            model_name="recruitment",
            name="added_screen_out_slots",
            field=models.PositiveIntegerField(default=0),
        ),
        migrations.AddField(
            model_name="recruitment",
            name="public_url",
            field=models.CharField(blank=True, max_length=300),
        ),
        migrations.AlterField(
            model_name="payment",
            name="state",
            field=models.CharField(
                choices=[
                    ("proposed", "Proposed"),
                    ("withheld", "Withheld"),
                    ("due", "Due"),
                    ("sending", "Sending"),
                    ("sent", "Sent"),
                    ("unknown", "Unknown"),
                    ("paid", "Paid"),
                    ("failed", "Failed"),
                    ("cancelled", "Cancelled"),
                ],
                max_length=10,
            ),
        ),
    ]
