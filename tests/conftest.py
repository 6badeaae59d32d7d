import gc
import os
import shutil
from pathlib import Path

import pytest

from tests.support.needs import IN_CI

pytest_plugins = ["tests.support.fixtures"]

ROOT = Path(__file__).resolve().parent.parent

# With torch, spaCy and Django in one process, a collection is slow. Python's default is 700.
gc.set_threshold(50_000)


@pytest.fixture(scope="session")
def reference_data():
    """The folder of public data sets, which is not part of the project."""
    folder = Path(os.environ.get("EXPLAINEE_REFERENCE_DATA", ROOT.parent / "shared" / "data"))
    if not folder.is_dir():
        stop = pytest.fail if IN_CI else pytest.skip
        stop("the public reference data is absent: set EXPLAINEE_REFERENCE_DATA")
    return folder


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    names = [os.environ.get("EXPLAINEE_CHROMIUM", "chromium"), "chromium-browser", "google-chrome"]
    executable = next(filter(None, map(shutil.which, names)), None)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=executable, args=["--disable-gpu", "--disable-quic"])


@pytest.fixture
def page(browser):
    with browser.new_context(viewport={"width": 1280, "height": 900}) as context:
        yield context.new_page()
