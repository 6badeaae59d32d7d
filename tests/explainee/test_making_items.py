"""`explainee.make_items`, on the real results of SHAP, LIME and Captum."""

import numpy as np
import pandas as pd
import pytest
from PIL import Image
from sklearn.datasets import load_breast_cancer, load_diabetes, load_wine
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.pipeline import make_pipeline

import explainee
from explainee.display.overlay import scores_of
from explainee.files import Source
from explainee.items.reading import read_cases
from tests.support import needs

pytestmark = pytest.mark.filterwarnings("ignore::explainee.errors.InputNote")
TEXTS = ["a good film", "a bad film", "good good fun", "bad and dull"]


def standardised(loader, columns=4):
    inputs, truths = loader(return_X_y=True, as_frame=True)
    inputs = inputs.iloc[:, :columns]
    return (inputs - inputs.mean()) / inputs.std(), truths


def weights(items, name="x"):
    return np.array([[weight for _, weight in case.explanations[name].weights] for case in items.cases])


@needs.attribution_tools
@pytest.mark.parametrize("names", [[0, 1], ["malignant", "benign"], [2, 1]])
def test_shaps_one_output_for_two_classes_speaks_for_each_prediction(names):
    import shap

    inputs, truths = standardised(load_breast_cancer)
    model, some = LogisticRegression().fit(inputs, truths), inputs[::25]
    values = shap.LinearExplainer(model, (np.zeros(4), np.eye(4)))(some)
    predicted = model.predict(some)
    items = explainee.make_items(some, predictions=np.array(names)[predicted], explanations={"x": values})
    # A linear model's SHAP value is weight × (value − mean), and counts towards class 1.
    assert weights(items) == pytest.approx(some.to_numpy() * model.coef_ * (2 * predicted - 1)[:, None])
    assert [name for name, _ in items.cases[0].explanations["x"].weights] == list(inputs)

    with pytest.raises(explainee.InputError, match="which class it speaks for"):
        explainee.make_items(some[:3], predictions=[names[0]] * 3, explanations={"x": values[:3]})


@needs.attribution_tools
def test_shaps_classes_and_quantities():
    import shap

    inputs, truths = standardised(load_wine)
    model, some = LogisticRegression().fit(inputs, truths), inputs[::20]
    values = shap.LinearExplainer(model, (np.zeros(4), np.eye(4)))(some)
    items = explainee.make_items(some, predictions=model.predict(some) + 1, explanations={"x": values})
    assert weights(items) == pytest.approx(some.to_numpy() * model.coef_[model.predict(some)])

    inputs, truths = standardised(load_diabetes)
    model, some = LinearRegression().fit(inputs, truths), inputs[:6]
    values = shap.LinearExplainer(model, (np.zeros(4), np.eye(4)))(some.to_numpy())
    items = explainee.make_items(some, predictions=model.predict(some).round(), explanations={"x": values})
    assert weights(items) == pytest.approx(some.to_numpy() * model.coef_)
    assert items.cases[0].explanations["x"].weights[0][0] == "age"


@needs.attribution_tools
def test_shap_and_lime_on_texts_speak_for_the_prediction():
    import shap
    from lime.lime_text import LimeTextExplainer

    model = make_pipeline(CountVectorizer(), LogisticRegression()).fit(TEXTS, ["yes", "no", "yes", "no"])
    masker, lime = shap.maskers.Text(r"\W+"), LimeTextExplainer(class_names=["no", "yes"], random_state=0)
    explanations = {
        "both": shap.Explainer(model.predict_proba, masker, output_names=["no", "yes"])(TEXTS),
        "one": shap.Explainer(model.decision_function, masker)(TEXTS),
        "lime": [lime.explain_instance(text, model.predict_proba, num_samples=100) for text in TEXTS],
    }
    items = explainee.make_items(TEXTS, predictions=model.predict(TEXTS), explanations=explanations)
    for name in explanations:
        good, bad = (items.cases[index].explanations[name] for index in (0, 1))
        assert (good.tokens, bad.tokens) == (["a", "good", "film"], ["a", "bad", "film"])
        assert (np.argmax(good.scores), np.argmax(bad.scores)) == (1, 1)
        assert min(good.scores[1], bad.scores[1]) > 0

    with pytest.raises(explainee.InputError, match="The explanation 'both' of item-1"):
        explainee.make_items(TEXTS[::-1], explanations={"both": explanations["both"]})


@needs.attribution_tools
def test_lime_on_a_table_speaks_for_the_prediction():
    from lime.lime_tabular import LimeTabularExplainer

    inputs = pd.DataFrame(np.random.default_rng(0).normal(size=(200, 2)), columns=["size", "noise"])
    model, some = LogisticRegression().fit(inputs.to_numpy(), inputs["size"] > 0), [[2.0, 0.0], [-2.0, 0.0]]
    lime = LimeTabularExplainer(inputs.to_numpy(), feature_names=list(inputs), random_state=0)
    results = [lime.explain_instance(np.array(row), model.predict_proba, num_samples=300) for row in some]
    table = pd.DataFrame(some, columns=list(inputs))
    items = explainee.make_items(table, predictions=["large", "small"], explanations={"x": results})
    strongest = [case.explanations["x"].weights[0] for case in items.cases]
    assert [("size" in name, weight > 0) for name, weight in strongest] == [(True, True)] * 2


@needs.torch
@needs.attribution_tools
def test_pictures_with_captum_shap_and_lime(tmp_path):
    import shap
    import torch
    from captum.attr import InputXGradient
    from lime.lime_image import LimeImageExplainer

    # The model compares the brightness of the two halves. Each picture is bright in one corner.
    pixels = torch.full((2, 3, 16, 16), 0.01)
    pixels[0, :, :8, :8] = pixels[1, :, 8:, 8:] = 1
    last = pixels.permute(0, 2, 3, 1).numpy()

    def halves(batch):
        return torch.stack([batch[..., :8].mean((1, 2, 3)), batch[..., 8:].mean((1, 2, 3))], dim=1)

    def on_arrays(batch):
        return halves(torch.tensor(np.array(batch)).permute(0, 3, 1, 2)).numpy()

    quarters = np.kron([[0, 1], [2, 3]], np.ones((8, 8), dtype=int))
    lime = {"hide_color": 0, "num_samples": 40, "segmentation_fn": lambda _: quarters}
    masker = shap.maskers.Image(np.zeros((16, 16, 3)), (16, 16, 3))
    explanations = {
        "captum": InputXGradient(halves).attribute(pixels.clone().requires_grad_(), target=[0, 1]),
        "shap": shap.Explainer(on_arrays, masker, output_names=["left", "right"])(last, max_evals=40),
        "lime": [
            LimeImageExplainer(random_state=0).explain_instance(each, on_arrays, **lime) for each in last
        ],
    }
    items = explainee.make_items(pixels, predictions=["left", "right"], explanations=explanations)
    for name in explanations:
        first, second = (np.array(scores_of(case.explanations[name])) for case in items.cases)
        assert min(first[:8, :8].mean(), second[8:, 8:].mean()) > 0.5 > max(first[8:].max(), second[:8].max())
    assert items._repr_html_().count("<img") == 2 * 4

    items.save(tmp_path / "items.jsonl")
    assert read_cases(Source.open(tmp_path / "items.jsonl")).cases == items.cases
    saved = [tmp_path / case.input.file for case in items.cases]
    assert Image.open(saved[0]).convert("L").getpixel((0, 0)) == 255
    assert explainee.make_items(list(map(str, saved))).pictures == items.pictures


def test_plain_values_of_pandas_and_numpy():
    table = pd.DataFrame(
        {"Area": np.float32([0.1, 123456.78]), "Rooms": pd.array([3, None]), "Lift": [True, False]},
        index=[9, 4],
    )
    items = explainee.make_items(
        table,
        predictions=pd.Series(["cheap", "dear"], dtype="category"),
        truths=np.array(["dear", "dear"]),
        confidences=np.float32([0.7, 0.9]),
        ids=table.index,
        explanations={"x": np.array([[1, -2, 0], [3, 4, 5]]), "llm": pd.Series(["<b>Small</b>.", None])},
    )
    first, second = items.cases
    assert (first.id, first.prediction, first.truth, first.confidence) == ("9", "cheap", "dear", 0.7)
    assert first.record == [("Area", "0.1"), ("Rooms", "3"), ("Lift", "true")]
    assert (second.record[:2], list(second.explanations)) == ([("Area", "123456.78"), ("Rooms", "")], ["x"])
    assert weights(items).tolist() == [[1, -2, 0], [3, 4, 5]]
    assert "&lt;b&gt;Small" in items._repr_html_()
    assert repr(items) == "<2 items, explained by: x, llm>"

    pieces = (["[CLS]", "un", "##watch", "##able", "[SEP]"], np.array([9, 1, 2, 3, 9]))
    scored = explainee.make_items(["Unwatchable", "so bad"], explanations={"x": [pieces, [0.5, -1]]})
    found = [(each.explanations["x"].tokens, each.explanations["x"].scores) for each in scored.cases]
    assert found == [(["Unwatchable"], [6]), (["so", "bad"], [0.5, -1])]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"inputs": "one text"}, "Give the inputs as a list"),
        ({"inputs": []}, "from 1 to 2,000 inputs"),
        ({"inputs": np.zeros((3, 4))}, "into a DataFrame"),
        ({"inputs": ["missing.png"]}, "cannot be read"),
        ({"predictions": ["a"]}, "4 inputs, but 1 predictions"),
        ({"predictions": np.zeros((4, 2))}, "not a row of several"),
        ({"confidences": [70] * 4}, "from 0 to 1"),
        ({"ids": [1, 1, 2, 3]}, "'1'"),
        ({"explanations": np.zeros((4, 3))}, "Give each kind of explanation a name"),
        ({"explanations": {"x": ["a"]}}, "4 inputs, but 1 explanations called 'x'"),
        ({"explanations": {"x": np.zeros((4, 5))}}, "has 5 scores, but the input has 3 words"),
        ({"explanations": {"x": np.full((4, 3), np.nan)}}, "finite"),
    ],
)
def test_a_mistake_is_named(arguments, message):
    with pytest.raises(explainee.InputError, match=message):
        explainee.make_items(**{"inputs": TEXTS} | arguments)
