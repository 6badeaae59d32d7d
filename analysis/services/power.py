"""Power planning, with the replicates spread over the workers."""

import json
from typing import TYPE_CHECKING, Any

from django.contrib.auth.models import User

from explainee.perception.power.plan import Plan
from explainee.power.conditions.plan import PLAN_FORMAT, ComparisonPlan
from studies.models import Job, JobFile, Study
from studies.services import jobs
from studies.services.job_runner import RunningJob

if TYPE_CHECKING:
    from explainee.power.curve import PowerCurve

PLAN, REPLICATES, RESULT = "power", "power-replicates", "power-result"
MOST_PARTS = 20


def start(
    owner: User, title: str, plan: Plan | ComparisonPlan, basis: str = "", study: Study | None = None
) -> Job:
    """`basis` says in words where a model and its sentences came from."""
    arguments = {"replicates": plan.replicates, "basis": basis}
    inputs = {"plan.json": plan.model_dump_json().encode()}
    return jobs.start(PLAN, title, owner=owner, study=study, arguments=arguments, inputs=inputs)


def result_of(plan: Job) -> Job | None:
    return plan.parts.filter(kind=RESULT, state=Job.State.FINISHED).first()


@jobs.handles(PLAN, queue="short", listed=False)
def share_out(work: RunningJob) -> None:
    job, count = work.job, min(work.arguments["replicates"], MOST_PARTS)

    def start_parts() -> None:
        for first in range(count):
            _start_part(REPLICATES, job, arguments={"first": first, "step": count})

    work.on_finish(start_parts)


@jobs.handles(REPLICATES, listed=False)
def simulate(work: RunningJob) -> None:
    from explainee.power.runs import run_replicates

    curve_type, plan = _plan_of(work.job)
    replicates = range(work.arguments["first"], plan.replicates, work.arguments["step"])
    work.attach({"outcomes.json": json.dumps(run_replicates(curve_type, plan, replicates, work.progress))})
    work.on_finish(lambda: _sum_up_if_last(work.job))


def _sum_up_if_last(part: Job) -> None:
    # Without the lock, two parts that finish together would each see the other still running.
    parent = Job.objects.select_for_update().get(pk=part.parent_id or 0)
    if not parent.parts.exclude(state=Job.State.FINISHED).exists():
        _start_part(RESULT, parent, key=f"{RESULT}-{parent.pk}")


@jobs.handles(RESULT, listed=False)
def sum_up(work: RunningJob) -> dict[str, Any]:
    curve_type, plan = _plan_of(work.job)
    files = JobFile.objects.filter(job__parent=work.job.parent_id, name="outcomes.json")
    curve = curve_type(plan, [one for file in files for one in json.loads(bytes(file.content))])
    work.attach(curve.files())
    overview = curve.overview()
    rows = list(overview.itertuples(name=None))
    return {"answer": curve.answer(), "columns": list(overview.columns), "rows": rows, "notes": curve.notes()}


def _start_part(kind: str, parent: Job, **options: Any) -> None:
    jobs.start(kind, parent.title, owner=parent.owner, study=parent.study, parent=parent, **options)


def _plan_of(part: Job) -> "tuple[type[PowerCurve], Plan | ComparisonPlan]":
    from explainee.perception.power.curve import BiasCurve
    from explainee.power.conditions.curve import ComparisonCurve

    assert part.parent
    document = part.parent.read("plan.json")
    if json.loads(document).get("format") == PLAN_FORMAT:
        return ComparisonCurve, ComparisonPlan.model_validate_json(document)
    return BiasCurve, Plan.model_validate_json(document)
