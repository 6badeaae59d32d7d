"""An upload shows what was understood, and one that fails leads back to its form."""

from datetime import timedelta

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db.models import F
from playwright.sync_api import expect

from studies.models import Job
from studies.services import jobs
from tests.files.test_ordinary_files import SAMPLES, sample
from tests.support.forms import Tab

SCORES = "/admin/studies/scoreset/upload/"


def upload(name):
    return SimpleUploadedFile(name, sample(name).data)


@pytest.fixture
def job_page(panel, run_jobs):
    def send(address, **values):
        led_to = panel.post(address, values)["Location"]
        run_jobs()
        return Tab(panel, led_to)

    return send


def first_rows(page):
    return [[cell.text for cell in row("td")] for row in page.select(".understood tbody tr")]


def test_a_job_shows_the_first_rows_the_count_and_its_notes_for_a_day(job_page, panel):
    tab = job_page("/admin/studies/corpus/add/", file=upload("contraction.conllu"), language="de")
    assert first_rows(tab.page) == [["1", "Wir gehen zum Markt"]]
    assert "was read as 1 sentence" in tab.text and "Each contraction is read as it is written" in tab.text
    jobs.forget_first_rows()
    assert "zum" in panel.get(tab.address).text
    Job.objects.update(ended_at=F("ended_at") - timedelta(hours=25))
    jobs.forget_first_rows()
    assert "zum" not in panel.get(tab.address).text


def test_a_failed_upload_leads_back_to_its_form_with_the_choices_kept(job_page, panel):
    tab = job_page(SCORES, file=upload("cut-off.csv"), language="de", name="Second try")
    back = tab.page.find("a", string="Back to the form")["href"]
    values = Tab(panel, back, "form[enctype]").values
    assert back.startswith(SCORES) and (values["language"], values["name"]) == (["de"], ["Second try"])


def test_a_form_chooses_the_sheet(job_page):
    form = {"target": "saliency", "held_out_percent": 0}
    address = "/admin/justification/classifier/add/"
    assert "'Sheet' and 'wave2' each" in job_page(address, source=upload("two-sheets.xlsx"), **form).text
    chosen = job_page(address, source=upload("two-sheets.xlsx"), source_sheet="wave2", **form)
    assert "two-sheets.xlsx#wave2" in chosen.text and "each hold a table" not in chosen.text


def test_an_upload_that_is_read_at_once_is_shown_on_the_next_page(panel):
    files = {"source": upload("classifier.json"), "glossary": upload("glossary-from-r.csv")}
    tab = Tab(panel, "/admin/justification/classifier/upload/").send(**files)
    assert "a classifier of refuse and grant, by 3 columns" in tab.text
    assert first_rows(tab.page)[0] == ["income", "monthly income", "", "handbook"]


def test_a_form_that_is_read_at_once_takes_an_encoding_and_refuses_a_wrong_one(panel):
    def send(encoding):
        glossary = SimpleUploadedFile("g.csv", "feature,name\nincome,płaca\n".encode("cp1250"))
        tab = Tab(panel, "/admin/justification/classifier/upload/")
        return tab.send(source=upload("classifier.json"), glossary=glossary, glossary_encoding=encoding)

    assert "not text in the encoding utf-8" in send("utf-8").text
    assert "no encoding is named 'a.b'" in send("a.b").text
    assert first_rows(send("cp1250").page) == [["income", "płaca"]]


def test_a_browser_offers_the_encoding_of_a_text_file_and_the_sheet_of_a_workbook(page, live, tmp_path):
    live.researcher.set_password("a password for this test")
    live.researcher.save()
    page.goto(f"{live.url}/admin/studies/corpus/add/")
    page.get_by_label("Username").fill(live.researcher.username)
    page.get_by_label("Password").fill("a password for this test")
    page.get_by_role("button", name="Log in").click()
    encoding, sheet = page.get_by_label("Encoding"), page.get_by_label("Sheet")
    page.locator("[type=file]").set_input_files(SAMPLES / "two-sheets.xlsx")
    assert sheet.is_visible() and not encoding.is_visible()
    (tmp_path / "a.conllu").write_bytes(
        (SAMPLES / "plus.conllu").read_text().replace("food", "żur").encode("cp1250")
    )
    page.locator("[type=file]").set_input_files(tmp_path / "a.conllu")
    assert not sheet.is_visible()
    encoding.select_option(label="Central European (cp1250)")
    page.get_by_role("button", name="Upload").click()
    expect(page.locator(".understood")).to_contain_text("Good żur", timeout=120_000)
