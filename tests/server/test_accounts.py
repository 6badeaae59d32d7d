"""An installation always has an administrator, and a token ends with the password that it was made under."""

from unittest import mock

import pytest
from click.testing import CliRunner
from django.contrib.auth.hashers import PBKDF2PasswordHasher
from django.contrib.auth.models import User
from django.core.management import call_command
from django.test import Client
from rest_framework.authtoken.models import Token

from server.commands import migrate, password
from tests.support.races import at_once
from tests.support.studies import logged_in

OLD, NEW = "the old password", "a brand new password"


def new_administrator(name="researcher", **fields):
    return User.objects.create(username=name, is_staff=True, **{"is_superuser": True} | fields)


def administrators():
    return [each.username for each in User.objects.filter(is_superuser=True, is_active=True)]


def save(panel, user, without=None):
    boxes = {name: "on" for name in ("is_active", "is_superuser") if name != without}
    return panel.post(f"/admin/auth/user/{user.pk}/change/", {"username": user.username} | boxes)


def remove(panel, user, how):
    if how == "delete":
        return panel.post(f"/admin/auth/user/{user.pk}/delete/", {"post": "yes"})
    return save(panel, user, without=how)


def run(module, *arguments):
    """Run a command on the tests' database, which is migrated already."""
    with mock.patch("server.installation.migrate"):
        return CliRunner().invoke(module.command, arguments, catch_exceptions=False).output


@pytest.mark.parametrize("how", ["is_superuser", "is_active", "delete"])
def test_the_only_administrator_stays_until_there_is_another(db, how):
    only, successor = new_administrator(), new_administrator("successor", is_active=False)
    panel = logged_in(only)

    refusal = remove(panel, only, how)

    assert refusal.status_code == 403 if how == "delete" else "the only administrator" in refusal.text
    assert administrators() == ["researcher"]
    assert save(panel, only).status_code == save(panel, successor).status_code == 302
    assert remove(panel, only, how).status_code == 302
    assert administrators() == ["successor"]


@pytest.mark.parametrize("how", ["is_superuser", "delete"])
def test_of_two_administrators_who_leave_at_once_one_stays(transactional_db, how):
    panels = {user: logged_in(user) for user in (new_administrator("first"), new_administrator("second"))}
    for user, panel in panels.items():
        assert "deletelink" in panel.get(f"/admin/auth/user/{user.pk}/change/").text

    at_once(*(lambda user=user: remove(panels[user], user, how) for user in panels))

    assert len(administrators()) == 1


@pytest.mark.parametrize("lost", ["is_superuser", "is_active"])
def test_an_installation_that_lost_its_administrator_gets_a_new_one(db, lost):
    former = new_administrator(**{lost: False})

    name, secret = (line.split(":")[1].split()[0] for line in run(migrate).splitlines())

    assert administrators() == [name] == ["researcher-2"]
    assert Client().post("/admin/login/", {"username": name, "password": secret}).status_code == 302
    assert not getattr(User.objects.get(pk=former.pk), lost)
    assert "Password:" not in run(migrate)


def by_themselves(user):
    form = {"old_password": OLD, "new_password1": NEW, "new_password2": NEW}
    assert logged_in(user).post("/admin/password_change/", form).status_code == 302


def by_an_administrator(user, **form):
    form = form or {"usable_password": "true", "password1": NEW, "password2": NEW}
    panel = logged_in(new_administrator())
    assert panel.post(f"/admin/auth/user/{user.pk}/password/", form).status_code == 302


def disabled_by_an_administrator(user):
    by_an_administrator(user, **{"usable_password": "false", "unset-password": "on"})


def by_the_command(user):
    assert "API token" in run(password, user.username)


def by_manage_py(user):
    with mock.patch("getpass.getpass", return_value=NEW):
        call_command("changepassword", user.username)


def api_of(user):
    client = Client(headers={"Authorization": f"Token {Token.objects.create(user=user).key}"})
    return lambda: client.get("/api/v1/studies/").status_code


@pytest.fixture
def member(researcher):
    # With fewer iterations than Django wants, so that a login renews the hash.
    researcher.password = PBKDF2PasswordHasher().encode(OLD, "salt", iterations=1)
    researcher.save()
    return researcher


@pytest.mark.parametrize(
    "change", [by_themselves, by_an_administrator, disabled_by_an_administrator, by_the_command, by_manage_py]
)
def test_a_new_password_ends_the_token_and_the_logins_of_that_account(member, colleague, change):
    own, colleagues, elsewhere = api_of(member), api_of(colleague), logged_in(member)
    assert own() == elsewhere.get("/admin/").status_code == 200

    change(member)

    assert (own(), colleagues(), elsewhere.get("/admin/").status_code) == (401, 200, 302)


def test_a_token_outlasts_a_login_and_other_changes_of_the_account(member):
    status = api_of(member)

    assert Client().post("/admin/login/", {"username": member.username, "password": OLD}).status_code == 302
    assert save(logged_in(new_administrator()), member).status_code == 302

    assert User.objects.get(pk=member.pk).password != member.password
    assert status() == 200


def test_the_command_says_that_an_inactive_account_cannot_log_in(db):
    new_administrator(is_active=False)
    assert "inactive" in run(password, "researcher")
