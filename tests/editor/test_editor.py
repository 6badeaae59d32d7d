"""Building a study on the Design and Material pages."""

import json

import pytest
from bs4 import BeautifulSoup
from django.core.files.uploadedfile import SimpleUploadedFile
from sklearn.datasets import load_diabetes

from annotation.services import exports
from explainee.files import Source
from justification.models import DataSet
from paradigms.decision.sample import demo_study
from recruiting.services import lifecycle
from studies.models import ScoreSet, Study
from studies.registry import task_of, template_named
from studies.services import checks, drafts
from studies.services.corpora import create_corpus
from studies.services.study_file import export_study, import_study
from tests.support.forms import Tab
from tests.support.items import Rehearsed, draft_of, edit_design, json_lines, made_up_cases, png, stage_named
from tests.support.sentences import sentence
from tests.support.studies import Visitor, fill_blanks

TASK = 7
"""The index of the advice template's task."""
SCALE = "Item;Scale;Reversed;Points\nI rely on it;trust;;7\nI doubt it;trust;yes;7\nIt is sound;trust;;7\n"


@pytest.fixture
def study(researcher):
    return draft_of(researcher, "advice", made_up_cases(12))


@pytest.fixture
def tab(panel, study):
    return lambda page: Tab(panel, study.page_url(page.partition("?")[0]) + "?" + page.partition("?")[2])


def stored(study):
    return Study.objects.get(pk=study.pk)


def upload(panel, study, name, content):
    response = panel.post(study.page_url("material"), {"file": SimpleUploadedFile(name, content)})
    return Tab(panel, response["Location"])


def test_a_file_changes_nothing_until_its_reading_is_accepted(panel, researcher):
    study = template_named("advice").create(researcher)
    table = "Nr;Review;Gold;Output;Why;Junk\n1;Fine;a;a;Because;x\n2;Poor;b;c;Since;y\n"
    page = upload(panel, study, "mine.csv", table.encode())
    assert "first of 2 rows" in page.text and "Because" in page.text and not study.items.exists()
    roles = ["id", "input", "truth", "prediction", "explanation", "unused"]
    page.send(**{f"column_{number}": role for number, role in enumerate(roles)})
    assert "now has 2 items. Its conditions are: No explanation, Why." in page.text
    assert stored(study).stages.main_task.questions[0].values == ["a", "b", "c"]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (json_lines(made_up_cases(2001)), "2,000"),
        (json_lines(made_up_cases(2, input="word " * 1001)), "1,001 tokens, but the limit is 1,000"),
        (json_lines(made_up_cases(2, id="same")), "same"),
        (
            json_lines(made_up_cases(2, covariates={"condition": 1})),
            "two columns of an export are called 'condition'",
        ),
        (
            json_lines(made_up_cases(202, classes=[str(number) for number in range(101)])),
            "101 different numbers as classes",
        ),
        (b'{"id": 1, "input": "Fine"}\n{"id": 2', "row 2"),
    ],
    ids=["items", "tokens", "ids", "column", "classes", "cut off"],
)
def test_a_file_that_cannot_be_used_is_refused_with_its_cause(panel, study, content, cause):
    before = export_study(study)
    assert cause in upload(panel, study, "items.jsonl", content).send().text
    assert export_study(stored(study)) == before


def test_files_of_two_stages_may_number_their_rows_alike(panel, researcher):
    study = template_named("forward-simulation").create(researcher)
    upload(panel, study, "learning.jsonl", json_lines(made_up_cases(2))).send()
    assert (
        "now begin with “test-”"
        in upload(panel, study, "test.jsonl", json_lines(made_up_cases(2))).send().text
    )
    assert [item.name for item in study.items.all()] == ["r0", "r1", "test-r0", "test-r1"]


def test_items_come_from_the_installations_saliencies_and_justifications(panel, researcher):
    corpus = create_corpus(researcher, "Mine", "en", [sentence(f"Film number {n}", str(n)) for n in range(9)])
    study = template_named("preference").create(researcher)
    for method, use in (("occlusion", ""), ("gradients", "add explanations")):
        scores = ScoreSet.objects.create(corpus=corpus, name=method, parameters={"method": method})
        for row in corpus.sentences.all():
            details = {"signed_scores": [1, -2, 1], "label": "good"}
            scores.rows.create(sentence=row, scores=[0.25, 0.5, 0.25], details=details)
        panel.post(study.page_url("material"), {"score_set": scores.pk, "count": 4})
        Tab(panel, study.page_url("items")).send(use=use)
    study = stored(study)
    assert [(each.key, each.display.signed) for each in study.conditions] == [
        ("occlusion", True),
        ("gradients", True),
    ]
    assert study.items.count() == 4 and checks.design_problems(task_of(study)) == []

    demo_study(researcher)
    study = template_named("advice").create(researcher)
    panel.post(study.page_url("material"), {"data_set": DataSet.objects.get().pk, "count": 6})
    Tab(panel, study.page_url("items")).send()
    item = study.items.first()
    case = DataSet.objects.get().cases.get(name=item.name)
    row = load_diabetes(scaled=False, as_frame=True).data[1::2].iloc[case.position - 1]
    assert float(dict(item.data["input"])["Body mass index"]) == row.bmi
    assert (item.data["truth"], item.data["prediction"]) == (case.outcome, case.prediction)
    assert checks.design_problems(task_of(stored(study))) == []


def test_the_preview_follows_a_form_that_is_not_saved(study, tab, panel):
    form = tab("condition?index=1")
    edits = {"only-preview": "", "display": "bars", "shows_confidence": "on"}
    html = panel.post(form.address, form.values | edits).text
    assert "xp-bars" in html and "The model&#x27;s confidence" in html
    assert "Top k" in panel.post(form.address, form.values | edits | {"top_k": 0}).text
    assert stored(study).conditions[1].display.type == "heatmap"


def test_a_condition_is_added_edited_and_removed(study, tab):
    tab("condition").send(label="No model", explanation="", shows_prediction=[])
    tab("condition?index=1").send(display="highlights", palette="blue-orange", top_k=2, font_size=24)
    tab("design").send(action="remove conditions 2")
    none, lime, without = stored(study).conditions
    assert lime.display.model_dump() == {
        "type": "highlights",
        "signed": True,
        "palette": "blue-orange",
        "top_k": 2,
        "font_size": 24,
    }
    assert (none.key, without.key, without.shows_prediction, without.source) == (
        "none",
        "no-model",
        False,
        None,
    )
    assert "has no explanation “lime” that" in tab("condition?index=1").send(display="image").response.text


def test_two_factors_are_crossed_exported_reported_and_uncrossed(study, tab):
    before = drafts.design_of(study)
    tab("arrangement").send(second_factor="confidence", who_sees_what="second")
    crossed = stored(study)
    assert [each.shows_confidence for each in crossed.conditions] == [False, True] * 3 and len(
        crossed.orders
    ) == 12
    run = Rehearsed(crossed)
    assert run.ratings.groupby("worker_id").confidence_shown.nunique().max() == 1
    assert set(run.ratings.explanation) == {"No explanation", "lime", "llm"}
    assert "The factors confidence_shown and explanation were crossed" in run.methods
    assert "interaction" in run.job.read("report.html").decode().lower()
    tab("arrangement").send(uncross="on", who_sees_what="within")
    assert drafts.design_of(stored(study)) == before


@pytest.mark.parametrize("kind", ["instructions", "check", "practice", "learning", "task", "questionnaire"])
@pytest.mark.parametrize("template", ["advice", "forward-simulation", "preference", "heatmap-variants"])
def test_each_kind_of_stage_can_be_added_and_taken(panel, researcher, template, kind):
    study = draft_of(researcher, template, made_up_cases(12))
    count = len(study.stages.root)
    page = Tab(panel, study.page_url("design")).send(action="add-stage", kind=kind)
    for button in page.page.select("button[name=stage]"):
        panel.post(study.page_url("set-aside"), {"stage": button["value"]})
    study = stored(study)
    assert len(study.stages.root) == count + 1
    lifecycle.launch(fill_blanks(study), researcher)
    assert Visitor(study).begin().answer().participant.status == "completed"


def test_what_would_break_the_study_is_refused(study, tab):
    before = drafts.design_of(study)
    assert "must be trials whose role is task" in tab("design").send(action=f"remove stages {TASK}").text
    assert (
        "must ask everyone 'final_answer'"
        in tab("design").send(action=f"remove stages {TASK} questions 0").text
    )
    assert "in this order" in tab("design").send(action="up stages 2").text
    assert "no longer there" in tab("design").send(action="remove conditions 9").text
    form = tab(f"question?stage={TASK}&type=slider")
    assert "minimum must be below the maximum" in form.send(text="How?", minimum=5, maximum=1).text
    assert "Use only Latin letters" in form.send(minimum=0, name="a b").text
    assert "two columns of an export" in form.send(name="truth").text
    assert drafts.design_of(stored(study)) == before


def test_an_old_design_tab_removes_nothing_that_has_moved(study, tab):
    old = tab("design")
    tab("design").send(action="remove conditions 0")
    assert "this has changed: the design" in old.send(action="remove conditions 1").text
    assert list(stored(study).condition_labels) == ["lime", "llm"]


def test_classes_are_relabelled_everywhere_but_keep_their_values(study, tab):
    tab(f"question?stage={TASK}&index=0").send(options="Thumbs down\nThumbs up")
    practice, task = (stage.questions[0] for stage in stored(study).stages.root if stage.type == "trials")
    assert practice.captions == task.captions == {"bad": "Thumbs down", "good": "Thumbs up"}


@pytest.mark.parametrize(("place", "table"), [("end", "participants"), ("block", "ratings")])
def test_a_scale_from_a_table_is_scored_with_its_reversed_item(study, tab, place, table):
    tab("questionnaire").send(file=SimpleUploadedFile("trust.csv", SCALE.encode()), place=place)
    run = Rehearsed(stored(study))
    rows = run.table(f"data/{table}.csv").query("exclusion_reason.isna()")
    assert list(rows.trust) == pytest.approx(list((rows.trust_1 + 8 - rows.trust_2 + rows.trust_3) / 3))
    scales = run.table("scales.csv").fillna({"condition": ""}).set_index("condition")
    groups = {"": rows} if place == "end" else dict(list(rows.groupby("condition")))
    for condition, answers in groups.items():
        keyed = answers.assign(trust_2=8 - answers.trust_2).drop_duplicates("worker_id").filter(like="trust_")
        alpha = 3 / 2 * (1 - keyed.var().sum() / keyed.sum(axis=1).var())
        assert scales.loc[condition, "alpha"] == pytest.approx(alpha)
        assert f"{alpha:.2f}" in run.job.read("report.html").decode()
    assert "trust" in set(run.table("scales.csv").iloc[:, 0])


def test_pictures_are_shown_by_their_digest_and_travel_with_the_study(panel, researcher, client):
    study = draft_of(researcher, "advice", made_up_cases(3, explanations={"map": "the-answer-is-good.png"}))
    edit_design(study, lambda design: design["stages"][2].update(text="![A guide](my%20guide.png)"))
    assert "Upload 2 missing pictures" in checks.design_problems(task_of(study))[0]
    files = [
        SimpleUploadedFile("the-answer-is-good.png", png()),
        SimpleUploadedFile("my guide.png", b"<svg/>"),
    ]
    assert "my guide.png" in panel.post(study.page_url("pictures"), {"pictures": files}, follow=True).text
    assert not study.pictures.exists()
    files = [
        SimpleUploadedFile("the-answer-is-good.png", png()),
        SimpleUploadedFile("my guide.png", png("blue")),
    ]
    panel.post(study.page_url("pictures"), {"pictures": files})

    copy = import_study(Source("study.json", export_study(study).encode()), researcher)
    assert export_study(copy) == export_study(study)
    pack = panel.get(copy.page_url("ethics-pack")).text
    images = BeautifulSoup(pack, "html.parser")("img")
    assert {image["alt"] for image in images} == {"A guide", "Explanation"} and "the-answer" not in str(
        images
    )
    assert {client.get(image["src"])["Content-Type"] for image in images} == {"image/png"}
    assert Rehearsed(copy).bundle.read("figures/stimuli.pdf").startswith(b"%PDF")


def test_a_phrase_is_overridden_and_a_language_added(study, tab, researcher):
    tab("settings").send(language="he")
    assert "would read" in " ".join(checks.launch_warnings(task_of(stored(study))))
    assert "must contain {amount}" in tab("phrases").send(bonus="בונוס").text
    assert "The design was saved" in tab("phrases").send(agree="<b>מסכים").text
    lifecycle.launch(fill_blanks(study), researcher)
    page = Visitor(study).page()
    assert '<html lang="he" dir="rtl">' in page and "&lt;b&gt;מסכים" in page and "I do not agree" in page


@pytest.mark.parametrize("template", ["advice", "preference", "forward-simulation", "heatmap-variants"])
def test_markup_in_any_item_label_or_explanation_stays_text(panel, researcher, template):
    mark = '<u x="1">&amp;'
    explanations = {
        f"{mark}tokens": {"tokens": [mark, "b"], "scores": [1, -1]},
        f"{mark}text": mark,
        f"{mark}weights": {"features": [mark], "weights": [1]},
    }
    cases = made_up_cases(
        9, classes=(f"{mark}a", f"{mark}b"), explanations=explanations, covariates={"c": mark}
    )
    for number, case in enumerate(cases):
        case |= {"id": f"{mark}{number}", "input": {mark: mark} if number % 2 else mark}
    study = template_named(template).create(researcher, title=mark, places=6)
    page = upload(panel, study, "items.jsonl", json_lines(cases))
    texts = [str(page.page), str(page.send().page)]

    def mark_everything(design):
        design["phrases"] = dict.fromkeys(
            ["prediction", "against", "in_favour", "factor", "first_answer", "next"], mark
        )
        design["conditions"][-1]["label"] = mark
        stage_named(design, "after" if template == "forward-simulation" else "test")["questions"] += [
            {"type": "slider", "name": "s", "column": "s", "text": mark, "lowest": mark, "highest": mark}
        ]

    edit_design(study := stored(study), mark_everything)
    run = Rehearsed(study)
    for name in ("design", "settings", "ethics-pack", "material"):
        texts.append(panel.get(study.page_url(name)).text)
    texts.append(BeautifulSoup(texts[2], "html.parser").iframe["srcdoc"])
    texts += [run.job.read("report.html").decode(), run.bundle.read("figures/stimuli.svg").decode()]
    texts += [panel.get(run.study.page_url(name)).text for name in ("overview", "results")]
    assert [number for number, text in enumerate(texts) if "<u x" in text] == []
    assert mark in BeautifulSoup(texts[4], "html.parser").get_text()
    assert json.loads("".join(exports.DOWNLOADS["study.json"](study)))["title"] == mark
