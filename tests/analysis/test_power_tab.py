"""Planning for a difference between a study's conditions, in the panel and on the command line."""

import json

import pandas as pd
import pytest
from django.utils.html import strip_tags
from playwright.sync_api import expect

from analysis.models import PowerPlan
from analysis.services import power
from analysis.services.power_plans import comparison_plan, measures_of
from explainee.design.plan import Plan
from explainee.power.conditions.curve import ComparisonCurve
from explainee.power.conditions.plan import ComparisonPlan
from explainee.power.conditions.study import lay_out
from explainee.power.runs import estimate_power
from studies.models import Job
from studies.registry import task_of
from studies.services.plans import plan_outcomes
from tests.support.commands import explainee
from tests.support.studies import logged_in

COMPARING = [
    *("three-displays", "heatmap-variants", "decision", "forward-simulation", "advice"),
    *("estimation", "explanation-rating", "preference"),
]
# People choose between two explanations, so they must meet both.
DESIGNS = [(name, True) for name in COMPARING] + [(name, False) for name in COMPARING[:-1]]


def submit(panel, study, measure="", **fields):
    address = f"{study.page_url('power')}?measure={measure}"
    form = panel.get(address).context["form"]
    shown = {field.name: field.value() for field in form if field.value() is not None}
    return panel.post(address, shown | {"participants": "24", "replicates": 2} | fields)


def started():
    return ComparisonPlan.model_validate_json(PowerPlan.objects.get(kind=power.PLAN).read("plan.json"))


@pytest.mark.parametrize(("template", "within_subjects"), DESIGNS)
def test_every_template_plans_for_its_primary_outcome(panel, make_study, run_jobs, template, within_subjects):
    study = make_study(template, items=None, launch=False, within_subjects=within_subjects)

    address = submit(panel, study, participants="60").url
    run_jobs()

    plan, page = started(), panel.get(address).text
    assert (plan.measure.key, plan.is_planned) == (study.plan.outcome, True)
    assert f"compared {'within' if within_subjects else 'between'} subjects" in page
    assert "80% power from" in page and "count as misses" not in page


@pytest.mark.parametrize("template", COMPARING)
def test_every_measure_is_one_of_the_report_and_can_be_tested(make_study, template):
    study = make_study(template, items=None, launch=False)

    for key, measure in measures_of(study).items():
        plan = comparison_plan(study, measure, participants=[60], replicates=1)

        assert key in plan_outcomes(task_of(study))
        assert estimate_power(ComparisonCurve, plan).table["tested"].item() == 1, key


@pytest.mark.parametrize("within_subjects", [True, False])
def test_simulated_seats_get_the_sentences_and_displays_of_real_ones(make_study, take_part, within_subjects):
    study = make_study("three-displays", items=6, within_subjects=within_subjects)
    plan = comparison_plan(study, measures_of(study)["tracking"])
    keys = list(plan.conditions)

    people = [take_part(study, f"person-{number}", answers=0) for number in range(4)]

    simulated = lay_out(plan, 4)
    for seat, person in enumerate(people):
        real = {(each.item.position, each.condition) for each in person.trials.filter(role="task")}
        own = simulated[simulated["participant"] == seat]
        assert {(row.item, keys[row.condition]) for row in own.itertuples()} == real
        assert plan.screens == person.trials.count()


@pytest.mark.parametrize("template", ["advice", "forward-simulation"])
def test_the_price_covers_every_screen_of_every_stage(make_study, take_part, template):
    study = make_study(template, items=None)

    plan = comparison_plan(study, next(iter(measures_of(study).values())))

    assert plan.screens == take_part(study, "somebody", answers=0).trials.count()


def test_the_analysis_plan_sets_the_measure_the_pair_and_the_family(panel, make_study):
    study = make_study("advice", items=None, launch=False)
    *_, one, other = study.condition_labels
    study.plan = Plan(outcome="followed_wrong_advice", comparisons=[[other, one]])
    study.save()

    submit(panel, study)

    plan = started()
    assert (plan.measure.key, plan.first, plan.second) == ("followed_wrong_advice", other, one)
    assert "Holm" not in ComparisonCurve(plan, []).criterion


def test_a_primary_outcome_that_cannot_be_simulated_is_named(panel, make_study):
    study = make_study("decision", launch=False, plan=Plan(outcome="f1"))

    assert "“f1”, cannot be simulated" in panel.get(study.page_url("power")).text


def test_a_study_of_one_condition_is_sent_to_the_plan_for_biases(panel, make_study):
    page = panel.get(make_study(launch=False).page_url("power")).text

    assert "only one condition" in page and "Plan for biases" in page


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"differences": "10"}, "Differences worth finding: From a level of 0.7, a difference of 10"),
        ({"differences": "0,1"}, "Differences worth finding: Write decimals with a point"),
        ({"differences": "nan"}, "Differences worth finding: It must be a finite number"),
        ({"differences": ".1 .2 .11 .12 .13 .14 .15"}, "Differences worth finding: Give at most 6"),
        ({"level": 70}, "Level in the first: It must be less than 1"),
        ({"second": "none", "first": "none"}, "With: Choose two different conditions"),
        ({"trials": 1}, "Trials: A participant meets 4 conditions"),
        ({"item": 3}, "Between items: Together, the standard deviations are more"),
        ({"participant": -1}, "Between participants: It must be greater than or equal to 0"),
    ],
)
def test_bad_input_is_explained_under_its_fields_label_and_starts_nothing(panel, make_study, fields, message):
    study = make_study("advice", items=None, launch=False)

    assert message in strip_tags(submit(panel, study, **fields).text)
    assert not Job.objects.exists()


def test_the_tab_and_its_plans_are_private(panel, make_study, colleague):
    study = make_study("decision", launch=False)
    address = submit(panel, study).url
    other = logged_in(colleague)

    assert other.get(study.page_url("power")).status_code == other.get(address).status_code == 404


def test_the_command_gives_what_the_panel_gives(panel, make_study, run_jobs, tmp_path):
    study = make_study("decision", items=None, launch=False, within_subjects=False, seed=0)
    submit(panel, study, differences="0, 0.15", participants="20, 40", participant=0.1, replicates=10)
    run_jobs()
    flags = "--difference 0 --difference 0.15 --participants 20,40 --sd participant=0.1 --replicates 10"

    run = explainee("power", "--template", "decision", "--between", *flags.split(), "--out", tmp_path)

    assert run.returncode == 0, run.stderr
    stored = power.result_of(PowerPlan.objects.get(kind=power.PLAN))
    assert (tmp_path / "power.csv").read_bytes() == stored.read("power.csv")
    assert list(pd.read_csv(tmp_path / "power.csv")["effect"].unique()) == ["accuracy+0", "accuracy+0.15"]
    assert len(json.loads((tmp_path / "plan.json").read_text())["groups"]) == len(study.conditions)


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--difference 0.1", "--difference needs a --template or a --study"),
        ("--template decision --difference 3", "--difference: From a level of 0.6"),
    ],
)
def test_the_command_names_the_flag_that_is_wrong(tmp_path, flags, message):
    run = explainee("power", *flags.split(), "--out", tmp_path / "plan")

    assert (run.returncode, (tmp_path / "plan").exists()) == (2, False)
    assert message in run.stderr


def test_a_researcher_plans_a_difference_on_a_phone(live, page):
    live.log_in(page)
    study = live.make_study("advice", items=None, launch=False)
    page.set_viewport_size({"width": 390, "height": 844})
    page.goto(live.url + study.page_url("power"))
    page.get_by_label("Participants", exact=True).fill("200")
    page.get_by_label("Differences worth finding").fill("0.25")
    page.get_by_label("Replicates").fill("4")

    page.get_by_role("button", name="Simulate").click()

    expect(page.get_by_role("row", name="A difference of +0.25")).to_contain_text("100%", timeout=120_000)
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
