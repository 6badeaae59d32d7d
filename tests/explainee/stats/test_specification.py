"""The statistics take their columns and labels from a specification, whatever the study."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from explainee.progress import silent
from explainee.stats import builtin, mgcv
from explainee.stats.checks import checking
from explainee.stats.diagnostics import diagnose
from explainee.stats.effects import Effects
from explainee.stats.findings import find_all
from explainee.stats.models import model_frame
from explainee.stats.specification import Covariate, Outcome, Specification, Variable
from explainee.stats.tables import coefficient_table
from explainee.stats.verdicts import Verdicts
from tests.support import needs

SLOPE, LIFT = 3.0, 1.0
TRUST = Specification(
    outcome=Outcome("trust", "trust", "ordinal"),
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
    estimate = engine.fit_model(frame)
    effects = Effects(frame, estimate)
    assert (frame.model, frame.conditions) == ("main", ["without", "with"])
    # Both limits are about three standard errors.
    lift = coefficient_table(frame, estimate).set_index("term").at["armwith", "estimate"]
    assert lift == pytest.approx(LIFT, abs=0.35)
    for finding in find_all(Verdicts(frame)):
        curve = effects.of("confidence", finding.condition)
        assert (finding.shape, finding.is_significant) == ("rises", True)
        assert np.polyfit(curve.at, curve.values, 1)[0] == pytest.approx(SLOPE, abs=0.8)


def test_the_checks_need_no_signal():
    frame = model_frame(TRUST, answers())
    with checking(frame, None, 0, stability=True) as check:
        estimate = builtin.fit_model(frame, starts=2)
        checks = check(estimate, silent)
    assert "better than one without covariates" in checks.validation.describe()
    assert diagnose(frame, estimate, 0).residuals.std() == pytest.approx(1, abs=0.1)


def test_with_a_signal_each_condition_has_its_own_curves():
    frame = model_frame(replace(TRUST, signal="confidence"), answers())
    assert frame.model == "per-arm"
    assert "s(confidence):armwith" in [term.label for term in frame.terms]
