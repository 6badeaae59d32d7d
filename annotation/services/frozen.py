from functools import lru_cache

from studies.models import Study
from studies.registry import task_of
from studies.task import Task


@lru_cache(maxsize=64)
def launched_task(key: str) -> Task:
    """Design and items are frozen at launch, so each process reads them once.

    The study's state, title and consent can be out of date here.
    """
    return task_of(Study.objects.get(key=key))


def task_for(study: Study) -> Task:
    return task_of(study) if study.is_draft else launched_task(study.key)
