"""The paper's results from its own ratings.

Study 1 takes minutes: `explainee replicate` and benchmarks/builtin_engine.py cover it. All users of mgcv's
fits share this file, so that no test process waits for another's fit.
"""

from copy import copy
from dataclasses import replace

import pytest
from bs4 import BeautifulSoup

from explainee.perception.exclusions import select_rows
from explainee.perception.ratings import read_ratings
from explainee.perception.replication import compare_with_paper
from explainee.perception.settings import specify
from explainee.stats import builtin
from tests.support import needs
from tests.support.agreement import agreement
from tests.support.commands import explainee


@pytest.mark.parametrize(
    ("file", "max_word_length", "used", "coefficients"),
    [("en", 19, 7442, 968), ("de", 0, 3720, 795), ("correction", 19, 8941, 783)],
)
def test_the_models_have_the_size_of_the_papers(reference_data, file, max_word_length, used, coefficients):
    table = read_ratings(reference_data / "ratings" / f"responses_{file}.csv").table
    specification = specify(select_rows(table, max_word_length=max_word_length).rows, "interactions")
    assert (len(specification.rows), specification.size) == (used, coefficients)


@needs.mgcv
def test_study_2_has_the_papers_cut_points_verdicts_and_coefficients(published_fit):
    fit = published_fit(2)
    terms, coefficients = fit.terms.set_index("term"), fit.coefficients.set_index("term")
    assert fit.cut_points == pytest.approx([-1, 0.86, 2.42, 3.75, 5.53, 7.67], abs=0.05)
    verdicts = {
        "s(saliency)": True,
        "s(display_index)": True,
        "s(word_length)": True,
        "s(sentence_length)": True,
        "s(relative_word_frequency)": False,
        "s(normalized_saliency_rank)": False,
        "s(word_position)": True,
        "capitalization": True,
        "dependency_relation": True,
    }
    assert (terms.loc[list(verdicts), "p_value"] < 0.05).to_dict() == verdicts
    # The paper's Tables 6 to 8
    assert terms.loc[["capitalization", "s(word_length)"], "statistic"].tolist() == pytest.approx(
        [7.62, 3.92], abs=0.05
    )
    first_upper = coefficients.loc["capitalizationfirst_upper", ["estimate", "std_error"]]
    assert first_upper.tolist() == pytest.approx([0.4074, 0.1151], abs=0.01)


@needs.mgcv
def test_study_3_reports_the_displays_and_that_only_bars_remove_word_length(published_fit):
    fit = published_fit(3)
    report = BeautifulSoup(fit.files()["report.html"], "html.parser")

    def cells(table):
        rows = (
            [cell.text.replace("−", "-") for cell in row("td")] for row in report.select(f"#{table} tbody tr")
        )
        return {name: values for name, *values in rows}

    assert fit.cut_points == pytest.approx([-1, 0.95, 2.37, 3.67, 5.06, 6.83], abs=0.05)
    estimates = {name: float(values[0]) for name, values in cells("coefficients").items()}
    assert estimates["visualization_condition: bars"] == pytest.approx(-0.60, abs=0.05)
    assert estimates["visualization_condition: saliency-corrected"] == pytest.approx(1.11, abs=0.05)
    edfs = {name: float(values[0]) for name, values in cells("smooth-terms").items()}
    assert edfs["s(word_length): bars"] < 0.01
    assert min(edfs["s(word_length): saliency"], edfs["s(word_length): saliency-corrected"]) > 1.5
    heatmap, bars, corrected = cells("displays")["Word length"]
    # The paper's model finds the bias in the heatmap. With readers as the sample, it is not shown even there.
    assert (heatmap, bars, corrected) == ("none found",) * 3
    caption = report.select_one("#difference-1-word_length figcaption").text
    assert "no significant difference in shape" in caption


@needs.mgcv
def test_the_comparison_with_the_paper_notices_a_difference(published_fit):
    fit = published_fit(3)
    assert all(row.agrees for row in compare_with_paper(fit, 3) + compare_with_paper(published_fit(2), 2))
    moved = fit.model.estimate.cut_points + [0, 0, 0, 0, 0, 0.1]  # noqa: RUF005
    model = copy(fit.model)
    model.fit = lambda: ("mgcv", replace(fit.model.estimate, cut_points=moved), [])
    rows = compare_with_paper(replace(fit, model=model), 3)
    assert [row.quantity for row in rows if not row.agrees] == ["cut point 6"]


@needs.mgcv
@pytest.mark.parametrize(("study", "least_compared"), [(2, 10), (3, 25)])
def test_the_builtin_engine_fits_the_published_studies_as_mgcv_does(published_fit, study, least_compared):
    theirs = published_fit(study).model
    ours = builtin.fit_model(theirs.frame)

    found = agreement(theirs.frame, ours, theirs.estimate)

    assert ours.converged
    assert found.holds, found
    assert len(found.compared) >= least_compared


def test_replicate_prints_a_table(reference_data):
    result = explainee("replicate", reference_data, "--study", 3, "--engine", "builtin")
    assert "### Study 3: responses_correction.csv, 8,941 ratings" in result.stdout
    assert "| cut point 6 | 6.83 | 6.8" in result.stdout
    assert "| NO |" not in result.stdout and result.returncode == 0


def test_replicate_says_where_the_ratings_are_published(tmp_path):
    result = explainee("replicate", tmp_path)
    assert result.returncode == 2
    assert "holds no responses_en.csv" in result.stderr
    assert "boschresearch/human-interpretation-saliency" in result.stderr
