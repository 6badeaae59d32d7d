"""Analytic derivatives against central differences, and structured algebra against plain matrices."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.special import expit

from explainee.perception.columns import PAPER, RATING
from explainee.perception.settings import specify
from explainee.stats.builtin.design import Design
from explainee.stats.builtin.logit import OrderedLogit
from explainee.stats.builtin.reml import Smoothing
from explainee.stats.builtin.search import Point
from explainee.stats.builtin.splines import cubic_margin, thin_plate
from explainee.stats.frame import ModelFrame, Term
from tests.support.simulated_study import simulate_ratings

TERMS = (
    Term("factor", ("capitalization",)),
    Term("smooth", ("saliency",), 6),
    Term("interaction", ("saliency", "word_length"), 4),
    Term("random", ("worker_id",)),
    Term("random", ("sentence_id",)),
    Term("random", ("saliency", "sentence_id")),
)


def differences(function, at, step=1e-5):
    return np.array(
        [(function(at + unit) - function(at - unit)) / (2 * step) for unit in step * np.eye(len(at))]
    )


MODELS = {
    "random effects": ("ordinal", TERMS),
    "none": ("ordinal", TERMS[:3]),
    "binary": ("binary", TERMS),
    "continuous": ("continuous", TERMS),
}


@pytest.fixture(scope="module", params=MODELS.values(), ids=MODELS)
def point(request):
    family, terms = request.param
    rows = specify(simulate_ratings(30, 10)).rows
    if family == "binary":
        rows[RATING] = (rows[RATING] > 4).astype(int)
    specification = replace(PAPER, outcome=replace(PAPER.outcome, family=family))
    design = Design(ModelFrame(specification, "interactions", terms, rows))
    coefficients = np.random.default_rng(0).normal(0, 0.3, design.matrix.width)
    free_cuts = np.array([0.0, 0.7, 1.5, 3, 4] if family == "ordinal" else [])
    return Point(design, design.likelihood, coefficients, free_cuts, design.matrix.times(coefficients))


@pytest.fixture(scope="module")
def smoothing(point):
    log_smoothing = np.random.default_rng(1).normal(1, 1, len(point.design.penalties))
    return Smoothing(point.working_model(), log_smoothing)


def moved(point, parameters):
    coefficients, free_cuts = np.split(parameters, [len(point.coefficients)])
    return Point(point.design, point.likelihood, coefficients, free_cuts, point.shift(coefficients))


def plain_information(point):
    matrix = np.hstack([point.design.matrix.dense, point.design.matrix.random.toarray()])
    return matrix.T * point.slopes.weight @ matrix


def test_the_likelihood_is_a_difference_of_logistic_distribution_functions():
    found = OrderedLogit(np.array([0, 1, 2]), -1).log_likelihood(np.full(3, 0.5), np.array([2.0]))

    assert np.exp(found) == pytest.approx([expit(-1.5), expit(1.5) - expit(-1.5), 1 - expit(1.5)])


def test_the_likelihood_keeps_its_precision_where_that_difference_is_zero():
    found = OrderedLogit(np.array([1]), -1).log_likelihood(np.array([-800.0]), np.array([2.0]))

    assert found == pytest.approx([-799 + np.log(1 - np.exp(-3))])


def test_the_score(point):
    at = np.append(point.coefficients, point.free_cuts)

    assert point.score == pytest.approx(differences(lambda x: moved(point, x).log_likelihood, at), abs=1e-5)


def test_the_information(point):
    information, width = point.information, len(point.coefficients)
    expected = -differences(lambda x: moved(point, x).score, np.append(point.coefficients, point.free_cuts))
    core = len(information.core)

    assert plain_information(point) == pytest.approx(expected[:width, :width], abs=1e-5)
    assert information.columns(np.ones(core, dtype=bool)) == pytest.approx(expected[:width, :core], abs=1e-5)
    assert information.cross == pytest.approx(expected[:width, width:], abs=1e-5)
    assert information.cuts == pytest.approx(expected[width:, width:], abs=1e-5)


def test_the_posterior_is_the_inverse_of_information_plus_penalty(point, smoothing):
    precision = plain_information(point) + np.diag(smoothing.penalty)
    covariance, posterior, parts = np.linalg.inv(precision), smoothing.posterior, smoothing.parts

    assert posterior.columns(np.arange(len(precision))) == pytest.approx(covariance)
    assert posterior.diagonal == pytest.approx(np.diag(covariance))
    assert posterior.log_determinant == pytest.approx(np.linalg.slogdet(precision)[1])
    assert posterior.squared_form(parts) == pytest.approx(parts @ covariance**2 @ parts.T)


def test_the_gradient_of_the_criterion(smoothing):
    expected = differences(lambda x: Smoothing(smoothing.model, x).criterion, smoothing.log_smoothing)

    assert smoothing.gradient == pytest.approx(expected, abs=1e-6)


def test_the_hessian_of_the_criterion(smoothing):
    expected = differences(lambda x: Smoothing(smoothing.model, x).gradient, smoothing.log_smoothing)

    assert smoothing.hessian() == pytest.approx(expected, abs=1e-6)


def test_a_narrowed_model_has_the_same_criterion_but_for_a_constant(point, smoothing):
    kept = np.isin(np.arange(len(point.coefficients)), point.design.columns[TERMS[2]])
    active = smoothing.parts[:, kept].any(axis=1)
    narrow, start = smoothing.narrowed(active, kept), smoothing.log_smoothing
    end = start + active * np.linspace(-6, -3, len(active))

    change = Smoothing(narrow, end[active]).criterion - Smoothing(narrow, start[active]).criterion

    assert abs(change) > 0.1
    assert change == pytest.approx(Smoothing(smoothing.model, end).criterion - smoothing.criterion)


@pytest.mark.parametrize("make", [thin_plate, cubic_margin])
def test_a_penalty_is_the_integrated_squared_second_derivative_up_to_a_factor(make):
    x = np.random.default_rng(0).random(80) ** 2
    basis = make(x, 6)
    bends = basis.curves(np.linspace(x.min(), x.max(), 200_001), 2)
    integrals = bends.T @ bends

    assert integrals / integrals.max() == pytest.approx(
        np.diag(basis.wiggliness / basis.wiggliness.max()), abs=1e-3
    )
    assert basis(x).mean(axis=0) == pytest.approx(0, abs=1e-9)
