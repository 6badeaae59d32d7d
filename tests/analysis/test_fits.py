import hashlib
import io
import json
from zipfile import ZipFile

import pandas as pd
import pytest

import explainee
from annotation.models import Trial
from annotation.services import exports, simulation
from explainee.files import Source
from recruiting.services import lifecycle
from studies.models import Job, JobFile, Study
from studies.services.jobs import download_of
from tests.support.studies import Visitor

OPTIONS = {"model": "main", "engine": "builtin", "max_word_length": 19, "max_seconds": 60, "seed": 0}


@pytest.fixture
def analyse(panel, run_jobs):
    def analyse(study):
        panel.post(study.page_url("results"), OPTIONS)
        run_jobs()
        job = study.jobs.filter(kind="report").first()
        assert job.state == "finished", job.error
        return job

    return analyse


def test_the_publication_download_holds_all_that_a_paper_needs(make_study, take_part, analyse, panel):
    study = make_study(items=30, places=5)
    for number in range(5):
        take_part(study, f"PLATFORM-{number}")
    study.seats.update(participant=None)
    Visitor(study, id="PLATFORM-5").begin().answer(time_ms=100)
    Visitor(study, id="PLATFORM-6").press("decline")
    job = analyse(study)
    assert job.file_url("publication.zip") in panel.get(study.page_url("export")).text
    bundle = ZipFile(io.BytesIO(download_of(job, "publication.zip")))
    names = set(bundle.namelist())
    assert names >= {"data/ratings.csv", "data/codebook.csv", "study.json", "analysis.R", "versions.json"}
    assert {name.rpartition(".")[2] for name in names} >= {"tex", "pdf", "svg"}
    assert not any(b"PLATFORM-" in bundle.read(name) for name in names)
    flow = pd.read_csv(bundle.open("participant-flow.csv")).values.tolist()
    assert flow == [["opened the link", 7], ["declined", 1], ["excluded (too fast)", 1], ["analysed", 5]]
    methods = bundle.read("methods.txt").decode()
    assert "Of 7 who opened the study, 5 were analysed" in methods and "30 English sentences" in methods

    downloaded = Source(
        "ratings.csv", b"".join(panel.get(study.page_url("download"), {"file": "ratings.csv"}))
    )
    again = explainee.fit(downloaded, engine="builtin", checks=False)
    assert json.loads(job.read("fit.json"))["cut_points"] == again.cut_points
    assert job.result["n_used"] == 5 * 30
    assert job.result["data_sha256"] == hashlib.sha256(bundle.read("data/ratings.csv")).hexdigest()


def test_erasure_purges_answers_and_files_and_marks_fits_as_stale(
    make_study, take_part, analyse, panel, run_jobs
):
    study = make_study(items=30)
    for _ in range(4):
        take_part(study)
    before_they_came = analyse(study)
    gone = Visitor(study, id="FORGET-ME").begin().answer(comment="my private remark").participant
    used_them = analyse(study)
    panel.get(study.page_url("overview"))
    run_jobs()
    assert "No participant" in panel.post(study.page_url("erase"), {"identifier": "NOBODY"}, follow=True).text
    panel.post(study.page_url("erase"), {"identifier": " FORGET-ME "})

    gone.refresh_from_db()
    assert (gone.status, gone.platform_id, gone.trials.count()) == ("erased", "", 0)
    assert (
        not Trial.objects.exclude(comment="").exists() and study.seats.filter(participant=None).count() == 2
    )
    assert gone.pseudonym not in "".join(exports.ratings_csv(study))
    assert dict(study.jobs.values_list("pk", "answers_erased")) == {
        before_they_came.pk: False,
        used_them.pk: True,
        study.jobs.get(kind="interim").pk: True,
    }
    assert {file.name for file in used_them.files.all()} == {"terms.csv", "model.json"}
    assert not any(gone.pseudonym.encode() in bytes(file.content) for file in JobFile.objects.all())
    assert "have since been erased" in panel.get(used_them.get_absolute_url()).text


def test_a_participant_can_withdraw_and_cannot_start_again(make_study):
    study = make_study()
    visitor = Visitor(study, id="P1").begin().answer(comment="remark")
    assert "cannot be undone" in visitor.client.get(visitor.address + "?withdraw").text
    visitor.press("withdraw")
    assert visitor.send(0, {"rating": 1}).json()["position"] is None
    assert "your answers have been deleted" in Visitor(study, id="P1").page()
    assert not Trial.objects.exists() and not study.seats.exclude(participant=None).exists()
    assert visitor.participant.finished_at is not None


def test_interim_curves_follow_the_finished_participants(make_study, take_part, panel, run_jobs):
    def curves():
        panel.get(study.page_url("overview"))
        run_jobs()
        job = Job.objects.get(kind="interim")
        assert job.file_url("interim.svg") in panel.get(study.page_url("overview")).text
        return job.pk, job.read("interim.svg")

    study = make_study(items=30)
    for _ in range(3):
        take_part(study)
    first = curves()
    assert curves() == first
    take_part(study)
    assert curves()[1] != first[1]


@pytest.mark.parametrize("simulated", [False, True])
def test_one_action_makes_a_follow_up_that_uses_the_fits_correction(
    make_study, take_part, analyse, panel, researcher, simulated
):
    study = make_study("factcheck-de", items=30, places=4, simulated=simulated)
    if simulated:
        simulation.fill_with_simulated(study)
    for number in range(0 if simulated else 4):
        take_part(study, f"P{number}")
    job = analyse(study)
    panel.post(study.page_url("follow-up"), {"fit": job.pk})
    follow_up = Study.objects.latest("pk")
    assert follow_up.settings["perception_model"] == json.loads(job.read("model.json"))
    assert (len(follow_up.orders), follow_up.simulated) == (
        6,
        simulated,
    ) and "Balken" in follow_up.instructions
    lifecycle.launch(follow_up, researcher)
    corrected = take_part(follow_up, "NEW").trials.filter(condition="saliency-corrected")
    assert any(trial.shown["corrected"] != trial.shown["scores"] for trial in corrected)
    if simulated:
        panel.post(follow_up.page_url("clone"))
        assert "fitted on simulated" in lifecycle.launch_problems(Study.objects.latest("pk"))[0]
    else:
        assert "verwandten Studie" in Visitor(follow_up, id="P0").arrival.text
