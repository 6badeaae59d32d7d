from celery import shared_task

from studies.services import job_runner, jobs, seats


@shared_task(name="studies.run_job")
def run_job(job_id: int) -> None:
    job_runner.run(job_id)


@shared_task(name="studies.revive_jobs")
def revive_jobs() -> None:
    jobs.revive()
    jobs.forget_first_rows()


@shared_task(name="studies.release_idle_seats")
def release_idle_seats() -> None:
    seats.release_all_idle()
