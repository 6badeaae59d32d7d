from celery import shared_task

from recruiting.services import addresses, platform_sync, sync_schedule


@shared_task(name="studies.synchronise")
def synchronise(study_id: int) -> None:
    platform_sync.synchronise(study_id)


@shared_task(name="studies.synchronise_due")
def synchronise_due() -> None:
    for study_id in sync_schedule.due().values_list("study_id", flat=True):
        sync_schedule.wake_worker(study_id)


@shared_task(name="studies.watch_address")
def watch_address() -> None:
    addresses.watch()
