from datetime import timedelta

import pytest
from django.utils import timezone

from explainee.errors import InputError
from studies.models import Job
from studies.services import job_runner, jobs
from tests.support.races import at_once


@pytest.fixture
def start(researcher, monkeypatch):
    def start(handler):
        monkeypatch.setitem(jobs.JOB_KINDS, "test", jobs.JobKind(handler, "short", False, (), True, None))
        return jobs.start("test", "A job", owner=researcher)

    return start


def fall_silent(job):
    Job.objects.filter(pk=job.pk).update(heard_at=timezone.now() - timedelta(minutes=5))


def test_a_failed_job_says_why_and_can_be_retried(start, panel, run_jobs):
    outcomes = [InputError("<b>Too few</b> ratings."), None]

    def handler(work):
        work.attach({"result.txt": "done"})
        if error := outcomes.pop(0):
            raise error

    job = start(handler)
    run_jobs()
    page = panel.get(job.get_absolute_url()).text
    assert "&lt;b&gt;Too few&lt;/b&gt; ratings." in page and "Retry" in page and not job.files.exists()
    panel.post(job.get_absolute_url(), {"retry": ""})
    run_jobs()
    assert b"".join(panel.get(job.file_url("result.txt"))) == b"done"


def test_a_cancelled_job_stops_at_its_next_report_and_stores_nothing(start, run_jobs):
    reached = []

    def handler(work):
        work.attach({"half.txt": ""})
        jobs.cancel(work.job)
        work.progress(0.5, "Half way")
        reached.append("the end")

    job = start(handler)
    run_jobs()
    job.refresh_from_db()
    assert (job.state, reached, job.files.count()) == ("cancelled", [], 0)


@pytest.mark.django_db(transaction=True)
def test_a_message_delivered_four_times_runs_once(start):
    runs = []
    job = start(lambda work: runs.append(work.job.pk))
    at_once(*[lambda: job_runner.run(job.pk)] * 4)
    assert runs == [job.pk]


def test_a_worker_given_up_for_dead_cannot_overwrite_its_successor(start):
    written = []

    def handler(work):
        work.on_finish(lambda: written.append(work.job.run))
        if work.job.run == 1:
            fall_silent(work.job)
            jobs.revive()
            job_runner.run(work.job.pk)
        return {"run": work.job.run}

    job = start(handler)
    job_runner.run(job.pk)
    job.refresh_from_db()
    assert (job.state, job.result, written) == ("finished", {"run": 2}, [2])


def test_a_job_that_keeps_killing_its_worker_ends(start):
    job, states = start(lambda work: None), []
    for _ in range(3):
        Job.objects.filter(pk=job.pk).update(state="running")
        fall_silent(job)
        jobs.revive()
        job.refresh_from_db()
        states.append(job.state)
    assert states == ["queued", "queued", "failed"] and "died 3 times" in job.error
