"""Published designs, built in the panel and taken in Chromium, at the sizes of a laptop and of a phone."""

import io
import re

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

from tests.support import building, journey
from tests.support.journey import LAPTOP, PHONE, serious_faults
from tests.support.studies import Visitor

LOADED = "[...document.images].every((image) => image.complete && image.naturalWidth)"


def kinds_of_screen(page, live, study):
    """Open the first trial of each stage, role and condition, and yield it. The rest are answered aside."""
    seen = set()
    for _ in range(1 if study.within_subjects else len(study.conditions)):
        visitor = Visitor(study).begin()
        for trial in visitor.participant.trials.exclude(item=None).order_by("position"):
            kind = (trial.stage, trial.role, trial.condition if trial.role != "first_answer" else "")
            if trial.role == "trap" or kind in seen:
                continue
            seen.add(kind)
            visitor.answer(
                visitor.participant.trials.filter(position__lt=trial.position, answer__isnull=True).count()
            )
            visitor.read_instructions_before(trial)
            page.goto(live.url + visitor.address)
            assert journey.trial_position(page) == trial.position
            page.wait_for_function(LOADED)
            yield trial


@pytest.mark.parametrize("design", building.DESIGNS, ids=lambda design: design.__name__)
def test_each_design_fits_both_screens_and_passes_the_accessibility_check(live, page, reference_data, design):
    options = {"rows": 12, "each": 4} if design is building.exam else {}
    study = design(live.researcher, reference_data, **options).launch(places=6)
    conditions = set()
    for trial in kinds_of_screen(page, live, study):
        conditions.add(trial.condition)
        for size in (LAPTOP, PHONE):
            page.set_viewport_size(size)
            assert page.evaluate("document.documentElement.scrollWidth") == size["width"]
        assert serious_faults(page) == []
    assert conditions == set(study.condition_labels)


def test_a_picture_is_enlarged_by_a_tap_and_chosen_by_its_letter(live, page, reference_data):
    study = building.image_saliency(live.researcher, reference_data).stage("test", trap_count=0).launch()
    page.set_viewport_size(PHONE)
    trial = next(kinds_of_screen(page, live, study))
    small = page.locator("label img").nth(1).bounding_box()["width"]

    page.get_by_role("button", name=re.compile("Enlarge.* B$")).click()
    assert page.locator("dialog[open] img").bounding_box()["width"] > 1.5 * small
    page.keyboard.press("Escape")
    expect(page.locator("#trial input:checked")).to_have_count(0)
    page.keyboard.type("b\n")

    journey.trial_position(page, after=trial.position)
    trial.refresh_from_db()
    assert trial.answer == {"first_answer": trial.item.data["options"][1]["file"]}


def test_several_boxes_are_ticked_and_survive_a_reload(live, page):
    study = building.rating(live.researcher, None).stage("test", trap_count=0).launch()
    trial = next(kinds_of_screen(page, live, study))
    page.keyboard.type("5")
    for label in ("Too long", "Hard to understand"):
        page.get_by_label(label).check()
    page.reload()
    journey.trial_position(page)
    page.locator("#send").click()

    journey.trial_position(page, after=trial.position)
    trial.refresh_from_db()
    assert trial.answer == {"helpfulness": 5, "flaws": ["unclear", "long"]}


def test_many_pictures_are_uploaded_in_parts_and_scaled(live, page, tmp_path):
    names = [f"baroque-{number}.jpg" for number in range(25)]
    for number, name in enumerate(names):
        size = (4000, 3000) if number == 0 else (40, 30)
        Image.fromarray(np.full((*size[::-1], 3), number, np.uint8)).save(tmp_path / name)
    built = building.Builder(live.researcher, "advice").use_cases(building.painting_cases(names))
    live.log_in(page)
    page.goto(live.url + built.study.page_url("material"))
    parts = []
    page.on("request", lambda request: request.method == "POST" and parts.append(request))

    page.get_by_label("PNG or JPEG files").set_input_files([tmp_path / name for name in names])
    page.get_by_role("button", name="Upload pictures").click()

    expect(page.get_by_role("heading", name="Upload the pictures")).to_be_hidden(timeout=60_000)
    assert (len(parts), built.study.pictures.count()) == (2, 25)
    assert Image.open(io.BytesIO(built.study.pictures.get(name=names[0]).content)).size == (1600, 1200)
