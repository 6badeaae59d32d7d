"""What columns are taken for, and trees."""

import json
from itertools import combinations
from math import comb

import numpy as np
import pandas as pd
import pytest

import explainee
from explainee import InputError
from explainee.files import Source, csv_text, read_table
from explainee.narrative.classifiers.fitting import boosting
from explainee.narrative.classifiers.instance_file import InstanceFile
from explainee.narrative.classifiers.reading import read_model
from explainee.narrative.classifiers.training import train

COUNT = 120


@pytest.fixture(scope="module")
def patients():
    random = np.random.default_rng(0)
    age, days = random.integers(20, 90, COUNT), random.integers(0, 900, COUNT)
    returned = age + random.normal(0, 20, COUNT) > 55
    return pd.DataFrame(
        {
            "PatientID": range(5000, 5000 + COUNT),
            "Chart": 880_000 + random.permutation(2000)[:COUNT],
            "Code": [f"P-{number}" for number in range(COUNT)],
            "Age": age,
            "Income": random.integers(20_000, 99_000, COUNT),
            "Costs": [f"${cost:,}" for cost in random.integers(500, 9000, COUNT)],
            "Admitted": (pd.Timestamp("2020-01-01") + pd.to_timedelta(days, "D")).strftime("%d.%m.%Y"),
            "Ward": random.integers(1, 4, COUNT),
            "Sex": random.integers(0, 2, COUNT),
            "Second bill": np.where(returned, random.integers(1, 50, COUNT), 0),
            "Readmitted": returned,
        }
    )


def table_of(frame):
    return read_table(Source("patients.csv", frame.to_csv(index=False).encode()))


def test_each_column_is_taken_for_what_it_holds(patients):
    training = train(table_of(patients), "readmitted")
    uses = ["id", "id", "id", "number", "number", "money", "date", "number", "category", "number"]
    assert [column.use for column in training.columns] == uses
    assert training.model.id_column == "PatientID"
    assert training.model.categories["Sex"] == ["0", "1"]
    warned = [note.split(":")[0] for note in training.notes if "left out" not in note]
    assert warned == [
        "The column Income is used as a number, but may be an identifier.",
        "The column Second bill may give the outcome away",
    ]


def test_the_researcher_can_take_a_column_for_something_else(patients):
    uses = {"Ward": "category", "Chart": "number", "PatientID": "left out", "second bill": "left out"}
    model = train(table_of(patients), "readmitted", uses=uses).model
    assert model.columns == ["Chart", "Age", "Income", "Costs", "Admitted", "Ward", "Sex"]
    assert (model.categories["Ward"], model.id_column) == (["1", "2", "3"], "Code")
    with pytest.raises(InputError, match=r"row 2: Code .* must be a number"):
        train(table_of(patients), "readmitted", uses={"Code": "number"})


def test_held_out_rows_keep_their_ids_and_values(patients):
    # One row's ward is one that training may never meet.
    wards = patients.assign(Ward=[f"w{number % 29}" if number < 29 else "w0" for number in range(COUNT)])
    training = train(table_of(wards), "readmitted", held_out_share=0.25)
    rows = InstanceFile(Source("rows.csv", csv_text(training.held_out).encode()), training.model)
    found = list(rows.evidence())
    assert len(found) == 30
    for id, evidence in found:
        original, cells = (
            wards.iloc[int(id) - 5000],
            dict(zip(evidence.features, evidence.cells, strict=True)),
        )
        assert (f"${cells['Costs']:,.0f}", cells["Ward"]) == (original["Costs"], original["Ward"])
        assert f"{pd.Timestamp(cells['Admitted'], unit='D'):%d.%m.%Y}" == original["Admitted"]


@pytest.mark.parametrize("blank", ["", "NA", "n/a"])
def test_a_row_without_a_class_is_left_out_and_named(patients, blank):
    classes = patients["Readmitted"].astype(str).mask(patients.index.isin([3, 50]), blank)
    training = train(table_of(patients.assign(Readmitted=classes)), "readmitted", held_out_share=0.25)
    without = train(table_of(patients.drop([3, 50])), "readmitted", held_out_share=0.25)
    assert training.model == without.model and len(training.held_out) == len(without.held_out)
    assert "Training left out 2 rows in which Readmitted is blank, starting with row 5." in training.notes


def test_digits_that_name_something_are_categories(patients):
    coded = patients.assign(
        Zip=["01067", "10115"] * 60, Region=[1, 2, 3] * 40, Postcode=range(80_000, 80_120)
    )
    model = train(table_of(coded), "readmitted").model
    assert (model.categories["Zip"], model.categories["Region"]) == (["01067", "10115"], ["1", "2", "3"])
    assert "Postcode" not in model.columns


def test_two_currencies_in_a_column_are_refused(patients):
    mixed = patients.assign(Costs=["$5"] * 100 + ["€6"] * 20)
    with pytest.raises(InputError, match=r"row 102: Costs \('€6'\) is in another currency than \$"):
        train(table_of(mixed), "readmitted")


@pytest.fixture(scope="module")
def forest():
    random = np.random.default_rng(0)
    rows = pd.DataFrame(random.normal(size=(200, 3)).round(2), columns=["height", "width", "depth"])
    labels = np.select([rows["height"] * rows["width"] > 0.2, rows["depth"] > 0], ["a", "b"], "c")
    rows = rows.mask(random.random(rows.shape) < 0.1)
    model = train(table_of(rows.assign(shape=labels)), "shape", method="trees").model
    return rows, labels, json.loads(model.json_text())


def test_stored_trees_score_as_lightgbm_does(forest):
    rows, labels, document = forest
    scores = boosting().fit(rows, labels).predict(rows, raw_score=True)
    justifications = explainee.justify(document, rows)
    assert [each.prediction for each in justifications] == ["abc"[best] for best in scores.argmax(axis=1)]
    assert [each.score for each in justifications] == pytest.approx(scores.max(axis=1))


def test_the_effects_of_trees_are_shapley_values(forest):
    rows, _, document = forest
    row = rows.dropna().iloc[0]
    justification = explainee.justify(document, row)

    def size(node):
        return node.get("rows") or size(node["left"]) + size(node["right"])

    def expected(node, known):
        if "value" in node:
            return node["value"]
        if node["feature"] in known:
            return expected(
                node["left" if row.iloc[node["feature"]] <= node["threshold"] else "right"], known
            )
        return sum(size(node[side]) * expected(node[side], known) for side in ("left", "right")) / size(node)

    def worth(known):
        return sum(
            expected(tree, known) for tree in document["trees"]["abc".index(justification.prediction) :: 3]
        )

    for feature, name in enumerate(rows):
        subsets = [set(known) for count in range(3) for known in combinations({0, 1, 2} - {feature}, count)]
        shapley = sum(
            (worth(known | {feature}) - worth(known)) / 3 / comb(2, len(known)) for known in subsets
        )
        assert justification.effects[name] == pytest.approx(shapley)


def test_trees_that_found_nothing_to_split_on_still_justify():
    rows = pd.DataFrame({"height": range(12), "shape": ["a"] * 7 + ["b"] * 5})
    model = train(table_of(rows), "shape", method="trees").model
    assert explainee.justify(model, [3]).text.endswith("“a”. No single factor stands out in this case.")


@pytest.mark.parametrize(
    ("change", "message"),
    [({"feature": 3}, "a feature that the model lacks"), ({"left": {"value": 1, "rows": 0}}, "trees")],
)
def test_a_faulty_tree_never_reaches_the_library(forest, change, message):
    first, *others = forest[2]["trees"]
    with pytest.raises(InputError, match=message):
        read_model(forest[2] | {"trees": [first | change, *others]})
