"""Placebo studies, made from real people's answers: chance alone decides which condition an answer is in.

A table of answers has the columns `participant`, `item`, `group` (the authors' own condition) and `answer`.
"""

from functools import partial

import numpy as np
import pandas as pd

from explainee.analysis.cells import Axis, Cells
from explainee.analysis.measure import Measure

CONDITION = Axis("condition", "condition", ("a", "b"))


def _answers(table, participant, item, group, answer):
    codes = {"participant": participant, "item": item, "group": group}
    columns = {role: pd.factorize(table[name])[0] for role, name in codes.items()}
    return pd.DataFrame(columns | {"answer": answer.to_numpy(float)}).dropna()


def advice(folder, name):
    """Whether the final answer was right, in the study "chatgpt-advice" or "card-game"."""
    table = pd.read_csv(folder / "advice" / f"{name}-answers.csv")
    return _answers(table, "worker_id", "item_id", "condition", table["final_answer"] == table["truth"])


def word_ratings(folder):
    """The ratings of the third study of Schuff et al. (2022), whose groups are its three displays."""
    table = pd.read_csv(folder / "ratings" / "responses_correction.csv")
    return _answers(
        table, "worker_id", "sentence_id", "visualization_condition", table["human_importance_rating"]
    )


def flats(path):
    """How far the final estimate lay from the model's, in experiment 3 of Poursabzi-Sangdeh et al. (2021)."""
    table = pd.read_csv(path)
    return _answers(
        table, "worker_id", "q_id", "condition", (table["final_pred"] - table["model_pred"]).abs()
    )


def risk_scores(path):
    """The squared error of a defendant's estimated risk. docs/validation.md names the source."""
    table = pd.read_csv(path)
    error = (table["participant_score"] / 10 - table["actual_outcome"]) ** 2
    return _answers(table, "session_id", "defendant_id", "treatment", error)


def sample(answers, rng, people, items=None):
    """Draw the items, and then people who answered any. Each is numbered from 0, in a random order."""
    for column, count in (("item", items), ("participant", people)):
        drawn = pd.Index(rng.permutation(answers[column].unique())[:count])
        numbers = drawn.get_indexer(answers[column])
        answers = answers[numbers >= 0].assign(**{column: numbers[numbers >= 0]})
    return answers


def _labelled(answers, is_second):
    return answers.assign(condition=np.where(is_second, "b", "a"))


def between(answers, rng, people, items, one_in=2):
    rows = sample(answers, rng, people, items)
    return _labelled(rows, rows["participant"] % one_in == 0)


def within(answers, rng, people, items):
    """A Latin square, in which everybody has half of the items in each condition."""
    rows = sample(answers, rng, people, items)
    return _labelled(rows, (rows["participant"] + rows["item"]) % 2 == 0)


def items_of_conditions(answers, rng, people, items):
    """Everybody meets both conditions, each of which has items of its own."""
    rows = sample(answers, rng, people, items)
    return _labelled(rows, rows["item"] % 2 == 0)


def items_of_groups(answers, rng, people, items):
    """Each condition has people of its own and items of its own."""
    rows = between(answers, rng, people, items)
    return rows[rows["participant"] % 2 == rows["item"] % 2]


def swapped_by_item(answers, rng, people, items):
    """Two real conditions, whose labels a coin swaps for each item. So items have effects of their own."""
    first, second = rng.choice(answers["group"].unique(), 2, replace=False)
    rows = sample(answers[answers["group"].isin([first, second])], rng, people, items)
    return _labelled(
        rows, (rows["group"] == second) ^ (rng.random(rows["item"].max() + 1) < 0.5)[rows["item"]]
    )


DESIGNS = {
    "Between subjects": between,
    "Groups of 1 to 3": partial(between, one_in=4),
    "Within subjects": within,
    "Items go with conditions": items_of_conditions,
    "Items go with groups": items_of_groups,
    "Labels swapped by item": swapped_by_item,
}


def p_value(rows):
    """Return the p-value of a report's comparison, without the cost of its other tables."""
    kind = "share" if rows["answer"].isin([0, 1]).all() else "mean"
    cells = Cells(rows, [Measure("answer", "", "", "answer", kind)], [CONDITION], {})
    return cells.test(np.array([[-1.0, 1.0]]))["p_value"].item()


def p_values(design, answers, runs, people, items=None, test=p_value):
    """Return one for each run that has five items a side. NaN stands for a study that was not tested."""
    studies = (design(answers, np.random.default_rng(run), people, items) for run in range(runs))
    sides = ((rows, rows.groupby("condition")["item"].nunique()) for rows in studies)
    return np.array([test(rows) for rows, counts in sides if len(counts) == 2 and counts.min() >= 5])
