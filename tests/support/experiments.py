"""Ratings exports of forward simulation, advice and preference, from people and items that differ."""

import io
import os
import subprocess
from itertools import permutations

import numpy as np
import pandas as pd
from scipy.special import expit

import explainee
from explainee.analysis.design import AnalysisDesign
from explainee.files import Source, csv_text

CLASSES = np.array(["sport", "world", "science", "business"])


def source(table):
    return Source("ratings.csv", csv_text(table).encode())


def exported(table, task, keys=None, **design):
    """The table as a study's export. By default a condition's label is its key in capitals."""
    design = {"conditions": {key: key.upper() for key in keys or table.get("condition", ())}} | design
    carried = AnalysisDesign(task=task, **design).model_dump_json()
    return table.assign(analysis_design=[carried] + [""] * (len(table) - 1))


def analysed(table, task, keys=None, **design):
    return explainee.fit(source(exported(table, task, keys, **design)))


def told(analysis):
    return analysis.summary()["answer"]


def read(analysis, name):
    return pd.read_csv(io.StringIO(csv_text(analysis.tables()[name])), keep_default_na=False, na_values=[""])


def repeated_in_r(analysis, folder):
    """Run analysis.R in an ASCII locale, check its tables against ours, and return their names."""
    analysis.save(folder)
    run = subprocess.run(
        ["Rscript", folder / "analysis.R"], capture_output=True, env=os.environ | {"LC_ALL": "C"}
    )
    assert run.returncode == 0, run.stderr.decode()
    names = {path.name.removeprefix("r-") for path in folder.glob("r-*.csv")}
    for name in names & analysis.tables().keys():
        ours, theirs = read(analysis, name), pd.read_csv(folder / f"r-{name}")
        numbers = list(ours.select_dtypes(float).columns.intersection(theirs.columns))
        if name == "team.csv":
            # A test against another condition is a row of the comparisons.
            team = analysis.found.team
            borrowed = team["condition"].isin(analysis.found.alone_elsewhere) & (team["against"] == "alone")
            ours = ours[~borrowed].sort_values("against", kind="stable")
        assert {"lower", "p_holm"} & set(numbers), name
        np.testing.assert_allclose(
            ours[numbers], theirs[numbers].astype(float), rtol=1e-5, atol=1e-9, err_msg=name
        )
    return names


def estimates(analysis, measure):
    rows = read(analysis, "measures.csv").query("measure == @measure")
    return dict(zip(rows["condition"], rows["estimate"], strict=True))


def _trials(people, items, keys, within):
    who, what = np.divmod(np.arange(people * items), items)
    place = (who + what * within) % len(keys)
    return pd.DataFrame({"worker_id": who, "item_id": what, "condition": np.array(list(keys))[place]}), place


def _leanings(rng, table, place, spread):
    """Log-odds by which each person and each item departs from the average, overall and in each condition."""
    total = np.zeros(len(table))
    for column in ("worker_id", "item_id"):
        codes = table[column].to_numpy()
        size = codes.max() + 1
        total += rng.normal(0, spread, size)[codes]
        total += rng.normal(0, spread, (size, place.max() + 1))[codes, place]
    return total


def simulation_export(rng, lifts, people=60, items=16, within=False):
    """`lifts` has, for each condition, what it adds to the log-odds of a right guess after explanations."""
    table, place = _trials(people, items, lifts, within)
    skill = 0.4 + _leanings(rng, table, place, 0.5)
    learning = 0.3 + table["condition"].map(lifts) + _leanings(rng, table, place, 0.5)
    stages = [
        table.assign(stage=name, guess_right=(rng.random(len(table)) < expit(odds)).astype(int))
        for name, odds in (("before", skill), ("after", skill + learning))
    ]
    both = pd.concat(stages, ignore_index=True)
    return both.assign(trust=rng.integers(1, 6, len(both)))


def advice_export(rng, insights, people=48, items=36, within=True):
    """Four classes, and a model that is right on two items in three.

    A condition's insight raises the log-odds of taking right advice, and lowers those of taking wrong
    advice. None stands for a condition without advice.
    """
    table, place = _trials(people, items, insights, within)
    size = len(table)
    truth = rng.integers(4, size=items)[table["item_id"]]
    model_right = rng.permutation(np.arange(items) % 3 > 0)[table["item_id"]]
    prediction = np.where(model_right, truth, (truth + 1) % 4)
    # On average people know two answers in three, as the model does.
    knows = rng.random(size) < expit(0.787 + _leanings(rng, table, place, 0.4))
    first = np.where(knows, truth, (truth + rng.integers(1, 4, size)) % 4)
    insight = table["condition"].map(insights).astype(float)
    readiness = insight.fillna(0) * np.where(model_right, 1, -1) + _leanings(rng, table, place, 0.6)
    takes = insight.notna() & (rng.random(size) < expit(readiness))
    return table.assign(
        first_answer=CLASSES[first],
        final_answer=CLASSES[np.where(takes, prediction, first)],
        truth=CLASSES[truth],
        prediction=CLASSES[prediction],
        advised=insight.notna().astype(int),
        trust=rng.integers(1, 6, size),
    )


def preference_export(rng, strengths, people=36, items=24, left_bias=0.4):
    """Every ordered pair is shown equally often. People and items have likings of their own."""
    keys = np.array(list(strengths))
    who, what = np.divmod(np.arange(people * items), items)
    pairs = np.array(list(permutations(range(len(keys)), 2)))
    left, right = pairs[(who + what) % len(pairs)].T
    liking = np.array(list(strengths.values())) + rng.normal(0, 0.8, (people, len(keys)))[who]
    liking += rng.normal(0, 0.4, (items, len(keys)))[what]
    rows = np.arange(len(who))
    left_won = rng.random(len(who)) < expit(left_bias + liking[rows, left] - liking[rows, right])
    return pd.DataFrame(
        {
            "worker_id": who,
            "item_id": what,
            "condition": keys[left],
            "left": keys[left],
            "right": keys[right],
            "preferred": np.where(left_won, "left", "right"),
            "trust": rng.integers(1, 6, len(who)),
        }
    )
