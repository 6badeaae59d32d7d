"""The manual as a site. `./run docs --check` finds broken links and an outdated reference."""

import re
import subprocess
import sys
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from threading import Thread

import pytest

ROOT = Path(__file__).parents[2]


@pytest.fixture
def site(tmp_path):
    subprocess.run([sys.executable, "-m", "mkdocs", "build", "--site-dir", tmp_path], cwd=ROOT, check=True)
    with ThreadingHTTPServer(
        ("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)
    ) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/"
        server.shutdown()


def test_the_search_works_and_no_page_asks_a_third_party(site, page):
    outside = []
    page.context.route(
        lambda address: not address.startswith(site),
        lambda route: (outside.append(route.request.url), route.abort()),
    )
    for name in ("sample-report", "reference/templates", "tutorial"):
        page.goto(f"{site}{name}.html")
        assert page.evaluate("[...document.images].every(image => image.naturalWidth > 0)")
    page.get_by_role("textbox", name="Search").press_sequentially("attrition")
    page.locator(".md-search-result a[href*='statistics.html']").first.wait_for()
    assert outside == []


def test_no_page_names_a_commit():
    for path in [ROOT / "README.md", *ROOT.glob("docs/**/*.md")]:
        assert not re.findall(r"\b(?=[a-f]*\d)(?=\d*[a-f])[\da-f]{7}\b", path.read_text(encoding="utf-8")), (
            path
        )
