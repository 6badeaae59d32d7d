"""Loss that differs between conditions, where no condition is better."""

import numpy as np
import pandas as pd
import pytest

import explainee
from tests.support.experiments import analysed, told


@pytest.fixture
def answers():
    """Both conditions have the same 40 people's answers, from 2 right of 20 up to 20."""
    person, item = np.divmod(np.arange(1600), 20)
    right = (item + 3 * (person // 2)) % 20 < 2 + 18 * (person // 2) / 39
    return pd.DataFrame(
        {
            "worker_id": person,
            "item_id": item,
            "condition": np.where(person % 2, "b", "a"),
            "right": 1.0 * right,
        }
    )


def test_without_loss_there_is_no_caution(answers):
    analysis = explainee.fit(answers, outcome="right")

    assert told(analysis)[0].startswith("No significant") and "Caution" not in " ".join(told(analysis))
    assert analysis.attrition["analysed"].tolist() == [40, 40]


def test_when_the_weak_leave_one_condition_the_headline_has_bounds_that_reach_zero(answers):
    has_left = (answers["condition"] == "b") & (answers["worker_id"] < 48)

    analysis = explainee.fit(
        answers.assign(exclusion_reason=np.where(has_left, "did not finish", "")), outcome="right"
    )

    counts = analysis.attrition.set_index("condition")[["started", "left", "excluded", "analysed"]]
    assert counts.to_numpy().tolist() == [[40, 0, 0, 40], [40, 24, 0, 16]]
    # Lee's bounds set b's 16 against a's best 16, who are their equals, and against a's worst 16.
    means = answers[answers["condition"] == "a"].groupby("worker_id")["right"].mean().sort_values()
    widest = 100 * (means[-16:].mean() - means[:16].mean())
    headline = told(analysis)[0]
    assert "was higher with “b”" in headline and "Caution: attrition was uneven" in headline
    assert headline.endswith(f"0.0 to +{widest:.1f} points.")
    assert "0 of 40 in “a” and 24 of 40 in “b”" in " ".join(told(analysis))


def test_blank_answers_are_counted_by_condition_and_not_as_analysed(answers):
    blanked = answers.index[(answers["condition"] == "b") & (answers["right"] == 0)][:300]
    answers.loc[blanked, "right"] = np.nan

    analysis = explainee.fit(answers, outcome="right")

    assert analysis.attrition[["answers", "blanks"]].to_numpy().tolist() == [[800, 0], [500, 300]]
    assert analysis.n_used == 1300 and "Caution: blank answers were uneven" in told(analysis)[0]


@pytest.mark.parametrize(("places", "is_interim"), [(80, False), (100, True)])
def test_a_report_before_the_planned_sample_is_complete_calls_itself_interim(answers, places, is_interim):
    analysis = analysed(answers.rename(columns={"right": "guess_right"}), "forward-simulation", places=places)

    assert told(analysis)[0].startswith("Interim result.") == is_interim
    assert ("80 of the 100 planned participants" in analysis.methods()) == is_interim
    assert ("(interim)" in analysis.reporting.report.title) == is_interim
