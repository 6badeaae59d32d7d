"""Whole texts under default settings: short, joined, and free of stock phrases.

The tables in `tables` are made up.
"""

import re
from datetime import date
from functools import cache
from io import BytesIO
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import explainee
from explainee.files import read_table
from explainee.narrative.classifiers.training import train
from explainee.narrative.stocks.example import GLOSSARY, stock_example
from explainee.narrative.stocks.prices import read_prices
from paradigms.decision import sample

pytestmark = pytest.mark.filterwarnings("ignore:The glossary has entries")

TABLES = Path(__file__).with_name("tables")
STOCK_PHRASES = re.compile(
    r"this outcome|support calls: calls|is how long the customer|is marked|is listed as|tenure months"
    r"|main reason is.* one reason is|, as in \d+%|there is some doubt because|within the usual range",
    re.IGNORECASE,
)


@cache
def told(table, target, glossary=None, method="linear"):
    training = train(read_table(TABLES / table), target, held_out_share=0.25, method=method)
    return explainee.justify(training.model, training.held_out, glossary=glossary and TABLES / glossary)


def assert_short_and_fresh(justifications):
    texts = [each.text for each in justifications]
    assert len(texts) >= 100 and np.mean([len(text.split()) for text in texts]) <= 90
    assert [text for text in texts if STOCK_PHRASES.search(text)] == []


@pytest.mark.parametrize("method", ["linear", "trees"])
@pytest.mark.parametrize(
    "given",
    [
        ("telco.csv", "churn", None),
        ("telco.csv", "churn", "telco-glossary.csv"),
        ("school.csv", "Grade band", None),
    ],
)
def test_texts_of_ordinary_tables_are_short(given, method):
    assert_short_and_fresh(told(*given, method))


def test_texts_of_the_diabetes_data_are_short():
    rows = sample._held_out_rows()
    patients = pd.read_csv(BytesIO(rows.source.data))
    assert_short_and_fresh(explainee.justify(rows.model, patients, glossary=sample.GLOSSARY))


def test_texts_of_the_stocks_are_short(reference_data):
    example = stock_example(read_prices(reference_data / "stocks" / "sp500-daily.csv.gz"), date(2016, 7, 7))
    assert_short_and_fresh(explainee.justify(example.model, example.items, glossary=GLOSSARY))


def test_the_row_and_the_classes_are_named_and_then_referred_to():
    justifications = told("telco.csv", "churn", None, "linear")
    assert {each.sentences[0].text for each in justifications} == {
        "The model predicts that this customer will stay.",
        "The model predicts that this customer will leave.",
    }
    text = " ".join(each.text for each in justifications)
    assert re.search(
        r"their two-year contract: \d+% of customers who stay have one, against \d+% of those who leave", text
    )
    for words in (
        "have a partner",
        "no paperless billing",
        "their long tenure of 59 months",
        "Another reason is",
    ):
        assert words in text


def test_the_reasons_stand_alone_and_do_not_give_the_prediction_away():
    for each in told("telco.csv", "churn", "telco-glossary.csv", "linear"):
        assert not re.search("stay|leave|churn", each.reasons)
        assert (
            re.search("this customer|they|their", each.reasons, re.IGNORECASE)[0].lower() == "this customer"
        )
    assert not any(
        re.search("“(?:high|medium|low)”", each.reasons)
        for each in told("school.csv", "Grade band", None, "linear")
    )


def test_a_definition_is_worked_in_unless_it_repeats_the_name():
    sentences = [
        one for each in told("telco.csv", "churn", "telco-glossary.csv", "linear") for one in each.sentences
    ]
    defined = [each for each in sentences if each.source == "glossary"]
    assert defined and all(
        "made to the help desk in the last year)" in each.text and each.claims for each in defined
    )
    assert not any("billed each month" in each.text or "with the company" in each.text for each in sentences)


def test_a_postcode_is_neither_high_nor_low():
    justifications = told("school.csv", "Grade band", None, "linear")
    claims = [claim for each in justifications for one in each.sentences for claim in one.claims]
    assert {(claim.value, claim.level) for claim in claims if claim.feature == "Postcode area"} >= {
        ("10115", None)
    }
    assert not any("10,115" in each.text for each in justifications)
