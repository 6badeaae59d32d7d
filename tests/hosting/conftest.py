import pytest


@pytest.fixture
def outside_database(django_db_blocker):
    """For tests that point the ORM at a server's database."""
    with django_db_blocker.unblock():
        yield
