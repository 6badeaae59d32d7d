import numpy as np
import pytest

from explainee.correction import shipped_model
from explainee.perception.columns import RATING
from explainee.perception.power.plan import make_plan
from explainee.perception.power.study import simulate_study
from explainee.perception.settings import specify
from explainee.perception.simulation import CUT_POINTS, SALIENCY_SLOPE, TYPICAL
from explainee.stats import builtin
from tests.support.simulated_study import textbook_ratings


def slope(specification, estimate, covariate):
    (term,) = (term for term in specification.terms if term.covariates == (covariate,))
    fitted = estimate.terms[term.label]
    x = specification.rows[covariate]
    curve = np.interp(x, specification.axes(term)[0], fitted.basis @ estimate.coefficients[fitted.columns])
    return np.polyfit(x, curve, 1)[0]


@pytest.mark.parametrize(("participants", "sentences"), [(60, 100), (200, 30)])
def test_planted_values_are_recovered_whichever_factor_is_eliminated(participants, sentences):
    specification = specify(textbook_ratings(participants, sentences))

    estimate = builtin.fit_model(specification, starts=2)

    assert estimate.converged
    assert estimate.cut_points == pytest.approx(CUT_POINTS, abs=0.3)
    assert slope(specification, estimate, "saliency") == pytest.approx(SALIENCY_SLOPE, abs=0.7)
    assert slope(specification, estimate, "word_length") == pytest.approx(TYPICAL.word_length, abs=0.03)


def test_relations_with_only_a_few_ratings_do_not_derail_the_search():
    # As in real text, many relations are rare. An unbounded Newton step diverges on the fourth study.
    plan = make_plan(shipped_model("en", "paper"), trials=40)
    for replicate in range(8):
        ratings = simulate_study(plan, 20, np.random.default_rng((0, 20, replicate)))

        estimate = builtin.fit_model(specify(ratings), starts=1)

        assert estimate.converged
        # Readers' own biases act as noise, which draws the cut points together by up to a quarter.
        assert estimate.cut_points == pytest.approx(plan.model.cut_points, abs=1.5, rel=0.25)


def test_a_seed_gives_one_result():
    specification = specify(textbook_ratings(8, 30))

    first, again, other = (builtin.fit_model(specification, seed=seed, starts=3) for seed in (1, 1, 2))

    assert np.array_equal(first.coefficients, again.coefficients)
    assert first.near_optima == again.near_optima != other.near_optima


def test_the_units_of_a_covariate_do_not_matter():
    table = textbook_ratings(10, 40)
    rescaled = table.assign(
        relative_word_frequency=table["relative_word_frequency"] * 1e-6,
        display_index=table["display_index"] + 1e8,
    )

    plain, other = (builtin.fit_model(specify(rows), starts=1) for rows in (table, rescaled))

    assert other.linear_predictor == pytest.approx(plain.linear_predictor, abs=0.01)


def test_progress_can_stop_the_fit():
    shares = []

    def stop(share, activity):
        shares.append(share)
        if len(shares) == 3:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        builtin.fit_model(specify(textbook_ratings(5, 20)), progress=stop)
    assert shares[0] < shares[1] < shares[2] < 0.5


AWKWARD = {
    "one participant": lambda t: t.assign(worker_id="only", sentence_id="only"),
    "a level that is always rated 7": lambda t: t.assign(
        dependency_relation=t["dependency_relation"].mask(t[RATING] == 7, "rare")
    ),
    "two factors that say the same": lambda t: t.assign(dependency_relation=t["capitalization"]),
    "two covariates that say the same": lambda t: t.assign(word_position=t["sentence_length"]),
    "ratings without any noise": lambda t: t.assign(**{RATING: 1 + (t["saliency"] * 7).astype(int)}),
    "ratings that are all noise": lambda t: t.assign(
        **{RATING: np.random.default_rng(0).permutation(t[RATING])}
    ),
    "someone who always answers 1": lambda t: t.assign(
        **{RATING: t[RATING].mask(t["worker_id"] == "simulated-1", 1)}
    ),
    "a far outlier": lambda t: t.assign(display_index=t["display_index"].mask(t.index == 0, 10**9)),
    "values that differ by rounding only": lambda t: t.assign(
        lemma_polarity=np.resize([0.3, 0.1 + 0.2, 0.5, 0.7, 0.1 * 7], len(t))
    ),
}


@pytest.mark.parametrize("change", AWKWARD.values(), ids=AWKWARD)
def test_awkward_ratings_give_a_usable_fit(change):
    estimate = builtin.fit_model(specify(change(textbook_ratings(10, 30))), starts=3)

    assert np.isfinite(estimate.coefficients).all()
    assert (np.diag(estimate.covariance) >= 0).all()
    assert (np.diff(estimate.cut_points) > 0).all()
    assert all(0 <= term.p_value <= 1 for term in estimate.terms.values())
