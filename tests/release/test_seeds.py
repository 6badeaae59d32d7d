"""For the same seed, each template gives the trials and the export values that it gave in ee99486."""

import pytest

from tests.release import seeded
from tests.release.pages import ONE_SHADE
from tests.release.records import TEMPLATES, assert_kept, recorded, without

ROUNDS = recorded("answers/seeds")
# A new decision study shows the case, in true sentences. Launched ones are checked in test_installation.py.
ROUNDS["decision"] = without(ROUNDS["decision"], "text", "bars")
# Corrected scores are stored with five decimals, of which the last can depend on the CPU.
TOLERANCE = 1e-4


@pytest.mark.parametrize("template", TEMPLATES)
def test_scripted_participants_get_the_same_trials_and_export(make_study, template):
    before, now = ROUNDS[template]["scripted"], seeded.scripted_round(make_study, template)
    assert_kept(before["trials"], now["trials"], TOLERANCE)
    assert_kept(before["screens"], now["screens"], ONE_SHADE)
    assert_kept(before["exports"], now["exports"], TOLERANCE)


@pytest.mark.parametrize("template", TEMPLATES)
def test_simulated_participants_get_the_same_trials(make_study, template):
    """Their answers are not kept: in that release they differed from one another far less than people do."""
    before, now = ROUNDS[template]["simulated"], seeded.simulated_round(make_study, template)
    assert_kept(without(before["trials"], "answer", "time_ms"), now["trials"], TOLERANCE)
