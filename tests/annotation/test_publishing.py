"""What publication.zip may hold, and that it is of one moment."""

import csv
import io
import json
import re
import subprocess
import zlib
from base64 import b64decode, b64encode
from concurrent.futures import ThreadPoolExecutor
from zipfile import ZipFile

import pandas as pd
import pytest
from django.db import connection

from analysis.services import explorations
from analysis.services.reports import analyse_now
from annotation.services import exports, public
from annotation.services.publishing import take_snapshot
from explainee.design import explanations
from explainee.display.figure import stimulus_figure
from explainee.files import Source
from justification.models import DataSet
from justification.services import classifiers
from paradigms.decision.material import use_data_set
from recruiting.services import lifecycle
from studies.markdown import pictures_named_in, to_html
from studies.models import Item, Job
from studies.registry import TEMPLATES, task_of
from studies.services import checks, columns, drafts, pictures
from studies.services.jobs import download_of
from studies.services.study_file import import_study
from tests.recruiting.conftest import prolific, use_market  # noqa: F401
from tests.server.test_api import api  # noqa: F401
from tests.support import needs
from tests.support.items import Rehearsed, draft_of, edit_design, made_up_cases, png, stage_named
from tests.support.platforms.market import sync
from tests.support.studies import Visitor, fill_blanks, new_researcher, new_study

MARKER = "Zq7marker"
TYPED = "A simulated answer."
TIME_OF_DAY = r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d|\d{4},? \d\d:\d\d|D:20\d{10}"


def layers(content):
    """Yield a file, and all that is encoded in it: Base64, a PDF's streams, and the text that those draw."""
    yield content
    for encoded in re.findall(rb'(?:base64,|\.(?:png|jpe?g)": ")([A-Za-z0-9+/=\s]+)', content):
        yield from layers(b64decode(encoded))
    for packed in re.findall(rb"\nstream\r?\n(x.*?)endstream", content, re.DOTALL):
        stream = zlib.decompressobj().decompress(packed)
        yield stream
        yield b"".join(re.findall(rb"\(((?:\\.|[^\\)])*)\)", stream, re.DOTALL)).replace(b"\0", b"")
    if b"<svg" in content:
        yield re.sub(rb"<[^>]*>", b"", content)


def holders(bundle, pattern=MARKER):
    """List the files of a bundle whose name or content has the pattern."""
    found = re.compile(pattern.encode(), re.IGNORECASE).search
    return [
        name for name in bundle.namelist() if any(map(found, [name.encode(), *layers(bundle.read(name))]))
    ]


def bundle_of(job):
    return ZipFile(io.BytesIO(download_of(job, "publication.zip")))


def table(bundle, name):
    return pd.read_csv(bundle.open(name), keep_default_na=False, dtype={"worker_id": str})


def analysed(study, **options):
    quick = {"engine": "builtin"} if "engine" in task_of(study).template.analysis_form.base_fields else {}
    return analyse_now(study, study.owner, quick | options)


def ask_for_free_text(design):
    def typed(name):
        return {"type": "text", "name": name, "column": name, "text": "Why?", "optional": True}

    for stage in design["stages"]:
        if stage["type"] == "trials":
            stage["questions"].append(typed("why"))
            stage["calibration_trials"] = 6
            if not stage["interleaved"]:
                stage["block_questions"].append(typed("why_block"))
            if stage["first_questions"]:
                stage["first_questions"].append(typed("why_first"))
    design["stages"].insert(-1, {"type": "questionnaire", "questions": [typed("why_last")]})
    instructions = next(stage for stage in design["stages"] if stage["type"] == "instructions")
    instructions["text"] += f"\n\n![A chart]({MARKER}%20chart.PNG)"


def plant_markers(study):
    """Put the marker wherever a researcher's material goes that no participant sees."""
    pictures.add(study, [Source(f"{MARKER} chart.PNG", png()), Source(f"{MARKER} spare.png", png("blue"))])
    edit_design(study, ask_for_free_text)
    items = list(study.items.all())
    spare = json.loads(json.dumps(items[0].data))
    for name in {"input", "statement"} & spare.keys():
        spare[name] = MARKER
    if "tokens" in spare:
        spare["tokens"][0] = MARKER
    items.append(Item(name="spare", stage="unused", data=spare, explanations=items[0].explanations))
    for item in items:
        item.name = f"{MARKER}-{item.name}"
        item.covariates = {f"{MARKER}_column": MARKER}
        item.explanations = item.explanations | {MARKER: explanations.Text(text=MARKER)}
    sources = dict.fromkeys(("source", "data_set", "model_source"), f"{MARKER}.xlsx")
    drafts.set_material(study, items, sources | {"sources": {"test": f"{MARKER}.xlsx"}})


def take_part(study, people=5):
    """Let people answer, and then make every comment and every typed answer the marker."""
    for number in range(people):
        participant = Visitor(study, id=f"{MARKER}{number}").begin().answer(comment=MARKER).participant
        for trial in participant.trials.all():
            trial.answer = {name: MARKER if value == TYPED else value for name, value in trial.answer.items()}
            trial.save(update_fields=["answer"])


@pytest.mark.parametrize("template", TEMPLATES)
def test_no_marker_is_in_a_default_bundle_and_its_study_file_still_works(make_study, researcher, template):
    study = make_study(template, items=12, launch=False)
    plant_markers(study)
    lifecycle.launch(study, researcher)
    take_part(study)
    for name in ("ratings.csv", "participants.csv", "comments.csv", "other-answers.csv", "study.json"):
        assert MARKER in "".join(exports.DOWNLOADS[name](study))

    job = analysed(study)
    bundle = bundle_of(job)
    assert holders(bundle) == [] and holders(bundle, TIME_OF_DAY) == []

    copy = import_study(Source("study.json", bundle.read("study.json")), researcher)
    assert checks.design_problems(task_of(copy)) == [] and copy.pictures.get().name == "picture-1.png"
    key = dict(list(csv.reader(io.StringIO(job.read("item-key.csv").decode())))[1:])
    assert list(key) == [item.name for item in copy.items.all()]
    column, own = task_of(study).item_column, pd.read_csv(io.BytesIO(exports.ratings_source(study).data))
    assert list(table(bundle, "data/ratings.csv")[column].map(key)) == list(own[column])
    for name, item in zip(key.values(), task_of(copy).items, strict=True):
        original = next(each for each in task_of(study).items if each.name == name)
        assert task_of(copy).item_text(item) in task_of(study).item_text(original)


@pytest.mark.parametrize("format", ["pdf", "svg"])
def test_the_search_finds_text_in_a_picture_inside_a_page(format):
    page = b'<img src="data:image;base64,%s">' % b64encode(stimulus_figure([("", [MARKER])], format))
    assert any(MARKER.encode() in layer for layer in layers(page))


@pytest.fixture
def school(researcher):
    """A forward simulation on records, whose ids are names and whose true outcomes nobody sees."""
    cases = [
        {
            "id": f"Pupil{number:02} {MARKER}",
            "input": {"Absences": number, "Guardian": f"{MARKER} senior"},
            "prediction": ["high", "low"][number % 2],
            "truth": ["high", "low"][number % 3 == 0],
            "confidence": 0.654321,
            "covariates": {"district": ["North", "South"][number % 4 < 2], "street": MARKER},
            "stage": "learning" if number < 4 else "test",
            "explanations": {
                "chart": {"type": "picture", "file": f"{MARKER}-{number}.png"},
                "reasons": {"text": MARKER, "features": ["Absences", MARKER], "weights": [-0.9, 0.1]},
            },
        }
        for number in range(12)
    ]
    study = draft_of(researcher, "forward-simulation", cases, places=6)
    pictures.add(study, [Source(f"{MARKER}-{number}.png", png((number, 0, 0))) for number in range(12)])

    def show_only_the_strongest_weight(design):
        design["conditions"][2]["display"] |= {"text": False, "top_k": 1}
        stage_named(design, "after")["questions"].append(
            {"type": "text", "name": "why", "column": "why", "text": "Why?"}
        )

    edit_design(study, show_only_the_strongest_weight)
    drafts.set_material(study, list(study.items.all()), {"hidden_fields": ["Guardian"]})
    lifecycle.launch(fill_blanks(study), researcher)
    take_part(study, people=6)
    return study


def test_a_bundle_holds_only_those_parts_of_an_item_that_were_shown_or_analysed(school):
    job = analysed(school)
    bundle = bundle_of(job)
    assert holders(bundle, f"{MARKER}|Guardian|0\\.654321|district") == []
    assert set(table(bundle, "data/ratings.csv").truth) == {""}
    document = json.loads(bundle.read("study.json"))
    assert {item["data"].get("truth") for item in document["items"]} == {None}
    learning = [item for item in document["items"] if item["stage"] == "learning"]
    assert [item["explanations"] for item in document["items"] if item not in learning] == [{}] * 8
    assert [item["explanations"]["reasons"]["weights"] for item in learning] == [[["Absences", -0.9]]] * 4
    for item in learning:
        picture = b64decode(document["pictures"].pop(item["explanations"]["chart"]["file"]))
        number = dict(item["data"]["input"])["Absences"]
        assert picture == bytes(school.pictures.get(name=f"{MARKER}-{number}.png").content)
    assert document["pictures"] == {}
    own_ids = [row[1] for row in csv.reader(io.StringIO(job.read("item-key.csv").decode()))][1:]
    assert own_ids != sorted(own_ids) and len(set(own_ids)) == 12


def test_a_class_that_only_an_unshown_truth_has_is_named_nowhere(researcher):
    cases = made_up_cases(8)
    cases[0]["truth"] = MARKER
    rehearsed = Rehearsed(draft_of(researcher, "preference", cases, places=6))
    assert holders(rehearsed.bundle) == [] and "The classes were “bad” and “good”." in rehearsed.methods


def test_a_decision_study_made_from_a_table_of_pupils_publishes_none_of_their_names(make_study, run_jobs):
    lines = ["Student name,Absences,Has tutor,Grade band"]
    lines += [
        f"Pupil{n} Smith,{n % 9},{['no', 'yes'][n % 2]},{['high', 'low'][n % 9 + n % 4 > 5]}"
        for n in range(80)
    ]
    study = make_study("decision", items=8, launch=False)
    classifiers.start_training(
        study.owner, Source("school.csv", "\n".join(lines).encode()), target="Grade band"
    )
    run_jobs()
    use_data_set(study, DataSet.objects.get(name__contains="school"), "high", 12)
    lifecycle.launch(study, study.owner)
    take_part(study)
    assert "".join(exports.ratings_csv(study)).count(" Smith,") == 5 * 12
    assert holders(bundle_of(analysed(study)), r"Pupil\d|Smith|school") == []


@pytest.mark.parametrize(
    ("name", "markdown"),
    [
        ("Ann (1).png", "![Ann](<Ann (1).png>)"),
        ("Ann(1).png", r'![Ann](Ann\(1\).png "A title")'),
        ("Zoë.png", "![Ann](Zo%c3%ab.png) and ![again]( Zoë.png )"),
        ("Ann.png", "![Ann][chart]\n\n[chart]: Ann.png"),
    ],
)
def test_a_text_shows_the_same_picture_under_its_neutral_name(make_study, name, markdown):
    study = make_study("advice", items=4, launch=False)
    pictures.add(study, [Source(name, png())])
    neutral = public.PublicStudy(study).with_neutral_pictures(markdown)
    assert to_html(neutral, {"picture-1.png": "/shown"}) == to_html(markdown, {name: "/shown"})
    assert set(pictures_named_in(neutral)) == {"picture-1.png"}


@needs.mgcv
def test_the_r_script_repeats_the_report_from_the_public_tables(school, tmp_path):
    bundle = bundle_of(analysed(school))
    bundle.extractall(tmp_path)
    subprocess.run(["Rscript", "analysis.R"], cwd=tmp_path, check=True, capture_output=True)
    again, reported = (pd.read_csv(tmp_path / name) for name in ("r-measures.csv", "measures.csv"))
    both = reported.merge(again, on=["measure", "condition"])
    assert len(both) == len(reported) > 0 and list(both.estimate_x) == pytest.approx(list(both.estimate_y))


def test_free_text_is_published_only_by_a_choice_in_the_panel_or_the_api(school, panel, api, run_jobs):  # noqa: F811
    panel.post(school.page_url("results"), {})
    run_jobs()
    assert set(table(bundle_of(Job.objects.first()), "data/ratings.csv").comment) == {"[withheld]"}
    assert "typed answers are left out" in panel.get(school.page_url("export")).text

    panel.post(school.page_url("results"), {"include_free_text": "on"})
    for body in ({"include_free_text": True}, {"include_free_text": False}):
        assert api.post(f"/api/v1/studies/{school.pk}/fits/", body, format="json").status_code == 202
    run_jobs()
    declined, *chosen = Job.objects.all()[:3]
    assert holders(bundle_of(declined)) == []
    for job in chosen:
        bundle = bundle_of(job)
        assert holders(bundle) == ["data/comments.csv", "data/other-answers.csv", "data/ratings.csv"]
        assert set(table(bundle, "data/ratings.csv").why) == {"", MARKER} and holders(bundle, "Pupil") == []


def explored(study, run_jobs, **options):
    job = explorations.start(study, study.owner, {"engine": "builtin", **options})
    run_jobs()
    job.refresh_from_db()
    assert job.state == "finished", job.error
    return job


def test_an_exploration_publishes_the_columns_that_it_analyses_and_no_others(school, run_jobs):
    bundle = bundle_of(explored(school, run_jobs, outcome="guess_right", covariates=["District", "truth"]))
    ratings = table(bundle, "data/ratings.csv")
    assert set(ratings.district) == {"North", "South"} and set(ratings.truth) == {"high", "low"}
    assert holders(bundle) == []


def test_a_report_that_can_quote_typed_answers_gets_no_bundle_by_default(school, run_jobs, panel):
    for number, participant in enumerate(school.participants.all()):
        for trial in participant.trials.filter(answer__has_key="why"):
            trial.answer["why"] = f"{MARKER} {number % 2}"
            trial.save(update_fields=["answer"])
    job = explored(school, run_jobs, outcome="guess_right", condition="", covariates=["why"])
    assert MARKER.encode() in job.read("report.html") and not job.files.filter(name="publication.zip")
    assert "comes without publication.zip" in panel.get(job.get_absolute_url()).text


def test_people_without_consent_are_only_counted(make_study):
    study = make_study("decision", items=8, places=8)
    take_part(study)
    Visitor(study, id="declines").press("decline"), Visitor(study, id="only looks")
    Visitor(study, id="withdraws").begin().answer(2).press("withdraw")
    unnamed = study.participants.exclude(status="completed").values_list("pseudonym", flat=True)
    bundle = bundle_of(analysed(study))
    assert len(unnamed) == 3 and holders(bundle, "|".join(unnamed)) == []
    assert dict(table(bundle, "participant-flow.csv").values) == {
        **{"opened the link": 8, "left at the consent page": 1},
        **{"declined": 1, "withdrew": 1, "analysed": 5},
    }
    assert len(table(bundle, "data/participants.csv")) == 5
    codebook = table(bundle, "data/codebook.csv").groupby("file").column.apply(list).to_dict()
    tables = [name for name in bundle.namelist() if name.startswith("data/") and "codebook" not in name]
    assert codebook == {name.removeprefix("data/"): list(table(bundle, name).columns) for name in tables}


def test_whoever_returned_their_submission_is_only_counted(prolific, researcher):  # noqa: F811
    study = prolific.launch(researcher, places=3)
    stays, finishes, leaves = (prolific.arrive(study, worker).begin() for worker in ("A1", "A2", "A3"))
    stays.answer(), finishes.answer(), leaves.answer(1)
    prolific.give_up(finishes), prolific.give_up(leaves)
    sync(study)
    snapshot = take_snapshot(study)
    for name in ("ratings.csv", "participants.csv"):
        rows = csv.DictReader(io.StringIO(snapshot.tables[name].decode()))
        assert {row["worker_id"] for row in rows} == {stays.participant.pseudonym}
    assert snapshot.progress.funnel["arrived"] == 3


def test_a_new_column_or_field_of_the_design_is_private_until_it_is_listed(make_study, monkeypatch):
    study = make_study("decision", items=8)
    monkeypatch.setattr(columns, "ABOUT_A_PARTICIPANT", (*columns.ABOUT_A_PARTICIPANT, (MARKER, "New.")))
    design_of = drafts.design_of
    monkeypatch.setattr(drafts, "design_of", lambda study: design_of(study) | {MARKER: 1})
    assert all(
        MARKER in "".join(exports.DOWNLOADS[name](study)) for name in ("participants.csv", "study.json")
    )
    snapshot = take_snapshot(study)
    assert MARKER not in b"".join(snapshot.tables.values()).decode() + "".join(snapshot.public.file_pieces())


def test_every_field_and_column_of_today_has_been_decided_on(make_study):
    assert set(drafts.Design.model_fields) == set(public.DESIGN_FIELDS)
    study = make_study("advice", items=4)
    private = exports.Tables(task_of(study))
    published = public.PublicTables(public.PublicStudy(study), free_text=True)
    withheld = {
        name for each in private.names() for name in private.columns(each).keys() - published.columns(each)
    }
    # The sample items have a covariate, topic, which the report does not analyse.
    assert withheld == {"arrived_at", "finished_at", "topic"}


def test_a_bundle_of_an_earlier_release_stays_stored_but_is_not_offered(make_study, panel):
    study = make_study("decision", items=8)
    take_part(study)
    job = analysed(study)
    assert job.file_url("item-key.csv") in panel.get(study.page_url("export")).text
    # Such a release stored the whole bundle, and no key.
    whole = download_of(job, "publication.zip")
    job.files.filter(name="publication.zip").update(content=whole)
    job.files.get(name="item-key.csv").delete()
    page = panel.get(study.page_url("export")).text
    assert job.file_url("publication.zip") not in page and "earlier release" in page
    assert "Analyse again before you publish" in panel.get(job.get_absolute_url()).text
    assert panel.get(job.file_url("publication.zip")).getvalue() == whole


def finish_someone_after_each_table(study, monkeypatch):
    """Return the names of the tables as they are exported. The finishers have their own connections."""
    exported, write = [], exports.Tables.csv

    def finish():
        try:
            Visitor(study).begin().answer()
        finally:
            connection.close()

    def csv_then_finish(tables, name):
        yield from write(tables, name)
        exported.append(name)
        with ThreadPoolExecutor(1) as pool:
            pool.submit(finish).result()

    monkeypatch.setattr(exports.Tables, "csv", csv_then_finish)
    return exported


@pytest.mark.parametrize("server", ["live", "live_postgres"])
def test_a_snapshot_is_taken_once_while_people_keep_finishing(server, request, monkeypatch):
    request.getfixturevalue(server)
    study = new_study(new_researcher(), items=4, min_median_seconds=0)
    Visitor(study).begin().answer()
    exported = finish_someone_after_each_table(study, monkeypatch)
    snapshot = take_snapshot(study)
    assert exported == ["ratings.csv", "other-answers.csv", "participants.csv", "events.csv"]
    assert study.participants.usable().count() == 5 and snapshot.progress.funnel["arrived"] == 1
    assert [len(set(pd.read_csv(io.BytesIO(snapshot.tables[name])).worker_id)) for name in exported[:3]] == [
        1
    ] * 3
