import numpy as np
import pytest

import explainee
from explainee.narrative.roles import Expectation

# Every class mean is 1, so importances are the coefficients. They total 14 on one side and 13 on the other.
# On both, the three 4s are the smallest set above 75%, so both thresholds are (4 + 1) / 2 = 2.5.
WORKED = {
    # feature: coefficient, value, role
    "alpha": (4, 1, "normal evidence"),  # importance 4, effect 4
    "bravo": (4, 0.5, "missing evidence"),  # 4, 2
    "charlie": (4, -1, "contrarian counter-evidence"),  # 4, −4
    "delta": (1, 3, "exceptional evidence"),  # 1, 3
    "echo": (1, 2, "negligible"),  # 1, 2
    "foxtrot": (-1, 3, "exceptional counter-evidence"),  # −1, −3
    "golf": (-4, -1, "contrarian evidence"),  # −4, 4
    "hotel": (-4, 0.5, "missing counter-evidence"),  # −4, −2
    "india": (-4, 1, "normal counter-evidence"),  # −4, −4
}
WEIGHTS = [weight for weight, _, _ in WORKED.values()]
MODEL = {
    "classes": ["no", "yes"],
    "features": list(WORKED),
    "coefficients": [[-weight for weight in WEIGHTS], WEIGHTS],
    "intercepts": [-1, 1],
    "class_means": [[0] * 9, [1] * 9],
}
INSTANCE = {name: value for name, (_, value, _) in WORKED.items()}


@pytest.mark.parametrize("feature", WORKED, ids=[role for _, _, role in WORKED.values()])
def test_worked_role(feature):
    weight, value, role = WORKED[feature]
    justification = explainee.justify(MODEL, INSTANCE, max_features=8)
    assert justification.prediction == "yes"
    assert justification.effects[feature] == weight * value
    assert justification.roles[feature] == role
    told = [
        claim.role
        for each in justification.sentences
        if feature in each.text
        for claim in each.claims
        if claim.feature == feature
    ]
    assert told == ([] if role == "negligible" else [role])


@pytest.mark.parametrize(
    ("importances", "positive", "negative"),
    [
        ([8, 1, 1, -6, -3, -1], 4.5, 2),  # 8 of 10; 6 + 3 of 10
        ([0.3, 0.3, 0.2], 0.1, 0.1),  # exactly 75% is not more than 75%; no negative side
        ([-5], 2.5, 2.5),  # no non-member, no positive side
    ],
)
def test_thresholds(importances, positive, negative):
    expectation = Expectation.of(np.array(importances, dtype=float))
    assert (expectation.positive_threshold, expectation.negative_threshold) == pytest.approx(
        (positive, negative)
    )


def test_one_row_of_coefficients_is_negated_for_the_first_class():
    model = MODEL | {"coefficients": [WEIGHTS], "intercepts": [-5], "class_means": [[1] * 9] * 2}
    justification = explainee.justify(model, INSTANCE)
    assert (justification.prediction, justification.score) == ("no", 3)
    assert justification.roles["alpha"] == "normal counter-evidence"
