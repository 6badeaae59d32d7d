"""The shipped English model and its correction against mgcv: agreement, speed and the bias removed.

    ./run python benchmarks/correction.py DATA

R fits the model anew, which takes minutes. It then takes a few literal steps of Algorithm 1, each with two
calls of predict over all pairs of worker and sentence. Times are CPU seconds on one thread.
"""

import argparse
import os
import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

from explainee.correction import REFERENCES, correct_many, removed_share, shipped_model
from explainee.correction.descent import STEPS
from explainee.perception.exclusions import select_rows
from explainee.perception.published import with_our_covariates
from explainee.perception.ratings import read_ratings
from explainee.perception.settings import specify
from explainee.stats.mgcv.script import script_files
from explainee.text import word_covariates
from tests.support.published import third_study

CONTEXTS = 100
TIMED_STEPS = 10

LITERAL = f"""
source("analysis.R")
contexts <- read.csv("contexts.csv")
pairs <- expand.grid(worker_id = levels(ratings$worker_id), sentence_id = levels(ratings$sentence_id))
perceived <- function(context) mean(predict(model, data.frame(as.list(context), pairs)))
write(sapply(seq_len(nrow(contexts)), function(i) perceived(contexts[i, ])), "means.txt", ncolumns = 1)

word <- contexts[1, ]
seconds <- system.time(for (k in 1:{TIMED_STEPS}) {{
  bias <- perceived(word) - perceived(contexts[2, ])
  word$saliency <- max(0, min(word$saliency - 0.05 * (1 - (k - 1) / {STEPS})^2 * sign(bias), 1))
}})
write(sum(seconds[1:2]) / {TIMED_STEPS}, "step.txt")
"""


def through_mgcv(data):
    """Contexts of the first study with new saliencies, mgcv's mean prediction for each, and a step's time."""
    ratings = with_our_covariates(data, "en")
    frame = specify(select_rows(read_ratings(ratings).table).rows, "interactions")
    contexts = frame.rows.sample(CONTEXTS, random_state=0).drop(columns=["worker_id", "sentence_id"])
    contexts["saliency"] = np.random.default_rng(0).random(CONTEXTS)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for file, content in script_files(frame).items():
            (folder / file).write_bytes(content)
        contexts.to_csv(folder / "contexts.csv", index=False)
        one_thread = os.environ | {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
        subprocess.run(
            ["Rscript", "-e", LITERAL], cwd=folder, env=one_thread, check=True, stdout=subprocess.DEVNULL
        )
        return contexts, np.loadtxt(folder / "means.txt"), float((folder / "step.txt").read_text())


def seconds(work):
    start = time.process_time()
    work()
    return time.process_time() - start


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of published ratings and treebanks")
    data = parser.parse_args().data
    threadpool_limits(1)
    model = shipped_model("en", "paper")
    sentences, scores = zip(*third_study(data), strict=True)
    covariates = [word_covariates(sentence, "en") for sentence in sentences]
    for reference in REFERENCES:
        share = removed_share(correct_many(model, covariates, scores, reference=reference))
        print(f"Predicted bias removed, {reference} reference: {share:.1%}", flush=True)

    contexts, means, step = through_mgcv(data)
    difference = np.abs(model.predict(contexts) - means).max()
    print(f"Largest difference from mgcv in {CONTEXTS} contexts: {difference:.4f}")
    literal = step * STEPS * np.mean(list(map(len, scores)))
    together = seconds(lambda: correct_many(model, covariates, scores))
    singly = seconds(
        lambda: [correct_many(model, [words], [own]) for words, own in zip(covariates, scores, strict=True)]
    )
    print(f"Literal algorithm: {literal:.0f} s a sentence")
    for name, total in (("150 in one call", together), ("one a call", singly)):
        each = total / len(scores)
        print(f"Explainee, {name}: {each * 1000:.2f} ms a sentence, {literal / each:,.0f} times as fast")


if __name__ == "__main__":
    main()
