"""What a trial records beside its answer, and the flags that follow from it."""

import io

import pandas as pd
import pytest

import explainee
from annotation.models import Event
from annotation.services import erasure, exports, publishing
from recruiting.services import lifecycle, review
from studies.limits import MAX_EVENTS_PER_TRIAL
from tests.support import building
from tests.support.items import Rehearsed, edit_design
from tests.support.studies import Visitor, let_time_pass


def event(key, kind="enlarged", target="", value="", time_ms=500):
    return {"key": str(key), "kind": kind, "target": target, "value": str(value), "time_ms": time_ms}


def events_of(study):
    return pd.read_csv(io.StringIO("".join(exports.DOWNLOADS["events.csv"](study))), keep_default_na=False)


def test_a_repeated_request_stores_an_event_once(make_study):
    study = make_study()
    visitor = Visitor(study).begin()
    let_time_pass(visitor.address, 1_000)
    first, second = event(1, target="=SUM(A1)"), event(2, "changed", "rating", "3 → 4", 900)

    for _ in range(2):
        assert visitor.post("events", position=0, events=[first, first]).status_code == 200
    for _ in range(2):
        visitor.send(0, {"rating": "4"}, events=[first, second])
    visitor.post("events", position=0, events=[second])

    assert events_of(study)[["screen", "time_ms", "event", "target", "value"]].to_numpy().tolist() == [
        [0, 500, "enlarged", "'=SUM(A1)", ""],
        [0, 900, "changed", "rating", "3 → 4"],
    ]


def test_events_are_kept_of_a_trial_that_was_never_answered_and_refused_for_a_later_one(make_study):
    study = make_study()
    visitor = Visitor(study).begin()
    replies = [visitor.post("events", position=at, events=[event(1, time_ms=10**9)]) for at in (0, 1, 999)]

    assert [reply.status_code for reply in replies] == [200, 409, 409]
    (row,) = events_of(study).itertuples()
    assert row.exclusion_reason == "did not finish" and row.time_ms < 10**6


def test_no_event_costs_a_participant_their_answer(make_study):
    visitor = Visitor(make_study()).begin()
    odd = [event(number, "display", "x" * 900, "a\0b", -5) for number in range(MAX_EVENTS_PER_TRIAL + 50)]

    assert visitor.send(0, {"rating": "4"}, events=[*odd, event("f", "display_failed")]).status_code == 200

    trial = visitor.participant.trials.get(position=0)
    assert trial.answer == {"rating": 4}
    kinds = pd.Series(trial.events.values_list("kind", flat=True)).value_counts().to_dict()
    assert kinds == {"display": MAX_EVENTS_PER_TRIAL, "too_many": 1, "display_failed": 1}


def test_the_consent_and_the_ethics_pack_name_the_events(make_study, panel):
    study = make_study(consent="My own text.")
    sentence = "We record neither your keystrokes nor the text that you copy."
    assert sentence in Visitor(study).page()
    assert sentence in study.consent_versions.get().text
    pack = panel.get(study.page_url("ethics-pack")).text
    assert sentence in pack and "Events during a trial, with their times" in pack


def test_a_study_whose_consent_does_not_name_events_records_none(make_study, researcher, panel):
    study = make_study(launch=False)
    edit_design(study, lambda design: design["stages"][0].pop("records_events"))
    lifecycle.launch(study, researcher)
    visitor = Visitor(study)
    assert "keystrokes" not in visitor.page()

    assert "data-events" not in visitor.begin().page()
    visitor.post("events", position=0, events=[event(1)])
    visitor.send(0, {"rating": "4"}, events=[event(2)])

    assert not Event.objects.exists()
    assert "events.csv" not in panel.get(study.page_url("export")).text


@pytest.mark.parametrize("by", ["withdrawal", "erasure"])
def test_events_go_with_the_answers(make_study, researcher, by):
    study = make_study()
    leaving, staying = (Visitor(study).begin().answer(2, events=[event(1)]) for _ in range(2))
    if by == "withdrawal":
        leaving.press("withdraw")
    else:
        erasure.erase(study, leaving.participant.pseudonym, researcher)
    leaving.post("events", position=0, events=[event(2)])

    assert events_of(study)["worker_id"].tolist() == [staying.participant.pseudonym] * 2
    assert Event.objects.count() == 2


@pytest.mark.parametrize("free_text", [False, True])
def test_words_that_an_own_display_reports_are_published_only_as_free_text(make_study, free_text):
    study = make_study()
    reported = [event(1, "display", "note", '"I am Ada"'), event(2, "display", "rooms", "-2.5")]
    Visitor(study).begin().answer(1, events=reported).answer()
    table = publishing.take_snapshot(study, free_text=free_text).tables["events.csv"].decode()
    assert ("Ada" in table, "-2.5" in table) == (free_text, True)


COPY, PASTE = [event(1, "copied", value=120)], [event(1, "pasted", "reason", 24)]
LINK = [event(1, "followed", "https://example.org")]


@pytest.mark.parametrize(
    ("trials", "sent", "remarks"),
    [
        (2, {"events": COPY}, ["copied the text of several cases"]),
        (1, {"events": COPY}, []),
        (6, {"events": [event(1, "copied", value=12)]}, []),
        (2, {"events": PASTE}, ["pasted an answer from elsewhere"]),
        (1, {"events": PASTE}, []),
        (1, {"events": [event(1, "pasted", "reason", 300)]}, ["pasted an answer from elsewhere"]),
        (3, {"away_ms": 8_000}, ["left the tab in many trials"]),
        (2, {"away_ms": 8_000}, []),
        (6, {"away_ms": 30_000, "events": LINK}, []),
    ],
)
def test_signs_of_automation_flag_with_their_reason_and_exclude_nobody(make_study, trials, sent, remarks):
    study = make_study()
    participant = Visitor(study).begin().answer(trials, **sent).answer().participant
    assert review.remarks(participant) == remarks
    assert participant in study.participants.usable()


def recheck_of(ratings, flagged, **options):
    table = ratings.assign(
        participant_flags=ratings["worker_id"].isin(flagged).map({True: "copied", False: ""})
    )
    analysis = explainee.fit(table, **options)
    return analysis, analysis.summary()["answer"][: analysis.summary()["sentences_on_first_screen"]]


def test_the_report_says_whether_its_answer_holds_without_the_flagged(researcher):
    built = building.Builder(researcher, "advice").use_samples().only_the_task().without_first_answer()
    for _ in range(2):
        built.save("design", action="remove conditions 1")
    ratings = Rehearsed(built.draft(places=24)).ratings
    people = ratings["worker_id"].unique()
    # Only the first twelve profit from the explanation. The others are right in every second trial.
    is_right = (ratings["display_index"] % 2 == 0) | (
        ratings["worker_id"].isin(people[:12]) & (ratings["condition"] != "none")
    )
    wrong = ratings["truth"].map({"positive": "negative", "negative": "positive"})
    ratings = ratings.assign(
        final_answer=ratings["truth"].where(is_right, wrong), final_answer_right=1 * is_right
    )

    _, unflagged = recheck_of(ratings, [])
    _, holding = recheck_of(ratings, people[-2:])
    analysis, failing = recheck_of(ratings, people[:12])
    _, nobody_left = recheck_of(ratings, people)

    assert unflagged[0].startswith("Accuracy was higher") and "flagged" not in " ".join(unflagged)
    assert holding == [
        *unflagged,
        "The answer holds without the 2 flagged participants: the same tests are significant.",
    ]
    assert failing[-1] == (
        "The answer does not hold without the 12 flagged participants. No significant difference between the "
        "conditions was found in accuracy."
    )
    assert "too few answers are left to check" in nobody_left[-1]
    alone, _ = recheck_of(ratings[~ratings["worker_id"].isin(people[:12])], [])
    assert analysis.reporting.rechecks[0][1] == alone.reporting.told.main_points()[:1]


def test_the_biases_of_real_readers_are_checked_without_the_flagged(reference_data):
    ratings = pd.read_csv(reference_data / "ratings" / "responses_en.csv")
    people = ratings["worker_id"].unique()
    options = {"engine": "builtin", "checks": False}

    analysis, sentences = recheck_of(ratings, people[6:], **options)
    alone, _ = recheck_of(ratings[ratings["worker_id"].isin(people[:6])], [], **options)

    before, after = (set(each.verdicts.query("p_holm < 0.05")["covariate"]) for each in (analysis, alone))
    assert before - after
    assert sentences[-1].startswith("The answer does not hold without the 44 flagged participants.")
    assert all(analysis.model.specification.label(name) in sentences[-1] for name in before - after)
