"""The advice study, against arithmetic."""

import numpy as np
import pandas as pd
import pytest

from explainee.errors import InputError
from tests.support.experiments import advice_export, analysed, estimates, read, told

COLUMNS = ["truth", "prediction", "first_answer", "final_answer"]
# Three classes. Each word is one decision: truth, prediction, first answer, final answer.
DECISIONS = ["aaaa", "aaba", "bbcc", "bbab", "abab", "abaa", "cabb", "cabc", "acaa"]


def decisions(condition="lime", advised=1):
    table = pd.DataFrame(map(list, DECISIONS), columns=COLUMNS)
    return table.assign(worker_id=condition, item_id=table.index, condition=condition, advised=advised)


def analyse(table, **design):
    return analysed(table, "advice", baseline="none", **design)


def test_each_measure_counts_the_decisions_that_it_is_about():
    measures = read(analyse(decisions()), "measures.csv").set_index("measure")
    assert measures["estimate"].to_dict() == pytest.approx(
        {
            "accuracy_alone": 4 / 9,  # aaaa abab abaa acaa
            "accuracy": 6 / 9,  # all but bbcc abab cabb
            "model_accuracy": 4 / 9,  # the first four
            "accuracy_gain": 6 / 9 - 4 / 9,
            "followed_wrong_advice": 1 / 5,  # abab; cabb is wrong in a way of its own
            "rejected_right_advice": 1 / 4,  # bbcc
            "switched": 4 / 9,  # aaba bbab abab cabc
            "switched_to_model": 3 / 8,  # aaba bbab abab, of all but aaaa
        }
    )
    assert measures.loc["followed_wrong_advice", "n"] == 5


def test_where_no_advice_is_shown_its_measures_are_left_out():
    analysis = analyse(pd.concat([decisions("alone", advised=0), decisions()]))
    measures = read(analysis, "measures.csv").query("condition == 'alone'")
    assert set(measures["measure"]) == {"accuracy", "accuracy_alone", "model_accuracy"}
    assert set(read(analysis, "comparisons.csv")["measure"]) == {"accuracy"}
    assert set(read(analysis, "team.csv")["condition"]) == {"lime"}
    assert "Over-reliance & n/a & 20.0" in analysis.publication_files()["tables/measures.tex"].decode()


def test_without_first_answers_people_alone_are_those_without_advice():
    alone = decisions("alone", advised=0).assign(final_answer="c")  # right twice
    analysis = analyse(pd.concat([alone, decisions()]).drop(columns="first_answer"))
    differences = read(analysis, "team.csv").set_index("against")["difference"].to_dict()
    assert differences == pytest.approx({"alone": 6 / 9 - 2 / 9, "model": 6 / 9 - 4 / 9})
    assert estimates(analysis, "switched") == estimates(analysis, "accuracy_gain") == {}


def test_a_stage_without_advice_counts_as_deciding_alone():
    unaided = decisions(advised=0).assign(final_answer="c")
    analysis = analyse(pd.concat([unaided, decisions()]).drop(columns="first_answer"))
    assert estimates(analysis, "accuracy_alone") == pytest.approx({"lime": 2 / 9})
    assert estimates(analysis, "accuracy") == pytest.approx({"lime": 6 / 9})


@pytest.mark.parametrize("within", [False, True])
def test_a_planted_insight_is_found_and_beats_both(within):
    table = advice_export(np.random.default_rng(0), {"none": 0, "lime": 4}, 60, 60, within)
    headline, _, team, *others = told(analyse(table))
    assert headline == "Accuracy was higher with “LIME” than with “NONE”."
    assert team.endswith("Yes, with “LIME”.")
    for reliance in ("Over-reliance", "Under-reliance"):
        (sentence,) = (each for each in others if each.startswith(reliance))
        assert "“LIME” against “NONE” is −" in sentence and "a significant difference" in sentence


def test_beating_people_alone_is_not_beating_both():
    table = advice_export(np.random.default_rng(0), {"none": 0}, 30, 60)
    # People know nothing, and take the advice on all but a tenth of the items.
    table = table.assign(first_answer="none of them")
    table["final_answer"] = table["prediction"].where(table["item_id"] % 10 > 0, "none of them")
    _, team, standing, *_ = told(analyse(table))
    assert team.endswith("That is not shown in any condition.")
    assert "significantly more accurate than they were alone" in standing
    assert "significantly more accurate than the model" not in standing


def test_nobody_beats_people_alone_where_nobody_was_alone():
    table = advice_export(np.random.default_rng(0), {"lime": 4}).drop(columns="first_answer")
    assert told(analyse(table))[1].endswith("This study cannot tell, because nobody answered without advice.")


def test_answers_under_codes_of_their_own_are_refused():
    table = decisions()
    table["final_answer_right"] = (table["final_answer"] == table["truth"]).astype(int)
    table["final_answer"] = table["final_answer"].map({"a": 1, "b": 2, "c": 3})
    with pytest.raises(InputError, match=r"row 2: final_answer .* must be spelt as the classes"):
        analyse(table)


def test_beside_a_baseline_without_advice_the_others_are_compared_on_reliance():
    table = advice_export(np.random.default_rng(0), {"none": None, "plain": 0, "lime": 2}, 60, 60)
    (sentence,) = (each for each in told(analyse(table)) if each.startswith("Over-reliance"))
    assert "“LIME” against “PLAIN” is −" in sentence and "a significant difference" in sentence


@pytest.mark.parametrize("plan", [None, {"outcome": "accuracy", "pairs": [("none", "lime")]}])
def test_a_contrast_that_is_also_the_teams_has_one_adjusted_p_value(plan):
    table = advice_export(np.random.default_rng(0), {"none": None, "plain": 0, "lime": 1}, 30, 24)
    analysis = analyse(table.drop(columns="first_answer"), plan=plan)
    pair = analysis.comparisons.query("measure == 'accuracy' and a == 'none' and b == 'lime'")
    team = read(analysis, "team.csv").query("condition == 'lime' and against == 'alone'")
    assert team["difference"].item() == pytest.approx(pair["difference"].item())
    assert team["p_holm"].item() == pytest.approx(pair["p_planned" if plan else "p_holm"].item())
