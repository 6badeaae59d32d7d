"""How often the built-in engine finds an effect that is not there.

    ./run python benchmarks/false_alarms.py [--readers shipped] [--participants 50 --trials 150]

Five covariates have no effect. Plain readers have straight-line biases from the others. Shipped readers
follow the shipped English model, on words as skewed as real ones, with dozens of rare relations.
For both, word frequency goes with word length, whose effect stays.
"""

import argparse
from functools import partial

import numpy as np
import pandas as pd
from scipy.stats import binomtest

from explainee.correction import shipped_model
from explainee.perception.power.plan import make_plan
from explainee.perception.power.study import simulate_study
from explainee.perception.settings import specify
from explainee.stats import builtin, mgcv
from explainee.stats.tables import term_table
from tests.support.simulated_study import simulate_ratings

WITHOUT_EFFECT = (
    "relative_word_frequency",
    "lemma_polarity",
    "word_position",
    "capitalization",
    "dependency_relation",
)


def studies(options):
    plan = make_plan(shipped_model("en"), trials=options.trials, scales=dict.fromkeys(WITHOUT_EFFECT, 0))
    for seed in range(options.studies):
        if options.readers == "plain":
            yield simulate_ratings(options.participants, options.trials, seed=seed)
        else:
            yield simulate_study(plan, options.participants, np.random.default_rng(seed))


def rejections(ratings, engine):
    frame = specify(ratings)
    table = term_table(frame, engine(frame))
    table.index = table["term"].str.removeprefix("s(").str.removesuffix(")")
    table = table.loc[list(WITHOUT_EFFECT)]
    return dict(table["p_value"] < 0.05) | {"any, after Holm": (table["p_holm"] < 0.05).any()}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--readers", choices=["plain", "shipped"], default="plain")
    parser.add_argument("--participants", type=int, default=20)
    parser.add_argument("--trials", type=int, default=60)
    parser.add_argument("--studies", type=int, default=400)
    parser.add_argument("--starts", type=int, default=1)
    parser.add_argument("--mgcv", action="store_true", help="fit the same studies by mgcv, in over an hour")
    options = parser.parse_args()
    engine = mgcv.fit_model if options.mgcv else partial(builtin.fit_model, starts=options.starts)
    outcomes = pd.DataFrame(rejections(ratings, engine) for ratings in studies(options))
    for name, count in outcomes.sum().items():
        low, high = binomtest(count, len(outcomes)).proportion_ci(method="wilson")
        print(f"{name}: {count / len(outcomes):.2%} (95% interval {low:.1%} to {high:.1%})")


if __name__ == "__main__":
    main()
