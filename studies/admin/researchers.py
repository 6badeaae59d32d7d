"""Accounts and API tokens."""

from typing import Any

from django.contrib import admin
from django.contrib.auth.admin import UserAdmin
from django.contrib.auth.models import Group, User
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from rest_framework.authtoken import admin as _registers_tokens  # noqa: F401
from rest_framework.authtoken.models import Token, TokenProxy

from studies.admin.pages import render_admin

# Rights follow from owning and sharing, and a token is shown to its researcher alone.
admin.site.unregister([Group, User, TokenProxy])


@admin.register(User)
class ResearcherAdmin(UserAdmin):
    list_display = ["username", "email", "is_active", "is_superuser", "last_login"]
    list_filter = []
    filter_horizontal = []
    fieldsets = [(None, {"fields": ["username", "password", "email", "is_active", "is_superuser"]})]
    add_fieldsets = [(None, {"fields": ["username", "password1", "password2"]})]

    def save_model(self, request: HttpRequest, obj: User, form: Any, change: bool) -> None:
        obj.is_staff = True
        super().save_model(request, obj, form, change)


def api_token(request: HttpRequest) -> HttpResponse:
    user: Any = request.user
    tokens, created = Token.objects.filter(user=user), None
    if request.method == "POST":
        with transaction.atomic():
            tokens.delete()
            created = None if "revoke" in request.POST else Token.objects.create(user=user)
    return render_admin(request, "studies/api_token.html", "API token", token=tokens.first(), created=created)
