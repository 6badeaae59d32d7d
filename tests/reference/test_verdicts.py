"""The verdicts on the published ratings, and on placebos made from them."""

import pytest
from scipy.stats import binom

import explainee
from explainee.perception.exclusions import select_rows
from explainee.perception.ratings import read_ratings
from explainee.perception.settings import specify
from explainee.stats.verdicts import Verdicts
from tests.support import null_studies


def frame_of(folder, name, **limits):
    table = read_ratings(folder / "ratings" / f"responses_{name}.csv").table
    return specify(select_rows(table, **limits).rows)


@pytest.mark.parametrize(
    ("name", "max_word_length", "found"),
    [
        ("en", 19, ["word_length", "display_index", "sentence_length", "normalized_saliency_rank"]),
        ("de", 0, ["word_length", "display_index", "word_position"]),
    ],
)
def test_the_papers_main_findings_are_firm(reference_data, name, max_word_length, found):
    verdicts = Verdicts(frame_of(reference_data, name, max_word_length=max_word_length)).table
    assert (verdicts.set_index("covariate").loc[found, "p_holm"] < 0.05).all()


def test_the_corrected_heatmaps_were_read_worst(reference_data):
    tracking = explainee.fit(reference_data / "ratings/responses_correction.csv", outcome="tracking")
    estimates = tracking.conditions.set_index("condition")["estimate"].to_dict()
    assert estimates == pytest.approx({"bars": 0.89, "saliency": 0.81, "saliency-corrected": 0.54}, abs=0.007)
    assert (tracking.comparisons["p_holm"] < 0.05).all()


def test_a_placebo_in_real_ratings_is_seldom_found(reference_data):
    """The paper's model finds it in about a quarter of the runs."""
    runs, table = 60, null_studies.published(reference_data, "en")
    alarms, tested, *_ = null_studies.rates(lambda rng: null_studies.rotated_trials(rng, table), runs)
    assert tested == runs
    assert alarms * runs <= binom.isf(0.01, runs, 0.05)
