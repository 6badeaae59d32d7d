"""A full round of each template's seats at a fixed seed, taken by scripted and by simulated participants."""

from django.db import connection
from rest_framework.authtoken.models import Token
from rest_framework.test import APIClient

from annotation.services.simulation import fill_with_simulated
from tests.release import pages
from tests.release.installation import trials_of
from tests.release.records import table
from tests.support.studies import Visitor

SEED, ITEMS = 2022, 12
# At least two seats for each order of the conditions.
SEATS = {"sentiment-en": 3, "factcheck-de": 3, "three-displays": 12, "decision": 8}
TIMES_OF_DAY = ("arrived_at", "finished_at", "minutes")


def scripted_round(make_study, template):
    """The first to arrive is too fast and is excluded, so that their seat is taken a second time."""
    study = make_study(template, items=ITEMS, seed=SEED, places=SEATS[template], simulated=True)
    screens = [_answer_all(Visitor(study).begin(), number) for number in range(SEATS[template] + 1)]
    return {"screens": screens} | _stored(study)


def simulated_round(make_study, template):
    study = make_study(template, items=ITEMS, seed=SEED, places=SEATS[template], simulated=True)
    fill_with_simulated(study, careless=1)
    return _stored(study)


def _answer_all(visitor, number):
    screens = []
    waiting = visitor.client.get(visitor.api).json()
    while (position := waiting["position"]) is not None:
        screens.append(trial := pages.read_trial(waiting["html"]))
        answer = pages.scripted_answer(trial, number + position)
        time_ms = 3000 + 10 * position if number else 200
        comment = f"Trial {position}, of participant {number}." if position % 5 == 0 else ""
        reply = visitor.send(position, answer, time_ms=time_ms, comment=comment)
        assert reply.status_code == 200, reply.content
        waiting = reply.json()
    return screens


def _stored(study):
    with connection.cursor() as cursor:
        cursor.execute(
            "SELECT pseudonym FROM studies_participant WHERE study_id = %s ORDER BY id", [study.pk]
        )
        pseudonyms = [pseudonym for (pseudonym,) in cursor.fetchall()]
        trials = [trials_of(cursor, pseudonym) for pseudonym in pseudonyms]
    exports = {name: _export(study, name, pseudonyms) for name in ("ratings", "comments", "participants")}
    return {"trials": trials, "exports": exports}


def _export(study, name, pseudonyms):
    """With people numbered in the order of their arrival, and without the times of day."""
    api = APIClient()
    token, _ = Token.objects.get_or_create(user=study.owner)
    api.credentials(HTTP_AUTHORIZATION=f"Token {token.key}")
    text = api.get(f"/api/v1/studies/{study.pk}/exports/{name}.csv").getvalue().decode()
    for number, pseudonym in enumerate(pseudonyms):
        text = text.replace(pseudonym, f"participant-{number}")
    header, *rows = table(text)
    for row in rows:
        for index, column in enumerate(header):
            if column in TIMES_OF_DAY:
                row[index] = ""
    return [header, *rows]
