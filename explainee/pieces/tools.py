"""The results of SHAP, LIME, Captum and Inseq, known by their attributes so that none is imported."""

import re
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from explainee.arguments import checks_options
from explainee.errors import InputError
from explainee.pieces.joining import Words, join
from explainee.pieces.schemes import Scheme

Label = str | int | None

# A last axis this long is an embedding, whose attributions add up. A shorter one holds classes.
LEAST_EMBEDDING_SIZE = 32


class Found(NamedTuple):
    tokens: Sequence[Any]
    scores: Any
    scheme: Scheme | None = None
    """How the tool spells its tokens, if that is known."""


@checks_options
def words(tokens: Any, scores: Any = None, *, label: Label = None, text: str | None = None) -> Words:
    """Merge word pieces into words, drop special tokens, and add up each word's scores with their signs.

    Args:
        tokens: Pieces of any tokenizer. Or, without `scores`, the result of SHAP, LIME, Captum or Inseq for
            one text, or pairs of a token and its score.
        scores: One for each piece, as a list, array or tensor. An axis of embeddings is summed.
        label: Which class or generated token to take, by name or index. By default the predicted class,
            or all generated tokens together. Scores of one column have no class to choose, and refuse it.
        text: The original text, whose capitals, accents, spaces and line breaks some tokenizers lose.

    Returns:
        The words as `tokens`, with their `scores`. `heatmap`, `bars` and `correct` take this result.

    Example:
        >>> found = explainee.words(["[CLS]", "un", "##watch", "##able", "[SEP]"], [0, -0.5, 0.25, -0.5, 0])
        >>> found.tokens, found.scores
        (['unwatchable'], [-0.75])
    """
    if isinstance(tokens, Words) and scores is None:
        _refuse_label(label)
        return tokens if text is None else tokens.spelt_as_in(text)
    found = _from_result(tokens, label) if scores is None else _from_lists(tokens, scores, label)
    pieces = _pieces(found.tokens)
    return join(pieces, _one_for_each(len(pieces), found.scores), found.scheme, text)


def _from_result(result: Any, label: Label) -> Found:
    if hasattr(result, "base_values"):
        return _shap(result, label)
    if hasattr(result, "local_exp"):
        return _lime(result, label)
    if hasattr(result, "word_attributions"):
        return _from_lists(result.raw_input_ids, result.word_attributions, label)
    if hasattr(result, "seq_attr"):
        return _captum_generation(result, label)
    if hasattr(result, "sequence_attributions"):
        return _inseq(_only(result.sequence_attributions, "result.sequence_attributions[0]"), label)
    if hasattr(result, "source_attributions"):
        return _inseq(result, label)
    is_list = isinstance(result, list | tuple) and len(result) > 0
    if is_list and all(isinstance(pair, list | tuple) and len(pair) == 2 for pair in result):
        return _from_lists([token for token, _ in result], [score for _, score in result], label)
    raise InputError("Give tokens and their scores, or the result of SHAP, LIME, Captum or Inseq for a text.")


def _from_lists(tokens: Any, scores: Any, label: Label) -> Found:
    pieces, values = _pieces(tokens), as_numbers(scores)
    if values.ndim > 1 and values.shape[:2] == (1, len(pieces)):
        values = values[0]
    columns = values.shape[1] if values.ndim == 2 and len(values) == len(pieces) else 1
    if 1 < columns < LEAST_EMBEDDING_SIZE:
        if label is None:
            raise InputError(f"Each token has {columns} scores. Choose the class with `label`.")
        return Found(pieces, values[:, _index(label, [], columns)])
    if label is not None and columns > 1:
        raise InputError(
            f"The {columns} scores of each token are taken for an embedding's, so `label` cannot choose "
            "among them. If they are of classes, give only the column of one class."
        )
    _refuse_label(label)
    return Found(pieces, values.sum(axis=1) if values.ndim == 2 else values)


def _refuse_label(label: Label) -> None:
    if label is not None:
        raise InputError(
            f"There is only one score for each token, so the label {label!r} cannot be chosen. Leave out "
            "`label`, or give a result that has a column for each class."
        )


def _shap(result: Any, label: Label) -> Found:
    data, values, base = result.data, result.values, result.base_values
    if data is not None and len(data) and not isinstance(data[0], str) and np.ndim(data[0]):
        data, values, base = _only(data, "shap_values[0]"), values[0], base[0]
    if data is None or not all(isinstance(piece, str) for piece in data):
        raise InputError("These SHAP values are not of a text. Use SHAP's text masker.")
    values = as_numbers(values)
    if values.ndim == 1 or values.shape[1] == 1:
        _refuse_label(label)
        return Found(data, values.ravel(), "fragments")
    if label is None:
        label = int(np.argmax(as_numbers(base) + values.sum(axis=0)))
    names = [] if result.output_names is None else np.ravel(result.output_names).tolist()
    return Found(data, values[:, _index(label, names, values.shape[1])], "fragments")


def _lime(result: Any, label: Label) -> Found:
    text = getattr(result.domain_mapper, "indexed_string", None)
    if text is None:
        raise InputError("This LIME explanation is not of a text. Use LimeTextExplainer.")
    weights = np.zeros(len(text.as_list))
    for feature, weight in lime_weights(result, label):
        # As in LIME's own pictures, every occurrence of a word gets its weight.
        weights[text.positions[feature]] = weight
    parts = [
        (part, weight if number == 0 else 0.0)
        for stretch, weight in zip(text.as_list, weights, strict=True)
        for number, part in enumerate(re.findall(r"\s+|\S+", stretch))
    ]
    return Found([part for part, _ in parts], [weight for _, weight in parts], "parts")


def lime_weights(result: Any, label: Label) -> list[tuple[int, float]]:
    """Return each feature's weight for the class. By default LIME explains class 1, whatever is predicted."""
    probabilities = as_numbers(result.predict_proba)
    count = len(probabilities)
    if count == 1:
        _refuse_label(label)
    index = int(probabilities.argmax()) if label is None else _index(label, result.class_names, count)
    if index in result.local_exp:
        return result.local_exp[index]
    if count == 2 and np.isclose(probabilities.sum(), 1, atol=1e-3):
        # LIME's fit is linear, so the weights for 1 − p are exactly the negatives of those for p.
        return [(feature, -weight) for feature, weight in result.local_exp[1 - index]]
    which = "the predicted class" if label is None else "the class"
    explained = " or ".join(f"label={int(each)}" for each in result.local_exp)
    raise InputError(
        f"LIME did not explain {which} {str(result.class_names[index])!r}. Run LIME with labels=[{index}], "
        f"or choose a class that it explained with {explained}."
    )


def _captum_generation(result: Any, label: Label) -> Found:
    if label is None:
        scores = result.seq_attr
    elif result.token_attr is None:
        raise InputError("This method of Captum explains only the whole output. Leave out `label`.")
    else:
        scores = result.token_attr[_index(label, result.output_tokens, len(result.token_attr))]
    # A template's values are words or phrases. Any other input is a tokenizer's pieces.
    if hasattr(getattr(result, "inp", None), "format_fn"):
        return Found(result.input_tokens, scores)
    return _of_tokenizer(result.input_tokens, scores)


def _of_tokenizer(pieces: Sequence[str], scores: Any) -> Found:
    """Put a special token first, which shows that even pieces without any mark are no whole words."""
    return Found(["<s>", *pieces], [0.0, *as_numbers(scores)])


def _inseq(result: Any, label: Label) -> Found:
    # A model without an encoder has its prompt at the start of the target.
    name = "target_attributions" if result.source_attributions is None else "source_attributions"
    if getattr(result, name).ndim > 2:
        # Only Inseq knows how each of its methods' further axes are to be summed up.
        result = result.aggregate()
    matrix = np.nan_to_num(as_numbers(getattr(result, name)))
    generated = [each.token for each in result.target[result.attr_pos_start : result.attr_pos_end]]
    read = result.target[: result.attr_pos_start] if name == "target_attributions" else result.source
    scores = matrix.sum(axis=1) if label is None else matrix[:, _index(label, generated, matrix.shape[1])]
    return _of_tokenizer([each.token for each in read], scores[: len(read)])


def _only(texts: Sequence[Any], example: str) -> Any:
    if len(texts) != 1:
        raise InputError(f"This result explains {len(texts)} texts. Give one of them, as in {example}.")
    return texts[0]


def _index(label: str | int, names: Sequence[Any], count: int) -> int:
    if isinstance(label, int | np.integer) and -count <= label < count:
        return int(label) % count
    if label in (written := list(map(str, names))):
        return written.index(label)
    plain = [str(name).lstrip("Ġ▁ ").casefold() for name in names]
    if (wanted := str(label).lstrip("Ġ▁ ").casefold()) in plain:
        return plain.index(wanted)
    named = f", or one of {', '.join(map(str, names[:10]))}" if len(names) else ""
    raise InputError(f"There is no label {label!r}. Give an index from 0 to {count - 1}{named}.")


def _pieces(tokens: Any) -> list[str]:
    pieces = [] if isinstance(tokens, str | dict | set) or not np.iterable(tokens) else list(tokens)
    if not pieces or not all(isinstance(piece, str) for piece in pieces):
        raise InputError(
            "Give the tokens as a list of one or more strings. For ids, use the tokenizer's "
            "convert_ids_to_tokens."
        )
    return list(map(str, pieces))


def _one_for_each(count: int, scores: Any) -> list[float]:
    values = as_numbers(scores)
    if values.shape != (count,):
        raise InputError(f"There are {count} tokens, but the scores have the shape {values.shape}.")
    if not np.isfinite(values).all():
        raise InputError("Every score must be a finite number.")
    return values.tolist()


def as_numbers(scores: Any) -> np.ndarray:
    """A tensor's own list works on any device, and with or without gradients."""
    try:
        if isinstance(scores, dict | set | str):
            raise TypeError
        return np.array(scores.tolist() if hasattr(scores, "tolist") else list(scores), dtype=float)
    except (TypeError, ValueError) as error:
        raise InputError("Give the scores as a list, array or tensor of numbers.") from error
