"""One simulated run of a planned comparison, with new participants and new items."""

import numpy as np
import pandas as pd
from scipy.optimize import brentq
from scipy.special import ndtri, owens_t

from explainee.power.conditions.plan import ComparisonPlan
from explainee.power.seating import deal


def lay_out(plan: ComparisonPlan, participants: int) -> pd.DataFrame:
    """A row for each answer that counts. A condition is its position among the plan's."""
    keys = pd.Index(plan.conditions)
    item_sets = [stage.items for stage in plan.stages]
    most_items = max(len(stage.counted) for stage in plan.stages)
    tables = []
    for stage in plan.stages:
        seating = deal(plan.groups, participants, stage.trials, plan.study_seed, pool=stage.counted)
        table = pd.DataFrame(
            {
                "participant": seating.participant,
                "item": most_items * item_sets.index(stage.items) + seating.item,
                "condition": keys.get_indexer(seating.condition),
                "is_before": stage.is_before,
            }
        )
        if plan.measure.kind == "head to head":
            table["rival"] = _rivals(table, len(keys))
        counts = np.take(stage.counted, seating.item) & np.isin(seating.condition, plan.measured)
        tables.append(table[counts])
    return pd.concat(tables, ignore_index=True)


def _rivals(trials: pd.DataFrame, conditions: int) -> pd.Series:
    """As in a preference study, each participant takes turns through the other conditions."""
    met = trials.groupby(["participant", "condition"]).cumcount()
    return (trials["condition"] + 1 + (met + trials["participant"]) % (conditions - 1)) % conditions


def add_answers(
    plan: ComparisonPlan, trials: pd.DataFrame, difference: float, rng: np.random.Generator
) -> pd.DataFrame:
    """The column `answer`, whose expected value differs by just `difference` in the second condition."""
    second = list(plan.conditions).index(plan.second)
    shifts = difference * ((trials["condition"] == second) & ~trials["is_before"]).to_numpy()
    match plan.measure.kind:
        case "share":
            return trials.assign(answer=_yes_or_no(plan, trials, shifts, rng))
        case "head to head":
            shifts = shifts - difference * (trials["rival"] == second).to_numpy()
            return trials.assign(answer=_wins(plan, trials, shifts, rng))
        case "tracking":
            return trials.assign(**_scores_and_ratings(plan, trials, shifts, rng))
    sds = dict(plan.measure.spreads)
    noise = rng.normal(0, sds.pop("answer"), len(trials))
    return trials.assign(answer=shifts + _departures(trials, sds, rng) + noise)


def _departures(trials: pd.DataFrame, sds: dict[str, float], rng: np.random.Generator) -> np.ndarray:
    """What a trial's participant and its item add, in general and in its condition."""
    # Before the conditions differ, people and items have their ups and downs all the same.
    occasions = np.where(trials["is_before"], 0, 1 + trials["condition"])
    total = np.zeros(len(trials))
    for unit in ("participant", "item"):
        codes = trials[unit].to_numpy()
        total += rng.normal(0, sds[unit], codes.max() + 1)[codes]
        shape = codes.max() + 1, occasions.max() + 1
        total += rng.normal(0, sds[f"{unit}_in_condition"], shape)[codes, occasions]
    return total


def _yes_or_no(
    plan: ComparisonPlan, trials: pd.DataFrame, shifts: np.ndarray, rng: np.random.Generator
) -> np.ndarray:
    """Yes where a standard normal value falls below a threshold, which keeps the mean share exact."""
    level, spreads = plan.measure.level or 0.5, dict(plan.measure.spreads)
    variances = _latent_variances({name: spreads[name] for name in plan.measure.spread_names}, level)
    latent = _departures(trials, {name: np.sqrt(each) for name, each in variances.items()}, rng)
    latent += rng.normal(0, np.sqrt(1 - sum(variances.values())), len(trials))
    return (latent < ndtri(level + shifts)).astype(float)


def _wins(
    plan: ComparisonPlan, trials: pd.DataFrame, leads: np.ndarray, rng: np.random.Generator
) -> np.ndarray:
    """1 where the trial's own condition beats its rival. Each of the two brings a liking of its own."""
    spreads = plan.measure.spreads
    sds = {"participant": spreads.participant_in_condition, "item": spreads.item_in_condition}
    variances = _latent_variances({unit: np.sqrt(2) * sd for unit, sd in sds.items()}, 0.5)
    latent = rng.normal(0, np.sqrt(1 - sum(variances.values())), len(trials))
    for unit, variance in variances.items():
        codes = trials[unit].to_numpy()
        likings = rng.normal(0, np.sqrt(variance / 2), (codes.max() + 1, len(plan.conditions)))
        latent += likings[codes, trials["condition"]] - likings[codes, trials["rival"]]
    return (latent < ndtri((1 + leads) / 2)).astype(float)


def _latent_variances(sds: dict[str, float], level: float) -> dict[str, float]:
    """The parts of a standard normal's variance with which the chances of a yes vary by `sds` in all."""
    total = sum(sd**2 for sd in sds.values())
    if not total:
        return dict.fromkeys(sds, 0.0)

    def excess(shared: float) -> float:
        # Owen's T gives the chance that two correlated normal values both fall below the threshold.
        both = level - 2 * owens_t(ndtri(level), np.sqrt((1 - shared) / (1 + shared)))
        return both - level**2 - total

    shared = brentq(excess, -0.5, 1)
    return {name: max(shared, 0) * sd**2 / total for name, sd in sds.items()}


def _scores_and_ratings(
    plan: ComparisonPlan, trials: pd.DataFrame, shifts: np.ndarray, rng: np.random.Generator
) -> dict[str, np.ndarray]:
    """As in the published study, most people fall a little short of a correlation of 1, and a few far."""
    spreads, shortfall = plan.measure.spreads, 1 - (plan.measure.level or 0)
    # Log-normal factors with a mean of 1, which give the shortfall the planned spreads.
    overall = np.log1p((spreads.participant / shortfall) ** 2)
    both = np.log1p((spreads.participant**2 + spreads.participant_in_condition**2) / shortfall**2)
    sds = {"participant": np.sqrt(overall), "participant_in_condition": np.sqrt(both - overall)}
    factors = np.exp(_departures(trials, sds | {"item": 0, "item_in_condition": 0}, rng) - both / 2)
    spearman = np.maximum(-1, 1 - (shortfall - shifts) * factors)
    pearson = 2 * np.sin(np.pi * spearman / 6)
    scores, noise = rng.normal(size=(2, len(trials)))
    return {"score": scores, "answer": pearson * scores + np.sqrt((1 - pearson**2).clip(min=0)) * noise}
