"""The task of Schuff et al. (2022): rating how important one word of a sentence looks."""

import random
from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, cast

from explainee.correction.readers import Population, published_readers
from explainee.design.displays import Heatmap, OwnDisplay, TokenDisplay
from explainee.design.explanations import Explanation, TokenScores
from explainee.design.questions import Answer
from explainee.design.stages import Trials
from explainee.display import Picture
from explainee.display.pictures import showable
from explainee.display.tokens import token_picture
from explainee.items.case import Case
from explainee.perception.columns import DISPLAY, SENTENCE
from explainee.text import LANGUAGES
from paradigms.legend import colour_key, legend_for
from paradigms.own_display import IN_A_FIGURE, own_display_html
from paradigms.word_rating import correcting, material
from paradigms.word_rating.correcting import WordTrial
from paradigms.word_rating.data import (
    DECIMALS,
    SentenceData,
    ShownSentence,
    WordRatingSettings,
)
from studies.material import TypedItem
from studies.task import Planned, Task

if TYPE_CHECKING:
    from explainee.display.figure import Block

Sentence = TypedItem[SentenceData]


class WordRating(Task[WordRatingSettings, SentenceData, ShownSentence]):
    data_type = SentenceData
    shown_type = ShownSentence
    item_column = SENTENCE
    condition_column = DISPLAY

    def item_text(self, item: Sentence) -> str:
        return " ".join(item.data.tokens)

    def content_of(self, cases: Sequence[Case]) -> list[tuple[SentenceData, dict[str, Explanation]]]:
        return material.content_of(cases, self.study.text_language)

    def settings_for_cases(self, source: str) -> dict[str, Any]:
        recipe = material.recipe_for(self.study.text_language)
        study, model = self.study, {}
        needs_model = (
            any(each.is_corrected for each in study.conditions) and not self.settings.perception_model
        )
        if needs_model and study.text_language in LANGUAGES:
            model = material.shipped_settings(study.text_language, material.usual_model(study))
        return model | {
            "source": source,
            "covariate_recipe": recipe,
            "corpus": None,
            "score_set": None,
            "score_source": "",
        }

    def public_data(self, item: Sentence) -> dict[str, Any]:
        is_analysed = "token_covariates" in self._analysis_details
        return super().public_data(item) | ({} if is_analysed else {"token_covariates": {}})

    @cached_property
    def _analysis_details(self) -> dict[str, Any]:
        return self.template.analysis_details()

    @property
    def population(self) -> Population:
        language = self.study.text_language
        return published_readers(language if language in LANGUAGES else "en")

    @cached_property
    def _calibration_words(self) -> dict[str, dict[int, int]]:
        """For each such stage, by its name."""
        return {
            stage.name: correcting.calibration_words(
                self.population, self.items_for(stage.items), stage.calibration_trials
            )
            for stage in self.study.stages.calibrations
        }

    def shown_in(self, stage: Trials) -> list[Sentence]:
        if stage.name in self._calibration_words:
            return [self.items_by_pk[key] for key in self._calibration_words[stage.name]]
        return super().shown_in(stage)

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
                self.settings, self.population, to_correct, midway=self.stage_sizes.total() // 2
            )
        return trials

    def calibrated(
        self, trials: Sequence[WordTrial], calibration: Sequence[tuple[WordTrial, Answer]]
    ) -> list[ShownSentence]:
        return correcting.correct_for_participant(self.population, trials, calibration)

    def _picture(self, trial: WordTrial) -> Picture:
        shown = trial.shown
        target = shown.target if shown.marked else None
        display, language = display_of(trial), self.study.text_language
        return token_picture(
            shown.tokens,
            shown.drawn,
            display,
            language=language,
            target=target,
            key=colour_key(self.study, display),
        )

    def stimulus(self, trial: WordTrial) -> str:
        if display := _own_display_of(trial):
            shown = trial.shown
            item = {
                "input": " ".join(shown.tokens),
                "explanation": {"tokens": shown.tokens, "scores": shown.drawn},
            }
            return own_display_html(self.study, display, item | {"target": shown.target})
        legend = legend_for(self.study, display_of(trial))
        return (
            '<div class="stimulus" '
            f'lang="{self.study.text_language}">{self._picture(trial).html}</div>{legend}'
        )

    def figure_blocks(self, trial: WordTrial) -> "list[Block]":
        return [IN_A_FIGURE if _own_display_of(trial) else self._picture(trial)]

    def placeholders(self, trial: WordTrial) -> dict[str, str]:
        return {"word": showable(trial.shown.tokens[trial.shown.target])}


def _own_display_of(trial: WordTrial) -> OwnDisplay | None:
    display = trial.screen.condition.display
    return display if isinstance(display, OwnDisplay) and trial.screen.stage.role != "calibration" else None


def display_of(trial: WordTrial) -> TokenDisplay:
    """Return the trial's display. An own one counts as showing every score, as the plain heatmap does."""
    if trial.screen.stage.role == "calibration" or _own_display_of(trial):
        return Heatmap()
    return cast(TokenDisplay, trial.screen.condition.display)
