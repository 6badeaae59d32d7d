"""Every button of the admin panel acts once."""

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from studies.models import Job, Study
from tests.support.forms import Tab
from tests.support.races import at_once
from tests.support.studies import logged_in

ANY_FORM = "#content form[method=post]"


@pytest.mark.django_db(transaction=True)
def test_a_double_click_on_create_makes_one_study_and_leads_to_it(researcher):
    tab = Tab(logged_in(researcher), "/admin/studies/study/add/", ANY_FORM)
    clients = [logged_in(researcher) for _ in range(3)]
    values = tab.values | {"template": "advice"}
    replies = at_once(*(lambda client=client: client.post(tab.address, values) for client in clients))
    assert {reply["Location"] for reply in replies} == {Study.objects.get().page_url("material")}


@pytest.mark.parametrize(
    ("opened", "sent_to", "made"),
    [("overview", "clone", Study), ("rehearse", "rehearse", Study), ("results", "results", Job)],
)
def test_a_repeat_does_nothing_but_a_new_page_acts_again(make_study, take_part, panel, opened, sent_to, made):
    study = make_study()
    take_part(study)
    before = made.objects.count()
    for loaded in (1, 2):
        values = Tab(
            panel, study.page_url(opened), f"{ANY_FORM}:not(:has([name=cancel])).card, .heading form"
        ).values
        values |= {
            "participants": 2,
            "dropout": 0,
            "model": "main",
            "max_word_length": 0,
            "max_seconds": 0,
            "seed": 0,
        }
        first, second = (panel.post(study.page_url(sent_to), values) for _ in range(2))
        assert first["Location"] == second["Location"] and made.objects.count() == before + loaded


def test_an_upload_that_is_sent_twice_is_read_once_and_another_file_is_read_too(panel):
    tab = Tab(panel, "/admin/studies/corpus/add/", ANY_FORM)
    for name in ("a.txt", "a.txt", "b.txt"):
        panel.post(tab.address, tab.values | {"file": SimpleUploadedFile(name, b"Good food.")})
    assert sorted(Job.objects.values_list("title", flat=True)) == ["Read a.txt", "Read b.txt"]


def test_a_refused_form_shows_its_errors_each_time(panel):
    tab = Tab(panel, "/admin/studies/study/add/", ANY_FORM)
    for _ in range(2):
        assert "Select a valid choice" in panel.post(tab.address, tab.values | {"template": "poetry"}).text
