import pytest

from explainee.files import Source
from explainee.narrative.glossary import Glossary, read_glossary
from explainee.narrative.mining import mine_definitions
from tests.support import needs

pytestmark = needs.spacy_models


def mined(text):
    return mine_definitions(["interest_rate"], [Source("notes.txt", text.encode())]).definitions(
        "interest_rate"
    )


def test_a_wrapped_definition_is_found_and_preferred():
    text = "Banks lend. The interest rate changes often.\n\nAn interest rate is the price\nof borrowed money."
    assert mined(text) == [("An interest rate is the price of borrowed money.", "notes.txt, row 3")]


@pytest.mark.parametrize(
    "sentence",
    [
        "Banks set the interest rate.",
        "The interest rate cap is a limit on costs.",
        "The interest rate was a problem.",
        "The interest rate is a tool of Germany and of Japan.",
        "The interest rate is a price that " + "rises and falls and " * 7 + "rises.",
    ],
    ids=["object", "modifier", "past", "two names", "long"],
)
def test_other_sentences_are_no_definitions(sentence):
    assert mined(sentence) == []


def test_definitions_from_medlineplus(reference_data):
    features = ["blood_pressure", "cholesterol", "triglycerides", "A1C", "obesity", "shoe_size"]
    own = Glossary.of({"obesity": "Obesity is excess body fat."})
    glossary = mine_definitions(features, [reference_data / "text" / "medlineplus-topics.jsonl"], own)
    glossary = read_glossary(Source("glossary.csv", glossary.csv().encode()))
    openings = [
        [" ".join(text.split()[:3]) for text, _ in glossary.definitions(name)][:1] for name in features
    ]
    assert openings == [
        ["Blood pressure is"],
        ["Cholesterol is a"],
        ["Triglycerides are a"],
        ["A1C is a"],
        ["Obesity is excess"],
        [],
    ]
    assert glossary.definitions("cholesterol")[0][1].endswith("/cholesterol.html")


def test_definitions_from_wikitext(reference_data):
    glossary = mine_definitions(
        ["homarus_gammarus", "meridian"], [reference_data / "text" / "wikitext-2-valid.txt"]
    )
    text, source = glossary.definitions("homarus_gammarus")[0]
    assert text.startswith("Homarus gammarus is a") and " ," not in text and "<unk>" not in text
    assert source == "wikitext-2-valid.txt, row 4 (Homarus gammarus)"
    assert glossary.definitions("meridian")[0][0].startswith("Meridian is")
