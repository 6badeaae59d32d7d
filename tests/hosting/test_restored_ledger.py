"""A restore forgets the payments made since its backup. The platform does not, and nobody is paid twice."""

from io import BytesIO

import pytest

from explainee.progress import silent
from recruiting.services import ledger, settling
from server.backups.restoring import restore_backup
from server.backups.writing import write_backup
from studies.models import Recruitment, Study
from tests.recruiting.conftest import market, mturk, prolific, use_market  # noqa: F401
from tests.support.platforms.market import REWARD, give_bonus, states, sync
from tests.support.studies import new_study, participate

pytestmark = pytest.mark.django_db(transaction=True)


def backup():
    write_backup(file := BytesIO(), silent)
    return file


def restore(file):
    return restore_backup(file, "backup.zip", replace=True, progress=silent)[1]


def test_what_was_due_at_the_backup_is_not_paid_again(market, researcher):  # noqa: F811
    study = market.launch(researcher, places=2)
    give_bonus(study, market.complete(study, "A1").participant)
    file = backup()
    sync(study, times=2)
    market.complete(study, "A2")
    sync(study)
    paid = {worker: list(market.paid(worker)) for worker in ("A1", "A2")}
    assert paid == {"A1": [("reward", REWARD), ("bonus", 25)], "A2": [("reward", REWARD)]}

    paused, held = restore(file)
    sync(study := Study.objects.get(), times=2)
    assert {worker: market.paid(worker) for worker in paid} == paid
    # The second participant's ratings are lost, and their place is not bought again unasked.
    assert (study.state, market.places()) == (Study.State.PAUSED, 2)
    assert sorted(states(study)) == [("bonus", "failed"), ("reward", "paid"), ("reward", "paid")]
    assert "is paused" in paused and "held under Pay (1)" in held


def test_a_held_bonus_that_was_never_paid_can_be_sent(market, researcher):  # noqa: F811
    study = market.launch(researcher, places=1)
    give_bonus(study, market.complete(study, "A1").participant)
    restore(backup())
    bonus = study.payments.get(kind="bonus")
    assert settling.settle(study, {bonus.pk: bonus.attempts}, "send", researcher).done == 1
    sync(study, times=2)
    assert market.paid("A1") == [("reward", REWARD), ("bonus", 25)]


def test_a_bonus_that_the_backup_never_knew_is_not_paid_again(market, researcher):  # noqa: F811
    study = market.launch(researcher, places=1)
    participant = market.complete(study, "A1").participant
    sync(study)
    file = backup()
    give_bonus(study, participant)
    sync(study, times=2)
    restore(file)
    give_bonus(study, participant)
    sync(study, times=2)
    assert market.paid("A1") == [("reward", REWARD), ("bonus", 25)]
    assert states(study) == [("reward", "paid"), ("bonus", "failed")]


def test_a_reward_that_is_paid_by_hand_is_held_too(researcher):
    study = new_study(researcher)
    Recruitment.objects.update_or_create(study=study, defaults={"reward": REWARD, "approval": "finished"})
    participate(study, "student-1")
    ledger.approve_by_rule(Study.objects.get())
    restore(backup())
    assert (Study.objects.get().state, states(study)) == (Study.State.OPEN, [("reward", "failed")])
    assert "may have been paid since the backup" in study.payments.get().note
