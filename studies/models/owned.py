"""Who may see what."""

from typing import Any, TypeVar

from django.conf import settings
from django.contrib.auth.models import User
from django.db import models

Row = TypeVar("Row", bound=models.Model)


class Owned(models.Model):
    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+", editable=False)
    shared_with = models.ManyToManyField(
        settings.AUTH_USER_MODEL,
        related_name="+",
        blank=True,
        help_text="These researchers can see and do everything with it that you can.",
    )
    created_at = models.DateTimeField("created", auto_now_add=True)

    class Meta:
        abstract = True


def visible_to(user: User, model: type[Row]) -> models.QuerySet[Row]:
    """The rows that a researcher owns or was given. Administrators see all.

    A model that is not `Owned` names, in `visible_through`, the foreign keys that lead to one or to a user.
    The first that is set decides, so that whoever loses a study also loses the jobs that they ran on it.
    """
    rows = model._default_manager.all()
    if not (user.is_active and user.is_staff):
        return rows.none()
    if user.is_superuser:
        return rows
    if issubclass(model, Owned):
        shared = rows.filter(shared_with=user).values("pk")
        return rows.filter(models.Q(owner=user) | models.Q(pk__in=shared))
    allowed, undecided = models.Q(pk__in=[]), models.Q()
    for name in model.visible_through:  # type: ignore[attr-defined]
        parent: Any = model._meta.get_field(name).related_model
        parents = [user] if isinstance(user, parent) else visible_to(user, parent)
        allowed |= undecided & models.Q(**{f"{name}__in": parents})
        undecided &= models.Q(**{f"{name}__isnull": True})
    return rows.filter(allowed)
