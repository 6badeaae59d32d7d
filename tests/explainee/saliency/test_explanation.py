import json
import shutil

import numpy as np
import pytest
from click.testing import CliRunner

from explainee.errors import InputError
from explainee.saliency import METHODS, explain
from explainee.saliency.explanation import explain_with
from server.cli import main
from tests.support import needs
from tests.support.sentences import conllu, sentence

pytestmark = needs.torch

MODEL = "distilbert/distilbert-base-uncased-finetuned-sst-2-english"
# "overpriced" is four word pieces: over ##pr ##ice ##d.
REVIEW = sentence("Rude and overpriced .")
PIECES = [[1], [2], [3, 4, 5, 6], [7]]


@pytest.fixture(scope="module")
def direct():
    """The model run without our code: the logit of NEGATIVE, the embeddings of REVIEW and of its baseline."""
    from transformers import AutoModelForSequenceClassification, AutoTokenizer

    model = AutoModelForSequenceClassification.from_pretrained(MODEL).eval().requires_grad_(False)
    ids = AutoTokenizer.from_pretrained(MODEL)(" ".join(REVIEW.forms), return_tensors="pt")["input_ids"]
    assert ids.shape == (1, 9)
    blank = ids.clone()
    blank[0, 1:-1] = model.config.pad_token_id
    embed = model.get_input_embeddings()
    return lambda embeddings: model(inputs_embeds=embeddings).logits[:, 0], embed(ids), embed(blank)


def by_token(attributions):
    return [float(attributions[0, pieces].detach().sum()) for pieces in PIECES]


def tiny_model(folder, architecture="bert", head="AutoModelForSequenceClassification", **settings):
    import torch
    import transformers

    torch.manual_seed(0)
    tokenizer = transformers.AutoTokenizer.from_pretrained(MODEL)
    config = transformers.AutoConfig.for_model(
        architecture,
        vocab_size=len(tokenizer),
        hidden_size=8,
        num_hidden_layers=1,
        num_attention_heads=1,
        max_position_embeddings=10,
        initializer_range=0.3,
        **{"pad_token_id": 0} | settings,
    )
    getattr(transformers, head).from_config(config).save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return str(folder)


def test_integrated_gradients_equal_captums_with_many_steps_whatever_shares_the_batch(direct):
    from captum.attr import IntegratedGradients

    logit, inputs, baseline = direct
    expected = by_token(IntegratedGradients(logit).attribute(inputs, baseline, n_steps=100))
    sentences = [sentence("Great"), sentence("A really lovely little place !"), REVIEW]
    _, positive, review = explain(sentences, MODEL).explained
    change = float(logit(inputs) - logit(baseline))
    assert (positive.label, review.label) == ("POSITIVE", "NEGATIVE")
    assert review.signed_scores == pytest.approx(expected, abs=0.03 * change)
    assert review.completeness_error == pytest.approx(abs(sum(review.signed_scores) / change - 1), abs=1e-4)
    assert review.completeness_error < 0.05
    total = sum(map(abs, review.signed_scores))
    assert review.scores == pytest.approx([abs(score) / total for score in review.signed_scores])


def test_gradient_x_input(direct):
    logit, inputs, _ = direct
    inputs = inputs.clone().requires_grad_()
    logit(inputs).backward()
    (review,) = explain([REVIEW], MODEL, method="gradient-x-input", normalization="max").explained
    assert review.signed_scores == pytest.approx(by_token(inputs * inputs.grad), abs=1e-4)
    assert max(review.scores) == 1


def test_occlusion_blanks_whole_tokens(direct):
    logit, inputs, baseline = direct
    expected = []
    for pieces in PIECES:
        occluded = inputs.clone()
        occluded[0, pieces] = baseline[0, pieces]
        expected.append(float(logit(inputs) - logit(occluded)))
    (review,) = explain([REVIEW], MODEL, method="occlusion").explained
    assert review.signed_scores == pytest.approx(expected, abs=1e-4)


def test_steps_rise_for_the_sentence_that_needs_them_or_it_is_flagged(monkeypatch):
    from explainee.saliency import attribution

    sentences = [REVIEW, sentence("Not bad", "hard")]
    easy, hard = explain(sentences, MODEL).explained
    assert hard.steps > easy.steps
    assert not hard.flagged
    monkeypatch.setattr(attribution, "MAX_STEPS", 16)
    assert explain(sentences, MODEL).notes == ["Flagged, with a completeness error of 5% or more: hard."]


def test_a_sharp_leap_is_integrated_and_a_jump_is_given_up():
    """Two pieces add tanh(500 (x − 0.3)) and x² to the output, so their integrals are 2 and 1."""
    from explainee.saliency.attribution import Path

    def integrated(jump):
        path = Path(tolerance=0.05)
        while path.wanted:
            leaps = {x: np.tanh(500 * (x - 0.3)) for x in path.wanted}
            path.add(
                [
                    (leap + x**2 + jump * (x > 0.7), np.array([500 * (1 - leap**2), 2 * x]))
                    for x, leap in leaps.items()
                ]
            )
        return path.attribution

    smooth, jumping = integrated(jump=0), integrated(jump=3)
    assert smooth.pieces == pytest.approx([2, 1], rel=0.05) and smooth.steps < 100
    assert jumping.completeness_error == pytest.approx(3 / 6, abs=0.05) and jumping.steps < 100


UNEVEN = [sentence(text, text) for text in ("Good", "A dull , dull film", "Rude and overpriced", "So so !")]


def direct_logits(folder, sentences):
    """The model run without our code, on one sentence at a time."""
    from transformers import AutoModelForSequenceClassification, AutoTokenizer

    model = AutoModelForSequenceClassification.from_pretrained(folder).eval()
    tokenizer = AutoTokenizer.from_pretrained(folder)
    ids = [tokenizer(" ".join(each.forms), return_tensors="pt")["input_ids"] for each in sentences]
    return np.array([model(input_ids=each).logits[0].tolist() for each in ids])


def record_passes(classifier):
    """Return a list that gets the attention mask of each pass through the model."""
    masks = []
    classifier.model.register_forward_pre_hook(
        lambda _, arguments, named: masks.append(named["attention_mask"]), with_kwargs=True
    )
    return masks


def assert_batching_changes_nothing(folder, *, is_padded=True):
    from explainee.saliency.attribution import Batch
    from explainee.saliency.classifier import Classifier

    classifier = Classifier(folder)
    masks = record_passes(classifier)
    batch = Batch(classifier, [classifier.encode(each.forms) for each in UNEVEN], label=1)
    assert (len(masks) == 1 and not masks[0].all()) if is_padded else all(mask.all() for mask in masks)
    assert batch.outputs(batch.whole) == pytest.approx(direct_logits(folder, UNEVEN)[:, 1], abs=1e-5)
    plain = Classifier(folder)
    plain.shortcuts = None
    for method in METHODS:
        for together in explain_with(classifier, UNEVEN, method):
            (alone,) = explain_with(plain, [together.sentence], method)
            assert (together.label, together.steps, together.flagged) == (alone.label, alone.steps, False)
            assert together.signed_scores == pytest.approx(alone.signed_scores, abs=1e-4)


@pytest.mark.parametrize(
    ("architecture", "settings", "is_padded"),
    [
        ("bert", {}, True),
        ("roberta", {}, True),
        ("albert", {"intermediate_size": 8, "embedding_size": 8, "inner_group_num": 2}, True),
        ("deberta-v2", {"relative_attention": True, "share_att_key": True, "pos_att_type": "p2c|c2p"}, True),
        ("gpt2", {}, True),
        ("gpt2", {"pad_token_id": None}, True),
        ("llama", {"pad_token_id": None, "intermediate_size": 8}, True),
        # The padding piece's embedding is zero, where the gradient of a normalization is steepest.
        ("llama", {"intermediate_size": 8}, True),
        ("bart", {"eos_token_id": 102, "decoder_layers": 1, "decoder_attention_heads": 1}, True),
        ("fnet", {"intermediate_size": 8}, False),
    ],
)
def test_sentences_of_different_lengths_share_a_pass(tmp_path, architecture, settings, is_padded):
    assert_batching_changes_nothing(tiny_model(tmp_path, architecture, **settings), is_padded=is_padded)


@pytest.mark.parametrize("architecture", ["gemma3", "qwen3_5"])
def test_a_nested_configuration_works_and_knows_its_length_limit(tmp_path, architecture):
    import torch
    import transformers

    torch.manual_seed(0)
    tokenizer = transformers.AutoTokenizer.from_pretrained(MODEL)
    small = {"hidden_size": 16, "intermediate_size": 16}
    heads = {"num_hidden_layers": 1, "num_attention_heads": 1}
    text = {"vocab_size": len(tokenizer), "max_position_embeddings": 10, "pad_token_id": None}
    text |= {"num_key_value_heads": 1, "layer_types": ["full_attention"], "initializer_range": 0.3}
    vision = heads if architecture == "gemma3" else {"depth": 1, "num_heads": 1, "out_hidden_size": 16}
    config = transformers.AutoConfig.for_model(
        architecture, text_config=small | heads | text, vision_config=small | vision
    )
    transformers.AutoModelForSequenceClassification.from_config(config).save_pretrained(tmp_path)
    tokenizer.save_pretrained(tmp_path)

    assert_batching_changes_nothing(str(tmp_path))
    with pytest.raises(InputError, match="longer than the 10 word pieces"):
        explain([sentence("a " * 8 + "a")], str(tmp_path))


def test_only_the_last_layer_is_cut_down_to_the_classified_position():
    from explainee.saliency.classifier import Classifier

    classifier = Classifier(MODEL)
    last = classifier.model.distilbert.transformer.layer[-1]
    # The first position attends to the keys and values of all others.
    expected = {last.attention.q_lin, last.attention.out_lin, last.ffn.lin1, last.ffn.lin2}
    assert classifier.shortcuts.first_only == expected


def test_passes_shrink_when_memory_runs_out(tmp_path):
    import torch

    from explainee.saliency.classifier import Classifier

    classifier = Classifier(tiny_model(tmp_path))
    expected = explain_with(classifier, UNEVEN)
    room = 20

    def allocate(_, arguments, named):
        if named["input_ids"].numel() > room:
            raise torch.OutOfMemoryError("CUDA out of memory.")

    classifier.model.register_forward_pre_hook(allocate, with_kwargs=True)
    for found, wanted in zip(explain_with(classifier, UNEVEN), expected, strict=True):
        assert found.signed_scores == pytest.approx(wanted.signed_scores, abs=1e-4)
    room = 7
    with pytest.raises(InputError, match="too small for this model and a text of 8 word pieces"):
        explain_with(classifier, UNEVEN)


@pytest.mark.parametrize("architecture", ["bert", "roberta", "gpt2"])
def test_other_architectures_from_a_folder_with_awkward_tokens(tmp_path, architecture):
    awkward = sentence("😀 \u200b שלום good")
    (result,) = explain([awkward], tiny_model(tmp_path, architecture), label="LABEL_1").explained
    assert (result.label, result.flagged) == ("LABEL_1", False)
    # The tokenizer drops the zero-width space. The tokens after it must keep their own pieces.
    assert [score != 0 for score in result.scores] == [True, False, True, True]


def test_text_too_long_is_reported_never_cut(tmp_path):
    model, sentences = (
        tiny_model(tmp_path),
        [sentence("a " * 7 + "a", "fits"), sentence("a " * 8 + "a", "long")],
    )
    with pytest.raises(InputError, match=r"longer than the 10 word pieces .*: long\."):
        explain(sentences, model)
    result = explain(sentences, model, skip_too_long=True)
    assert [explanation.sentence.id for explanation in result.explained] == ["fits"]
    assert result.notes == ["Left out, being longer than the model's 10 word pieces: long."]


def test_a_models_own_code_is_not_run(tmp_path):
    classes = {"AutoConfig": "own.Config", "AutoModelForSequenceClassification": "own.Model"}
    (tmp_path / "config.json").write_text(json.dumps({"model_type": "own", "auto_map": classes}))
    (tmp_path / "own.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    with pytest.raises(InputError, match="code of its own"):
        explain([REVIEW], str(tmp_path))
    assert not (tmp_path / "ran").exists()


def test_a_model_that_cannot_classify_is_refused(tmp_path):
    with pytest.raises(InputError, match="not a trained sequence classifier"):
        explain([REVIEW], tiny_model(tmp_path, head="AutoModel"))
    with pytest.raises(InputError, match="no such folder"):
        explain([REVIEW], str(tmp_path / "absent"))
    with pytest.raises(InputError, match=r"no class 'good'\. Its classes are NEGATIVE, POSITIVE"):
        explain([REVIEW], MODEL, label="good")


def test_the_commands_output_can_be_corrected(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "in.conllu").write_text(conllu("A wonderful place"))
    CliRunner().invoke(main, f"saliency in.conllu --model {MODEL} --out a.jsonl", catch_exceptions=False)
    CliRunner().invoke(main, "correct a.jsonl --out b.jsonl", catch_exceptions=False)
    line = json.loads((tmp_path / "b.jsonl").read_text())
    assert (line["id"], line["tokens"], line["label"]) == ("s1", ["A", "wonderful", "place"], "POSITIVE")
    assert line["completeness_error"] < 0.05
    assert max(line["scores"]) == line["scores"][1]
    assert len(line["corrected"]) == 3


@pytest.mark.parametrize("labels", [["toxic"], ["toxic", "rude"]], ids=["one logit", "multi-label"])
def test_a_label_that_the_model_rejects_is_not_named_as_its_prediction(tmp_path, labels):
    import transformers

    kind = "multi_label_classification" if labels[1:] else None
    folder = tiny_model(tmp_path, id2label=dict(enumerate(labels)), problem_type=kind)
    model = transformers.AutoModelForSequenceClassification.from_pretrained(folder)
    model.classifier.bias.data = model.classifier.bias.data.new_tensor([-20, -40][: len(labels)])
    model.save_pretrained(folder)

    predicted, asked = (explain([REVIEW], folder, label=label).explained[0] for label in (None, "toxic"))

    assert (predicted.label, asked.label) == ("not toxic", "toxic")
    assert predicted.signed_scores == pytest.approx([-score for score in asked.signed_scores], abs=1e-5)


def test_a_tokenizer_of_only_a_sentencepiece_file_is_read(tmp_path):
    import transformers
    from huggingface_hub import hf_hub_download

    config = transformers.T5Config(
        d_model=8, d_ff=8, d_kv=8, num_layers=1, num_heads=1, decoder_start_token_id=0
    )
    transformers.T5ForSequenceClassification(config).save_pretrained(tmp_path)
    shutil.copy(hf_hub_download("google-t5/t5-small", "spiece.model"), tmp_path)

    (result,) = explain([REVIEW], str(tmp_path), method="occlusion").explained

    assert all(result.signed_scores)


def test_a_decoder_without_a_pad_token_classifies_its_last_piece(tmp_path):
    import torch
    import transformers
    from tokenizers import Tokenizer, models, pre_tokenizers, processors

    from explainee.saliency.classifier import Classifier

    words = Tokenizer(models.WordLevel({"</s>": 0, "fine": 1, "film": 2}, unk_token="film"))
    words.pre_tokenizer = pre_tokenizers.Whitespace()
    words.post_processor = processors.TemplateProcessing("$A </s>", special_tokens=[("</s>", 0)])
    transformers.PreTrainedTokenizerFast(tokenizer_object=words, eos_token="</s>").save_pretrained(tmp_path)
    config = transformers.GPT2Config(
        vocab_size=3, n_embd=8, n_layer=1, n_head=1, bos_token_id=0, eos_token_id=0
    )
    model = transformers.GPT2ForSequenceClassification(config).eval()
    model.save_pretrained(tmp_path)

    ours = Classifier(str(tmp_path))
    ids = torch.tensor([ours.encode(["fine", "film"]).ids])

    assert ids.tolist() == [[1, 2, 0]]
    assert ours.logits(ours.embedding(ids), ids.tolist())[0].tolist() == pytest.approx(
        model(ids).logits[0].tolist()
    )
