"""Makes the files in this folder. It uses the internals of fbc1fe2, so it runs only there: see README.md."""

import re

from tests.release import freezing
from tests.release.records import API_TOKEN, PASSWORD, SECOND, USERNAME

recorder = freezing.Recorder(SECOND)

# ruff: noqa: E402
from django.contrib.auth.models import User
from rest_framework.authtoken.models import Token
from sklearn.datasets import load_diabetes

from analysis.services import explorations, power, power_plans, reports
from annotation.services import erasure
from editor import edits
from explainee.correction import PerceptionModel
from explainee.correction.model import SHIPPED
from explainee.files import Source, csv_text
from explainee.items.questionnaire import read_questionnaire
from explainee.perception.power.plan import Plan
from justification.models import DataSet
from justification.services import classifiers
from paradigms.decision import material, sample
from recruiting.services import bonuses, ledger, lifecycle, settling
from studies.models import Job, PendingItems, Recruitment, Study
from studies.registry import TEMPLATES, paradigm_of, template_named
from studies.services import pictures, seats
from tests.support import items
from tests.support.studies import Visitor, run_queued_jobs

COMMENTS = ("Hard to say.", '=1+1, "quoted"\nand a second line', "Größe ändert nichts 🙂")
QUESTIONNAIRE = """\
name,text,type,scale,reverse,points,lowest,highest,options,minimum,maximum,step,optional
rely,I would rely on it.,scale,trust,no,7,Not at all,Fully,,,,,
wary,It makes me wary.,scale,trust,yes,7,Not at all,Fully,,,,,
job,What is your job?,choice,,,,,,Student | Staff | Other,,,,yes
effort,How hard was it?,slider,,,,Easy,Hard,,0,100,1,
hours,How many hours a week do you read?,number,,,,,,,0,80,0.5,
strategy,How did you decide?,text,,,,,,,,,,yes
"""
BLOCK_QUESTION = "name,text,lowest,highest\nhelpful,Did these explanations help?,Not at all,A lot\n"
# In Windows-1252, as Excel writes it.
PENDING_TABLE = """\
id;text;prediction;truth;explanation
a1;Größer als gedacht, und schön.;gut;gut;Das Wort „schön“ zählt.
a2;Für den Preis zu dünn.;schlecht;schlecht;Das Wort „dünn“ zählt.
a3;Überraschend müde erzählt.;gut;schlecht;Das Wort „überraschend“ zählt.
""".encode("cp1252")
STUDY_PAGES = (
    *("overview", "material", "items", "design", "settings", "power", "recruiting", "participants"),
    *(
        "comments",
        "results",
        "returns",
        "review",
        "pay",
        "export",
        "log",
        "launch",
        "rehearse",
        "ethics-pack",
    ),
)
OTHER_PAGES = (
    *("", "api-token/", "auth/user/", "studies/study/", "studies/job/", "analysis/powerplan/"),
    *("justification/classifier/", "justification/classifier/1/change/", "justification/dataset/1/change/"),
)
CLASSIFIER_FILES = {
    "classifier.json": "/admin/justification/classifier/1/files/model.json",
    "glossary.csv": "/admin/justification/classifier/1/files/glossary.csv",
    "justifications.jsonl": "/admin/justification/dataset/1/files/justifications.jsonl",
}


class Lab:
    """Fills the installation, and remembers its studies and the participants who stopped, by name."""

    def __init__(self):
        self.owner = User.objects.create_superuser(USERNAME, password=PASSWORD)
        Token.objects.create(user=self.owner, key=API_TOKEN)
        self.studies, self.stopped = {}, {}

    def draft(self, name, template=None, samples=0, **fields):
        defaults = {
            "seed": 20 + len(self.studies),
            "simulated": True,
            "title": f"Fixture: {name}",
            "places": 12,
        }
        study = self.studies[name] = template_named(template or name).create(self.owner, **defaults | fields)
        if samples:
            paradigm_of(study).use_sample_material(samples)
        return study

    def launch(self, study):
        study.refresh_from_db()
        consent = study.stages.consent
        consent.text = re.sub(r"\[\[.*?\]\]", "the Fixture Lab, lab@example.org", consent.text)
        study.save(update_fields=["stages"])
        lifecycle.launch(study, self.owner)
        return study

    def collect(self, study, usable):
        """Add usable participants, of whom the first three comment, and one who stops halfway."""
        for number in range(usable):
            comment = COMMENTS[number] if number < len(COMMENTS) else ""
            Visitor(study, id=f"scripted-{number}").begin().answer(2, comment=comment).answer()
        halfway = Visitor(study, id="scripted-halfway").begin()
        halfway.answer(halfway.participant.trials.count() // 2, comment="So far.")
        name = next(name for name, each in self.studies.items() if each == study)
        self.stopped[f"halfway through {name}"] = halfway.address

    def analyse(self, study, **options):
        job = reports.start_analysis(study, self.owner, options)
        run_queued_jobs()
        return job

    def word_rating(self):
        english = self.launch(self.draft("sentiment-en", samples=16))
        self.collect(english, usable=8)
        self.fit = self.analyse(english, engine="builtin", checks=False)
        for template in ("factcheck-de", "three-displays", "heatmap-variants"):
            self.collect(self.launch(self.draft(template, samples=6)), usable=1)

        personal = self.draft("personal-correction", samples=12)
        items.edit_design(personal, lambda design: design["stages"][3].update(calibration_trials=6))
        self.collect(self.launch(personal), usable=1)
        self.stopped["in the calibration"] = Visitor(personal).begin().answer(3).address

    def decisions(self):
        patients, progression = load_diabetes(return_X_y=True, as_frame=True, scaled=False)
        outcomes = (progression > progression.median()).map({True: sample.FAST, False: sample.SLOW})
        table = patients[["age", "bmi", "bp", "s5"]].assign(outcome=outcomes)
        recorder.write("models/rows.csv", csv_text(table[100:106]).encode())
        rows = Source("patients.csv", csv_text(table[:80]).encode())
        classifiers.start_training(self.owner, rows, target="outcome", glossary=sample.GLOSSARY)
        run_queued_jobs()
        study = self.draft("decision")
        material.use_data_set(study, DataSet.objects.get(), sample.FAST, 8)
        self.collect(self.launch(study), usable=4)
        self.analyse(study)

    def advice(self):
        """Make the paid study, which also has the pictures, the practice, the check and the questionnaire."""
        title = "Fixture: scripted participants and made-up pay"
        study = self.draft("advice", simulated=False, title=title)
        cases = items.made_up_cases(8)
        for number, case in enumerate(cases):
            picture = {"picture": f"map-{number % 2}.png", "description": f"The map of case {number}"}
            case["explanations"] = {"lime": case["explanations"]["lime"], "map": picture}
            case["stage"] = {0: "example", 1: "practice"}.get(number, "test")
        recorder.write("items/items.jsonl", items.json_lines(cases))
        recorder.write("items/questionnaire.csv", QUESTIONNAIRE.encode())
        colours = {"map-0.png": "red", "map-1.png": "blue", "overview.png": "green"}
        pictures.add(study, [Source(name, items.png(colour)) for name, colour in colours.items()])
        items.use(study, cases)

        def change(design):
            design["stages"][2]["text"] += "\n\n![How a case looks](overview.png)"
            design["stages"][5]["text"] += "\n\n![How a map looks](map-0.png)"
            for table, place in ((QUESTIONNAIRE, "end"), (BLOCK_QUESTION, "block")):
                questions = read_questionnaire(Source("questions.csv", table.encode()))
                edits.add_questions(
                    design, [each.model_dump(mode="json") for each in questions], place, "About you"
                )

        items.edit_design(study, change)
        pay = {"reward": 250, "screen_out_reward": 40, "right_answer_bonus": 5}
        Recruitment.objects.create(study=study, currency="EUR", minutes=10, approval="finished", **pay)
        self.launch(study)
        self.erase_someone(study)
        self.collect(study, usable=5)
        self.those_who_leave(study)
        self.pay(study)
        self.stopped["at the check"] = Visitor(study, id="scripted-at-the-check").begin().address
        self.analyse(study)
        self.exploration = explorations.start(
            study, self.owner, {"outcome": "final_answer_right", "engine": "builtin"}
        )
        run_queued_jobs()

    def erase_someone(self, study):
        """An analysis has used their answers, so it loses its files."""
        for name in ("scripted-erased", "scripted-early"):
            Visitor(study, id=name).begin().answer()
        self.analyse(study)
        ledger.approve_by_rule(study)
        bonuses.confirm(study, self.owner, bonuses.quote(study).seal)
        settling.settle(study, {payment.pk: 0 for payment in study.payments.all()}, "paid", self.owner)
        erasure.erase(study, "scripted-erased", self.owner)

    def those_who_leave(self, study):
        failing = Visitor(study, id="scripted-screened-out").begin()
        for position in (0, 1):
            failing.send(position, {"check_model": "never"})
        assert failing.participant.status == "screened_out"
        self.stopped["screened out"] = failing.address
        Visitor(study, id="scripted-declined").press("decline")
        Visitor(study, id="scripted-withdrawn").begin().answer(3).press("withdraw")
        knowing = Visitor(study, id="scripted-excluded").begin().answer().participant
        seats.exclude(knowing, "A private note.", self.owner)

    def pay(self, study):
        """Leave bonuses that are paid, due and not yet confirmed."""
        ledger.approve_by_rule(study)
        bonuses.confirm(study, self.owner, bonuses.quote(study).seal)
        Visitor(study, id="scripted-unconfirmed").begin().answer()
        ledger.approve_by_rule(study)
        states = set(study.payments.filter(kind="bonus").values_list("state", flat=True))
        assert states == {"paid", "due", "proposed"}, states

    def other_cases(self):
        for template in ("forward-simulation", "preference"):
            self.collect(self.launch(self.draft(template, samples=4)), usable=2)
        pending = self.draft("draft-with-an-upload", "forward-simulation", simulated=False)
        PendingItems.objects.create(study=pending, name="bewertungen.csv", content=PENDING_TABLE)

    def start_power_plans(self):
        study = self.studies["advice"]
        measure = next(iter(power_plans.measures_of(study).values()))
        differences = power_plans.comparison_plan(study, measure, participants=[6], replicates=2)
        model = PerceptionModel.load(Source("model.json", self.fit.read("model.json")))
        biases = Plan(model=model, participants=(6,), trials=20, replicates=1)
        return (
            power.start(self.owner, "A plan for a difference", differences, study=study),
            power.start(self.owner, "A plan for biases", biases, "The fit of sentiment-en"),
        )


def fill_installation():
    lab = Lab()
    lab.word_rating()
    lab.decisions()
    lab.advice()
    lab.other_cases()
    lab.plans = lab.start_power_plans()
    run_queued_jobs()
    unfinished = Job.objects.exclude(state=Job.State.FINISHED)
    assert not unfinished, [job.error for job in unfinished]
    assert {study.template for study in Study.objects.exclude(state="draft")} == set(TEMPLATES)
    # These jobs stay queued.
    reports.start_analysis(lab.studies["decision"], lab.owner, {})
    lab.start_power_plans()
    return lab


def addresses_to_read():
    resources, tables, files = ["/api/v1/studies/"], list(CLASSIFIER_FILES.values()), []
    for study in Study.objects.order_by("pk"):
        api = f"/api/v1/studies/{study.pk}/"
        resources += [api, f"{api}progress/", f"{api}fits/", f"{api}design/"]
        names = ["ratings", "participants", "comments", "codebook"] + ["calibration"] * len(
            study.stages.calibrations
        )
        tables += [f"{api}exports/{name}.csv" for name in names]
        if not (study.is_draft or study.simulated):
            tables.append(study.page_url("payments-csv"))
    for job in Job.objects.order_by("pk"):
        resources.append(f"/api/v1/jobs/{job.pk}/")
        files += [f"/api/v1/jobs/{job.pk}/files/{file.name}" for file in job.files.filter(is_input=False)]
    return {"resources": resources, "tables": tables, "files": files}


def admin_pages():
    jobs = Job.objects.filter(parent=None)
    paths = [*OTHER_PAGES, *(f"analysis/powerplan/{job.pk}/change/" for job in jobs.filter(kind=power.PLAN))]
    return [f"/admin/{path}" for path in paths] + [
        job.get_absolute_url() for job in jobs.exclude(kind=power.PLAN)
    ]


def main():
    lab = fill_installation()
    recorder.freeze_databases()
    study_pages = [study.page_url(page) for study in lab.studies.values() for page in STUDY_PAGES]
    tables = recorder.record_answers(lab, addresses_to_read(), admin_pages(), study_pages)
    for name, path in CLASSIFIER_FILES.items():
        recorder.write(f"models/{name}", tables[path].encode())
    ratings = tables[f"/api/v1/studies/{lab.studies['advice'].pk}/exports/ratings.csv"]
    recorder.write("models/ratings.csv", ratings.encode())
    recorder.write("models/outcome-fit.json", lab.exploration.read("fit.json"))
    for name, plan in zip(("comparison-plan", "bias-plan"), lab.plans, strict=True):
        recorder.write(f"models/{name}.json.xz", power.result_of(plan).read("plan.json"))
    recorder.write("models/de-readers.json", (SHIPPED / "de-readers.json").read_bytes())
    recorder.record_calls()


if __name__ == "__main__":
    main()
