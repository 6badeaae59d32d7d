"""Fitting a trial to its participant, once their calibration is over."""

from collections.abc import Iterable, Sequence
from typing import Any

from annotation.models import OpenTrial, Trial
from annotation.services.rendering import view_of
from explainee.design import Role
from explainee.design.questions import Answer
from studies.task import Task


def awaits_calibration(trial: Trial | OpenTrial) -> bool:
    return bool(trial.shown.get("awaits_calibration"))


def settled(task: Task, participant_id: int, trial: OpenTrial) -> OpenTrial:
    """The participant's next trial as it is to be shown, which is stored first.

    Answers are final, so two tabs that both come here store the same.
    """
    if not awaits_calibration(trial):
        return trial
    own = Trial.objects.filter(participant=participant_id)
    earlier = own.filter(role=Role.CALIBRATION, position__lt=trial.position).order_by("position")
    shown = calibrated(task, [trial], ((each, each.answer) for each in earlier))[0]
    own.filter(pk=trial.pk).update(shown=shown)
    return trial._replace(shown=shown)


def calibrated(
    task: Task, trials: Sequence[Trial | OpenTrial], answered: Iterable[tuple[Trial, Answer | None]]
) -> list[dict[str, Any]]:
    """What each of the trials shows, after the calibration among those that were answered."""
    calibration = [
        (view_of(task, each), answer) for each, answer in answered if answer and each.role == Role.CALIBRATION
    ]
    fitted = task.calibrated([view_of(task, trial) for trial in trials], calibration)
    return [shown.model_dump(mode="json", exclude_none=True) for shown in fitted]
