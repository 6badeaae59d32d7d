import json

import pytest
from bs4 import BeautifulSoup
from django.core.management import call_command
from rest_framework.test import APIClient

from studies.models import Study


@pytest.fixture
def api(panel):
    token = BeautifulSoup(panel.post("/admin/api-token/").text, "html.parser").select_one("#token").text
    assert token not in panel.get("/admin/api-token/").text
    return APIClient(headers={"Authorization": f"Token {token}"})


def test_a_script_runs_a_study_from_draft_to_fit(api, take_part, run_jobs):
    new = {"template": "factcheck-de", "places": 3, "sample_material": True}
    address = f"/api/v1/studies/{api.post('/api/v1/studies/', new, format='json').json()['id']}/"
    assert "The consent text has blanks" in api.post(address + "launch/").json()["detail"]
    stages = api.get(address + "design/").json()["stages"]
    stages[0]["text"] = "Möchten Sie teilnehmen?"
    api.patch(address + "design/", {"stages": stages}, format="json")
    assert api.get(address + "launch/").json()["problems"] == []
    assert api.post(address + "launch/").json()["state"] == "open"
    assert "No usable participant" in api.post(address + "fits/").json()["detail"]
    for _ in range(3):
        take_part(Study.objects.get())
    assert [api.post(f"{address}{move}/").json()["state"] for move in ("pause", "resume", "close")] == [
        "paused",
        "open",
        "closed",
    ]
    assert api.post(address + "resume/").json() == {"detail": "A study that is closed cannot be resumed."}
    progress = api.get(address + "progress/").json()
    assert (progress["usable_per_order"], progress["ratings"]) == ({"saliency": 3}, 180)
    assert (
        b"".join(api.get(address + "exports/ratings.csv", headers={"Accept": "text/csv"})).count(b"\n") == 181
    )

    job = f"/api/v1/jobs/{api.post(address + 'fits/', {'engine': 'builtin'}, format='json').json()['id']}/"
    run_jobs()
    assert (
        api.get(job).json()["state"] == "finished"
        and "fit.json" in api.get(address + "fits/").json()[0]["files"]
    )
    assert json.loads(b"".join(api.get(job + "files/fit.json")))["engine"] == "builtin"


def test_a_study_file_travels_through_the_api(api, make_study):
    file = b"".join(api.get(f"/api/v1/studies/{make_study().pk}/exports/study.json"))
    assert (
        api.post("/api/v1/studies/import/", file, content_type="application/json").json()["state"] == "draft"
    )
    assert (
        "Invalid JSON"
        in api.post("/api/v1/studies/import/", b"{", content_type="application/json").json()["detail"]
    )
    assert len(api.get("/api/v1/studies/").json()) == 2


def test_a_revoked_token_opens_nothing(api, panel):
    assert api.get("/api/v1/studies/").json() == []
    panel.post("/admin/api-token/", {"revoke": ""})
    assert api.get("/api/v1/studies/").json() == {"detail": "Invalid token."}


def test_the_schema_is_valid_and_names_every_route(client, db, tmp_path):
    call_command("spectacular", "--validate", "--fail-on-warn", "--file", tmp_path / "schema.yml")
    assert {path.removeprefix("/api/v1/") for path in client.get("/api/v1/schema/").json()["paths"]} == {
        *("studies/", "studies/import/", "studies/{id}/", "studies/{id}/exports/{name}"),
        *(
            f"studies/{{id}}/{name}/"
            for name in (
                "launch",
                "pause",
                "resume",
                "close",
                "progress",
                "fits",
                "design",
                "items",
                "classes",
                "questions",
            )
        ),
        *("jobs/{id}/", "jobs/{id}/cancel/", "jobs/{id}/retry/", "jobs/{id}/files/{name}"),
        "studies/{id}/pictures/{name}",
        *("studies/{id}/rehearse/", "studies/{id}/recruiting/"),
        *(f"participation/{{token}}/{name}/" for name in ("answers", "advice", "events")),
    }
