"""What is published of a person, what erasure reaches, and what a deletion takes along."""

import io
from importlib import import_module
from zipfile import ZipFile, is_zipfile

import pytest
from django.apps import apps

from analysis.services.reports import analyse_now, fit_name
from annotation.services import erasure, exports
from explainee.progress import silent
from recruiting.recruiters.platform import Ground
from recruiting.services import bonuses, review
from server.api.serializers import JobSerializer
from server.backups.writing import write_backup
from studies.models import Job, JobFile
from studies.services import seats
from studies.services.jobs import download_of
from tests.analysis.test_correction_maps import make, maps, score_set  # noqa: F401
from tests.recruiting.conftest import prolific, use_market  # noqa: F401
from tests.support.forms import Tab
from tests.support.items import edit_design
from tests.support.platforms.market import sync
from tests.support.studies import Visitor

MARKER = "Zq7marker"
QUICK = {"engine": "builtin", "include_free_text": True}


def holders(name, content):
    """The files that have the marker, also inside archives and in any letter case."""
    if is_zipfile(io.BytesIO(content)):
        archive = ZipFile(io.BytesIO(content))
        return [
            found for each in archive.namelist() for found in holders(f"{name}/{each}", archive.read(each))
        ]
    return [name] if MARKER.lower().encode() in content.lower() else []


def in_stored_files():
    return [found for file in JobFile.objects.all() for found in holders(file.name, bytes(file.content))]


def in_tables():
    models = [model for model in apps.get_models() if model is not JobFile]
    rows = [(model, row) for model in models for row in model._base_manager.values()]
    cells = [(f"{model.__name__}.{name}", str(cell)) for model, row in rows for name, cell in row.items()]
    return {found for name, cell in cells for found in holders(name, cell.encode())}


def in_exports(panel, study):
    names = (
        "ratings.csv",
        "participants.csv",
        "comments.csv",
        "other-answers.csv",
        "codebook.csv",
        "study.json",
    )
    replies = {name: panel.get(study.page_url("download"), {"file": name}) for name in names}
    replies["payments.csv"] = panel.get(study.page_url("payments-csv"))
    assert {reply.status_code for reply in replies.values()} == {200}
    return [found for name, reply in replies.items() for found in holders(name, reply.getvalue())]


@pytest.fixture
def analysed(make_study, take_part, researcher):
    study = make_study(items=20)
    for number in range(4):
        take_part(study, f"P{number}")
    return study, analyse_now(study, researcher, QUICK)


def with_a_free_answer(design):
    question = {"type": "text", "name": "remarks", "column": "remarks", "text": "Anything else?"}
    design["stages"].insert(-1, {"type": "questionnaire", "questions": [question]})


@pytest.mark.django_db(transaction=True)
def test_erasure_leaves_the_marker_nowhere(prolific, researcher, panel):  # noqa: F811
    study = prolific.draft(researcher, places=5, study={"items": 20}, approval="nobody")
    edit_design(study, with_a_free_answer)
    sync(prolific.confirm(study))
    for number in range(4):
        prolific.complete(study, f"A{number}")
    visitor = prolific.arrive(study, MARKER).begin().answer(20, comment=MARKER)
    visitor.send(20, {"remarks": MARKER})
    prolific.fake.complete(visitor.work, MARKER)
    sync(study)
    person = visitor.participant
    review.reject(study, [person.submission.pk], researcher, Ground.LOW_EFFORT, f"{MARKER}, no effort. " * 9)
    bonuses.propose_by_hand(study, [person], 25, key="sorry", reason=f"Sorry, {MARKER}.", user=researcher)
    bonuses.confirm(study, researcher, bonuses.quote(study).seal)
    sync(study)
    analyse_now(study, researcher, QUICK)
    seats.exclude(person, f"{MARKER} is my neighbour", researcher)
    analyse_now(study, researcher, QUICK)
    assert in_stored_files() and in_tables() >= {
        *("Participant.platform_id", "Participant.exclusion_note", "Trial.comment", "Trial.answer"),
        *("Submission.platform_id", "Submission.code", "Submission.message", "Payment.reason"),
        "AuditEntry.detail",
    }

    panel.post(study.page_url("erase"), {"identifier": MARKER})
    sync(study, times=2)
    assert (in_tables(), in_stored_files(), in_exports(panel, study)) == (set(), [], [])
    analyse_now(study, researcher, QUICK)
    write_backup(backup := io.BytesIO(), silent)
    assert (in_stored_files(), holders("backup", backup.getvalue())) == ([], [])


@pytest.mark.parametrize("meanwhile", ["nothing", "they withdraw", "the decisions on them are undone"])
def test_a_note_for_two_people_goes_with_the_erasure_of_the_one_it_names(prolific, researcher, meanwhile):  # noqa: F811
    study = prolific.launch(researcher, places=3, approval="nobody")
    visitors = [prolific.complete(study, worker) for worker in ("A1", "A2", "A3")]
    sync(study)
    named, other, third = (visitor.participant for visitor in visitors)
    for person in (named, other):
        seats.exclude(person, f"Copied: {MARKER} and a friend", researcher)
    seats.exclude(third, "Sat beside A12", researcher)
    ids = [named.submission.pk, other.submission.pk]
    review.reject(study, ids, researcher, Ground.LOW_EFFORT, f"You and {MARKER} copied. " * 9)
    sync(study)
    reason = f"Sorry, {MARKER} and friend."
    lines = bonuses.propose_by_hand(study, [named, other], 25, key="sorry", reason=reason, user=researcher)
    bonuses.propose_by_hand(study, [third], 25, key="tip", reason=f"Told us a1 is {MARKER}.", user=researcher)
    if meanwhile == "they withdraw":
        visitors[0].press("withdraw")
    elif meanwhile != "nothing":
        review.approve(study, ids[:1], researcher)
        sync(study)
        assert seats.reinstate(named, researcher)
    bonuses.remove(study, [lines[0].pk], researcher)

    erasure.erase(study, "A1", researcher)
    assert in_tables() == set()
    assert list(study.participants.values_list("exclusion_reason", "exclusion_note"))[1:] == [
        (seats.BY_RESEARCHER, ""),
        (seats.BY_RESEARCHER, "Sat beside A12"),
    ]


def test_an_exclusion_is_published_by_category_and_outdates_the_analysis(analysed, panel, researcher):
    study, earlier = analysed
    pages = [study.page_url("results"), study.page_url("export"), earlier.get_absolute_url()]
    assert not any("out of date" in panel.get(page).text for page in pages)
    person = study.participants.first()
    exclusion = {"exclude": "", "participant": person.pseudonym, "category": "not eligible", "reason": MARKER}
    panel.post(study.page_url("participants"), exclusion)
    assert all("out of date" in panel.get(page).text for page in pages)
    told = JobSerializer(Job.objects.get(pk=earlier.pk)).data
    assert (told["out_of_date"], told["answers_erased"]) == (True, False)
    assert fit_name(Job.objects.get(pk=earlier.pk)).endswith("(out of date)")
    assert "(out of date)" in panel.get("/admin/analysis/correctedset/add/").text

    bundle = ZipFile(io.BytesIO(download_of(analyse_now(study, researcher, QUICK), "publication.zip")))
    assert b"excluded (not eligible),1" in bundle.read("participant-flow.csv")
    assert (in_stored_files(), in_exports(panel, study)) == ([], [])

    seats.reinstate(person, researcher)
    assert not Job.objects.get(pk=earlier.pk).is_out_of_date
    assert "Stored files" in Tab(panel, f"/admin/studies/job/{earlier.pk}/delete/", "form").text
    panel.post(f"/admin/studies/job/{earlier.pk}/delete/", {"post": "yes"})
    assert not JobFile.objects.filter(job=earlier.pk).exists()


def test_the_export_says_that_a_finisher_withdrew(make_study):
    study = make_study()
    Visitor(study, id="P1").begin().answer().press("withdraw")
    assert ",withdrew," in "".join(exports.participants_csv(study))


def test_a_deletion_lists_what_goes_with_it(maps, panel):  # noqa: F811
    def counts():
        tables = [model for model in apps.get_models() if not model._meta.proxy]
        return {str(model._meta.verbose_name_plural): model._base_manager.count() for model in tables}

    address = f"/admin/studies/corpus/{maps.score_set.corpus_id}/delete/"
    page, before = Tab(panel, address, "form").text.lower(), counts()
    panel.post(address, {"post": "yes"})
    gone = {name: before[name] - count for name, count in counts().items() if count < before[name]}
    assert len(gone) >= 5
    assert [name for name, count in gone.items() if f"{name.lower()}: {count}" not in page] == []


def test_the_upgrade_makes_earlier_reasons_private_and_outdates_what_holds_them(analysed):
    study, fit = analysed
    upgrade = import_module("studies.migrations.0007_private_notes")
    Job.objects.update(sample="")
    upgrade.note_samples(apps, None)
    assert Job.objects.get(pk=fit.pk).sample == study.participants.sample_digest()

    study.participants.filter(platform_id="P0").update(exclusion_reason=f"{MARKER} is my neighbour")
    study.participants.filter(platform_id="P1").update(exclusion_reason="failed traps, too fast")
    upgrade.make_reasons_private(apps, None)
    upgrade.note_samples(apps, None)
    assert list(study.participants.order_by("pk").values_list("exclusion_reason", "exclusion_note")[:3]) == [
        ("excluded by the researcher", f"{MARKER} is my neighbour"),
        ("failed traps, too fast", ""),
        ("", ""),
    ]
    assert Job.objects.get(pk=fit.pk).is_out_of_date
