"""Retake the pictures of the template gallery and of the manual, from a fresh demo.

./run python scripts/retake_pictures.py
"""

import io
import os
import re
import shutil
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from PIL import Image
from playwright.sync_api import Page, sync_playwright

ROOT = Path(__file__).resolve().parents[1]
PICTURES = ROOT / "docs" / "pictures"
# Which of a template's screens shows best what it does. By default it is the last trial of the preview.
SCREENS = {
    "advice": "Trial: integrated gradients",
    "cognitive-forcing": "Trial: .*request$",
    "forward-simulation": "Learning: integrated gradients",
    "estimation": "Trial: weights",
    "three-displays": "Trial: .*[Bb]ars",
    "heatmap-variants": "Trial: signed",
}


@contextmanager
def demo() -> Iterator[dict[str, str]]:
    """Run the demo, and yield the addresses and the login that it prints, by their labels."""
    with TemporaryDirectory() as home:
        command = [sys.executable, "-m", "explainee", "demo", "--port", "0"]
        environment = os.environ | {"EXPLAINEE_HOME": home}
        with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, text=True) as process:
            try:
                lines = iter(process.stdout.readline, "Stop with Ctrl-C.\n")
                yield {label: rest.split()[0] for label, rest in (line.split(":", 1) for line in lines)}
            finally:
                process.terminate()


def save(png: bytes, path: Path) -> None:
    path.parent.mkdir(exist_ok=True)
    Image.open(io.BytesIO(png)).save(path, quality=80, method=6)
    print(path.relative_to(ROOT))


def new_draft(page: Page, panel: str, template: str) -> str:
    """Make a draft with the template's samples, and return the address that its pages begin with."""
    page.goto(f"{panel}studies/study/add/")
    page.click(f"button[value={template}]")
    if page.locator("[name=samples]").count():
        page.check("[name=samples]")
    page.get_by_role("button", name=re.compile("^Use these")).click()
    page.wait_for_selector("#items")
    return page.url.rpartition("/")[0]


def retake_gallery(page: Page, panel: str) -> None:
    page.set_viewport_size({"width": 800, "height": 1600})
    page.goto(f"{panel}studies/study/add/")
    for template in [each.get_attribute("value") for each in page.locator("button[name=template]").all()]:
        headings = page.frame_locator("#preview").locator("body > .hint")
        heading = headings.filter(has_text=re.compile(f"^{SCREENS.get(template, 'Trial')}")).last
        screen = heading.locator("+ .sheet")
        page.goto(f"{new_draft(page, panel, template)}/design")
        # Word rating can ask about a full stop, which would puzzle a newcomer. Each draft has another seed.
        while re.search(r"[“„]\W[”“]", screen.inner_text()):
            page.goto(f"{new_draft(page, panel, template)}/design")
        save(screen.screenshot(), PICTURES / "templates" / f"{template}.webp")


def retake_tutorial(page: Page, panel: str, report: str) -> None:
    page.set_viewport_size({"width": 1280, "height": 760})
    draft = new_draft(page, panel, "advice")
    page.goto(f"{panel}studies/study/add/")
    save(page.screenshot(), PICTURES / "gallery.webp")
    page.goto(f"{draft}/overview")
    save(page.screenshot(), PICTURES / "checklist.webp")
    page.goto(f"{draft}/design")
    trial = page.frame_locator("#preview").get_by_text(SCREENS["advice"]).first
    trial.evaluate("heading => window.scrollTo(0, heading.offsetTop - 12)")
    save(page.screenshot(), PICTURES / "design.webp")

    page.goto(report)
    address = page.locator("a[href*='report.html']").first.evaluate("link => link.href")
    sample = PICTURES.with_name("sample-report.html")
    sample.write_bytes(page.request.get(address).body())
    page.set_viewport_size({"width": 1000, "height": 900})
    page.goto(sample.as_uri())
    save(page.screenshot(), PICTURES / "report.webp")


def main() -> None:
    with demo() as printed, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page()
        page.goto(panel := printed["Admin panel"])
        page.fill("[name=username]", printed["User name"])
        page.fill("[name=password]", printed["Password"])
        page.click("[type=submit]")
        retake_tutorial(page, panel, printed["Report"])
        retake_gallery(page, panel)


if __name__ == "__main__":
    main()
