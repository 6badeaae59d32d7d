"""Binary, ordinal and continuous outcomes of a researcher's own table, in both engines."""

from functools import cache

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from explainee.errors import InputError
from explainee.stats import builtin, mgcv
from explainee.stats.diagnostics import cautions, diagnose
from explainee.stats.effects import Effects
from explainee.stats.models import model_frame
from explainee.stats.specification import Covariate, Outcome, Specification, Variable
from explainee.stats.tables import coefficient_table, term_table
from explainee.stats.validation import cross_validate
from tests.support import needs

SLOPE, LIFT = 2.0, 1.0
FAMILIES = ("binary", "ordinal", "continuous")
either_engine = pytest.mark.parametrize(
    "engine", [builtin, pytest.param(mgcv, marks=needs.mgcv)], ids=["builtin", "mgcv"]
)


def specification(family, *covariates):
    return Specification(
        outcome=Outcome("answer", "answer", family),
        conditions={},
        participant=Variable("person", "participant"),
        item=Variable("case", "case"),
        condition=Variable("arm", "arm"),
        covariates=tuple(Covariate(name, name) for name in covariates),
        baseline="without",
    )


def answers(family, people=20, cases=40):
    rng = np.random.default_rng(0)
    person, case = np.divmod(np.arange(people * cases), cases)
    dose = rng.random(len(person))
    explained = (person + case) % 2 == 0
    latent = SLOPE * (dose - 0.5) + LIFT * explained + rng.normal(0, 0.5, people)[person]
    answer = {
        "binary": latent + rng.logistic(size=len(person)) > 0,
        "ordinal": np.searchsorted([-1, 0, 1, 2], latent + rng.logistic(size=len(person))) - 2,
        "continuous": latent + rng.normal(size=len(person)),
    }[family]
    arm = np.where(explained, "with", "without")
    return pd.DataFrame({"answer": answer, "person": person, "case": case, "arm": arm, "dose": dose})


def labels(frame):
    return [term.label for term in frame.terms]


@either_engine
@pytest.mark.parametrize("family", FAMILIES)
def test_planted_effects_are_found(engine, family):
    frame = model_frame(specification(family, "dose"), answers(family))
    estimate = engine.fit_model(frame)

    lift = coefficient_table(frame, estimate).set_index("term").loc["armwith"]
    curve = Effects(frame, estimate).of("dose")
    ends = np.zeros(len(curve.at))
    ends[[0, -1]] = -1, 1
    assert estimate.converged
    assert lift["estimate"] == pytest.approx(LIFT, abs=3 * lift["std_error"])
    assert ends @ curve.values == pytest.approx(SLOPE, abs=3 * np.sqrt(ends @ curve.covariance @ ends))
    assert (term_table(frame, estimate).set_index("term").loc[["arm", "s(dose)"], "p_value"] < 0.001).all()
    assert diagnose(frame, estimate, 0).residuals.std() == pytest.approx(1, abs=0.1)
    assert cautions(frame, estimate) == []


@either_engine
def test_two_groups_of_measurements_give_students_t_test(engine):
    rows = answers("continuous", 1, 40)[["answer", "arm"]]
    rows["answer"] = 5000 + 300 * rows["answer"]
    frame = model_frame(specification("continuous"), rows)
    estimate = engine.fit_model(frame)

    treated, control = (rows.loc[rows["arm"] == arm, "answer"] for arm in ("with", "without"))
    expected = stats.ttest_ind(treated, control)
    table = coefficient_table(frame, estimate)
    assert list(table["estimate"]) == pytest.approx([control.mean(), treated.mean() - control.mean()])
    assert table["statistic"][1] == pytest.approx(expected.statistic, rel=1e-3)
    assert estimate.terms["arm"].p_value == pytest.approx(expected.pvalue, rel=1e-2)
    assert frame.notes == ()


@either_engine
@pytest.mark.parametrize(("family", "values"), [("binary", (0, 1)), ("ordinal", (-3, 8))])
def test_two_groups_of_two_answers_give_the_log_odds_and_woolfs_error(engine, family, values):
    no, yes = values
    rows = pd.DataFrame(
        {"arm": ["without"] * 40 + ["with"] * 40, "answer": [yes] * 10 + [no] * 30 + [yes] * 25 + [no] * 15}
    )
    frame = model_frame(specification(family), rows)

    table = coefficient_table(frame, engine.fit_model(frame))

    assert list(table["estimate"]) == pytest.approx(np.log([10 / 30, 25 / 15 / (10 / 30)]), abs=1e-3)
    assert table["std_error"][1] == pytest.approx(np.sqrt(1 / 10 + 1 / 30 + 1 / 25 + 1 / 15), rel=1e-2)


@either_engine
def test_a_table_of_nothing_but_the_outcome_gives_its_mean(engine):
    rows = answers("continuous", 1, 40)[["answer"]]
    frame = model_frame(specification("continuous"), rows)
    estimate = engine.fit_model(frame)

    table = coefficient_table(frame, estimate)
    assert table.loc[0, "estimate"] == pytest.approx(rows["answer"].mean())
    assert table.loc[0, "std_error"] == pytest.approx(rows["answer"].sem(), rel=1e-3)
    assert term_table(frame, estimate).empty


@cache
def coefficients_with_the_dose_called(name):
    rows = answers("ordinal", 6, 30).rename(columns={"dose": name})
    return mgcv.fit_model(model_frame(specification("ordinal", name), rows)).coefficients


@needs.mgcv
@pytest.mark.parametrize("name", ["dose (mg)", "category", "in", "größe"])
def test_r_takes_any_column_name(name):
    assert coefficients_with_the_dose_called(name) == pytest.approx(coefficients_with_the_dose_called("dose"))


def test_participants_get_a_slope_on_what_varies_within_them():
    rows = answers("binary").assign(age=lambda rows: 20 + rows["person"])

    frame = model_frame(specification("binary", "dose", "age"), rows)

    assert labels(frame) == ["arm", "s(dose)", "s(age)", "s(person)", "s(case)", "s(dose,person)"]


def test_the_origin_and_the_units_do_not_matter():
    rows = answers("continuous")
    moved = rows.assign(dose=1e6 + 50 * rows["dose"], answer=1e-7 * rows["answer"] + 3)

    plain, other = (
        builtin.fit_model(model_frame(specification("continuous", "dose"), each), starts=1)
        for each in (rows, moved)
    )

    assert (other.linear_predictor - 3) * 1e7 == pytest.approx(plain.linear_predictor, abs=0.01)


@pytest.mark.parametrize(
    ("cases", "expected"), [(1, ["arm", "s(dose)"]), (2, ["arm", "s(dose)", "s(person)", "s(case)"])]
)
def test_few_answers_from_each_participant_get_a_smaller_model(cases, expected):
    assert (
        labels(model_frame(specification("continuous", "dose"), answers("continuous", 60, cases))) == expected
    )


def test_a_number_that_only_repeats_the_condition_is_left_out():
    rows = answers("binary").assign(shown=lambda rows: (rows["arm"] == "with") * 1.0)

    frame = model_frame(specification("binary", "shown"), rows)

    assert labels(frame) == ["arm", "s(person)", "s(case)"]
    assert "Left out because it only repeats arm: shown." in frame.notes


def test_measurements_without_any_noise_give_a_usable_fit():
    rows = answers("continuous").assign(answer=lambda rows: 3 * rows["dose"] + (rows["arm"] == "with"))
    frame = model_frame(specification("continuous", "dose"), rows)

    assert builtin.fit_model(frame).linear_predictor == pytest.approx(rows["answer"].to_numpy(), abs=1e-3)


@pytest.mark.parametrize("family", FAMILIES)
def test_cross_validation_sees_the_covariate(family):
    validation = cross_validate(model_frame(specification(family, "dose"), answers(family)))

    assert validation.gain_interval[0] > 0
    if family == "continuous":
        # The noise and the participants' intercepts are left: a normal of variance 1 + 0.5².
        assert validation.model.log_loss == pytest.approx(stats.norm(0, 1.25**0.5).entropy(), abs=0.1)


@pytest.mark.parametrize(
    ("family", "change", "message"),
    [
        ("binary", lambda answer: answer, "has 5 values, so it cannot be binary"),
        ("ordinal", lambda answer: answer / 2, "not always a whole number"),
        ("continuous", lambda answer: answer * 0, "Every row has the same answer"),
        ("continuous", lambda answer: answer.mask(answer == 0), "needs a number for answer"),
    ],
)
def test_an_outcome_that_does_not_suit_its_family_is_refused(family, change, message):
    rows = answers("ordinal")

    with pytest.raises(InputError, match=message):
        model_frame(specification(family), rows.assign(answer=change(rows["answer"])))
