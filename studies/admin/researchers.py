"""Accounts and API tokens."""

from collections import Counter
from typing import Any

from django.contrib import admin
from django.contrib.admin.utils import NestedObjects
from django.contrib.auth.admin import UserAdmin
from django.contrib.auth.forms import UserChangeForm
from django.contrib.auth.models import Group, User
from django.db import DEFAULT_DB_ALIAS, transaction
from django.http import HttpRequest, HttpResponse
from rest_framework.authtoken import admin as _registers_tokens  # noqa: F401
from rest_framework.authtoken.models import Token, TokenProxy

from studies.admin.pages import render_admin, researcher_of
from studies.forms import GuardedForm

# Rights follow from owning and sharing, and a token is shown to its researcher alone.
admin.site.unregister([Group, User, TokenProxy])


class ResearcherForm(GuardedForm, UserChangeForm):
    pass


@admin.register(User)
class ResearcherAdmin(UserAdmin):
    form = ResearcherForm
    delete_confirmation_template = "studies/delete_researcher.html"
    actions = None
    list_display = ["username", "email", "is_active", "is_superuser", "last_login"]
    list_filter = []
    filter_horizontal = []
    fieldsets = [(None, {"fields": ["username", "password", "email", "is_active", "is_superuser", "seen"]})]
    add_fieldsets = [(None, {"fields": ["username", "password1", "password2"]})]

    def get_deleted_objects(self, objs: Any, request: HttpRequest) -> Any:
        """Whoever owns something, or is named in a log or a ledger, stays. Say so by kind, not row by row."""
        collector = NestedObjects(using=DEFAULT_DB_ALIAS)
        collector.collect(objs)
        kinds = Counter(row._meta.verbose_name_plural for row in collector.protected)
        return [str(user) for user in objs], {}, set(), [f"{kind}: {count}" for kind, count in kinds.items()]

    def save_model(self, request: HttpRequest, obj: User, form: Any, change: bool) -> None:
        obj.is_staff = True
        super().save_model(request, obj, form, change)


def api_token(request: HttpRequest) -> HttpResponse:
    user = researcher_of(request)
    tokens, created = Token.objects.filter(user=user), None
    if request.method == "POST":
        with transaction.atomic():
            tokens.delete()
            created = None if "revoke" in request.POST else Token.objects.create(user=user)
    return render_admin(request, "studies/api_token.html", "API token", token=tokens.first(), created=created)
