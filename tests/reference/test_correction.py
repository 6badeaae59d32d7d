import numpy as np
import pytest
from click.testing import CliRunner

from explainee.correction import (
    REFERENCES,
    PerceptionModel,
    correct_many,
    correction_maps,
    removed_share,
    shipped_model,
)
from explainee.saliency import ScoredSentence
from explainee.text import word_covariates
from server.cli import main
from tests.support import needs, replay
from tests.support.published import texts_to_correct, third_study, third_study_heatmaps


@pytest.fixture(scope="module")
def study(reference_data):
    study = third_study(reference_data)
    assert len(study) == 150
    return study


@pytest.mark.parametrize("reference", REFERENCES)
@pytest.mark.parametrize(
    "indices", [None, [0] * 150, range(150), [149] * 150], ids=["average", "first", "in turn", "last"]
)
def test_the_third_studys_predicted_bias_is_removed(study, reference, indices):
    covariates = [word_covariates(sentence, "en") for sentence, _ in study]
    results = correct_many(
        shipped_model("en", "paper"),
        covariates,
        [scores for _, scores in study],
        display_indices=indices,
        reference=reference,
    )
    assert removed_share(results) >= 0.95
    assert all(0 <= score <= 1 for result in results for score in result.corrected)


def test_also_from_bare_tokens(study):
    maps = correction_maps(
        [ScoredSentence(tokens=sentence.forms, scores=scores) for sentence, scores in study],
        model=shipped_model("en"),
    )
    assert removed_share(maps) >= 0.95


def test_the_default_does_no_harm_and_helps_readers_whom_it_was_not_fitted_on(reference_data):
    readers = replay.each_reader(third_study_heatmaps(reference_data))
    for name, sentences in texts_to_correct(reference_data).items():
        maps = correction_maps(sentences)
        assert all(each.tracking_gain >= 0 for each in maps), name
        assert all(np.argmax(each.corrected) == np.argmax(each.scores) for each in maps), name
        assert sum(each.corrected != each.scores for each in maps) >= len(maps) / 5, name
        gains = replay.gains_by_own_lines(readers, maps)
        assert gains.mean() > replay.margin(gains), name


@needs.mgcv
def test_refit_joins_ratings_to_the_treebank_and_credits_them(reference_data, tmp_path):
    # Ten workers' ratings: enough who follow the colours to hold some out, in seconds.
    lines = (reference_data / "ratings/responses_de.csv").read_text().splitlines(keepends=True)
    (tmp_path / "ratings").mkdir()
    (tmp_path / "ratings/responses_de.csv").write_text("".join(lines[:1501]))
    (tmp_path / "treebanks").symlink_to(reference_data.resolve() / "treebanks")
    result = CliRunner().invoke(main, ["refit", str(tmp_path), "--out", str(tmp_path), "--language", "de"])
    assert result.exit_code == 0, result.output
    model, shipped = PerceptionModel.load(tmp_path / "de-paper.json"), shipped_model("de", "paper")
    assert (model.recipe, model.credit, model.origin["engine"]) == (shipped.recipe, shipped.credit, "mgcv")
    assert model.unbiased(0.9, "average") > model.unbiased(0.1, "average") + 2
