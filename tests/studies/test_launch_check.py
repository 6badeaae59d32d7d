"""A study that launches can answer its question, and its defaults are right by themselves.

The files in material/ are made up.
"""

import random
from collections import Counter
from pathlib import Path

import pytest
from bs4 import BeautifulSoup
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db.models.signals import post_init
from hypothesis import given
from hypothesis import strategies as st
from rest_framework.test import APIClient

from annotation.services import rendering
from annotation.services.simulation import fill_with_simulated
from annotation.services.trials import build_trials
from editor import edits
from explainee.design.classes import Classes, likely_synonyms, sample_with_every_class, stratified_split
from explainee.errors import InputError
from explainee.files import Source
from explainee.items.reading import read_cases
from paradigms.cases.choices import change_classes
from recruiting.services import lifecycle
from studies.models import Item, Study
from studies.registry import TEMPLATES, task_of, template_named
from studies.services import drafts, items
from studies.services.study_file import export_study, import_study
from tests.support.forms import Tab
from tests.support.items import draft_of, edit_design, json_lines, made_up_cases, stage_named
from tests.support.studies import Visitor, fill_blanks, questions_in

MATERIAL = Path(__file__).parent / "material"
NEWS_ROLES = {
    "Article ID": "id",
    "Headline": "input",
    "Gold label": "truth",
    "Model prediction": "prediction",
    "GPT-4 rationale": "explanation",
}


@pytest.fixture
def api(researcher):
    client = APIClient()
    client.force_authenticate(researcher)
    return client


def from_file(owner, template, name, roles=None, **fields):
    study = fill_blanks(template_named(template).create(owner, **{"seed": 1} | fields))
    items.use_cases(study, read_cases(Source.open(MATERIAL / name), roles).cases, name)
    return study


def ready(owner, template, cases, **fields):
    return fill_blanks(draft_of(owner, template, cases, **fields))


def stored(study):
    return Study.objects.get(pk=study.pk)


def checked(study):
    return lifecycle.check_launch(stored(study))


def screens(study, seat=0):
    """Each trial of one seat, with its page."""
    task = task_of(stored(study))
    return [
        (trial, BeautifulSoup(rendering.trial_html(task, trial), "html.parser"))
        for trial in build_trials(task, seat, random.Random(seat))
    ]


def text_of_screens(study, seat=0):
    return " ".join(page.get_text(" ") for _, page in screens(study, seat))


def add_stage(study, kind):
    edit_design(study, lambda design: edits.add_stage(design, kind))


# Splits


@pytest.mark.parametrize("seed", range(3))
def test_every_class_is_in_learning_practice_and_test(researcher, seed):
    study = from_file(researcher, "forward-simulation", "four-classes.xlsx", NEWS_ROLES, seed=seed)
    add_stage(study, "practice")
    items.set_aside(study, "practice")
    counts = Counter((item.stage, item.data["prediction"]) for item in study.items.all())
    # Of 64 items, 16 have each prediction. A quarter of them are for learning.
    for name in ("World", "Sports", "Business", "Sci/Tech"):
        assert counts["learning", name] == 4 and counts["practice", name] in (1, 2)
        assert counts["test", name] == 12 - counts["practice", name]
    fact = checked(study).facts["Learning “first-learning”"]
    assert "Predictions: 4 “Business”, 4 “Sci/Tech”, 4 “Sports”, 4 “World”." in fact


@given(st.lists(st.integers(2, 30), min_size=1, max_size=6), st.integers(1, 16), st.randoms())
def test_both_sides_of_a_split_keep_even_a_rare_class(sizes, count, rng):
    classes = [Classes(prediction=str(name)) for name, size in enumerate(sizes) for _ in range(size)]
    rng.shuffle(classes)
    half = len(classes) // 2
    chosen = set(stratified_split(classes, min(count, half), half))
    assert min(count, half) <= len(chosen) <= max(count, len(sizes))
    assert {classes[index] for index in chosen} == set(classes)
    assert {each for index, each in enumerate(classes) if index not in chosen} == set(classes)


def test_a_random_sample_gives_its_last_place_to_a_missing_class():
    classes = [Classes("a", "a")] * 9 + [Classes("b", "a")]
    assert sample_with_every_class(classes, 4) == [0, 1, 2, 9]
    assert sample_with_every_class(classes[::-1], 4) == [0, 1, 2, 3]


def test_a_class_that_the_test_lacks_is_named_and_one_that_nobody_could_learn_is_refused(researcher):
    check = checked(from_file(researcher, "forward-simulation", "one-class.jsonl"))
    assert check.problems == []
    assert (
        "No item for “test” has the prediction “fraud”. You can move or add some under Material."
        in check.warnings
    )

    cases = [
        case | {"stage": "learning" if case["prediction"] == "good" else "test"} for case in made_up_cases()
    ]
    assert "nobody can learn it" in checked(ready(researcher, "forward-simulation", cases)).problems[0]


def test_a_plan_about_wrong_advice_needs_a_model_that_errs(researcher):
    study = ready(researcher, "advice", [case | {"prediction": case["truth"]} for case in made_up_cases()])
    assert checked(study).problems == [] and "The model is never wrong" in " ".join(checked(study).warnings)
    edit_design(study, lambda design: design["plan"].update(outcome="followed_wrong_advice"))
    assert "no item of the task counts towards it" in checked(study).problems[0]


# Classes


@pytest.mark.parametrize(
    ("name", "names"),
    [
        ("no-class-in-common.csv", {"LABEL_0": "0", "LABEL_1": "1"}),
        ("classes-spelt-twice.csv", {"non-toxic": "not toxic"}),
    ],
)
def test_classes_are_matched_before_a_launch(researcher, panel, api, name, names):
    study = fill_blanks(template_named("advice").create(researcher))
    upload = SimpleUploadedFile(name, (MATERIAL / name).read_bytes())
    review = Tab(panel, panel.post(study.page_url("material"), {"file": upload})["Location"]).send()
    assert "give both the same name" in review.text

    address = f"/api/v1/studies/{study.pk}/launch/"
    assert "Match the classes" in api.post(address).json()["detail"]
    assert "Launch the study" not in panel.get(study.page_url("launch")).text

    page = Tab(panel, study.page_url("classes"))
    page.send(**{field: names[value] for field, (value,) in page.values.items() if value in names})
    # In both files the model is wrong in rows 0, 4 and 8 of 12.
    assert "The model is right on 9 of 12 (75%)." in api.get(address).json()["facts"]["Task “test”"]
    assert "The model is right on 9 of 12 (75%)." in panel.get(study.page_url("launch")).text
    assert api.post(address).json()["state"] == "open"
    assert {len(question.options) for question in stored(study).stages.class_questions} == {2}


def test_a_script_matches_classes_and_a_further_file_gets_their_names(researcher, api):
    study = from_file(researcher, "advice", "classes-spelt-twice.csv")
    address = f"/api/v1/studies/{study.pk}/"
    before = export_study(study)
    for faulty in ({"names": {"mild": "a"}}, {"shown": {"age": True}}, {"names": {"toxic": "\0"}}):
        assert api.patch(address + "classes/", faulty, format="json").status_code == 400
    everything = {"names": dict.fromkeys(["toxic", "non-toxic", "not toxic"], "one")}
    assert "only one class" in api.patch(address + "classes/", everything, format="json").json()["detail"]
    assert export_study(stored(study)) == before

    matched = api.patch(address + "classes/", {"names": {"non-toxic": "not toxic"}}, format="json")
    assert matched.json()["problems"] == []
    more = b"id,text,prediction,truth\np1,Fine,non-toxic,not toxic\n"
    api.post(address + "items/?name=more.csv&stage=practice", more, content_type="text/csv")
    assert study.items.get(name="p1").data["prediction"] == "not toxic"


def test_classes_that_only_look_like_synonyms_can_be_confirmed(researcher):
    study = from_file(researcher, "advice", "classes-spelt-twice.csv")
    change_classes(study, distinct=True)
    assert checked(study).problems == [] and "right on 6 of 12" in checked(study).facts["Task “test”"]


def test_one_chance_confusion_in_a_small_sample_is_no_synonym():
    assert likely_synonyms([Classes("cat", "cat"), Classes("dog", "dog"), Classes("fox", "wolf")]) == []


def test_a_class_that_is_renamed_under_settings_has_that_name_everywhere(researcher, panel):
    study = from_file(researcher, "advice", "classes-0-1.csv")
    Tab(panel, study.page_url("settings")).send(
        **{"question.final_answer.0": "Negative", "question.final_answer.1": "Positive"}
    )
    pages = screens(study)
    facts = {each.text for _, page in pages for each in page.select(".case-facts dd")}
    assert facts == {"Negative", "Positive"}
    for question in stored(study).stages.class_questions:
        assert question.captions == {"0": "Negative", "1": "Positive"}
    traps = [page.get_text(" ") for trial, page in pages if trial.is_trap]
    assert len(traps) == 3 and all(
        "choose “Negative”" in each or "choose “Positive”" in each for each in traps
    )
    assert "The classes were “Negative” and “Positive”." in task_of(stored(study)).template.describe()


def test_a_class_that_is_renamed_in_one_question_by_a_script_is_renamed_in_all(researcher):
    study = from_file(researcher, "advice", "classes-0-1.csv")
    for label in ("Bad", "Worse"):
        design = drafts.design_of(study)
        stage_named(design, "test")["questions"][0]["options"][0]["label"] = label
        drafts.change_design(study, design)
        assert {question.captions["0"] for question in study.stages.class_questions} == {label}


# Fields


def test_a_field_that_gives_the_answer_away_is_hidden_until_it_is_shown(researcher, panel):
    study = from_file(researcher, "advice", "record-holds-truth.csv")
    assert "outcome" not in text_of_screens(study) and "job" in text_of_screens(study)
    assert checked(study).facts["Hidden fields"] == "outcome" and checked(study).problems == []
    assert "outcome" not in str(task_of(study).public_data(task_of(study).items[0]))

    Tab(panel, study.page_url("classes")).send(shown=["age", "job", "outcome"])
    assert "outcome" in text_of_screens(study) and checked(study).problems == []
    assert "The field “outcome” is shown" in " ".join(checked(study).warnings)
    copy = import_study(Source("study.json", export_study(stored(study)).encode()), researcher)
    assert "outcome" in text_of_screens(copy)


def records(field):
    return [
        case | {"input": {"age": 20 + 7 * n % 11, "extra": field(n, case)}}
        for n, case in enumerate(made_up_cases())
    ]


@pytest.mark.parametrize(
    ("field", "is_hidden"),
    [
        (lambda n, case: int(case["truth"] == "good"), True),
        (lambda n, case: case["prediction"].upper(), True),
        (lambda n, case: "paid" if case["truth"] == "good" else ["late", "lost"][n // 2 % 2], True),
        (lambda n, case: None if case["truth"] == "good" else f"2020-01-{n + 1:02}", True),
        (lambda n, case: f"person {n}", False),
        (lambda n, case: ["yes", "no"][n // 4 % 2], False),
    ],
)
def test_a_field_is_hidden_however_it_spells_the_answer(researcher, field, is_hidden):
    study = ready(researcher, "advice", records(field))
    assert task_of(study).settings.hidden_fields == ["extra"] * is_hidden


def test_a_number_that_sorts_the_classes_is_pointed_out(researcher):
    study = ready(researcher, "advice", records(lambda n, case: n + 100 * (case["truth"] == "good")))
    assert "The field “extra” is shown" in " ".join(checked(study).warnings)


def test_an_older_draft_that_shows_the_answer_is_refused(researcher):
    study = from_file(researcher, "advice", "record-holds-truth.csv")
    Study.objects.update(settings=study.settings | {"hidden_fields": []})
    assert "The field “outcome” gives the answer away" in checked(study).problems[0]


# Languages


@pytest.mark.parametrize("interface", ["ar", "en"])
def test_arabic_material_runs_from_the_right(researcher, interface):
    study = from_file(researcher, "advice", "arabic.csv", language=interface)
    assert (
        study.text_language == "ar"
        and "Arabic, and is read from right to left" in checked(study).facts["Language"]
    )
    pages = [page for _, page in screens(study)]
    reasons = [each for page in pages for each in page.select(".case-explanation .case-text")]
    heatmaps = [each for page in pages for each in page.select(".xp-heatmap")]
    assert reasons[0].text.startswith("BERT") and heatmaps
    assert {each["dir"] for each in reasons + heatmaps} == {"rtl"}


@pytest.mark.parametrize(
    ("interface", "named", "text", "expected"),
    [
        ("ar", "en", "The food was great and the service was friendly.", "en"),
        ("de", "en", "Das Essen war köstlich, aber die Bedienung ließ uns warten.", "de"),
        ("es", "en", "La película fue aburrida y el guión, peor aún.", "es"),
        ("en", "en", "Przesyłka dotarła szybko, ale opakowanie było zniszczone.", "pl"),
        ("en", "en", "הסרט היה מצוין ואהבתי אותו", "he"),
        ("en", "id", "Makanannya enak dan pelayanannya ramah.", "id"),
    ],
)
def test_the_language_of_the_material_follows_the_items(researcher, interface, named, text, expected):
    cases = [{"id": n, "input": text, "truth": "ab"[n], "prediction": "a"} for n in range(2)]
    study = draft_of(researcher, "advice", cases, language=interface, text_language=named)
    assert study.text_language == expected


@pytest.mark.parametrize("template", TEMPLATES)
def test_unedited_texts_follow_the_language(researcher, panel, template):
    study = template_named(template).create(researcher)
    in_arabic = template_named(template).create(researcher, language="ar")
    Tab(panel, study.page_url("settings")).send(language="ar")
    assert stored(study).title == in_arabic.title != study.title
    # A browser sends a text back with other line ends.
    assert stored(study).stages.model_dump_json().replace("\\r", "") == in_arabic.stages.model_dump_json()


def test_edited_paragraphs_and_filled_blanks_outlast_a_change_of_language(researcher):
    study = fill_blanks(template_named("advice").create(researcher, title="Mine"))
    edit_design(study, lambda design: design["stages"][-1].update(text="## Thank you\n\nMy own words."))
    drafts.change_design(study, {"language": "de"})
    in_german = fill_blanks(template_named("advice").create(researcher, language="de"))
    assert study.title == "Mine" and study.stages.consent == in_german.stages.consent
    assert study.stages.debrief.text == in_german.stages.debrief.text.partition("\n")[0] + "\n\nMy own words."


def test_the_explanation_that_the_export_calls_left_stands_on_the_left_in_arabic(researcher):
    study = from_file(researcher, "preference", "arabic.csv", language="ar")
    assert {each["dir"] for _, page in screens(study) for each in page.select(".case-pair")} == {"ltr"}


# Traps and stages


@pytest.mark.parametrize("with_another_task", [False, True])
@pytest.mark.parametrize("template", TEMPLATES)
def test_no_trap_shows_an_item_that_is_still_to_be_answered(make_study, template, with_another_task):
    study = make_study(template, items=8, launch=False, simulated=True, places=2)
    if with_another_task:
        add_stage(study, "task")
    for seat in range(4):
        pages = screens(study, seat)
        traps = [(trial, page) for trial, page in pages if trial.is_trap]
        assert len(traps) == study.stages.trap_count > 0
        for trap, page in traps:
            later = [trial for trial, _ in pages[trap.position :] if not trial.is_trap]
            asked = {each.item_id for each in later if questions_in(study, each)}
            assert trap.item_id not in asked - {None}
            assert "To show that you" in page.text or "Um zu zeigen" in page.text
    lifecycle.launch(study, study.owner)
    fill_with_simulated(study)
    assert set(study.participants.usable().values_list("failed_traps", flat=True)) == {0}


def test_practice_comes_before_the_first_test_of_a_forward_simulation(researcher, panel):
    study = ready(researcher, "forward-simulation", made_up_cases())
    add_stage(study, "practice")
    names = [stage.name for stage in study.stages if stage.type == "trials"]
    assert names == ["first-learning", "practice", "before", "second-learning", "after"]
    assert study.stages.test_before == "before"
    index = [getattr(stage, "name", "") for stage in study.stages].index("practice")
    assert Tab(panel, f"{study.page_url('stage')}?index={index}").page.find("h2", string="Practice")


@pytest.mark.parametrize("place", ["title", "option", "trap"])
def test_a_blank_in_any_text_is_refused_by_the_api_too(researcher, api, place):
    def leave_a_blank(design):
        task = stage_named(design, "test")
        part, name = {
            "title": (design, "title"),
            "option": (task["questions"][1], "lowest"),
            "trap": (task["traps"], "text"),
        }[place]
        part[name] += " [[later]]"

    study = ready(researcher, "advice", made_up_cases(6))
    edit_design(study, leave_a_blank)
    assert "filled in: later." in api.post(f"/api/v1/studies/{study.pk}/launch/").json()["detail"]


def test_traps_count_towards_the_limit_of_screens(researcher):
    def four_screens_an_item(design):
        design["stages"] = [stage for stage in design["stages"] if stage["type"] != "check"]
        edits.add_stage(design, "task")
        for stage in (stage_named(design, "test"), stage_named(design, "task")):
            stage["traps"] = stage_named(design, "test")["traps"] | {"count": 20}

    cases = [{"id": n, "input": "text", "truth": "ab"[n % 2], "prediction": "a"} for n in range(1000)]
    study = ready(researcher, "advice", cases)
    edit_design(study, four_screens_an_item)
    # 2 tasks × (1,000 items × 2 screens + 20 traps), and the questionnaire.
    assert checked(study).problems == [
        "A participant would get 4,041 screens, and the limit is 4,000. Under Design, give each "
        "participant fewer items."
    ]


def test_items_that_no_stage_shows_are_counted_apart(researcher):
    cases = [case | {"stage": "test" if n < 6 else "spare"} for n, case in enumerate(made_up_cases(10))]
    facts = checked(ready(researcher, "advice", cases)).facts
    assert (
        facts["Task “test”"].startswith("6 items and 3 attention checks.")
        and facts["Shown in no stage"] == "4 items"
    )


# Smaller things


def test_explanations_are_overwritten_only_by_choice(researcher, api):
    study = ready(researcher, "advice", made_up_cases(4))
    second = json_lines(made_up_cases(4, explanations={"llm": "Other words."}))
    with pytest.raises(InputError, match="already has another explanation called “llm”"):
        items.add_explanations(study, read_cases(Source("more.jsonl", second)).cases)
    assert study.items.first().explanations["llm"].text == "It rests on the plot."
    api.post(f"/api/v1/studies/{study.pk}/items/?add=true&replace=true", second, content_type="text/plain")
    assert study.items.first().explanations["llm"].text == "Other words."


def test_a_second_questionnaire_without_names_gets_names_of_its_own(researcher, api):
    study = template_named("preference").create(researcher)
    for _ in range(2):
        api.post(
            f"/api/v1/studies/{study.pk}/questions/", b"text\nFirst?\nSecond?\n", content_type="text/csv"
        )
    names = [question.name for question in stored(study).stages.questions]
    assert names[-4:] == ["question_1", "question_2", "question_3", "question_4"]


def test_participants_can_get_another_title_than_the_researchers(make_study, panel):
    study = make_study(title="Pilot on over-reliance")
    Tab(panel, study.page_url("settings")).send(public_title="Reading short texts")
    visitor = Visitor(study)
    for page in (visitor.page(), visitor.begin().page(), visitor.answer().page()):
        assert "Reading short texts" in page and "over-reliance" not in page


def test_saving_settings_keeps_a_study_shared_with_an_inactive_colleague(make_study, panel, colleague):
    study = make_study(launch=False)
    study.shared_with.add(colleague)
    colleague.is_active = False
    colleague.save()
    assert "were saved" in Tab(panel, study.page_url("settings")).send(places=8).text
    assert list(study.shared_with.all()) == [colleague]


def items_loaded(action):
    loaded = set()

    def note(instance, **_):
        loaded.add(instance.pk)

    post_init.connect(note, sender=Item)
    try:
        action()
    finally:
        post_init.disconnect(note, sender=Item)
    return len(loaded)


@pytest.mark.parametrize("template", ["advice", "heatmap-variants"])
def test_pages_that_show_few_items_load_few(researcher, panel, template):
    study = ready(researcher, template, made_up_cases(300))

    def opening(page):
        return lambda: panel.get(study.page_url(page)).status_code == 200 or pytest.fail(page)

    # A preview shows three items for each of up to four conditions.
    assert items_loaded(opening("design")) <= 12
    assert items_loaded(opening("material")) == 50
    lifecycle.launch(study, researcher)
    assert [items_loaded(opening(page)) for page in ("overview", "settings", "participants")] == [0, 0, 0]
