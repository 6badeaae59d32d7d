"""A study in sentences, filled from its facts."""

from annotation.services import quality
from annotation.services.progress import Progress
from recruiting.services import recruiting
from studies.models import Participant, Study
from studies.registry import paradigm_of

Status = Participant.Status
LEFT_BECAUSE = {
    Status.ARRIVED: "left at the consent page",
    Status.DECLINED: "declined",
    Status.SCREENING: "left at the screen",
    Status.SCREENED_OUT: "screened out",
    Status.TURNED_AWAY: "found no place",
    Status.ABANDONED: "dropped out",
    Status.ACTIVE: "still working",
    Status.WITHDRAWN: "withdrew",
    Status.ERASED: "erased on request",
}


def describe_design(study: Study) -> str:
    paradigm = paradigm_of(study)
    names = ", ".join(study.condition_labels.values())
    if len(study.conditions) == 1:
        design = f"There was one condition: {names}."
    elif study.within_subjects:
        design = (
            f"Every participant met all conditions ({names}) in blocks, in one of {len(study.orders)} "
            f"counterbalanced orders, with the {paradigm.item_noun}s rotated through the conditions."
        )
    else:
        design = f"Each participant was assigned in turn to one of {len(study.orders)} conditions ({names})."
    return f"{paradigm.describe()} {design}"


def participant_flow(progress: Progress) -> list[tuple[str, int]]:
    """Those who opened the link, each group that fell away, and those who remain. The counts add up."""
    left = [(reason, progress.statuses.get(status, 0)) for status, reason in LEFT_BECAUSE.items()]
    left += [(f"excluded ({reason})", count) for reason, count in sorted(progress.exclusions.items())]
    steps = [step for step in left if step[1]]
    return [("opened the link", progress.funnel["arrived"]), *steps, ("analysed", progress.funnel["usable"])]


def describe_sample(study: Study, progress: Progress) -> str:
    (_, arrived), *left, (_, usable) = participant_flow(progress)
    origin = (
        "All participants were simulated; no person took part."
        if study.simulated
        else recruiting.describe(study)
    )
    sentences = [
        origin,
        f"Of {arrived} who opened the study, {usable} {'was' if usable == 1 else 'were'} analysed.",
    ]
    if left:
        sentences.append(f"The others: {'; '.join(f'{count} {reason}' for reason, count in left)}.")
    if progress.median_minutes is not None:
        sentences.append(f"The median time to finish was {progress.median_minutes:.1f} minutes.")
    return " ".join(sentences)


def methods_text(study: Study, progress: Progress, analysis: str) -> str:
    rules = " ".join(quality.describe_rules(study))
    return (
        "\n\n".join([describe_sample(study, progress), f"{describe_design(study)} {rules}", analysis]) + "\n"
    )
