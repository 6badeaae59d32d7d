import pytest

from tests.support.platforms.market import PUBLIC_URL, MTurkMarket, ProlificMarket
from tests.support.platforms.mturk import FakeMTurk
from tests.support.platforms.prolific import FakeProlific


@pytest.fixture
def use_market(settings, monkeypatch):
    def use(market):
        for name, value in (
            market.settings | {"PUBLIC_URL": PUBLIC_URL, "PLATFORM_RETRY_SECONDS": 0}
        ).items():
            setattr(settings, name, value)
        for name, value in market.credentials.items():
            monkeypatch.setenv(name, value)
        return market

    return use


@pytest.fixture
def mturk(use_market):
    with FakeMTurk() as fake:
        yield use_market(MTurkMarket(fake))


@pytest.fixture
def prolific(use_market):
    with FakeProlific() as fake:
        yield use_market(ProlificMarket(fake))


@pytest.fixture(params=["mturk", "prolific"])
def market(request):
    return request.getfixturevalue(request.param)
