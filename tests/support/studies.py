"""Studies and participants for tests."""

import re
import uuid
from datetime import timedelta

from django.contrib.auth.models import User
from django.db.models import F
from django.test import Client

from annotation.models import Event, Trial
from annotation.services import tokens
from annotation.services.simulation import made_up_answers
from explainee.design.stages import Stages
from recruiting.services import lifecycle
from studies.admin.stage_fields import stage_fields
from studies.models import Job, Participant, Study
from studies.registry import task_of, template_named
from studies.services import job_runner


def new_researcher(name=None):
    return User.objects.create_user(name or f"researcher-{uuid.uuid4().hex[:8]}", is_staff=True)


def logged_in(user):
    client = Client()
    client.force_login(user, backend="django.contrib.auth.backends.ModelBackend")
    return client


def session_of(user):
    """Return the value of a session cookie with which this researcher is logged in."""
    return logged_in(user).cookies["sessionid"].value


def new_study(
    owner, template="sentiment-en", items=6, launch=True, *, conditions=None, blanks=False, **fields
):
    """`fields` are those of a study, or the stages' fields of the Settings page."""
    own = {field.name for field in Study._meta.fields} & set(fields)
    study = template_named(template).create(
        owner, **{"places": 6, "seed": 1} | {name: fields.pop(name) for name in own}
    )
    if conditions:
        study.conditions = [preset for preset in task_of(study).template.presets if preset.key in conditions]
    edit_stages(study, fields)
    if not blanks:
        fill_blanks(study)
    task_of(study).template.use_sample_material(items)
    if launch:
        lifecycle.launch(study, owner)
    return study


def fill_blanks(study):
    """Fill in the [[blanks]] of a study's texts, as a researcher must before a launch."""
    study.refresh_from_db(fields=["stages"])
    filled = re.sub(r"\[\[[^\[\]]+\]\]", "the Test Lab", study.stages.model_dump_json())
    study.stages = Stages.model_validate_json(filled)
    study.save(update_fields=["stages"])
    return study


def edit_stages(study, values):
    """By the names that the Settings page gives its fields."""
    editable = {each.name: each for each in stage_fields(task_of(study))}
    for name, value in values.items():
        setattr(editable[name].part, editable[name].attribute, value)
    study.save(update_fields=["stages", "conditions"])


def questions_in(study, trial):
    """Return a trial's questions as the design has them, in a study that asks everyone the same."""
    stage = study.stages[trial.stage]
    return stage.asked(trial.role) if stage.type == "trials" else stage.questions


def run_queued_jobs():
    """Run the jobs here and now, for tests that are not about the worker."""
    while job := Job.objects.filter(state=Job.State.QUEUED).order_by("pk").first():
        job_runner.run(job.pk)


def let_time_pass(address, milliseconds):
    """Move a participant's last step into the past, as if they had spent that long on their trial."""
    pseudonym, wait = tokens.pseudonym_in(address.split("/")[2]), timedelta(milliseconds=milliseconds)
    answered = Trial.objects.filter(participant__pseudonym=pseudonym, answered_at__isnull=False)
    last = Trial.objects.filter(pk__in=answered.order_by("-position").values("pk")[:1])
    clocks = Event.objects.filter(trial__participant__pseudonym=pseudonym, kind="started")
    clocks.update(received_at=F("received_at") - wait)
    if not last.update(answered_at=F("answered_at") - wait):
        Participant.objects.filter(pseudonym=pseudonym).update(
            consented_at=F("consented_at") - wait, started_at=F("started_at") - wait
        )


class Visitor:
    """A participant's browser, without cookies or JavaScript."""

    def __init__(self, study, **query):
        self.client = Client()
        self.arrival = self.client.get(f"/join/{study.key}/", query)
        self.address = self.arrival.get("Location")

    @property
    def participant(self):
        return Participant.objects.get(pseudonym=tokens.pseudonym_in(self.address.split("/")[2]))

    @property
    def _trials(self):
        return Trial.objects.filter(participant__pseudonym=tokens.pseudonym_in(self.address.split("/")[2]))

    @property
    def api(self):
        return f"/api/v1/participation/{self.address.split('/')[2]}/answers/"

    def post(self, route, **body):
        """Send JSON to the participant's `advice` or `events`."""
        return self.client.post(self.api.replace("answers", route), body, content_type="application/json")

    def page(self):
        return self.client.get(self.address).text

    def press(self, step, **fields):
        return self.client.post(self.address, {"step": step, **fields})

    def begin(self):
        self.press("agree", version=re.search(r'name="version" value="(\d+)"', self.page())[1])
        self.press("start")
        return self

    def send(self, position, answer, *, waits=True, **more):
        """Unless `waits` is off, the time that is reported has also passed on the server's clock."""
        body = {"position": position, "answer": answer, "time_ms": 3000 + more.get("away_ms", 0)} | more
        if waits and self._trials.filter(position=position, answered_at=None).exists():
            let_time_pass(self.address, body["time_ms"])
        return self.client.post(self.api, body, content_type="application/json")

    def read_instructions_before(self, trial):
        participant = self.participant
        pages = task_of(participant.study).itinerary(participant.order).pages_before(trial.stage)
        for page in range(max(participant.instructions_read, 1), pages):
            self.press("start", page=page)

    def answer(self, count=None, careful=True, **more):
        """Answer the next `count` trials, or all that are left."""
        participant = self.participant
        trials = list(participant.trials.filter(answer__isnull=True).order_by("position"))
        answers = made_up_answers(task_of(participant.study), trials, participant.pk, careful=careful)
        way, pages_read = (
            task_of(participant.study).itinerary(participant.order),
            max(participant.instructions_read, 1),
        )
        if longest_wait := max(
            each.wait_seconds * (each.advice == "after a wait") for each in participant.study.conditions
        ):
            more = {"time_ms": 1000 * longest_wait + 3000} | more
        for trial, answer in list(zip(trials, answers, strict=True))[:count]:
            for page in range(pages_read, way.pages_before(trial.stage)):
                self.press("start", page=page)
                pages_read += 1
            if longest_wait:
                # A wait runs from the moment at which its trial is sent.
                self.client.get(self.api)
            reply = self.send(trial.position, answer, **more)
            assert reply.status_code == 200, reply.text
        return self


def participate(study, platform_id="", answers=None, **query):
    """Take part through the real views, giving `answers` answers or all."""
    return Visitor(study, **query or {"id": platform_id}).begin().answer(answers).participant
