import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from explainee.correction import batch, correct_many, shipped_model
from explainee.errors import InputError
from explainee.text import score_covariates, word_covariates
from tests.support.perception import WORD_LENGTH, line, linear_model
from tests.support.sentences import sentence


def corrected(model, text, scores, **options):
    return correct_many(model, [word_covariates(sentence(text), model.language)], [scores], **options)[0]


def test_a_known_bias_is_cancelled_as_far_as_the_range_allows():
    result = corrected(linear_model(WORD_LENGTH), "a seventy fives excellent", [0.5, 0.5, 0.5, 0.1])
    assert result.bias_before == pytest.approx([-2, 1, 0, 2])
    assert result.corrected == pytest.approx([0.7, 0.4, 0.5, 0], abs=1e-4)
    assert result.bias_after == pytest.approx([0, 0, 0, 1], abs=1e-3)
    assert result.removed_share == pytest.approx(4 / 5, abs=1e-3)


def test_the_papers_reference_sets_another_level():
    result = corrected(linear_model(WORD_LENGTH), "fives", [0.5], reference="paper")
    assert result.corrected == pytest.approx([0.6], abs=1e-4)


@pytest.mark.parametrize(("indices", "expected"), [([0], 0.6), ([100], 0.4), (None, 0.5)])
def test_the_correction_follows_the_trial_number(indices, expected):
    model = linear_model(line("display_index", 0, 100, 0.02))
    assert corrected(model, "a", [0.5], display_indices=indices).corrected == pytest.approx(
        [expected], abs=1e-4
    )


def test_a_neighbour_counts_with_its_corrected_score():
    result = corrected(linear_model(line("left_saliency", 0, 1, 2)), "a b", [0.8, 0.5])
    # The first has no left neighbour: 0.8 - 0.2 (0 - 0.5) = 0.9. Then 0.5 - 0.2 (0.9 - 0.5) = 0.42.
    assert result.corrected == pytest.approx([0.9, 0.42], abs=1e-4)


@pytest.mark.parametrize(("language", "reference"), [("en", "average"), ("de", "paper")])
def test_it_equals_algorithm_1_as_printed(language, reference):
    model, text, scores = shipped_model(language, "paper"), "A wonderful Hotel !", [0.3, 0.75, 0.36, 0.04]
    words, colours = word_covariates(sentence(text), language), list(scores)
    goals = model.unbiased(np.array(scores), reference)
    for k in range(1, 101):
        for i, word in enumerate(words):
            context = word | score_covariates(colours)[i] | {"display_index": 12}
            bias = model.predict({name: [value] for name, value in context.items()})[0] - goals[i]
            colours[i] = max(0, min(colours[i] - 0.05 * (1 - (k - 1) / 100) ** 2 * np.sign(bias), 1))
    result = corrected(model, text, scores, display_indices=[12], reference=reference)
    assert result.corrected == pytest.approx(colours, abs=0.001)
    assert result.corrected != pytest.approx(scores, abs=0.01)


@settings(max_examples=15, deadline=None)
@given(st.lists(st.lists(st.floats(0, 1), min_size=1, max_size=6), min_size=2, max_size=5))
def test_a_result_stays_in_range_and_does_not_depend_on_the_other_sentences(scores):
    model, forms = shipped_model("en", "paper"), ["We", "loved", "every", "single", "bite", "!"]
    texts = [" ".join(forms[: len(own)]) for own in scores]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(batch, "BATCH_TOKENS", 8)
        together = correct_many(model, [word_covariates(sentence(text), "en") for text in texts], scores)
    for text, own, result in zip(texts, scores, together, strict=True):
        assert all(0 <= score <= 1 for score in result.corrected)
        assert result.corrected == pytest.approx(corrected(model, text, own).corrected, abs=1e-4)


def test_what_the_model_has_not_seen_is_held_or_averaged_and_reported():
    axis = {"covariate": "dependency_relation", "levels": ["root", "obj"], "shares": [0.25, 0.75]}
    model = linear_model(WORD_LENGTH, {"axes": [axis], "values": [1, -1]})
    result = corrected(model, "incomprehensible", [0.5])
    assert result.bias_before == pytest.approx([2 + (0.25 - 0.75)])
    assert "word_length from 1 to 9 only" in result.notes[0]
    assert "has not seen the dependency_relation 'dep'" in result.notes[1]


def test_frequencies_of_an_unknown_recipe_are_not_used():
    result = corrected(linear_model(line("relative_word_frequency", 0, 1, 4), recipe=None), "the", [0.5])
    assert result.bias_before == pytest.approx([0])
    assert "no covariate recipe" in result.notes[0]


@pytest.mark.parametrize("scores", [[1.5], [float("nan")], [0.1, 0.2]])
def test_bad_scores_are_refused(scores):
    with pytest.raises(InputError, match=r"between 0 and 1|a score for each"):
        corrected(linear_model(), "a", scores)


def test_correcting_loads_no_heavy_library():
    script = (
        "import sys; from explainee.correction import correct_many, shipped_model;"
        "correct_many(shipped_model('en'), [[{'word_length': 3}]], [[0.5]]);"
        "print({'pandas', 'scipy', 'spacy', 'torch', 'rpy2', 'matplotlib'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "set()\n"
