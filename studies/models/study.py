import secrets

from django.conf import settings as django_settings
from django.core.validators import MaxValueValidator, MinValueValidator, RegexValidator
from django.db import models
from django.urls import reverse

from explainee.design.conditions import Condition, Conditions
from explainee.design.displays import OwnDisplay
from explainee.design.explanations import Explanation
from explainee.design.itinerary import Itinerary
from explainee.design.orders import between_groups, orders_of_groups
from explainee.design.plan import Plan
from explainee.design.stages import TEST_ITEMS, Instructions, Stages
from studies.limits import MAX_PLACES
from studies.models.owned import Owned
from studies.models.typed import TypedJSONField
from studies.phrases import shipped_phrases

is_language_code = RegexValidator(r"^[a-z]{2,3}(-[A-Za-z0-9]{2,8})*\Z", "Give a code such as en or pt-br.")


def new_key() -> str:
    return secrets.token_hex(8)


def new_seed() -> int:
    return secrets.randbelow(1_000_000)


class Study(Owned):
    class State(models.TextChoices):
        DRAFT = "draft"
        OPEN = "open"
        PAUSED = "paused"
        CLOSED = "closed"

    key = models.CharField(max_length=32, unique=True, default=new_key, editable=False)
    """The unguessable part of the participants' link."""
    state = models.CharField(max_length=10, choices=State, default=State.DRAFT, editable=False)
    simulated = models.BooleanField(default=False, editable=False)
    """All of a study's participants are simulated, or none is."""
    launched_at = models.DateTimeField(null=True, blank=True, editable=False)

    title = models.CharField(max_length=120)
    public_title = models.CharField(
        "title for participants",
        max_length=120,
        blank=True,
        help_text="It heads their pages and the platform's offer. If it is empty, they see the title above.",
    )
    template = models.CharField(max_length=40, editable=False)
    kind = models.CharField(max_length=40, editable=False)
    """The name of its task."""
    language = models.CharField(
        "language of the interface",
        max_length=20,
        default="en",
        validators=[is_language_code],
        help_text="The language of the buttons and messages that participants see.",
    )
    text_language = models.CharField(
        "language of the material", max_length=20, default="en", validators=[is_language_code]
    )
    phrases = models.JSONField(default=dict, blank=True)
    """The researcher's own words for some of `studies.phrases.PHRASES`."""
    places = models.PositiveIntegerField(
        default=50,
        validators=[MinValueValidator(1), MaxValueValidator(MAX_PLACES)],
        help_text="How many usable participants you want. Whoever drops out or is excluded is replaced.",
    )
    seed = models.PositiveIntegerField(
        default=new_seed,
        validators=[MaxValueValidator(2**31 - 1)],
        help_text="Fixes each participant's order of trials, targets and random scores.",
    )
    conditions: list[Condition] = TypedJSONField(Conditions, default=list)  # type: ignore[assignment]
    within_subjects = models.BooleanField(
        default=True,
        help_text="Everyone sees every condition, in counterbalanced blocks. Otherwise each sees one.",
    )
    between_factor = models.CharField(max_length=40, blank=True)
    """In a mixed design, the factor of which each participant meets only one level."""

    stages: Stages = TypedJSONField(Stages, default=list)  # type: ignore[assignment]
    plan: Plan | None = TypedJSONField(Plan | None, null=True, blank=True)  # type: ignore[assignment]
    registered = models.JSONField(default=dict, blank=True, editable=False)
    """What `studies.services.registration` noted of the design when the registration's id was entered."""
    lab_details = models.JSONField(default=dict, blank=True, editable=False)
    """What filled the consent's blanks at launch. A draft follows its owner's `Lab`."""
    settings = models.JSONField(default=dict, blank=True)
    """Of the task's `settings_type`: its own choices, and where its items came from."""

    max_failed_traps = models.PositiveSmallIntegerField(
        "most failed attention checks",
        default=1,
        help_text="Whoever fails more attention checks than this is excluded from the data.",
    )
    min_median_seconds = models.FloatField(
        "least median time (seconds)",
        default=1.0,
        validators=[MinValueValidator(0), MaxValueValidator(600)],
        help_text="Whoever is faster than this on most trials is excluded. 0 switches the rule off.",
    )
    max_same_answer_percent = models.PositiveSmallIntegerField(
        "most equal answers (%)",
        default=95,
        validators=[MinValueValidator(50), MaxValueValidator(100)],
        help_text=(
            "Whoever gives one answer more often, over ten trials or more, is excluded. 100 switches it off."
        ),
    )
    idle_minutes = models.FloatField(
        "minutes until a seat is given up",
        default=30,
        validators=[MinValueValidator(0.01), MaxValueValidator(10_080)],
        help_text=(
            "After this long without an answer the seat goes to someone else. A late returner can finish."
        ),
    )
    excluded_studies = models.ManyToManyField(
        "self",
        symmetrical=False,
        blank=True,
        related_name="+",
        verbose_name="keep out participants of",
        help_text="People who started one of these studies are turned away. They are recognised by "
        "their platform id.",
    )

    class Meta:
        verbose_name_plural = "studies"
        ordering = ["-pk"]

    def __str__(self) -> str:
        return f"{self.title} (simulated)" if self.simulated else self.title

    def get_absolute_url(self) -> str:
        return self.page_url("overview")

    def page_url(self, page: str) -> str:
        return reverse("admin:studies_study_page", args=[self.pk, page])

    @property
    def participant_title(self) -> str:
        return self.public_title or self.title

    @property
    def link(self) -> str:
        return django_settings.PUBLIC_URL + reverse("join", args=[self.key])

    @property
    def is_draft(self) -> bool:
        return self.state == self.State.DRAFT

    @property
    def instructions(self) -> str:
        return "\n\n".join(stage.text for stage in self.stages.of_type(Instructions))

    @property
    def condition_labels(self) -> dict[str, str]:
        return {condition.key: condition.label for condition in self.conditions}

    @property
    def groups(self) -> list[list[str]]:
        return between_groups(self.conditions, self.within_subjects, self.between_factor)

    @property
    def orders(self) -> list[tuple[str, ...]]:
        return orders_of_groups(self.groups)

    @property
    def itineraries(self) -> list[Itinerary]:
        """One for each of `groups`."""
        return [Itinerary(self.stages, list(map(self.condition, group))) for group in self.groups]

    @property
    def varies_procedure(self) -> bool:
        return len({condition.procedure for condition in self.conditions}) > 1

    @property
    def own_displays(self) -> list[OwnDisplay]:
        return [each.display for each in self.conditions if isinstance(each.display, OwnDisplay)]

    @property
    def records_events(self) -> bool:
        is_timed = any(condition.is_timed for condition in self.conditions)
        return self.stages.consent.records_events or is_timed or bool(self.own_displays)

    @property
    def factors(self) -> list[str]:
        return sorted(self.conditions[0].levels)

    @property
    def words(self) -> dict[str, str]:
        """The fixed words of its participants' pages."""
        return {**shipped_phrases(self.language), **self.phrases}

    def condition(self, key: str) -> Condition:
        return next(condition for condition in self.conditions if condition.key == key)


class Item(models.Model):
    """A study's own copy of one sentence or case, so that nothing it shows can change after launch."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="items")
    position = models.PositiveIntegerField()
    name = models.CharField(max_length=200)
    data = models.JSONField()
    """Of the task's `data_type`."""
    explanations = TypedJSONField(dict[str, Explanation], default=dict)
    stage = models.CharField(max_length=200, default=TEST_ITEMS)
    """Stages of trials show the items whose `stage` they name."""
    covariates = models.JSONField(default=dict)
    """The researcher's own columns for the ratings export."""

    class Meta:
        ordering = ["position"]
        constraints = [
            models.UniqueConstraint(fields=["study", "position"], name="one_item_a_position"),
            models.UniqueConstraint(fields=["study", "name"], name="one_item_a_name"),
        ]


class Picture(models.Model):
    """For a study's instructions, items or explanations, which refer to it by its name."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="pictures")
    name = models.CharField(max_length=200)
    digest = models.CharField(max_length=64, db_index=True)
    """Its address, since the name might give an answer away."""
    media_type = models.CharField(max_length=20)
    content = models.BinaryField()

    class Meta:
        ordering = ["name"]
        constraints = [models.UniqueConstraint(fields=["study", "name"], name="one_picture_a_name")]

    def get_absolute_url(self) -> str:
        return reverse("picture", args=[self.digest])


class PendingItems(models.Model):
    """An uploaded file of items, until the researcher has seen how it is understood."""

    study = models.OneToOneField(Study, models.CASCADE, related_name="pending_items")
    name = models.CharField(max_length=300)
    content = models.BinaryField()

    class Meta:
        verbose_name_plural = "files of items under review"


class ConsentVersion(models.Model):
    study = models.ForeignKey(Study, models.CASCADE, related_name="consent_versions")
    number = models.PositiveIntegerField()
    text = models.TextField()
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["number"]
        constraints = [models.UniqueConstraint(fields=["study", "number"], name="one_consent_a_number")]
