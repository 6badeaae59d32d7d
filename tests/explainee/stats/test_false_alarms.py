"""A quick look at the rates that benchmarks/false_alarms.py measures."""

import numpy as np
import pytest
from scipy.stats import binom

from tests.support import null_studies

pytestmark = pytest.mark.slow

RUNS = 30


def test_absent_effects_are_seldom_found():
    rates = np.array([null_studies.rates(design, RUNS) for design in null_studies.MADE_UP.values()])
    alarms, tests, coverage, intervals = rates.T
    assert np.average(alarms, weights=tests) <= 0.08
    assert np.average(coverage, weights=intervals) >= 0.92
    # One design alone has few runs, so it gets the room that chance needs at a true rate of 5%.
    assert alarms.max() <= binom.isf(0.001, RUNS, 0.05) / RUNS
