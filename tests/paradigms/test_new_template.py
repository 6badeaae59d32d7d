"""A whole paradigm in one file: people guess a model's verdict on a word, with or without its reason."""

import io
from html import escape
from zipfile import ZipFile

import pandas as pd
import pytest
from pydantic import BaseModel
from studies.paradigm import Paradigm, Shown

from explainee.design.conditions import Condition, Source
from explainee.design.displays import Reasons
from explainee.design.explanations import Justification
from explainee.design.part import Part
from explainee.design.questions import Choice, Option
from explainee.design.stages import Consent, Debrief, Instructions, Stages, Traps, Trials
from explainee.files import Source as File
from studies import registry
from studies.models import Item, Job, Study
from studies.services import drafts
from studies.services.jobs import download_of
from studies.services.study_file import export_study, import_study
from tests.support.forms import Tab
from tests.support.studies import Visitor


class NoSettings(BaseModel):
    pass


class Word(Part):
    word: str
    is_animal: bool


class Guessing(Paradigm):
    name = "guessing"
    settings_type = NoSettings
    data_type = Word
    shown_type = Shown
    displays = (None, Reasons)
    item_noun = "word"
    presets = (
        Condition(key="bare", label="Bare"),
        Condition(
            key="why",
            label="With a reason",
            source=Source(explanation="why"),
            display=Reasons(text=True, weights=False),
        ),
    )

    def use_sample_material(self, count=None):
        words = ["cat", "dog", "owl", "bee", "elk", "fox", "ant", "hen", "cow", "eel", "bat", "yak"]
        why = {"why": Justification(text="It breathes.", weights=[])}
        items = [Item(name=word, data={"word": word, "is_animal": True}, explanations=why) for word in words]
        drafts.set_material(self.study, items[:count], {})

    def item_text(self, item):
        return item.data.word

    def describe(self):
        return f"Participants guessed a model's verdict on {len(self.items)} words."

    def stimulus(self, trial):
        reason = trial.item.explanation_in(trial.screen.condition)
        return f"<p>{escape(trial.item.data.word)}. {escape(reason.text) if reason else ''}</p>"

    def columns(self):
        return {"is_animal": "The model's verdict."}

    def export_row(self, trial):
        return {"is_animal": trial.item.data.is_animal}


def design():
    options = [Option(value="yes", label="An animal", code=1), Option(value="no", label="A thing", code=0)]
    guess = Choice(name="guess", column="guessed_animal", text="What will the model say?", options=options)
    trials = Trials(questions=[guess], traps=Traps(count=2, question="guess", text="Choose “{answer}”."))
    stages = [Consent(text="Agreed?"), Instructions(text="Guess."), trials, Debrief(text="Thanks.")]
    return {
        "title": "Guessing",
        "places": 8,
        "conditions": list(Guessing.presets),
        "stages": Stages(stages),
        "max_same_answer_percent": 100,
    }


@pytest.fixture(autouse=True)
def _registered():
    registry.register(registry.Template("guessing", "People guess a model's verdict.", Guessing, design))
    yield
    del registry.TEMPLATES["guessing"], registry.PARADIGMS["guessing"]


def guess_all(study, number):
    """Reads the screen. Without a reason, says "a thing" to the first two or four words."""
    visitor, doubts = Visitor(study, id=f"P{number}").begin(), 2 if number % 2 else 4
    step = visitor.client.get(visitor.api).json()
    while step["position"] is not None:
        is_bare_task = "It breathes." not in step["html"] and "Choose" not in step["html"]
        says_thing = "Choose “A thing”" in step["html"] or (is_bare_task and doubts > 0)
        doubts -= is_bare_task
        step = visitor.send(step["position"], {"guess": "no" if says_thing else "yes"}).json()
    assert "Thanks." in visitor.page() and visitor.participant.failed_traps == 0


def test_a_new_paradigm_goes_from_launch_to_report(panel, researcher, run_jobs):
    panel.post("/admin/studies/study/add/", {"template": "guessing"})
    study = Study.objects.get()
    registry.paradigm_of(study).use_sample_material()
    Tab(panel, study.page_url("question") + "?stage=2&index=0").send(text="Your guess?")
    for page in ("material", "ethics-pack"):
        assert "yak" in panel.get(study.page_url(page)).text
    assert "The study is open" in Tab(panel, study.page_url("launch")).send().text
    for number in range(8):
        guess_all(study, number)
    assert "8 of 8" in panel.get(study.page_url("overview")).text

    panel.post(study.page_url("results"))
    run_jobs()
    job = Job.objects.get()
    assert job.state == "finished", job.error
    measures = pd.read_csv(io.BytesIO(job.read("measures.csv"))).query("measure != 'seconds'")
    # Of six bare words, half the people call two things and half four: (4/6 + 2/6) / 2.
    assert dict(zip(measures.condition, measures.estimate, strict=True)) == pytest.approx(
        {"bare": 0.5, "why": 1.0}
    )
    assert pd.read_csv(io.BytesIO(job.read("comparisons.csv"))).p_holm[0] < 0.05
    report = job.read("report.html").decode()
    assert "With a reason" in report and "Your guess?" in report
    assert "With a reason" in panel.get(study.page_url("results")).text

    bundle = ZipFile(io.BytesIO(download_of(job, "publication.zip")))
    ratings = pd.read_csv(bundle.open("data/ratings.csv"))
    assert (len(ratings), ratings.is_animal.all(), ratings.guessed_animal.sum()) == (96, True, 72)
    assert "guessed a model's verdict on 12 words" in bundle.read("methods.txt").decode()
    assert "Your guess? One of 1 (An animal), 0 (A thing)." in bundle.read("data/codebook.csv").decode()
    copy = import_study(File("study.json", bundle.read("study.json")), researcher)
    assert export_study(copy) == bundle.read("study.json").decode()
