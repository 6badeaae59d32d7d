"""Accounts and API tokens."""

from collections import Counter
from typing import Any

from django.contrib import admin
from django.contrib.admin.utils import NestedObjects
from django.contrib.auth.admin import UserAdmin
from django.contrib.auth.forms import UserChangeForm
from django.contrib.auth.models import Group, User
from django.db import DEFAULT_DB_ALIAS, transaction
from django.db.models.signals import pre_save
from django.dispatch import receiver
from django.http import HttpRequest, HttpResponse
from rest_framework.authtoken import admin as _registers_tokens  # noqa: F401
from rest_framework.authtoken.models import Token, TokenProxy

from studies.admin.pages import render_admin, researcher_of
from studies.forms import GuardedForm

# Rights follow from owning and sharing, and a token is shown to its researcher alone.
admin.site.unregister([Group, User, TokenProxy])


@transaction.atomic
def is_last_administrator(user: User) -> bool:
    """Lock the administrators until the caller's transaction ends, so that two cannot leave at once."""
    administrators = User.objects.filter(is_superuser=True, is_active=True).order_by("pk")
    return list(administrators.select_for_update()) == [user]


class ResearcherForm(GuardedForm, UserChangeForm):
    def clean(self) -> None:
        super().clean()
        if is_last_administrator(self.instance):
            for name in ("is_active", "is_superuser"):
                if not self.cleaned_data.get(name):
                    self.add_error(
                        name, "This is the only administrator. Make someone else a superuser first."
                    )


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

    def has_delete_permission(self, request: HttpRequest, obj: User | None = None) -> bool:
        return super().has_delete_permission(request, obj) and not (obj and is_last_administrator(obj))

    def get_deleted_objects(self, objs: Any, request: HttpRequest) -> Any:
        """Whoever owns something, or is named in a log or a ledger, stays. Say so by kind, not row by row."""
        collector = NestedObjects(using=DEFAULT_DB_ALIAS)
        collector.collect(objs)
        kinds = Counter(row._meta.verbose_name_plural for row in collector.protected)
        return [str(user) for user in objs], {}, set(), [f"{kind}: {count}" for kind, count in kinds.items()]

    def save_model(self, request: HttpRequest, obj: User, form: Any, change: bool) -> None:
        obj.is_staff = True
        super().save_model(request, obj, form, change)


@receiver(pre_save, sender=User)
def _revoke_token_with_password(instance: User, **signal: Any) -> None:
    """Revoke the API token when a password is changed or disabled. Whoever knew it could have made one."""
    # Django leaves `_password` empty when a login only gives the same password a stronger hash.
    if getattr(instance, "_password", None) is not None or not instance.has_usable_password():
        Token.objects.filter(user_id=instance.pk).exclude(user__password=instance.password).delete()


def api_token(request: HttpRequest) -> HttpResponse:
    user = researcher_of(request)
    tokens, created = Token.objects.filter(user=user), None
    if request.method == "POST":
        with transaction.atomic():
            tokens.delete()
            created = None if "revoke" in request.POST else Token.objects.create(user=user)
    return render_admin(request, "studies/api_token.html", "API token", token=tokens.first(), created=created)
