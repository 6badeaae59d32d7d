"""Power planning, with the replicates spread over the workers."""

import json
from typing import Any

from explainee.gamm.power_plan import Plan
from explainee.text import score_covariates
from studies.models import Job, JobFile, Study
from studies.services import jobs
from studies.services.job_runner import Work

PLAN, REPLICATES, RESULT = "power", "power-replicates", "power-result"
MOST_PARTS = 20


def study_words(study: Study) -> list[list[dict[str, Any]]]:
    """The covariates of a word-rating study's words, with their scores unless those are random."""
    sentences = []
    for item in study.items.values_list("data", flat=True):
        scored = score_covariates(item["scores"]) if item["scores"] else [{}] * len(item["covariates"])
        sentences.append([word | scores for word, scores in zip(item["covariates"], scored, strict=True)])
    return sentences


def start(owner: Any, title: str, plan: Plan, basis: str) -> Job:
    """`basis` says in words where the model and the sentences came from."""
    arguments = {"replicates": plan.replicates, "basis": basis}
    return jobs.start(
        PLAN, title, owner=owner, arguments=arguments, inputs={"plan.json": plan.model_dump_json().encode()}
    )


def result_of(plan: Job) -> Job | None:
    return plan.parts.filter(kind=RESULT, state=Job.State.FINISHED).first()


@jobs.handles(PLAN, queue="short", listed=False)
def share_out(work: Work) -> None:
    job, count = work.job, min(work.arguments["replicates"], MOST_PARTS)

    def start_parts() -> None:
        for first in range(count):
            jobs.start(
                REPLICATES, job.title, owner=job.owner, parent=job, arguments={"first": first, "step": count}
            )

    work.on_finish(start_parts)


@jobs.handles(REPLICATES, listed=False)
def simulate(work: Work) -> None:
    from explainee.gamm.power import run_replicates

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
def sum_up(work: Work) -> dict[str, Any]:
    from explainee.gamm.power import PowerCurve

    files = JobFile.objects.filter(job__parent=work.job.parent_id, name="outcomes.json")
    curve = PowerCurve(_plan_of(work.job), [one for file in files for one in json.loads(bytes(file.content))])
    work.attach(curve.files())
    overview = curve.overview()
    rows = list(overview.itertuples(name=None))
    return {"columns": list(overview.columns), "rows": rows, "notes": curve.notes()}


def _plan_of(part: Job) -> Plan:
    assert part.parent
    return Plan.model_validate_json(part.parent.read("plan.json"))
