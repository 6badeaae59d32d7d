"""A classifier's saliency for each of our tokens."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any, Literal

from explainee.errors import InputError
from explainee.progress import Progress, silent
from explainee.saliency.scores import Normalization, normalize
from explainee.text import Sentence

if TYPE_CHECKING:
    from explainee.saliency.classifier import Classifier

Method = Literal["integrated-gradients", "gradient-x-input", "occlusion"]
METHODS: tuple[Method, ...] = ("integrated-gradients", "gradient-x-input", "occlusion")

COMPLETENESS_TOLERANCE = 0.05
IDS_NAMED = 5


@dataclass(frozen=True)
class Explanation:
    sentence: Sentence
    label: str
    scores: list[float]
    signed_scores: list[float]
    completeness_error: float | None
    """How far the signed scores miss the change in output, as a share of it. Integrated gradients only."""
    steps: int | None

    @property
    def flagged(self) -> bool:
        return (self.completeness_error or 0) >= COMPLETENESS_TOLERANCE

    @property
    def details(self) -> dict[str, Any]:
        return {
            name: getattr(self, name) for name in ("signed_scores", "label", "completeness_error", "steps")
        }


@dataclass(frozen=True)
class Explanations:
    model: str
    method: Method
    normalization: Normalization
    explained: list[Explanation]
    too_long: list[str]
    """The ids of the sentences that were left out."""
    max_pieces: int

    @property
    def notes(self) -> list[str]:
        flagged = [explanation.sentence.id for explanation in self.explained if explanation.flagged]
        findings = {
            f"Left out, being longer than the model's {self.max_pieces} word pieces": self.too_long,
            f"Flagged, with a completeness error of {COMPLETENESS_TOLERANCE:.0%} or more": flagged,
        }
        return [f"{finding}: {_some(ids)}." for finding, ids in findings.items() if ids]

    @property
    def parameters(self) -> dict[str, str]:
        return {"model": self.model, "method": self.method, "normalization": self.normalization}


def explain(
    sentences: Sequence[Sentence],
    model: str,
    *,
    method: Method = "integrated-gradients",
    normalization: Normalization = "sum",
    label: str | None = None,
    skip_too_long: bool = False,
    progress: Progress = silent,
) -> Explanations:
    """Explain a Hugging Face classifier, by name or folder: its predicted class, or the class `label`."""
    if method not in METHODS:
        raise InputError(f"The method must be one of {', '.join(METHODS)}, not {method!r}.")
    progress(0, "Loading the model")
    from explainee.saliency.classifier import Classifier

    classifier = Classifier(model)
    if label is not None and label not in classifier.labels:
        raise InputError(f"{model} has no class {label!r}. Its classes are {_some(classifier.labels)}.")
    fitting, too_long = [], []
    for sentence in sentences:
        if classifier.count_pieces(sentence.forms) <= classifier.max_pieces:
            fitting.append(sentence)
        else:
            too_long.append(sentence.id)
    if too_long and not (skip_too_long and fitting):
        raise InputError(
            f"These sentences are longer than the {classifier.max_pieces} word pieces that {model} reads: "
            f"{_some(too_long)}. Shorten them, or have them skipped."
        )
    explained = explain_with(classifier, fitting, method, normalization, label, progress)
    return Explanations(model, method, normalization, explained, too_long, classifier.max_pieces)


def explain_with(
    classifier: "Classifier",
    sentences: Sequence[Sentence],
    method: Method = "integrated-gradients",
    normalization: Normalization = "sum",
    label: str | None = None,
    progress: Progress = silent,
) -> list[Explanation]:
    from explainee.saliency import attribution
    from explainee.saliency.classifier import SPECIAL

    attribute = {
        "integrated-gradients": partial(attribution.integrated_gradients, tolerance=COMPLETENESS_TOLERANCE),
        "gradient-x-input": partial(attribution.gradient_x_input),
        "occlusion": partial(attribution.occlusion),
    }[method]
    encodings = [classifier.encode(sentence.forms) for sentence in sentences]
    for sentence, encoding in zip(sentences, encodings, strict=True):
        if not encoding.ids:
            raise InputError(f"The model's tokenizer finds nothing to read in sentence {sentence.id}.")
    target = None if label is None else classifier.labels.index(label)
    explained: dict[int, Explanation] = {}
    for indices in _batches([len(encoding.ids) for encoding in encodings], classifier.pieces_a_pass // 2):
        progress(len(explained) / len(sentences), f"Explained {len(explained)} of {len(sentences)}")
        batch = attribution.Batch(classifier, [encodings[index] for index in indices], target)
        for index, chosen, result in zip(indices, batch.labels, attribute(batch), strict=True):
            sentence = sentences[index]
            # Pieces are summed with their signs, so that those of one word can cancel.
            signed = [0.0] * len(sentence.tokens)
            for owner, score in zip(encodings[index].owners, result.pieces, strict=True):
                if owner != SPECIAL:
                    signed[owner] += score
            if not all(map(math.isfinite, signed)):
                raise InputError(f"The model gives no finite output for sentence {sentence.id}.")
            explained[index] = Explanation(
                sentence,
                label=chosen,
                scores=normalize(signed, normalization),
                signed_scores=signed,
                completeness_error=result.completeness_error,
                steps=result.steps,
            )
    return [explained[index] for index in range(len(sentences))]


def _batches(lengths: Sequence[int], most_pieces: int) -> Iterator[list[int]]:
    """Yield the indices of similarly long sentences: enough to fill passes, few enough to report progress."""
    batch: list[int] = []
    for index in sorted(range(len(lengths)), key=lengths.__getitem__):
        if batch and (len(batch) + 1) * lengths[index] > most_pieces:
            yield batch
            batch = []
        batch.append(index)
    if batch:
        yield batch


def _some(names: Sequence[str]) -> str:
    more = len(names) - IDS_NAMED
    return ", ".join(names[:IDS_NAMED]) + (f" and {more} more" if more > 0 else "")
