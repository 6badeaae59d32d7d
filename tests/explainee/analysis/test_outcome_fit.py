"""The analysis of any outcome, from a table to its files."""

import io
import json
import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from scipy import stats

import explainee
from explainee.report.content import Section, Text
from explainee.stats import mgcv
from server.commands.analyze import command
from tests.support.experiments import repeated_in_r

ROLES = {"participant": "Test person", "condition": "Display"}


def answers(people=14, lift=1.0, seed=0):
    """Everyone sees both displays at each of five lengths. Length has no effect."""
    rng = np.random.default_rng(seed)
    index = [[f"p{number}" for number in range(people)], ["chart", "text"], range(5)]
    table = pd.MultiIndex.from_product(index, names=["Test person", "Display", "Length"]).to_frame(
        index=False
    )
    habit = np.repeat(rng.normal(size=people), 10)
    table["Trust"] = habit + lift * (table["Display"] == "text") + rng.normal(size=len(table))
    table["Stars"] = table["Trust"].round().clip(-2, 2).astype(int)
    return table.assign(Agreed=np.where(table["Trust"] > 0.5, "yes", "no"))


@pytest.mark.parametrize(
    ("outcome", "family"), [("Trust", "continuous"), ("Stars", "ordinal"), ("Agreed", "binary")]
)
def test_a_balanced_study_gives_its_plain_means_and_the_paired_t_test(outcome, family):
    table = answers()
    fit = explainee.fit(table, outcome=outcome, **ROLES)
    values = table[outcome] == "yes" if family == "binary" else table[outcome]
    means = values.groupby([table["Test person"], table["Display"]]).mean().unstack()
    paired = stats.ttest_rel(means["text"], means["chart"])
    assert fit.family == family
    assert fit.conditions.set_index("condition")["estimate"].to_dict() == pytest.approx(
        means.mean().to_dict()
    )
    (pair,) = fit.comparisons.itertuples()
    assert (pair.a, pair.b) == ("chart", "text")
    assert (pair.p_value, pair.lower, pair.upper) == pytest.approx(
        (paired.pvalue, *paired.confidence_interval()), rel=1e-3
    )
    assert fit.summary()["answer"][0].endswith(f"“{outcome}” was higher with “text” than with “chart”.")
    pooled_sd = (means.var().mean()) ** 0.5
    assert (pair.t, pair.df, pair.cohens_d) == pytest.approx(
        (paired.statistic, 13, pair.difference / pooled_sd), rel=1e-3
    )
    assert f"t(13.0) = {paired.statistic:.2f}, p " in pair.apa and pair.apa.endswith(
        f"d = {pair.cohens_d:.2f}."
    )


def test_a_headline_waits_for_holms_adjustment():
    table = answers(lift=0)
    rng = np.random.default_rng(0)
    placebos = {f"placebo {number}": rng.integers(2, size=len(table)) for number in range(12)}
    for seed in range(40):
        table["Trust"] = np.random.default_rng(seed).normal(size=len(table))
        roles = ROLES | {"condition": None, "covariates": list(placebos)}
        fit = explainee.fit(
            table.assign(**placebos).astype(dict.fromkeys(placebos, "category")), outcome="Trust", **roles
        )
        if fit.verdicts["p_value"].min() < 0.05 <= fit.verdicts["p_holm"].min():
            break
    headline, hint, *_ = fit.summary()["answer"]
    assert headline.startswith("No significant link") and "only before Holm's adjustment" in hint


def test_a_covariate_with_a_narrow_range_is_reported_with_two_different_ends():
    table = answers().assign(Fever=lambda table: 36.9 + table["Length"] / 10)
    table["Trust"] += 0.25 * table["Length"]
    table["Noise"] = np.random.default_rng(1).integers(2, size=len(table))
    fit = explainee.fit(table, outcome="Trust", covariates=["Fever", "Noise"], engine="builtin", **ROLES)
    page = fit.files()["report.html"].decode()
    # Holm's method doubles the smaller of two p-values.
    doubled = f"{2 * fit.verdicts['p_value'].min():.3f}".removeprefix("0")
    assert "37.3 vs 36.9" in page
    assert re.search(rf"higher at 37.3 than at 36.9 \(95% CI [^,]*, Holm-adjusted p = {doubled}\)", page)


def test_an_interaction_keeps_long_numbers_apart_and_says_when_there_is_only_one():
    table = answers().assign(Wave=lambda table: 20260301 + table["Length"] % 2)
    roles = ROLES | {"outcome": "Trust", "interaction": ["Display", "Wave"]}
    means = table.groupby(["Wave", "Display"])["Trust"].mean().unstack()
    earlier, later = means["text"] - means["chart"]
    assert explainee.fit(table, **roles).effects["difference"].item() == pytest.approx(later - earlier)

    notes = explainee.fit(table.assign(Wave=20260301), **roles).notes
    assert any(note.startswith("“Wave” has only one value") for note in notes)


def test_one_answer_for_each_person_compares_groups():
    table = answers(people=40).iloc[[10 * person + 5 * (person % 2) for person in range(40)]]
    fit = explainee.fit(table, outcome="Trust", **ROLES)
    plain = stats.ttest_ind(*(group for _, group in table.groupby("Display")["Trust"]))
    assert fit.comparisons["p_value"].item() == pytest.approx(plain.pvalue, abs=0.02)


def test_what_cannot_be_tested_is_not_called_absent():
    table = answers(people=2).assign(Display=lambda table: table["Test person"])
    fit = explainee.fit(pd.concat([table, table]), outcome="Trust", **ROLES)
    assert fit.summary()["answer"][0].endswith("could not be tested.")
    assert json.loads(fit.files()["fit.json"])["comparisons"][0]["p_value"] is None


ODD_NAMES = {"Trust": "信頼 <b>%", "Length": '=len"); stop("x', "Display": "if"}


@pytest.fixture(scope="module")
def odd_fit():
    table = answers().replace({"chart": "<script>é", "text": "=1+1"}).rename(columns=ODD_NAMES)
    roles = ROLES | {"condition": "if", "covariates": [ODD_NAMES["Length"]], "engine": "builtin"}
    return explainee.fit(table, outcome=ODD_NAMES["Trust"], **roles)


def test_a_files_names_stay_text_in_every_result(odd_fit):
    extended = replace(odd_fit, appended=[Section("more", "More", [Text("Appended.")])])
    files = extended.files() | extended.publication_files()
    page = files["report.html"].decode()
    assert "信頼 &lt;b&gt;%" in page and "<script>" not in page and "Appended." in page
    assert odd_fit.verdicts["covariate"].tolist() == [ODD_NAMES["Length"]]
    assert pd.read_csv(io.BytesIO(files["conditions.csv"]))["condition"].tolist() == ["<script>é", "'=1+1"]
    assert r"\textless{}b\textgreater{}\%" in files["tables/comparisons.tex"].decode()
    assert "<iframe" in odd_fit._repr_html_()


@pytest.mark.skipif(not mgcv.is_installed(), reason="R with mgcv is not installed")
def test_r_repeats_the_verdicts_and_comparisons(odd_fit, tmp_path):
    assert repeated_in_r(odd_fit, tmp_path) == {"measures.csv", "verdicts.csv", "comparisons.csv"}


def test_the_command_takes_the_files_own_names(tmp_path):
    answers().to_csv(tmp_path / "trust.csv", sep=";", decimal=",", index=False)
    start = [str(tmp_path / "trust.csv"), "--out", str(tmp_path), "--engine", "builtin"]
    roles = ["--outcome", "Stars", "--participant", "Test person", "--family", "continuous"]
    done = CliRunner().invoke(command, [*start, *roles, "--covariate", "Length", "--covariate", "Display"])
    assert "“Stars” varies with “Display”." in done.output and "not used: Trust and Agreed." in done.output
    assert {path.name for path in tmp_path.iterdir()} >= {
        *("report.html", "verdicts.csv", "conditions.csv", "comparisons.csv", "terms.csv"),
        *("coefficients.csv", "fit.json", "analysis.R", "analysis-data.csv"),
    }
    assert "name --outcome and --participant" in str(CliRunner().invoke(command, start).exception)


def test_a_rule_for_word_ratings_is_refused_and_not_ignored():
    with pytest.raises(explainee.InputError, match="max_seconds is only for"):
        explainee.fit(answers(), outcome="Trust", max_seconds=10, **ROLES)
