"""The real SHAP, LIME, Captum and Inseq, on real models."""

import json
from pathlib import Path

import numpy as np
import pytest
from scipy.stats import spearmanr

import explainee
from tests.support import needs

pytestmark = needs.attribution_tools

CLASSIFIER, GENERATOR = "distilbert/distilbert-base-uncased-finetuned-sst-2-english", "distilbert/distilgpt2"
TEXT = "The plot is unwatchable, sadly."
WORDS = ["The", "plot", "is", "unwatchable", ",", "sadly", "."]
SAMPLES = Path(explainee.__file__).parent / "items" / "samples"


@pytest.fixture(scope="module")
def classifier():
    from transformers import pipeline

    return pipeline("text-classification", model=CLASSIFIER, top_k=None)


def drawn_and_corrected(result, tmp_path):
    found = explainee.words(result)
    assert explainee.heatmap(result).tokens == explainee.bars(result).tokens == tuple(found.tokens)
    corrected = explainee.correct(result)
    corrected.save(tmp_path / "map.svg")
    assert all(np.multiply(corrected.corrected, found.scores) >= 0)
    return found


def gradients(classifier, text):
    """Captum's attributions to the embeddings, for the predicted class, and the pieces."""
    from captum.attr import InputXGradient

    ids = classifier.tokenizer(text, return_tensors="pt")["input_ids"]
    embeddings = classifier.model.get_input_embeddings()(ids)
    target = int(classifier.model(ids).logits.argmax())
    method = InputXGradient(lambda inputs: classifier.model(inputs_embeds=inputs).logits)
    return classifier.tokenizer.convert_ids_to_tokens(ids[0]), method.attribute(embeddings, target=target)


def test_shap(classifier, tmp_path):
    import shap

    result = shap.Explainer(classifier)([TEXT], max_evals=40)
    found = drawn_and_corrected(result, tmp_path)

    assert explainee.heatmap(found).text == TEXT and found.tokens == WORDS
    assert sum(found.scores) == pytest.approx(result[0, 1:-1, "NEGATIVE"].values.sum())
    assert explainee.words(result[0]) == explainee.words(result[0, :, "NEGATIVE"]) == found
    assert explainee.words(result, label="positive").scores == pytest.approx(
        np.negative(found.scores), abs=1e-5
    )


@pytest.mark.parametrize("bow", [True, False])
def test_lime(classifier, tmp_path, bow):
    from lime.lime_text import LimeTextExplainer

    def probabilities(texts):
        batch = classifier.tokenizer(texts, return_tensors="pt", padding=True)
        return classifier.model(**batch).logits.softmax(dim=1).detach().numpy()

    explainer = LimeTextExplainer(class_names=["no", "yes"], bow=bow, random_state=0)
    result = explainer.explain_instance(TEXT, probabilities, num_features=3, num_samples=30, top_labels=2)
    found = drawn_and_corrected(result, tmp_path)

    assert explainee.heatmap(found).text == TEXT and found.tokens == WORDS
    weighted = {token: score for token, score in zip(found.tokens, found.scores, strict=True) if score}
    assert weighted == dict(result.as_list(label=0))


def test_captum(classifier, tmp_path):
    from captum.attr import visualization

    pieces, attributions = gradients(classifier, TEXT)
    found = drawn_and_corrected(explainee.words(pieces, attributions), tmp_path)

    assert pieces[4:7] == ["un", "##watch", "##able"]
    assert found.tokens == [word.lower() for word in WORDS]
    assert found.scores[3] == pytest.approx(attributions[0, 4:7].sum().item(), abs=1e-5)
    record = visualization.VisualizationDataRecord(attributions[0].sum(dim=1), 1, 0, 0, 0, 0, pieces, 0)
    assert explainee.words(record).scores == pytest.approx(found.scores, abs=1e-5)


def test_captum_on_a_language_model(tmp_path):
    from captum.attr import FeatureAblation, LLMAttribution, TextTokenInput
    from transformers import AutoModelForCausalLM, AutoTokenizer

    model, tokenizer = (
        AutoModelForCausalLM.from_pretrained(GENERATOR),
        AutoTokenizer.from_pretrained(GENERATOR),
    )
    method = LLMAttribution(FeatureAblation(model), tokenizer)
    result = method.attribute(TextTokenInput(TEXT, tokenizer), target=" Avoid it", use_cached_outputs=False)
    found = drawn_and_corrected(result, tmp_path)

    assert found.tokens == WORDS
    assert sum(found.scores) == pytest.approx(result.seq_attr.sum().item(), abs=1e-4)
    assert sum(explainee.words(result, label="it").scores) == pytest.approx(result.token_attr[1].sum().item())


@pytest.mark.parametrize("name", [GENERATOR, "google-t5/t5-small"])
def test_inseq(name, tmp_path):
    import inseq

    written = f"{TEXT} Avoid it" if name == GENERATOR else "Bad film"
    result = inseq.load_model(name, "input_x_gradient").attribute(TEXT, written, show_progress=False)
    found = drawn_and_corrected(result, tmp_path)

    assert found.tokens == WORDS
    first = result.sequence_attributions[0].aggregate()
    matrix = first.target_attributions if name == GENERATOR else first.source_attributions
    assert explainee.words(result, label=0).scores[1] == pytest.approx(matrix[1, 0].item())


@pytest.mark.parametrize("model", ["default", "paper"])
@pytest.mark.parametrize("signed", [True, False])
def test_long_real_attributions_keep_their_order(classifier, model, signed):
    lines = (SAMPLES / "reviews.jsonl").read_text(encoding="utf-8").splitlines()
    reviews = [json.loads(line)["input"] for line in lines]
    for start, count in ((0, 8), (8, 12), (20, 16)):
        pieces, attributions = gradients(classifier, " ".join(reviews[start : start + count]))
        assert 100 <= len(pieces) <= 300
        found = explainee.words(pieces, attributions)
        sizes = np.abs(found.scaled())
        arguments = (found,) if signed else (found.tokens, sizes)
        corrected = np.abs(explainee.correct(*arguments, model=model).corrected)
        assert spearmanr(corrected, sizes).statistic >= 0.9
        assert corrected.argmax() == sizes.argmax()


def test_the_notebook_goes_from_shap_to_a_figure(tmp_path):
    import nbformat
    from nbclient import NotebookClient

    notebook = nbformat.read(Path(explainee.__file__).parents[1] / "docs" / "from-shap.ipynb", as_version=4)
    NotebookClient(notebook, resources={"metadata": {"path": tmp_path}}).execute()

    assert "Expected gain in tracking" in (tmp_path / "corrected.svg").read_text()
