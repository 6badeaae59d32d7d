import re
from collections import Counter

import pytest

from explainee.files import Source
from explainee.items import samples
from explainee.items.reading import read_cases
from explainee.items.samples import REVIEWS, SAMPLE_MODEL

METHODS = ("integrated gradients", "occlusion")


def test_each_stage_has_its_items():
    assert Counter(case.stage for case in REVIEWS.cases()) == {
        "example": 1,
        "practice": 3,
        "learning": 12,
        "test": 24,
    }


@pytest.mark.parametrize(("stage", "right", "wrong"), [("learning", 4, 2), ("test", 8, 4)])
def test_classes_and_mistakes_are_balanced(stage, right, wrong):
    assert Counter((case.truth, case.prediction) for case in REVIEWS.cases() if case.stage == stage) == {
        ("positive", "positive"): right,
        ("negative", "negative"): right,
        ("positive", "negative"): wrong,
        ("negative", "positive"): wrong,
    }


def test_the_file_is_an_items_file_without_gaps():
    read = read_cases(Source.open(f"{samples.__path__[0]}/reviews.jsonl"))
    assert (read.cases, read.notes) == (REVIEWS.cases(), [])


def test_tokens_spell_the_review():
    for case in REVIEWS.cases():
        for method in METHODS:
            assert "".join(case.explanations[method].tokens) == case.input.replace(" ", "")


def test_a_summary_is_true_of_both_methods_and_keeps_the_prediction_hidden():
    for case in REVIEWS.cases():
        summary = case.explanations["summary"].text
        supporting, _, opposing = (re.findall("“(.+?)”", part) for part in summary.partition(", while"))
        assert supporting
        assert case.prediction not in summary
        for method in METHODS:
            scores = dict(zip(case.tokens, case.explanations[method].scores, strict=True))
            assert all(scores[word] > 0 for word in supporting)
            assert all(scores[word] < 0 for word in opposing)


@pytest.fixture(scope="module")
def pipeline():
    return pytest.importorskip("transformers").pipeline("text-classification", SAMPLE_MODEL, device="cpu")


def test_predictions_are_the_classifiers(pipeline):
    for case in REVIEWS.cases():
        [output] = pipeline(case.input)
        assert case.prediction == output["label"].lower()
        assert case.confidence == pytest.approx(output["score"], abs=1e-3)


def test_occlusion_is_the_fall_of_the_predicted_logit(pipeline):
    [case] = [case for case in REVIEWS.cases() if case.input.startswith("The soup was cold")]

    def logit(tokens):
        outputs = pipeline(" ".join(tokens), function_to_apply="none", top_k=None)
        return next(output["score"] for output in outputs if output["label"].lower() == case.prediction)

    # Each token of this review is one word piece.
    tokens = case.tokens
    blanked = [[*tokens[:index], "[PAD]", *tokens[index + 1 :]] for index in range(len(tokens))]
    falls = [logit(tokens) - logit(each) for each in blanked]
    assert case.explanations["occlusion"].scores == pytest.approx(falls, abs=2e-3)
