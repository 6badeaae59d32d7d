"""Conditions that differ in what people do: when advice comes, time limits, stages, items and bonuses."""

import io
import re
from collections import Counter

import pandas as pd
import pytest
from bs4 import BeautifulSoup

from annotation.models import Event
from annotation.services import exports, methods
from annotation.services.progress import blanks_by_condition
from explainee.errors import InputError
from explainee.files import Source
from recruiting.services import lifecycle, recruiting
from studies.registry import task_of
from studies.services import checks, drafts, study_file
from tests.support import building
from tests.support.building import Builder
from tests.support.items import Rehearsed, made_up_cases
from tests.support.studies import Visitor, fill_blanks, let_time_pass, new_study

SECRET = "The model's secret reasons"
ANSWER = {"final_answer": "good", "sureness": "3"}


def advice_study(researcher, count=4, **condition):
    """One condition, no first answer and no traps."""
    cases = made_up_cases(count, explanations={"llm": SECRET})
    built = Builder(researcher, "advice").use_cases(cases).only_the_task().without_first_answer()
    built.save("design", action="remove conditions 0").stage("test", trap_count=0)
    return built.condition("llm", **condition)


def at_first_trial(study):
    visitor = Visitor(study).begin()
    visitor.read_instructions_before(visitor.participant.trials.earliest("position"))
    return visitor


def has_advice(html):
    assert ("secret reasons" in html) == ("case-facts" in html)
    return "secret reasons" in html


def ratings_of(study):
    return pd.read_csv(io.StringIO("".join(exports.ratings_csv(study))))


def texts_read_by(visitor):
    """Return the words of every page and screen, from the consent to the last before the debrief."""
    pages = [visitor.page()]
    visitor.press("agree", version=1)
    while "sheet-end" not in (page := visitor.page()):
        pages.append(page)
        if "sheet-instructions" in page:
            visitor.press("start", page=visitor.participant.instructions_read)
        else:
            visitor.answer(1)
    return [" ".join(BeautifulSoup(page, "html.parser").body.get_text(" ").split()) for page in pages]


def test_a_script_that_asks_early_gets_no_advice_and_cannot_answer(researcher):
    visitor = at_first_trial(advice_study(researcher, advice="after a wait", wait_seconds=30).launch())
    assert not has_advice(visitor.page())
    let_time_pass(visitor.address, 25_000)

    early = [
        visitor.post("advice", position=0, time_ms=999_000),
        visitor.send(0, ANSWER, waits=False, time_ms=999_000),
        visitor.post("advice", position=1),
        visitor.send(1, ANSWER, waits=False),
        visitor.client.get(visitor.api),
    ]
    forged = {"key": "advice", "kind": "advice", "target": "", "value": "", "time_ms": 0}
    visitor.post("events", position=0, events=[forged, forged | {"key": "started", "kind": "started"}])

    assert [reply.status_code for reply in early] == [425, 425, 409, 409, 200]
    assert not any(has_advice(reply.json()["html"]) for reply in early)
    assert not has_advice(visitor.page())
    assert not visitor.participant.trials.filter(answer__isnull=False).exists()

    let_time_pass(visitor.address, 5_000)
    assert has_advice(visitor.post("advice", position=0).json()["html"])
    following = visitor.send(0, ANSWER, waits=False).json()
    assert following["position"] == 1 and not has_advice(following["html"])


def test_a_reload_does_not_restart_a_wait(researcher):
    visitor = at_first_trial(advice_study(researcher, advice="after a wait", wait_seconds=600).launch())
    visitor.page()
    let_time_pass(visitor.address, 400_000)
    assert 100_000 < int(re.search(r'data-until="advice" data-ms="(\d+)"', visitor.page())[1]) <= 200_000
    let_time_pass(visitor.address, 200_000)
    assert has_advice(visitor.page())


def test_advice_on_request_is_sent_only_when_it_is_asked_for(researcher):
    built = advice_study(researcher, advice="on request").stage("test", trap_count=1, feedback="on")
    study = built.launch()
    visitor = at_first_trial(study)
    for trial in visitor.participant.trials.filter(condition="llm").order_by("position"):
        assert not has_advice(visitor.page())
        if trial.position == 0:
            for _ in range(2):
                assert has_advice(visitor.post("advice", position=0, time_ms=0).json()["html"])
            assert has_advice(visitor.page())
        elif trial.role != "task":
            assert visitor.post("advice", position=trial.position).status_code == 409
        visitor.answer(1)

    ratings = ratings_of(study)
    assert ratings["advice_opened"].tolist() == [1, 0, 0, 0]
    assert ratings["advised"].tolist() == [1, 1, 1, 1]
    assert Event.objects.filter(kind="advice").count() == 1


def test_an_answer_before_the_least_time_is_refused(researcher):
    visitor = at_first_trial(advice_study(researcher, least_seconds=60).launch())
    assert has_advice(visitor.page())
    assert visitor.send(0, ANSWER, time_ms=30_000).status_code == 425
    assert visitor.send(0, ANSWER, time_ms=30_000).status_code == 200


def test_blanks_are_taken_only_after_the_greatest_time_and_a_late_answer_is_kept(researcher):
    study = advice_study(researcher, most_seconds=60).launch()
    visitor = at_first_trial(study)
    visitor.page()
    half = {"final_answer": "", "sureness": "2"}

    assert visitor.send(0, half, time_ms=20_000).status_code == 400
    assert visitor.send(0, half, time_ms=60_000).status_code == 200
    visitor.send(1, ANSWER, time_ms=100_000)
    visitor.answer()

    ratings = ratings_of(study)
    assert ratings["timed_out"].tolist() == [1, 0, 0, 0]
    assert ratings["final_answer"].isna().tolist() == [True, False, False, False]
    assert ratings["sureness"][0] == 2
    late = Event.objects.get(kind="late")
    assert (late.trial.position, late.trial.answer["final_answer"]) == (1, "good")


def test_word_ratings_that_time_out_stay_out_of_the_chart_and_the_model(researcher, panel):
    from explainee.perception.ratings import read_ratings

    study = new_study(researcher, items=4, launch=False, traps=0)
    drafts.change_design(study, {"conditions": [study.conditions[0].model_dump() | {"most_seconds": 5}]})
    lifecycle.launch(study, researcher)
    visitor = at_first_trial(study)
    visitor.page()
    visitor.send(0, {"rating": ""}, time_ms=5_000)
    visitor.answer()

    assert panel.get(study.page_url("overview")).status_code == 200
    assert blanks_by_condition(task_of(study)).total() == 1
    read = read_ratings(exports.ratings_source(study))
    assert len(read.table) == 3
    assert read.notes == ["Left out: 1 trial whose time ran out before a rating."]


@pytest.mark.parametrize("template", ["advice", "estimation", "cognitive-forcing"])
def test_people_without_a_model_are_not_told_about_one(researcher, template):
    built = Builder(researcher, template).use_samples().stage("test", per_participant=2)
    built.save("condition", label="Alone", explanation="", shows_prediction=False)
    built.save("arrangement", who_sees_what="between")
    built.ask(
        "test",
        "scale",
        text="Did the model help?",
        lowest="No",
        highest="Yes",
        shown_to="people with a model",
    )
    while len(built.study.conditions) > 2:
        built.save("design", action="remove conditions 0")
    study = built.launch()

    advised, alone = (" ".join(texts_read_by(Visitor(study))) for _ in range(2))

    assert "Did the model help?" in advised and "The model is sometimes wrong" in advised
    assert "What you will do" in alone
    assert not re.search("model|advice|predict|explanation", alone, re.IGNORECASE)
    assert not any("have no model" in each for each in checks.launch_warnings(task_of(study)))


def test_the_launch_check_finds_a_model_in_what_people_without_one_read(researcher):
    built = building.cognitive_forcing(researcher).stage("consent", text="You will work with an AI.")
    warnings = checks.launch_warnings(task_of(built.study))
    assert [
        each for each in warnings if "“Alone” have no model, but would read of one in the consent." in each
    ]


def test_a_group_without_first_instructions_stops_the_launch(researcher):
    built = building.cognitive_forcing(researcher)
    built.add_stage("check").save("design", action=f"up stages {built.index_of('check')}")
    built.save("design", action=f"remove stages {built.index_of('instructions') + 1}")
    (problem,) = checks.design_problems(task_of(built.study))
    assert problem.startswith("The participants of “Alone” get no instructions before they start.")


def test_within_subjects_a_condition_brings_its_instructions_and_its_check(researcher):
    built = Builder(researcher, "advice").use_cases(made_up_cases(6)).only_the_task().without_first_answer()
    built.stage("test", trap_count=0).add_instructions("Now come the colours.", "lime").add_stage("check")
    built.stage("check", shown_to="chosen", conditions=["lime"])
    study = built.launch()

    for _ in range(3):
        visitor = Visitor(study).begin()
        trials = list(visitor.participant.trials.order_by("position"))
        start = [each.condition for each in trials].index("lime")
        roles = [each.role for each in trials]
        assert roles[start : start + 5] == ["instructions", "check", "check", "task", "task"]
        assert Counter(roles) == {"task": 6, "instructions": 1, "check": 2, "questionnaire": 1}
    visitor.answer(start).read_instructions_before(trials[start])
    assert "Now come the colours." in visitor.page()
    visitor.send(start, {})
    again = visitor.send(start + 1, {"check": "No"}).json()["html"]
    assert "Now come the colours." in again and again.count("What you will do") == 1
    assert "read instructions (only in “lime”), before each such block" in methods.describe_design(study)


def test_each_condition_gets_its_item_set_its_instructions_and_its_bonus(researcher, reference_data):
    study = building.costs_and_benefits(researcher, reference_data).launch(places=4)

    for difficulty, bonus, pence in [("easy", "£0.05", 5), ("hard", "£0.13", 13)] * 2:
        visitor = Visitor(study)
        read = " ".join(texts_read_by(visitor))
        trials = visitor.participant.trials.filter(role="task")
        assert len({each.item_id for each in trials}) == 4
        assert {each.item.covariates["difficulty"] for each in trials} == {difficulty}
        assert Counter(each.condition for each in trials) == {f"none-{difficulty}": 2, f"map-{difficulty}": 2}
        assert ("pay more" in read) == (difficulty == "hard")
        assert set(re.findall(r"£\d\.\d\d", read)) == {bonus}
        # 250% of 5 pence is 12.5, and they are paid the 13 that they were told.
        right = sum(each.answer["final_answer"] == each.item.data["truth"] for each in trials)
        assert (
            sum(study.payments.filter(participant=visitor.participant).values_list("amount", flat=True))
            == pence * right
        )

    assert (
        "a bonus of £0.05 in “No explanation, easy” and “map, easy” and £0.13 in “No explanation, hard” and "
        "“map, hard”."
    ) in recruiting.describe(study)


def test_within_subjects_item_sets_are_dealt_apart_and_each_case_says_its_bonus(researcher, reference_data):
    built = building.costs_and_benefits(researcher, reference_data).save(
        "arrangement", who_sees_what="within"
    )
    study = built.launch(places=4)
    met = Counter()
    for _ in range(4):
        visitor = Visitor(study).begin()
        for trial in visitor.participant.trials.filter(role="task"):
            assert trial.condition.endswith(trial.item.covariates["difficulty"])
            met[trial.item.name, trial.condition] += 1
    assert (len(met), set(met.values())) == (16, {2})

    first = visitor.participant.trials.filter(role="task", condition="map-hard").earliest("position")
    visitor.answer(first.position).read_instructions_before(first)
    assert "Bonus for this case: up to \u2066£0.13" in visitor.page()


def test_item_sets_that_overlap_or_are_empty_and_a_share_of_no_bonus_stop_the_launch(
    researcher, reference_data
):
    built = building.costs_and_benefits(researcher, reference_data).pay(right_answer_bonus="")
    assert "the study has none" in " ".join(lifecycle.launch_problems(fill_blanks(built.study)))
    built.condition("map-easy", item_set="")
    assert "overlap" in checks.design_problems(task_of(built.study))[0]
    built.use_cases(made_up_cases(6, explanations={"map": "A text."}))
    assert "whose difficulty is “easy”, and “test” has none" in " ".join(
        checks.design_problems(task_of(built.study))
    )


def test_the_published_study_keeps_its_item_sets_and_no_other_covariate(researcher, reference_data):
    rehearsed = Rehearsed(building.costs_and_benefits(researcher, reference_data, count=24).draft(places=16))
    content = rehearsed.bundle.read("study.json")
    again = study_file.import_study(Source("study.json", content), researcher)

    assert b"Ada Lovelace" not in content and "owner" not in rehearsed.ratings
    assert checks.preview_problems(task_of(again)) == []
    assert (rehearsed.ratings["difficulty"] == rehearsed.ratings["item_set"]).all()
    right = rehearsed.ratings.groupby("condition")["final_answer_right"].mean()
    assert rehearsed.measure("accuracy") == pytest.approx(right.to_dict())
    assert "In it, the task drew on the 12 items whose difficulty is “hard”." in rehearsed.methods


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"advice": "after a wait", "most_seconds": 20}, "greatest time must be longer"),
        ({"advice": "on request", "explanation": "", "shows_prediction": False}, "needs the prediction"),
    ],
)
def test_a_procedure_that_nobody_could_follow_is_refused(researcher, fields, cause):
    with pytest.raises(AssertionError, match=cause):
        advice_study(researcher, **fields)


def test_word_rating_cannot_hold_back_its_heatmap(researcher):
    study = new_study(researcher, launch=False)
    with pytest.raises(InputError, match="cannot show"):
        drafts.change_design(
            study, {"conditions": [study.conditions[0].model_dump() | {"advice": "on request"}]}
        )


def test_cognitive_forcing_is_analysed_whether_or_not_the_advice_was_opened(researcher):
    built = building.cognitive_forcing(researcher, wait=30, count=24).condition("at-once", most_seconds=20)
    rehearsed = Rehearsed(built.draft(places=30))
    ratings, events = rehearsed.ratings, rehearsed.table("data/events.csv")

    on_request = ratings[ratings["condition"] == "on-request"]
    opened = events[(events["target"] == "on request") & events["exclusion_reason"].isna()]
    assert 0 < len(opened) < len(on_request)
    assert rehearsed.measure("advice_opened") == {"on-request": pytest.approx(len(opened) / len(on_request))}
    wrong = ratings[(ratings["prediction"] != ratings["truth"]) & (ratings["condition"] != "alone")]
    followed = (wrong["final_answer"] == wrong["prediction"]).groupby(wrong["condition"]).mean()
    assert rehearsed.measure("followed_wrong_advice") == pytest.approx(followed.to_dict())
    planned = rehearsed.table("comparisons.csv").query("planned")
    assert planned[["a", "b"]].to_numpy().tolist() == [
        ["at-once", key] for key in ("on-request", "after-a-wait", "after-a-first-answer")
    ]
    assert set(ratings.dropna(subset="first_answer")["condition"]) == {"after-a-first-answer"}

    # The first answer's screen counts, or that condition would look as quick as the others.
    trials = rehearsed.study.participants.usable().filter(trials__condition="after-a-first-answer")
    spent = trials.filter(trials__role__in=["task", "first_answer"]).distinct().first()
    own = spent.trials.filter(role__in=["task", "first_answer"]).values_list("time_ms", flat=True)
    assert ratings.loc[ratings["worker_id"] == spent.pseudonym, "completion_time_ms"].sum() == sum(own)

    said = dict(
        re.findall(r"The condition “([^”]+)” showed [^.]*\.(?: In it, ([^.]*)\.)?", rehearsed.methods)
    )
    assert said == {
        "At once": "no first answer was asked for; the advice appeared with the case; each screen of a case "
        "disappeared after 20 s, leaving open questions blank",
        "On request": "no first answer was asked for; the advice appeared only if the participant asked "
        "for it",
        "After a wait": "no first answer was asked for; the advice appeared after 30 s, and no answer was "
        "accepted before",
        "After a first answer": "participants first answered unaided; the advice appeared right after "
        "that answer",
        "Alone": "no first answer was asked for",
    }
    assert "“Alone” showed no explanation, and never the prediction." in rehearsed.methods
