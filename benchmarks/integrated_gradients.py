"""Our integrated gradients against a per-sentence Captum loop that is as complete.

    ./run python benchmarks/integrated_gradients.py DATA [--sentences 30]

The loop gets the fewest steps of a ladder at which every sentence misses completeness by under 5%.
Both sides are timed in CPU seconds on one thread, or by the clock on a GPU, with the model loaded.
The loop's scores also show how accurate ours are, and a profile shows where our time goes.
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


def captum_loop(classifier, sentence, steps):
    """Return the completeness error, and each token's score."""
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
    pieces = attributions.detach()[0].sum(dim=1).cpu().numpy()
    scores = np.bincount(classifier.encode(sentence.forms).owners[1:-1], weights=pieces[1:-1])
    return abs(pieces.sum() / float(logits[0, target] - logits[1, target]) - 1), scores


def print_profile(classifier, sentences):
    with torch.profiler.profile(activities=[torch.profiler.ProfilerActivity.CPU]) as profile:
        explain_with(classifier, sentences)
    times = {operation.key: operation.self_cpu_time_total for operation in profile.key_averages()}
    share = (times["aten::mm"] + times["aten::addmm"]) / sum(times.values())
    print(f"Matrix products take {share:.0%} of Explainee's time in torch.")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of published ratings and treebanks")
    parser.add_argument("--sentences", type=int, default=30)
    arguments = parser.parse_args()
    torch.set_num_threads(1)
    sentences = [sentence for sentence, _ in third_study(arguments.data)][: arguments.sentences]
    classifier = Classifier(MODEL)
    is_cpu = classifier.device.type == "cpu"
    clock = time.process_time if is_cpu else time.perf_counter
    captum_loop(classifier, sentences[0], 2)  # the first call pays for imports

    start = clock()
    explained = explain_with(classifier, sentences)
    ours = (clock() - start) / len(sentences)
    used = [explanation.steps for explanation in explained]
    worst = max(explanation.completeness_error for explanation in explained)
    print(f"Explainee: {ours:.3f} s a sentence, {min(used)} to {max(used)} steps, worst error {worst:.1%}")
    print(f"  {np.mean(used):.1f} steps on average")

    # With the hardest sentences first, too few steps are found out early.
    explained.sort(key=lambda explanation: -explanation.steps)
    for steps in LADDER:
        start, errors, differences = clock(), [], []
        for explanation in explained:
            error, scores = captum_loop(classifier, explanation.sentence, steps)
            if error >= COMPLETENESS_TOLERANCE:
                print(f"  {steps} steps are too few: {explanation.sentence.id} misses by {error:.0%}")
                break
            errors.append(error)
            differences.append(np.abs(scores - explanation.signed_scores).sum() / np.abs(scores).sum())
        else:
            loop = (clock() - start) / len(sentences)
            print(f"Captum loop: {loop:.3f} s a sentence, {steps} steps, worst error {max(errors):.1%}")
            print(f"Scores differ by {np.mean(differences):.1%} on average, {max(differences):.1%} at most.")
            # Timing ours before and after the loop evens out a machine whose speed drifts.
            start = clock()
            explain_with(classifier, sentences)
            again = (clock() - start) / len(sentences)
            ours = (ours + again) / 2
            print(f"Explainee again: {again:.3f} s a sentence, so {ours:.3f} s on average")
            print(f"Explainee is {loop / ours:.1f} times as fast.")
            if is_cpu:
                print_profile(classifier, sentences)
            return
    raise SystemExit(f"The loop is not complete even with {LADDER[-1]} steps.")


if __name__ == "__main__":
    main()
