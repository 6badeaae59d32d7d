"""A study in sentences, filled from its facts."""

from annotation.services import quality
from annotation.services.plan_text import describe_plan
from annotation.services.procedure import describe_conditions, describe_procedure
from annotation.services.progress import Progress
from recruiting.services import recruiting
from studies.models import Participant, Study
from studies.registry import task_of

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
METHOD_REFERENCES = {
    "Holm": (
        "Holm, S. (1979). A simple sequentially rejective multiple test procedure. Scandinavian Journal of "
        "Statistics, 6(2), 65–70."
    ),
    "clustered": (
        "Cameron, A. C., Gelbach, J. B., and Miller, D. L. (2011). Robust inference with multiway "
        "clustering. Journal of Business & Economic Statistics, 29(2), 238–249."
    ),
    "Satterthwaite": (
        "Satterthwaite, F. E. (1946). An approximate distribution of estimates of variance components. "
        "Biometrics Bulletin, 2(6), 110–114."
    ),
    "Lee (2009)": (
        "Lee, D. S. (2009). Training, wages, and sample selection: Estimating sharp bounds on treatment "
        "effects. The Review of Economic Studies, 76(3), 1071–1102."
    ),
    "Krippendorff": (
        "Krippendorff, K. (2019). Content Analysis: An Introduction to Its Methodology (4th ed.). Sage."
    ),
    "Terry": (
        "Bradley, R. A., and Terry, M. E. (1952). Rank analysis of incomplete block designs: I. The method "
        "of paired comparisons. Biometrika, 39(3/4), 324–345."
    ),
    "additive": (
        "Wood, S. N. (2017). Generalized Additive Models: An Introduction with R (2nd ed.). Chapman and "
        "Hall/CRC."
    ),
}


def describe_design(study: Study) -> str:
    task = task_of(study)
    return " ".join([task.template.describe(), *describe_conditions(task), *describe_procedure(task)])


def participant_flow(progress: Progress) -> list[tuple[str, int]]:
    """Those who opened the link, each group that fell away, and those who remain. The counts add up."""
    counts = {reason: progress.statuses.get(status, 0) for status, reason in LEFT_BECAUSE.items()}
    counts[LEFT_BECAUSE[Status.SCREENED_OUT]] -= progress.failed_check
    left = [*counts.items(), ("failed the comprehension check", progress.failed_check)]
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


def methods_text(study: Study, progress: Progress, demographics: str, analysis: str) -> str:
    if plan := describe_plan(task_of(study)):
        analysis = f"{plan.paragraph}\n\n{analysis}"
    paragraphs = [
        f"{describe_sample(study, progress)} {demographics}".strip(),
        f"{describe_design(study)} The figure “stimuli” shows one item in each condition.",
        " ".join(quality.describe_rules(study)),
        analysis,
        "\n".join(["References", *_references(study, analysis)]),
    ]
    return "\n\n".join(paragraphs) + "\n"


def _references(study: Study, analysis: str) -> list[str]:
    """The task's, and those of the methods that the analysis names."""
    of_methods = [reference for word, reference in METHOD_REFERENCES.items() if word in analysis]
    return sorted({*task_of(study).template.references, *of_methods})
