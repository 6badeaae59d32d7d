"""Published material of each kind, from its upload in the panel to the report of simulated participants."""

import io
import re
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from PIL import Image

import explainee
from explainee.files import Source
from studies.services.study_file import export_study, import_study
from tests.support import building, needs
from tests.support.building import STYLES, Builder
from tests.support.items import Rehearsed


def mean_by_condition(ratings, values):
    """Each participant counts once, as in the report."""
    by_person = values.groupby([ratings.condition, ratings.worker_id]).mean()
    return by_person.groupby("condition").mean().to_dict()


def rows_of(done):
    """Without a column of ids, an item is named after its file and its number."""
    return done.own_ids.str.rpartition("-")[2].astype(int) - 1


def test_exam_questions_that_repeat_an_option_are_named_and_can_be_left_out(researcher, reference_data):
    file = reference_data / "advice" / "chatgpt-advice-questions.csv"
    table = pd.read_csv(file, dtype=str, na_filter=False)
    repeating = [index + 2 for index in table.index[table.filter(like="choice_").nunique(axis=1) < 4]]
    assert len(repeating) == 2
    built = Builder(researcher, "advice")

    page = built.offer(file.name, file.read_bytes()).send()

    assert all(f"row {row}" in page.text for row in repeating) and "given twice" in page.text
    assert not built.study.items.exists()
    assert "now has 1,248 items" in page.send(leave_out="on").text


def test_exam_questions_from_a_pool_are_exported_with_the_options_themselves(researcher, reference_data):
    table = pd.read_csv(
        reference_data / "advice" / "chatgpt-advice-questions.csv", dtype=str, na_filter=False
    )

    done = Rehearsed(building.exam(researcher, reference_data, rows=60).draft())

    ratings = done.ratings
    rows = table.loc[rows_of(done)].to_dict("records")
    for row, answer in zip(rows, ratings.astype(str).itertuples(), strict=True):
        options = {letter: row[f"choice_{letter}"].strip() for letter in "ABCD"}
        assert (answer.truth, answer.prediction) == (options[row["correct_answer"]], options[row["answer"]])
        assert answer.final_answer in options.values() and sorted(answer.option_order) == list("ABCD")
    assert set(ratings.groupby("worker_id").size()) == {8} and ratings.option_order.nunique() > 12
    assert done.measure("accuracy") == pytest.approx(
        mean_by_condition(ratings, ratings.final_answer == ratings.truth)
    )
    assert "pool" in done.methods and "8 " in done.methods


def occlusion_cases(pictures):
    """A ResNet's features, compared with the mean of each style's other paintings, and Captum's occlusion."""
    import torch
    from captum.attr import Occlusion
    from transformers import AutoModel

    network = AutoModel.from_pretrained("microsoft/resnet-50").eval().requires_grad_(False)
    small = [Image.open(io.BytesIO(each)).convert("RGB").resize((72, 72)) for each in pictures.values()]
    pixels = (torch.tensor(np.stack(small)).permute(0, 3, 1, 2) / 255 - 0.45) / 0.225

    def features(batch):
        return torch.nn.functional.normalize(network(batch).pooler_output.flatten(1))

    known, styles = features(pixels), np.array([name.partition("-")[0] for name in pictures])
    for number, name in enumerate(pictures):
        others = np.arange(len(styles)) != number
        means = torch.stack([known[others & (styles == style)].mean(0) for style in STYLES])
        predicted = int((known[number] @ means.T).argmax())
        attribution = Occlusion(lambda batch, means=means: features(batch) @ means.T).attribute(
            pixels[[number]], (3, 24, 24), (3, 24, 24), target=predicted, perturbations_per_eval=9
        )
        yield {
            "input": {"picture": name},
            "truth": styles[number],
            "prediction": STYLES[predicted],
            "explanations": {"occlusion": {"map": explainee.heatmap(pixels[number], attribution).scores}},
        }


@needs.torch
def test_paintings_with_the_occlusion_maps_of_a_real_image_model(researcher, reference_data):
    pictures = building.paintings_in(reference_data)
    cases = list(occlusion_cases(pictures))
    built = Builder(researcher, "advice").use_cases(cases)
    assert "lacks 24 pictures" in built.tab("material").text
    draft = built.add_pictures(pictures).only_the_task().draft()

    done = Rehearsed(draft)

    ratings = done.ratings
    assert done.measure("accuracy") == pytest.approx(
        mean_by_condition(ratings, ratings.final_answer == ratings.truth)
    )
    right = np.mean([case["prediction"] == case["truth"] for case in cases])
    assert done.measure("model_accuracy") == pytest.approx({"none": right, "occlusion": right})
    assert "24 pictures" in done.methods
    figure = next(name for name in done.bundle.namelist() if "stimul" in name and name.endswith(".svg"))
    assert b"<image" in done.bundle.read(figure)
    file = export_study(draft)
    assert export_study(import_study(Source("study.json", file.encode()), researcher)) == file


def test_counterfactual_items_ask_for_the_prediction_on_the_changed_text(researcher, reference_data):
    sheet = pd.read_excel(reference_data / "simulation-tests" / "text-counterfactual.xlsx")

    done = Rehearsed(building.counterfactual(researcher, reference_data, each=8).draft())

    tests = done.ratings[done.ratings.stage.isin(["before", "after"])]
    changed = dict(zip(sheet.id.astype(str), sheet.perturbation_model, strict=True))
    assert list(tests.prediction) == [
        changed[name.removeprefix("test-")] for name in done.own_ids[tests.index]
    ]
    after = tests[tests.stage == "after"]
    assert done.measure("accuracy") == pytest.approx(
        mean_by_condition(after, after.guess == after.prediction)
    )


def test_a_table_of_prices_gives_error_deviation_and_weight_of_advice(researcher, reference_data):
    table = building.price_table(reference_data)

    done = Rehearsed(building.numeric_advice(researcher, reference_data, rows=24).draft())

    ratings = done.ratings
    rows = table.iloc[rows_of(done)]
    assert (list(ratings.truth), list(ratings.prediction)) == (
        list(rows["Price"]),
        list(rows["Predicted price"]),
    )
    first, final, advice = ratings.first_answer, ratings.final_answer, ratings.prediction
    expected = {
        "absolute_error": (final - ratings.truth).abs(),
        "deviation": (final - advice).abs(),
        "weight_of_advice": ((final - first) / (advice - first)).where(advice != first).clip(0, 1),
    }
    for name, values in expected.items():
        assert done.measure(name) == pytest.approx(mean_by_condition(ratings, values), rel=1e-4), name
    assert "absolute error" in done.answer


def test_a_stated_probability_gives_a_brier_score_and_a_calibration_curve(researcher):
    done = Rehearsed(building.stated_uncertainty(researcher, None).draft())

    ratings = done.ratings
    is_right = ratings.prediction == ratings.truth
    assert ratings.likely.between(0, 1).all() and list(ratings.likely_happened) == list(is_right)
    expected = mean_by_condition(ratings, (ratings.likely - is_right) ** 2)
    assert done.measure("brier_score") == pytest.approx(expected, rel=1e-4)
    curve = done.table("calibration-curve.csv")
    assert (curve.n.sum(), (curve.n * curve.observed).sum()) == pytest.approx((len(ratings), is_right.sum()))
    assert "Calibration of the answers" in done.job.read("report.html").decode()


def test_explanations_are_rated_without_a_class_or_a_model(researcher):
    done = Rehearsed(building.rating(researcher, None).draft())

    ratings = done.ratings
    assert ratings.truth.isna().all() and ratings.prediction.isna().all()
    assert done.measure("helpfulness") == pytest.approx(mean_by_condition(ratings, ratings.helpfulness))
    assert list(ratings.flaws_2) == ["long" in ticked.split(" | ") for ticked in ratings.flaws]
    assert done.measure("flaws_2") == pytest.approx(mean_by_condition(ratings, ratings.flaws_2))


def test_several_tests_are_reported_apart(researcher, reference_data):
    done = Rehearsed(building.sessions(researcher, reference_data).draft())

    levels = done.table("split-measures.csv").query("measure == 'accuracy'")
    for stage, rows in done.ratings.groupby("stage"):
        reported = levels[levels.split == stage].set_index("condition").estimate.to_dict()
        assert reported == pytest.approx(mean_by_condition(rows, rows.guess == rows.prediction))
    assert set(levels.split) == {"before", "after"}


def test_pictures_as_options_stand_in_one_row_of_the_stimulus_figure(researcher, reference_data):
    done = Rehearsed(building.image_saliency(researcher, reference_data).draft())

    figure = ElementTree.fromstring(done.bundle.read("figures/stimuli.svg"))
    case, *options = [float(image.get("y")) for image in figure.findall(".//{*}image")][:4]
    assert len(set(options)) == 1 and options[0] > case
    assert not re.search("|".join(STYLES), done.bundle.read("data/ratings.csv").decode())
