"""What the analysis says about readers whose biases are known."""

import numpy as np
import pytest
from scipy.stats import binom

import explainee
from explainee.perception.settings import specify
from explainee.perception.simulation import Biases, Reader
from explainee.stats.regression import holm
from explainee.stats.verdicts import Verdicts
from tests.support.simulated_study import rate_table, simulate_ratings

RATING = "human_importance_rating"
DISPLAYS = ("saliency", "bars", "saliency-corrected")
ESSENTIAL = ["saliency", RATING, "worker_id", "word_length", "visualization_condition", "simulated"]


def fit(table, **options):
    return explainee.fit(table, engine="builtin", **{"checks": False} | options)


def test_holm():
    # Sorted: 0.005 × 4, 0.01 × 3, 0.03 × 2, and 0.04 × 1 raised to the one before it.
    assert holm(np.array([0.01, 0.04, 0.03, 0.005])) == pytest.approx([0.03, 0.06, 0.06, 0.02])
    assert holm(np.array([0.7, 0.6])).tolist() == [1, 1]


def test_a_simulated_reader_rates_what_is_shown():
    reader = Reader(0, Biases())
    pale, red = (
        [reader.rate({"saliency": 0.5, "shown_saliency": shown}) for _ in range(50)] for shown in (0, 1)
    )
    assert np.mean(pale) < 2 < 6 < np.mean(red)


def test_direction_and_size_of_planted_biases():
    biases = Biases(word_length=0.2, sentence_length=-0.15, left_saliency=1.5)
    table = simulate_ratings(80, 60, biases)
    result = fit(table, neighbours=True)
    findings = {finding.covariate: finding for finding in result.model.findings if finding.is_bias}
    firm = {name: finding.shape for name, finding in findings.items() if finding.p_holm < 0.05}
    assert firm == {"word_length": "rises", "sentence_length": "falls", "left_saliency": "rises"}
    for name in firm:
        # The same readers rate the same words again, with only this covariate set to each of the two values.
        found = findings[name]
        high, low = (
            rate_table(table.assign(**{name: at}), biases).mean() for at in (found.highest, found.lowest)
        )
        assert found.size.lower < high - low < found.size.upper < 1.5 * (high - low)
    answer = " ".join(result.summary()["answer"])
    assert "Longer words look more important." in answer
    assert "Words in short sentences look more important." in answer


def test_a_u_shape_is_not_called_a_slope():
    table = simulate_ratings(30, 80)
    strength = table.assign(lemma_polarity=table["lemma_polarity"].abs())
    result = fit(table.assign(**{RATING: rate_table(strength, Biases(lemma_polarity=3))}))
    assert any(
        line.startswith("Both negative words and positive words") for line in result.summary()["answer"]
    )


def test_unbiased_readers_are_not_called_biased():
    result = fit(simulate_ratings(20, 60, Biases()))
    assert result.summary()["answer"][0].startswith(
        "No significant bias was found in these simulated readers."
    )


@pytest.mark.parametrize("between_subjects", [False, True])
def test_which_display_removed_or_reversed_the_bias(between_subjects):
    table = simulate_ratings(24, 90, displays=DISPLAYS, between_subjects=between_subjects)
    overcorrected = table["visualization_condition"] == "saliency-corrected"
    seen = table.assign(word_length=table["word_length"].mask(overcorrected, 8 - table["word_length"]))
    table[RATING] = rate_table(seen, Biases(word_length=0.3, sentence_length=-0.25))
    summary = fit(table[[*ESSENTIAL, "sentence_length", "condition_order"]]).summary()
    outcomes = {(each["display"], each["covariate"]): each["outcome"] for each in summary["comparisons"]}
    assert summary["model"] == "per-display"
    assert outcomes["bars", "word_length"] == "removed"
    assert outcomes["saliency-corrected", "word_length"] == "reversed"
    assert (
        outcomes["bars", "sentence_length"] == outcomes["saliency-corrected", "sentence_length"] == "remains"
    )
    assert "Bars: Removed the bias from word length." in " ".join(summary["answer"])


def test_displays_with_the_same_weak_bias_are_seldom_said_to_differ():
    runs, differing = 100, 0
    for seed in range(runs):
        table = simulate_ratings(12, 80, Biases(word_length=0.06), displays=DISPLAYS[::2], seed=seed)
        differences = Verdicts(specify(table[ESSENTIAL])).differences.set_index("covariate")
        differing += differences.at["word_length", "p_value"] < 0.05
    assert differing <= binom.isf(0.01, runs, 0.05)


def test_a_verdict_that_hangs_on_excluded_participants_is_pointed_out():
    fair, biased = simulate_ratings(20, 60, Biases()), simulate_ratings(20, 60, Biases(word_length=1))
    excluded = fair["worker_id"].isin([f"simulated-{number}" for number in range(1, 11)])
    table = fair.mask(excluded, biased)[ESSENTIAL].assign(
        exclusion_reason=np.where(excluded, "failed traps", "")
    )
    result = fit(table, checks=True)
    assert (result.n_used, result.model.checks.sensitivity.ratings) == (10 * 60, 20 * 60)
    assert [finding.covariate for finding in result.model.checks.sensitivity.changed] == ["word_length"]
    assert "600 from 10 participants (failed traps)" in result.methods()
    assert "changed 1 of the 2 results" in result.methods()
    assert "With the excluded participants, there is an effect of word length." in result.summary()["answer"]


def test_progress_only_rises_and_can_cancel_the_checks():
    table, shares = simulate_ratings(6, 30)[ESSENTIAL], []
    fit(table, checks=True, progress=lambda share, activity: shares.append(share))
    assert shares == sorted(shares)
    assert (shares[0], shares[-1]) == (0, 1)

    def cancel(share, activity):
        if share > 0.8:
            raise explainee.InputError("Cancelled.")

    with pytest.raises(explainee.InputError, match="Cancelled"):
        fit(table, checks=True, progress=cancel)
