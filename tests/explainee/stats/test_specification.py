"""The statistics take their columns and labels from a specification, whatever the study."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from explainee.errors import InputError
from explainee.progress import silent
from explainee.stats import builtin, mgcv
from explainee.stats.checks import run_checks
from explainee.stats.diagnostics import diagnose
from explainee.stats.effects import Effects
from explainee.stats.findings import find_all
from explainee.stats.models import model_frame
from explainee.stats.specification import Covariate, Outcome, Specification, Variable
from tests.support import needs

SLOPE, LIFT = 3.0, 1.0
TRUST = Specification(
    outcomes=(Outcome("trust", "trust", "ordinal"),),
    conditions={"with": "With an explanation", "without": "Without one"},
    participant=Variable("person", "participant"),
    item=Variable("case", "case"),
    condition=Variable("arm", "arm"),
    covariates=(Covariate("confidence", "the model's confidence"),),
    baseline="without",
)


def answers():
    """An ordered logit, in which confidence and the explanation both raise trust."""
    rng = np.random.default_rng(0)
    person, case = np.divmod(np.arange(20 * 60), 60)
    confidence = rng.random(len(person))
    explained = (person + case) % 2 == 0
    latent = SLOPE * confidence + LIFT * explained + rng.normal(0, 0.5, 20)[person] + rng.logistic(size=1200)
    trust = np.searchsorted([0, 1.5, 3, 4.5], latent)
    arm = np.where(explained, "with", "without")
    return pd.DataFrame(
        {"trust": trust, "person": person, "case": case, "arm": arm, "confidence": confidence}
    )


@pytest.mark.parametrize("engine", [builtin, pytest.param(mgcv, marks=needs.mgcv)], ids=["builtin", "mgcv"])
def test_planted_effects_are_found_under_a_studys_own_names(engine):
    frame = model_frame(TRUST, answers())
    effects = Effects(frame, engine.fit_model(frame))
    assert (frame.model, frame.conditions) == ("per-arm", ["without", "with"])
    # Both limits are about three standard errors.
    assert effects.levels_of_conditions().values == pytest.approx([0, LIFT], abs=0.35)
    for finding in find_all(effects):
        curve = effects.of("confidence", finding.condition)
        assert (finding.shape, finding.significant) == ("rises", True)
        assert np.polyfit(curve.at, curve.values, 1)[0] == pytest.approx(SLOPE, abs=0.8)


def test_the_checks_need_no_signal():
    frame = model_frame(TRUST, answers())
    estimate = builtin.fit_model(frame, starts=2)
    checks = run_checks(frame, estimate, None, 0, silent)
    assert "better than one without covariates" in checks.validation.describe()
    assert diagnose(frame, estimate, 0).residuals.std() == pytest.approx(1, abs=0.1)


def test_what_the_engines_cannot_take_is_refused():
    with pytest.raises(InputError, match="ordinal outcomes, and trust is continuous"):
        model_frame(replace(TRUST, outcomes=(Outcome("trust", "trust", "continuous"),)), answers())
    spaced = replace(TRUST, item=Variable("case id", "case"))
    with pytest.raises(InputError, match="column named 'case id'"):
        mgcv.script_files(model_frame(spaced, answers().rename(columns={"case": "case id"})))
