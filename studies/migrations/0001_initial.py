import django.core.validators
import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models

import studies.models.participant
import studies.models.recruitment
import studies.models.study


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="ConsentVersion",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("number", models.PositiveIntegerField()),
                ("text", models.TextField()),
                ("created_at", models.DateTimeField(auto_now_add=True)),
            ],
            options={
                "ordering": ["number"],
            },
        ),
        migrations.CreateModel(
            name="Corpus",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("created_at", models.DateTimeField(auto_now_add=True, verbose_name="created")),
                ("name", models.CharField(max_length=200)),
                (
                    "language",
                    models.CharField(
                        choices=[("en", "English"), ("de", "German")], default="en", max_length=10
                    ),
                ),
                (
                    "owner",
                    models.ForeignKey(
                        editable=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "shared_with",
                    models.ManyToManyField(
                        blank=True,
                        help_text="These researchers can see and do everything with it that you can.",
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
            options={
                "verbose_name_plural": "corpora",
                "ordering": ["-pk"],
            },
        ),
        migrations.CreateModel(
            name="CorpusSentence",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("position", models.PositiveIntegerField()),
                ("data", models.JSONField()),
                (
                    "corpus",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="sentences",
                        to="studies.corpus",
                    ),
                ),
            ],
            options={
                "ordering": ["position"],
            },
        ),
        migrations.CreateModel(
            name="Job",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("kind", models.CharField(max_length=40)),
                ("title", models.CharField(max_length=300)),
                ("key", models.CharField(max_length=200, null=True, unique=True)),
                ("arguments", models.JSONField(default=dict)),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("queued", "Queued"),
                            ("running", "Running"),
                            ("finished", "Finished"),
                            ("failed", "Failed"),
                            ("cancelled", "Cancelled"),
                        ],
                        db_index=True,
                        default="queued",
                        max_length=10,
                    ),
                ),
                ("run", models.PositiveIntegerField(default=0)),
                ("interruptions", models.PositiveIntegerField(default=0)),
                ("progress", models.FloatField(default=0)),
                ("activity", models.CharField(blank=True, max_length=300)),
                ("error", models.TextField(blank=True)),
                ("result", models.JSONField(default=dict)),
                ("stale", models.BooleanField(default=False)),
                ("created_at", models.DateTimeField(auto_now_add=True, verbose_name="created")),
                ("started_at", models.DateTimeField(null=True)),
                ("ended_at", models.DateTimeField(null=True)),
                ("heard_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "corpus",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="jobs",
                        to="studies.corpus",
                    ),
                ),
                (
                    "owner",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "parent",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="parts",
                        to="studies.job",
                    ),
                ),
            ],
            options={
                "ordering": ["-pk"],
            },
        ),
        migrations.CreateModel(
            name="JobFile",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=300)),
                ("is_input", models.BooleanField(default=False)),
                ("content", models.BinaryField()),
                (
                    "job",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="files", to="studies.job"
                    ),
                ),
            ],
            options={
                "ordering": ["pk"],
            },
        ),
        migrations.CreateModel(
            name="Participant",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "pseudonym",
                    models.CharField(
                        default=studies.models.participant.new_pseudonym, max_length=40, unique=True
                    ),
                ),
                ("is_preview", models.BooleanField(default=False)),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("arrived", "Arrived"),
                            ("declined", "Declined"),
                            ("screening", "Screening"),
                            ("screened_out", "Screened Out"),
                            ("turned_away", "Turned Away"),
                            ("active", "Active"),
                            ("abandoned", "Abandoned"),
                            ("completed", "Completed"),
                            ("withdrawn", "Withdrawn"),
                            ("erased", "Erased"),
                        ],
                        default="arrived",
                        max_length=20,
                    ),
                ),
                ("platform_id", models.CharField(blank=True, max_length=200)),
                ("work_id", models.CharField(blank=True, max_length=200)),
                ("posting_id", models.CharField(blank=True, max_length=200)),
                (
                    "completion_code",
                    models.CharField(default=studies.models.participant.new_completion_code, max_length=20),
                ),
                ("order", models.PositiveSmallIntegerField(blank=True, null=True)),
                ("arrived_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("consented_at", models.DateTimeField(blank=True, null=True)),
                ("started_at", models.DateTimeField(blank=True, null=True)),
                ("finished_at", models.DateTimeField(blank=True, null=True)),
                ("last_seen_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("page_loads", models.PositiveIntegerField(default=0)),
                ("failed_traps", models.PositiveSmallIntegerField(blank=True, null=True)),
                ("median_seconds", models.FloatField(blank=True, null=True)),
                ("broken_rules", models.JSONField(blank=True, default=list)),
                ("flags", models.JSONField(blank=True, default=list)),
                ("exclusion_reason", models.CharField(blank=True, max_length=200)),
                (
                    "consent",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.RESTRICT,
                        related_name="+",
                        to="studies.consentversion",
                    ),
                ),
            ],
            options={
                "ordering": ["pk"],
            },
        ),
        migrations.CreateModel(
            name="ScoreSet",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=300)),
                ("parameters", models.JSONField(default=dict)),
                ("created_at", models.DateTimeField(auto_now_add=True, verbose_name="created")),
                (
                    "corpus",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="score_sets",
                        to="studies.corpus",
                    ),
                ),
            ],
            options={
                "verbose_name": "set of saliencies",
                "verbose_name_plural": "saliencies",
                "ordering": ["-pk"],
            },
        ),
        migrations.CreateModel(
            name="SentenceScores",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("scores", models.JSONField()),
                ("details", models.JSONField(default=dict)),
                ("flagged", models.BooleanField(default=False)),
                (
                    "score_set",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="rows",
                        to="studies.scoreset",
                    ),
                ),
                (
                    "sentence",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="studies.corpussentence",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Study",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("created_at", models.DateTimeField(auto_now_add=True, verbose_name="created")),
                (
                    "key",
                    models.CharField(
                        default=studies.models.study.new_key, editable=False, max_length=32, unique=True
                    ),
                ),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("draft", "Draft"),
                            ("open", "Open"),
                            ("paused", "Paused"),
                            ("closed", "Closed"),
                        ],
                        default="draft",
                        editable=False,
                        max_length=10,
                    ),
                ),
                ("simulated", models.BooleanField(default=False, editable=False)),
                ("launched_at", models.DateTimeField(blank=True, editable=False, null=True)),
                ("title", models.CharField(help_text="Participants see this too.", max_length=120)),
                ("template", models.CharField(editable=False, max_length=40)),
                ("kind", models.CharField(editable=False, max_length=40)),
                (
                    "language",
                    models.CharField(
                        choices=[("en", "English"), ("de", "German")], default="en", max_length=10
                    ),
                ),
                (
                    "places",
                    models.PositiveIntegerField(
                        default=50,
                        help_text="How many usable participants you want. Whoever drops out or is excluded is replaced.",
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(10000),
                        ],
                    ),
                ),
                (
                    "seed",
                    models.PositiveIntegerField(
                        default=studies.models.study.new_seed,
                        help_text="Fixes each participant's order of trials, targets and random scores.",
                        validators=[django.core.validators.MaxValueValidator(2147483647)],
                    ),
                ),
                ("conditions", models.JSONField(default=list)),
                (
                    "within_subjects",
                    models.BooleanField(
                        default=True,
                        help_text="Everyone sees every condition, in counterbalanced blocks. Otherwise each sees one.",
                    ),
                ),
                (
                    "consent",
                    models.TextField(
                        help_text="Markdown: an empty line between paragraphs, **bold**, # headings, - lists.",
                        max_length=50000,
                    ),
                ),
                (
                    "instructions",
                    models.TextField(
                        help_text="Markdown: an empty line between paragraphs, **bold**, # headings, - lists.",
                        max_length=50000,
                    ),
                ),
                (
                    "debrief",
                    models.TextField(
                        help_text="Markdown: an empty line between paragraphs, **bold**, # headings, - lists.",
                        max_length=50000,
                    ),
                ),
                ("wording", models.JSONField(blank=True, default=dict)),
                ("settings", models.JSONField(blank=True, default=dict)),
                (
                    "traps",
                    models.PositiveSmallIntegerField(
                        default=3,
                        help_text="Trials that tell the participant what to answer.",
                        validators=[django.core.validators.MaxValueValidator(20)],
                    ),
                ),
                (
                    "max_failed_traps",
                    models.PositiveSmallIntegerField(
                        default=1,
                        help_text="Whoever fails more is excluded from the data.",
                        verbose_name="most failed traps",
                    ),
                ),
                (
                    "min_median_seconds",
                    models.FloatField(
                        default=1.0,
                        help_text="Whoever is faster than this on most trials is excluded. 0 switches the rule off.",
                        validators=[
                            django.core.validators.MinValueValidator(0),
                            django.core.validators.MaxValueValidator(600),
                        ],
                        verbose_name="least median time (seconds)",
                    ),
                ),
                (
                    "max_same_answer_percent",
                    models.PositiveSmallIntegerField(
                        default=95,
                        help_text="Whoever gives one answer more often, over ten trials or more, is excluded. 100 switches it off.",
                        validators=[
                            django.core.validators.MinValueValidator(50),
                            django.core.validators.MaxValueValidator(100),
                        ],
                        verbose_name="most equal answers (%)",
                    ),
                ),
                (
                    "screens_colour_vision",
                    models.BooleanField(
                        default=False,
                        help_text="Four plates of coloured dots. Not a clinical test.",
                        verbose_name="screen for colour vision",
                    ),
                ),
                (
                    "min_window_width",
                    models.PositiveSmallIntegerField(
                        default=0,
                        help_text="Narrower windows are screened out. 0 admits all.",
                        validators=[django.core.validators.MaxValueValidator(2000)],
                        verbose_name="least window width (pixels)",
                    ),
                ),
                (
                    "idle_minutes",
                    models.FloatField(
                        default=30,
                        help_text="After this long without an answer the seat goes to someone else. A late returner can finish.",
                        validators=[
                            django.core.validators.MinValueValidator(0.01),
                            django.core.validators.MaxValueValidator(10080),
                        ],
                        verbose_name="minutes until a seat is given up",
                    ),
                ),
                (
                    "excluded_studies",
                    models.ManyToManyField(
                        blank=True,
                        help_text="Recognised by their platform id.",
                        related_name="+",
                        to="studies.study",
                        verbose_name="keep out participants of",
                    ),
                ),
                (
                    "owner",
                    models.ForeignKey(
                        editable=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "shared_with",
                    models.ManyToManyField(
                        blank=True,
                        help_text="These researchers can see and do everything with it that you can.",
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
            options={
                "verbose_name_plural": "studies",
                "ordering": ["-pk"],
            },
        ),
        migrations.CreateModel(
            name="Seat",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("number", models.PositiveIntegerField()),
                ("order", models.PositiveSmallIntegerField()),
                (
                    "participant",
                    models.OneToOneField(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="seat",
                        to="studies.participant",
                    ),
                ),
                (
                    "study",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="seats", to="studies.study"
                    ),
                ),
            ],
            options={
                "ordering": ["number"],
            },
        ),
        migrations.CreateModel(
            name="Recruitment",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "route",
                    models.CharField(
                        choices=[
                            ("link", "A link"),
                            ("sona", "SONA"),
                            ("prolific_link", "Prolific, without an API token"),
                            ("prolific", "Prolific"),
                            ("mturk", "Mechanical Turk"),
                        ],
                        default="link",
                        max_length=20,
                    ),
                ),
                ("id_parameter", models.SlugField(default="id")),
                ("completion_url", models.CharField(blank=True, max_length=1000)),
                ("early_exit_url", models.CharField(blank=True, max_length=1000)),
                ("description", models.TextField(blank=True, max_length=2000)),
                (
                    "currency",
                    models.CharField(
                        choices=[("USD", "USD"), ("GBP", "GBP"), ("EUR", "EUR")], default="GBP", max_length=3
                    ),
                ),
                ("reward", models.PositiveIntegerField(default=0)),
                (
                    "minutes",
                    models.PositiveSmallIntegerField(
                        default=20,
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(600),
                        ],
                    ),
                ),
                ("top_up_budget", models.PositiveIntegerField(default=0)),
                (
                    "approval",
                    models.CharField(
                        choices=[
                            ("unremarkable", "Whoever finishes within the quality rules and without a flag"),
                            ("finished", "Whoever finishes"),
                            ("nobody", "Nobody: I review everyone"),
                        ],
                        default="unremarkable",
                        max_length=20,
                    ),
                ),
                ("countries", models.JSONField(blank=True, default=list)),
                ("languages", models.JSONField(blank=True, default=list)),
                (
                    "min_approval_rate",
                    models.PositiveSmallIntegerField(
                        blank=True, null=True, validators=[django.core.validators.MaxValueValidator(100)]
                    ),
                ),
                ("min_approved_tasks", models.PositiveSmallIntegerField(blank=True, null=True)),
                (
                    "min_age",
                    models.PositiveSmallIntegerField(
                        blank=True, null=True, validators=[django.core.validators.MaxValueValidator(120)]
                    ),
                ),
                (
                    "max_age",
                    models.PositiveSmallIntegerField(
                        blank=True, null=True, validators=[django.core.validators.MaxValueValidator(120)]
                    ),
                ),
                ("desktop_only", models.BooleanField(default=True)),
                ("token", models.CharField(default=studies.models.recruitment.new_token, max_length=32)),
                ("outcome_codes", models.JSONField(default=studies.models.recruitment.new_outcome_codes)),
                ("endpoint", models.CharField(blank=True, max_length=300)),
                ("confirmed_places", models.PositiveIntegerField(default=0)),
                ("reward_fee", models.PositiveIntegerField(default=0)),
                ("changed_at", models.DateTimeField(null=True)),
                ("next_sync_at", models.DateTimeField(db_index=True, null=True)),
                ("sync_heard_at", models.DateTimeField(null=True)),
                ("synced_at", models.DateTimeField(null=True)),
                ("sync_problems", models.JSONField(default=list)),
                ("kept_out", models.PositiveIntegerField(default=0)),
                (
                    "pilot",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="studies.study",
                    ),
                ),
                (
                    "study",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="recruitment",
                        to="studies.study",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Posting",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("number", models.PositiveIntegerField()),
                ("places", models.PositiveIntegerField()),
                ("creation_tried", models.BooleanField(default=False)),
                ("remote_id", models.CharField(blank=True, max_length=200)),
                ("remote_places", models.PositiveIntegerField(default=0)),
                ("availability", models.CharField(blank=True, max_length=10)),
                (
                    "study",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="postings",
                        to="studies.study",
                    ),
                ),
            ],
            options={
                "ordering": ["number"],
            },
        ),
        migrations.AddField(
            model_name="participant",
            name="study",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="participants", to="studies.study"
            ),
        ),
        migrations.AddField(
            model_name="job",
            name="study",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="jobs",
                to="studies.study",
            ),
        ),
        migrations.CreateModel(
            name="Item",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("position", models.PositiveIntegerField()),
                ("name", models.CharField(max_length=200)),
                ("data", models.JSONField()),
                (
                    "study",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="items", to="studies.study"
                    ),
                ),
            ],
            options={
                "ordering": ["position"],
            },
        ),
        migrations.AddField(
            model_name="consentversion",
            name="study",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="consent_versions",
                to="studies.study",
            ),
        ),
        migrations.CreateModel(
            name="AuditEntry",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("action", models.CharField(max_length=60)),
                ("detail", models.TextField(blank=True)),
                ("at", models.DateTimeField(auto_now_add=True)),
                (
                    "actor",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "participant",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="studies.participant",
                    ),
                ),
                (
                    "study",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="audit_entries",
                        to="studies.study",
                    ),
                ),
            ],
            options={
                "ordering": ["-pk"],
            },
        ),
        migrations.CreateModel(
            name="Submission",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("digest", models.CharField(max_length=64)),
                ("work_id", models.CharField(blank=True, max_length=200)),
                ("platform_id", models.CharField(blank=True, max_length=200)),
                ("is_repeat", models.BooleanField(default=False)),
                ("status", models.CharField(max_length=20)),
                ("code", models.CharField(blank=True, max_length=64)),
                ("submitted_at", models.DateTimeField(null=True)),
                ("return_requested_at", models.DateTimeField(null=True)),
                (
                    "decision",
                    models.CharField(
                        blank=True, choices=[("reject", "Reject"), ("return", "Return")], max_length=10
                    ),
                ),
                ("ground", models.CharField(blank=True, max_length=20)),
                ("message", models.TextField(blank=True)),
                ("problem", models.TextField(blank=True)),
                (
                    "participant",
                    models.OneToOneField(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="submission",
                        to="studies.participant",
                    ),
                ),
                (
                    "posting",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="submissions",
                        to="studies.posting",
                    ),
                ),
                (
                    "study",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="submissions",
                        to="studies.study",
                    ),
                ),
            ],
            options={
                "ordering": ["pk"],
            },
        ),
        migrations.CreateModel(
            name="Payment",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("kind", models.CharField(choices=[("reward", "Reward"), ("bonus", "Bonus")], max_length=10)),
                ("purpose", models.CharField(max_length=100)),
                ("reason", models.TextField(blank=True)),
                ("amount", models.PositiveIntegerField()),
                ("fee", models.PositiveIntegerField(default=0)),
                ("currency", models.CharField(max_length=3)),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("proposed", "Proposed"),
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
                ("note", models.TextField(blank=True)),
                (
                    "token",
                    models.CharField(
                        default=studies.models.recruitment.new_token, max_length=32, unique=True
                    ),
                ),
                ("attempts", models.PositiveIntegerField(default=0)),
                ("foreign_bonuses", models.PositiveIntegerField(default=0)),
                ("paid_by_hand", models.BooleanField(default=False)),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                ("first_sent_at", models.DateTimeField(null=True)),
                ("last_sent_at", models.DateTimeField(null=True)),
                ("paid_at", models.DateTimeField(null=True)),
                (
                    "authorised_by",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "participant",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="payments",
                        to="studies.participant",
                    ),
                ),
                (
                    "study",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="payments",
                        to="studies.study",
                    ),
                ),
                (
                    "submission",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="payments",
                        to="studies.submission",
                    ),
                ),
            ],
            options={
                "ordering": ["pk"],
            },
        ),
        migrations.AddConstraint(
            model_name="corpussentence",
            constraint=models.UniqueConstraint(fields=("corpus", "position"), name="one_sentence_a_position"),
        ),
        migrations.AddConstraint(
            model_name="jobfile",
            constraint=models.UniqueConstraint(fields=("job", "name"), name="one_file_a_name"),
        ),
        migrations.AddConstraint(
            model_name="sentencescores",
            constraint=models.UniqueConstraint(fields=("score_set", "sentence"), name="one_score_a_sentence"),
        ),
        migrations.AddConstraint(
            model_name="seat",
            constraint=models.UniqueConstraint(fields=("study", "number"), name="one_seat_a_number"),
        ),
        migrations.AddConstraint(
            model_name="posting",
            constraint=models.UniqueConstraint(fields=("study", "number"), name="one_posting_a_number"),
        ),
        migrations.AddIndex(
            model_name="participant",
            index=models.Index(fields=["status", "last_seen_at"], name="studies_par_status_2d1d9c_idx"),
        ),
        migrations.AddIndex(
            model_name="participant",
            index=models.Index(fields=["platform_id"], name="studies_par_platfor_38744c_idx"),
        ),
        migrations.AddConstraint(
            model_name="participant",
            constraint=models.UniqueConstraint(
                condition=models.Q(("platform_id", ""), _negated=True),
                fields=("study", "platform_id"),
                name="one_person_once",
            ),
        ),
        migrations.AddConstraint(
            model_name="item",
            constraint=models.UniqueConstraint(fields=("study", "position"), name="one_item_a_position"),
        ),
        migrations.AddConstraint(
            model_name="item",
            constraint=models.UniqueConstraint(fields=("study", "name"), name="one_item_a_name"),
        ),
        migrations.AddConstraint(
            model_name="consentversion",
            constraint=models.UniqueConstraint(fields=("study", "number"), name="one_consent_a_number"),
        ),
        migrations.AddConstraint(
            model_name="submission",
            constraint=models.UniqueConstraint(fields=("study", "digest"), name="one_submission_a_digest"),
        ),
        migrations.AddConstraint(
            model_name="payment",
            constraint=models.UniqueConstraint(
                condition=models.Q(("state", "cancelled"), _negated=True),
                fields=("participant", "purpose"),
                name="pay_a_person_once",
            ),
        ),
        migrations.AddConstraint(
            model_name="payment",
            constraint=models.UniqueConstraint(
                condition=models.Q(("state", "cancelled"), _negated=True),
                fields=("submission", "purpose"),
                name="pay_a_submission_once",
            ),
        ),
        migrations.AddConstraint(
            model_name="payment",
            constraint=models.UniqueConstraint(
                condition=models.Q(("kind", "bonus"), ("state__in", ["sending", "sent", "unknown"])),
                fields=("submission",),
                name="one_bonus_in_flight",
            ),
        ),
    ]
