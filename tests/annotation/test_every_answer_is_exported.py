"""Whatever a design asks, and wherever a participant stops, each answer is in an export."""

import csv
import io
from collections import Counter
from itertools import count

import pytest
from django.db import transaction
from hypothesis import HealthCheck, assume, given, settings
from hypothesis import strategies as st

from analysis.services.reports import save_files
from annotation.services import exports
from explainee.errors import InputError
from recruiting.services import lifecycle
from studies.services import drafts
from tests.support.items import Rehearsed, draft_of, edit_design, made_up_cases, stage_named
from tests.support.studies import Visitor, questions_in

SHAPES = {
    "scale": {"points": 5, "lowest": "Little", "highest": "Much"},
    "choice": {"options": [{"value": "NA", "label": "None"}, {"value": "=b", "label": "B", "code": 7}]},
    "slider": {"lowest": "Low", "highest": "High"},
    "number": {"minimum": -50, "whole": False},
    "text": {},
}
# What is sent, and what a table must then hold. A leading apostrophe keeps a spreadsheet from running text.
VALUES = {
    "scale": [(str(point), str(point)) for point in range(1, 6)],
    "choice": [("NA", "NA"), ("=b", "7")],
    "slider": [("0", "0"), ("37", "37"), ("100", "100")],
    "number": [("-2.5", "-2.5"), ("0", "0"), ("41", "41")],
    "text": [("NA", "NA"), ("=1+1", "'=1+1"), ('one, "two"\nthree', 'one, "two"\nthree')],
}
# Few enough to meet again, and some are names that the exports use themselves.
COLUMNS = ["trust", "Trust", "answer", "role", "screen", "signed_saliency"]


def rows(study, name):
    return list(csv.DictReader(io.StringIO("".join(exports.DOWNLOADS[name](study)), newline="")))


def question(name, kind="scale", **more):
    return {"type": kind, "name": name, "column": name, "text": f"About {name}?", **SHAPES[kind], **more}


def add_random_stages(design, draw, hides_the_model, calibrates):
    names = (f"q{number}" for number in count())

    def page(least=0):
        questions = [
            question(next(names), kind, optional=draw(st.booleans()))
            for kind in draw(st.lists(st.sampled_from(list(SHAPES)), min_size=least, max_size=2))
        ]
        for each in questions:
            if draw(st.integers(0, 3)) == 3:
                each["column"] = draw(st.sampled_from(COLUMNS))
        return questions

    task = [stage for stage in design["stages"] if stage.get("role") == "task"][-1]
    stages = []
    kinds = ["task", "practice", "learning", "check", "questionnaire", *["calibration"] * calibrates]
    for number, kind in enumerate(
        draw(st.permutations(["task", *draw(st.lists(st.sampled_from(kinds), max_size=3))]))
    ):
        if kind == "check":
            asked = [question(next(names), "choice", right_answer="NA")]
            stages.append({"type": "check", "questions": asked, "attempts": draw(st.integers(1, 3))})
        elif kind == "questionnaire":
            stages.append({"type": "questionnaire", "questions": page(least=1)})
        else:
            stage = task | {"name": f"stage{number}", "role": kind, "interleaved": False}
            stage["questions"] = task["questions"] + page()
            stage["first_questions"] = task["first_questions"] + (page() if hides_the_model else [])
            stage["block_questions"] = page()
            stage["traps"] = task["traps"] | {"count": draw(st.integers(0, 2))}
            if stage["first_questions"] and not task["first_questions"]:
                stage["traps"] = None
            stages.append(stage)
    opening = [design["stages"][0], {"type": "instructions", "text": "Answer."}]
    design["stages"] = [*opening, *stages, design["stages"][-1]]


def answer_at_random(study, random):
    """Take part for a while. Return each screen, with its questions and the cells that they must fill."""
    visitor, answered = Visitor(study).begin(), []
    participant = visitor.participant
    for _ in range(random.choice([200, random.randint(1, 12)])):
        trial = participant.trials.filter(answered_at=None).order_by("position").first()
        if trial is None:
            break
        sent, expected = {}, []
        for asked in questions_in(study, trial):
            choices = VALUES.get(asked.type) if asked.name[0] == "q" else None
            choices = choices or [(str(value), str(asked.exported(value))) for value in asked.values]
            sent[asked.name], cell = random.choice(choices + [("", "")] * asked.optional)
            expected.append((asked, cell))
        assert visitor.send(trial.position, sent).status_code == 200
        answered.append((trial, expected))
    return participant.pseudonym, answered


@pytest.mark.parametrize("template", ["advice", "preference", "decision", "sentiment-en"])
def test_every_answer_of_a_random_design_is_in_an_export(make_study, researcher, template):
    draft = make_study(template, items=4, launch=False)

    @settings(max_examples=12, deadline=None, suppress_health_check=list(HealthCheck), derandomize=True)
    @given(data=st.data(), random=st.randoms(use_true_random=True))
    def check(data, random):
        find_every_answer(draft, researcher, data, random)

    check()


def find_every_answer(draft, researcher, data, random):
    template = draft.template
    with transaction.atomic():
        study = drafts.clone(draft, researcher)
        is_of_cases = template in ("advice", "preference")
        try:
            edit_design(
                study,
                lambda design: add_random_stages(design, data.draw, is_of_cases, template == "sentiment-en"),
            )
        except InputError as error:
            # Two questions that would overwrite each other in one table are refused.
            assert "two columns of an export are called" in str(error)
            assume(False)
        lifecycle.launch(study, researcher)
        people = [answer_at_random(study, random) for _ in range(2)]
        ratings, others = rows(study, "ratings.csv"), rows(study, "other-answers.csv")
        participants = {row["worker_id"]: row for row in rows(study, "participants.csv")}
        transaction.set_rollback(True)

    expected_others = Counter()
    for who, answered in people:
        tasks = [trial for trial, _ in answered if trial.role == "task"]
        own_rows = dict(zip(tasks, (row for row in ratings if row["worker_id"] == who), strict=True))
        for trial, expected in answered:
            wide_rows = [participants[who]] if trial.role == "questionnaire" else []
            if trial.role in ("task", "first_answer", "block"):
                wide_rows = [
                    row
                    for task, row in own_rows.items()
                    if (task.stage, task.condition) == (trial.stage, trial.condition)
                    and trial.item_id in (None, task.item_id)
                ]
            for asked, cell in expected:
                assert [row[asked.column] for row in wide_rows] == [cell] * len(wide_rows)
                if trial.role in ("task", "questionnaire"):
                    assert len(wide_rows) == 1
                else:
                    expected_others[who, str(trial.position), trial.role, asked.name, cell] += 1
    columns = ("worker_id", "screen", "role", "question", "answer")
    assert Counter(tuple(row[name] for name in columns) for row in others) == expected_others


def test_a_scale_in_a_learning_stage_reaches_the_bundle_and_the_saved_files(researcher, panel, tmp_path):
    draft = draft_of(researcher, "forward-simulation", made_up_cases(9), places=6)
    edit_design(
        draft, lambda design: stage_named(design, "second-learning").update(questions=[question("clear")])
    )
    rehearsed = Rehearsed(draft)
    study = rehearsed.study
    given = study.participants.values_list("trials__answer__clear", flat=True)
    given = sorted(value for value in given if value)
    # A third of the 9 items are for learning. Two careless participants come beside the 6.
    assert len(given) >= 3 * 6

    save_files(rehearsed.job, tmp_path)
    texts = [
        rehearsed.bundle.read("data/other-answers.csv").decode(),
        (tmp_path / "other-answers.csv").read_text(),
        panel.get(study.page_url("download"), {"file": "other-answers.csv"}).getvalue().decode(),
    ]
    for text in texts:
        found = [row for row in csv.DictReader(io.StringIO(text)) if row["question"] == "clear"]
        assert sorted(int(row["answer"]) for row in found) == given
        assert {(row["stage"], row["role"]) for row in found} == {("second-learning", "learning")}
    assert "?file=other-answers.csv" in panel.get(study.page_url("export")).text
    entries = {(row["file"], row["column"]): row["meaning"] for row in rows(study, "codebook.csv")}
    assert "clear: About clear? From 1 (Little) to 5 (Much)." in entries["other-answers.csv", "answer"]


def test_each_attempt_at_a_check_is_exported_with_its_verdict_until_a_withdrawal(make_study):
    study = make_study("advice", items=4)
    visitor = Visitor(study).begin()
    visitor.send(0, {"check_model": "always"}), visitor.send(1, {"check_model": "sometimes"})
    shown = ("stage", "attempt", "question", "answer", "right_answer", "is_right", "item_id")
    assert [tuple(row[name] for name in shown) for row in rows(study, "other-answers.csv")] == [
        ("check", "1", "check_model", "always", "sometimes", "0", ""),
        ("check", "2", "check_model", "sometimes", "sometimes", "1", ""),
    ]
    visitor.press("withdraw")
    assert rows(study, "other-answers.csv") == []


def test_a_trap_is_exported_with_the_answer_that_it_called_for(make_study):
    study = make_study(traps=2)
    Visitor(study).begin().answer()
    traps = [row for row in rows(study, "other-answers.csv") if row["role"] == "trap"]
    assert [(row["answer"] == row["right_answer"], row["is_right"]) for row in traps] == [(True, "1")] * 2


def test_two_pages_that_share_a_scale_score_each_keep_their_own(make_study, researcher):
    def ask_twice(design):
        task = stage_named(design, "test")
        task["first_questions"] += [question(name, score="trust") for name in ("a", "b")]
        task["questions"] += [question(name, score="trust") for name in ("c", "d")]
        design["stages"] = [design["stages"][0], design["stages"][2], task, design["stages"][-1]]

    study = make_study("advice", items=4, launch=False)
    edit_design(study, ask_twice)
    lifecycle.launch(study, researcher)
    visitor, label = Visitor(study).begin(), study.stages.main_task.questions[0].values[0]
    visitor.send(0, {"first_answer": label, "a": 1, "b": 2})
    visitor.send(1, {"final_answer": label, "sureness": 1, "c": 4, "d": 5})
    assert [row["answer"] for row in rows(study, "other-answers.csv") if row["question"] == "trust"] == [
        "1.5"
    ]
    assert [row["trust"] for row in rows(study, "ratings.csv")] == ["4.5"]
    entries = {(row["file"], row["column"]): row["meaning"] for row in rows(study, "codebook.csv")}
    assert entries["ratings.csv", "trust"] == "The mean of those that were answered of c, d."


def test_a_skipped_question_is_empty_even_under_a_name_that_the_task_knows(make_study, researcher):
    study = make_study(items=4, launch=False, traps=0)
    skippable = question("signed_saliency", optional=True)
    edit_design(study, lambda design: stage_named(design, "test")["questions"].append(skippable))
    lifecycle.launch(study, researcher)
    Visitor(study).begin().send(0, {"rating": 3})
    assert [row["signed_saliency"] for row in rows(study, "ratings.csv")] == [""]
