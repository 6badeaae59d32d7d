"""Scale scores, reliability and demographics, against arithmetic."""

import io

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from explainee.analysis.questionnaires import summarise_questionnaires
from explainee.design.questions import Choice, FreeText, Number, Option, Scale
from explainee.errors import InputError
from explainee.files import Source, csv_text
from explainee.report.content import Report, Section
from explainee.report.page import report_html
from explainee.report.publication import publication_files

MARKUP = "<b>50% & $x_1$</b>"
CONDITIONS = {"lime": "LIME", "none": MARKUP}


def item(name, **fields):
    return Scale(name=name, column=name, text=name, points=5, lowest="no", highest="yes", **fields)


TRUST = [item("Trust-1", score="trust"), item("t2", score="trust"), item("t3", score="trust", reversed=True)]
# After keying, t3 is 2 2 4 4 3. The items' variances are 2.5, 2 and 1, and the sums 5 6 11 13 10 have 11.5.
ANSWERS = pd.DataFrame({"Trust-1": [1, 2, 3, 4, 5], "t2": [2, 2, 4, 5, 2], "t3": [4, 4, 2, 2, 3]})
ALPHA = 3 / 2 * (1 - (2.5 + 2 + 1) / 11.5)
AGE = Number(name="age", column="age", text="Age?", demographic=True, optional=True)
DEGREE = Choice(
    name="degree",
    column="degree",
    text="Degree?",
    options=[
        Option(value="none", label=MARKUP),
        Option(value="-b", label="BA"),
        Option(value="m", label="MA"),
    ],
    demographic=True,
)


def source(table):
    return Source("export.csv", csv_text(table).encode())


def people(answers):
    table = pd.DataFrame(answers)
    return pd.DataFrame({"worker_id": table.index, "exclusion_reason": "", "simulated": True}).assign(**table)


def summarise(participants, ratings=None, *, once=(), by_block=()):
    if ratings is None:
        ratings = participants[["worker_id", "exclusion_reason"]].assign(condition="lime")
    return summarise_questionnaires(
        source(participants), source(ratings), once=once, by_block=by_block, conditions=CONDITIONS
    )


def read(summary, name):
    return pd.read_csv(io.BytesIO(summary.files[name]), keep_default_na=False, na_values=[""])


def report(summary):
    return Report("Title", "", True, [Section("answer", "Answer", []), *summary.sections], "", "", {}, {})


def test_a_study_without_questionnaires_gets_nothing():
    summary = summarise(people({"age": [1]}))
    assert (summary.sections, summary.files, summary.sample_sentences) == ((), {}, "")


def test_scores_turn_reversed_items_round_and_alpha_counts_complete_answers():
    partial_blank_and_excluded = pd.DataFrame({"t2": [None, None, 1], "t3": [1, None, 1]})
    participants = people(pd.concat([ANSWERS, partial_blank_and_excluded], ignore_index=True).astype(float))
    participants.loc[7, "exclusion_reason"] = "failed traps"
    (row,) = read(summarise(participants, once=TRUST), "scales.csv").itertuples()
    scores = [5 / 3, 6 / 3, 11 / 3, 13 / 3, 10 / 3, 5]
    assert (row.items, row.n, row.n_complete, row.simulated) == (3, 6, 5, True)
    assert (row.mean, row.sd, row.alpha) == pytest.approx((np.mean(scores), np.std(scores, ddof=1), ALPHA))
    assert (row.lower, row.upper) == pytest.approx(stats.ttest_1samp(scores, 0).confidence_interval())


def test_a_block_counts_once_however_many_trials_it_has():
    participants = people(ANSWERS)
    lime = participants.assign(condition="lime", stage="test")
    none = lime.assign(condition="none", **(6 - ANSWERS))
    learning = lime.assign(stage="learning", **dict.fromkeys(ANSWERS))
    ratings = pd.concat([learning, lime, lime, lime[:1], none, none])
    table = read(summarise(participants, ratings, by_block=TRUST), "scales.csv")
    assert table[["condition", "stage", "n"]].to_numpy().tolist() == [
        ["lime", "test", 5],
        ["none", "test", 5],
    ]
    assert table["mean"].tolist() == pytest.approx([45 / 15, 6 - 45 / 15])
    assert table["alpha"].tolist() == pytest.approx([ALPHA, ALPHA])


def test_between_subjects_a_final_questionnaire_is_also_split_by_condition():
    participants = people(ANSWERS)
    ratings = participants.assign(condition=["none", "none", "lime", "lime", "lime"])
    table = read(summarise(participants, ratings, once=TRUST), "scales.csv")
    assert table["condition"].fillna("").tolist() == ["", "lime", "none"]
    assert table["mean"].tolist() == pytest.approx([45 / 15, 34 / 9, 11 / 6])


def test_an_item_that_is_keyed_wrongly_is_named():
    assert "runs against" not in report_html(report(summarise(people(ANSWERS), once=TRUST)))
    page = report_html(report(summarise(people(ANSWERS), once=[*TRUST[:2], item("t3", score="trust")])))
    assert page.count("runs against") == 1
    assert "“t3” runs against" in page


def test_demographics_count_those_who_answered_and_stay_text():
    job = FreeText(name="job", column="job", text="Job?", demographic=True)
    answers = {"age": [20, 30, 40, None], "degree": ["none", "-b", "-b", None], "job": "a secret", "liked": 4}
    summary = summarise(people(answers), once=[AGE, DEGREE, job, item("liked")])
    assert summary.sample_sentences == (
        "Asked “Age?”, 3 answered, with a mean of 30.0 (SD 10.0, range 20 to 40); 1 skipped it. "
        f"Asked “Degree?”, 1 (33%) chose “{MARKUP}” and 2 (67%) chose “BA”; 1 skipped it."
    )
    table = read(summary, "demographics.csv")
    assert table["n"].tolist() == [3, 1, 2, 0, 4]
    assert table["share"].dropna().tolist() == pytest.approx([1 / 3, 2 / 3, 0])
    assert read(summary, "questions.csv")[["question", "mean"]].to_numpy().tolist() == [["liked", 4]]
    page = report_html(report(summary))
    assert "<b>" not in page
    assert "secret" not in page + b"".join(summary.files.values()).decode()
    assert rb"50\% \& \$x\_1\$" in publication_files(report(summary))["tables/demographics.tex"]


@pytest.mark.parametrize("answer", [None, 3])
@pytest.mark.parametrize("count", [1, 6])
def test_a_pilot_with_blank_or_equal_answers_gets_a_report(answer, count):
    participants = people({name: [answer] * count for name in [*ANSWERS, "age"]}).assign(degree=None)
    ratings = participants.assign(condition="lime")
    for questions in ({"once": [*TRUST, AGE, DEGREE]}, {"by_block": [*TRUST, AGE, DEGREE]}):
        summary = summarise(participants, ratings, **questions)
        assert "nan" not in report_html(report(summary)).split("<main>")[1] + summary.sample_sentences


def test_text_in_place_of_a_number_is_refused_with_its_row():
    with pytest.raises(InputError, match=r"row 3: age \('old'\) must be a number"):
        summarise(people({"age": [20, "old"]}), once=[AGE])
