"""Completion, and the rules that were fixed before launch."""

from collections import Counter
from collections.abc import Sequence
from statistics import median
from typing import cast

from django.utils import timezone

from annotation.models import Trial
from annotation.services import earnings, frozen
from annotation.services.flags import describe_flags, flags_of
from annotation.services.procedure import is_for_anyone, only_for
from annotation.services.rendering import asked_in, example_view, view_of
from explainee.design import Role
from explainee.design.questions import Question
from explainee.design.screens import Screen
from explainee.design.stages import Check, Trials, questions_of
from explainee.wording import counted, either
from recruiting.services import recruiting
from studies.models import Participant, Study
from studies.services import audit, seats

Status = Participant.Status
LEAST_TRIALS_FOR_FLAT_RULE = 10
ONE_SIDED_PERCENT = 75
"""Where more of the items than this call for one answer, giving it throughout is no sign of carelessness."""
REASONS = {"traps": "failed traps", "speed": "too fast", "flat": "flat answers"}


def complete(participant: Participant) -> None:
    """Finish a participant whose every answer is stored. Only this makes a completion code appear."""
    if participant.status == Status.ABANDONED:
        seats.resume(participant)
    with seats.locked(participant.study_id) as study:
        participant.refresh_from_db()
        trials = list(participant.trials.all())
        is_working = participant.status in (Status.ACTIVE, Status.ABANDONED)
        if not is_working or any(trial.answer is None for trial in trials):
            return
        participant.status, participant.finished_at = Status.COMPLETED, timezone.now()
        judge(study, participant, trials)
        if participant.is_preview:
            participant.save()
            return
        decided = bool(participant.exclusion_reason)
        if participant.broken_rules and not decided:
            participant.exclusion_reason = ", ".join(REASONS[rule] for rule in participant.broken_rules)
        elif not decided and not study.seats.filter(participant=participant).exists():
            participant.exclusion_reason = seats.SURPLUS
        participant.save()
        earnings.propose_for_right_answers(study, frozen.launched_task(study.key), participant, trials)
        recruiting.finished(study, participant)
        if participant.exclusion_reason and not decided:
            audit.record(study, None, "excluded", participant.exclusion_reason, participant)
            seats.vacate(study, participant)


def judge(study: Study, participant: Participant, trials: Sequence[Trial]) -> None:
    """Set the participant's measures, broken rules and flags from their answered trials."""
    stages = study.stages
    participant.failed_traps = 0
    for trap in (trial for trial in trials if trial.role == Role.TRAP):
        question = cast(Trials, stages[trap.stage]).trap_question
        participant.failed_traps += (trap.answer or {})[question.name] != trap.shown["expected"]
    task_stages = {trial.stage for trial in trials if trial.role == Role.TASK}
    # An item's time is that of its first answer and its final one together.
    rated = [
        trial
        for trial in trials
        if trial.role in (Role.FIRST_ANSWER, Role.TASK) and trial.stage in task_stages
    ]
    times: Counter[tuple[int, int | None]] = Counter()
    for trial in rated:
        times[trial.stage, trial.item_id] += trial.time_ms or 0
    participant.median_seconds = median(times.values()) / 1000
    broken = {
        "traps": participant.failed_traps > study.max_failed_traps,
        "speed": participant.median_seconds < study.min_median_seconds,
        "flat": _has_flat_answers(study, rated),
    }
    participant.broken_rules = [rule for rule, is_broken in broken.items() if is_broken]
    participant.flags = flags_of(study, participant, trials)


def _watched_question(study: Study) -> Question:
    """Return the question that the rule against equal answers looks at."""
    stage = study.stages.main_task
    return stage.trap_question if stage.traps else stage.questions[0]


def _one_sided_percent(study: Study) -> int:
    # Never above the rule's own limit, so that it excludes nobody whose answers are all right.
    return min(ONE_SIDED_PERCENT, study.max_same_answer_percent)


def _has_flat_answers(study: Study, trials: Sequence[Trial]) -> bool:
    """Return whether one answer was given too often, and the items' classes do not explain it."""
    watched, task = _watched_question(study), frozen.task_for(study)
    # Skipping an optional question is allowed, and gives no answer.
    given = [
        (trial, value)
        for trial in trials
        if trial.item_id and (value := (trial.answer or {}).get(watched.name)) is not None
    ]
    if len(given) < LEAST_TRIALS_FOR_FLAT_RULE:
        return False
    # Where each item has its own options, the same button stands for another answer each time.
    asked = [watched.for_item(asked_in(task, trial)[1]) for trial, _ in given]
    buttons = (question.button_of(value) for question, (_, value) in zip(asked, given, strict=True))
    ((usual, count),) = Counter(buttons).most_common(1)
    if count * 100 <= study.max_same_answer_percent * len(given):
        return False
    called_for = (
        [
            each and question.button_of(each)
            for each in task.template.answers_from_material(view_of(task, trial), question)
        ]
        for question, (trial, _) in zip(asked, given, strict=True)
    )
    most_explained = max((answers.count(usual) for answers in zip(*called_for, strict=True)), default=0)
    return most_explained * 100 <= _one_sided_percent(study) * len(given)


def _describe_flat_rule(study: Study) -> list[str]:
    question, task = _watched_question(study), frozen.task_for(study)
    asking = [
        stage for stage in study.stages.tasks if question.name in {each.name for each in questions_of(stage)}
    ]
    trials = sum(map(task.count_shown_in, asking))
    if study.max_same_answer_percent >= 100 or trials < LEAST_TRIALS_FOR_FLAT_RULE:
        return []
    rule = (
        f"Participants who [gave|give] one answer on more than {study.max_same_answer_percent}% of the "
        "trials [were|will be] excluded"
    )
    item = task.items_by_pk[study.items.values_list("pk", flat=True)[0]]
    view = example_view(task, item, Screen(study.stages.main_task, Role.TASK, study.conditions[0]))
    if task.template.answers_from_material(view, question):
        rule += (
            ", unless that answer [matched|matches] the true class, or the model's prediction, in more than "
            f"{_one_sided_percent(study)}% of the trials"
        )
    return [f"{rule}."]


def describe_rules(study: Study, *, planned: bool = False) -> list[str]:
    """Return the study's screens and exclusion rules in sentences: as they were applied, or as `planned`."""
    return [either(rule, second=planned) for rule in _rules(study)]


def _rules(study: Study) -> list[str]:
    rules = []
    screening = study.stages.screening
    if screening.colour_vision:
        rules.append(
            "Participants [had|will have] to read three of four dot plates that screen for colour vision."
        )
    if screening.min_window_width:
        rules.append(
            f"Participants [needed|will need] a window at least {screening.min_window_width} pixels wide."
        )
    for check in (each for each in study.stages.of_type(Check) if is_for_anyone(study, each)):
        rules.append(
            "Participants who [did|do] not pass a comprehension check of "
            f"{counted(len(check.questions), 'question')} in {counted(check.attempts, 'attempt')}"
            f"{only_for(study, check)} [were|will be] screened out."
        )
    if traps := study.stages.trap_count:
        rules.append(
            f"Each participant [met|will meet] {counted(traps, 'attention check')} (explicit instructions), "
            f"and [was|will be] excluded on failing more than {study.max_failed_traps}."
        )
    if seconds := study.min_median_seconds:
        rules.append(f"Participants with a median time under {seconds:g} s a trial [were|will be] excluded.")
    rules += [*_describe_flat_rule(study), describe_flags(study)]
    rules.append(
        f"The place of anyone excluded, or silent for {study.idle_minutes:g} minutes, [went|will go] to a "
        "new participant in the same group."
    )
    return rules
