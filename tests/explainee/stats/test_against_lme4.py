"""Both engines beside lme4 and ordinal, on the real data that those packages ship."""

import io
import subprocess
from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd
import pytest

import explainee
from explainee.stats import builtin, mgcv
from explainee.stats.effects import Effects
from explainee.stats.models import model_frame
from explainee.stats.tables import coefficient_table
from tests.support import needs

pytestmark = needs.lme4
either_engine = pytest.mark.parametrize("engine", ["builtin", pytest.param("mgcv", marks=needs.mgcv)])

# The terms and reference levels are those that Explainee chooses for the same columns.
AGGRESSION = """glmer(r2 ~ Anger + Gender + btype + situ + mode + (1 | id) + (1 | item),
    VerbAgg, binomial, glmerControl("nloptwrap"))"""
SOUP = "clmm(SURENESS ~ PROD + DAY + SOUPTYPE + (1 | RESP), data = within(soup, DAY <- relevel(DAY, '2')))"
SLEEP = "lmer(Reaction ~ Days + (1 | Subject) + (0 + I(Days - mean(Days)) | Subject), sleepstudy)"


@cache
def from_r(expression):
    script = f"library(lme4); library(ordinal); write.csv({expression})"
    printed = subprocess.run(["Rscript", "-e", script], check=True, capture_output=True, text=True).stdout
    return pd.read_csv(io.StringIO(printed), index_col=0)


def reference(model):
    return from_r(f"coef(summary({model}))")


def with_straight_lines(fit):
    """The same model with a line for each curve, as a mixed model has it."""
    specification = fit.model.frame.specification
    lines = tuple(replace(covariate, basis_size=2) for covariate in specification.covariates)
    return model_frame(replace(specification, covariates=lines), fit.model.frame.rows)


def coefficients(frame, engine):
    estimate = {"builtin": builtin, "mgcv": mgcv}[engine].fit_model(frame)
    return coefficient_table(frame, estimate).set_index("term")


def assert_agree(ours, theirs):
    assert sorted(ours.index) == sorted(theirs.index)
    gaps = (ours["estimate"] - theirs["Estimate"]) / theirs["Std. Error"]
    assert gaps.abs().max() < 0.25


@either_engine
def test_a_binary_outcome_of_people_and_items_agrees_with_glmer(engine):
    covariates = ["Anger", "Gender", "btype", "situ", "mode"]
    fit = explainee.fit(
        from_r("VerbAgg"),
        engine="builtin",
        outcome="r2",
        participant="id",
        item="item",
        covariates=covariates,
    )

    assert_agree(coefficients(with_straight_lines(fit), engine), reference(AGGRESSION))


@either_engine
def test_an_ordinal_outcome_agrees_with_clmm(engine):
    soup = from_r("soup").astype({"DAY": "category"})
    covariates = ["DAY", "SOUPTYPE"]
    fit = explainee.fit(
        soup, engine=engine, outcome="SURENESS", participant="RESP", condition="PROD", covariates=covariates
    )

    ours = fit.coefficients.set_index("term")
    # clmm has no intercept, and frees the first cut point instead.
    cuts = np.array(fit.cut_points) - ours.loc["(Intercept)", "estimate"]
    thresholds = pd.DataFrame({"estimate": cuts}, index=["1|2", "2|3", "3|4", "4|5", "5|6"])
    assert_agree(pd.concat([thresholds, ours.drop("(Intercept)")]), reference(SOUP))


@either_engine
def test_a_continuous_outcome_with_slopes_agrees_with_lmer(engine):
    fit = explainee.fit(
        from_r("sleepstudy"), engine=engine, outcome="Reaction", participant="Subject", covariates=["Days"]
    )

    assert_agree(coefficients(with_straight_lines(fit), engine), reference(SLEEP))
    curve = Effects(fit.model.frame, fit.model.estimate).of("Days")
    slope = reference(SLEEP).loc["Days"]
    ours = np.polyfit(curve.at, curve.values, 1)[0]
    assert ours == pytest.approx(slope["Estimate"], abs=slope["Std. Error"] / 4)
