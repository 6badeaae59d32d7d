"""The sentences, scores and perception model of a word-rating study."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, Field, ValidationError, model_validator

from explainee.correction import PerceptionModel, Reference, shipped_model
from explainee.errors import InputError
from explainee.files.documents import first_problem
from explainee.gamm.columns import CORRECTED
from explainee.text import MAX_TOKENS, Sentence, covariate_recipe, word_covariates
from studies.kinds import Json
from studies.models import Study
from studies.services import drafts

SAMPLES = Path(__file__).parent / "samples"
SAMPLE_SOURCE = "the model-written samples that come with Explainee"


class WordCovariates(BaseModel, strict=True, extra="forbid", allow_inf_nan=False):
    word_length: int
    sentence_length: int
    word_position: int
    capitalization: Literal["all_upper", "first_upper", "other"]
    dependency_relation: str | None
    relative_word_frequency: float
    lemma_polarity: float | None = None


class SentenceItem(BaseModel, strict=True, extra="forbid"):
    tokens: list[Annotated[str, Field(min_length=1)]] = Field(min_length=1, max_length=MAX_TOKENS)
    covariates: list[WordCovariates]
    scores: list[Annotated[float, Field(ge=0, le=1)]] | None
    """None where they are drawn anew for each participant."""
    marked: bool
    """Whether naming a token would not tell which one is meant."""

    @model_validator(mode="after")
    def _one_value_a_token(self) -> Self:
        if len(self.covariates) != len(self.tokens) or (
            self.scores is not None and len(self.scores) != len(self.tokens)
        ):
            raise ValueError("covariates and scores need one entry for each token")
        return self


class Settings(BaseModel):
    covariate_recipe: str
    corpus: int | None = None
    source: str = ""
    score_source: str = ""
    perception_model: PerceptionModel | None = None
    reference: Reference = "average"


def use_sentences(
    study: Study,
    sentences: Sequence[Sentence],
    scores: Mapping[str, list[float]] | None = None,
    *,
    model: PerceptionModel | None = None,
    **settings: Any,
) -> None:
    """Make these the study's items. It keeps its perception model, or gets `model` or the shipped one."""
    # One marked sentence among unmarked ones would stand out, so it is all or none.
    marked = not all(sentence.is_plain for sentence in sentences)
    items = [
        (
            sentence.id,
            {
                "tokens": sentence.forms,
                "covariates": word_covariates(sentence, study.language),
                "scores": scores[sentence.id] if scores else None,
                "marked": marked,
            },
        )
        for sentence in sentences
    ]
    settings["covariate_recipe"] = covariate_recipe(study.language)
    if model or not study.settings.get("perception_model"):
        settings["perception_model"] = (model or shipped_model(study.language)).model_dump(mode="json")
    drafts.set_material(study, items, settings)


def change_correction(study: Study, model: PerceptionModel | None, reference: Reference | None) -> None:
    """Keep the sentences, and whichever of the two is not given."""
    changes = {"perception_model": model and model.model_dump(mode="json"), "reference": reference}
    items = list(study.items.values_list("name", "data"))
    drafts.set_material(study, items, {name: value for name, value in changes.items() if value})


def sample_sentences(language: str) -> list[Sentence]:
    """Model-written sentences, annotated by spaCy's parser."""
    lines = (SAMPLES / f"{language}.jsonl").read_text(encoding="utf-8").splitlines()
    return [Sentence.from_json(json.loads(line)) for line in lines]


def check(study: Study, items: Sequence[Json]) -> None:
    try:
        settings = Settings.model_validate(study.settings)
        for item in items:
            SentenceItem.model_validate(item)
    except ValidationError as error:
        raise InputError(first_problem(error)) from error
    if not settings.covariate_recipe.startswith(f"{study.language}-"):
        raise InputError(
            "The sentences are in another language than the study. Choose them again under Material."
        )
    if CORRECTED in study.conditions:
        if settings.perception_model is None:
            raise InputError("The corrected heatmap needs a perception model. Choose one under Material.")
        settings.perception_model.require_recipe(settings.covariate_recipe)
        if settings.perception_model.simulated and not study.simulated:
            raise InputError(
                "The perception model was fitted on simulated participants, so it cannot correct for real"
                " ones. Choose another under Material."
            )
