"""The fixtures of tests that need the database or a running server."""

import os
import shutil
import threading
from functools import partial

import environ
import pytest
from django.core.cache import cache
from django.db import connections

from tests.support import studies
from tests.support.live import attached, pointed_at, running_server
from tests.support.needs import IN_CI
from tests.support.services import Postgres

HAS_POSTGRES = IN_CI or bool(shutil.which("initdb") and shutil.which("redis-server"))

# Django gives an event loop its own database connection, and Playwright runs a loop in the tests' thread.
# That second connection would stay with whichever database the first test with a browser had found.
connections._connections = threading.local()


@pytest.fixture(scope="session")
def postgres():
    if not HAS_POSTGRES:
        pytest.skip("PostgreSQL with Redis is not installed")
    with Postgres() as service:
        yield service


@pytest.fixture(scope="session")
def django_db_modify_db_settings(request, django_db_blocker):
    """Tests in this process use PostgreSQL where it is installed. The `live` server covers SQLite."""
    if not HAS_POSTGRES or os.environ.get("EXPLAINEE_TEST_DATABASE") == "sqlite":
        yield
        return
    with pointed_at(environ.Env.db_url_config(request.getfixturevalue("postgres").url())):
        yield


@pytest.fixture(autouse=True)
def _fresh_rate_limits():
    cache.clear()


@pytest.fixture
def researcher(db):
    return studies.new_researcher("owner")


@pytest.fixture
def colleague(db):
    return studies.new_researcher("colleague")


@pytest.fixture
def panel(researcher):
    return studies.logged_in(researcher)


@pytest.fixture
def make_study(researcher):
    return partial(studies.new_study, researcher)


@pytest.fixture
def run_jobs(db):
    return studies.run_queued_jobs


@pytest.fixture
def take_part(db):
    return studies.participate


@pytest.fixture(scope="session")
def _embedded_server(tmp_path_factory):
    with running_server(tmp_path_factory.mktemp("embedded")) as server:
        yield server


@pytest.fixture(scope="session")
def _postgres_server(tmp_path_factory, postgres):
    with running_server(tmp_path_factory.mktemp("postgres"), postgres=postgres) as server:
        yield server


@pytest.fixture
def live(_embedded_server, django_db_blocker):
    with django_db_blocker.unblock(), attached(_embedded_server) as server:
        yield server


@pytest.fixture
def live_postgres(_postgres_server, django_db_blocker):
    with django_db_blocker.unblock(), attached(_postgres_server) as server:
        yield server
