"""Small or odd studies get a smaller model and a note, or a statement of what is lacking."""

import json
import re

import numpy as np
import pytest

import explainee
from explainee.perception.settings import specify
from tests.support import needs
from tests.support.simulated_study import simulate_ratings, textbook_ratings

RATING = "human_importance_rating"
PILOT = simulate_ratings(4, 40)

REDUCED = {
    "one participant": (textbook_ratings(1, 30), "the same in every rating: worker_id"),
    "few ratings": (simulate_ratings(3, 14), "42 ratings are too few for the full model"),
    "constant covariate": (PILOT.assign(lemma_polarity=0), "the same in every rating: lemma_polarity"),
    "few distinct values": (
        PILOT.assign(
            word_length=PILOT["word_length"] % 3 + 1, sentence_length=PILOT["sentence_length"] % 2 + 1
        ),
        "word_length (k = 3), sentence_length (a straight line)",
    ),
    "unused scale points": (
        PILOT.assign(**{RATING: np.array([1, 4, 7])[(PILOT[RATING] - 1) // 3]}),
        "Nobody gave the rating 2 or 3 or 5 or 6",
    ),
    "repeated covariate": (
        PILOT.assign(word_position=PILOT["sentence_length"], dependency_relation=PILOT["capitalization"]),
        "go closely together (r = 1.00)",
    ),
    "a level at one end of the scale": (
        PILOT.assign(dependency_relation=PILOT["dependency_relation"].mask(PILOT[RATING] == 7, "expl")),
        "All ratings of “expl” lie at one end of the scale.",
    ),
    "three columns": (PILOT[["saliency", RATING, "worker_id"]], "the ratings do not have it: display_index"),
    "three displays": (
        simulate_ratings(2, 24, displays=("saliency", "bars", "saliency-corrected")),
        "48 ratings are too few",
    ),
}


@pytest.mark.parametrize("engine", [pytest.param("mgcv", marks=needs.mgcv), "builtin"])
@pytest.mark.parametrize("case", REDUCED)
def test_a_pilot_gets_a_smaller_model_and_a_note(case, engine):
    table, note = REDUCED[case]
    fit = explainee.fit(table, "interactions", engine, checks=False, model_tests=True)
    summary = json.loads(json.dumps(fit.summary(), allow_nan=False))
    assert note in " ".join(summary["notes"])
    assert any(note.startswith("This is a pilot") for note in summary["notes"])
    assert len(summary["cut_points"]) == table[RATING].nunique() - 1
    assert summary["converged"]
    assert fit.terms["p_value"].between(0, 1).all()
    assert (fit.terms.loc[fit.terms["term"].str.match(r"s\(saliency\)"), "p_value"] < 0.05).all()
    if fit.n_participants < 3:
        assert re.match("No bias was tested|The difference .* could not be tested", summary["answer"][0])


def test_a_check_that_a_pilot_cannot_carry_becomes_a_note_in_the_report():
    report = explainee.fit(PILOT, engine="builtin").files()["report.html"].decode()
    assert "Cross-validation needs 5 participants, and these ratings have 4." in report


@pytest.mark.parametrize(
    ("table", "message"),
    [
        (PILOT.head(12), "Too few ratings for a model: 12 are left"),
        (PILOT.assign(exclusion_reason="failed traps"), "0 are left after exclusions"),
        (PILOT.assign(**{RATING: 4}), "three different ratings, but everyone answered 4"),
        (
            PILOT.assign(visualization_condition=["bars"] + ["saliency"] * 159),
            "“bars” has 1, and each needs 10",
        ),
        (PILOT.assign(saliency=0.5), "the same saliency"),
    ],
)
def test_what_is_lacking_is_said(table, message):
    with pytest.raises(explainee.InputError, match=f"^ratings.csv: .*{message}"):
        explainee.fit(table)


def test_neighbour_terms_need_their_columns():
    with pytest.raises(explainee.InputError, match="left_saliency and right_saliency"):
        explainee.fit(PILOT.drop(columns="left_saliency"), neighbours=True)


def test_a_model_past_the_size_limit_is_refused_before_fitting():
    with pytest.raises(explainee.InputError, match="the limit is 12,000"):
        specify(simulate_ratings(5, 6100))


def test_a_full_study_is_not_reduced():
    specification = specify(simulate_ratings(25, 150), "interactions")
    kinds = [term.kind for term in specification.terms]
    assert specification.notes == ()
    assert [kinds.count(kind) for kind in ("factor", "smooth", "interaction", "random")] == [
        2,
        8,
        8 * 7 / 2,
        4,
    ]
