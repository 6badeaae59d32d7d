import numpy as np
import pandas as pd
import pytest
from scipy.stats import chi2

from explainee.perception.settings import specify
from explainee.stats import builtin
from explainee.stats.builtin.significance import at_least_one_of, weighted_chi_squared_tail
from tests.support.simulated_study import textbook_ratings

pytestmark = pytest.mark.slow

WITHOUT_EFFECT = [
    "s(relative_word_frequency)",
    "s(lemma_polarity)",
    "s(word_position)",
    "capitalization",
    "dependency_relation",
]


@pytest.mark.parametrize("count", [1, 2, 9, 150, 2000])
@pytest.mark.parametrize("tail", [0.999, 0.5, 0.05, 1e-12, 1e-100])
def test_equal_weights_give_the_chi_squared_distribution(count, tail):
    found = weighted_chi_squared_tail(3 * chi2.isf(tail, count), np.full(count, 3.0))

    assert found == pytest.approx(tail, rel=1e-4, abs=0)


@pytest.mark.parametrize("value", [0.01, 5, 300])
def test_pairs_of_weights_give_a_sum_of_exponentials(value):
    # 4χ²₂ and χ²₂ are exponential with means 8 and 2.
    expected = (8 * np.exp(-value / 8) - 2 * np.exp(-value / 2)) / (8 - 2)

    assert weighted_chi_squared_tail(value, np.array([4.0, 4, 1, 1])) == pytest.approx(
        expected, rel=1e-6, abs=0
    )


@pytest.mark.parametrize(
    ("chances", "p_value", "adjusted"), [(1, 0.3, 0.3), (2, 0.1, 1 - 0.9**2), (3, 1e-40, 3e-40), (2, 1, 1)]
)
def test_several_chances_raise_a_p_value(chances, p_value, adjusted):
    assert at_least_one_of(chances, p_value) == pytest.approx(adjusted, rel=1e-9, abs=0)


def test_a_covariate_without_effect_is_rejected_at_most_8_percent_of_the_time():
    """500 tests on textbook readers. benchmarks/false_alarms.py has 400 a covariate, and harder designs."""
    estimates = (builtin.fit_model(specify(textbook_ratings(seed=seed)), starts=1) for seed in range(100))
    p_values = pd.DataFrame({label: term.p_value for label, term in one.terms.items()} for one in estimates)

    rates = (p_values < 0.05).mean()

    assert 0.02 <= rates[WITHOUT_EFFECT].mean() <= 0.08, rates
    assert rates["s(word_length)"] > 0.95
