"""Pay beside the reward. Like every bonus, it is owed once a researcher has confirmed the total."""

from collections.abc import Sequence

from django.utils import timezone

from annotation.models import Trial
from explainee.design import Role
from recruiting.recruiters.routes import recruitment_of
from recruiting.services import bonuses, entitlements
from studies.models import Participant, Study
from studies.task import Task


def right_answers(task: Task, trials: Sequence[Trial]) -> int:
    """In the tasks. A first answer, which advice may still change, does not count."""
    count = 0
    for trial in trials:
        if trial.role == Role.TASK and trial.item_id and trial.answer:
            item = task.items_by_pk[trial.item_id]
            for question in task.study.stages.asked_in(trial.stage, trial.role):
                right = task.right_answer(item, question)
                count += right is not None and trial.answer[question.name] == right
    return count


def propose_for_right_answers(
    study: Study, task: Task, participant: Participant, trials: Sequence[Trial]
) -> None:
    if each := recruitment_of(study).right_answer_bonus:
        amount = min(each * right_answers(task, trials), bonuses.LARGEST_BONUS)
        reason = "Your bonus for right answers in our study. Thank you."
        bonuses.propose_bonuses(
            study, {participant: amount}, key="right-answers", reason=reason, replace=False
        )


def propose_for_screen_out(study: Study, participant: Participant) -> None:
    """Record the screen-out, from which the claim to its pay follows."""
    study.participants.filter(pk=participant.pk).update(screened_out_at=timezone.now())
    entitlements.update(study, [participant])
