"""What goes with some rows when they are deleted. It is counted, since there can be a million."""

from collections.abc import Iterator
from functools import reduce
from operator import or_

from django.db.models import CASCADE, Model, Q, QuerySet


def what_goes(rows: QuerySet) -> dict[str, int]:
    """The number of each kind of row, under its plural name, beginning with the rows themselves."""
    paths: dict[type[Model], list[Q]] = {}
    for found in _cascade(rows, ()):
        paths.setdefault(found.model, []).append(Q(pk__in=found.values("pk")))
    # One row can be reached on two paths, as an answer is by its participant and by its item.
    counts = {model: model._base_manager.filter(reduce(or_, ways)).count() for model, ways in paths.items()}
    return {str(model._meta.verbose_name_plural): count for model, count in counts.items() if count}


def _cascade(rows: QuerySet, followed: tuple[object, ...]) -> Iterator[QuerySet]:
    yield rows
    for relation in rows.model._meta.get_fields(include_hidden=True):
        is_cascade = getattr(relation, "on_delete", None) is CASCADE and not relation.concrete
        if is_cascade and relation not in followed and not relation.related_model._meta.auto_created:
            dependants = relation.related_model._base_manager.filter(**{f"{relation.field.name}__in": rows})
            yield from _cascade(dependants, (*followed, relation))
