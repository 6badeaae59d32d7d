"""Random histories of faults and clicks, in which the platform's money is compared with what was promised.

The oracle is `Person`, which notes only what participants and the researcher did, and the fake platform.
MONEY_HISTORIES=50 runs more of them than CI does.
"""

import os
import random
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, field

import pytest

from annotation.services import erasure
from explainee.errors import InputError
from paradigms.decision import returns
from recruiting.recruiters.platform import Ground
from recruiting.services import bonuses, lifecycle, reconciling, review, settling
from recruiting.services.payment_export import payment_csv
from studies.models import Payment
from tests.support.items import edit_design
from tests.support.platforms.market import REWARD, fail_check, let_time_pass, sync
from tests.support.studies import Visitor

SEEDS = range(int(os.environ.get("MONEY_HISTORIES", "2")))
STEPS, PLACES, MOST_PEOPLE = 80, 3, 6
# They all differ, so that an amount on the platform tells what it is for. There are four cases to get right.
BY_HAND, RANKING, SCREEN_OUT, EACH_RIGHT = 25, 40, 30, 7


@dataclass
class Person:
    worker: str
    visitor: Visitor
    has_finished: bool = False
    is_careful: bool = False
    promised: int = 0
    """For their right answers, or for being screened out."""
    is_approved: bool = False
    """By the rule or by a click, with no decision against them since."""
    was_turned_down: bool = False
    compensations: int = 0
    """Bonuses that were entered for them without accepted work to depend on."""
    confirmed: Counter = field(default_factory=Counter)
    """The amounts that the researcher saw for them when pressing Pay."""
    settled_by_hand: set = field(default_factory=set)
    """The amounts of their lines that the researcher cancelled or marked as paid."""
    has_left: bool = False
    is_erased: bool = False


class History:
    def __init__(self, market, study, seed):
        self.market, self.fake, self.study, self.researcher = market, market.fake, study, study.owner
        self.is_prolific = market.route == "prolific"
        self.random = random.Random(seed)
        self.people = []
        self.old_clicks = []
        self.excused = Counter()
        """Payments beyond the ledger's that are not Explainee's doing, by worker. None is for anyone."""
        self.reversals = 0

    def run(self):
        weights = {
            self.take_part: 7,
            self.synchronise: 12,
            self.spoil_a_payment: 4,
            self.have_an_outage: 1,
            self.deliver_late_calls: 1,
            self.wait: 2,
            self.withdraw: 1,
            self.erase: 2,
            self.open_the_link_again: 1,
            self.return_the_submission: 2,
            self.enter_a_bonus: 4,
            self.confirm: 5,
            self.discard: 2,
            self.settle: 6,
            self.click_on_an_old_page: 1,
            self.act_on_the_platform: 1,
            self.accept_differences: 1,
            self.approve: 2,
            self.turn_down: 4,
        }
        self.take_part()
        for number, step in enumerate(self.random.choices(list(weights), list(weights.values()), k=STEPS)):
            if number == STEPS * 3 // 4:
                self.close()
            print(step.__name__, list(self.study.payments.values_list("participant", "amount", "state")))
            step()
            self.assert_nobody_gets_what_they_are_not_owed()

    def someone(self):
        return self.random.choice(self.people)

    def status_of(self, person):
        """As the platform has it."""
        if self.is_prolific:
            return self.fake.submissions[person.visitor.work]["status"].lower()
        status = self.fake.assignments[person.visitor.work]["AssignmentStatus"].lower()
        return "awaiting review" if status == "submitted" else status

    def received(self, person):
        return Counter(amount for _, amount in self.market.paid(person.worker))

    def take_part(self):
        if len(self.people) == MOST_PEOPLE or self.study.state != "open":
            return
        if not self.market.is_on_offer(self.study):
            return
        worker = f"AWORKER{len(self.people)}"
        person = Person(worker, self.market.arrive(self.study, worker).begin())
        self.people.append(person)
        if self.study.recruitment.screen_out_reward and self.random.random() < 0.25:
            fail_check(person.visitor)
            person.promised = SCREEN_OUT
            if self.random.random() < 0.5:
                person.visitor.press("withdraw")
        else:
            self.finish(person)
        if self.is_prolific and self.random.random() < 0.25:
            self.fake.release(person.visitor.work, self.random.choice(["TIMED-OUT", "RETURNED"]))
        else:
            self.market.leave(person.visitor)

    def finish(self, person):
        person.has_finished = True
        person.is_careful = self.random.random() < 0.6
        person.is_approved = person.is_careful and self.study.recruitment.approval != "nobody"
        if self.study.recruitment.screen_out_reward:
            person.visitor.send(0, {"check_model": "sometimes"})
            person.visitor.press("start", page=1)
        person.visitor.answer(time_ms=3000 if person.is_careful else 100)
        if self.study.recruitment.right_answer_bonus:
            tasks = person.visitor.participant.trials.filter(role="task", answer__has_key="final_answer")
            right = sum(trial.answer["final_answer"] == trial.item.data["truth"] for trial in tasks)
            person.promised = right * EACH_RIGHT

    def synchronise(self):
        is_undisturbed = not self.fake.has_faults()
        sync(self.study)
        if is_undisturbed:
            self.assert_seats_and_places_follow()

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

    def withdraw(self):
        person = self.someone()
        person.visitor.press("withdraw")
        person.has_left = True

    def erase(self):
        person = self.someone()
        with suppress(InputError):
            erasure.erase(self.study, person.worker, self.researcher)
            person.has_left = person.is_erased = True
            # Its message is erased too, so a decision that was not yet sent comes back for review.
            person.is_approved |= person.is_careful and self.study.recruitment.approval != "nobody"
            assert not person.visitor.participant.payments.filter(state="proposed").exists()

    def open_the_link_again(self):
        person = self.someone()
        assert self.market.visit(self.study, person.visitor.work).participant == person.visitor.participant

    def return_the_submission(self):
        waiting = [person for person in self.people if self.status_of(person) == "awaiting review"]
        if self.is_prolific and waiting:
            self.market.give_up(self.random.choice(waiting).visitor)

    def enter_a_bonus(self):
        person, key = self.someone(), str(self.random.randrange(4))
        people = [person.visitor.participant]
        bonuses.propose_by_hand(self.study, people, BY_HAND, key=key, reason="Thanks.", user=self.researcher)
        is_lost = person.was_turned_down or self.status_of(person) in ("rejected", "returned")
        person.compensations += is_lost or not person.has_finished
        if self.study.state == "closed" and self.study.kind == "decision":
            returns.propose_top_bonuses(self.study, 2, RANKING, self.researcher)

    def confirm(self):
        shown = bonuses.quote(self.study)
        with suppress(InputError):
            bonuses.confirm(self.study, self.researcher, shown.seal)
            for line in shown.payments:
                self.person_of(line).confirmed[line.amount] += 1

    def discard(self):
        before = bonuses.quote(self.study).payments
        bonuses.discard(self.study, self.researcher)
        promised = [line for line in before if line.amount not in (BY_HAND, RANKING)]
        assert bonuses.quote(self.study).payments == promised

    def close(self):
        lifecycle.close(self.study, self.researcher)
        self.study.refresh_from_db()
        self.enter_a_bonus()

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
        if not settling.settle(self.study, {line.pk: attempts}, remedy, self.researcher).done:
            return
        person = self.person_of(line)
        if remedy in ("paid", "cancel"):
            person.settled_by_hand.add(line.amount)
        if line.amount == REWARD:
            person.was_turned_down |= remedy == "cancel"
            person.is_approved |= remedy != "cancel"
            self.reversals += remedy != "cancel"
        # The warning excuses only what nobody could know: a call that is still under way after the wait.
        if remedy in settling.WARNINGS and self.fake.has_late_calls():
            self.excused[person.worker] += 1

    def act_on_the_platform(self):
        person = self.someone()
        if self.random.random() < 0.5:
            self.market.give_bonus_there(person.visitor, BY_HAND)
            self.excused[person.worker] += 1
        elif self.status_of(person) in ("awaiting review", "timed-out") and person.has_finished:
            self.market.approve_there(person.visitor)
            person.is_approved = True
            self.reversals += person.was_turned_down
            lines = person.visitor.participant.payments
            self.excused[person.worker] += lines.filter(purpose="reward", kind="bonus").count()

    def accept_differences(self):
        keys = [each.key for each in reconciling.differences(self.study)]
        reconciling.accept(self.study, keys, self.researcher)

    def submissions_of(self, person):
        return list(
            self.study.submissions.filter(participant=person.visitor.participant).values_list("pk", flat=True)
        )

    def approve(self, person=None):
        person = person or self.someone()
        if review.approve(self.study, self.submissions_of(person), self.researcher).done:
            person.is_approved = True
            self.reversals += person.was_turned_down

    def turn_down(self):
        unpaid = [person for person in self.people if self.status_of(person) == "awaiting review"]
        person = self.random.choice(unpaid or self.people)
        ids, message = self.submissions_of(person), "No effort. " * 10
        if self.is_prolific and self.random.random() < 0.4:
            outcome = review.request_return(self.study, ids, self.researcher, message)
        else:
            outcome = review.reject(self.study, ids, self.researcher, Ground.LOW_EFFORT, message)
        if outcome.done:
            person.was_turned_down = True
            person.is_approved &= self.fake.has_late_calls() or bool(self.received(person)[REWARD])

    def person_of(self, line):
        return next(each for each in self.people if each.visitor.participant.pk == line.participant_id)

    def assert_nobody_gets_what_they_are_not_owed(self):
        beyond = 0
        for person in self.people:
            received, owed = self.received(person), Counter()
            owed[REWARD] = int(person.is_approved)
            is_accepted = received[REWARD] or REWARD in person.settled_by_hand
            if is_accepted or not person.has_finished:
                owed[person.promised] = 1
            if is_accepted:
                owed[RANKING] = person.confirmed[RANKING]
            owed[BY_HAND] = person.confirmed[BY_HAND]
            if not is_accepted:
                owed[BY_HAND] = min(owed[BY_HAND], person.compensations)
            surplus = received - owed
            # A call that was doubled can repeat a payment, but it cannot make up a new kind.
            assert all(owed[amount] or amount == BY_HAND for amount in surplus), (person, received)
            beyond += max(0, surplus.total() - self.excused[person.worker])
        assert beyond <= self.excused[None]

    def assert_seats_and_places_follow(self):
        usable = set(self.study.participants.usable())
        seated = {seat.participant for seat in self.study.seats.exclude(participant=None)}
        assert seated <= usable
        for person in self.people:
            participant, status = person.visitor.participant, self.status_of(person)
            is_rejected = status == "rejected" and REWARD not in person.settled_by_hand
            if person.has_left or not person.is_careful or is_rejected or status == "returned":
                assert participant not in usable, person
            elif status == "approved":
                assert participant in usable or participant.exclusion_reason.startswith("surplus"), person
        # MTurk can neither take back a place that replaced rejected work, nor hold it back.
        allowance = 0 if self.is_prolific else self.reversals
        assert self.market.on_offer(self.study) <= PLACES - len(seated) + allowance
        export = "".join(payment_csv(self.study))
        assert [person.worker for person in self.people if person.is_erased and person.worker in export] == []

    def pay_everyone(self):
        """Do what the pages ask of a researcher who wants to be done."""
        for _ in range(3):
            for submission in review.undecided(self.study):
                self.approve(self.person_of(submission))
            self.confirm()
            for line in self.study.payments.filter(state__in=["failed", "unknown"]):
                for remedy in {"send", "as_bonus"}.intersection(settling.remedies(line, True)):
                    self.click(line, line.attempts, remedy)
            self.calm_down()

    def assert_nobody_has_lost_what_they_were_promised(self):
        for person in self.people:
            received, status = self.received(person), self.status_of(person)
            promised = set()
            if not person.has_finished:
                # The whole reward takes the place of the pay for a screen-out.
                promised = set() if received[REWARD] else {SCREEN_OUT}
            elif status != "returned" and person.is_approved and not person.was_turned_down:
                promised = {REWARD}
            if person.has_finished and received[REWARD]:
                promised |= {person.promised, *person.confirmed} - {0}
            assert promised - person.settled_by_hand <= set(received), (person, status, received)

    def calm_down(self):
        self.fake.recover()
        for _ in range(2):
            self.fake.catch_up()
            let_time_pass(self.study, hours=3)
            sync(self.study, times=2)

    def disagreeing(self):
        """A line that was paid by hand may stand for money on the platform, or for cash."""
        people = set()
        for worker, visitor in ((person.worker, person.visitor) for person in self.people):
            paid = visitor.participant.payments.filter(state="paid")
            at_least = Counter(paid.filter(paid_by_hand=False).values_list("kind", "amount"))
            at_most = Counter(paid.values_list("kind", "amount"))
            if not at_least <= Counter(self.market.paid(worker)) <= at_most:
                people.add(visitor.participant)
        return people


def without_check(design):
    design["stages"] = [stage for stage in design["stages"] if stage["type"] != "check"]


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize(("template", "each_right"), [("decision", 0), ("advice", EACH_RIGHT)])
def test_everyone_gets_what_they_are_owed_and_the_ledger_shows_it(
    market, researcher, template, each_right, seed
):
    has_check = (template, market.route) == ("advice", "prolific")
    study = market.draft(
        researcher,
        places=PLACES,
        study={"template": template, "items": 4},
        right_answer_bonus=each_right,
        screen_out_reward=SCREEN_OUT * has_check,
        approval=["unremarkable", "nobody"][seed % 2],
    )
    if not has_check:
        edit_design(study, without_check)
    assert sync(market.confirm(study)) == []
    history = History(market, study, f"{template} {seed}")
    history.run()

    history.calm_down()
    history.assert_nobody_gets_what_they_are_not_owed()
    flagged = {each.submission.participant for each in reconciling.differences(study)}
    flagged |= {line.participant for line in study.payments.filter(state="unknown")}
    assert history.disagreeing() <= flagged

    history.pay_everyone()
    history.assert_nobody_gets_what_they_are_not_owed()
    history.assert_nobody_has_lost_what_they_were_promised()

    # Every state has a way out.
    for _ in range(3):
        history.accept_differences()
        for line in study.payments.filter(state__in=Payment.OWED):
            history.click(line, line.attempts, "cancel")
        history.calm_down()
    assert (history.disagreeing(), reconciling.differences(study)) == (set(), [])
    assert not study.payments.filter(state__in=Payment.OWED).exists()
