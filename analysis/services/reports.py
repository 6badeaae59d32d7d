"""Analysing a study in a worker, and storing its report and files."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from django.contrib.auth.models import User
from django.db.models import QuerySet
from django.utils.timezone import localtime

from annotation.services import exports, preregistration
from annotation.services.publishing import BUNDLE, ITEM_KEY, Snapshot, complete_bundle, take_snapshot
from explainee.design.stages import Questionnaire
from explainee.errors import InputError
from explainee.files import write_files
from studies.models import Job, Study, visible_to
from studies.models.job import REPORT
from studies.registry import task_of
from studies.services import job_runner, jobs
from studies.services.job_runner import RunningJob

if TYPE_CHECKING:
    from explainee.analysis.result import Analysis

# The kind of the jobs that analyse chosen columns.
EXPLORATION = "exploration"
# What says nothing about any one participant. A report draws each reader's bias.
SUMMARIES = ("terms.csv", "model.json")
# The option by which a researcher puts comments and typed answers into the bundle.
FREE_TEXT = "include_free_text"
# What the job's result keeps of an analysis's summary.
RESULT = (
    *("answer", "sentences_on_first_screen", "n_used", "n_participants", "data_sha256"),
    *("engine", "model", "specification", "seed", "versions"),
)


def start_analysis(study: Study, owner: User, options: Mapping[str, Any], *, send: bool = True) -> Job:
    """`options` are keyword arguments of `explainee.fit`, and perhaps `FREE_TEXT`."""
    require_answers(study)
    title = f"Analysis ({options['model']} model)" if "model" in options else "Analysis"
    queue = "long" if options.get("model_tests") else task_of(study).template.analysis_queue
    return jobs.start(REPORT, title, owner=owner, study=study, arguments=options, queue=queue, send=send)


def analyse_now(study: Study, owner: User, options: Mapping[str, Any]) -> Job:
    """In this process, for commands that promise a report without a worker."""
    job = start_analysis(study, owner, options, send=False)
    job_runner.run(job.pk)
    job.refresh_from_db()
    if job.state != Job.State.FINISHED:
        raise InputError(f"The analysis failed: {job.error}")
    return job


def save_files(job: Job, folder: Path) -> None:
    """Write the analysis's files, and its study's tables as the researcher would download them."""
    study = Study.objects.get(jobs=job)
    files = {name: jobs.download_of(job, name) for name in job.files.values_list("name", flat=True)}
    tables = exports.Tables(task_of(study))
    files |= {name: "".join(tables.csv(name)).encode() for name in tables.names()}
    files[exports.CODEBOOK] = "".join(tables.codebook()).encode()
    write_files(folder, files)


def analyses_of(study: Study) -> QuerySet[Job]:
    return study.jobs.filter(kind__in=[REPORT, EXPLORATION])


def finished_fits(user: User) -> QuerySet[Job]:
    """The analyses that hold a perception model."""
    return visible_to(user, Job).filter(kind=REPORT, files__name="model.json").select_related("study")


def fit_name(fit: Job) -> str:
    name = (
        f"{fit}, {localtime(fit.created_at):%Y-%m-%d %H:%M}{' (out of date)' if fit.is_out_of_date else ''}"
    )
    return f"{fit.study}: {name}" if fit.study else name


@jobs.handles(REPORT, uses_answers=True, outlasts_erasure=SUMMARIES, completes=complete_bundle)
def analyse_study(work: RunningJob) -> dict[str, Any]:
    from explainee.analysis.questionnaires import summarise_questionnaires

    study = Study.objects.get(jobs=work.job)
    require_answers(study)
    snapshot = take_snapshot(study, free_text=work.arguments.get(FREE_TEXT, False))
    task = snapshot.public.described
    by_block = {each.name: each for stage in study.stages.tasks for each in stage.block_questions}
    questionnaires = summarise_questionnaires(
        snapshot.participants,
        snapshot.ratings,
        once=[question for stage in study.stages.of_type(Questionnaire) for question in stage.questions],
        by_block=list(by_block.values()),
        conditions=study.condition_labels,
        condition_column=task.condition_column,
    )
    analysis = replace(
        analysis_of(work, snapshot), remarks=task.template.notes(), appended=questionnaires.sections
    )
    about_the_sample = questionnaires.sample_sentences
    if study.registered:
        found = preregistration.departures(study, work.arguments, snapshot.progress.funnel["usable"])
        section = preregistration.report_section(study, found)
        analysis = replace(analysis, appended=[*analysis.appended, section])
        about_the_sample += f"\n\n{preregistration.methods_paragraph(study, found)}"
    return store_analysis(work, snapshot, analysis, questionnaires.files, about_the_sample)


def analysis_of(work: RunningJob, snapshot: Snapshot) -> "Analysis":
    """Analyse the ratings as anybody can analyse their download. The study adds who left without a row."""
    import pandas as pd

    from explainee.fitting import fit

    options = {name: value for name, value in work.arguments.items() if name != FREE_TEXT}
    analysis = fit(snapshot.ratings, title=snapshot.public.study.title, progress=work.progress, **options)
    answers, attendance = analysis.answers, snapshot.progress.attendance
    if answers.design.conditions.keys() == attendance.keys():
        counts = pd.DataFrame(attendance).T.reindex(
            answers.attendance.index.union(list(attendance), sort=False)
        )
        answers = replace(answers, attendance=counts.rename_axis("condition"), knows_all_starters=True)
    return replace(analysis, answers=answers)


def store_analysis(
    work: RunningJob,
    snapshot: Snapshot,
    analysis: "Analysis",
    further_files: Mapping[str, bytes] = {},
    demographics: str = "",
    *,
    with_bundle: bool = True,
) -> dict[str, Any]:
    """Attach the files and the key to their neutral item ids, and return the job's result."""
    from explainee.report.publication import publication_files

    work.progress(1, "Drawing the report")
    files = {**analysis.files(), **further_files}
    if with_bundle:
        for_the_paper = files | publication_files(analysis.reporting.report)
        files[BUNDLE] = snapshot.bundle_parts(for_the_paper, analysis.methods(), demographics)
    work.attach({**files, ITEM_KEY: snapshot.public.key_csv()})
    # Somebody may have finished between the start of the job and the snapshot.
    work.on_finish(lambda: Job.objects.filter(pk=work.job.pk).update(sample=snapshot.sample))
    return {name: value for name, value in analysis.summary().items() if name in RESULT}


def require_answers(study: Study) -> None:
    if not study.participants.usable().exists():
        raise InputError(
            "No usable participant has finished, so there are no usable answers yet. Analyse again once "
            "somebody has finished."
        )
