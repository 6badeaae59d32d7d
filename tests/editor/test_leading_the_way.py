"""The gallery, the checklist, the table of items, and the help on each page."""

import pytest
from bs4 import BeautifulSoup
from django.conf import settings
from django.core.files.uploadedfile import SimpleUploadedFile

from explainee.errors import InputError
from explainee.files import Source
from explainee.items.reading import read_cases
from recruiting.services import lifecycle
from studies.admin import manual, pages
from studies.models import Lab
from studies.registry import TEMPLATES
from tests.support.building import Builder
from tests.support.forms import Tab
from tests.support.items import made_up_cases


def soup(reply):
    return BeautifulSoup(reply.text, "html.parser")


def test_the_gallery_starts_with_ones_own_model_and_has_a_picture_for_each_template(panel):
    cards = soup(panel.get("/admin/studies/study/add/")).select(".gallery .card")
    assert [card.button["value"] for card in cards][:2] == ["advice", "cognitive-forcing"]
    assert {card.button["value"] for card in cards} == set(TEMPLATES)
    for card in cards:
        assert card.h3.text.endswith("?")
        assert panel.get(card.img["src"]).status_code == 200


@pytest.mark.parametrize("template", [name for name in TEMPLATES if name != "decision"])
def test_each_example_file_makes_a_study_that_can_be_launched(researcher, panel, template):
    Lab.objects.create(
        researcher=researcher, name="the Test Lab", contact="lab@example.org", retention="a year"
    )
    builder = Builder(researcher, template)
    material = builder.tab("material")
    example = panel.get(material.page.find("a", string="example file")["href"]).getvalue()
    field = material.page.select_one("input[type=file]")["name"]
    upload = material.values | {field: SimpleUploadedFile("example.csv", example)}
    understood = Tab(panel, panel.post(material.address, upload)["Location"])
    assert "Columns that are not used" not in understood.text
    assert "The study now has" in understood.send().text
    assert lifecycle.check_launch(builder.study).problems == []


def test_the_decision_study_has_samples_and_a_table_to_train_on(researcher, panel):
    builder = Builder(researcher, "decision").use_samples()
    assert builder.study.items.count() > 10
    # scikit-learn's diabetes data has 442 patients.
    lines = panel.get("/admin/studies/study/examples/decision.csv").getvalue().decode().splitlines()
    assert (len(lines), lines[0].endswith(",outcome")) == (443, True)


def test_the_example_questionnaire_loads(researcher, panel):
    builder = Builder(researcher, "advice").use_samples()
    example = panel.get(builder.tab("questionnaire").page.find("a", string="example file")["href"]).getvalue()
    builder.save("questionnaire", file=SimpleUploadedFile("questions.csv", example))
    assert [each.name for each in builder.study.stages[-2].questions] == ["rely", "wary", "job"]


def test_the_checklist_says_what_is_left(researcher, panel):
    def left():
        page = soup(panel.get(builder.study.get_absolute_url()))
        return page.h2.text, [step.a.text for step in page.select(".checklist li:has(.bad)")]

    builder = Builder(researcher, "advice")
    texts = "Read the consent and the instructions"
    assert left() == ("2 things left to do before the launch", ["Choose the items", texts])
    builder.use_samples().pay(reward="2")
    assert left()[1] == [texts, "Decide how to recruit and pay"]
    builder.pay(screen_out_reward="0.20")
    Lab.objects.create(
        researcher=researcher, name="the Test Lab", contact="lab@example.org", retention="a year"
    )
    assert (left(), lifecycle.check_launch(builder.study).problems) == (("Ready to launch", []), [])


def test_items_are_searched_previewed_moved_and_removed(researcher, panel):
    cases = made_up_cases(60, classes=("good", "bad"))
    cases[7] |= {"input": "A <b>unique</b> case", "truth": "odd", "explanations": {"llm": "It stands out."}}
    for case in cases:
        case["explanations"] = case["explanations"] if case is cases[7] else {"llm": "Because."}
    builder = Builder(researcher, "advice").use_cases(
        {k: v for k, v in each.items() if k != "id"} for each in cases
    )

    def listed(query=""):
        return [box["value"] for box in builder.tab("material", query).page.select("#items td input")]

    def change(**fields):
        return panel.post(builder.study.page_url("change-items"), fields, follow=True).text

    assert (len(listed()), listed("page=2")[0], listed("q=UNIQUE"), listed("q=odd")) == (
        50,
        "50",
        ["7"],
        ["7"],
    )
    preview = builder.tab("item", "name=7").page.iframe["srcdoc"]
    assert (preview.count("unique"), preview.count("It stands out.")) == (2, 1)

    assert "Moved to “practice”: 2 items" in change(item=["1", "2"], to="practice")
    assert listed("stage=practice") == ["1", "2"]
    for refused, cause in [
        ({"item": ["3", "gone"], "remove": ""}, "no longer in the study"),
        ({"to": "practice"}, "Tick at least one"),
        ({"item": "3", "to": "nowhere"}, "Choose one of the study"),
        ({"item": list(map(str, range(60))), "remove": ""}, "would leave no item"),
    ]:
        assert cause in change(**refused)
    assert "Removed: 1 item" in change(item="7", remove="")
    assert (builder.study.items.count(), builder.study.stages.class_questions[0].values) == (
        59,
        ["bad", "good"],
    )

    # A file for one stage leaves the moved items where they are.
    builder.use(
        "more.jsonl", b'{"id": "new", "input": "A", "prediction": "good", "truth": "bad"}', use="example"
    )
    assert (listed("stage=practice"), builder.study.items.count()) == (["1", "2"], 60)


def test_a_stage_without_items_takes_as_many_as_are_asked_for(researcher, panel):
    builder = Builder(researcher, "advice").use_cases(made_up_cases(24))
    assert builder.tab("design").page.select_one("[name=count-practice]")["value"] == "2"
    panel.post(builder.study.page_url("set-aside"), {"stage": "practice", "count-practice": "5"})
    assert builder.study.items.filter(stage="practice").count() == 5
    options = builder.tab("stage", f"index={builder.index_of('practice')}").page.select("[name=items] option")
    assert {"practice", "test"} <= {each["value"] for each in options}


def test_every_arrow_that_is_offered_moves_its_stage(researcher):
    builder = Builder(researcher, "advice").use_samples()
    offered = [each["value"] for each in builder.tab("design").page.select("button[value*=' stages ']")]
    arrows = [each for each in offered if not each.startswith("remove") and len(each.split()) == 3]
    assert ("up stages 1" in arrows, len(arrows) > 4) == (False, True)
    before = builder.study.stages
    for arrow in arrows:
        assert builder.save("design", action=arrow).study.stages != before
        builder.draft(stages=before)
    assert "must come in this order" in builder.tab("design").send(action="up stages 1").text


def test_each_pages_help_is_a_heading_of_the_manual(panel, make_study):
    for place in {*manual.OF_A_STUDY.values(), *manual.OF_OTHER_PAGES.values()}:
        page, _, anchor = place.partition("#")
        assert soup(panel.get(manual.address_of(page))).find(id=anchor or True), place
    with_help = {slug for slugs in manual.OF_A_STUDY for slug in slugs.split()}
    with_tabs = {slug for slug, page in pages.PAGES.items() if page.tab}
    assert with_help >= with_tabs == {slug for slugs in pages.TAB_GROUPS.values() for slug in slugs}
    power = soup(panel.get(make_study().page_url("power")))
    assert power.select_one("#help")["href"] == "/admin/manual/power.md"
    assert (settings.MANUAL.parent / "README.md").exists()
    assert panel.get("/admin/manual/%2e%2e/README.md").status_code == 404


def test_a_news_sheet_and_limes_own_cells_are_understood():
    sheet = (
        "Article ID,Headline,Gold label,Model prediction,LIME\n"
        "a0,Shares slide,Business,World,\"[('Shares', 0.5), ('slide', -0.25)]\"\n"
        'a1,United win,Sports,Sports,"[(np.str_(\'win\'), np.float64(1e-05)), (""np.int64(2)\'s"", 2)]"\n'
    )
    first, second = read_cases(Source("news.csv", sheet.encode())).cases
    assert (first.id, first.input, first.truth, first.prediction) == (
        "a0",
        "Shares slide",
        "Business",
        "World",
    )
    assert first.explanations["LIME"].weights == [("Shares", 0.5), ("slide", -0.25)]
    assert second.explanations["LIME"].weights == [("win", 1e-05), ("np.int64(2)'s", 2)]

    with pytest.raises(InputError, match="starts like JSON"):
        read_cases(Source("news.csv", sheet.replace("0.5", "open('x')").encode()))
    with pytest.raises(InputError, match="If one column holds the text, choose it as the input"):
        read_cases(Source("news.csv", b'Headline,Desk,LIME\nShares slide,City,"[0.5, 0.1]"\n'))
