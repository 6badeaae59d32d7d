"""Our integrated gradients against a per-sentence Captum loop that is as complete.

    ./run python benchmarks/integrated_gradients.py DATA [--sentences 30]

The loop gets the fewest steps of a ladder at which every sentence misses completeness by under 5%.
Both sides are timed in CPU seconds on one thread, with the model loaded.
"""

import argparse
import time
from pathlib import Path

import numpy as np
import torch
from captum.attr import IntegratedGradients

from explainee.saliency.classifier import Classifier
from explainee.saliency.explanation import COMPLETENESS_TOLERANCE, explain_with
from tests.support.published import third_study

MODEL = "distilbert/distilbert-base-uncased-finetuned-sst-2-english"
LADDER = (16, 24, 32, 50, 75, 100, 150, 200, 300, 400, 600, 800)


def captum_error(classifier, sentence, steps):
    model, tokenizer = classifier.model, classifier.tokenizer
    ids = tokenizer(" ".join(sentence.forms), return_tensors="pt")["input_ids"].to(classifier.device)
    blank = ids.clone()
    blank[0, 1:-1] = tokenizer.pad_token_id
    inputs, baseline = map(model.get_input_embeddings(), (ids, blank))
    logits = model(inputs_embeds=torch.cat([inputs, baseline])).logits
    target = int(logits[0].argmax())
    attributions = IntegratedGradients(lambda embeddings: model(inputs_embeds=embeddings).logits).attribute(
        inputs, baseline, target=target, n_steps=steps, internal_batch_size=100
    )
    return abs(float(attributions.detach().sum() / (logits[0, target] - logits[1, target])) - 1)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of published ratings and treebanks")
    parser.add_argument("--sentences", type=int, default=30)
    arguments = parser.parse_args()
    torch.set_num_threads(1)
    sentences = [sentence for sentence, _ in third_study(arguments.data)][: arguments.sentences]
    classifier = Classifier(MODEL)
    captum_error(classifier, sentences[0], 2)  # the first call pays for imports

    start = time.process_time()
    explained = explain_with(classifier, sentences)
    ours = (time.process_time() - start) / len(sentences)
    used = [explanation.steps for explanation in explained]
    worst = max(explanation.completeness_error for explanation in explained)
    print(f"Explainee: {ours:.3f} s a sentence, {min(used)} to {max(used)} steps, worst error {worst:.1%}")

    # With the hardest sentences first, too few steps are found out early.
    sentences = [sentences[index] for index in np.argsort(used)[::-1]]
    for steps in LADDER:
        start, errors = time.process_time(), [0]
        for sentence in sentences:
            errors.append(captum_error(classifier, sentence, steps))
            if errors[-1] >= COMPLETENESS_TOLERANCE:
                print(f"  {steps} steps are too few: sentence {sentence.id} misses by {errors[-1]:.0%}")
                break
        else:
            loop = (time.process_time() - start) / len(sentences)
            print(f"Captum loop: {loop:.3f} s a sentence, {steps} steps, worst error {max(errors):.1%}")
            print(f"Explainee is {loop / ours:.1f} times as fast.")
            return
    raise SystemExit(f"The loop is not complete even with {LADDER[-1]} steps.")


if __name__ == "__main__":
    main()
