from functools import lru_cache

from studies.models import Study
from studies.paradigm import Paradigm
from studies.registry import paradigm_of


@lru_cache(maxsize=64)
def launched_paradigm(key: str) -> Paradigm:
    """Design and items are frozen at launch, so each process reads them once.

    The study's state, title and consent can be out of date here.
    """
    return paradigm_of(Study.objects.get(key=key))


def paradigm_for(study: Study) -> Paradigm:
    return paradigm_of(study) if study.is_draft else launched_paradigm(study.key)
