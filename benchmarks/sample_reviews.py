"""Compute the predictions and explanations of the sample reviews anew, and write them into their file.

    ./run python benchmarks/sample_reviews.py

A review's id, text, true class, topic and stage are kept. To change one, edit the file and run this.
"""

import json
import re
from pathlib import Path
from typing import Any

import torch

from explainee.items import samples
from explainee.saliency import Method
from explainee.saliency.classifier import Classifier
from explainee.saliency.explanation import explain_with
from explainee.text import Sentence, Token

REVIEWS = Path(samples.__file__).with_name("reviews.jsonl")
METHODS: dict[str, Method] = {"integrated gradients": "integrated-gradients", "occlusion": "occlusion"}
# A summary names no word that is fainter than this share of the review's strongest score.
LEAST_STRENGTH = 0.1


def explained(review: dict[str, Any], classifier: Classifier) -> dict[str, Any]:
    tokens = re.findall(r"\w+|[^\w\s]", review["input"])
    sentence = Sentence(review["id"], tuple(Token(token, token, "") for token in tokens))
    scores = {}
    for name, method in METHODS.items():
        [explanation] = explain_with(classifier, [sentence], method)
        if explanation.flagged:
            raise SystemExit(f"The integrated gradients of {review['id']} are incomplete.")
        scores[name] = [round(score, 3) for score in explanation.signed_scores]
    logits = classifier.model(**classifier.tokenizer(review["input"], return_tensors="pt")).logits
    confidence, predicted = torch.softmax(logits[0], dim=0).max(dim=0)
    explanations = {name: {"tokens": tokens, "scores": each} for name, each in scores.items()}
    return {
        "id": review["id"],
        "input": review["input"],
        "prediction": classifier.labels[predicted].lower(),
        "confidence": round(float(confidence), 4),
        "truth": review["truth"],
        "stage": review["stage"],
        "covariates": review["covariates"],
        "explanations": {**explanations, "summary": summary(tokens, list(scores.values()))},
    }


def summary(tokens: list[str], score_sets: list[list[float]]) -> str:
    """A sentence that holds under every method. It does not name the prediction, which a stage may hide."""
    opposites = [[-score for score in scores] for scores in score_sets]
    supporting = strongest_words(tokens, score_sets)[:2]
    opposing = strongest_words(tokens, opposites)[:1]
    if not supporting:
        return "No single word speaks clearly for the prediction."
    if len(supporting) == 1:
        support = f"The word “{supporting[0]}” speaks for the prediction"
    else:
        support = f"The words “{supporting[0]}” and “{supporting[1]}” speak for the prediction"
    return f"{support}, while “{opposing[0]}” speaks against it." if opposing else f"{support}."


def strongest_words(tokens: list[str], score_sets: list[list[float]]) -> list[str]:
    """The words that every method scores above zero, strongest first."""
    scaled = [[score / max(map(abs, scores)) for score in scores] for scores in score_sets]
    lower_case = [token.lower() for token in tokens]
    strengths = {}
    for token, *scores in zip(tokens, *scaled, strict=True):
        # A reader could not tell which of two equal words is meant.
        if token.isalpha() and lower_case.count(token.lower()) == 1 and min(scores) > 0:
            strengths[token] = sum(scores) / len(scores)
    ranked = sorted(strengths, key=strengths.__getitem__, reverse=True)
    return [word for word in ranked if strengths[word] >= LEAST_STRENGTH]


def main() -> None:
    classifier = Classifier(samples.SAMPLE_MODEL)
    reviews = [json.loads(line) for line in REVIEWS.read_text(encoding="utf-8").splitlines()]
    lines = [json.dumps(explained(review, classifier), ensure_ascii=False) + "\n" for review in reviews]
    REVIEWS.write_text("".join(lines), encoding="utf-8")


if __name__ == "__main__":
    main()
