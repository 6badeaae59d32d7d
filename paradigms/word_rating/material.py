"""The sentences, scores and perception model of a word-rating study."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from django.db.models import TextField
from django.db.models.fields.json import KT
from django.db.models.functions import Cast

from explainee.correction import PerceptionModel, shipped_model
from explainee.design.explanations import RandomScores, TokenScores
from explainee.text import Sentence, covariate_recipe, word_covariates
from paradigms.word_rating.data import EXPLANATION
from studies.models import Corpus, Item, Study
from studies.services import drafts

SAMPLES = Path(__file__).parent / "samples"


def use_sentences(
    study: Study,
    sentences: Sequence[Sentence],
    scores: Mapping[str, list[float]] | None = None,
    **settings: Any,
) -> None:
    """Make these the study's items. A study without a perception model gets the shipped one."""
    language = study.text_language
    # One marked sentence among unmarked ones would stand out, so it is all or none.
    marked = not all(sentence.is_plain for sentence in sentences)
    items = []
    for sentence in sentences:
        data = {"tokens": sentence.forms, "covariates": word_covariates(sentence, language), "marked": marked}
        saliency = TokenScores(scores=scores[sentence.id]) if scores else RandomScores()
        items.append(Item(name=sentence.id, data=data, explanations={EXPLANATION: saliency}))
    if not study.settings.get("perception_model"):
        settings = model_settings(shipped_model(language)) | settings
    drafts.set_material(study, items, settings | {"covariate_recipe": covariate_recipe(language)})


def model_settings(model: PerceptionModel, source: str = "") -> dict[str, Any]:
    return {"perception_model": model.model_dump(mode="json"), "model_source": source}


def was_drawn_from(study: Study, corpus: Corpus) -> bool:
    """By content: a corpus can be renamed, and an imported study's ids are another installation's."""
    own = {item.name: item.data["tokens"] for item in study.items.all()}
    by_id = corpus.sentences.annotate(name=Cast(KT("data__id"), TextField()))
    namesakes = by_id.filter(name__in=own).values_list("data", flat=True)
    return own == {data["id"]: data["tokens"] for data in namesakes}


def sample_sentences(language: str) -> list[Sentence]:
    """Model-written sentences, annotated by spaCy's parser."""
    lines = (SAMPLES / f"{language}.jsonl").read_text(encoding="utf-8").splitlines()
    return [Sentence.from_json(json.loads(line)) for line in lines]
