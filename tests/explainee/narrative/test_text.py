import re
from collections import Counter
from itertools import combinations, pairwise
from random import Random

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

import explainee
from explainee.narrative.bigrams import count_bigrams, shipped_bigrams
from explainee.narrative.graphic import effect_bars
from explainee.narrative.names import is_plural, readable
from explainee.narrative.ordering import Relation
from explainee.narrative.planning import Connectives
from explainee.narrative.selection import cheapest_subset
from explainee.narrative.templates import CONNECTIVES, FIRST, FURTHER

NAMES = [
    "income",
    "savings",
    "rent",
    "age",
    "tenure",
    "debts",
    "height",
    "width",
    "distance",
    "visits",
    "salary",
    "deposit",
]
NUMBERS = st.integers(-500, 500).map(lambda number: number / 100)
examples = settings(max_examples=100, deadline=None)


@st.composite
def cases(draw):
    classes, features = draw(st.integers(2, 4)), draw(st.integers(1, len(NAMES)))

    def numbers(*shape):
        return draw(arrays(float, shape, elements=NUMBERS, fill=st.nothing())).tolist()

    model = {
        "classes": list("abcd"[:classes]),
        "features": NAMES[:features],
        "coefficients": numbers(classes, features),
        "intercepts": numbers(classes),
        "class_means": numbers(classes, features),
    }
    glossary = dict.fromkeys(draw(st.sets(st.sampled_from(NAMES[:features]))), "what the records say")
    return model, numbers(features), {"glossary": glossary, "seed": draw(st.integers(0, 1000))}


@examples
@given(cases())
def test_effects_and_intercept_make_the_winning_score(case):
    model, instance, options = case
    scores = np.array(model["coefficients"]) @ instance + model["intercepts"]
    justification = explainee.justify(model, instance, **options)
    assert sum(justification.effects.values()) + justification.intercept == pytest.approx(
        scores.max(), abs=1e-9
    )
    assert scores[model["classes"].index(justification.prediction)] == pytest.approx(scores.max(), abs=1e-9)


@examples
@given(cases())
def test_each_feature_up_to_the_cap_is_told_once_in_its_role(case):
    model, instance, options = case
    justification = explainee.justify(model, instance, **options)
    told = []
    for sentence in justification.sentences:
        named = [name for name in re.findall(r"\w+", sentence.text) if name in NAMES]
        assert sorted(named) == sorted(sentence.features)
        told += [(claim.feature, claim.role) for claim in sentence.claims]
    assert len(dict(told)) == len(told)
    assert all(justification.roles[name] == role != "negligible" for name, role in told)
    roles = Counter(role for role in justification.roles.values() if role != "negligible")
    assert len(told) == min(
        5, sum(min(1 if "missing" in role else 3, count) for role, count in roles.items())
    )


@examples
@given(cases())
def test_no_connective_contradicts_the_relation(case):
    model, instance, options = case
    for before, sentence in pairwise(explainee.justify(model, instance, **options).sentences):
        opener = sentence.text.lower().split(",")[0]
        for relation, connectives in CONNECTIVES.items():
            if opener in connectives:
                same_side = before.claims[0].direction == sentence.claims[0].direction
                assert relation == ("expansion" if same_side else "comparison")


@examples
@given(cases())
def test_one_seed_gives_one_text_whatever_the_other_rows(case):
    model, instance, options = case
    among_others = explainee.justify(model, [[1.0] * len(instance), instance], **options)
    assert among_others[1].text == explainee.justify(model, instance, **options).text


@examples
@given(cases())
def test_a_definition_stands_in_the_sentence_about_its_feature(case):
    model, instance, options = case
    for sentence in explainee.justify(model, instance, **options).sentences[1:]:
        assert ("what the records say)" in sentence.text) == (sentence.source == "glossary")
        if sentence.source == "glossary":
            assert sentence.features[-1] in options["glossary"]


@settings(max_examples=200, deadline=None)
@given(st.data(), st.integers(1, 7))
def test_the_cut_equals_brute_force(data, size):
    costs = data.draw(
        arrays(float, size, elements=st.integers(-8, 8).map(lambda n: n / 8), fill=st.nothing())
    )
    links = data.draw(
        arrays(float, (size, size), elements=st.integers(0, 3).map(lambda n: n / 16), fill=st.nothing())
    )
    links = links + links.T

    def energy(chosen):
        return sum(costs[i] + sum(links[i, j] for j in range(size) if j not in chosen) for i in chosen)

    subsets = (set(chosen) for count in range(size + 1) for chosen in combinations(range(size), count))
    assert cheapest_subset(costs, links) == min(subsets, key=energy)


def small_model(*features):
    ones = [1] * len(features)
    return {
        "classes": [0, 1],
        "features": features,
        "coefficients": [ones],
        "intercepts": [0],
        "class_means": [ones] * 2,
    }


def test_only_a_feature_that_matters_enough_is_defined():
    # Income holds 20/21 of the strength and costs b − 0.48; rent costs b − 0.02; b is 0.07.
    glossary = {"income": "what a person earns", "rent": "what a home costs"}
    text = explainee.justify(small_model("income", "rent"), [20, 1], glossary=glossary).text
    assert "the income of 20 (what a person earns)" in text
    assert "rent" in text and "home" not in text


def test_seeds_reach_every_paraphrase():
    model = small_model("income", "savings")
    texts = {explainee.justify(model, [3, 2], seed=seed).sentences[2].text for seed in range(200)}
    assert texts >= {
        "Another reason is the savings (2).",
        "The savings (2) point the same way.",
        "The savings (2) also support the prediction.",
        "The savings (2) add to the evidence.",
        "Moreover, the savings are 2.",
    }


def test_the_reasons_of_one_side_share_a_sentence():
    model = small_model("income", "rent", "age", "debts", "savings")
    sentences = explainee.justify(model, [9, 3, 2, -2, -3]).sentences[1:]
    assert [set(each.features) for each in sentences] == [{"income"}, {"rent", "age"}, {"debts", "savings"}]


def test_numbers_are_given_on_request():
    assert "the age of 2.5 [effect +2.5]." in explainee.justify(small_model("age"), [2.5], numbers=True).text


def test_there_are_five_paraphrases_for_each_side_and_seven_connectives():
    assert all(len({*FIRST[side], *FURTHER.get(side, ())}) >= 5 for side in ("for", "against", "little"))
    assert [len(set(connectives)) for connectives in CONNECTIVES.values()] == [7, 7]


def test_connectives_are_left_out_half_the_time_and_tire_with_use():
    random = Random(0)
    pairs = [
        (each.draw(Relation.EXPANSION), each.draw(Relation.EXPANSION))
        for each in map(Connectives, [random] * 20_000)
    ]
    assert np.mean([not first for first, _ in pairs]) == pytest.approx(0.5, abs=0.015)
    # The used one weighs ½ against six that weigh 1.
    assert np.mean([first == second for first, second in pairs if first and second]) == pytest.approx(
        1 / 13, abs=0.015
    )


def test_bigrams_favour_what_followed_in_the_corpus():
    bigrams = count_bigrams(["Such support. It points.", "Some doubt. It counts."] * 20)
    assert bigrams.affinity("support", "points") > 1 > bigrams.affinity("support", "counts")


def test_the_shipped_bigrams_are_those_of_the_present_templates(reference_data):
    lines = (reference_data / "text" / "wikitext-2-valid.txt").read_text(encoding="utf-8").splitlines()
    assert count_bigrams(lines) == shipped_bigrams()


@pytest.mark.parametrize(
    ("column", "name", "plural"),
    [
        ("num_latePayments", "number of late payments", False),
        ("petal width (cm)", "petal width", False),
        ("HOURS_PER_WEEK", "hours per week", True),
        ("hours.worked", "hours worked", True),
        ("avg_bmi", "average BMI", False),
        ("tenure_months", "tenure", False),
        ("YearsAtCompany", "years at company", True),
        ("sleep_hours", "sleep hours", True),
        ("hours-per-week", "hours per week", True),
        ("MaritalStatus", "marital status", False),
    ],
)
def test_names(column, name, plural):
    assert (readable(column), is_plural(name)) == (name, plural)


def test_the_graphic_draws_effects_to_scale_and_keeps_names_as_text():
    html = effect_bars([("<b>rent", -1), ("income", 4)])
    bars = [
        tuple(map(float, bar)) for bar in re.findall(r'<rect x="([\d.]+)%" y="6" width="([\d.]+)%"', html)
    ]
    assert np.allclose(bars, [(50, 49), (50 - 49 / 4, 49 / 4)], atol=0.06)
    assert "<b>" not in html and "style=" not in html
