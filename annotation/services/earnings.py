"""Pay beside the reward. Like every bonus, it is owed once a researcher has confirmed the total."""

import math
from collections.abc import Sequence

from django.utils import timezone

from annotation.models import Trial
from annotation.services.rendering import asked_in
from explainee.design import Role
from explainee.design.questions import asks_for
from recruiting.services import bonuses, entitlements, recruiting
from studies.models import Participant, Study
from studies.task import Task


def right_answers(task: Task, trials: Sequence[Trial]) -> float:
    """Count the right final answers in the tasks. An estimate counts from 0 to 1, by how close it is."""
    credits = []
    for trial in trials:
        if trial.role == Role.TASK and trial.item_id and trial.answer:
            questions, case = asked_in(task, trial)
            for question in filter(asks_for, questions):
                if (value := trial.answer[question.name]) is not None:
                    credits.append(question.credit(value, case))
    return math.fsum(credits)


def propose_for_right_answers(
    study: Study, task: Task, participant: Participant, trials: Sequence[Trial]
) -> None:
    each = recruiting.bonuses_by_condition(study)
    if any(each.values()):
        earned = (
            bonus * right_answers(task, [trial for trial in trials if trial.condition == key])
            for key, bonus in each.items()
        )
        amount = min(round(math.fsum(earned)), bonuses.LARGEST_BONUS)
        earned_by = "close estimates" if study.stages.quantity_question else "right answers"
        reason = f"Your bonus for {earned_by} in our study. Thank you."
        bonuses.propose_bonuses(
            study, {participant: amount}, key="right-answers", reason=reason, replace=False
        )


def propose_for_screen_out(study: Study, participant: Participant) -> None:
    """Record the screen-out, from which the claim to its pay follows."""
    study.participants.filter(pk=participant.pk).update(screened_out_at=timezone.now())
    entitlements.update(study, [participant])
