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
from tests.support import needs
from tests.support.published import third_study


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
        [ScoredSentence(tokens=sentence.forms, scores=scores) for sentence, scores in study]
    )
    assert removed_share(maps) >= 0.95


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
