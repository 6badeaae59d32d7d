"""Building a study through the API, and rehearsing one from the command line."""

import json

import pandas as pd
import pytest
from rest_framework.authtoken.models import Token
from rest_framework.test import APIClient

from studies.models import Study
from studies.services.study_file import export_study
from tests.support.commands import explainee
from tests.support.items import draft_of, json_lines, made_up_cases, png
from tests.support.studies import Visitor


@pytest.fixture
def api(researcher):
    return APIClient(headers={"Authorization": f"Token {Token.objects.create(user=researcher).key}"})


def test_a_script_builds_launches_and_analyses_its_own_study(api, run_jobs):
    new = {"template": "advice", "places": 2, "language": "es"}
    address = f"/api/v1/studies/{api.post('/api/v1/studies/', new, format='json').json()['id']}/"

    def send(method, path, content):
        return getattr(api, method)(address + path, content, content_type="application/octet-stream").json()

    table = b"id,text,label,model,drawn\n1,Fine,a,a,map.png\n2,Poor,b,a,map.png\n"
    state = send("post", "items/?name=mine.csv&role=drawn=explanation", table)
    assert state["conditions"] == ["none", "drawn"] and "missing picture" in state["problems"][0]
    assert send("put", "pictures/map.png", png())["problems"] == []
    send("post", "questions/?place=end", b"text,scale\nI rely on it,trust\nIt is sound,trust\n")

    design = api.get(address + "design/").json()
    design["conditions"][1]["shows_prediction"] = False
    design["stages"][0]["text"] = "¿Quiere participar?"
    changes = {"conditions": design["conditions"], "stages": design["stages"], "phrases": {"agree": "Vale"}}
    assert api.patch(address + "design/", changes, format="json").json() == design | changes
    for faulty, cause in (({"places": 0}, "places"), ({"colour": 1}, "colour"), ([], "an object")):
        assert cause in api.patch(address + "design/", faulty, format="json").json()["detail"]

    assert api.post(address + "launch/").json()["state"] == "open"
    assert "frozen" in send("post", "items/", json_lines(made_up_cases(4)))["detail"]
    for _ in range(2):
        visitor = Visitor(Study.objects.get())
        assert "Vale" in visitor.page()
        visitor.begin().answer()
    job = api.post(address + "fits/").json()["id"]
    run_jobs()
    assert {"report.html", "scales.csv"} <= set(api.get(f"/api/v1/jobs/{job}/").json()["files"])


def test_a_script_leaves_out_items_with_unusable_options_and_arranges_parts(api):
    address = (
        f"/api/v1/studies/{api.post('/api/v1/studies/', {'template': 'advice'}, format='json').json()['id']}/"
    )
    case = {"input": {"parts": [{"heading": "Claim", "text": "Ice floats."}, "Why?"]}, "truth": "A"}
    file = json_lines(
        case | {"id": last, "prediction": "B", "options": ["Air", last]} for last in ("Air", "Salt")
    )

    def send(query):
        return api.post(f"{address}items/?{query}", file, content_type="application/octet-stream")

    assert "row 1: the option “Air” is given twice" in send("name=q.jsonl").json()["detail"]
    assert send("name=q.jsonl&leave_out=true").status_code == 200
    changes = {"headings": {"Claim": "Statement"}, "side_by_side": True}
    assert api.patch(address + "classes/", changes, format="json").status_code == 200
    study = Study.objects.get()
    assert [item.name for item in study.items.all()] == ["Salt"] and changes.items() <= study.settings.items()


def test_rehearse_takes_a_file_of_items_and_writes_the_report(tmp_path):
    (tmp_path / "items.jsonl").write_bytes(json_lines(made_up_cases(6)))
    options = ["--items", tmp_path / "items.jsonl", "--participants", 6, "--out", tmp_path / "out", "--json"]
    done = explainee("rehearse", "--template", "advice", "--dropout", 0.2, *options)
    assert done.returncode == 0, done.stderr
    outcome, ratings = json.loads(done.stdout), pd.read_csv(tmp_path / "out" / "ratings.csv")
    assert outcome["ratings_sent"] == outcome["ratings_stored"] == len(ratings)
    usable = ratings[ratings.exclusion_reason.isna()]
    assert usable.condition.value_counts().to_dict() == {"none": 12, "lime": 12, "llm": 12}
    assert {"worker_id", "item_id", "stage", "first_answer", "final_answer", "genre"} <= set(ratings)
    assert ratings.simulated.all() and "Simulated" in (tmp_path / "out" / "report.html").read_text()


def test_rehearse_takes_a_study_file(researcher, tmp_path):
    (tmp_path / "study.json").write_text(
        export_study(draft_of(researcher, "forward-simulation", made_up_cases(6)))
    )
    done = explainee("rehearse", "--study", tmp_path / "study.json", "--participants", 3, "--out", tmp_path)
    assert done.returncode == 0, done.stderr
    ratings = pd.read_csv(tmp_path / "ratings.csv").query("exclusion_reason.isna()")
    # Two of the six items are set aside for learning.
    assert ratings.stage.value_counts().to_dict() == {"before": 3 * 4, "after": 3 * 4}


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--template", "advice", "--study", "study.json"], "either --template or --study"),
        (["--template", "advice", "--items", "absent.jsonl"], "absent.jsonl"),
    ],
)
def test_rehearse_names_what_is_wrong(arguments, cause):
    done = explainee("rehearse", "--participants", 2, *arguments)
    assert done.returncode == 2 and cause in done.stderr and "Traceback" not in done.stderr
