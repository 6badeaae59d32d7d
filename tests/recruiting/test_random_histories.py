"""Random histories of faults and clicks, after which the platform's money is compared with the ledger.

MONEY_HISTORIES=50 runs more of them than CI does.
"""

import os
import random
from collections import Counter
from contextlib import suppress

import pytest

from annotation.services import erasure
from explainee.errors import InputError
from paradigms.decision import returns
from recruiting.services import bonuses, lifecycle, reconciling, review, settling
from studies.models import Payment
from tests.support.items import edit_design
from tests.support.platforms.market import REWARD, let_time_pass, sync

SEEDS = range(int(os.environ.get("MONEY_HISTORIES", "2")))
STEPS, PEOPLE, AMOUNT = 70, 3, 25


class History:
    def __init__(self, market, study, seed):
        self.market, self.fake, self.study, self.researcher = market, market.fake, study, study.owner
        self.random = random.Random(seed)
        self.visitors = {}
        self.old_clicks = []
        self.excused = Counter()
        """Payments beyond the ledger's that are not Explainee's doing, by worker. None is for anyone."""

    def run(self):
        weights = {
            self.take_part: 3,
            self.synchronise: 8,
            self.spoil_a_payment: 4,
            self.have_an_outage: 1,
            self.deliver_late_calls: 1,
            self.wait: 2,
            self.leave: 1,
            self.give_a_bonus: 4,
            self.settle: 6,
            self.click_on_an_old_page: 1,
            self.act_on_the_platform: 1,
            self.accept_differences: 1,
            self.approve: 1,
        }
        self.take_part()
        for number, step in enumerate(self.random.choices(list(weights), list(weights.values()), k=STEPS)):
            if number == STEPS * 2 // 3:
                self.close()
            print(step.__name__, list(self.study.payments.values_list("pk", "state")))
            step()
            self.assert_nobody_is_paid_twice()

    def someone(self):
        return self.random.choice(sorted(self.visitors.items()))

    def take_part(self):
        if len(self.visitors) == PEOPLE or self.study.state != "open":
            return
        worker = f"A{len(self.visitors)}"
        visitor = (
            self.market.arrive(self.study, worker).begin().answer(time_ms=self.random.choice([100, 3000]))
        )
        self.visitors[worker] = visitor
        if self.market.route == "prolific" and self.random.random() < 0.3:
            self.fake.release(visitor.work, "TIMED-OUT")
        else:
            self.market.leave(visitor)

    def synchronise(self):
        sync(self.study)

    def spoil_a_payment(self):
        operation = self.random.choice([self.market.approval, self.market.bonus, self.market.bonus])
        when = self.random.choice(["before", "after", "late", "twice"])
        self.fake.inject(operation, self.random.choice(["5xx", "disconnect"]), when)
        self.excused[None] += (operation, when) == ("pay_bonuses", "twice")

    def have_an_outage(self):
        self.fake.inject(self.random.choice(sorted(self.fake.calls)), "5xx", times=6)

    def deliver_late_calls(self):
        self.fake.catch_up()

    def wait(self):
        if self.random.random() < 0.7:
            self.fake.catch_up()
        let_time_pass(self.study, hours=self.random.choice([3, 30]))

    def leave(self):
        worker, visitor = self.someone()
        if self.random.random() < 0.5:
            visitor.press("withdraw")
        else:
            with suppress(InputError):
                erasure.erase(self.study, worker, self.researcher)

    def give_a_bonus(self):
        people, key = [self.someone()[1].participant], str(self.random.randrange(4))
        bonuses.propose_by_hand(self.study, people, AMOUNT, key=key, reason="Thanks.", user=self.researcher)
        if self.study.state == "closed" and self.study.kind == "decision":
            returns.propose_top_bonuses(self.study, 2, AMOUNT, self.researcher)
        with suppress(InputError):
            bonuses.confirm(self.study, self.researcher, bonuses.quote(self.study).seal)

    def close(self):
        lifecycle.close(self.study, self.researcher)
        self.study.refresh_from_db()
        self.give_a_bonus()

    def settle(self):
        lines = self.study.payments.order_by("pk")
        offered = [
            (line, line.attempts, remedy) for line in lines for remedy in settling.remedies(line, True)
        ]
        if offered:
            self.old_clicks.append(self.random.choice(offered))
            self.click(*self.old_clicks[-1])

    def click_on_an_old_page(self):
        if self.old_clicks:
            self.click(*self.random.choice(self.old_clicks))

    def click(self, line, attempts, remedy):
        done = settling.settle(self.study, {line.pk: attempts}, remedy, self.researcher).done
        # The warning excuses only what nobody could know: a call that is still under way after the wait.
        if done and remedy in settling.WARNINGS and self.fake.has_late_calls():
            self.excused[self.worker_of(line)] += 1

    def act_on_the_platform(self):
        worker, visitor = self.someone()
        if self.random.random() < 0.5:
            self.market.give_bonus_there(visitor, AMOUNT)
            self.excused[worker] += 1
        elif ("reward", REWARD) not in self.market.paid(worker):
            self.market.approve_there(visitor)
            self.excused[worker] += visitor.participant.payments.filter(
                purpose="reward", kind="bonus"
            ).count()

    def accept_differences(self):
        keys = [each.key for each in reconciling.differences(self.study)]
        reconciling.accept(self.study, keys, self.researcher)

    def approve(self):
        review.approve(self.study, [each.pk for each in review.undecided(self.study)], self.researcher)

    def worker_of(self, line):
        return next(name for name, each in self.visitors.items() if each.participant == line.participant)

    def assert_nobody_is_paid_twice(self):
        beyond = 0
        for worker, visitor in self.visitors.items():
            lines = visitor.participant.payments.filter(kind="bonus").exclude(state="proposed")
            granted = Counter(lines.filter(purpose__startswith="bonus: ").values_list("amount", flat=True))
            surplus = Counter(amount for _, amount in self.market.paid(worker)) - granted - Counter([REWARD])
            beyond += max(0, surplus.total() - self.excused[worker])
        assert beyond <= self.excused[None]

    def calm_down(self):
        self.fake.recover()
        for _ in range(2):
            self.fake.catch_up()
            let_time_pass(self.study, hours=3)
            sync(self.study, times=2)

    def disagreeing(self):
        """A line that was paid by hand may stand for money on the platform, or for cash."""
        people = set()
        for worker, visitor in self.visitors.items():
            paid = visitor.participant.payments.filter(state="paid")
            at_least = Counter(paid.filter(paid_by_hand=False).values_list("kind", "amount"))
            at_most = Counter(paid.values_list("kind", "amount"))
            if not at_least <= Counter(self.market.paid(worker)) <= at_most:
                people.add(visitor.participant)
        return people


def without_check(design):
    design["stages"] = [stage for stage in design["stages"] if stage["type"] != "check"]


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize(("template", "each_right"), [("decision", 0), ("advice", AMOUNT)])
def test_ledger_and_platform_agree_or_the_difference_is_flagged(
    market, researcher, template, each_right, seed
):
    study = market.draft(
        researcher, places=PEOPLE, study={"template": template, "items": 4}, right_answer_bonus=each_right
    )
    edit_design(study, without_check)
    assert sync(market.confirm(study)) == []
    history = History(market, study, f"{template} {seed}")
    history.run()

    history.calm_down()
    history.assert_nobody_is_paid_twice()
    flagged = {each.submission.participant for each in reconciling.differences(study)}
    flagged |= {line.participant for line in study.payments.filter(state="unknown")}
    assert history.disagreeing() <= flagged

    # Every state has a way out.
    for _ in range(3):
        history.accept_differences()
        for line in study.payments.filter(state__in=Payment.OWED):
            history.click(line, line.attempts, "cancel")
        history.calm_down()
    assert (history.disagreeing(), reconciling.differences(study)) == (set(), [])
    assert not study.payments.filter(state__in=Payment.OWED).exists()
