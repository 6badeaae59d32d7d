"""How often a report finds something where there is nothing. docs/measures.md has the rates of a long run."""

import os

import numpy as np
import pandas as pd
import pytest
from explainee.experiments.advice import analyse_advice
from explainee.experiments.preference import analyse_preference
from explainee.experiments.simulation import analyse_simulation
from scipy import stats

from explainee.stats.specification import Specification
from tests.support.experiments import advice_export, preference_export, simulation_export, source

STUDIES = int(os.environ.get("EXPLAINEE_NULL_STUDIES", "40"))
FACTORS = {"source": dict(zip("abcd", "xxyy", strict=True)), "size": dict(zip("abcd", "slsl", strict=True))}


def alike(keys):
    return dict.fromkeys(keys, 0)


def specification(keys):
    return Specification((), {key: key for key in keys}, baseline="a", factors=FACTORS)


def is_clear(tests):
    return (tests["p_holm"] < 0.05).any()


def has_headline(analysis):
    return analysis.overview()[0].text.startswith("People")


def simulation_alarms(table, keys):
    analysis = analyse_simulation(source(table), specification(keys), title="", before="before")
    effects = analysis.effects.query("measure == 'accuracy_change'").groupby("effect")
    return {"headline": has_headline(analysis)} | {effect: is_clear(tests) for effect, tests in effects}


def advice_alarms(table, keys):
    analysis = analyse_advice(source(table), specification(keys), title="")
    further = {measure: is_clear(tests) for measure, tests in analysis.comparisons.groupby("measure")}
    return {"headline": has_headline(analysis), "team": is_clear(analysis.team_tests)} | further


def preference_alarms(table, keys):
    analysis = analyse_preference(source(table), specification(keys), title="")
    first = analysis.ranking.set_index("condition").loc["a"]
    alarms = {"headline": has_headline(analysis), "strength": not first["low"] < 0 < first["high"]}
    return alarms | {effect: is_clear(tests) for effect, tests in analysis.effects.groupby("effect")}


def check_rates(name, alarms_of_a_study):
    rng = np.random.default_rng(0)
    counts = pd.DataFrame([alarms_of_a_study(rng) for _ in range(STUDIES)]).sum()
    print(f"\n{name}: {', '.join(f'{test} {count / STUDIES:.1%}' for test, count in counts.items())}")
    assert counts.max() <= stats.binom.ppf(0.9995, STUDIES, 0.05)


@pytest.mark.parametrize(
    ("alarms", "export", "keys", "design"),
    [
        (simulation_alarms, simulation_export, "ab", {"people": 12, "items": 16}),
        (simulation_alarms, simulation_export, "abcd", {"people": 60, "items": 16}),
        (advice_alarms, advice_export, "ab", {"people": 40, "items": 24, "within": False}),
        (advice_alarms, advice_export, "abc", {"people": 36, "items": 24, "within": True}),
        (preference_alarms, preference_export, "ab", {"people": 8, "items": 24}),
        (preference_alarms, preference_export, "abcd", {"people": 36, "items": 24}),
    ],
)
def test_simulated_people_and_items_differ_but_conditions_do_not(alarms, export, keys, design):
    name = f"{export.__name__} {keys} {design}"
    check_rates(name, lambda rng: alarms(export(rng, alike(keys), **design), keys))


def in_random_groups(table, rng):
    people = table["worker_id"].unique()
    groups = dict(zip(rng.permutation(people), "ab" * len(people), strict=False))
    return table.assign(condition=table["worker_id"].map(groups))


def published(reference_data, name):
    table = pd.read_csv(reference_data / f"ratings/responses_{name}.csv")
    return table.assign(worker_id=pd.factorize(table["worker_id"])[0], item_id=table["sentence_id"])


def test_real_peoples_change_in_skill_between_random_groups(reference_data):
    """A rating is right if it is within one point of the score. The first half of a session is "before"."""
    ratings = published(reference_data, "en").query("display_index % 4 == 0")
    table = ratings[["worker_id", "item_id"]].assign(
        guess_right=(ratings["human_importance_rating"] - 1 - 6 * ratings["saliency"]).abs() <= 1,
        stage=np.where(ratings["display_index"] < 75, "before", "after"),
    )
    check_rates("real simulation", lambda rng: simulation_alarms(in_random_groups(table, rng), "ab"))


def test_real_peoples_decisions_between_random_groups(reference_data):
    """People decide whether a score is high. The "model" says so of every long word."""
    ratings = published(reference_data, "en").query("display_index % 4 == 0")
    table = ratings[["worker_id", "item_id"]].assign(
        final_answer=ratings["human_importance_rating"] > 4,
        truth=ratings["saliency"] > 0.5,
        prediction=ratings["word_length"] > 4,
        advised=1,
    )

    def alarms(rng):
        found = advice_alarms(in_random_groups(table, rng), "ab")
        del found["team"]  # People do beat this model.
        return found

    check_rates("real advice", alarms)


def test_real_peoples_leanings_with_the_names_swapped_for_a_random_half(reference_data):
    """Of a person's nth bar chart and nth heatmap, the one with the higher rating wins."""
    ratings = published(reference_data, "correction")
    ratings["turn"] = ratings.groupby(["worker_id", "visualization_condition"]).cumcount()
    bars, heatmaps = (ratings[ratings["visualization_condition"] == name] for name in ("bars", "saliency"))
    met = bars.merge(heatmaps, on=["worker_id", "turn"], suffixes=("", "_other"))
    lead = met["human_importance_rating"] - met["human_importance_rating_other"]
    table = met[["worker_id", "item_id"]].assign(preferred=np.where(lead > 0, "left", "right"))[lead != 0]

    def alarms(rng):
        left = rng.choice(["a", "b"], table["worker_id"].max() + 1)[table["worker_id"]]
        return preference_alarms(table.assign(left=left, right=np.where(left == "a", "b", "a")), "ab")

    check_rates("real preference", alarms)
