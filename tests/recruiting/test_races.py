"""Double clicks and redelivered jobs, at the same moment, on PostgreSQL."""

import pytest

from recruiting.recruiters.platform import Ground
from recruiting.recruiters.routes import connect
from recruiting.services import paying, review
from studies.models import Payment
from tests.support.platforms.market import REWARD, give_bonus, states, sync
from tests.support.races import at_once

pytestmark = pytest.mark.django_db(transaction=True)


def test_simultaneous_clicks_and_jobs_pay_once(prolific, researcher):
    study = prolific.launch(researcher, approval="nobody")
    participant = prolific.complete(study, "A1").participant
    sync(study)
    ids = [study.submissions.get().pk]
    outcomes = at_once(*[lambda: review.approve(study, ids, researcher)] * 3)
    give_bonus(study, participant)
    at_once(*[lambda: sync(study)] * 3)

    assert sum(outcome.done for outcome in outcomes) == 1
    assert prolific.fake.paid == {"A1": [("reward", REWARD), ("bonus", 25)]}


def test_workers_that_have_all_read_the_same_due_bonus_send_it_once(prolific, researcher):
    """As when a stalled worker wakes after another has taken over its turn."""
    study = prolific.launch(researcher)
    visitor = prolific.complete(study, "A1")
    sync(study)
    give_bonus(study, visitor.participant)
    copies = [Payment.objects.get(kind="bonus") for _ in range(4)]
    with connect(study) as platform:
        work = platform.payroll.work(visitor.work)
        at_once(*[lambda copy=copy: paying.advance(copy, work, platform.payroll) for copy in copies])

    assert (prolific.fake.calls["pay_bonuses"], states(study)[1]) == (1, ("bonus", "paid"))


def test_an_approval_and_a_rejection_at_once_leave_the_ledger_true(mturk, researcher):
    study = mturk.launch(researcher, approval="nobody")
    mturk.complete(study, "A1")
    sync(study)
    ids = [study.submissions.get().pk]
    at_once(
        lambda: review.approve(study, ids, researcher),
        lambda: review.reject(study, ids, researcher, Ground.LOW_EFFORT, "No effort."),
        lambda: sync(study),
    )
    sync(study, times=2)

    outcome = (
        study.submissions.get().status,
        len(mturk.paid("A1")),
        study.payments.filter(state="paid").count(),
    )
    assert outcome in [("approved", 1, 1), ("rejected", 0, 0)]
