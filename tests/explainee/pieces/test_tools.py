"""The real SHAP, LIME, Captum and Inseq, on real models."""

import functools
import json
from pathlib import Path

import numpy as np
import pytest
from scipy.stats import spearmanr

import explainee
from explainee.errors import InputError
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


ROBERTA, T5 = "FacebookAI/roberta-base", "google-t5/t5-small"
# Model-written, as are the other texts of these tests.
WRITTEN = [
    "It’s a lovely film 😀",
    "“Great” — she said… 👍",
    "这部电影很好看",
    "我想看看这部电影，谢谢你的推荐！",
    "한국어 영화 좋아요",
    "Это очень классный фильм",
    "Świetny film, Übergänge",
    "a good , good film . oops!! 1100",
    "Unbelievable",
    "It costs $4.50.",
]


@functools.cache
def tokenizer_of(name):
    from transformers import AutoTokenizer

    return AutoTokenizer.from_pretrained(name)


def shap_of_length(name, text):
    """SHAP's values for a model that needs no download: its two outputs follow the text's length."""
    import shap

    def model(texts):
        return np.array([[len(each), -len(each)] for each in texts], dtype=float)

    masker = shap.maskers.Text(tokenizer_of(name))
    return shap.Explainer(model, masker, output_names=["long", "short"])([text], max_evals=20, silent=True)


@pytest.mark.parametrize("name", [ROBERTA, GENERATOR, T5, CLASSIFIER])
def test_shap_gives_the_text_back_as_it_was_written(name):
    for text in WRITTEN:
        result = shap_of_length(name, text)
        found = explainee.words(result, label="long")
        assert explainee.heatmap(found).text == text
        assert explainee.words(result, label="long", text=text) == found
        pieces, values = list(result.data[0]), result.values[0][:, 0]
        of_special_tokens = sum(values[end] for end in (0, -1) if not pieces[end])
        assert sum(found.scores) == pytest.approx(values.sum() - of_special_tokens)


def test_shaps_pieces_of_one_character_add_up():
    result = shap_of_length(ROBERTA, "看看 😀😀")
    assert list(result.data[0]) == ["", "看", "看", "看", "看 ", "😀", "😀", "😀", "😀", ""]
    values = 2.0 ** np.arange(10)
    for text in (None, "看看 😀😀"):
        found = explainee.words(result.data[0], values, text=text)
        assert (found.tokens, found.scores) == (["看", "看", "😀", "😀"], [2 + 4, 8 + 16, 32 + 64, 128 + 256])


@pytest.mark.parametrize(
    ("name", "text"), [(CLASSIFIER, "wow ™™"), (T5, "221 ½"), (ROBERTA, "哈哈 好好好 看看看")]
)
def test_the_text_settles_what_shaps_fragments_leave_open(name, text):
    assert explainee.heatmap(explainee.words(shap_of_length(name, text), text=text)).text == text


def test_a_label_is_refused_for_one_column_of_shap():
    result = shap_of_length(ROBERTA, TEXT)
    for column in (result[0, :, "long"], result[:, :, "long"], result[0, :, :1], explainee.words(result)):
        assert explainee.words(column).tokens == WORDS
        with pytest.raises(InputError, match="only one score for each token"):
            explainee.words(column, label="short")


@pytest.mark.parametrize("name", [ROBERTA, GENERATOR, T5, CLASSIFIER])
@pytest.mark.parametrize("special_tokens", [True, False])
def test_a_tokenizers_pieces_read_as_the_text(name, special_tokens):
    def read(written, **options):
        pieces = tokenizer_of(name).tokenize(written, add_special_tokens=special_tokens)
        return explainee.words(pieces, np.ones(len(pieces)), **options)

    for word in ("Unbelievable", "Unwatchable", "$4.50"):
        assert [token.lower() for token in read(word).tokens] == [word.lower()]
    for text in ("it costs $4.50.", "don't", 'an unwatchable so-called "gem", 1,000 at 10:30 in the u.s.'):
        assert explainee.heatmap(read(text)).text == text
    for text in ("Masterpiece", "Café, naïve 😀 for $4.50", "Unwatchable 这部电影 x"):
        assert explainee.heatmap(read(text, text=text)).text == text


def lime_of_keywords(classes, text=TEXT, **options):
    """LIME's result for a model in which "unwatchable" speaks for class 0, and against the others."""
    from lime.lime_text import LimeTextExplainer

    def probabilities(texts):
        first = np.array([0.9 if "unwatchable" in each else 0.2 for each in texts])
        return np.column_stack([first, *[(1 - first) / (len(classes) - 1)] * (len(classes) - 1)])

    explainer = LimeTextExplainer(class_names=classes, random_state=0)
    return explainer.explain_instance(text, probabilities, num_samples=2000, **options)


def test_limes_defaults_speak_for_the_predicted_class():
    result = lime_of_keywords(["bad", "good"])
    assert list(result.local_exp) == [1]
    for_bad = dict(lime_of_keywords(["bad", "good"], labels=[0]).as_list(label=0))

    found = explainee.words(result)

    assert for_bad["unwatchable"] == pytest.approx(0.9 - 0.2, abs=0.05)
    assert found.scores == pytest.approx([for_bad.get(word, 0) for word in WORDS])
    assert explainee.words(result, label="bad") == found
    assert explainee.words(result, label="good").scores == pytest.approx(np.negative(found.scores))


def test_lime_is_refused_where_it_did_not_explain_the_predicted_class():
    result = lime_of_keywords(["bad", "fair", "good"])
    with pytest.raises(InputError, match=r"predicted class 'bad'\. Run LIME with labels=\[0\].* label=1"):
        explainee.heatmap(result)
    assert explainee.words(result, label="fair").scores[3] == pytest.approx(0.05 - 0.4, abs=0.05)


def test_lime_keeps_characters_that_were_written_twice():
    text = "unwatchable 😀😀 ’’ 看看"
    assert explainee.heatmap(lime_of_keywords(["bad", "good"], text)).text == text


def test_captum(classifier, tmp_path):
    from captum.attr import visualization

    pieces, attributions = gradients(classifier, TEXT)
    found = drawn_and_corrected(explainee.words(pieces, attributions), tmp_path)

    assert pieces[4:7] == ["un", "##watch", "##able"]
    assert found.tokens == [word.lower() for word in WORDS]
    assert found.scores[3] == pytest.approx(attributions[0, 4:7].sum().item(), abs=1e-5)
    record = visualization.VisualizationDataRecord(attributions[0].sum(dim=1), 1, 0, 0, 0, 0, pieces, 0)
    assert explainee.words(record).scores == pytest.approx(found.scores, abs=1e-5)
    with pytest.raises(InputError, match="only one score for each token"):
        explainee.words(record, label=1)
    with pytest.raises(InputError, match="taken for an embedding's"):
        explainee.words(pieces, attributions, label=1)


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
    for word in ("Masterpiece", "It’s"):
        result = method.attribute(TextTokenInput(word, tokenizer), target=" no", use_cached_outputs=False)
        assert len(result.input_tokens) > 1 and explainee.words(result).tokens == [word]


@pytest.mark.parametrize("name", [GENERATOR, "google-t5/t5-small"])
def test_inseq(name, tmp_path):
    import inseq

    written = f"{TEXT} Avoid it" if name == GENERATOR else "Bad film"
    model = inseq.load_model(name, "input_x_gradient")
    result = model.attribute(TEXT, written, show_progress=False)
    found = drawn_and_corrected(result, tmp_path)

    assert found.tokens == WORDS
    first = result.sequence_attributions[0].aggregate()
    matrix = first.target_attributions if name == GENERATOR else first.source_attributions
    assert explainee.words(result, label=0).scores[1] == pytest.approx(matrix[1, 0].item())
    one_word = model.attribute("Masterpiece", written.replace(TEXT, "Masterpiece"), show_progress=False)
    assert explainee.words(one_word).tokens == ["Masterpiece"]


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
