import django.core.validators
import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("studies", "0003_form_receipts"),
    ]

    operations = [
        migrations.AddField(
            model_name="item",
            name="covariates",
            field=models.JSONField(default=dict),
        ),
        migrations.AddField(
            model_name="item",
            name="stage",
            field=models.CharField(default="test", max_length=200),
        ),
        migrations.AddField(
            model_name="recruitment",
            name="right_answer_bonus",
            field=models.PositiveIntegerField(default=0),
        ),
        migrations.AddField(
            model_name="recruitment",
            name="screen_out_reward",
            field=models.PositiveIntegerField(default=0),
        ),
        migrations.AddField(
            model_name="study",
            name="between_factor",
            field=models.CharField(blank=True, max_length=40),
        ),
        migrations.AddField(
            model_name="study",
            name="phrases",
            field=models.JSONField(blank=True, default=dict),
        ),
        migrations.AlterField(
            model_name="study",
            name="language",
            field=models.CharField(
                default="en",
                help_text="Of the buttons and messages that participants see.",
                max_length=20,
                validators=[
                    django.core.validators.RegexValidator(
                        "^[a-z]{2,3}(-[A-Za-z0-9]{2,8})*\\Z", "Give a code such as en or pt-br."
                    )
                ],
                verbose_name="language of the interface",
            ),
        ),
        migrations.AlterField(
            model_name="study",
            name="text_language",
            field=models.CharField(
                default="en",
                max_length=20,
                validators=[
                    django.core.validators.RegexValidator(
                        "^[a-z]{2,3}(-[A-Za-z0-9]{2,8})*\\Z", "Give a code such as en or pt-br."
                    )
                ],
                verbose_name="language of the material",
            ),
        ),
        migrations.CreateModel(
            name="PendingItems",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=300)),
                ("content", models.BinaryField()),
                (
                    "study",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="pending_items",
                        to="studies.study",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Picture",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=200)),
                ("digest", models.CharField(db_index=True, max_length=64)),
                ("media_type", models.CharField(max_length=20)),
                ("content", models.BinaryField()),
                (
                    "study",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="pictures",
                        to="studies.study",
                    ),
                ),
            ],
            options={
                "ordering": ["name"],
                "constraints": [models.UniqueConstraint(fields=("study", "name"), name="one_picture_a_name")],
            },
        ),
    ]
