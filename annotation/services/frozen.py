"""What trials need of a study. It is frozen at launch, so each process reads it once."""

from functools import lru_cache

from studies.models import Item, Study


@lru_cache(maxsize=64)
def launched_study(key: str) -> Study:
    """Its state, title and consent can be out of date."""
    return Study.objects.get(key=key)


@lru_cache(maxsize=64)
def launched_items(key: str) -> list[Item]:
    return list(Item.objects.filter(study__key=key))
