"""What follows from an attempt at a comprehension check."""

from annotation.models import Trial
from annotation.services import earnings
from explainee.design.questions import Answer
from explainee.design.stages import Check
from studies.models import Participant, Study
from studies.services import audit, seats

Status = Participant.Status


def judge_attempt(study: Study, participant_id: int, stage: int, answer: Answer) -> None:
    """Needs the lock, and the attempt stored. The check ends when it is passed, or failed for good."""
    check = study.stages[stage]
    assert isinstance(check, Check)
    unanswered = Trial.objects.filter(participant=participant_id, answered_at=None)
    if check.is_passed_by(answer):
        unanswered.filter(stage=stage).delete()
    elif not unanswered.filter(stage=stage).exists():
        unanswered.delete()
        participant = study.participants.get(pk=participant_id)
        participant.status = Status.SCREENED_OUT
        participant.started_at = participant.started_at or participant.consented_at
        participant.save(update_fields=["status", "started_at"])
        if not participant.is_preview:
            seats.vacate(study, participant)
            audit.record(study, None, "failed the comprehension check", participant=participant)
            earnings.propose_for_screen_out(study, participant)
