"""A file of items whose encoding is guessed wrongly is read again without a new upload."""

import json

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from studies.registry import template_named
from tests.server.test_api import api  # noqa: F401
from tests.support.forms import Tab

# With so much English before it, the last text is taken for Western European.
TEXTS = ["The staff were kind and the room was clean. " * 10] * 30 + ["Przesyłka dotarła późno."]
ITEMS = [
    {"id": str(at), "input": text, "prediction": "ab"[at % 2], "truth": "ab"[at % 2]}
    for at, text in enumerate(TEXTS)
]
FILES = {
    "items.csv": "\n".join([",".join(ITEMS[0]), *(",".join(item.values()) for item in ITEMS)]),
    "items.jsonl": "\n".join(json.dumps(item, ensure_ascii=False) for item in ITEMS),
}


@pytest.fixture
def study(researcher):
    return template_named("advice").create(researcher)


def stored(study):
    return json.dumps([item.data for item in study.items.all()], ensure_ascii=False)


@pytest.mark.parametrize("name", FILES)
def test_the_page_shows_the_words_and_takes_another_encoding(panel, study, name):
    file = SimpleUploadedFile(name, FILES[name].encode("cp1250"))
    Tab(panel, study.page_url("material")).send(file=file)
    tab = Tab(panel, study.page_url("items"))
    assert "“Przesy³ka”" in tab.text
    assert "not text in the encoding utf-8" in tab.send(encoding="utf-8").text and not study.items.exists()
    assert "“Przesyłka”" in tab.send(encoding="cp1250", look="").text
    tab.send()
    assert TEXTS[-1] in stored(study)


@pytest.mark.parametrize("name", FILES)
def test_so_does_the_api(api, study, name):  # noqa: F811
    def send(query):
        address = f"/api/v1/studies/{study.pk}/items/?name={name}{query}"
        return api.post(address, FILES[name].encode("cp1250"), content_type="text/plain").json()

    assert "“Przesy³ka”" in send("")["notes"][0]
    assert "no encoding is named 'polish'" in send("&encoding=polish")["detail"]
    assert "“Przesyłka”" in send("&encoding=cp1250")["notes"][0] and TEXTS[-1] in stored(study)
