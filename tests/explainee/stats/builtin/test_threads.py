"""Fits on several threads."""

from threading import Event

import numpy as np
import pytest

from explainee.stats import builtin
from explainee.stats.builtin import threads
from explainee.stats.models import model_frame
from explainee.stats.validation import cross_validate
from tests.explainee.stats.test_specification import TRUST, answers


def test_results_do_not_depend_on_the_number_of_cores(monkeypatch):
    frame = model_frame(TRUST, answers())
    results = []
    for cores in (1, 2):
        monkeypatch.setattr(threads, "thread_count", lambda cores=cores: cores)
        results.append((builtin.fit_model(frame), cross_validate(frame)))

    (alone, validated_alone), (shared, validated_shared) = results
    assert np.array_equal(alone.coefficients, shared.coefficients)
    assert np.array_equal(alone.covariance, shared.covariance)
    assert validated_alone.gain_interval == validated_shared.gain_interval


def test_a_cancelled_fit_stops_the_work_beside_it():
    has_begun, has_stopped = Event(), Event()

    def endless(progress):
        has_begun.set()
        try:
            while not has_stopped.wait(0.01):
                progress(0, "Working")
        finally:
            has_stopped.set()

    with pytest.raises(KeyboardInterrupt), threads.in_background(endless):
        has_begun.wait()
        raise KeyboardInterrupt

    assert has_stopped.is_set()
