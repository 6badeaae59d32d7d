"""Highlighting words, and how far people agree with one another and with attributions."""

import io

import numpy as np
import pandas as pd
import pytest
from scipy.stats import ttest_rel
from sklearn.metrics import roc_auc_score

import explainee
from annotation.services import exports
from explainee.design.marks import area_under_curve, read_marks, with_marks, words_in
from explainee.files import Source
from explainee.items.samples import REVIEWS
from explainee.stats.agreement import agreement_on_marks
from studies.registry import task_of
from studies.services import checks, study_file
from tests.support import building
from tests.support.building import Builder
from tests.support.items import Rehearsed
from tests.support.studies import Visitor


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("It's a well-made film, 3.5 of 5!", ["It's", "a", "well-made", "film", "3.5", "of", "5"]),
        ("cafe\u0301 – 👍🏽", ["cafe\u0301", "👍🏽"]),
        ("الفيلم جَيِّد، جدًا", ["الفيلم", "جَيِّد", "جدًا"]),
        ("फ़िल्म अच्छी है।", ["फ़िल्म", "अच्छी", "है"]),
        ("这部IMAX电影。", ["这", "部", "IMAX", "电", "影"]),
        ("หนังดี", ["ห", "นั", "ง", "ดี"]),
        ("영화 좋다", ["영화", "좋다"]),
    ],
)
def test_the_words_of_any_script_can_be_marked_and_read_back(text, words):
    spans = words_in(text)
    assert [text[start:end] for start, end in spans] == words
    assert read_marks(with_marks(text, spans[1:2])) == (text, [place == 1 for place in range(len(words))])


def test_the_auc_is_scikit_learns():
    rng = np.random.default_rng(0)
    scores, marked = rng.integers(0, 5, 40).tolist(), (rng.random(40) < 0.3).tolist()
    assert area_under_curve(scores, marked) == pytest.approx(roc_auc_score(marked, scores))
    assert area_under_curve([1, 2], [True, True]) is None


def alpha_from_all_pairs(answers):
    """Krippendorff's definition, by the coincidence matrix of every ordered pair of values in a unit."""
    units = {}
    for _, item, marks in answers:
        for word, mark in enumerate(marks):
            units.setdefault((item, word), []).append(int(mark))
    coincidences = np.zeros((2, 2))
    for values in units.values():
        for one, first in enumerate(values):
            for other, second in enumerate(values):
                if one != other:
                    coincidences[first, second] += 1 / (len(values) - 1)
    totals = coincidences.sum(axis=0)
    return 1 - (totals.sum() - 1) * coincidences[0, 1] / totals.prod()


def test_alpha_and_its_jackknife_follow_their_definitions():
    # Two people mark 1100 and 1000. Of 8 values 3 are marks, and one pair disagrees: 1 − 7 × 1 / (3 × 5).
    assert agreement_on_marks("ab", "xx", [[1, 1, 0, 0], [1, 0, 0, 0]]).estimate == pytest.approx(8 / 15)

    rng = np.random.default_rng(0)
    appeal = [rng.random(size) for size in rng.integers(3, 9, 12)]
    answers = [
        (person, item, rng.random(len(words)) < words**2)
        for person in range(7)
        for item, words in enumerate(appeal)
        if rng.random() < 0.6
    ]
    variance = sum(
        (count - 1)
        * np.var(
            [alpha_from_all_pairs([each for each in answers if each[part] != out]) for out in range(count)]
        )
        for part, count in ((0, 7), (1, 12))
    )
    found = agreement_on_marks(*map(list, zip(*answers, strict=True)))
    assert (found.n_participants, found.n_items) == (7, 12)
    assert found.estimate == pytest.approx(alpha_from_all_pairs(answers))
    # 2.4469 is the 97.5% point of t with 6 degrees of freedom.
    assert found.upper - found.estimate == pytest.approx(2.4469 * np.sqrt(variance), rel=1e-4)


def test_marks_are_stored_by_their_place_and_compared_with_scores_that_nobody_sees(researcher):
    parts = [{"heading": "Premise", "text": "A <b>dog</b> runs."}, "It isn't still."]
    tokens = ["a", "<b>", "dog", "</b>", "runs", "it", "is", "n't", "still"]
    explanations = {
        "ig": {"tokens": tokens, "scores": [0, 0, 0.2, 0, -0.9, 0.3, 0.1, 0.8, 0.1]},
        "other": {"tokens": ["cat"], "scores": [1]},
    }
    built = Builder(researcher, "rationales").use_cases(
        [{"input": {"parts": parts}, "explanations": explanations}]
    )
    assert "cannot be compared with “other” in 1 item" in " ".join(
        checks.launch_warnings(task_of(built.study))
    )
    study = built.launch()
    visitor = Visitor(study).begin()
    page = visitor.page()
    assert "<b>dog" not in page and "0.9" not in page and "Premise" in page

    for unfit in ([], ["0-2"], ["5-8", "x"], "5-9"):
        assert visitor.send(0, {"rationale": unfit}).status_code == 400
    visitor.send(0, {"rationale": ["23-28", "5-8", "5-8"]})

    (row,) = pd.read_csv(io.StringIO("".join(exports.ratings_csv(study)))).itertuples()
    assert row.rationale == "A <b>⟦dog⟧</b> runs.\n\nIt ⟦isn't⟧ still."
    # The other words are A, b, b, runs, It and still. "dog" beats four of them, and "isn't" five.
    assert (row.rationale_share, row.rationale_auc_ig) == (2 / 8, 9 / 12)
    assert np.isnan(row.rationale_auc_other)


@pytest.mark.parametrize(
    ("given", "cause"),
    [({"Age": 30}, "needs each item's text"), ("?!", "has 0 words"), ("好" * 3001, "3,001 words")],
)
def test_an_item_without_words_to_mark_stops_the_launch(researcher, given, cause):
    built = Builder(researcher, "rationales").use_cases([{"input": given}])
    assert cause in checks.design_problems(task_of(built.study))[0]


def test_the_report_has_the_agreement_of_people_and_of_each_attribution(researcher):
    rehearsed = Rehearsed(building.rationales(researcher, count=20).draft(places=12))
    ratings, cases = rehearsed.ratings, {case.id: case for case in REVIEWS.cases()}
    marks = [read_marks(each)[1] for each in ratings["rationale"]]

    alpha = alpha_from_all_pairs(list(zip(ratings["worker_id"], ratings["item_id"], marks, strict=True)))
    assert rehearsed.table("highlight-agreement.csv")["estimate"].tolist() == [pytest.approx(alpha)]
    assert rehearsed.answer.startswith(f"People agreed with one another at α = {alpha:.2f} (95% CI ")
    # The simulated people follow the first attribution.
    assert "Their marks agreed best with “integrated gradients”." in rehearsed.answer
    first = cases[rehearsed.own_ids.iloc[0]].explanations["occlusion"]
    sizes = [
        abs(score) for token, score in zip(first.tokens, first.scores, strict=True) if token[0].isalnum()
    ]
    assert ratings["rationale_auc_occlusion"].iloc[0] == pytest.approx(
        roc_auc_score(marks[0], sizes), abs=1e-6
    )

    (pair,) = rehearsed.table("attribution-comparisons.csv").itertuples()
    areas = ratings[["rationale_auc_integrated_gradients", "rationale_auc_occlusion"]]
    assert pair.difference == pytest.approx(areas.iloc[:, 0].mean() - areas.iloc[:, 1].mean())
    # The items are a sample too, so the test is no bolder than one on their means.
    by_item = areas.groupby(ratings["item_id"]).mean()
    assert pair.p_value >= 0.9 * ttest_rel(by_item.iloc[:, 0], by_item.iloc[:, 1]).pvalue

    words = rehearsed.table("highlighted-words.csv").query("item == 'item-01'")
    own = [each for each, item in zip(marks, ratings["item_id"], strict=True) if item == "item-01"]
    assert words["share_marked"].tolist() == pytest.approx(np.mean(own, axis=0))
    assert "marked by 12 simulated" in rehearsed.bundle.read("figures/marked-1.svg").decode()
    assert "Krippendorff, K." in rehearsed.methods

    again = explainee.fit(Source("ratings.csv", rehearsed.bundle.read("data/ratings.csv")))
    assert again.summary()["answer"][0] == rehearsed.job.result["answer"][0]
    imported = study_file.import_study(Source("study.json", rehearsed.bundle.read("study.json")), researcher)
    assert set(imported.items.first().explanations) == {"integrated gradients", "occlusion"}
