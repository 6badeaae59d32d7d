"""Correcting with care: gently where a model has no evidence, and by default only where it helps."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from explainee.correction.batch import (
    Correction,
    WordCovariates,
    correct_many,
    covariate_columns,
    model_notes,
)
from explainee.correction.model import PerceptionModel, Reference
from explainee.correction.readers import Population
from explainee.correction.tracking import helpful_colours
from explainee.progress import Progress, silent
from explainee.wording import listed

# Both of the paper's languages show this bias, and a longer word has more coloured area in any.
IN_ANY_LANGUAGE = ("word_length",)
OF_THE_WORD_ITSELF = (*IN_ANY_LANGUAGE, "relative_word_frequency", "capitalization")
NAMES = {"word_length": "word length", "relative_word_frequency": "word frequency"}
# So only tokens with nearly equal scores can change places, and a white one stays white.
LARGEST_SHARE, LARGEST_SHIFT = 0.1, 0.05
KEPT = "No correction is expected to help real readers with this text, so its colours are kept."


@dataclass(frozen=True)
class Setting:
    """How one text differs from those that the model's readers saw."""

    is_long: bool = False
    is_foreign: bool = False
    has_other_colours: bool = False

    @property
    def unknowns(self) -> list[str]:
        differences = {
            "a text this long": self.is_long,
            "this language": self.is_foreign,
            "these colours": self.has_other_colours,
        }
        return [name for name, differs in differences.items() if differs]

    @property
    def carried_over(self) -> tuple[str, ...]:
        return IN_ANY_LANGUAGE if self.is_foreign else OF_THE_WORD_ITSELF

    def caution(self, covariates: Sequence[str]) -> str:
        names = [NAMES.get(name, name) for name in self.carried_over if name in covariates]
        done = f"only {listed(names)} {'is' if len(names) == 1 else 'are'}" if names else "nothing is"
        gently = ", and gently" if names else ""
        return f"No readers were tested on {listed(self.unknowns, 'or')}, so {done} corrected{gently}."


def is_too_long(model: PerceptionModel, tokens: int) -> bool:
    lengths = (
        axis.points[-1] for term in model.terms for axis in term.axes if axis.covariate == "sentence_length"
    )
    return tokens > (model.longest_sentence or max(lengths, default=tokens))


def correct_with_care(
    model: PerceptionModel,
    covariates: Sequence[WordCovariates],
    scores: Sequence[Sequence[float]],
    settings: Sequence[Setting],
    *,
    display_indices: Sequence[int] | None = None,
    reference: Reference = "average",
    readers: Population | None = None,
    progress: Progress = silent,
) -> list[Correction]:
    """`correct_many` for the sentences that the model has evidence for, and a gentle shift for the others.

    With `readers`, a word is corrected only where that is expected to help them.
    """
    usual = [index for index, setting in enumerate(settings) if not setting.unknowns]
    in_full = iter(
        correct_many(
            model,
            [covariates[index] for index in usual],
            [scores[index] for index in usual],
            display_indices=display_indices and [display_indices[index] for index in usual],
            reference=reference,
            progress=progress,
        )
    )
    corrections = [
        _gently(model, words, np.array(own, dtype=float), setting) if setting.unknowns else next(in_full)
        for words, own, setting in zip(covariates, scores, settings, strict=True)
    ]
    if readers is None:
        return corrections
    return [
        _where_it_helps(
            model, readers, carried_rows(readers, words, own, setting), np.array(own, dtype=float), correction
        )
        for words, own, setting, correction in zip(covariates, scores, settings, corrections, strict=True)
    ]


def carried_rows(
    population: Population, words: WordCovariates, scores: Sequence[float], setting: Setting
) -> np.ndarray:
    """`Population.rows`, without what does not carry over to this setting."""
    if setting.unknowns:
        words = [{name: word.get(name) for name in setting.carried_over} for word in words]
    return population.rows(words, scores)


def _where_it_helps(
    model: PerceptionModel, readers: Population, rows: np.ndarray, scores: np.ndarray, whole: Correction
) -> Correction:
    """For the default models, in which a word's bias does not depend on the other words' colours."""
    colours = helpful_colours(readers.anyone, readers.noise, rows, scores, np.array(whole.corrected))
    if np.array_equal(colours, scores):
        return replace(
            whole, corrected=scores.tolist(), bias_after=whole.bias_before, notes=[KEPT, *whole.notes]
        )
    after = whole.bias_before + model.predict({"saliency": colours}) - model.predict({"saliency": scores})
    return replace(whole, corrected=colours.tolist(), bias_after=after.tolist())


def _gently(
    model: PerceptionModel, words: WordCovariates, scores: np.ndarray, setting: Setting
) -> Correction:
    columns = covariate_columns(model, words)
    carried = {name: values for name, values in columns.items() if name in setting.carried_over}
    bias = model.predict(carried | {"saliency": scores}) - model.predict({"saliency": scores})
    slope = model.references.average[-1] - model.references.average[0]
    corrected = held_back(scores, scores - bias / slope) if slope > 0 else scores
    remaining = bias + slope * (corrected - scores)
    caution = setting.caution(list(carried))
    notes = [caution, *model_notes(model)]
    return Correction(corrected.tolist(), bias.tolist(), remaining.tolist(), notes, caution=caution)


def held_back(scores: np.ndarray, wanted: np.ndarray) -> np.ndarray:
    """As near to the wanted scores as a guess may go. The strongest token stays the strongest."""
    reach = np.minimum(LARGEST_SHARE * scores, LARGEST_SHIFT)
    moved = wanted.clip(scores - reach, np.minimum(scores + reach, 1))
    top = scores.argmax()
    ceiling = moved[top] - np.minimum(scores[top] - scores, reach[top]) / 10
    return np.minimum(moved, ceiling)
