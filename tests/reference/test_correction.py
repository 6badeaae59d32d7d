import pytest

from explainee.correction import REFERENCES, correct_many, correction_maps, removed_share, shipped_model
from explainee.correction.published import third_study
from explainee.saliency import ScoredSentence
from explainee.text import word_covariates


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
        shipped_model("en"),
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
