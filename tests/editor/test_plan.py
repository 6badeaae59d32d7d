"""A study's analysis plan, from the Design tab to the methods text."""

import json

import pytest

from annotation.services.plan_text import describe_plan
from explainee.analysis.design import AnalysisPlan
from explainee.errors import InputError
from explainee.files import Source
from recruiting.services import lifecycle
from studies.models import Study
from studies.registry import task_of, template_named
from studies.services import drafts, plans
from studies.services.study_file import export_study, import_study
from tests.support.forms import Tab
from tests.support.items import Rehearsed, draft_of, edit_design, made_up_cases, stage_named

TRUST = {"type": "scale", "text": "Trust <b>it</b>?", "points": 5, "lowest": "No", "highest": "Yes"}


@pytest.fixture
def study(researcher):
    return draft_of(researcher, "advice", made_up_cases(12))


def plan_of(study):
    return plans.analysis_plan(task_of(Study.objects.get(pk=study.pk)))


@pytest.mark.parametrize(
    ("template", "outcome", "pairs"),
    [
        ("sentiment-en", "biases", 0),
        ("factcheck-de", "biases", 0),
        ("three-displays", "tracking", 3),
        ("heatmap-variants", "tracking", 6),
        ("decision", "accuracy", 3),
        ("forward-simulation", "accuracy_change", 0),
        ("advice", "accuracy", 0),
        ("preference", "head_to_head", 0),
    ],
)
def test_a_new_draft_starts_with_its_templates_plan(researcher, template, outcome, pairs):
    plan = plan_of(template_named(template).create(researcher))
    assert (plan.outcome, len(plan.pairs)) == (outcome, pairs)


def test_a_rule_follows_the_conditions_that_measure_the_outcome(study):
    assert plan_of(study) == AnalysisPlan(outcome="accuracy", pairs=(("none", "lime"), ("none", "llm")))
    drafts.change_design(study, {"plan": {"outcome": "switched", "comparisons": "baseline"}})
    edit_design(study, lambda design: design["conditions"][0].update(shows_prediction=False))
    assert plan_of(study).pairs == (("lime", "llm"),)


def test_the_main_measure_follows_the_stages(researcher):
    study = draft_of(researcher, "forward-simulation", made_up_cases(12))
    edit_design(study, lambda design: design["stages"].remove(stage_named(design, "before")))
    assert plan_of(study).outcome == "accuracy"


def test_the_form_chooses_pairs_and_a_question_which_then_cannot_go(panel, study):
    def form():
        return Tab(panel, study.page_url("plan"))

    def design():
        return Tab(panel, study.page_url("design"))

    assert "Tick at least one" in form().send(comparisons="chosen", pairs=[]).text
    page = form().send(outcome="sureness", comparisons="chosen", pairs=["lime llm"])
    assert "the answer to “How sure are you?”" in page.text and "“llm” against “lime”" in page.text
    assert "The plan compares the condition “llm”" in design().send(action="remove conditions 2").text
    settings = Tab(panel, study.page_url("settings")).send(conditions=["none", "lime"])
    assert "The plan compares the condition “llm”" in settings.text
    assert "would not measure" in design().send(action="remove stages 7 questions 1").text
    Tab(panel, study.page_url("question") + "?stage=7&page=questions&index=1").send(name="certainty")
    assert plan_of(study) == AnalysisPlan(outcome="certainty", pairs=(("lime", "llm"),))
    form().send(outcome="")
    assert plan_of(study) is None
    assert "No analysis plan is recorded" in panel.get(study.page_url("ethics-pack")).text


@pytest.mark.parametrize(
    ("plan", "cause"),
    [
        ({"outcome": "speed"}, "choices would be: accuracy, "),
        ({"outcome": "accuracy", "comparisons": [["lime", "lime"]]}, "two different"),
        ({"outcome": "accuracy", "comparisons": [["lime", "llm"], ["llm", "lime"]]}, "listed twice"),
        ({"outcome": "accuracy", "comparisons": []}, "plan"),
    ],
)
def test_a_faulty_plan_is_refused(study, plan, cause):
    with pytest.raises(InputError, match=cause):
        drafts.change_design(study, {"plan": plan})


def test_a_plan_travels_and_freezes_and_is_never_made_up(panel, study, researcher):
    drafts.change_design(study, {"plan": {"outcome": "switched", "comparisons": [["llm", "lime"]]}})
    document = json.loads(export_study(study))

    def imported():
        return import_study(Source("study.json", json.dumps(document).encode()), researcher, simulated=True)

    assert plan_of(imported()) == plan_of(drafts.clone(study, researcher)) == plan_of(study)
    del document["plan"]
    old = imported()
    lifecycle.launch(old, researcher)
    assert describe_plan(task_of(old)) is None and plan_of(drafts.clone(old, researcher)) is None
    assert "No analysis plan was recorded before launch" in panel.get(old.page_url("ethics-pack")).text
    with pytest.raises(InputError, match="frozen"):
        drafts.change_design(old, {"plan": {"outcome": "accuracy"}})


def test_a_decision_study_can_rest_on_a_question_that_is_called_like_a_measure(panel, researcher):
    study = template_named("decision").create(researcher, places=8, seed=1)
    task_of(study).template.use_sample_material(20)
    question = TRUST | {"name": "accuracy", "column": "accuracy"}
    edit_design(study, lambda design: design["stages"][3]["questions"].append(question))
    drafts.change_design(study, {"plan": {"outcome": "accuracy_question", "comparisons": [["text", "both"]]}})
    pack = panel.get(study.page_url("ethics-pack")).text
    assert "The primary outcome is the answer to “Trust &lt;b&gt;it&lt;/b&gt;?”" in pack

    run = Rehearsed(study)
    means = run.ratings.groupby("condition")["accuracy"].mean()
    assert run.table("conditions.csv").set_index("condition")["estimate"].to_dict() == pytest.approx(
        dict(means)
    )
    (test,) = run.table("comparisons.csv").query("planned").itertuples()
    assert test.difference == pytest.approx(means["both"] - means["text"]) and test.p_planned == test.p_value
    assert "We planned 1 comparison on it: “Text and graphic” against “Text”." in run.methods
