"""A request past a limit is told which one, and a request within the limits works."""

import io
import json
import random
import resource
from pathlib import Path

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from PIL import Image

from studies.models import Picture, Study
from tests.server.test_api import api  # noqa: F401
from tests.support.studies import Visitor

FORM = "application/x-www-form-urlencoded"


@pytest.fixture
def draft(make_study):
    return make_study(launch=False)


@pytest.mark.parametrize(
    ("method", "route", "megabytes"),
    [
        ("PATCH", "studies/{}/design/", 25),
        ("POST", "studies/", 25),
        ("POST", "studies/{}/launch/", 25),
        ("POST", "studies/{}/fits/", 25),
        ("POST", "studies/{}/items/", 100),
        ("POST", "studies/{}/questions/", 100),
        ("PUT", "studies/{}/pictures/a.png", 100),
        ("POST", "studies/import/", 500),
        ("POST", "participation/{}/answers/", 1),
    ],
)
def test_the_api_refuses_a_large_body_before_reading_it(client, method, route, megabytes):
    length = str(megabytes * 10**6 + 1)
    refusal = client.generic(method, f"/api/v1/{route.format(1)}", b"{}", CONTENT_LENGTH=length)
    assert refusal.status_code == 413
    assert refusal.json() == {
        "detail": f"This request is larger than the limit of {megabytes} MB. Nothing was changed."
    }


@pytest.mark.parametrize(
    ("body", "message"),
    [
        (json.dumps({"stages": [{}] * 100_000}), "100,000 lists and objects"),
        (json.dumps({"title": [1] * 500_002}), "limit of 500,000 values"),
        ('{"title":' + "[" * 900 + "]" * 900 + "}", "recursion limit"),
        ('{"idle_minutes": NaN}', "JSON parse error"),
        (b'{"title": "\xff"}', "JSON parse error"),
    ],
    ids=["objects", "values", "depth", "NaN", "bytes"],
)
def test_the_api_refuses_json_that_is_too_much_to_parse(api, draft, body, message):  # noqa: F811
    address = f"/api/v1/studies/{draft.pk}/design/"
    before = api.get(address).json()
    refusal = api.patch(address, body, content_type="application/json")
    assert refusal.status_code == 400 and message in refusal.json()["detail"]
    assert api.get(address).json() == before


def test_the_panel_names_the_limit_on_a_form(panel, draft):
    def refusal(*args, **kwargs):
        response = panel.post(*args, **kwargs)
        assert response.status_code == 413
        return response.text

    settings = draft.page_url("settings")
    assert "limit of 25,000 fields" in refusal(settings, "a=1&" * 25_001, content_type=FORM)
    assert "limit of 25,000 fields" in refusal(settings, {"a": [1] * 25_001})
    assert "limit of 25 MB" in refusal(settings, "a=1", content_type=FORM, CONTENT_LENGTH="25000001")
    assert "limit of 25 MB" in refusal(settings, {"title": "a" * 25_000_001})
    assert "limit of 500 MB" in refusal("/admin/studies/study/import/", CONTENT_LENGTH="500000001")
    assert "limit of 64 kB" in refusal("/admin/login/", {"username": "a" * 64_001})
    assert Study.objects.get().title == draft.title


def test_a_participants_longest_answers_fit_into_a_request(make_study):
    visitor = Visitor(make_study()).begin()
    texts = {f"question_{number}": "😀" * 500 for number in range(100)}
    # The trial asks none of these, so the request is read and then refused for its content.
    assert visitor.send(0, texts).status_code == 400


def pictures(count):
    """Noise does not compress, so that together they pass the 2.5 MB above which Django uses files."""
    picture = Image.frombytes("RGB", (32, 32), random.Random(0).randbytes(32 * 32 * 3))
    picture.save(saved := io.BytesIO(), "PNG")
    return [SimpleUploadedFile(f"{number}.png", saved.getvalue()) for number in range(count)]


def test_a_thousand_pictures_are_stored_and_one_more_is_refused_with_the_limit(panel, draft):
    refusal = panel.post(draft.page_url("pictures"), {"pictures": pictures(1001)})
    assert refusal.status_code == 413 and "limit of 1,000 files" in refusal.text
    assert not Picture.objects.exists()
    usual = resource.getrlimit(resource.RLIMIT_NOFILE)
    # A Mac allows a process 256 open files, and Linux 1,024.
    resource.setrlimit(resource.RLIMIT_NOFILE, (len(list(Path("/dev/fd").iterdir())) + 256, usual[1]))
    try:
        panel.post(draft.page_url("pictures"), {"pictures": pictures(1000)})
    finally:
        resource.setrlimit(resource.RLIMIT_NOFILE, usual)
    assert draft.pictures.count() == 1000
