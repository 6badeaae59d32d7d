"""A study's preregistration, in the order of AsPredicted's questions, and its departures from it."""

from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Any

from django.db.models import Count

from annotation.services import quality
from annotation.services.plan_text import describe_plan
from annotation.services.procedure import describe_count, describe_explanation, summarise_procedure
from explainee import __version__
from explainee.analysis.design import BIASES
from explainee.errors import InputError
from explainee.perception.exclusions import MAX_SECONDS, MAX_WORD_LENGTH
from explainee.wording import capitalised, counted, listed
from studies.models import Job, Study
from studies.models.job import REPORT
from studies.registry import task_of
from studies.services import checks, plans, registration, seats
from studies.task import Task

if TYPE_CHECKING:
    from explainee.report.content import Section

NEEDS_A_PLAN = "A preregistration needs an analysis plan. Make one under Design."
TO_BE_WRITTEN = "[[Write this under Preregistration.]]"
ESTIMATES = (
    "Means and their differences will be estimated by least squares, with standard errors that are clustered "
    "by participant and by item (jackknife, with Satterthwaite's degrees of freedom)."
)
OF_BIASES = (
    "Each covariate's effect on the ratings will be estimated by least squares, adjusted for the saliency "
    "and the other covariates, with standard errors that are clustered by participant and by sentence. The "
    "ordinal additive mixed model of Schuff et al. (2022) will describe the shapes of the effects."
)
OF_MARKS = (
    "Agreement on the marked words will be measured by Krippendorff's α, and their agreement with each "
    "attribution by the area under the ROC curve."
)
NO_DEPARTURES = (
    "Explainee found no departure in the design, the sample size, the exclusions or the analysis's options. "
    "It cannot see the registered text itself, so compare that with this report."
)


def answers(study: Study) -> dict[str, str]:
    """Return the eight answers, by a heading for each question."""
    checks.require_previewable(study)
    task = task_of(study)
    if not (study.plan and (plan := describe_plan(task))):
        raise InputError(NEEDS_A_PLAN)
    planned = f"The planned comparisons are: {'; '.join(plan.comparisons)}. " if plan.comparisons else ""
    estimates = OF_BIASES if study.plan.outcome == BIASES else ESTIMATES
    estimates += f" {OF_MARKS}" if study.stages.highlight_questions else ""
    return {
        "Data collected so far": _data_so_far(study),
        "Hypothesis": study.plan.hypotheses or TO_BE_WRITTEN,
        "Dependent variable": f"The primary outcome is {plan.outcome}. {_trials(task)}",
        "Conditions": _conditions(task),
        "Analyses": f"{planned}{estimates} {plan.rule} The software is Explainee {__version__}.",
        "Outliers and exclusions": _exclusions(task),
        "Sample size": (
            f"We will recruit until {counted(study.places, 'usable participant')} have finished. Whoever "
            "drops out or is excluded will be replaced in the same group.\n\n"
            f"{study.plan.sample_size_reason or TO_BE_WRITTEN}"
        ),
        "Anything else": _anything_else(task),
    }


def as_text(study: Study) -> Iterator[str]:
    sections = [
        f"\n{number}. {heading}\n\n{answer}\n"
        for number, (heading, answer) in enumerate(answers(study).items(), start=1)
    ]
    return iter([f"Preregistration: {study}\n", *sections])


def _data_so_far(study: Study) -> str:
    started = study.participants.payable().exclude(started_at=None).count()
    if started:
        return f"Yes. So far {started:,} of the participants have started this study."
    pilot = getattr(getattr(study, "recruitment", None), "pilot", None)
    before = " A pilot was run before it, whose data will not be part of this study." if pilot else ""
    return f"No data have been collected for this study.{before}"


def _trials(task: Task) -> str:
    study = task.study
    stages = []
    for stage in study.stages.tasks:
        asked = listed(f"“{each.text}”" for each in (*stage.first_questions, *stage.questions))
        count = describe_count(task, stage)
        stages.append(
            f"In the task “{stage.name}”, each participant will see {count}. Its questions: {asked}"
        )
    text = " ".join(stages)
    for name, words in task.template.fixed_placeholders().items():
        text = text.replace(f"{{{name}}}", words)
    return text


def _conditions(task: Task) -> str:
    study = task.study
    if len(study.conditions) == 1:
        design = "There is one condition."
    elif len(study.orders[0]) == 1:
        design = f"Participants will be assigned in turn to one of {len(study.conditions)} conditions."
    elif study.between_factor:
        design = (
            f"Participants will be assigned in turn to one level of {study.between_factor}, and will meet "
            "all conditions within it."
        )
    else:
        design = f"Every participant will meet all {len(study.conditions)} conditions."
    if len(study.orders[0]) > 1:
        is_mixed = all(stage.interleaved for stage in study.stages.tasks)
        design += " They come mixed." if is_mixed else " They come in counterbalanced blocks."
    if len(study.factors) > 1:
        design += f" The factors {listed(study.factors)} are crossed."
    lines = (
        f"- {each.label}: "
        f"{describe_explanation(each).replace(' as it was given', '')}{summarise_procedure(each)}."
        for each in study.conditions
    )
    return "\n".join([design, *lines])


def _exclusions(task: Task) -> str:
    rules = [
        "Only those who finish will be analysed, and not those who withdraw, or whose work is returned or "
        "rejected on the platform.",
        *quality.describe_rules(task.study, planned=True),
    ]
    if "max_word_length" in (details := task.template.analysis_details()):
        long_words = (
            ""
            if details["max_word_length"] == 0
            else f" or are of a word of over {MAX_WORD_LENGTH} characters"
        )
        rules.append(f"Ratings will be left out if they take {MAX_SECONDS:g} s or more{long_words}.")
    return " ".join(rules)


def _anything_else(task: Task) -> str:
    primary = task.study.plan and task.study.plan.outcome
    others = [each.label for each in plans.measures(task) if each.key != primary]
    further = f"These measures will be reported as exploratory: {'; '.join(others)}. " if others else ""
    return f"{further}The report will list any departure from this registration."


def departures(study: Study, options: Mapping[str, Any], analysed: int) -> list[str]:
    """Return a sentence on each departure from the preregistration, in an analysis with these options."""
    found = list(registration.changes(study))
    if analysed != study.places:
        found.append(
            f"The analysis has {counted(analysed, 'participant')}, and not the planned {study.places}."
        )
    people = study.participants.counted()
    by_hand = people.filter(exclusion_reason__in=seats.EXCLUSION_CATEGORIES).order_by("exclusion_reason")
    for reason, count in by_hand.values_list("exclusion_reason").annotate(count=Count("pk")):
        found.append(f"The researchers excluded {counted(count, 'participant')} beyond the rules ({reason}).")
    if kept := sum(map(bool, people.usable().values_list("broken_rules", flat=True))):
        found.append(f"The researchers kept {counted(kept, 'participant')} whom the rules would exclude.")
    earlier = study.jobs.filter(kind=REPORT, state=Job.State.FINISHED, result__n_participants__lt=analysed)
    if looks := earlier.count():
        found.append(f"The answers were analysed {counted(looks, 'time')} before, with fewer participants.")
    usual = {"model": "main", "max_word_length": None, "max_seconds": MAX_SECONDS, "neighbours": False}
    for name in (name for name, value in usual.items() if options.get(name, value) != value):
        found.append(f"The analysis's option {name} was set to {options[name]}, in place of its default.")
    return found


def report_section(study: Study, found: list[str]) -> "Section":
    # Here, so that the web server need not load matplotlib to start.
    from explainee.report.content import Point, Section, Text

    blocks: list[Text | Point] = [Text(registered_as(study))]
    if study.plan and study.plan.hypotheses:
        blocks.append(Text(f"Hypotheses: {study.plan.hypotheses}"))
    blocks += [Point(each) for each in found] or [Text(NO_DEPARTURES)]
    heading = capitalised(f"{counted(len(found), 'departure') if found else 'no departure'}")
    return Section("preregistration", f"{heading} from the preregistration", blocks)


def registered_as(study: Study) -> str:
    return (
        f"The study was preregistered as {study.registered['id']}. Its design was noted when that id was "
        f"entered, on {study.registered['on']}."
    )


def methods_paragraph(study: Study, found: list[str]) -> str:
    told = ["It departs from the preregistration as follows.", *found] if found else []
    return " ".join([f"The study was preregistered ({study.registered['id']}).", *told])
