"""The sentences, scores and perception model of a word-rating study."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from django.db.models import TextField
from django.db.models.fields.json import KT
from django.db.models.functions import Cast

from explainee.correction import PerceptionModel, shipped_model
from explainee.correction.model import Shipped
from explainee.design.explanations import Explanation, RandomScores, TokenScores
from explainee.errors import InputError
from explainee.items.case import Case
from explainee.text import MAX_TOKENS, Sentence, Token, covariate_recipe, word_covariates
from paradigms.word_rating.data import EXPLANATION, SentenceData
from studies.models import Corpus, Item, Study
from studies.models.corpus import LANGUAGES
from studies.services import drafts
from studies.services.items import fit_design_to_items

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
        settings = shipped_settings(language, usual_model(study)) | settings
    with drafts.changing(study) as current:
        drafts.replace_items(
            current, items, settings | {"covariate_recipe": covariate_recipe(language), "sources": {}}
        )
        fit_design_to_items(current, {EXPLANATION})


def recipe_for(language: str) -> str:
    return covariate_recipe(language) if language in LANGUAGES else f"{language}-0"


def content_of(cases: Sequence[Case], language: str) -> list[tuple[SentenceData, dict[str, Explanation]]]:
    """Sentences from an items file. One without token scores is split at its spaces, and gets random ones."""
    tokenised = [_tokens_and_scores(case) for case in cases]
    marked = any(len(set(map(str.casefold, tokens))) < len(tokens) for tokens, _ in tokenised)
    contents = []
    for case, (tokens, explanations) in zip(cases, tokenised, strict=True):
        if len(tokens) > MAX_TOKENS:
            raise InputError(
                f"The item “{case.id}” has more than {MAX_TOKENS} tokens, too many to rate one. Shorten or "
                "remove it."
            )
        data = SentenceData(
            tokens=tokens,
            covariates=_covariates(tokens, language),
            marked=marked,
            targets=case.targets,
            token_covariates=case.token_covariates,
        )
        contents.append((data, explanations))
    return contents


def _tokens_and_scores(case: Case) -> tuple[list[str], dict[str, Explanation]]:
    scored = {name: each for name, each in case.explanations.items() if isinstance(each, TokenScores)}
    if not scored:
        if not isinstance(case.input, str):
            raise InputError(
                f"The item “{case.id}” is a record, and word rating needs texts. Choose a column of texts "
                "as the input."
            )
        return case.input.split(), {EXPLANATION: RandomScores()}
    tokens, *others = (each.tokens or [] for each in scored.values())
    if any(other != tokens for other in others):
        raise InputError(f"The explanations of the item “{case.id}” must all have the same tokens.")
    explanations: dict[str, Explanation] = {}
    for name, each in scored.items():
        # Scores between 0 and 1 are shown as they are. Raw attributions are scaled to their largest.
        are_raw = min(each.scores) < 0 or max(each.scores) > 1
        explanations[name] = TokenScores(scores=each.scaled() if are_raw else each.scores)
    return tokens, explanations


def _covariates(tokens: Sequence[str], language: str) -> list[Any]:
    """Without a parser, which the web process does not load, so dependency relations stay empty."""
    sentence = Sentence("", tuple(Token(token, token, "") for token in tokens))
    if language in LANGUAGES:
        return word_covariates(sentence, language)
    # Length, position and capitalization are the same in any language.
    return [word | {"relative_word_frequency": None} for word in word_covariates(sentence, "de")]


def model_settings(model: PerceptionModel, source: str = "") -> dict[str, Any]:
    """Return the settings with which a study corrects for this model by the paper's algorithm."""
    choices = {"model_source": source, "cautious": True, "only_where_it_helps": False}
    return {"perception_model": model.model_dump(mode="json"), **choices}


def shipped_settings(language: str, name: Shipped) -> dict[str, Any]:
    return model_settings(shipped_model(language, name)) | {"only_where_it_helps": name == "default"}


def usual_model(study: Study) -> Shipped:
    """The paper's third study is repeated with the paper's model."""
    return "paper" if study.template == "three-displays" else "default"


def was_drawn_from(study: Study, corpus: Corpus) -> bool:
    """By content: a corpus can be renamed, and an imported study's ids are another installation's."""
    own = {item.name: item.data["tokens"] for item in study.items.all()}
    by_id = corpus.sentences.annotate(name=Cast(KT("data__id"), TextField()))
    namesakes = by_id.filter(name__in=own).values_list("data", flat=True)
    return own == {data["id"]: data["tokens"] for data in namesakes}


def sample_sentences(language: str) -> list[Sentence]:
    """Model-written sentences, annotated by spaCy's parser."""
    if language not in LANGUAGES:
        raise InputError("Sample sentences come in English and German. Upload a file of items instead.")
    lines = (SAMPLES / f"{language}.jsonl").read_text(encoding="utf-8").splitlines()
    return [Sentence.from_json(json.loads(line)) for line in lines]
