"""How values, answers, blanks and outcomes are worded."""

import numpy as np
import pandas as pd
import pytest
from sklearn.compose import make_column_transformer
from sklearn.ensemble import RandomForestClassifier
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder

import explainee
from explainee import InputError
from explainee.files import Source
from explainee.narrative.answers import answer_clause
from explainee.narrative.glossary import Entry, Glossary, read_glossary
from explainee.narrative.outcomes import outcome_phrases


def told(column, value, profile=None, levels=None, **options):
    """The sentence about a model's only column."""
    features = [f"{column}={level}" for level in levels] if levels else [column]
    ones = [1] * len(features)
    model = {
        "classes": ["a", "b"],
        "features": features,
        "coefficients": [ones, ones],
        "intercepts": [0, 1],
        "class_means": [ones, ones],
        "centres": [-100] * len(features),
        "categories": {column: levels} if levels else {},
        "profiles": profile and {column: profile},
    }
    return explainee.justify(model, {column: value}, **options).sentences[-1]


def usually(low, high, **more):
    return {"classes": {"b": {"range": [low, high]}}} | more


@pytest.mark.parametrize(
    ("column", "value", "profile", "words"),
    [
        (
            "num_late_payments",
            4,
            usually(0, 0),
            "there are 4 late payments, more than in most cases with this outcome (usually 0).",
        ),
        ("num_late_payments", 0, None, "there are no late payments."),
        ("visits", 1, {"kind": "count"}, "the number of visits is 1."),
        (
            "CRP (mg/L)",
            5.4,
            usually(1, 13),
            "the CRP is 5.4 mg/L, which is typical of this outcome (usually 1 to 13 mg/L).",
        ),
        ("weight_kg", 90, {"quartiles": [60, 80]}, "the weight is high, at 90 kg."),
        ("age", 20, {"quartiles": [30, 60]}, "the age is 20."),
        ("Prior costs", "$1,119", {"kind": "money", "currency": "$"}, "the prior costs are $1,119."),
        ("rate", "7.5%", {"kind": "percent"}, "the rate is 7.5%."),
        (
            "year_built",
            1995,
            usually(2000, 2010),
            "is 1995, earlier than in most cases with this outcome (usually 2000 to 2010).",
        ),
        ("start_date", "2020-03-04", {"kind": "date"}, "the start date is 4 March 2020."),
        ("score", 5.00004, usually(3, 5), "the score is about 5."),
        ("x3", -0.25, None, "the value of “x3” is −0.25."),
        ("income", None, usually(1, 2), "The entry for “income” is blank, so it plays no part here."),
    ],
)
def test_a_value_is_told_with_its_unit_and_what_is_usual(column, value, profile, words):
    assert told(column, value, profile).text.endswith(words)


def test_a_sentence_carries_its_claims():
    (claim,) = told("income", 9, usually(2, 5)).claims
    assert claim.as_dict() == {
        "feature": "income",
        "value": 9,
        "blank": False,
        "direction": "for",
        "strongest": True,
        "how_usual": "higher",
        "usual_range": (2, 5),
    }


@pytest.mark.parametrize(
    ("name", "yes", "no"),
    [
        ("smoker", "this person is a smoker", "this person is not a smoker"),
        ("owns home", "this person owns a home", "this person does not own a home"),
        ("previous default", "the record shows a previous default", "the record shows no previous default"),
        ("has children", "the record shows children", "the record shows no children"),
        ("home ownership", "the record shows home ownership", "the record shows no home ownership"),
        ("is married", "this case is marked “married”", "this case is marked “not married”"),
        ("paperless", "“paperless” is marked “yes”", "“paperless” is marked “no”"),
    ],
)
def test_a_yes_or_a_no_is_a_statement(name, yes, no):
    assert (answer_clause(name, yes=True), answer_clause(name, yes=False)) == (yes, no)


@pytest.mark.filterwarnings("ignore:The glossary has entries")
def test_a_glossary_overrides_each_phrasing():
    glossary = read_glossary(
        Source(
            "g.csv",
            b"feature,value,phrase,unit\nowner,N,The applicant rents.,\nage,,she is {value} old,years\n"
            b"age,blank,her age is unknown,\njob,Cook,she cooks for a living,\n",
        )
    )
    assert told("owner", "no", levels=["no", "yes"], glossary=glossary).text.endswith(" the applicant rents.")
    assert told("job", "cook", levels=["cook", "nurse"], glossary=glossary).text.endswith(
        " she cooks for a living."
    )
    assert told("job", "nurse", levels=["cook", "nurse"], glossary=glossary).text.endswith(
        " listed as “nurse”."
    )
    assert told("age", 40, glossary=glossary).text.endswith(" she is 40 years old.")
    assert told("age", None, glossary=glossary).text.startswith("Her age is unknown, so")


def test_a_phrase_for_every_value_must_give_the_value():
    with pytest.raises(InputError, match=r"row 2: phrase .* needs {value}"):
        read_glossary(Source("g.csv", b"feature,phrase\nage,she is old\n"))


def test_an_entry_for_no_column_is_named():
    with pytest.warns(UserWarning, match="the model lacks: incme"):
        told("income", 1, glossary={"incme": "what one earns"})


@pytest.mark.parametrize(
    ("definition", "sentence"),
    [
        ("What a person earns", "The yearly income is what a person earns."),
        ("The money that is earned in a year.", "The yearly income is the money that is earned in a year."),
        ("Total pay before tax", "Yearly income: Total pay before tax."),
        ("Yearly income counts all pay", "Yearly income counts all pay."),
        ("Pay is counted before tax.", "Pay is counted before tax."),
        ("whether any is earned", "“Yearly income” means whether any is earned."),
    ],
)
def test_capitals_in_a_glossary_make_no_fragment(definition, sentence):
    glossary = Glossary([Entry("income", "Yearly Income", definition)])
    assert (glossary.name("income"), glossary.definitions("income")[0][0]) == ("yearly income", sentence)


@pytest.mark.parametrize(
    ("target", "classes", "phrases"),
    [
        (
            "risk_level",
            ["low", "medium"],
            ["that the risk level is “low”", "that the risk level is “medium”"],
        ),
        ("Readmitted", ["FALSE", "TRUE"], ["“not readmitted”", "“readmitted”"]),
        ("churn", [0, 1], ["“no churn”", "“churn”"]),
        ("target", [0, 1], []),
    ],
)
def test_what_is_predicted_is_named(target, classes, phrases):
    assert list(outcome_phrases(target, classes).values()) == phrases


@pytest.mark.parametrize("last", [LogisticRegression(), RandomForestClassifier(3, random_state=0)])
@pytest.mark.parametrize("dtypes", [{"job": object}, {"job": "category"}, {"job": object, "age": "Int64"}])
def test_a_row_with_blanks_is_told_alike_as_a_series_and_as_a_frame(last, dtypes):
    ages, jobs = [None, *range(20, 59)], [np.nan, *["cook", "nurse", "clerk"] * 13]
    table = pd.DataFrame({"age": ages, "job": jobs}).astype(dtypes)
    labels = np.arange(40) > 20
    coding = make_column_transformer((SimpleImputer(), ["age"]), (OneHotEncoder(), ["job"]))
    model = make_pipeline(coding, last).fit(table, labels)
    (expected,) = explainee.justify(model, table.iloc[[0]], table, labels)
    assert explainee.justify(model, table.iloc[0], table, labels).text == expected.text
