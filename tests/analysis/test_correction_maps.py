import io
import json

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from PIL import Image
from playwright.sync_api import expect

import explainee
from analysis.models import CorrectedSet
from explainee.files import Source, read_table
from studies.models import Job, ScoreSet
from studies.services.corpora import create_corpus
from tests.support import needs
from tests.support.perception import WORD_LENGTH, linear_model
from tests.support.sentences import sentence
from tests.support.studies import logged_in

PAGES = "/admin/analysis/correctedset"


@pytest.fixture
def score_set(researcher):
    corpus = create_corpus(
        researcher, "Reviews", "en", [sentence("=1+ excellent", "a"), sentence("\U0010fff0", "b")]
    )
    score_set = ScoreSet.objects.create(corpus=corpus, name="Model-written scores")
    for row, scores in zip(corpus.sentences.all(), ([0.5, 0.1], [0.5]), strict=True):
        score_set.rows.create(sentence=row, scores=scores)
    return score_set


def model_file(**fields):
    return SimpleUploadedFile("mine.json", linear_model(WORD_LENGTH, **fields).model_dump_json().encode())


@pytest.fixture
def make(panel, score_set):
    return lambda **fields: panel.post(
        f"{PAGES}/add/", {"score_set": score_set.pk, "reference": "average"} | fields
    )


@pytest.fixture
def maps(make, run_jobs):
    make(file=model_file())
    run_jobs()
    return CorrectedSet.objects.get()


def test_the_maps_can_be_viewed_and_downloaded(panel, maps):
    # The biases are -1, 2 and -2. The second token cannot go below 0, which leaves 1 of these 5.
    assert "80.0%" in panel.get(f"{PAGES}/{maps.pk}/change/").text
    assert "80.0%" in panel.get(f"{PAGES}/").text
    files = {
        suffix: panel.get(f"{PAGES}/{maps.pk}/maps.{suffix}").getvalue()
        for suffix in ("csv", "jsonl", "html")
    }
    table = read_table(Source("maps.csv", files["csv"]))
    assert list(table.text("token"))[:2] == ["=1+", "excellent"]
    assert b"'=1+" in files["csv"]
    assert list(table.numbers("corrected")) == pytest.approx([0.6, 0, 0.7], abs=1e-4)
    line = json.loads(files["jsonl"].splitlines()[0])
    assert (line["id"], line["scores"], line["bias_before"]) == ("a", [0.5, 0.1], pytest.approx([-1, 2]))
    assert files["html"].count(b">excellent<") == 3


def test_one_map_as_an_image(panel, maps):
    drawable, undrawable = (f"{PAGES}/{maps.pk}/map-{row.pk}" for row in maps.rows.order_by("pk"))
    assert b'fill="#ff6666"' in panel.get(f"{drawable}.svg").getvalue()
    image = Image.open(io.BytesIO(panel.get(f"{drawable}.png").getvalue())).convert("RGB")
    assert (255, 102, 102) in {colour for _, colour in image.getcolors(10**6)}
    assert "No installed font" in panel.get(f"{undrawable}.png", follow=True).text


def test_a_finished_fit_corrects_with_the_chosen_reference(researcher, make, run_jobs):
    fit = Job.objects.create(kind="report", title="Pilot", owner=researcher, state=Job.State.FINISHED)
    fit.files.create(name="model.json", content=model_file(simulated=True).read())
    make(fit=fit.pk, reference="paper")
    run_jobs()
    maps = CorrectedSet.objects.get()
    assert maps.rows.order_by("pk")[0].correction["corrected"] == pytest.approx([0.7, 0], abs=1e-4)
    assert "Pilot" in maps.model_name
    assert "simulated ratings" in maps.notes[0]


def test_an_unfit_model_is_refused_in_the_form(make):
    assert "is for the language" in make(file=model_file(language="de", recipe="de-1")).text
    assert "x.json: format" in make(file=SimpleUploadedFile("x.json", b"{}")).text
    assert not Job.objects.exists()


def test_saliencies_deleted_while_the_job_waits(panel, score_set, make, run_jobs):
    make()
    panel.post(f"/admin/studies/scoreset/{score_set.pk}/delete/", {"post": "yes"})
    run_jobs()
    assert Job.objects.get().error == "These saliencies have been deleted. Choose another set."


def test_another_researcher_sees_no_maps(colleague, maps):
    other = logged_in(colleague)
    for page in ("change/", "maps.csv", f"map-{maps.rows.first().pk}.svg"):
        assert other.get(f"{PAGES}/{maps.pk}/{page}").status_code == 404
    for page in ("", "add/"):
        assert "Reviews" not in other.get(f"{PAGES}/{page}").text


@needs.torch
@needs.spacy_models
def test_from_sentences_to_corrected_heatmaps_in_the_browser_with_a_real_worker(live, page):
    page.set_default_timeout(120_000)
    live.log_in(page)
    page.goto(f"{live.url}/admin/studies/corpus/add/")
    text = b"The staff was unbelievably friendly!\nNever again.\n"
    page.get_by_label("File").set_input_files(
        {"name": "reviews.txt", "mimeType": "text/plain", "buffer": text}
    )
    page.get_by_role("button", name="Upload").click()
    page.get_by_role("link", name="Open").click()
    page.get_by_role("link", name="Compute saliencies").click()
    page.get_by_label("Model").fill("distilbert/distilbert-base-uncased-finetuned-sst-2-english")
    page.get_by_role("button", name="Compute").click()
    page.get_by_role("link", name="View the saliencies").click()
    expect(page.get_by_role("row", name="friendly")).to_contain_text("POSITIVE")
    with page.expect_download() as download:
        page.get_by_role("link", name="Download").click()
    line = json.loads(download.value.path().read_text().splitlines()[0])
    page.get_by_role("link", name="Make correction maps").click()
    page.get_by_role("button", name="Make the maps").click()
    page.get_by_role("link", name="View the maps").click()
    page.wait_for_url("**/correctedset/*/change/")

    words = page.locator(".xp-picture").nth(2).locator(".xp-word")
    painted = words.evaluate_all("words => words.map(word => getComputedStyle(word).backgroundColor)")
    saturations = [1 - int(colour.split(",")[1]) / 255 for colour in painted]
    assert saturations == pytest.approx(
        explainee.correct(line["tokens"], line["scores"]).corrected, abs=0.5 / 255
    )
