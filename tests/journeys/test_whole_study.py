"""A researcher and their participants, in Chromium, against the real server and workers."""

import pandas as pd
import pytest
from playwright.sync_api import expect

from annotation.services import exports
from annotation.services.rehearsal import start_rehearsal
from studies.models import Job, Study
from tests.support import journey, needs
from tests.support.services import wait_until
from tests.support.studies import participate

PATIENT = {"timeout": 240_000}


@pytest.mark.parametrize(
    ("server", "engine"), [("live", "builtin"), pytest.param("live_postgres", "mgcv", marks=needs.mgcv)]
)
def test_from_uploaded_sentences_to_the_report(
    request, browser, page, reference_data, tmp_path, server, engine
):
    live, complaints = request.getfixturevalue(server), []
    page.on("console", lambda message: message.type == "error" and complaints.append(message.text))
    page.on("pageerror", complaints.append)
    live.researcher.set_password("a password for this test")
    live.researcher.save()
    page.goto(live.url)
    page.get_by_label("Username").fill(live.researcher.username)
    page.get_by_label("Password").fill("a password for this test")
    page.get_by_role("button", name="Log in").click()

    page.get_by_role("link", name="New study").click()
    page.get_by_role("button", name="Use this template: sentiment-en").click()
    page.get_by_role("link", name="Upload sentences").click()
    page.get_by_label("File").set_input_files(reference_data / "treebanks" / "en_ewt-reviews.conllu")
    page.get_by_role("button", name="Upload").click()
    page.get_by_role("link", name="Choose the study's sentences").click(**PATIENT)
    page.get_by_label("Sentences", exact=True).fill("25")
    page.get_by_role("button", name="Use these sentences").click()
    expect(page.get_by_role("heading", name="25 sentences in the study")).to_be_visible()

    page.get_by_role("link", name="Settings").click()
    page.get_by_label("Consent").fill("Will you take part?")
    page.get_by_label("Debrief").fill("That was **all**.")
    page.get_by_label("Least median time").fill("0")
    page.get_by_role("button", name="Save").click()
    page.get_by_role("link", name="Launch…").click()
    page.get_by_role("button", name="Launch the study").click()
    link = page.locator("#link").inner_text()

    with browser.new_context() as private:
        theirs = private.new_page()
        journey.begin(theirs, link)
        theirs.get_by_text("Add a comment").click()
        theirs.get_by_role("textbox").fill("1 or 2?\nHard to say")
        journey.rate(theirs, 5)
        journey.rate_all(theirs)
        expect(theirs.locator("main")).to_contain_text("That was all.")
        study = Study.objects.get(owner=live.researcher)
        first = study.participants.get()
        assert theirs.locator("#completion-code").inner_text() == first.completion_code
        assert private.cookies() == []
    for _ in range(5):
        participate(study)
    expect(page.locator("#usable")).to_have_text("6 of 50", **PATIENT)
    expect(page.get_by_role("img", name="Interim curves")).to_be_visible(**PATIENT)

    page.get_by_role("link", name="Comments").click()
    expect(page.locator(".comment")).to_contain_text("Hard to say")
    page.get_by_role("link", name="Export").click()
    with page.expect_download() as download:
        page.get_by_role("link", name="ratings.csv").click()
    ratings = pd.read_csv(download.value.path(), dtype={"worker_id": str})
    own = ratings[ratings.worker_id == first.pseudonym]
    assert (len(ratings), own.sentence_id.nunique(), first.failed_traps) == (150, 25, 0)
    assert own.sentence_id.str.startswith("reviews-").all() and own.human_importance_rating.iloc[0] == 5

    page.get_by_role("link", name="Results").click()
    page.get_by_label("Engine").first.select_option(engine)
    page.get_by_role("button", name="Analyse").click()
    expect(page.get_by_role("progressbar")).to_be_visible()
    report = page.frame_locator("iframe.report").locator("body")
    expect(report).to_contain_text("s(saliency)", **PATIENT)
    assert study.jobs.get(kind="report").result["engine"] == engine
    assert complaints == []


def test_a_rehearsal_from_the_panel_leaves_the_study_as_it_was(page, live):
    study = live.make_study("three-displays", screens_colour_vision=True)
    before = [study.seats.filter(participant=None).count(), "".join(exports.participants_csv(study))]
    live.log_in(page)
    page.goto(live.url + study.get_absolute_url())
    page.get_by_role("link", name="Rehearse a copy").click()
    page.get_by_role("button", name="Rehearse").click()
    expect(page.locator("#job")).to_contain_text("6 are usable (1 + 1 + 1 + 1 + 1 + 1,", **PATIENT)
    expect(page.get_by_role("heading", level=1)).to_contain_text("simulated participants")
    assert [study.seats.filter(participant=None).count(), "".join(exports.participants_csv(study))] == before


def test_500_seats_are_launched_on_sqlite_while_a_job_writes(page, live):
    rehearsal = start_rehearsal(live.make_study(items=60), live.researcher, places=200, dropout=0)
    wait_until(rehearsal.study.participants.filter(trials__answered_at__isnull=False).exists)
    study = live.make_study(items=150, places=500, launch=False, consent="Will you take part?")
    live.log_in(page)
    page.goto(live.url + study.page_url("launch"))
    page.get_by_role("button", name="Launch the study").click()
    expect(page.locator("#usable")).to_have_text("0 of 500")
    assert Job.objects.get(pk=rehearsal.pk).state == "running"
    page.goto(live.url + rehearsal.get_absolute_url())
    page.get_by_role("button", name="Cancel").click()
    assert live.wait_for(rehearsal).state == "cancelled"
    assert study.seats.count() == 500 and "locked" not in live.log.read_text()
