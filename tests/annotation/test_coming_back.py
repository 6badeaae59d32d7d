"""Participants who are held up, change their mind or come again."""

import pytest

from annotation.services import tokens
from recruiting.services import lifecycle
from studies.services import seats
from tests.support.studies import Visitor


@pytest.mark.parametrize("with_screen", [False, True])
def test_whoever_agrees_during_a_pause_gets_in_after_it(make_study, researcher, with_screen):
    study = make_study(min_window_width=300 if with_screen else 0)
    visitor = Visitor(study)
    lifecycle.pause(study, researcher)
    visitor.press("agree", version=1)
    visitor.press("screen", width=1000)
    assert "not open at the moment" in visitor.page() and "no place left" not in visitor.page()
    lifecycle.resume(study, researcher)
    assert "What you will do" in visitor.page()
    visitor.press("start")
    assert visitor.answer().participant == study.participants.usable().get()


def test_whoever_found_no_place_gets_one_that_frees_up_until_the_study_closes(make_study, researcher):
    study = make_study(places=1)
    first, second, third = (Visitor(study) for _ in range(3))
    for visitor in (first, second, third):
        visitor.press("agree", version=1)
    assert "no place left" in second.page()
    seats.abandon(first.participant)
    assert "What you will do" in second.page()
    seats.abandon(second.participant)
    lifecycle.close(study, researcher)
    assert "has ended" in third.page() and third.participant.status == "turned_away"


def test_withdraw_is_offered_on_the_instructions_page(make_study):
    visitor = Visitor(make_study())
    assert 'href="?withdraw"' not in visitor.page()
    visitor.press("agree", version=1)
    assert "What you will do" in visitor.page() and 'href="?withdraw"' in visitor.page()
    visitor.press("withdraw")
    assert visitor.participant.status == "withdrawn"


def test_declining_by_mistake_has_a_way_back(make_study):
    visitor = Visitor(make_study())
    visitor.press("decline")
    assert 'value="reconsider"' in visitor.page()
    visitor.press("reconsider")
    assert visitor.begin().answer().participant.status == "completed"
    visitor.press("reconsider")
    assert visitor.participant.status == "completed"


def test_only_a_valid_token_of_this_study_is_recognised_and_only_an_unused_visit_removed(make_study, client):
    study, other = make_study(), make_study()
    earlier, working, named, fresh = (
        Visitor(study).begin(),
        Visitor(study).begin(),
        Visitor(study, id="A"),
        Visitor(study),
    )

    def ask(earlier, new):
        body = {"earlier": tokens.token_for(earlier.participant), "new": tokens.token_for(new.participant)}
        return client.post(f"/join/{study.key}/", body)

    assert ask(Visitor(other), fresh).status_code == 404 and study.participants.count() == 4
    for new in (working, named, earlier, fresh):
        assert ask(earlier, new).json() == {"page": earlier.address}
    assert set(study.participants.all()) == {earlier.participant, working.participant, named.participant}


def test_a_cut_off_link_answers_in_every_language(make_study, client):
    study = make_study("factcheck-de")
    for address in (f"/join/{study.key[:-3]}", Visitor(study).address[:-9]):
        page = client.get(address, follow=True).text
        assert (
            '<p lang="de" dir="auto">Dieser Link ist ungültig' in page
            and '<p lang="en" dir="auto">This link is not valid' in page
        )


def test_a_markdown_table_is_a_table(make_study):
    page = Visitor(make_study(consent="| Data | Kept |\n|---|---|\n| Answers | 10 years |")).page()
    assert "<td>10 years</td>" in page and "|" not in page


def test_the_interface_can_speak_another_language_than_the_material(make_study, take_part, panel):
    study = make_study(language="de")
    page = Visitor(study).begin().page()
    assert (
        '<html lang="de">' in page and "Teilnahme widerrufen" in page and 'class="stimulus" lang="en"' in page
    )
    take_part(study)
    ratings = b"".join(panel.get(study.page_url("download"), {"file": "ratings.csv"})).decode()
    assert ratings.count(",en,en-1,") == 6
    assert "Teilnahme widerrufen" not in panel.get(study.page_url("overview")).text
