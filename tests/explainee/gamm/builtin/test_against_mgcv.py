import numpy as np
import pytest

from explainee.gamm import builtin, mgcv
from explainee.gamm.columns import BARS, HEATMAP
from explainee.gamm.models import specify
from explainee.gamm.simulated_study import simulate_ratings
from tests.support import needs
from tests.support.agreement import agreement_of_estimates

FEW_COVARIATES = ["lemma_polarity", "word_position", "relative_word_frequency", "normalized_saliency_rank"]

STUDIES = {
    "main": lambda: specify(simulate_ratings(20, 50, seed=1)),
    "pilot": lambda: specify(simulate_ratings(5, 30, seed=2)),
    "interactions": lambda: specify(
        simulate_ratings(25, 40, seed=3).drop(columns=FEW_COVARIATES), "interactions"
    ),
    "per-display": lambda: specify(
        simulate_ratings(24, 40, displays=(HEATMAP, BARS), seed=4).drop(columns=FEW_COVARIATES)
    ),
}


@pytest.fixture(scope="module", params=STUDIES)
def both(request):
    specification = STUDIES[request.param]()
    return specification, builtin.fit_model(specification), mgcv.fit_model(specification)


@needs.mgcv
def test_cut_points_predictor_and_stable_verdicts_agree(both):
    found = agreement_of_estimates(*both)

    assert found.holds, found
    assert len(found.compared) >= 8


@needs.mgcv
def test_curves_and_their_standard_errors_agree(both):
    specification, *estimates = both

    def curve(estimate, label):
        term = estimate.terms[label]
        variances = np.diag(term.basis @ estimate.covariance[term.columns, term.columns] @ term.basis.T)
        return term.basis @ estimate.coefficients[term.columns], np.sqrt(variances)

    for term in specification.terms:
        if term.kind == "smooth":
            (ours, our_error), (theirs, their_error) = (curve(estimate, term.label) for estimate in estimates)
            assert np.sqrt(np.mean((ours - theirs) ** 2)) < 0.12, term.label
            assert our_error.mean() == pytest.approx(their_error.mean(), rel=0.2, abs=0.03), term.label
