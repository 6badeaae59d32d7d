"""The report of a decision study, as a job."""

import hashlib
from typing import Any

from annotation.services.publishing import take_snapshot
from explainee.errors import InputError
from explainee.files import csv_text
from studies.kinds import kind_of
from studies.models import Job, Study
from studies.services import jobs
from studies.services.job_runner import Work

KIND = "decision-report"


def start_report(study: Study, owner: Any) -> Job:
    _require_answers(study)
    return jobs.start(KIND, f"Report on {study}", owner=owner, study=study)


@jobs.handles(KIND, queue="short", uses_answers=True, outlasts_erasure=("report.html",))
def write_report(work: Work) -> dict[str, Any]:
    from explainee.narrative.decisions import publication, report
    from explainee.narrative.decisions.answers import read_answers
    from explainee.narrative.decisions.measures import measure

    study = Study.objects.get(jobs=work.job)
    _require_answers(study)
    work.progress(0, "Measuring")
    snapshot = take_snapshot(study)
    answers = read_answers(snapshot.ratings)
    results = measure(answers.usable)
    left_out = "; ".join(f"{count} ({reason.rstrip('.')})" for reason, count in answers.left_out.items())
    notes = [
        kind_of(study).describe(study),
        f"Participants left out: {left_out or 'none'}. Traps do not count.",
    ]
    page = report.report_html(results, study.title, simulated=study.simulated, notes=notes)
    marked = {"simulated": study.simulated}
    files: dict[str, str | bytes] = {
        "report.html": page,
        "measures.csv": csv_text(results.measures.assign(**marked)),
        "comparisons.csv": csv_text(results.comparisons.assign(**marked)),
    }
    work.attach(files)
    files |= publication.files(results, simulated=study.simulated)
    work.attach(snapshot.bundle(files, publication.methods(results)))
    return {"answers": results.answers, "data_sha256": hashlib.sha256(snapshot.ratings.data).hexdigest()}


def _require_answers(study: Study) -> None:
    if not study.participants.usable().exists():
        raise InputError(
            "There are no usable answers yet. A participant's answers count once they have finished."
        )
