"""Cronbach's alpha, against arithmetic and R."""

import io
import math
import subprocess

import pandas as pd
import pytest

from explainee.stats.reliability import alpha_interval, cronbach_alpha, opposed_items
from tests.support import needs

# R's own data: a survey of clerks in 30 departments. Alpha is taken from the analysis of variance, as
# 1 - MS(residual) / MS(departments), and Feldt's interval from that F ratio.
BY_ANOVA = """
long <- data.frame(y = unlist(attitude), who = factor(seq_len(30)), item = factor(rep(1:7, each = 30)))
table <- anova(lm(y ~ who + item, long))
ratio <- table["who", "F value"] / c(1, qf(c(0.975, 0.025), table["who", "Df"], table["Residuals", "Df"]))
cat(format(1 - 1 / ratio, digits = 15), "\\n")
write.csv(attitude, row.names = FALSE)
"""


@needs.mgcv
def test_alpha_and_its_interval_equal_the_analysis_of_variance_of_a_real_survey():
    printed = subprocess.run(["Rscript", "-e", BY_ANOVA], check=True, capture_output=True, text=True).stdout
    figures, _, survey = printed.partition("\n")
    items = pd.read_csv(io.StringIO(survey))
    assert [cronbach_alpha(items), *alpha_interval(items)] == pytest.approx(list(map(float, figures.split())))
    assert not opposed_items(items)
    assert list(opposed_items(items.assign(learning=100 - items["learning"]))) == ["learning"]


@pytest.mark.parametrize(
    "items",
    [
        {"a": [1, 2, 3, 4, 5]},
        {"a": [1, 2, 3, 4, 5], "b": [1, 2, 3, 4, None]},
        {"a": [1, 2, 3, 4, 5], "b": [5, 4, 3, 2, 1]},
    ],
    ids=["one item", "four complete answers", "equal sums"],
)
def test_alpha_is_undefined(items):
    assert math.isnan(cronbach_alpha(pd.DataFrame(items)))
