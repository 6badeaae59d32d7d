"""Agreement of the built-in engine with mgcv on simulated studies, with other seeds than the tests use.

./run python benchmarks/builtin_simulations.py
"""

from explainee.stats import builtin, mgcv
from tests.support.agreement import SIMULATIONS, agreement

SEEDS = range(10, 15)


def main():
    for name, simulate in SIMULATIONS.items():
        results = []
        for frame in map(simulate, SEEDS):
            ours, theirs = builtin.fit_model(frame), mgcv.fit_model(frame)
            results.append(agreement(frame, ours, theirs))
        print(
            f"{name}: {sum(one.holds for one in results)} of {len(results)} studies agree; "
            f"cut points within {max(one.cut_points for one in results):.3f}, "
            f"predictor within {max(one.predictor for one in results):.3f} RMS; "
            f"{sum(len(one.differing) for one in results)} of "
            f"{sum(len(one.compared) for one in results)} verdicts differ",
            flush=True,
        )
        for seed, one in zip(SEEDS, results, strict=True):
            if not one.holds:
                print(f"  seed {seed}: {one}", flush=True)


if __name__ == "__main__":
    main()
