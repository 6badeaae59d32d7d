"""From tokens and scores to correction maps: the choice of model, language and care."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from os import PathLike
from typing import Any, cast

from explainee.arguments import checks_options
from explainee.correction.evidence import Setting, carried_rows, correct_with_care, is_too_long
from explainee.correction.maps import CorrectionMap
from explainee.correction.model import SHIPPED_NAMES, PerceptionModel, Reference, Shipped, shipped_model
from explainee.correction.personal import read_person
from explainee.correction.readers import published_readers
from explainee.correction.tracking import expected_gain
from explainee.display.pictures import UNMERGED, check_palette, given
from explainee.display.style import USUAL_PALETTE
from explainee.errors import InputError
from explainee.pieces import are_pieces
from explainee.progress import Progress, part, silent
from explainee.saliency.scores import (
    LANGUAGE_CODE,
    ScoredSentence,
    annotate,
    scored_sentence,
    with_signs,
)
from explainee.text import LANGUAGES, Sentence, covariate_recipe, word_covariates
from explainee.text.parsing import SPACY_MODELS
from explainee.text.recognition import looks_foreign

NOTABLE_LOSS = 0.005
READ_WORSE = "Real readers are expected to rank these words better with the original colours."
NEED_A_PARSER = {"dependency_relation", "lemma_polarity"}

ModelChoice = PerceptionModel | str | PathLike[str] | None


@checks_options
def correct(
    tokens: Any,
    scores: Sequence[float] | None = None,
    *,
    model: ModelChoice = None,
    language: str | None = None,
    reference: Reference = "average",
    display_index: int | None = None,
    reader: Any = None,
    palette: str = USUAL_PALETTE,
) -> CorrectionMap:
    """Shift a heatmap's colours against its readers' biases, and return the correction map.

    By default a word's colour changes only where real readers are expected to rank the words better for
    it, and the strongest word stays the strongest.

    Args:
        tokens: The text's words. Or, without `scores`, anything that `explainee.words` takes or gives.
        scores: One for each token, from 0 to 1.
        model: A perception model, its file, or "paper" for the shipped one that has all of the paper's
            terms. With a model, the paper's algorithm removes all the bias that it predicts.
        language: A code such as "en". By default the model's own, else English.
        reference: The context that counts as unbiased: "average" or "paper".
        display_index: How many heatmaps the reader has seen before. By default, the average over a study.
        reader: One person's ratings, as a file or a DataFrame, to correct for them in place of a model.
        palette: As for `explainee.heatmap`.

    Returns:
        A correction map, which shows itself in a notebook and has `save`. `corrected` holds the new scores.
        `bias_before` and `bias_after` hold each token's predicted bias, and `removed_share` the share of it
        that is gone, by the model's own account. `tracking_gain` is how much better real readers are expected
        to rank the words. `notes` says where the model had to guess, and whether the colours were kept.

    Example:
        >>> result = explainee.correct(["Accommodation", "is", "not", "bad"], [0.3, 0.4, 0.7, 0.6])
        >>> result.corrected[0] < 0.3  # A long word looks too important, so it gets paler.
        True
    """
    forms, values, gaps = given(tokens, scores)
    sizes = list(map(abs, values))
    sentence = scored_sentence(
        tokens=forms, scores=sizes, signed_scores=values, draw_signs=True, gaps=gaps or None
    )
    options: dict[str, Any] = {"reference": reference, "display_index": display_index, "palette": palette}
    return correction_maps([sentence], model=model, language=language, reader=reader, **options)[0]


def correction_maps(
    sentences: Sequence[ScoredSentence],
    *,
    model: ModelChoice = None,
    language: str | None = None,
    reference: Reference = "average",
    display_index: int | None = None,
    reader: Any = None,
    palette: str = USUAL_PALETTE,
    progress: Progress = silent,
) -> list[CorrectionMap]:
    """A sentence's language is `language`, else its own, else the model's, else English."""
    check_palette(palette)
    if display_index is not None and display_index < 0:
        raise InputError("The display index counts from 0.")
    if language is not None and not re.fullmatch(LANGUAGE_CODE, str(language)):
        raise InputError(f"The language must be a code such as en, de or es, not {language!r}.")
    if reader is not None and (model, reference, display_index) != (None, "average", None):
        raise InputError("A reader's ratings take the place of model, reference and display_index.")
    job = _Job(_loaded(model), reference, display_index, reader, palette, progress)
    languages = [language or sentence.language for sentence in sentences]
    maps = {
        code: iter(
            job.maps([each for each, own in zip(sentences, languages, strict=True) if own == code], code)
        )
        for code in dict.fromkeys(languages)
    }
    return [next(maps[code]) for code in languages]


def _loaded(model: ModelChoice) -> PerceptionModel | Shipped:
    if isinstance(model, PerceptionModel):
        return model
    if model is None or (isinstance(model, str) and model in SHIPPED_NAMES):
        return cast(Shipped, model or "default")
    return PerceptionModel.load(model)


@dataclass(frozen=True)
class _Job:
    model: PerceptionModel | Shipped
    reference: Reference
    display_index: int | None
    reader: Any
    palette: str
    progress: Progress

    def maps(self, sentences: Sequence[ScoredSentence], named: str | None) -> list[CorrectionMap]:
        """For sentences that all name this language, or none."""
        spoken = named and re.split("[-_]", named.lower())[0]
        model, language = self._model_for(spoken)
        settings = [
            Setting(
                is_long=is_too_long(model, len(sentence.tokens)),
                is_foreign=spoken != language if spoken else looks_foreign(sentence.tokens, language),
                has_other_colours=self.palette != USUAL_PALETTE or min(sentence.signed) < 0,
            )
            for sentence in sentences
        ]
        parse = bool(NEED_A_PARSER & set(model.covariates)) and not all(each.unknowns for each in settings)
        annotated = annotate(sentences, language, part(self.progress, 0, 0.6), parse=parse)
        covariates = [word_covariates(Sentence("", tokens), language) for tokens in annotated]
        scores = [sentence.scores for sentence in sentences]

        population = published_readers(language)
        if self.reader is None:
            belief = population.anyone
            corrections = correct_with_care(
                model,
                covariates,
                scores,
                settings,
                display_indices=None if self.display_index is None else [self.display_index] * len(scores),
                reference=self.reference,
                readers=population if self.model == "default" else None,
                progress=part(self.progress, 0.6, 1),
            )
        else:
            person = read_person(self.reader, population, language)
            belief, corrections = person.belief, list(map(person.correct, covariates, scores, settings))

        maps = []
        for sentence, words, setting, correction in zip(
            sentences, covariates, settings, corrections, strict=True
        ):
            if parse and not setting.unknowns and not any(word["dependency_relation"] for word in words):
                correction.notes.append(_unparsed(language))
            if sentence.gaps is None and sentence.relations is None and are_pieces(sentence.tokens):
                correction.notes.append(UNMERGED)
            rows = carried_rows(population, words, sentence.scores, setting)
            gain = expected_gain(belief, population.noise, rows, correction.corrected)
            if gain < -NOTABLE_LOSS:
                correction.notes.append(READ_WORSE)
            signed = replace(correction, corrected=with_signs(correction.corrected, sentence.signed))
            maps.append(
                CorrectionMap(
                    **vars(signed),
                    tokens=sentence.tokens,
                    scores=sentence.signed,
                    tracking_gain=gain,
                    gaps=sentence.gaps or [],
                    language=named,
                    palette=self.palette,
                )
            )
        return maps

    def _model_for(self, spoken: str | None) -> tuple[PerceptionModel, str]:
        """And the language whose covariates it reads."""
        own = self.model.language if isinstance(self.model, PerceptionModel) else None
        language = next(code for code in (spoken, own, "en") if code and code in LANGUAGES)
        model = self.model if isinstance(self.model, PerceptionModel) else shipped_model(language, self.model)
        model.require_recipe(covariate_recipe(language))
        return model, language


def _unparsed(language: str) -> str:
    return (
        f"spaCy's model {SPACY_MODELS[language]} is not installed. Dependency relations get the average "
        "effect, and each word stands for its lemma."
    )
