import pytest
from django.db import connections
from django.test import Client

from tests.support.platforms.market import sync


@pytest.fixture(scope="module", autouse=True)
def _close_the_connection(browser):
    """Django opens another one while the browser's event loop runs."""
    yield
    connections.close_all()


def test_no_page_of_a_paid_study_scrolls_sideways(prolific, researcher, panel, page):
    study = prolific.launch(researcher, places=3)
    prolific.complete(study, "A1", comment="Fine")
    prolific.complete_carelessly(study, "A2")
    sync(study)

    names = ("participants", "pay", "review", "overview", "comments", "log", "settings", "recruiting")
    # Fetched beforehand: the browser's callback has no part in this test's transaction.
    pages = {study.page_url(name): panel.get(study.page_url(name)) for name in names}

    def from_the_panel(route):
        path = route.request.url.removeprefix("http://localhost")
        reply = pages.get(path) or Client().get(path)
        route.fulfill(status=reply.status_code, content_type=reply["Content-Type"], body=reply.getvalue())

    page.route("**/*", from_the_panel)
    page.set_viewport_size({"width": 360, "height": 640})
    for name in names:
        page.goto(f"http://localhost{study.page_url(name)}")
        assert page.get_by_role("heading", level=1).is_visible()
        assert page.evaluate("document.documentElement.scrollWidth") == 360, name
