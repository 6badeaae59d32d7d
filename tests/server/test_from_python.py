"""From a notebook to a study, on a real server."""

import ast
import stat
from functools import partial
from pathlib import Path
from unittest import mock

import httpx
import pytest
from django.contrib.auth.models import User
from django.test import Client
from PIL import Image
from rest_framework.authtoken.models import Token

import explainee
from studies.models import Lab, Recruitment, Study
from tests.support import needs
from tests.support.platforms.market import ProlificMarket
from tests.support.platforms.prolific import FakeProlific
from tests.support.studies import participate

pytestmark = pytest.mark.filterwarnings("ignore::explainee.errors.InputNote")
LAB = {"name": "the Test Lab", "contact": "lab@example.org", "retention": "ten years"}


def some_items(inputs=None):
    texts = [f"Review {number} is {word}" for number, word in enumerate(["good", "=bad"] * 6)]
    classes = ["None", "=1+1"] * 6
    return explainee.make_items(
        inputs or texts, predictions=classes, truths=sorted(classes), explanations={"llm": texts}
    )


@needs.attribution_tools
def test_the_notebook_goes_from_a_real_model_to_answers_in_six_lines(live, tmp_path, monkeypatch):
    import nbformat
    from nbclient import NotebookClient

    notebook = nbformat.read(Path(explainee.__file__).parents[1] / "docs" / "to-a-study.ipynb", as_version=4)
    cells = {index: cell for index, cell in enumerate(notebook.cells) if cell.cell_type == "code"}
    _, *ours = cells.values()
    statements = [each for cell in ours for each in ast.parse(cell.source).body]
    # A bare name only shows a result.
    assert sum(not isinstance(getattr(each, "value", None), ast.Name) for each in statements) <= 6

    owner = User.objects.get(is_superuser=True, username="researcher")
    Lab.objects.get_or_create(researcher=owner, defaults=LAB)
    monkeypatch.setenv("EXPLAINEE_HOME", str(live.folder))
    assert stat.S_IMODE((live.folder / "server.json").stat().st_mode) == 0o600
    client = NotebookClient(notebook, resources={"metadata": {"path": tmp_path}})
    with client.setup_kernel():
        for index, cell in cells.items():
            if cell.source == "study.ratings()":
                study = Study.objects.filter(owner=owner, simulated=False).latest("pk")
                person = participate(study)
            client.execute_cell(cell, index)

    items, report, launched, ratings = (str(cell.outputs) for cell in ours)
    assert "12 items" in items
    assert ("<iframe" in report, "simulated" in report) == (True, True)
    assert f"The study is open at {study.link}" in launched
    assert (study.state, list(study.condition_labels)) == ("open", ["none", "shap"])
    assert "It is run by the Test Lab." in person.consent.text
    assert (person.pseudonym in ratings, "12 rows" in ratings) == (True, True)
    # The reviews that the classifier gets right, it gets right for the obvious words.
    scores = study.items.get(name="item-2").explanations["shap"]
    assert scores.tokens[scores.scores.index(max(scores.scores))].strip(".") in ("rude", "cold")


def test_with_a_token_pictures_and_answers_come_through_as_they_are(live, capsys):
    server = explainee.connect(f"{live.url}/admin/", token=Token.objects.create(user=live.researcher).key)
    pictures = [Image.new("RGB", (20, 20), (20 * number, 0, 0)) for number in range(12)]
    study = server.create("advice", some_items(pictures), title="Mine", places=4, min_median_seconds=0)
    stored = Study.objects.get(pk=study.id)
    assert (stored.owner, stored.title, stored.places, stored.pictures.count()) == (
        live.researcher,
        "Mine",
        4,
        12,
    )

    with pytest.raises(explainee.InputError, match=f"once for all studies, at {live.url}/admin/lab/"):
        study.launch()
    Lab.objects.create(researcher=live.researcher, **LAB)
    study.launch()
    assert study.link in capsys.readouterr().out
    assert study.ratings().empty
    for _ in range(4):
        participate(Study.objects.get(pk=study.id))
    ratings = server.study(study.id).ratings()
    assert (len(ratings), set(ratings["prediction"])) == (4 * 12, {"None", "=1+1"})
    assert "<iframe" in study.report()._repr_html_()


def test_a_refusal_names_its_cause_and_leaves_nothing(live, tmp_path, monkeypatch):
    server = explainee.connect(live.url, token=Token.objects.create(user=live.researcher).key)
    for template, choices, cause in [
        ("advise", {}, "Choose from: advice"),
        ("advice", {"place": 3}, "place"),
        ("estimation", {}, "number"),
    ]:
        with pytest.raises(explainee.InputError, match=cause):
            server.create(template, some_items(), **choices)
    assert not Study.objects.filter(owner=live.researcher).exists()

    monkeypatch.setenv("EXPLAINEE_HOME", str(tmp_path))
    for arguments, cause in [
        ({}, "No Explainee is running"),
        ({"url": live.url}, "Give your token too"),
        ({"url": live.url, "token": "wrong"}, "does not take this token"),
        ({"url": "http://lab.example", "token": "secret"}, "must begin with https://"),
    ]:
        with pytest.raises(explainee.InputError, match=cause):
            explainee.connect(**arguments)


class ThroughTheViews(httpx.BaseTransport):
    """Reaches the API in this process, whose settings can name a fake platform."""

    def handle_request(self, request):
        kind, token = request.headers.get("Content-Type", ""), request.headers["Authorization"]
        path = request.url.raw_path.decode()
        reply = Client().generic(request.method, path, request.read(), kind, headers={"Authorization": token})
        return httpx.Response(reply.status_code, headers=dict(reply.headers), content=reply.content)


def test_money_is_spent_only_once_its_total_is_repeated(researcher, settings, monkeypatch):
    Lab.objects.create(researcher=researcher, **LAB)
    with FakeProlific() as fake:
        market = ProlificMarket(fake)
        for name, value in market.settings.items():
            setattr(settings, name, value)
        monkeypatch.setenv(*next(iter(market.credentials.items())))
        with mock.patch.object(httpx, "Client", partial(httpx.Client, transport=ThroughTheViews())):
            server = explainee.connect(settings.PANEL_URL, token=Token.objects.create(user=researcher).key)
        study = server.create("explanation-rating", some_items(), places=4)

        for wrong, cause in [
            ({"rewards": 2}, "rewards cannot be set here"),
            ({"reward": 1.505}, "at most two decimals"),
            ({"reward": 2}, "description: This field is required"),
        ]:
            with pytest.raises(explainee.InputError, match=cause):
                study.recruit("prolific", **wrong)
        study.recruit("prolific", description="Rate.", reward=2, minutes=10, top_up_budget=0.1 + 0.2)
        study.recruit("prolific", reward=1.5, min_age=21)
        stored = Recruitment.objects.get()
        assert (stored.reward, stored.top_up_budget, stored.minutes, stored.min_age) == (150, 30, 10, 21)

        # 4 × £1.50, a third of that as fees, and £0.30 for replacements.
        for unconfirmed in (None, 8, 830):
            with pytest.raises(explainee.InputError, match=r"(?s)£8\.30.*launch\(confirm_total=8\.30\)"):
                study.launch(unconfirmed)
        assert Study.objects.get().is_draft
        study.launch(confirm_total=8.30)
        with pytest.raises(explainee.InputError, match="reward cannot be set here"):
            study.recruit("prolific", reward=9)
        with pytest.raises(explainee.InputError, match="Please confirm it"):
            study.recruit("prolific", top_up_budget=50)
        with pytest.raises(explainee.InputError, match="cannot be deleted"):
            study._call("DELETE", "")
    assert (Study.objects.get().state, Recruitment.objects.get().top_up_budget) == ("open", 30)
