import gc
import os
import shutil
import signal
from pathlib import Path

import pytest

from tests.support.needs import IN_CI

pytest_plugins = ["tests.support.fixtures"]

ROOT = Path(__file__).resolve().parent.parent

# With torch, spaCy and Django in one process, a collection is slow. Python's default is 700.
gc.set_threshold(500_000)

# Some tests stop a server with Ctrl-C. A run in the background ignores that signal, and so would its servers.
signal.signal(signal.SIGINT, signal.default_int_handler)

SERVICES = {"db", "outside_database", "live", "live_postgres", "postgres", "browser", "reference_data"}
"""The fixtures behind which stands a database, a server, a browser or data that is not in the project."""
SLOW_FOLDERS = {"hosting", "reference", "release", "server"}


def pytest_addoption(parser):
    parser.addoption("--quick", action="store_true", help="Run only the fast tests that need no service.")


@pytest.hookimpl(wrapper=True)
def pytest_collection_modifyitems(config, items):
    if config.getoption("--quick"):
        config.hook.pytest_deselected(items=[item for item in items if not is_quick(item)])
        items[:] = filter(is_quick, items)
    with_server = {item.path for item in items if {"live", "live_postgres"} & set(item.fixturenames)}
    for item in items:
        # One process runs a whole group. So each file's fixtures, and the servers, are set up only once.
        item.add_marker(pytest.mark.xdist_group("server" if item.path in with_server else item.path.stem))
    # Here pytest-xdist reads the groups, and pytest-django sorts the tests.
    yield
    # The longest groups start first, or one core would be idle at the end.
    items.sort(
        key=lambda item: (item.path not in with_server, item.path.parent.name not in SLOW_FOLDERS, item.path)
    )


def is_quick(item):
    marks = {mark.name for mark in item.iter_markers()}
    return not (marks & {"slow", "skipif", "django_db"} or SERVICES & set(item.fixturenames))


@pytest.fixture(scope="session")
def reference_data():
    """The folder of public data sets, which is not part of the project."""
    folder = Path(os.environ.get("EXPLAINEE_REFERENCE_DATA", ROOT.parent / "shared" / "data"))
    if not folder.is_dir():
        stop = pytest.fail if IN_CI else pytest.skip
        stop("the public reference data is absent: set EXPLAINEE_REFERENCE_DATA")
    return folder


def launch_chromium(chromium, preferred):
    names = [os.environ.get("EXPLAINEE_CHROMIUM", preferred), "chromium", "chromium-browser", "google-chrome"]
    executable = next(filter(None, map(shutil.which, names)), None)
    return chromium.launch(executable_path=executable, args=["--disable-gpu", "--disable-quic"])


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import expect, sync_playwright

    # Assertions wait as long as clicks do. Their own 5 s would test how busy the machine is.
    expect.set_options(timeout=30_000)
    # The headless shell is Chromium without a browser's own windows, which it would draw for every test.
    with sync_playwright() as playwright:
        yield launch_chromium(playwright.chromium, "chromium-headless-shell")


@pytest.fixture
def whole_browser(browser):
    """Chromium with a browser's own policies, such as the one on third-party cookies."""
    with launch_chromium(browser.browser_type, "chromium") as whole:
        yield whole


@pytest.fixture
def page(browser):
    with browser.new_context(viewport={"width": 1280, "height": 900}) as context:
        yield context.new_page()
