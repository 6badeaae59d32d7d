"""The base of every admin page: researchers may do all with what they can see, and see nothing else."""

from typing import Any

from django import forms
from django.contrib import admin
from django.contrib.auth.models import User
from django.db import models
from django.http import HttpRequest, HttpResponse
from django.utils.text import capfirst

from studies.admin.pages import researcher_of
from studies.forms import GuardedModelForm
from studies.models import Owned, visible_to
from studies.services.deletion import what_goes


class ScopedAdmin(admin.ModelAdmin):
    """For a model that is `Owned` or has `visible_through`."""

    form = GuardedModelForm
    show_facets = admin.ShowFacets.NEVER
    change_list_template = "studies/list.html"
    intro = ""
    """What the rows of its list are for, and where they come from."""
    links: dict[str, str] = {}
    """The buttons above its list, in place of Django's own: their routes, by their labels."""

    def get_queryset(self, request: HttpRequest) -> models.QuerySet:
        return visible_to(researcher_of(request), self.model)

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> Any:
        title = {"title": capfirst(self.opts.verbose_name_plural), "intro": self.intro, "links": self.links}
        return super().changelist_view(request, title | (extra_context or {}))

    def has_module_permission(self, request: HttpRequest) -> bool:
        return request.user.is_active and request.user.is_staff

    def has_add_permission(self, request: HttpRequest) -> bool:
        return self.has_module_permission(request)

    def has_view_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return self.has_module_permission(request)

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return self.has_module_permission(request)

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return self.has_module_permission(request)

    def get_deleted_objects(self, objs: Any, request: HttpRequest) -> Any:
        # Django would load and list every dependent row, and there can be a million.
        rows = self.model._base_manager.filter(pk__in=[row.pk for row in objs])
        return [str(row) for row in objs], what_goes(rows), set(), []

    def formfield_for_foreignkey(self, db_field: Any, request: HttpRequest, **kwargs: Any) -> Any:
        kwargs.setdefault("queryset", visible_to(researcher_of(request), db_field.related_model))
        return super().formfield_for_foreignkey(db_field, request, **kwargs)

    def formfield_for_manytomany(self, db_field: Any, request: HttpRequest, **kwargs: Any) -> Any:
        if db_field.related_model is User:
            kwargs.setdefault(
                "queryset", User.objects.filter(is_staff=True, is_active=True).order_by("username")
            )
        else:
            kwargs.setdefault("queryset", visible_to(researcher_of(request), db_field.related_model))
        return db_field.formfield(widget=forms.CheckboxSelectMultiple, **kwargs)

    def formfield_for_dbfield(self, db_field: Any, request: HttpRequest, **kwargs: Any) -> Any:
        field = super().formfield_for_dbfield(db_field, request, **kwargs)
        if field and hasattr(field.widget, "can_add_related"):
            # Without the small buttons that open related rows in a pop-up.
            field.widget = field.widget.widget
            field.widget.choices = field.choices  # type: ignore[attr-defined]
        return field

    def response_change(self, request: HttpRequest, obj: Any) -> HttpResponse:
        if self.get_queryset(request).filter(pk=obj.pk).exists():
            return super().response_change(request, obj)
        self.message_user(request, f"“{obj}” was saved, and is no longer shared with you.")
        return self.response_post_save_change(request, obj)

    def save_model(self, request: HttpRequest, obj: Any, form: Any, change: bool) -> None:
        if isinstance(obj, Owned) and not change:
            obj.owner_id = request.user.pk  # type: ignore[assignment]
        super().save_model(request, obj, form, change)
