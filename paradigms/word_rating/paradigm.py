import random
import re
from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, ClassVar, cast

from django import forms

from explainee.correction.readers import COEFFICIENTS, Population, published_readers
from explainee.design.conditions import Condition, Source
from explainee.design.displays import Bars, Heatmap, Highlights, TokenDisplay
from explainee.design.explanations import Explanation, TokenScores
from explainee.design.questions import Answer, Scale
from explainee.design.stages import Trials
from explainee.display import Picture
from explainee.display.pictures import showable
from explainee.display.tokens import displayed_scores, token_picture
from explainee.errors import InputError
from explainee.items import samples
from explainee.items.case import Case
from explainee.perception.columns import BARS, CORRECTED, DISPLAY, HEATMAP, RATING, SCALE, SENTENCE
from explainee.perception.own_biases import OwnBiases
from explainee.perception.simulation import PUBLISHED_READERS, TYPICAL, PublishedReader, Reader
from explainee.text import LANGUAGES, score_covariates
from paradigms import references
from paradigms.legend import colour_key, legend_for
from paradigms.word_rating import correcting, material
from paradigms.word_rating.chart import ratings_against_saliency
from paradigms.word_rating.columns import COLUMNS
from paradigms.word_rating.correcting import WordTrial
from paradigms.word_rating.data import (
    DECIMALS,
    EXPLANATION,
    SAMPLE_SOURCE,
    SentenceData,
    ShownSentence,
    WordRatingSettings,
)
from paradigms.word_rating.forms import FitForm, SentencesForm
from studies.forms import MaterialForm
from studies.models.job import Queue
from studies.paradigm import Paradigm, Planned, TypedItem
from studies.phrases import language_name

if TYPE_CHECKING:
    from explainee.display.figure import Block

Sentence = TypedItem[SentenceData]
SAYS_RANDOM = "random|zufäll|zufall|azar|aleatori|hasard|aléatoire|随机|عشوائ"


def rating_question(text: str = "", lowest: str = "", highest: str = "") -> Scale:
    return Scale(name="rating", column=RATING, points=len(SCALE), text=text, lowest=lowest, highest=highest)


class WordRating(Paradigm[WordRatingSettings, SentenceData, ShownSentence]):
    name = "word-rating"
    settings_type = WordRatingSettings
    data_type = SentenceData
    shown_type = ShownSentence
    presets: ClassVar[Sequence[Condition]] = (
        Condition(key=HEATMAP, label="heatmap", source=Source(explanation=EXPLANATION), display=Heatmap()),
        Condition(
            key=CORRECTED,
            label="corrected heatmap",
            source=Source(explanation=EXPLANATION, corrected=True),
            display=Heatmap(),
        ),
        Condition(key=BARS, label="bars", source=Source(explanation=EXPLANATION), display=Bars()),
    )
    displays = (Heatmap, Bars, Highlights)
    item_noun = "sentence"
    calibrates = True
    required_questions = (rating_question(),)
    required_placeholders = {"rating": "{word}"}
    placeholder_help = "{word} stands for the word to rate."
    public_setting_names = (
        "covariate_recipe",
        "perception_model",
        "reference",
        "cautious",
        "only_where_it_helps",
    )
    neutral_sources = {
        "source": "the researcher's material",
        "score_source": "the researcher's saliencies",
        "model_source": "an earlier study",
    }
    shipped_sources = (SAMPLE_SOURCE, samples.SAMPLE_SOURCE)
    references = (references.SCHUFF,)
    item_column = SENTENCE
    condition_column = DISPLAY
    material_form: ClassVar[type[MaterialForm]] = SentencesForm
    analysis_form: ClassVar[type[forms.Form]] = FitForm
    analysis_queue: ClassVar[Queue] = "long"
    analysis_actions = {"follow-up": "Make a follow-up study with this correction"}

    def use_sample_material(self, count: int | None = None) -> None:
        sentences = material.sample_sentences(self.study.text_language)
        material.use_sentences(self.study, sentences[:count], source=SAMPLE_SOURCE)

    def item_text(self, item: Sentence) -> str:
        return " ".join(item.data.tokens)

    def content_of(self, cases: Sequence[Case]) -> list[tuple[SentenceData, dict[str, Explanation]]]:
        return material.content_of(cases, self.study.text_language)

    def settings_for_cases(self, source: str) -> dict[str, Any]:
        recipe = material.recipe_for(self.study.text_language)
        return {
            "source": source,
            "covariate_recipe": recipe,
            "corpus": None,
            "score_set": None,
            "score_source": "",
        }

    @property
    def has_random_scores(self) -> bool:
        shown = (item.explanation_in(each) for item in self.outline for each in self.study.conditions)
        return not self.settings.score_source and not any(isinstance(each, TokenScores) for each in shown)

    @property
    def token_covariates(self) -> list[str]:
        return sorted({name for item in self.outline for name in item.data.token_covariates})

    @property
    def is_personal(self) -> bool:
        return any(condition.is_personal for condition in self.study.conditions)

    @property
    def _population(self) -> Population:
        language = self.study.text_language
        return published_readers(language if language in LANGUAGES else "en")

    @cached_property
    def _calibration_words(self) -> dict[str, dict[int, int]]:
        """For each such stage, by its name."""
        return {
            stage.name: correcting.calibration_words(
                self._population, self.items_for(stage.items), stage.calibration_trials
            )
            for stage in self.study.stages.calibrations
        }

    def shown_in(self, stage: Trials) -> list[Sentence]:
        if stage.name in self._calibration_words:
            return [self.items_by_pk[key] for key in self._calibration_words[stage.name]]
        return super().shown_in(stage)

    def check(self, items: Sequence[Sentence]) -> None:
        covariates = {name for item in items for name in item.data.token_covariates}
        for item in items:
            if set(item.data.token_covariates) != covariates:
                raise InputError(f"The sentence {item.name!r} lacks a token covariate that others have.")
            for each in item.explanations.values():
                if not isinstance(each, TokenScores):
                    continue
                if len(each.scores) != len(item.data.tokens) or max(map(abs, each.scores)) > 1:
                    raise InputError(f"The sentence {item.name!r} needs a score from −1 to 1 for each token.")

    def problems(self) -> list[str]:
        study, settings = self.study, self.settings
        if not settings.covariate_recipe.startswith(f"{study.text_language}-"):
            return [
                "The sentences are in another language than the study names for its material. Choose them "
                "again under Material."
            ]
        if not any(condition.is_corrected for condition in study.conditions):
            return []
        if self.is_personal and study.stages.of_type(Trials)[:1] != study.stages.calibrations:
            return ["Personal correction needs one calibration stage, before all other trials. See Design."]
        if settings.perception_model is None:
            return ["The corrected heatmap needs a perception model. Choose one under Material."]
        if settings.perception_model.simulated and not study.simulated:
            return [
                "The perception model was fitted on simulated participants, so it cannot correct for real "
                "ones. Choose another under Material."
            ]
        try:
            settings.perception_model.require_recipe(settings.covariate_recipe)
        except InputError as error:
            return [str(error)]
        return []

    def warnings(self) -> list[str]:
        says_random = re.search(SAYS_RANDOM, self.study.stages.debrief.text, re.IGNORECASE)
        if says_random and not self.has_random_scores:
            return ["The debrief speaks of random scores, but the study shows a set of saliencies."]
        if not says_random and self.has_random_scores:
            return ["The scores are random, and the debrief does not seem to say so."]
        return []

    def show(self, trial: Planned[SentenceData], rng: random.Random) -> ShownSentence:
        data, condition = trial.item.data, trial.screen.condition
        explanation = trial.item.explanation_in(condition)
        asked = self._calibration_words.get(trial.screen.stage.name)
        # A model's scores go with the words, and calibration must tell the two apart.
        if isinstance(explanation, TokenScores) and asked is None:
            scores = explanation.scores
        else:
            scores = [round(rng.random(), DECIMALS) for _ in data.tokens]
        targets = data.targets or range(len(data.tokens))
        if asked and trial.item.pk in asked:
            targets = [asked[trial.item.pk]]
        target = targets[int(rng.random() * len(targets))]
        return ShownSentence(
            display=condition.key,
            tokens=data.tokens,
            scores=scores,
            target=target,
            marked=data.marked,
            saliency=abs(scores[target]),
        )

    def build(self, planned: Sequence[Planned[SentenceData]], rng: random.Random) -> list[ShownSentence]:
        trials = super().build(planned, rng)
        pairs = zip(planned, trials, strict=True)
        to_correct = [
            (trial, shown)
            for trial, shown in pairs
            if trial.screen.condition.is_corrected and trial.screen.stage.role != "calibration"
        ]
        if to_correct:
            correcting.correct_for_anyone(
                self.settings, self._population, to_correct, midway=self.stage_sizes.total() // 2
            )
        return trials

    def calibrated(
        self, trials: Sequence[WordTrial], calibration: Sequence[tuple[WordTrial, Answer]]
    ) -> list[ShownSentence]:
        return correcting.correct_for_participant(self._population, trials, calibration)

    def _picture(self, trial: WordTrial) -> Picture:
        shown = trial.shown
        target = shown.target if shown.marked else None
        display, language = _display(trial), self.study.text_language
        return token_picture(
            shown.tokens,
            shown.drawn,
            display,
            language=language,
            target=target,
            key=colour_key(self.study, display),
        )

    def stimulus(self, trial: WordTrial) -> str:
        legend = legend_for(self.study, _display(trial))
        return (
            '<div class="stimulus" '
            f'lang="{self.study.text_language}">{self._picture(trial).html}</div>{legend}'
        )

    def figure_blocks(self, trial: WordTrial) -> "list[Block]":
        return [self._picture(trial)]

    def placeholders(self, trial: WordTrial) -> dict[str, str]:
        return {"word": showable(trial.shown.tokens[trial.shown.target])}

    def columns(self) -> dict[str, str]:
        columns = dict(COLUMNS)
        if any(getattr(condition.display, "signed", False) for condition in self.study.conditions):
            columns["signed_saliency"] = "The token's score with its sign. The other columns hold sizes."
        for name in COEFFICIENTS if self.is_personal else ():
            columns[f"reader_{name}"] = f"In personal correction, the participant's estimated {name}" + (
                ", in rating points." if name == "level" else " slope, in rating points for one unit."
            )
        return columns | dict.fromkeys(
            self.token_covariates, "A covariate of the token, from the researcher's file."
        )

    def export_row(self, trial: WordTrial) -> dict[str, Any]:
        data, shown = trial.item.data, trial.shown
        target = shown.target
        return {
            **data.covariates[target],
            **score_covariates(shown.sizes)[target],
            **{f"reader_{name}": value for name, value in (shown.reader or {}).items()},
            **{name: values[target] for name, values in data.token_covariates.items()},
            "token": shown.tokens[target],
            "sentence": " ".join(shown.tokens),
            "shown_saliency": abs(displayed_scores(shown.drawn, _display(trial))[target]),
            "signed_saliency": shown.scores[target],
            "language": self.study.text_language,
            "covariate_recipe": self.settings.covariate_recipe,
        }

    def _values_of(self, covariate: str) -> list[str | float]:
        return [value for item in self.outline for value in item.data.token_covariates[covariate]]

    @cached_property
    def _planted(self) -> OwnBiases:
        return OwnBiases.typical({name: self._values_of(name) for name in self.token_covariates})

    def notes(self) -> list[str]:
        if not self.study.simulated:
            return []
        return [PUBLISHED_READERS] if self.is_personal else [TYPICAL.describe(), *self._planted.describe()]

    def simulate(self, trials: Sequence[WordTrial], seed: int, careful: bool) -> list[Answer]:
        reader = (
            PublishedReader(seed, self._population) if self.is_personal else Reader(seed, own=self._planted)
        )
        answers: list[Answer] = []
        rated = 0
        for trial in trials:
            shown, display = trial.shown, _display(trial)
            if not careful or shown.expected is not None:
                answers.append({})
                continue
            drawn = score_covariates(_sizes(displayed_scores(shown.drawn, display)))
            seen = {
                "display_index": rated,
                DISPLAY: trial.screen.condition.key,
                "shown_as_bars": isinstance(display, Bars),
                "shown_rank": drawn[shown.target]["normalized_saliency_rank"],
            }
            answers.append({"rating": reader.rate(self.export_row(trial) | seen)})
            rated += 1
        return answers

    def describe(self) -> str:
        study, settings = self.study, self.settings
        rated = self.items_for(study.stages.main_task.items)
        lengths = [len(item.data.tokens) for item in rated]
        span = " to ".join(map(str, sorted({min(lengths), max(lengths)})))
        scale = next(each for each in study.stages.main_task.questions if each.name == "rating")
        assert isinstance(scale, Scale)
        scores = (
            f"were taken from the set “{settings.score_source}”"
            if settings.score_source
            else "came with them"
        )
        if self.has_random_scores:
            scores = "were uniform random draws, new for each participant"
        token = (
            "token, drawn from its fixed targets,"
            if any(item.data.targets for item in rated)
            else "randomly chosen token"
        )
        text = (
            f"Each participant rated one {token} in each of {len(rated)} {language_name(study.text_language)}"
            f" sentences of {span} tokens, from {settings.source}, in random order, on a scale from 1"
            f" (“{scale.lowest}”) to 7 (“{scale.highest}”). The saliency scores {scores}."
        )
        if settings.perception_model and any(
            each.is_corrected and not each.is_personal for each in study.conditions
        ):
            text += f" {correcting.describe_correction(settings, study.text_language)}"
        return f"{text} {correcting.PERSONAL_METHOD}" if self.is_personal else text

    def provenance(self) -> list[str]:
        settings = self.settings
        sentences = [f"The sentences are from {settings.source}."] if self.stage_sizes else []
        if settings.model_source:
            sentences.append(f"This is a follow-up. Its correction comes from {settings.model_source}.")
        return sentences

    def dashboard(self) -> str:
        return ratings_against_saliency(self.study)

    def analysis_details(self) -> dict[str, Any]:
        """A covariate with any text among its values is a category."""
        kinds = {
            name: "category" if any(isinstance(value, str) for value in self._values_of(name)) else "number"
            for name in self.token_covariates
        }
        # German compounds are long, and Schuff et al. (2022) kept them all.
        return {"token_covariates": kinds, "max_word_length": 0 if self.study.text_language == "de" else None}


def _display(trial: WordTrial) -> TokenDisplay:
    if trial.screen.stage.role == "calibration":
        return Heatmap()
    return cast(TokenDisplay, trial.screen.condition.display)


def _sizes(scores: Sequence[float]) -> list[float]:
    return [abs(score) for score in scores]
