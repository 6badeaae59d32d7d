import numpy as np
import pytest

from explainee.stats import builtin, mgcv
from tests.support import needs
from tests.support.agreement import SIMULATIONS, agreement


@pytest.fixture(scope="module", params=enumerate(SIMULATIONS, start=1), ids=lambda param: param[1])
def both(request):
    seed, name = request.param
    specification = SIMULATIONS[name](seed)
    return specification, builtin.fit_model(specification), mgcv.fit_model(specification)


@needs.mgcv
def test_cut_points_predictor_and_stable_verdicts_agree(both):
    found = agreement(*both)

    assert found.holds, found
    assert len(found.compared) >= 6


@needs.mgcv
def test_mgcv_finds_a_pilots_planted_effects():
    # Unless analysis.R mends bam's Cholesky factor, these two get p = 0.21 and 0.79.
    terms = mgcv.fit_model(SIMULATIONS["pilot"](10)).terms

    assert terms["s(word_length)"].p_value < 0.05 and terms["s(worker_id)"].p_value < 0.05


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
