"""A whole template in one short file: people say how surprising a model's prediction is."""

import pytest

from explainee.design.questions import Scale
from explainee.design.stages import Consent, Debrief, Instructions, Stages, Trials
from explainee.files import Source
from paradigms.cases.template import CaseTemplate
from studies import registry
from studies.services.items import UNEXPLAINED
from studies.services.study_file import export_study, import_study
from tests.support.building import Builder
from tests.support.items import Rehearsed, made_up_cases


class Surprise(CaseTemplate):
    name = kind = "surprise"
    summary = "People say how surprising each prediction is."
    procedure = "Participants rated how much each prediction surprised them."
    habits = "An explanation makes them less surprised."

    @classmethod
    def design(cls):
        ends = {"points": 5, "lowest": "Not at all", "highest": "Very"}
        surprise = Scale(name="surprise", column="surprise", text="Surprised?", **ends)
        stages = [Consent(text="Agreed?"), Instructions(text="Rate."), Trials(questions=[surprise])]
        stages.append(Debrief(text="Thanks."))
        return {"title": "Surprise", "places": 12, "conditions": [UNEXPLAINED], "stages": Stages(stages)}

    def lift(self, screen):
        return -0.3 * screen.shows_explanation


@pytest.fixture(autouse=True)
def _registered():
    registry.register(Surprise)
    yield
    del registry.TEMPLATES["surprise"], registry.KINDS["surprise"]


def test_a_new_template_goes_from_the_panel_to_a_report(researcher):
    built = Builder(researcher, "surprise").use_cases(made_up_cases(12, explanations={"why": "Because."}))
    assert "Surprised?" in built.tab("ethics-pack").text

    done = Rehearsed(built.study)

    assert done.measure("surprise") == pytest.approx(
        done.ratings.groupby("condition").surprise.mean().to_dict()
    )
    assert done.measure("surprise")["why"] < done.measure("surprise")["none"]
    assert Surprise.procedure in done.methods
    assert "Surprised? From 1 (Not at all) to 5 (Very)." in done.bundle.read("data/codebook.csv").decode()
    file = done.bundle.read("study.json")
    assert export_study(import_study(Source("study.json", file), researcher)) == file.decode()
