"""What each participant's decisions would have earned, and a bonus for the best."""

import math
from collections import defaultdict
from dataclasses import dataclass

from django.contrib.auth.models import User

from annotation.models import Trial
from explainee.errors import InputError
from paradigms.cases.task import CaseTask
from recruiting.services.bonuses import propose_bonuses
from studies.models import Participant, Study

BONUS_KEY = "top-earners"
BONUS_REASON = "Your decisions were among the best in this study. Thank you."


@dataclass(frozen=True)
class Standing:
    rank: int
    participant: Participant
    total: float


def ranking(study: Study) -> list[Standing]:
    """Rank everyone who finished and was not turned down, even if excluded. Equal totals share a rank."""
    finished = Participant.objects.counted().filter(
        study=study, status=Participant.Status.COMPLETED, turned_down=""
    )
    worth = {item.pk: item.data.return_if_acted or 0 for item in CaseTask(study).outline}
    acts = Trial.objects.ratings().filter(participant__in=finished, answer__decision="act")
    earned = defaultdict(list)
    for participant_id, item_id in acts.values_list("participant", "item").iterator():
        earned[participant_id].append(worth[item_id])
    # Rounded, so that 0.1 + 0.2 ties with 0.3.
    totals = {participant: round(math.fsum(earned[participant.pk]), 9) for participant in finished}
    standings: list[Standing] = []
    for place, participant in enumerate(sorted(totals, key=lambda each: -totals[each]), start=1):
        is_tie = standings and standings[-1].total == totals[participant]
        standings.append(Standing(standings[-1].rank if is_tie else place, participant, totals[participant]))
    return standings


def propose_top_bonuses(study: Study, places: int, amount: int, user: User) -> int:
    """Propose `amount` minor units for each of the top ranks, ties included, and count the proposals."""
    if study.state != Study.State.CLOSED:
        raise InputError("Close the study first: until then the ranking can change.")
    if study.participants.filter(status=Participant.Status.ACTIVE, is_preview=False).exists():
        raise InputError("Someone is still at work. Wait until they finish or their seat is given up.")
    amounts = {standing.participant: amount for standing in ranking(study) if standing.rank <= places}
    return len(propose_bonuses(study, amounts, key=BONUS_KEY, reason=BONUS_REASON, user=user))
