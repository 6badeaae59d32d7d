"""Makes the files in this folder. It uses the internals of ee99486, so it runs only there: see README.md."""

import json

from tests.release import freezing
from tests.release.records import API_TOKEN, FIRST, PASSWORD, USERNAME

recorder = freezing.Recorder(FIRST)

# ruff: noqa: E402
from django.contrib.auth.models import User
from rest_framework.authtoken.models import Token
from sklearn.datasets import load_diabetes

from analysis.services import correction_maps, fits, power, saliencies_upload
from annotation.services import journey, screening
from annotation.word_rating.forms import SentencesForm
from annotation.word_rating.material import sample_sentences
from explainee.correction import PerceptionModel
from explainee.files import Source, csv_text
from explainee.gamm.power_plan import Plan
from justification.models import Classifier, DataSet
from justification.services import classifiers, data_sets, material, reports, sample
from studies.kinds import kind_of, template_named
from studies.models import Job, Recruitment, ScoreSet, Study
from studies.services import corpora, ledger, lifecycle, seats, settling
from tests.support.studies import Visitor, run_queued_jobs

TEMPLATES = ("sentiment-en", "factcheck-de", "three-displays", "decision")
BLANKS = {
    "your name and institution": "the Fixture Lab",
    "your contact address": "lab@example.org",
}
COMMENTS = ("Hard to say.", '=1+1, "quoted"\nand a second line', "Größe ändert nichts 🙂")
WORD_WORDING = {
    "question": "How much did the model rely on “{word}” & its <neighbours>?",
    "lowest": "not a bit",
    "highest": "entirely",
    "trap": "To show that you are still with us, press {answer} for “{word}”.",
}
DECISION_WORDING = {
    "decision": "Would you refer this patient, expecting {outcome}?",
    "act": "Refer",
    "pass": "Wait & see",
    "helped": "Was the information of use?",
    "yes": "It was",
    "no": "It was not",
    "satisfaction": "How content are you with it?",
    "lowest": "Discontent",
    "highest": "Content",
    "trap": "To show that you are still with us, give {answer} as your last answer.",
}
GERMAN_DECISION = {
    "language": "de",
    "consent": "Sie entscheiden über einige Fälle. Die Teilnahme ist **freiwillig**.",
    "instructions": "Lesen Sie jede Vorhersage, und entscheiden Sie dann.",
    "debrief": "Vielen Dank. Wir vergleichen vier Arten, eine Vorhersage zu zeigen.",
}
STUDY_PAGES = (
    *("overview", "material", "settings", "recruiting", "participants", "comments", "results", "decisions"),
    *("returns", "review", "pay", "export", "log", "launch", "rehearse", "ethics-pack"),
)
OTHER_PAGES = (
    *("", "api-token/", "auth/user/", "studies/study/", "studies/job/", "studies/corpus/"),
    *("studies/corpus/1/change/", "studies/scoreset/1/change/", "analysis/correctedset/1/change/"),
    *("justification/classifier/", "justification/classifier/1/change/"),
    *("justification/classifier/1/justify/", "justification/classifier/1/mine/"),
    *("justification/dataset/", "justification/dataset/1/change/"),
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

    def draft(self, name, template, items=0, **fields):
        defaults = {
            "seed": 10 + len(self.studies),
            "simulated": True,
            "traps": 2,
            "title": f"Fixture: {name}",
        }
        study = self.studies[name] = template_named(template).create(self.owner, **defaults | fields)
        if items:
            kind_of(study).use_sample_material(study, items)
        return study

    def launch(self, study):
        fill_blanks(study)
        lifecycle.launch(study, self.owner)
        return study

    def stop(self, name, visitor):
        self.stopped[name] = visitor.address

    def collect(self, study, usable):
        """Usable participants under two consents, two who are excluded and one who withdraws."""
        for comment in COMMENTS:
            Visitor(study).begin().answer(2, comment=comment).answer()
        Visitor(study, id="hasty").begin().answer(careful=False, time_ms=300, away_ms=9000)
        seats.exclude(Visitor(study).begin().answer().participant, "knew the hypothesis", self.owner)
        Visitor(study).begin().answer().press("withdraw")
        study.consent += "\n\nAdded in version 2: the data are kept for **ten years**."
        study.save(update_fields=["consent"])
        lifecycle.publish_consent(study)
        for number in range(usable - len(COMMENTS)):
            Visitor(study, id=f"scripted-{number}").begin().answer()

    def word_rating_templates(self):
        texts = {
            "instructions": "# Edited instructions\n\nRate each word *as you see it*.\n\n- Use the keys.",
            "debrief": "Edited debrief: the colours were **random**.",
        }
        english = self.draft("sentiment-en", "sentiment-en", 20, places=10, wording=WORD_WORDING, **texts)
        self.collect(self.launch(english), usable=8)
        self.stop("halfway through word rating", Visitor(english).begin().answer(11, comment="So far."))
        self.fit = fits.start_fit(english, self.owner, {"engine": "builtin"})

        german = self.draft("factcheck-de", "factcheck-de", 6, places=6)
        self.collect(self.launch(german), usable=4)
        reader = Visitor(german)
        reader.press("agree", version=2)
        self.stop("at the instructions", reader)
        lifecycle.pause(german, self.owner)

        displays = self.draft("three-displays", "three-displays", 6, places=12)
        self.collect(self.launch(displays), usable=6)
        silent = Visitor(displays).begin().answer(1)
        seats.abandon(silent.participant)
        self.stop("after losing the seat", silent)

    def decision_template(self):
        texts = {
            "instructions": "Edited instructions: decide whether to **refer** each patient.",
            "debrief": "Edited debrief: no patient was real to the model.",
        }
        study = self.draft("decision", "decision", 8, places=8, wording=DECISION_WORDING, **texts)
        self.collect(self.launch(study), usable=6)
        self.stop("halfway through decisions", Visitor(study).begin().answer(5, comment="So far."))
        reports.start_report(study, self.owner)

    def classifier(self):
        model = sample._held_out_rows().model
        patients, progression = load_diabetes(return_X_y=True, as_frame=True, scaled=False)
        outcomes = (progression > progression.median()).map({True: sample.FAST, False: sample.SLOW})
        rows = csv_text(patients[list(model.columns)].assign(outcome=outcomes)[1:24:2]).encode()
        recorder.write("models/rows.csv", rows)
        classifier = classifiers.create_classifier(self.owner, sample.NAME, model, sample.GLOSSARY)
        data_sets.start_justifying(self.owner, classifier, Source("rows.csv", rows), data_sets.Options())
        run_queued_jobs()

    def german_decisions(self):
        study = self.draft("decision-de", "decision", places=4, **GERMAN_DECISION)
        study.wording |= {"helped": "Hat die Information geholfen?", "yes": "Ja", "no": "Nein"}
        study.save(update_fields=["wording"])
        material.use_data_set(study, DataSet.objects.get(), sample.FAST, 8)
        Visitor(self.launch(study)).begin().answer()
        self.stop("at the consent", Visitor(study))

    def screens(self):
        screens = {"screens_colour_vision": True, "min_window_width": 900}
        study = self.launch(self.draft("screens", "decision", 4, places=4, traps=0, **screens))
        passing, narrow, waiting = Visitor(study), Visitor(study), Visitor(study)
        for visitor in (passing, narrow, waiting):
            visitor.press("agree", version=1)
        for visitor, width in ((passing, 1200), (narrow, 500)):
            visitor.press("screen", width=width, digit=screening.plate_digits(visitor.participant))
        passing.press("start")
        passing.answer()
        Visitor(study).press("decline")
        self.stop("at the screen", waiting)
        self.stop("screened out", narrow)

    def stored_scores(self):
        sentences = sample_sentences("en")[:8]
        corpus = corpora.create_corpus(self.owner, "Eight sample sentences", "en", sentences)
        lines = [
            json.dumps({"id": each.id, "tokens": each.forms, "scores": [len(word) for word in each.forms]})
            for each in sentences
        ]
        upload = Source("lengths.jsonl", "\n".join(lines).encode())
        saliencies_upload.start(self.owner, upload, corpus, "en", "max", "Word lengths")
        run_queued_jobs()
        scores = ScoreSet.objects.get()
        own_model = self.fit.read("model.json")
        model = PerceptionModel.load(Source("model.json", own_model))
        correction_maps.start(self.owner, scores, model, "The fit of sentiment-en")
        plan = Plan(model=model, participants=(6,), trials=20, replicates=1)
        self.plan = power.start(self.owner, "A small plan", plan, "The fit of sentiment-en")

        study = self.draft("stored-scores", "three-displays", places=3, within_subjects=False)
        choices = {"count": 6, "min_tokens": 1, "max_tokens": 20, "sample_seed": 1, "reference": "paper"}
        form = SentencesForm(choices | {"score_set": scores.pk}, study=study, user=self.owner)
        assert form.is_valid(), form.errors
        form.save()
        late = Visitor(self.launch(study))
        for _ in range(study.places):
            Visitor(study).begin().answer()
        late.press("agree", version=1)
        self.stop("turned away", late)

    def pay(self):
        title = "Fixture: scripted participants and made-up pay"
        study = self.draft("paid", "decision", 4, places=2, simulated=False, title=title)
        Recruitment.objects.create(study=study, currency="EUR", reward=250, minutes=10, approval="finished")
        self.launch(study)
        Visitor(study, id="scripted-paid").begin().answer()
        self.stop("at the completion code", Visitor(study, id="scripted-owed").begin().answer())
        ledger.approve_by_rule(study)
        settling.settle(study, {study.payments.first().pk: 0}, "paid", self.owner)
        assert [payment.state for payment in study.payments.all()] == ["paid", "due"]
        lifecycle.close(study, self.owner)

    def drafts(self):
        with_material = self.draft("draft-with-material", "sentiment-en", 4, places=2, simulated=False)
        fill_blanks(with_material)
        journey.start_preview(with_material)
        fill_blanks(self.draft("draft-without-material", "three-displays", simulated=False))


def fill_blanks(study):
    study.consent = lifecycle.BLANK_TO_FILL.sub(
        lambda blank: BLANKS.get(blank[1], "the Fixture Lab, lab@example.org"), study.consent
    )
    study.save(update_fields=["consent"])


def fill_installation():
    lab = Lab()
    lab.word_rating_templates()
    lab.decision_template()
    lab.classifier()
    lab.german_decisions()
    lab.screens()
    lab.stored_scores()
    lab.pay()
    lab.drafts()
    run_queued_jobs()
    unfinished = Job.objects.exclude(state=Job.State.FINISHED)
    assert not unfinished, [job.error for job in unfinished]
    assert Classifier.objects.count() == 1
    return lab


def addresses_to_read():
    resources, tables, files = ["/api/v1/studies/"], [], []
    for study in Study.objects.order_by("pk"):
        api = f"/api/v1/studies/{study.pk}/"
        resources += [api, f"{api}progress/", f"{api}fits/", *([f"{api}launch/"] if study.is_draft else [])]
        tables += [f"{api}exports/{name}.csv" for name in ("ratings", "participants", "comments", "codebook")]
        if not (study.is_draft or study.simulated):
            tables.append(study.page_url("payments-csv"))
    for job in Job.objects.order_by("pk"):
        resources.append(f"/api/v1/jobs/{job.pk}/")
        files += [f"/api/v1/jobs/{job.pk}/files/{file.name}" for file in job.files.filter(is_input=False)]
    tables += [
        *CLASSIFIER_FILES.values(),
        "/admin/justification/dataset/1/files/justifications.csv",
        "/admin/studies/scoreset/1/saliencies.jsonl",
        "/admin/analysis/correctedset/1/maps.csv",
    ]
    return {"resources": resources, "tables": tables, "files": files}


def admin_pages(lab):
    others = [f"/admin/{path}" for path in OTHER_PAGES]
    others.append(f"/admin/analysis/powerplan/{lab.plan.pk}/change/")
    return others + [
        job.get_absolute_url() for job in Job.objects.filter(parent=None).exclude(pk=lab.plan.pk)
    ]


def main():
    lab = fill_installation()
    recorder.freeze_databases()
    study_pages = [study.page_url(page) for study in lab.studies.values() for page in STUDY_PAGES]
    tables = recorder.record_answers(lab, addresses_to_read(), admin_pages(lab), study_pages, TEMPLATES)
    for name, path in CLASSIFIER_FILES.items():
        recorder.write(f"models/{name}", tables[path].encode())
    ratings = tables[f"/api/v1/studies/{lab.fit.study_id}/exports/ratings.csv"]
    recorder.write("models/ratings.csv.xz", ratings.encode())
    recorder.write("models/model.json.xz", lab.fit.read("model.json"))
    recorder.write("models/fit.json", lab.fit.read("fit.json"))


if __name__ == "__main__":
    main()
