"""Reports of studies that have an analysis plan."""

import re

import numpy as np
import pandas as pd
import pytest
from bs4 import BeautifulSoup
from scipy import stats

import explainee
from explainee.errors import InputError
from explainee.stats.regression import holm
from tests.explainee.analysis.test_reports import CODE, DESIGN, analysed
from tests.support import needs
from tests.support.experiments import exported, read, repeated_in_r

PAIRS = ((CODE, "none"), ("none", "NA"))
PLAIN = DESIGN | {"conditions": {"none": "None", "NA": "Same", CODE: "Good", "d": "D"}, "factors": {}}


def planned(study, outcome, pairs=PAIRS, **sizes):
    return analysed(study, PLAIN | {"plan": {"outcome": outcome, "pairs": pairs}}, **sizes)


def test_holm_counts_an_untested_member_only_of_a_planned_family():
    p_values = np.array([0.02, np.nan, 0.03])
    # 2 × 0.02, and then the larger of that and 1 × 0.03.
    np.testing.assert_allclose(holm(p_values), [0.04, np.nan, 0.04])
    np.testing.assert_allclose(holm(p_values, family_size=3), [0.06, np.nan, 0.06])


def test_the_report_opens_with_the_plan_and_keeps_the_other_figures():
    analysis, without = planned("simulation", "accuracy_change"), analysed("simulation", PLAIN)
    tests = read(analysis, "comparisons.csv")
    pd.testing.assert_frame_equal(
        analysis.comparisons.loc[:, :"p_holm"], without.comparisons.loc[:, :"p_holm"]
    )
    assert set(tests["measure"][tests["planned"]]) == {"accuracy_change"}
    assert not without.comparisons["planned"].any() and b"Planned" not in without.files()["report.html"]
    smaller, larger = tests[tests["planned"]].sort_values("p_value").itertuples()
    assert smaller.p_planned == pytest.approx(2 * smaller.p_value)
    assert larger.p_planned == pytest.approx(larger.p_value)

    page = BeautifulSoup(analysis.files()["report.html"], "html.parser")
    _, first, *others = [heading.text for heading in page.select("h2")]
    assert first == "Planned comparisons"
    assert [each for each in others if "xploratory" not in each] == [
        "Sentences for a paper, in APA style",
        "Attrition",
        "Notes on this analysis",
        "Methods",
    ]
    assert [each.text for each in page.select(".headline")] == [
        "The gain in accuracy was lower with “None” than with “Good”."
    ]
    # The plan names this pair the other way round than the table does.
    assert page.select("#planned td")[1].text == f"−{smaller.difference * 100:.1f} points"
    assert sum("(planned)" in cell.text for cell in page.select("#comparisons td")) == 2
    estimates = read(analysis, "measures.csv").query("measure == 'accuracy_change'")
    np.testing.assert_allclose(
        read(analysis, "conditions.csv")[["estimate", "lower", "upper"]],
        estimates[["estimate", "lower", "upper"]],
    )


def test_a_preference_is_told_in_the_right_direction():
    answer = planned("preference", "head_to_head").summary()["answer"]
    assert answer[0] == "People preferred “Good” to “None”."
    loser, winner = map(float, re.findall(r"([\d.]+)%", answer[1])[:2])
    assert (
        answer[1].startswith("“None” against “Good”") and loser < 50 and loser + winner == pytest.approx(100)
    )


def test_with_a_question_as_primary_outcome_the_tasks_own_verdict_is_exploratory():
    answer = planned("advice", "accuracy_question").summary()["answer"]
    assert "Felt accuracy" in answer[0] and answer[3].startswith("The rest is exploratory")
    assert any(each.startswith("Accuracy (") and "a significant difference" in each for each in answer[4:])


@needs.mgcv
@pytest.mark.parametrize(
    ("study", "outcome", "pairs"),
    [
        ("simulation", "accuracy_change", PAIRS),
        ("advice", "followed_wrong_advice", (*PAIRS, ("none", "d"))),
        ("preference", "head_to_head", PAIRS),
        ("preference", "Own-Trust", PAIRS),
        ("advice", "accuracy_question", ()),
    ],
)
def test_the_r_script_repeats_the_planned_tests(study, outcome, pairs, tmp_path):
    analysis = planned(study, outcome, pairs)
    assert ("planned.csv" in repeated_in_r(analysis, tmp_path)) == bool(pairs)
    if pairs:
        columns = ["difference", "lower", "upper", "p_value", "p_planned"]
        theirs = pd.read_csv(tmp_path / "r-planned.csv")
        assert len(theirs) == 2
        np.testing.assert_allclose(analysis.comparisons.query("planned")[columns], theirs[columns], rtol=1e-6)


@pytest.mark.parametrize(
    ("study", "outcome"),
    [("simulation", "accuracy"), ("no first answers", "switched"), ("preference", "head_to_head")],
)
@pytest.mark.parametrize("sizes", [{"people": 1, "items": 1}, {"people": 2}], ids=["one answer", "two"])
def test_a_pilot_says_that_the_plan_cannot_be_tested_yet(study, outcome, sizes):
    analysis = planned(study, outcome, **sizes)
    answer = analysis.summary()["answer"]
    assert answer[0].endswith("could not be tested.") and "nan" not in " ".join(answer)
    assert b"still counts" in analysis.files()["report.html"]


def test_a_plan_that_does_not_fit_the_study_is_refused():
    with pytest.raises(InputError, match="The plan's outcome must be one of accuracy"):
        planned("advice", "speed")


def two_by_two(interaction):
    """Twenty people in each cell, who each answer once."""
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"condition": np.repeat(list("abcd"), 20), "worker_id": range(80)})
    table["trust"] = rng.normal(size=80) + interaction * (table["condition"] == "d")
    factors = {
        "source": dict(zip("abcd", "xxyy", strict=True)),
        "size": dict(zip("abcd", "slsl", strict=True)),
    }
    return table, {"factors": factors, "questions": [{"column": "trust", "text": "Trust"}]}


def test_a_planned_interaction_makes_the_headline():
    table, design = two_by_two(interaction=2)
    analysis = explainee.fit(exported(table, "", plan={"outcome": "trust", "interaction": True}, **design))
    (test,) = analysis.effects.query("planned").itertuples()
    a, b, c, d = table.groupby("condition")["trust"].mean()
    assert test.effect == "source:size" and test.p_planned == test.p_value
    assert test.difference == pytest.approx((d - b) - (c - a))
    assert test.se == pytest.approx((table.groupby("condition")["trust"].var().sum() / 20) ** 0.5, rel=0.03)
    assert (
        analysis.summary()["answer"][0]
        == "The effect of “source” on the answer to “Trust” depended on “size”."
    )
    assert not analysis.comparisons["planned"].any() and "and the interaction, whose p" in analysis.methods()


@pytest.mark.parametrize(("margin", "is_shown"), [(1.6, True), (0.3, False)])
def test_equivalence_is_two_one_sided_paired_t_tests(margin, is_shown):
    rng = np.random.default_rng(0)
    table = pd.DataFrame(
        {
            "worker_id": np.arange(40) // 2,
            "condition": list("ab") * 20,
            "trust": rng.permutation(np.linspace(-2, 2, 40)),
        }
    )
    design = {
        "questions": [{"column": "trust", "text": "Trust"}],
        "plan": {"outcome": "trust", "pairs": [("a", "b")]},
    }
    analysis = explainee.fit(exported(table, "", smallest_effect=margin, **design))
    gaps = np.diff(table["trust"].to_numpy().reshape(20, 2)).ravel()
    sides = [
        stats.ttest_1samp(gaps, -margin, alternative="greater"),
        stats.ttest_1samp(gaps, margin, alternative="less"),
    ]
    assert analysis.comparisons["p_equivalence"].item() == pytest.approx(
        max(each.pvalue for each in sides), rel=1e-3
    )
    assert ("the smallest effect of interest" in analysis.summary()["answer"][0]) == is_shown


def test_an_adjusted_p_of_equivalence_is_called_so():
    trust = np.random.default_rng(0).permutation(np.linspace(-2, 2, 60))
    table = pd.DataFrame({"worker_id": np.arange(60) // 3, "condition": list("abc") * 20, "trust": trust})
    design = {
        "questions": [{"column": "trust", "text": "Trust"}],
        "plan": {"outcome": "trust", "pairs": [("a", "b"), ("a", "c")]},
    }
    analysis = explainee.fit(exported(table, "", smallest_effect=1, **design))
    a, *others = trust.reshape(20, 3).T
    # The test against the nearer margin decides.
    gaps = [(b - a) * np.sign(np.mean(b - a)) for b in others]
    p_values = [stats.ttest_1samp(each, 1, alternative="less").pvalue for each in gaps]
    # Holm's method doubles the smaller of two.
    doubled = f"{2 * min(p_values):.3f}".removeprefix("0")
    assert analysis.comparisons["apa"][np.argmin(p_values)].endswith(f"Holm-adjusted p = {doubled}.")
