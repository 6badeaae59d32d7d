"""What a study has cost so far. No platform is asked."""

from dataclasses import dataclass

from django.db.models import F, Q, Sum

from recruiting.recruiters import policy
from recruiting.recruiters.routes import recruitment_of, uses_platform
from recruiting.services import postings, reconciling, review, settling
from studies.models import Participant, Payment, Recruitment, Study

State = Payment.State


@dataclass(frozen=True)
class Spend:
    """Minor units, with fees."""

    currency: str
    reward: int
    paid: int
    owed: int
    budget: int | None
    """The most that the places may cost. None where Explainee buys no places."""
    to_review: int
    to_settle: int
    """Payments that failed, are in doubt, overdue or missing, unconfirmed bonuses, and differences."""
    differences: list[reconciling.Difference]

    def hourly_pay(self, median_seconds: float) -> int:
        return policy.hourly_pay(self.reward, median_seconds)


def currency_of(study: Study) -> str:
    return recruitment_of(study).currency


def places_awaiting_decision(study: Study) -> int:
    """Count the places that are not bought again yet, because a decision under Review may free them."""
    if study.state != Study.State.OPEN or recruitment_of(study).route != Recruitment.Route.PROLIFIC:
        return 0
    unfilled = study.seats.exclude(participant__status=Participant.Status.COMPLETED)
    return min(postings.awaiting_decision(study).count(), unfilled.count())


def spend(study: Study) -> Spend:
    recruitment, cost = recruitment_of(study), F("amount") + F("fee")
    sums = study.payments.aggregate(
        paid=Sum(cost, filter=Q(state=State.PAID), default=0),
        owed=Sum(cost, filter=Q(state__in=Payment.OWED), default=0),
    )
    waiting = study.payments.filter(state__in=[State.UNKNOWN, State.FAILED, State.PROPOSED]).count()
    differences = reconciling.differences(study)
    waiting += settling.overdue(study).count() + len(differences)
    if recruitment.reward:
        waiting += settling.finished_without_reward(study).count()
    places = recruitment.confirmed_places * (recruitment.reward + recruitment.reward_fee)
    places += recruitment.screen_out_slots * recruitment.screen_out_cost
    budget = places + recruitment.top_up_budget if uses_platform(study) else None
    undecided = review.undecided(study).count()
    return Spend(
        recruitment.currency,
        recruitment.reward,
        sums["paid"],
        sums["owed"],
        budget,
        undecided,
        waiting,
        differences,
    )
