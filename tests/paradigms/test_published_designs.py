"""Each published design is built, rehearsed and analysed.

The planted values are the paradigms' `habits`. Tolerances are about three standard errors.
"""

import io
import json
import random

import pandas as pd
import pytest

from studies.registry import task_of, template_named
from tests.support.items import Rehearsed, draft_of, edit_design, made_up_cases, stage_named, use


def p_holm(run, measure, *pair):
    rows = run.table("comparisons.csv")
    (found,) = rows[(rows.measure == measure) & rows.a.isin(pair) & rows.b.isin(pair)].p_holm
    return found


def by_condition(values, ratings):
    return pytest.approx(values.groupby(ratings.condition).mean().dropna().to_dict(), abs=1e-6)


def keep_conditions(design, *keys):
    design["conditions"] = [each for each in design["conditions"] if each["key"] in keys]


def scale(name):
    return {
        "type": "scale",
        "name": name,
        "column": name,
        "text": name,
        "points": 6,
        "lowest": "no",
        "highest": "yes",
    }


def test_forward_simulation_finds_the_gain_from_explanations(researcher):
    study = draft_of(researcher, "forward-simulation", made_up_cases(36, ("a", "b", "c")), places=40)
    edit_design(study, lambda design: keep_conditions(design, "none", "lime"))
    run = Rehearsed(study)

    ratings = run.ratings
    shares = (ratings.guess == ratings.prediction).groupby([ratings.stage, ratings.condition]).mean()
    change = (shares["after"] - shares["before"]).to_dict()
    assert run.measure("accuracy_change") == pytest.approx(change, abs=1e-6)
    assert change == pytest.approx({"none": 0, "lime": 0.2}, abs=0.1)
    assert p_holm(run, "accuracy_change", "none", "lime") < 0.05
    assert "lime" in run.answer and "studied 12 items" in run.methods


@pytest.mark.parametrize("case_input", [{}, {"input": {"age": 41, "job": "baker"}}], ids=["texts", "records"])
def test_advice_finds_whose_advice_is_followed(researcher, case_input):
    def change(design):
        none, lime, _ = design["conditions"]
        lime |= {"shows_confidence": True, "display": {"type": "highlights", "signed": True}}
        alone = none | {"key": "alone", "label": "No model", "shows_prediction": False}
        design["conditions"] = [alone, none, lime]

    study = draft_of(researcher, "advice", made_up_cases(54, **case_input), places=48)
    edit_design(study, change)
    run = Rehearsed(study)

    ratings = run.ratings
    assert run.measure("accuracy") == by_condition(ratings.final_answer == ratings.truth, ratings)
    assert run.measure("accuracy_alone") == by_condition(ratings.first_answer == ratings.truth, ratings)
    advised = ratings[ratings.condition != "alone"]
    assert run.measure("switched") == by_condition(advised.final_answer != advised.first_answer, advised)
    wrong = advised[advised.prediction != advised.truth]
    assert run.measure("followed_wrong_advice") == by_condition(wrong.final_answer == wrong.prediction, wrong)
    right = advised[advised.prediction == advised.truth]
    assert run.measure("rejected_right_advice") == by_condition(right.final_answer != right.prediction, right)
    # 35% are wrong alone. Of them, 65% stay so without an explanation, and 20% with one.
    assert run.measure("rejected_right_advice") == pytest.approx({"none": 0.2275, "lime": 0.07}, abs=0.05)
    assert p_holm(run, "rejected_right_advice", "none", "lime") < 0.05
    assert "the prediction with its confidence" in run.methods and "never the prediction" in run.methods


def test_formats_are_compared_on_four_classes_and_two_scales(researcher):
    def change(design):
        test = stage_named(design, "after") | {"name": "test", "shows_explanation": True}
        test["questions"] += [scale("helpfulness"), scale("ease")]
        design["stages"][3:-2] = [test]
        design["within_subjects"] = True

    cases = made_up_cases(24, ("world", "sport", "business", "science"), stage="test")
    study = template_named("forward-simulation").create(researcher, seed=1, places=24)
    edit_design(study, change)
    use(study, cases)
    run = Rehearsed(study)

    ratings = run.ratings
    assert ratings.guess.nunique() == 4 and set(ratings.condition) == {"none", "lime", "llm"}
    assert run.measure("accuracy") == by_condition(ratings.guess == ratings.prediction, ratings)
    for name in ("helpfulness", "ease"):
        means = run.measure(name)
        assert means == by_condition(ratings[name], ratings)
        # A fifth of the five steps of the scale.
        assert means["llm"] - means["none"] == pytest.approx(1, abs=0.25)
        assert p_holm(run, name, "none", "llm") < 0.05


def test_preference_ranks_the_explanations_with_sides_balanced(researcher):
    study = template_named("preference").create(researcher, seed=1, places=36)
    task_of(study).template.use_sample_material()
    run = Rehearsed(study)

    ratings, keys = run.ratings, list(run.study.condition_labels)
    assert set(ratings.groupby(["left", "right"]).size()) == {36 * 24 // 6}
    winner = ratings.left.where(ratings.preferred == "left", ratings.right)
    pairs = run.table("pairs.csv")
    assert len(pairs) == 3
    for pair in pairs.itertuples():
        met = ratings.left.isin([pair.a, pair.b]) & ratings.right.isin([pair.a, pair.b])
        assert pair.a_share == pytest.approx((winner[met] == pair.a).mean(), abs=1e-6)
    neighbours = ratings.left.isin(keys[:2]) & ratings.right.isin(keys[:2])
    assert (winner[neighbours] == keys[0]).mean() == pytest.approx(2 / 3, abs=0.09)
    assert list(run.table("ranking.csv").condition) == keys


def test_heatmap_variants_find_that_hidden_scores_are_read_worse(researcher):
    def change(design):
        red, blue, *_ = design["conditions"]
        blue["display"]["font_size"] = 24
        top = red | {"key": "top", "label": "top 1", "display": {"type": "heatmap", "top_k": 1}}
        other = red | {"key": "other", "label": "other scores", "source": {"explanation": "other"}}
        design["conditions"] = [red, blue, top, other]

    cases = made_up_cases(40)
    for case in cases:
        lime = case["explanations"]["lime"] | {"scores": [0.5, 1, 0.7, 0.9, 0.2, 0.8, 0.6]}
        case["explanations"] = {"lime": lime}
    study = draft_of(researcher, "heatmap-variants", cases)
    for case in cases:
        lime = case["explanations"]["lime"]
        case["explanations"]["other"] = lime | {"scores": lime["scores"][::-1]}
    use(study, cases)
    edit_design(study, change)
    run = Rehearsed(study)

    ratings = run.ratings.rename(columns={"visualization_condition": "condition"})
    assert run.measure("human_importance_rating") == by_condition(ratings.human_importance_rating, ratings)
    errors = run.measure("reading_error")
    assert errors == by_condition((ratings.human_importance_rating - 1 - 6 * ratings.saliency).abs(), ratings)
    assert max(errors, key=errors.get) == "top" and p_holm(run, "reading_error", "top", "red") < 0.05


def test_neighbours_have_fixed_targets_and_covariates_of_their_own(researcher):
    rng = random.Random(1)
    cases = []
    for case in made_up_cases(60):
        in_phrase = rng.sample(["yes", "no"] * 4, 7)
        own = {"targets": [1, 3], "token_covariates": {"same_phrase": in_phrase}}
        cases.append({"id": case["id"], "input": case["input"], **own})
    run = Rehearsed(draft_of(researcher, "sentiment-en", cases), engine="builtin")

    phrases = {case["id"]: case["token_covariates"]["same_phrase"] for case in cases}
    ratings = run.ratings
    assert set(ratings.word_position) == {2, 4}
    own_ids = dict(pd.read_csv(io.BytesIO(run.job.read("item-key.csv"))).values)
    assert list(ratings.same_phrase) == [
        phrases[own_ids[row.sentence_id]][row.word_position - 1] for row in ratings.itertuples()
    ]
    # Planted: about one rating point more within the phrase, and less at the ends of the scale.
    found = json.loads(run.job.read("fit.json"))["findings"]
    (finding,) = (each for each in found if each["covariate"].endswith("same_phrase"))
    assert finding["highest"] == "yes" and finding["size"]["points"] == pytest.approx(1, abs=0.35)
    assert "same phrase" in run.job.result["answer"][0]
