"""The results of SHAP, LIME, Captum and Inseq, known by their attributes so that none is imported."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np

from explainee.arguments import checks_options
from explainee.errors import InputError
from explainee.pieces.joining import Words, join

Label = str | int | None
Found = tuple[Sequence[Any], Any]

# A last axis this long is an embedding, whose attributions add up. A shorter one holds classes.
LEAST_EMBEDDING_SIZE = 32


@checks_options
def words(tokens: Any, scores: Any = None, *, label: Label = None, text: str | None = None) -> Words:
    """Merge word pieces into words, drop special tokens, and add up each word's scores with their signs.

    Args:
        tokens: Pieces of any tokenizer. Or, without `scores`, the result of SHAP, LIME, Captum or Inseq for
            one text, or pairs of a token and its score.
        scores: One for each piece, as a list, array or tensor. An axis of embeddings is summed.
        label: Which class or generated token to take, by name or index. By default the predicted class,
            or all generated tokens together.
        text: The original text, whose capitals, spaces and line breaks some tokenizers lose.
    """
    if isinstance(tokens, Words) and scores is None:
        found = tokens
    else:
        if scores is None:
            tokens, scores, label = *_from_result(tokens, label), None
        pieces = _pieces(tokens)
        found = join(pieces, _one_for_each(len(pieces), scores, label))
    return found if text is None else found.spelt_as_in(text)


def _from_result(result: Any, label: Label) -> Found:
    if hasattr(result, "base_values"):
        return _shap(result, label)
    if hasattr(result, "local_exp"):
        return _lime(result, label)
    if hasattr(result, "word_attributions"):
        return result.raw_input_ids, result.word_attributions
    if hasattr(result, "seq_attr"):
        return _captum_generation(result, label)
    if hasattr(result, "sequence_attributions"):
        return _inseq(_only(result.sequence_attributions, "result.sequence_attributions[0]"), label)
    if hasattr(result, "source_attributions"):
        return _inseq(result, label)
    is_list = isinstance(result, list | tuple) and len(result) > 0
    if is_list and all(isinstance(pair, list | tuple) and len(pair) == 2 for pair in result):
        return [token for token, _ in result], [score for _, score in result]
    raise InputError("Give tokens and their scores, or the result of SHAP, LIME, Captum or Inseq for a text.")


def _shap(result: Any, label: Label) -> Found:
    data, values, base = result.data, result.values, result.base_values
    if data is not None and len(data) and not isinstance(data[0], str) and np.ndim(data[0]):
        data, values, base = _only(data, "shap_values[0]"), values[0], base[0]
    if data is None or not all(isinstance(piece, str) for piece in data):
        raise InputError("These SHAP values are not of a text. Use SHAP's text masker.")
    values = _numbers(values)
    if values.ndim == 1:
        return data, values
    if label is None:
        label = int(np.argmax(_numbers(base) + values.sum(axis=0)))
    names = [] if result.output_names is None else np.ravel(result.output_names).tolist()
    return data, values[:, _index(label, names, values.shape[1])]


def _lime(result: Any, label: Label) -> Found:
    text = getattr(result.domain_mapper, "indexed_string", None)
    if text is None:
        raise InputError("This LIME explanation is not of a text. Use LimeTextExplainer.")
    if label is None:
        label = int(max(result.local_exp, key=lambda explained: result.predict_proba[explained]))
    index = _index(label, result.class_names, len(result.predict_proba))
    if index not in result.local_exp:
        raise InputError(f"LIME did not explain the class {label!r}. Name it in `labels` when you run LIME.")
    weights = np.zeros(len(text.as_list))
    for feature, weight in result.local_exp[index]:
        # As in LIME's own pictures, every occurrence of a word gets its weight.
        weights[text.positions[feature]] = weight
    parts = [
        (part, weight if number == 0 else 0.0)
        for stretch, weight in zip(text.as_list, weights, strict=True)
        for number, part in enumerate(re.findall(r"\s+|\S+", stretch))
    ]
    # The empty piece marks these as fragments, which hold their own spaces.
    return ["", *(part for part, _ in parts)], [0.0, *(weight for _, weight in parts)]


def _captum_generation(result: Any, label: Label) -> Found:
    if label is None:
        return result.input_tokens, result.seq_attr
    if result.token_attr is None:
        raise InputError("This method of Captum explains only the whole output. Leave out `label`.")
    return result.input_tokens, result.token_attr[_index(label, result.output_tokens, len(result.token_attr))]


def _inseq(result: Any, label: Label) -> Found:
    # A model without an encoder has its prompt at the start of the target.
    name = "target_attributions" if result.source_attributions is None else "source_attributions"
    if getattr(result, name).ndim > 2:
        # Only Inseq knows how each of its methods' further axes are to be summed up.
        result = result.aggregate()
    matrix = np.nan_to_num(_numbers(getattr(result, name)))
    generated = [each.token for each in result.target[result.attr_pos_start : result.attr_pos_end]]
    read = result.target[: result.attr_pos_start] if name == "target_attributions" else result.source
    scores = matrix.sum(axis=1) if label is None else matrix[:, _index(label, generated, matrix.shape[1])]
    return [each.token for each in read], scores[: len(read)]


def _only(texts: Sequence[Any], example: str) -> Any:
    if len(texts) != 1:
        raise InputError(f"This result explains {len(texts)} texts. Give one of them, as in {example}.")
    return texts[0]


def _index(label: str | int, names: Sequence[Any], count: int) -> int:
    if isinstance(label, int | np.integer) and -count <= label < count:
        return int(label) % count
    plain = [str(name).lstrip("Ġ▁ ").casefold() for name in names]
    if (wanted := str(label).lstrip("Ġ▁ ").casefold()) in plain:
        return plain.index(wanted)
    named = f", or one of {', '.join(map(str, names[:10]))}" if names else ""
    raise InputError(f"There is no label {label!r}. Give an index from 0 to {count - 1}{named}.")


def _pieces(tokens: Any) -> list[str]:
    pieces = [] if isinstance(tokens, str | dict | set) or not np.iterable(tokens) else list(tokens)
    if not pieces or not all(isinstance(piece, str) for piece in pieces):
        raise InputError(
            "Give the tokens as a list of one or more strings. For ids, use the tokenizer's "
            "convert_ids_to_tokens."
        )
    return list(map(str, pieces))


def _one_for_each(count: int, scores: Any, label: Label) -> list[float]:
    values = _numbers(scores)
    if values.ndim > 1 and values.shape[:2] == (1, count):
        values = values[0]
    if not values.ndim or len(values) != count or values.ndim > 2:
        raise InputError(f"There are {count} tokens, but the scores have the shape {values.shape}.")
    if values.ndim == 2 and label is not None:
        values = values[:, _index(label, [], values.shape[1])]
    elif values.ndim == 2:
        if 1 < values.shape[1] < LEAST_EMBEDDING_SIZE:
            raise InputError(f"Each token has {values.shape[1]} scores. Choose the class with `label`.")
        values = values.sum(axis=1)
    if not np.isfinite(values).all():
        raise InputError("Every score must be a finite number.")
    return values.tolist()


def _numbers(scores: Any) -> np.ndarray:
    """A tensor's own list works on any device, and with or without gradients."""
    try:
        if isinstance(scores, dict | set | str):
            raise TypeError
        return np.array(scores.tolist() if hasattr(scores, "tolist") else list(scores), dtype=float)
    except (TypeError, ValueError) as error:
        raise InputError("Give the scores as a list, array or tensor of numbers.") from error
