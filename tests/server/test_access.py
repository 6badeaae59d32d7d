"""Every route, tried by those who have no business there."""

import re

import pytest
from django.apps import apps
from django.contrib.contenttypes.models import ContentType
from django.test import Client
from django.urls import get_resolver
from rest_framework.authtoken.models import Token

from analysis.services import correction_maps, power
from annotation.services import exports, tokens
from explainee.correction import shipped_model
from justification.models import Classifier, DataSet
from paradigms.decision.sample import demo_study
from recruiting.services import lifecycle
from studies.admin.pages import PAGES
from studies.models import Job, ScoreSet, Study
from studies.services.corpora import create_corpus
from tests.support.sentences import sentence
from tests.support.studies import Visitor, fill_blanks, logged_in, new_study

SECRET = "Zq7secret"
"""In every name, text and id that belongs to the owner."""
PLACEHOLDER = re.compile(r"\(\?P<(\w+)>[^)]*\)|<(?:\w+:)?(\w+)>")


def routes(patterns=None, prefix=""):
    for entry in patterns or get_resolver().url_patterns:
        route = prefix + str(entry.pattern).strip("^$")
        yield from routes(entry.url_patterns, route) if hasattr(entry, "url_patterns") else [route]


def filled(route, values):
    """The route with each combination of the values. A placeholder without values is an error."""
    if not (found := PLACEHOLDER.search(route)):
        return [f"/{route}"]
    before, after = route[: found.start()], route[found.end() :]
    return [
        url for value in values[found[1] or found[2]] for url in filled(f"{before}{value}{after}", values)
    ]


@pytest.fixture
def addresses(researcher, run_jobs):
    """All routes, filled with the keys of one researcher's things."""
    draft, words = (new_study(researcher, title=SECRET, launch=launch) for launch in (False, True))
    decisions = demo_study(researcher, title=SECRET)
    lifecycle.launch(fill_blanks(decisions), researcher)
    for study in (words, decisions):
        person = Visitor(study, id=SECRET).begin().answer(comment=SECRET).participant
    corpus = create_corpus(researcher, SECRET, "en", [sentence(f"{SECRET} words", "a")])
    scores = ScoreSet.objects.create(corpus=corpus, name=SECRET)
    scores.rows.create(sentence=corpus.sentences.get(), scores=[0.5, 0.1])
    correction_maps.start(researcher, scores, shipped_model("en"), SECRET, "average", None)
    run_jobs()
    maps = scores.corrected_sets.get()
    Classifier.objects.update(name=SECRET), DataSet.objects.update(name=SECRET)
    fit = Job.objects.create(kind="report", title=SECRET, owner=researcher, study=words, state="failed")
    fit.files.create(name="model.json", content=SECRET.encode())
    plan = Job.objects.create(kind=power.PLAN, title=SECRET, owner=researcher)

    things = {
        "stud(y|ies)": [draft, words, decisions],
        "jobs?": [fit],
        "corpus": [corpus],
        "scoreset": [scores],
        "correctedset": [maps],
        "powerplan": [plan],
        "classifier": Classifier.objects.all(),
        "dataset": DataSet.objects.all(),
        "user": [researcher],
        "r": [words],
    }
    common = {
        "slug": [*PAGES, *(f"download?file={name}" for name in exports.DOWNLOADS)],
        "name": [
            *exports.DOWNLOADS,
            "model.json",
            "glossary.csv",
            "justifications.csv",
            "advice",
            "power.md",
        ],
        "format": ["csv", "svg"],
        "row_key": [maps.rows.get().pk],
        "token": [person.pseudonym, f"{person.pseudonym}.{'A' * 43}"],
        "key": [draft.key, words.pk],
        "app_label": ["studies", "auth", "analysis", "justification"],
        "content_type_id": [ContentType.objects.get_for_model(Study).pk],
        "url": ["anything"],
        "study": [words.pk],
        "digest": ["0" * 64],
    }
    urls = [
        f"/admin/autocomplete/?app_label=studies&model_name=job&field_name={name}"
        for name in ("study", "corpus", "owner", "parent")
    ]
    for route in routes():
        # The last name counts: in admin/studies/job/, "studies" is the app.
        owned = [
            rows for part in route.split("/") for name, rows in things.items() if re.fullmatch(name, part)
        ]
        keys = [row.pk for row in owned[-1]] if owned else None
        named = dict.fromkeys(["pk", "id", "key", "object_id", "study_id", "job_id"], keys) if keys else {}
        urls += filled(route, common | named)
    return [url for url in urls if url != "/admin/logout/"]


def with_api_token(user):
    client = logged_in(user)
    client.defaults["HTTP_AUTHORIZATION"] = f"Token {Token.objects.create(user=user).key}"
    return client


def everything_stored():
    own = ("studies", "annotation", "analysis", "justification", "auth")
    models = [
        model for name in own for model in apps.get_app_config(name).get_models(include_auto_created=True)
    ]
    return {model: list(model.objects.order_by("pk").values_list()) for model in models}


def exposing(client, urls, method="get"):
    def text(url):
        response = getattr(client, method)(url)
        assert response.status_code < 500, url
        return response.getvalue().decode(errors="replace") + str(response.headers)

    return [url for url in urls if SECRET in text(url)]


@pytest.mark.parametrize("who", ["stranger", "participant", "researcher"])
def test_no_route_shows_or_changes_another_researchers_things(addresses, colleague, who):
    client = with_api_token(colleague) if who == "researcher" else Client()
    if who == "participant":
        visitor = Visitor(Study.objects.get(kind="word-rating", state="open"), id="other").begin()
        client, token = visitor.client, tokens.token_for(visitor.participant)
        client.defaults["HTTP_AUTHORIZATION"] = f"Token {token}"
        client.cookies["sessionid"] = token
    before = everything_stored()

    assert exposing(client, addresses) == []
    assert exposing(client, [url for url in addresses if url != "/admin/api-token/"], "post") == []
    for url in addresses:
        if url.endswith("/delete/"):
            client.post(url, {"post": "yes"})
        elif url.startswith("/api/"):
            client.delete(url)
    assert everything_stored() == before


def test_the_same_walk_shows_the_owner_every_kind_of_thing(addresses, researcher):
    shown = exposing(with_api_token(researcher), addresses)
    places = {re.sub(r"\d+", "N", url) for url in shown}
    assert places >= {
        *(
            f"/admin/studies/study/N/{page}"
            for page in ("overview", "comments", "download?file=comments.csv")
        ),
        *("/admin/studies/job/N/files/model.json", "/admin/studies/corpus/N/change/"),
        *("/admin/studies/scoreset/N/saliencies.jsonl", "/admin/analysis/correctedset/N/maps.csv"),
        *("/admin/analysis/powerplan/N/change/", "/admin/justification/classifier/N/change/"),
        *("/admin/justification/dataset/N/change/", "/api/vN/studies/N/exports/ratings.csv"),
        *("/api/vN/studies/", "/api/vN/jobs/N/files/model.json"),
    }


def test_sharing_opens_a_study_and_its_jobs_until_it_is_taken_back(make_study, colleague):
    study, client = make_study(title=SECRET), with_api_token(colleague)
    job = Job.objects.create(kind="report", title=SECRET, owner=colleague, study=study)
    job.files.create(name="terms.csv", content=SECRET.encode())
    urls = [study.get_absolute_url(), job.file_url("terms.csv"), f"/api/v1/jobs/{job.pk}/", "/admin/"]
    study.shared_with.add(colleague)
    assert exposing(client, urls) == urls
    study.shared_with.clear()
    assert exposing(client, urls) == []


def test_ten_wrong_passwords_lock_one_address_out_of_one_account(researcher):
    def log_in(password, address):
        form = {"username": researcher.username, "password": password}
        return Client(REMOTE_ADDR=address).post("/admin/login/", form)

    researcher.set_password("the right password")
    researcher.save()
    assert [log_in("a guess", "127.0.0.2").status_code for _ in range(10)] == [200] * 9 + [429]
    assert "15 minutes" in log_in("the right password", "127.0.0.2").text
    assert log_in("the right password", "127.0.0.3").url == "/admin/"


def test_every_page_forbids_inline_and_foreign_scripts(make_study, panel):
    study = make_study()
    for url in ("/admin/", study.get_absolute_url(), Visitor(study).address):
        policy = dict(part.split(" ", 1) for part in panel.get(url)["Content-Security-Policy"].split("; "))
        assert (policy["script-src"], policy["style-src"]) == ("'self'", "'self'")
        assert policy["default-src"] == policy["frame-ancestors"] == "'none'"


def test_an_upload_past_the_limit_is_refused_before_it_is_read(panel):
    refusal = panel.post("/admin/studies/corpus/add/", {"language": "en"}, CONTENT_LENGTH="100000001")
    assert (refusal.status_code, "limit of 100 MB" in refusal.text) == (413, True)
    assert not Job.objects.exists()
