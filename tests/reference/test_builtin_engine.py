"""Study 1 takes mgcv minutes: benchmarks/builtin_engine.py compares that one."""

import pytest

from explainee.stats import builtin
from tests.support import needs
from tests.support.agreement import agreement


@needs.mgcv
@pytest.mark.parametrize(("study", "least_compared"), [(2, 10), (3, 25)])
def test_the_published_studies_come_out_as_in_mgcv(published_fit, study, least_compared):
    theirs = published_fit(study)
    ours = builtin.fit_model(theirs.frame)

    found = agreement(theirs.frame, ours, theirs.estimate)

    assert ours.converged
    assert found.holds, found
    assert len(found.compared) >= least_compared
