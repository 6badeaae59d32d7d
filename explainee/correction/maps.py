"""Correction maps: from tokens and scores to the original, its bias and the corrected heatmap."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from os import PathLike
from typing import Any

from explainee.correction.batch import Correction, correct_many
from explainee.correction.model import PerceptionModel, Reference, shipped_model
from explainee.display import Picture, bias_map, heatmap
from explainee.display.pictures import checked_scores
from explainee.display.saving import captioned_html, save_pictures
from explainee.errors import InputError
from explainee.progress import Progress, part, silent
from explainee.saliency.scores import FORMAT_VERSION, ScoredSentence, annotate, scored_sentence
from explainee.text import Sentence, covariate_recipe, word_covariates
from explainee.text.parsing import SPACY_MODELS

# About one rating point. One scale for all maps keeps a slight bias from looking grave.
FULL_BIAS = 2.0


@dataclass(frozen=True)
class CorrectionMap(Correction):
    tokens: list[str]
    scores: list[float]

    def pictures(self) -> list[tuple[str, Picture]]:
        return [
            ("Original", heatmap(self.tokens, self.scores)),
            (
                "Predicted bias: red looks too important, blue too little",
                bias_map(self.tokens, self.bias_before, scale=FULL_BIAS),
            ),
            (
                f"Corrected: {self.removed_share:.0%} of the predicted bias removed",
                heatmap(self.tokens, self.corrected),
            ),
        ]

    def to_json(self) -> dict[str, Any]:
        return asdict(self) | {"removed_share": self.removed_share, "format_version": FORMAT_VERSION}

    def save(self, path: str | PathLike[str]) -> None:
        """Write the three pictures as an .html, .svg or .png file."""
        save_pictures(self.pictures(), path, self.notes)

    def _repr_html_(self) -> str:
        return captioned_html(self.pictures(), self.notes)


def correct(
    tokens: Sequence[str],
    scores: Sequence[float],
    *,
    model: PerceptionModel | str | PathLike[str] | None = None,
    language: str | None = None,
    reference: Reference = "average",
    display_index: int | None = None,
) -> CorrectionMap:
    """Shift a heatmap's scores so that readers are predicted to perceive the original ones.

    Args:
        tokens: The sentence's words.
        scores: One for each token, from 0 to 1.
        model: A perception model or its file. By default, the one shipped for `language`.
        language: "en" or "de". By default the model's own, else English.
        reference: The context that counts as unbiased: "average" or "paper".
        display_index: How many heatmaps the reader has seen before. By default, the average over a study.
    """
    values = checked_scores(tokens, scores)
    sentence = scored_sentence(tokens=[str(token) for token in tokens], scores=values)
    return correction_maps(
        [sentence], model=model, language=language, reference=reference, display_index=display_index
    )[0]


def correction_maps(
    sentences: Sequence[ScoredSentence],
    *,
    model: PerceptionModel | str | PathLike[str] | None = None,
    language: str | None = None,
    reference: Reference = "average",
    display_index: int | None = None,
    progress: Progress = silent,
) -> list[CorrectionMap]:
    """A sentence's language is `language`, else its own, else the model's, else English."""
    if model is not None and not isinstance(model, PerceptionModel):
        model = PerceptionModel.load(model)
    if display_index is not None and display_index < 0:
        raise InputError("The display index counts from 0.")
    languages = [
        language or sentence.language or (model.language if model else None) or "en" for sentence in sentences
    ]
    maps = {}
    for code in dict.fromkeys(languages):
        own = [sentence for sentence, spoken in zip(sentences, languages, strict=True) if spoken == code]
        maps[code] = iter(_maps(own, model or shipped_model(code), code, reference, display_index, progress))
    return [next(maps[code]) for code in languages]


def _maps(
    sentences: Sequence[ScoredSentence],
    model: PerceptionModel,
    language: str,
    reference: Reference,
    display_index: int | None,
    progress: Progress,
) -> list[CorrectionMap]:
    model.require_recipe(covariate_recipe(language))
    annotated = annotate(sentences, language, part(progress, 0, 0.6))
    corrections = correct_many(
        model,
        [word_covariates(Sentence("", tokens), language) for tokens in annotated],
        [sentence.scores for sentence in sentences],
        display_indices=None if display_index is None else [display_index] * len(sentences),
        reference=reference,
        progress=part(progress, 0.6, 1),
    )
    unparsed = (
        f"spaCy's model {SPACY_MODELS[language]} is not installed. Dependency relations get the average "
        "effect, and each word stands for its lemma."
    )
    for correction, tokens in zip(corrections, annotated, strict=True):
        if not any(token.relation for token in tokens):
            correction.notes.append(unparsed)
    return [
        CorrectionMap(**vars(correction), tokens=sentence.tokens, scores=sentence.scores)
        for correction, sentence in zip(corrections, sentences, strict=True)
    ]


def map_pictures(ids: Sequence[object], maps: Sequence[CorrectionMap]) -> list[tuple[str, Picture]]:
    """The pictures of many maps, each caption led by its sentence's id."""
    return [
        (caption if id is None else f"{id} · {caption}", picture)
        for id, correction_map in zip(ids, maps, strict=True)
        for caption, picture in correction_map.pictures()
    ]


def summarize_notes(corrections: Sequence[Correction]) -> list[str]:
    """Each note once, with the number of sentences it concerns unless that is all."""
    counts = Counter(note for correction in corrections for note in correction.notes)
    return [
        note if count == len(corrections) else f"{note} ({count:,} of {len(corrections):,} sentences)"
        for note, count in counts.most_common()
    ]
