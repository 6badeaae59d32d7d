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
from explainee.narrative.glossary import Entry, Glossary, as_aside, read_glossary
from explainee.narrative.outcomes import name_outcomes


def told(column, value, profile=None, levels=None, id_column=None, **options):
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
        "id_column": id_column,
        "profiles": profile and {column: profile},
    }
    return explainee.justify(model, {column: value}, **options).sentences[-1]


def classes(a, b, key="range", **more):
    """A profile with one figure for each class. The prediction is always b."""
    return {"classes": {"a": {key: a}, "b": {key: b}}} | more


@pytest.mark.parametrize(
    ("column", "value", "profile", "words"),
    [
        (
            "num_late_payments",
            4,
            classes([0, 0], [2, 5]),
            "the 4 late payments, against 0 for most “a” cases.",
        ),
        ("num_late_payments", 0, None, "that there are no late payments."),
        ("visits", 1, {"kind": "count"}, "the one visit."),
        (
            "CRP (mg/L)",
            5.4,
            classes([9, 20], [1, 13]),
            "the CRP of 5.4 mg/L: that is below the usual range for “a” cases (9 to 20 mg/L).",
        ),
        ("CRP (mg/L)", 10, classes([9, 20], [1, 13]), "the CRP of 10 mg/L."),
        (
            "tenure_months",
            53,
            classes(18.2, 40.9, "mean", quartiles=[12, 48]),
            "the long tenure of 53 months: the average is 41 months for “b” cases, against 18 for “a” cases.",
        ),
        ("tenure_months", 20, classes(18.2, 40.9, "mean", quartiles=[12, 48]), "the tenure of 20 months."),
        ("tenure_months", 40, classes(30, 31, "mean", quartiles=[12, 48]), "the tenure of 40 months."),
        ("weight_kg", 90, {"quartiles": [60, 80]}, "the high weight of 90 kg."),
        ("age", 20, {"quartiles": [30, 60], "mean": 45}, "the below-average age of 20."),
        ("Prior costs", "$1,119", {"kind": "money", "currency": "$"}, "the prior costs ($1,119)."),
        ("bill_eur", 94.5, None, "the bill of €94.50."),
        ("rate", "7.5%", {"kind": "percent"}, "the rate of 7.5%."),
        ("year_built", 1995, {"quartiles": [2000, 2010]}, "the early year built of 1995."),
        ("start_date", "2020-03-04", {"kind": "date"}, "the start date (4 March 2020)."),
        ("score", 5.00004, classes([3, 5], [6, 7]), "the score of about 5."),
        ("x3", -0.25, None, "the value of “x3” (−0.25)."),
        ("Postcode", 10115, {"quartiles": [20095, 80331]}, "the postcode (10115)."),
        ("income", None, None, "The income is not recorded, so that plays no part."),
    ],
)
def test_a_value_is_told_with_its_unit_and_the_comparison_that_makes_it_a_reason(
    column, value, profile, words
):
    assert told(column, value, profile).text.endswith(words)


@pytest.mark.parametrize(
    ("other", "words"),
    [
        (
            0.1,
            "they are a smoker: 28% of customers classed as “b” are smokers, "
            "against 10% of those classed as “a”.",
        ),
        (0.27, "they are a smoker."),
        (0.5, "they are a smoker."),
    ],
)
def test_a_share_is_told_only_beside_a_smaller_one_of_the_other_class(other, words):
    profile = classes({"yes": other}, {"yes": 0.28}, "shares", kind="yes/no")
    outcomes = {"b": "that this customer is a risk"}
    assert told("smoker", "yes", profile, ["no", "yes"], outcomes=outcomes).text.endswith(words)


def test_a_no_is_not_counted_where_another_category_says_no_too():
    levels = ["No", "No internet service", "Yes"]
    shares = [dict(zip(levels, each, strict=True)) for each in ([0.2, 0.5, 0.3], [0.8, 0.1, 0.1])]
    profile = classes(*shares, "shares", kind="category")
    assert told("tech_support", "No", profile, levels).text.endswith("there is no tech support.")


def test_a_sentence_carries_its_claims():
    (claim,) = told("income", 9, classes([0, 1], [2, 5])).claims
    assert claim.as_dict() == {
        "feature": "income",
        "role": "normal evidence",
        "value": 9,
        "blank": False,
        "direction": "for",
        "strongest": True,
        "how_usual": "higher",
        "usual_range": (2, 5),
        "comparison": {"of": "range", "favoured": "b", "other": "a", "figures": (0, 1)},
    }


@pytest.mark.parametrize(
    ("column", "id_column", "yes", "no"),
    [
        ("has_partner", "customer_ref", "this customer has a partner", "this customer has no partner"),
        ("has_partner", None, "there is a partner", "there is no partner"),
        (
            "paperless_billing",
            "CustomerID",
            "this customer has paperless billing",
            "this customer has no paperless billing",
        ),
        ("has_children", "patient no", "this patient has children", "this patient has no children"),
        ("has_elevator", "house_id", "this house has an elevator", "this house has no elevator"),
        ("smoker", "Student name", "this student is a smoker", "this student is not a smoker"),
        ("is_married", "loan_id", "the person is married", "the person is not married"),
        ("owns_car", None, "the person owns a car", "the person does not own a car"),
        ("is_verified", "account_id", "this account is verified", "this account is not verified"),
        ("sex_male", None, "the sex is “male”", "the sex is not “male”"),
        ("exang", None, "“exang” applies", "“exang” does not apply"),
    ],
)
def test_a_yes_or_a_no_is_a_statement(column, id_column, yes, no):
    for value, clause in (("yes", yes), ("no", no)):
        assert told(column, value, None, ["no", "yes"], id_column).text.endswith(f"is that {clause}.")


def test_a_coded_sex_is_no_yes_or_no():
    table = pd.DataFrame({"sex": [0, 1] * 20, "age": 30.5})
    model = LogisticRegression().fit(table, table["sex"].map({0: "a", 1: "b"}))
    assert "the sex is 1" in explainee.justify(model, table.iloc[1], table).text


@pytest.mark.filterwarnings("ignore:The glossary has entries")
def test_a_glossary_overrides_each_phrasing():
    glossary = read_glossary(
        Source(
            "g.csv",
            b"feature,value,phrase,unit\nowner,N,The applicant rents.,\nage,,she is {value} old,years\n"
            b"age,blank,her age is unknown,\njob,Cook,she cooks for a living,\n",
        )
    )
    assert told("owner", "no", levels=["no", "yes"], glossary=glossary).text.endswith(
        " this applicant rents."
    )
    assert told("job", "cook", levels=["cook", "nurse"], glossary=glossary).text.endswith(
        " she cooks for a living."
    )
    assert told("job", "nurse", levels=["cook", "nurse"], glossary=glossary).text.endswith(" job (“nurse”).")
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
    ("name", "definition", "aside"),
    [
        (
            "support calls",
            "Calls made to the help desk in the last year",
            "made to the help desk in the last year",
        ),
        ("time as a customer", "How long the customer has been with the company", ""),
        ("monthly bill", "The amount billed each month", ""),
        ("tenure", "Years since the first contract began", "years since the first contract began"),
        ("volatility", "Volatility is how sharply the price has moved.", "how sharply the price has moved"),
        (
            "ulcer index",
            "The ulcer index shows how deep the dips were.",
            "which shows how deep the dips were",
        ),
    ],
)
def test_a_definition_becomes_an_aside_unless_it_repeats_the_name(name, definition, aside):
    ((sentence, _),) = Glossary([Entry("x", name, definition)]).definitions("x")
    assert as_aside(sentence, name) == aside


@pytest.mark.parametrize(
    ("target", "id_column", "labels", "prediction", "members"),
    [
        ("churn", "customer_id", [1, 0], "that this customer will stay", "who stay"),
        ("default", "loan_id", [True, False], "that this loan will not default", "that do not default"),
        ("Survived", "PassengerId", [1, 0], "that this passenger did not survive", "who did not survive"),
        (
            "Readmitted",
            "patient_id",
            ["FALSE", "TRUE"],
            "that this patient will be readmitted",
            "who are readmitted",
        ),
        (
            "heart_disease",
            "patient_id",
            ["no", "yes"],
            "heart disease for this patient",
            "with heart disease",
        ),
        ("is_fraud", "", [1, 0], "no fraud", "without fraud"),
        ("risk_level", "", ["medium", "low"], "that the risk level is “low”", "with a low risk level"),
        ("credit_risk", "", [0, 1], "that the credit risk is 1", "whose credit risk is 1"),
        ("diagnosis", "", [0, 1], "that the diagnosis is 1", "whose diagnosis is 1"),
        ("default", "", [1, 2], "class 2 for “default”", "in class 2"),
        ("target", "", [0, 1], "class 1", "in class 1"),
    ],
)
def test_what_is_predicted_is_named(target, id_column, labels, prediction, members):
    outcome = name_outcomes(labels, {}, target, id_column).of(labels[-1])
    assert (outcome.prediction, outcome.members) == (prediction, "{rows} " + members)


@pytest.mark.parametrize(
    ("form", "words", "members"),
    [
        ("that the applicant will {}", ["repay", "not repay"], "who do not repay"),
        ("that the price of this stock will {} over the next week", ["fall", "rise"], "whose price rises"),
        ("that this patient's wound will heal {}", ["quickly", "slowly"], "whose wound heals slowly"),
        ("that this customer is a {}", ["saver", "spender"], "classed as “b”"),
    ],
)
def test_the_researchers_outcomes_name_the_classes(form, words, members):
    phrases = dict(zip("ab", map(form.format, words), strict=True))
    assert name_outcomes(["a", "b"], phrases).of("b").members == "{rows} " + members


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


@pytest.mark.parametrize(
    ("phrase", "clause"),
    [
        ("the customer pays by card", "they pay by card"),
        ("the customer always pays late", "the customer always pays late"),
        ("the customer rents and has no car", "the customer rents and has no car"),
        ("the customer status is gold", "the customer status is gold"),
    ],
)
def test_a_pronoun_replaces_the_subject_of_a_phrase_only_where_the_rest_agrees(phrase, clause):
    glossary = Glossary([Entry("kind", value="x", phrase=phrase)])
    outcomes = {"b": "that this customer will stay"}
    assert told("kind", "x", None, ["x", "y"], glossary=glossary, outcomes=outcomes).text.endswith(
        f" {clause}."
    )
