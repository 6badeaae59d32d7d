"""A paid study on a fake platform, with the same steps for both platforms."""

import secrets
from datetime import timedelta
from urllib.parse import parse_qsl, urlsplit

from bs4 import BeautifulSoup
from django.db.models import F
from django.utils import timezone

from recruiting.services import bonuses, lifecycle, platform_sync, prices
from studies.models import Recruitment
from tests.support.platforms import mturk, prolific
from tests.support.studies import Visitor, new_study

REWARD = 150
# Only named in postings. Nothing connects to it.
PUBLIC_URL = "https://lab.example"


class Market:
    def __init__(self, fake):
        self.fake = fake

    def draft(self, owner, places=2, study=None, **recruitment):
        fields = {"items": 2, "traps": 0, "places": places, "consent": "Agreed?"} | (study or {})
        study = new_study(owner, launch=False, **fields)
        values = {"description": "Rate words.", "reward": REWARD, "minutes": 10, "top_up_budget": 1000}
        Recruitment.objects.create(
            study=study, route=self.route, currency=self.currency, **values | recruitment
        )
        return study

    def confirm(self, study):
        total = study.places * (REWARD + self.fee) + study.recruitment.top_up_budget
        pay, slots = prices.screen_outs(study)
        total += slots * prolific.with_fee(pay)
        lifecycle.launch(study, study.owner, confirmed_total=total)
        return study

    def launch(self, owner, *args, **kwargs):
        study = self.confirm(self.draft(owner, *args, **kwargs))
        assert sync(study) == []
        return study

    def visit(self, study, work):
        visitor = Visitor(study, **dict(parse_qsl(urlsplit(self.entry_url(work)).query)))
        visitor.work = work
        return visitor

    def arrive(self, study, worker):
        return self.visit(study, self.accept(study, worker))

    def complete(self, study, worker, **answering):
        return self.leave(self.arrive(study, worker).begin().answer(**answering))

    def complete_carelessly(self, study, worker):
        """Too fast, so that the quality rules exclude them."""
        return self.complete(study, worker, time_ms=100)

    def paid(self, worker):
        return self.fake.paid.get(worker, [])


class MTurkMarket(Market):
    route, currency, fee = "mturk", "USD", 30
    approval, bonus, creation, top_up = (
        "ApproveAssignment",
        "SendBonus",
        "CreateHIT",
        "CreateAdditionalAssignmentsForHIT",
    )
    credentials = {"AWS_ACCESS_KEY_ID": mturk.ACCESS_KEY, "AWS_SECRET_ACCESS_KEY": mturk.SECRET_KEY}

    @property
    def settings(self):
        origin = self.fake.origin
        return {"MTURK_ENDPOINT": origin, "MTURK_SUBMIT_ORIGIN": origin, "MTURK_FRAME_ORIGINS": [origin]}

    def _open_hits(self, study):
        return [hit for hit in self.fake.open_hits() if study.key in self.fake.hits[hit]["url"]]

    def accept(self, study, worker):
        return self.fake.accept(worker, self._open_hits(study)[0])

    def entry_url(self, work):
        return self.fake.entry_url(self.fake.assignments[work]["HITId"], work)

    def leave(self, visitor):
        form = BeautifulSoup(visitor.page(), "html.parser").find(
            action=f"{self.fake.origin}/mturk/externalSubmit"
        )
        fields = {field["name"]: field["value"] for field in form("input")}
        assert self.fake.external_submit(fields).status == 200
        return visitor

    def submit_without_visiting(self, study, worker):
        self.fake.external_submit({"assignmentId": self.accept(study, worker), "code": "GUESS"})

    def give_up(self, visitor):
        self.fake.give_back(visitor.work)

    def approve_there(self, visitor):
        self.fake.ApproveAssignment(visitor.work)

    def give_bonus_there(self, visitor, amount):
        worker = self.fake.assignments[visitor.work]["WorkerId"]
        self.fake.SendBonus(worker, visitor.work, f"{amount / 100:.2f}", "By hand", secrets.token_hex())

    def places(self):
        return sum(hit["MaxAssignments"] for hit in self.fake.hits.values())

    def is_on_offer(self, study):
        return bool(self._open_hits(study))

    def on_offer(self, study):
        hits = self._open_hits(study)
        return sum(self.fake.hits[hit]["MaxAssignments"] - len(self.fake._taken(hit)) for hit in hits)


class ProlificMarket(Market):
    route, currency, fee = "prolific", "GBP", 50
    approval, bonus, creation, top_up = "transition_submission", "pay_bonuses", "create_study", "update_study"
    credentials = {"PROLIFIC_API_TOKEN": prolific.TOKEN}

    @property
    def settings(self):
        return {
            "PROLIFIC_ENDPOINT": self.fake.endpoint,
            "PROLIFIC_COMPLETION_URL": f"{self.fake.origin}/submissions/complete",
            "PROLIFIC_WORKSPACE_ID": prolific.WORKSPACE,
        }

    def posting(self, study):
        return self.fake.get_study(study.postings.get().remote_id)

    def accept(self, study, worker):
        return self.fake.start(worker, self.posting(study)["id"])

    def entry_url(self, work):
        return self.fake.entry_url(work)

    def leave(self, visitor):
        link = BeautifulSoup(visitor.page(), "html.parser").select_one(f"a[href^='{self.fake.origin}']")
        self.fake.complete(visitor.work, link["href"].partition("/submissions/complete?cc=")[2])
        return visitor

    def submit_without_visiting(self, study, worker):
        self.fake.complete(self.accept(study, worker), study.recruitment.outcome_codes["completed"])

    def give_up(self, visitor):
        self.fake.release(visitor.work)

    def approve_there(self, visitor):
        self.fake.approve_on_website(visitor.work)

    def give_bonus_there(self, visitor, amount):
        batch = self.fake.set_up_bonuses(
            self.fake.submissions[visitor.work]["study_id"], f"{visitor.work},{amount / 100}"
        )
        self.fake.pay_bonuses(batch.body["id"])

    def places(self):
        published = [study for study in self.fake.studies.values() if study["status"] != "UNPUBLISHED"]
        return sum(study["total_available_places"] for study in published)

    def is_on_offer(self, study):
        return self.on_offer(study) > 0

    def on_offer(self, study):
        return self.fake.places_on_offer(self.posting(study)["id"])


def decide(visitor, **answering):
    """Pass an advice study's check, and answer "good" to every case."""
    visitor.send(0, {"check_model": "sometimes"})
    visitor.press("start", page=1)
    answer = {"first_answer": "good", "final_answer": "good", "sureness": 2}
    for trial in visitor.participant.trials.filter(answer__isnull=True).order_by("position"):
        assert visitor.send(trial.position, answer, **answering).status_code == 200
    return visitor


def fail_check(visitor):
    """Use up both attempts at an advice study's check."""
    for position in (0, 1):
        visitor.send(position, {"check_model": "always"})
    return visitor


def sync(study, times=1):
    """Synchronise here and now, and return the problems that a researcher would be shown."""
    for _ in range(times):
        Recruitment.objects.filter(study=study).update(next_sync_at=timezone.now())
        platform_sync.synchronise(study.pk)
    return Recruitment.objects.get(study=study).sync_problems


def give_bonus(study, participant, amount=25, key="thanks"):
    bonuses.propose_bonuses(study, {participant: amount}, key=key, reason="Thank you.")
    bonuses.confirm(study, study.owner, bonuses.quote(study).seal)


def let_time_pass(study, **duration):
    ago = timedelta(**duration)
    study.payments.update(**{name: F(name) - ago for name in ("created_at", "first_sent_at", "last_sent_at")})
    study.submissions.update(**{name: F(name) - ago for name in ("return_requested_at", "bonuses_read_at")})
    moments = ("sync_heard_at", "next_sync_at", "changed_at")
    Recruitment.objects.filter(study=study).update(**{name: F(name) - ago for name in moments})


def states(study):
    return list(study.payments.values_list("kind", "state"))
