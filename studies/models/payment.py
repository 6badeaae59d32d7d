from django.conf import settings
from django.db import models
from django.db.models import Q

from studies.models.participant import Participant
from studies.models.recruitment import Submission, new_token
from studies.models.study import Study
from studies.money import format_money


class Payment(models.Model):
    """One line of the ledger, committed before any call that pays it. Amounts are whole minor units."""

    class Kind(models.TextChoices):
        REWARD = "reward"
        BONUS = "bonus"

    class State(models.TextChoices):
        PROPOSED = "proposed"
        WITHHELD = "withheld"
        DUE = "due"
        SENDING = "sending"
        SENT = "sent"
        UNKNOWN = "unknown"
        PAID = "paid"
        FAILED = "failed"
        CANCELLED = "cancelled"

    IN_FLIGHT = (State.SENDING, State.SENT, State.UNKNOWN)
    """The money may have moved. A sent payment was accepted by the platform, which does not show it yet."""
    UNSENT = (State.PROPOSED, State.WITHHELD, State.DUE, State.FAILED)
    OWED = (State.DUE, State.FAILED, *IN_FLIGHT)
    FOR_TAKING_PART = "reward"
    FOR_SCREEN_OUT = "screened out"
    SECOND_REWARD = "approved on the platform"
    """Of a reward that the platform paid although the ledger had another. It is flagged until accepted."""
    RIGHT_ANSWER_BONUS = "bonus: right-answers"
    SCREEN_OUT_BONUS = "bonus: screened-out"
    INTERRUPTION_BONUS = "bonus: interrupted"
    PROMISED = (RIGHT_ANSWER_BONUS, SCREEN_OUT_BONUS, INTERRUPTION_BONUS)
    """The bonuses of which participants were told. No researcher entered them."""
    PURPOSE_LABELS = {
        FOR_TAKING_PART: "Reward",
        SECOND_REWARD: "Reward",
        "paid twice": "Second reward",
        FOR_SCREEN_OUT: "Screen-out pay",
        SCREEN_OUT_BONUS: "Screen-out pay",
        INTERRUPTION_BONUS: "Reward lost to an outage",
        RIGHT_ANSWER_BONUS: "Bonus for right answers",
        "bonus: top-earners": "Ranking bonus",
        "found on the platform": "Bonus given on the platform",
    }
    """By the beginning of a purpose."""

    study = models.ForeignKey(Study, models.PROTECT, related_name="payments")
    participant = models.ForeignKey(Participant, models.PROTECT, null=True, related_name="payments")
    submission = models.ForeignKey(Submission, models.PROTECT, null=True, related_name="payments")
    """None while the platform shows no work to pay for."""
    kind = models.CharField(max_length=10, choices=Kind)
    purpose = models.CharField(max_length=100)
    """Nobody is paid twice for one purpose."""
    reason = models.TextField(blank=True)
    amount = models.PositiveIntegerField()
    fee = models.PositiveIntegerField(default=0)
    currency = models.CharField(max_length=3)
    authorised_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+")
    """None where a rule or the platform decided."""
    follows_reward = models.BooleanField(default=False)
    """Whether this bonus is paid only if the person's reward is."""

    state = models.CharField(max_length=10, choices=State)
    withheld_from = models.CharField(max_length=10, choices=State, blank=True)
    """The state to which a withheld payment returns when the reason for withholding it is gone."""
    note = models.TextField(blank=True)
    token = models.CharField(max_length=32, default=new_token, unique=True)
    attempts = models.PositiveIntegerField(default=0)
    foreign_bonuses = models.PositiveIntegerField(default=0)
    """Platforms list bonuses by amount alone. So many of this size are listed that Explainee did not send."""
    listed_before = models.PositiveIntegerField(default=0)
    """How many bonuses of this size the platform listed for the person before the first call."""
    paid_by_hand = models.BooleanField(default=False)

    created_at = models.DateTimeField(auto_now_add=True)
    first_sent_at = models.DateTimeField(null=True)
    """The first call that may have moved the money. None while it is certain that no call did."""
    last_sent_at = models.DateTimeField(null=True)
    paid_at = models.DateTimeField(null=True)

    visible_through = ["study"]

    class Meta:
        ordering = ["pk"]
        constraints = [
            models.UniqueConstraint(
                fields=["participant", "purpose"], condition=~Q(state="cancelled"), name="pay_a_person_once"
            ),
            models.UniqueConstraint(
                fields=["submission", "purpose"],
                condition=~Q(state="cancelled"),
                name="pay_a_submission_once",
            ),
            # With two in flight, nobody could tell which of them had arrived.
            models.UniqueConstraint(
                fields=["submission"],
                condition=Q(kind="bonus", state__in=["sending", "sent", "unknown"]),
                name="one_bonus_in_flight",
            ),
        ]

    def __str__(self) -> str:
        return f"{self.kind} of {format_money(self.amount, self.currency)} (payment {self.pk})"

    @property
    def purpose_label(self) -> str:
        labels = (label for start, label in self.PURPOSE_LABELS.items() if self.purpose.startswith(start))
        return next(labels, "Bonus entered by a researcher")

    @property
    def is_promised(self) -> bool:
        return self.purpose in self.PROMISED
