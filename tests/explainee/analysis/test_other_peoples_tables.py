"""Tables that Explainee did not write: published studies, other tools' exports, and slips in them."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import explainee
from explainee.errors import InputError
from tests.support.commands import explainee as command
from tests.support.experiments import told

SAMPLES = Path(__file__).parents[2] / "files" / "samples"


@pytest.fixture
def cards(reference_data):
    return pd.read_csv(reference_data / "advice" / "card-game-answers.csv")


@pytest.fixture
def exams(reference_data):
    return reference_data / "advice" / "chatgpt-advice-answers.csv"


def test_a_poor_first_answer_is_mended_as_often_as_the_card_games_authors_say(cards):
    analysis = explainee.fit(cards, outcome="final_optimal", split="first_optimal")

    mended = analysis.tables()["split-measures.csv"].query("split == '0'").set_index("condition")["estimate"]
    assert mended[["A", "B", "C"]].round(2).tolist() == [0.44, 0.27, 0.43]


def test_neither_adviser_nor_justification_matters_as_the_author_of_the_exam_study_says(exams, tmp_path):
    roles = "--outcome final_answer --truth truth --prediction prediction --first-answer first_answer"
    more = "--condition advisor --condition justified --time seconds --split model_right"

    result = command("analyze", exams, "--out", tmp_path, *roles.split(), *more.split())

    assert result.returncode == 0, result.stderr
    effects = (
        pd.read_csv(tmp_path / "effects.csv").query("measure == 'switched_to_model'").set_index("effect")
    )
    assert effects.loc[["advisor", "justified"], "p_value"].gt(0.05).all()
    table = pd.read_csv(exams).query("advisor != 'expert' and justified == 'yes'")
    wrong = table[table["prediction"] != table["truth"]]
    measures = (
        pd.read_csv(tmp_path / "measures.csv").query("condition == 'AI chatbot × yes'").set_index("measure")
    )
    assert measures.loc[["accuracy", "accuracy_alone", "followed_wrong_advice"], "estimate"].tolist() == (
        pytest.approx(
            [
                (table["final_answer"] == table["truth"]).mean(),
                (table["first_answer"] == table["truth"]).mean(),
                (wrong["final_answer"] == wrong["prediction"]).mean(),
            ]
        )
    )
    assert measures.loc["seconds", "lower"] < table["seconds"].mean() < measures.loc["seconds", "upper"]
    assert not (tmp_path / "terms.csv").exists()


def test_estimates_get_the_measures_of_numbers():
    """The three people move by none, half and all of the way to the advice, which is 10 too high."""
    truth = np.tile(np.arange(100.5, 700, 100), 3)
    weights = np.repeat([0, 0.5, 1], 6)
    table = {"who": weights, "flat": truth, "price": truth, "model": truth + 10, "first": truth - 30}
    roles = {"participant": "who", "truth": "price", "prediction": "model", "first_answer": "first"}

    analysis = explainee.fit(
        table | {"final": truth - 30 + 40 * weights}, outcome="final", item="flat", **roles
    )

    assert analysis.measures.set_index("measure")["estimate"].to_dict() == pytest.approx(
        {
            "absolute_error": (30 + 10 + 10) / 3,
            "error_alone": 30,
            "model_error": 10,
            "deviation": (40 + 20 + 0) / 3,
            "weight_of_advice": 0.5,
        }
    )


def test_one_row_in_the_wrong_condition_hardly_matters_and_is_named(cards):
    table = cards[cards["condition"].isin(["A", "B"])].reset_index(drop=True)
    slipped = table.copy()
    row = table.index[table["condition"] == "A"][0]
    slipped.loc[row, "condition"] = "B"

    clean, found = (explainee.fit(each, outcome="right") for each in (table, slipped))

    means = table.groupby("condition")["right"].mean()
    assert found.comparisons["difference"].item() == pytest.approx(means["B"] - means["A"], abs=0.001)
    assert found.comparisons["se"].item() == pytest.approx(clean.comparisons["se"].item(), rel=0.01)
    assert any(f"“{table['worker_id'][row]}” is in several" in note for note in found.notes)


@pytest.mark.filterwarnings("ignore:.*further headers")
def test_qualtrics_code_for_no_answer_is_refused_until_it_is_declared_and_previews_do_not_count():
    path, roles = SAMPLES / "qualtrics-99-slider.csv", {"outcome": "trust", "condition": "shown"}
    with pytest.raises(InputError, match=r"-99.*looks like a code for “no answer”.*--missing=-99"):
        explainee.fit(path, **roles)

    analysis = explainee.fit(path, missing=[-99], **roles)

    answers = pd.read_csv(path, skiprows=[1, 2]).query("DistributionChannel != 'preview' and trust != -99")
    unexplained, explained = (
        answers["trust"][(answers["shown"] == "none") == side] for side in (True, False)
    )
    (test,) = analysis.comparisons.itertuples()
    assert analysis.n_used == len(answers)
    assert test.difference == pytest.approx(explained.mean() - unexplained.mean())
    assert test.p_value == pytest.approx(
        stats.ttest_ind(explained, unexplained, equal_var=False).pvalue, abs=0.002
    )


def test_minus_one_among_ratings_from_1_is_no_rating():
    table = {"worker_id": range(40), "trust": [1, 2, 3, 4, 5, 3, 4, -1] * 5}
    with pytest.raises(InputError, match="--missing=-1"):
        explainee.fit(table, outcome="trust")
    assert explainee.fit(table, outcome="trust", missing=[-1]).measures["estimate"].item() == pytest.approx(
        22 / 7
    )


def test_a_condition_in_two_letter_cases_is_one():
    path = SAMPLES / "condition-in-two-cases.csv"

    analysis = explainee.fit(path, outcome="trust", participant="subject", item="case", condition="display")

    table = pd.read_csv(path)
    assert table["display"].nunique() == 3
    means = table.groupby(table["display"].str.strip().str.lower())["trust"].mean()
    assert analysis.conditions.set_index("condition")["estimate"].to_dict() == pytest.approx(means.to_dict())


def test_jspsychs_answers_are_read_from_their_json():
    path = SAMPLES / "jspsych-likert.csv"

    analysis = explainee.fit(path, outcome="response", participant="subject", item="item", condition="shown")

    table = pd.read_csv(path)
    means = table["response"].str.extract(r":(\d)")[0].astype(int).groupby(table["shown"]).mean()
    assert analysis.conditions.set_index("condition")["estimate"].to_dict() == pytest.approx(means.to_dict())


def test_a_table_with_a_row_for_each_person_needs_no_participant_and_gets_a_sentence_for_a_paper():
    a, b = np.array([3.1, 4.2, 2.5, 3.8, 4.4, 2.9]), np.array([5.0, 4.1, 6.2, 5.5, 4.9, 6.1])
    table = {"group": ["a"] * 6 + ["b"] * 6, "trust": [*a, *b]}

    (test,) = explainee.fit(table, outcome="trust", condition="group").comparisons.itertuples()

    # The jackknife's variance is Student's times n/(n − 1) for the groups, and (N − 1)/N for the whole.
    error = np.sqrt((a.var(ddof=1) + b.var(ddof=1)) / 6 * 6 / 5 * 11 / 12)
    size = (b.mean() - a.mean()) / np.sqrt((a.var(ddof=1) + b.var(ddof=1)) / 2)
    assert (test.se, test.df, test.cohens_d) == pytest.approx((error, 11, size), rel=1e-4)
    assert test.apa.startswith(
        "“trust” was significantly higher for “b” (M = 5.30) than for “a” (M = 3.48), "
    )
    assert test.apa.endswith(f"t(11.0) = {test.difference / error:.2f}, p = .003, d = {size:.2f}.")


def test_nobody_against_everybody_is_a_difference():
    table = {"group": ["a"] * 20 + ["b"] * 20, "right": [0] * 20 + [1] * 20}

    analysis = explainee.fit(table, outcome="right", condition="group")

    assert analysis.comparisons["p_value"].item() < 0.001 and "was higher with “b”" in told(analysis)[0]


def test_where_the_items_are_why_a_result_is_uncertain_the_report_says_what_holds_for_them():
    """The advice helps on four of six items, and harms on two."""
    person, item = np.divmod(np.arange(600), 6)
    gain = np.array([2, 2, 2, 2, -1, -1])[item] * (person % 2)
    table = {"worker_id": person, "item_id": item, "condition": np.where(person % 2, "advice", "alone")}

    analysis = explainee.fit(
        table | {"score": gain + np.random.default_rng(0).normal(size=600)}, outcome="score"
    )

    headline, detail = told(analysis)[:2]
    assert headline.startswith("No significant difference") and "for these 6 items alone" in headline
    assert "The items are why it is uncertain" in detail
    (test,) = analysis.comparisons.itertuples()
    assert (
        test.lower < -1 < 0 < test.upper
        and -1.4 < test.lower_these_items < -1 < test.upper_these_items < -0.6
    )


def test_the_mixed_models_own_p_values_appear_only_on_request(reference_data):
    ratings = pd.read_csv(reference_data / "ratings" / "responses_de.csv").head(1500)

    plain, full = (
        explainee.fit(ratings, engine="builtin", checks=False, model_tests=on) for on in (False, True)
    )

    for name in ("terms.csv", "coefficients.csv"):
        assert "p_value" in full.tables()[name] and b"p_value" not in plain.files()[name]
    assert b"too small for a claim" in full.files()["report.html"]
    assert not any(
        "p_value" in str(plain.summary().get(name)) for name in ("terms", "coefficients", "stability")
    )
    pd.testing.assert_frame_equal(plain.verdicts, full.verdicts)
