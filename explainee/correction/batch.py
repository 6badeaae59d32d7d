"""Correcting sentences whose covariates are known, and saying where the model had to guess."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any

import numpy as np

from explainee.correction.descent import MOVING, descend
from explainee.correction.model import PerceptionModel, Reference
from explainee.errors import InputError
from explainee.progress import Progress, silent
from explainee.text.covariates import CATEGORICAL_COVARIATES, sentence_edge

BATCH_TOKENS = 5000
# A value this little outside the training range, as a share of it, is not worth a note.
RANGE_TOLERANCE = 0.02
# Another tool's frequencies and sentiment values are on scales of their own.
RECIPE_DEPENDENT = ("relative_word_frequency", "lemma_polarity")
# On the latent scale, about half a rating point.
LEAST_SALIENCY_EFFECT = 1.0

WordCovariates = Sequence[Mapping[str, Any]]


@dataclass(frozen=True)
class Correction:
    corrected: list[float]
    bias_before: list[float]
    """On the latent scale; positive where a token looks more important than its score says."""
    bias_after: list[float]
    notes: list[str]
    _: KW_ONLY
    caution: str = ""
    """Why it was held back, if the model has no evidence for such a text."""

    @property
    def removed_share(self) -> float:
        return removed_share([self])


def removed_share(corrections: Sequence[Correction]) -> float:
    """The share of the summed absolute predicted bias that is gone."""
    before = sum(abs(bias) for correction in corrections for bias in correction.bias_before)
    after = sum(abs(bias) for correction in corrections for bias in correction.bias_after)
    return 1 - after / before if before else 1.0


def correct_many(
    model: PerceptionModel,
    covariates: Sequence[WordCovariates],
    scores: Sequence[Sequence[float]],
    *,
    display_indices: Sequence[int] | None = None,
    reference: Reference = "average",
    progress: Progress = silent,
) -> list[Correction]:
    """Correct each sentence, given its `word_covariates` and its scores in [0, 1].

    `display_indices` says how many sentences the reader has seen before each. Without it, the
    correction is for the average over a study.
    """
    if [len(words) for words in covariates] != [len(values) for values in scores] or not all(covariates):
        raise InputError("Every sentence needs one or more tokens, and a score for each.")
    corrections: dict[int, Correction] = {}
    for batch in _batches([len(values) for values in scores]):
        progress(len(corrections) / len(scores), "Correcting")
        lengths = np.array([len(scores[index]) for index in batch])
        flat = np.concatenate([scores[index] for index in batch], dtype=float)
        if not np.all((flat >= 0) & (flat <= 1)):
            raise InputError("Scores must lie between 0 and 1.")
        fixed = covariate_columns(model, [word for index in batch for word in covariates[index]])
        if display_indices is not None:
            fixed["display_index"] = np.repeat([display_indices[index] for index in batch], lengths)
        results = descend(model, fixed, flat, lengths, reference).tolist()
        notes = _notes(model, fixed | {"saliency": flat}, lengths)
        for index, end, length, own_notes in zip(batch, lengths.cumsum(), lengths, notes, strict=True):
            corrected, before, after = (row[end - length : end] for row in results)
            corrections[index] = Correction(corrected, before, after, own_notes)
    return [corrections[index] for index in range(len(scores))]


def _batches(lengths: list[int]) -> Iterator[list[int]]:
    """Sentences of like length, the longest first, few enough for their tables to stay small."""
    batch, tokens = [], 0
    for index in sorted(range(len(lengths)), key=lambda index: -lengths[index]):
        batch.append(index)
        tokens += lengths[index]
        if tokens >= BATCH_TOKENS:
            yield batch
            batch, tokens = [], 0
    if batch:
        yield batch


def covariate_columns(model: PerceptionModel, words: WordCovariates) -> dict[str, np.ndarray]:
    unusable = RECIPE_DEPENDENT if model.recipe is None else ()
    if "sentence_edge" in model.covariates:
        words = [{**word, "sentence_edge": _edge_of(word)} for word in words]
    return {
        name: np.array(
            [None if name in unusable else word.get(name) for word in words],
            dtype=object if name in CATEGORICAL_COVARIATES else float,
        )
        for name in model.covariates
        if name not in MOVING
    }


def _edge_of(word: Mapping[str, Any]) -> str:
    position = word["word_position"]
    return sentence_edge(lacks_left=position == 1, lacks_right=position == word["sentence_length"])


def _notes(model: PerceptionModel, columns: dict[str, np.ndarray], lengths: np.ndarray) -> list[list[str]]:
    general = list(model_notes(model))
    notes = [general.copy() for _ in lengths]
    sentence_of = np.repeat(np.arange(len(lengths)), lengths)
    for note, concerned in _token_notes(model, columns):
        for sentence in np.unique(sentence_of[concerned]):
            notes[sentence].append(note)
    return notes


def model_notes(model: PerceptionModel) -> Iterable[str]:
    if model.simulated:
        yield "The model was fitted on simulated ratings. It says nothing about real readers."
    if model.display != "saliency":
        yield f"The model describes readers of the display {model.display!r}, not of a plain heatmap."
    if model.recipe is None and set(RECIPE_DEPENDENT) & set(model.covariates):
        yield (
            "The model's ratings name no covariate recipe, so their word frequencies and sentiment values "
            "cannot be reproduced. Both get the average effect."
        )
    if model.references.average[-1] - model.references.average[0] < LEAST_SALIENCY_EFFECT:
        yield "In this model a stronger colour hardly raises ratings, so the correction is unreliable."


def _token_notes(model: PerceptionModel, columns: dict[str, np.ndarray]) -> Iterable[tuple[str, np.ndarray]]:
    axes = {axis.covariate: axis for term in model.terms for axis in term.axes}
    for name, values in columns.items():
        if (axis := axes.get(name)) is None:
            continue
        if axis.levels:
            for label in sorted(set(values) - {None, *axis.levels}):
                yield (
                    f"The model has not seen the {name} {label!r}. It gets the average effect.",
                    values == label,
                )
        else:
            low, high = axis.points[0], axis.points[-1]
            slack = RANGE_TOLERANCE * (high - low)
            yield (
                f"The model has seen {name} from {low:.3g} to {high:.3g} only. "
                "Other values count as the nearest.",
                (values < low - slack) | (values > high + slack),
            )
