import json

import pytest
from bs4 import BeautifulSoup
from django.core.files.uploadedfile import SimpleUploadedFile

from studies.models import Corpus, Job, ScoreSet
from studies.services.corpora import create_corpus
from tests.support import needs
from tests.support.sentences import sentence
from tests.support.studies import logged_in

MODEL = "distilbert/distilbert-base-uncased-finetuned-sst-2-english"
PAGES = "/admin/studies/scoreset"


@pytest.fixture
def corpus(researcher):
    texts = {"a": "Good <b> food", "b": "Never again", "c": "Never again"}
    return create_corpus(researcher, "Reviews", "en", [sentence(text, id) for id, text in texts.items()])


@pytest.fixture
def upload(panel, run_jobs):
    def upload(*lines, name="scores.jsonl", **fields):
        text = "\n".join(line if isinstance(line, str) else json.dumps(line) for line in lines)
        panel.post(
            f"{PAGES}/upload/", {"file": SimpleUploadedFile(name, text.encode()), "language": "en"} | fields
        )
        run_jobs()
        return Job.objects.latest("pk")

    return upload


def downloaded(panel, job):
    response = panel.get(f"{PAGES}/{job.result['score_set']}/saliencies.jsonl")
    return [json.loads(line) for line in response.getvalue().splitlines()]


def test_uploaded_scores_find_their_sentences_by_tokens_and_id(panel, corpus, upload):
    job = upload(
        {"id": "c", "tokens": ["Never", "again"], "scores": [-3, 1], "label": 0, "flagged": True},
        {"id": 99, "tokens": ["Good", "<b>", "food"], "scores": [2, 0, 2]},
        corpus=corpus.pk,
        normalization="sum",
    )
    first, second = downloaded(panel, job)
    assert (first["id"], first["scores"], first["flagged"]) == ("a", [0.5, 0, 0.5], False)
    assert (second["id"], second["scores"], second["signed_scores"]) == ("c", [0.75, 0.25], [-3, 1])
    assert (second["label"], second["flagged"]) == ("0", True)
    page = BeautifulSoup(panel.get(job.result["url"], {"display": "bars"}).text, "html.parser")
    assert [word.text for word in page.select(".xp-word")] == ["Good", "<b>", "food", "Never", "again"]
    # Signed bars start in the middle, so each has half the height. The negative one hangs down.
    bars = [(bar["y"], bar["height"]) for bar in page.select("rect")]
    assert bars[3:] == [("50.00%", "37.50%"), ("37.50%", "12.50%")]
    assert "scores for 2 of the corpus's 3 sentences" in page.text


def test_a_table_becomes_a_new_corpus(panel, researcher, upload):
    job = upload("id;token;score", "x;Sehr;0,25", "x;schön;1", name="lime.csv", language="de")
    corpus = Corpus.objects.get()
    assert (corpus.name, corpus.language, corpus.owner) == ("lime.csv", "de", researcher)
    (line,) = downloaded(panel, job)
    assert (line["id"], line["tokens"], line["scores"]) == ("x", ["Sehr", "schön"], [0.25, 1])
    (again,) = downloaded(panel, upload(line, language="de"))
    assert again | {"file": "lime.csv"} == line


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"tokens": ["Good", "<", "b>"]}, "row 2: no sentence of the corpus has the tokens 'Good < b>'"),
        ({}, "row 2: an earlier row has scores for this sentence"),
        ({"scores": [0, 0, 7]}, "row 2: the score 7 is not between 0 and 1"),
        ({"language": "de"}, "row 2: the sentence is in 'de'"),
        ({"id": "\0"}, "row 2: text must not hold the null character"),
    ],
)
def test_a_bad_upload_says_why_and_stores_nothing(panel, corpus, upload, change, message):
    line = {"tokens": ["Good", "<b>", "food"], "scores": [0, 0, 1]}
    job = upload(line, line | change, corpus=corpus.pk)
    assert message in BeautifulSoup(panel.get(job.get_absolute_url()).text, "html.parser").text
    assert not ScoreSet.objects.exists()


@needs.torch
def test_the_job_draws_a_sample_and_reports_what_is_too_long(panel, researcher, run_jobs):
    texts = {"short": "Awful food", "long": " ".join(["overpriced"] * 150), "repeated": "Bad , bad , bad"}
    corpus = create_corpus(researcher, "Reviews", "en", [sentence(text, id) for id, text in texts.items()])
    form = {"corpus": corpus.pk, "model": MODEL, "method": "occlusion", "normalization": "max", "seed": 0}
    for changes in ({}, {"plain_only": True}, {"max_tokens": 1}, {"model": "./absent"}):
        panel.post(f"{PAGES}/add/", form | changes)
    run_jobs()
    whole, plain, none, absent = Job.objects.order_by("pk")
    assert [line["id"] for line in downloaded(panel, whole)] == ["short", "repeated"]
    assert whole.result["notices"] == ["Left out, being longer than the model's 512 word pieces: long."]
    (line,) = downloaded(panel, plain)
    assert (line["label"], line["scores"][0], line["method"]) == ("NEGATIVE", 1, "occlusion")
    assert none.error == "No sentence of the corpus passes the filters. Widen the filters."
    assert absent.error == "absent: there is no such folder."


def test_another_researcher_can_neither_see_nor_add_saliencies(corpus, colleague, upload):
    job = upload({"tokens": ["Never", "again"], "scores": [0, 1]}, corpus=corpus.pk)
    other = logged_in(colleague)
    assert other.get(job.result["url"]).status_code == 404
    assert other.get(f"{PAGES}/{job.result['score_set']}/saliencies.jsonl").status_code == 404
    for page in ("", "add/", "upload/"):
        assert "Reviews" not in other.get(f"{PAGES}/{page}").text
    form = {"corpus": corpus.pk, "model": MODEL, "method": "occlusion", "normalization": "max", "seed": 0}
    assert "Select a valid choice" in other.post(f"{PAGES}/add/", form).text
    corpus.shared_with.add(colleague)
    assert "Never" in other.get(job.result["url"]).text
