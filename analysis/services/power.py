"""Power planning, with the replicates spread over the workers."""

import json
from typing import Any

from django.contrib.auth.models import User

from explainee.design.explanations import TokenScores
from explainee.perception.power.plan import Plan
from explainee.text import score_covariates
from paradigms.word_rating.paradigm import WordRating
from studies.models import Job, JobFile, Study
from studies.services import jobs
from studies.services.job_runner import RunningJob

PLAN, REPLICATES, RESULT = "power", "power-replicates", "power-result"
MOST_PARTS = 20


def study_words(study: Study) -> list[list[dict[str, Any]]]:
    """The covariates of a word-rating study's words, with their scores unless those are random."""
    sentences = []
    for item in WordRating(study).items:
        words: list[dict[str, Any]] = [dict(word) for word in item.data.covariates]
        explanation = item.explanation_in(study.conditions[0])
        if isinstance(explanation, TokenScores):
            for word, from_scores in zip(
                words, score_covariates([abs(score) for score in explanation.scores]), strict=True
            ):
                word |= from_scores
        sentences.append(words)
    return sentences


def start(owner: User, title: str, plan: Plan, basis: str) -> Job:
    """`basis` says in words where the model and the sentences came from."""
    arguments = {"replicates": plan.replicates, "basis": basis}
    return jobs.start(
        PLAN, title, owner=owner, arguments=arguments, inputs={"plan.json": plan.model_dump_json().encode()}
    )


def result_of(plan: Job) -> Job | None:
    return plan.parts.filter(kind=RESULT, state=Job.State.FINISHED).first()


@jobs.handles(PLAN, queue="short", listed=False)
def share_out(work: RunningJob) -> None:
    job, count = work.job, min(work.arguments["replicates"], MOST_PARTS)

    def start_parts() -> None:
        for first in range(count):
            jobs.start(
                REPLICATES, job.title, owner=job.owner, parent=job, arguments={"first": first, "step": count}
            )

    work.on_finish(start_parts)


@jobs.handles(REPLICATES, listed=False)
def simulate(work: RunningJob) -> None:
    from explainee.perception.power.runs import run_replicates

    plan = _plan_of(work.job)
    replicates = range(work.arguments["first"], plan.replicates, work.arguments["step"])
    work.attach({"outcomes.json": json.dumps(run_replicates(plan, replicates, work.progress))})
    work.on_finish(lambda: _sum_up_if_last(work.job))


def _sum_up_if_last(part: Job) -> None:
    # Without the lock, two parts that finish together would each see the other still running.
    parent = Job.objects.select_for_update().get(pk=part.parent_id or 0)
    if not parent.parts.exclude(state=Job.State.FINISHED).exists():
        jobs.start(RESULT, parent.title, owner=parent.owner, parent=parent, key=f"{RESULT}-{parent.pk}")


@jobs.handles(RESULT, listed=False)
def sum_up(work: RunningJob) -> dict[str, Any]:
    from explainee.perception.power.curve import PowerCurve

    files = JobFile.objects.filter(job__parent=work.job.parent_id, name="outcomes.json")
    curve = PowerCurve(_plan_of(work.job), [one for file in files for one in json.loads(bytes(file.content))])
    work.attach(curve.files())
    overview = curve.overview()
    rows = list(overview.itertuples(name=None))
    return {"columns": list(overview.columns), "rows": rows, "notes": curve.notes()}


def _plan_of(part: Job) -> Plan:
    assert part.parent
    return Plan.model_validate_json(part.parent.read("plan.json"))
