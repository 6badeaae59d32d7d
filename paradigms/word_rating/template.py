"""What all studies of word ratings check, export, simulate and say of themselves."""

import re
from collections.abc import Sequence
from functools import cached_property
from typing import Any

from explainee.correction.readers import COEFFICIENTS
from explainee.design.displays import Bars, Heatmap, Highlights, OwnDisplay
from explainee.design.explanations import TokenScores
from explainee.design.questions import Answer, Scale
from explainee.design.stages import Trials
from explainee.display.tokens import displayed_scores
from explainee.errors import InputError
from explainee.perception.columns import DISPLAY, RATING, SCALE
from explainee.perception.own_biases import OwnBiases
from explainee.perception.simulation import PUBLISHED_READERS, TYPICAL, PublishedReader, Reader
from explainee.text import score_covariates
from paradigms import references
from paradigms.word_rating import correcting
from paradigms.word_rating.chart import ratings_against_saliency
from paradigms.word_rating.columns import COLUMNS
from paradigms.word_rating.correcting import WordTrial
from paradigms.word_rating.data import (
    WordRatingSettings,
)
from paradigms.word_rating.task import Sentence, WordRating, display_of
from studies.phrases import language_name
from studies.template import Template

SAYS_RANDOM = "random|zufäll|zufall|azar|aleatori|hasard|aléatoire|随机|عشوائ"


def rating_question(text: str = "", lowest: str = "", highest: str = "") -> Scale:
    return Scale(name="rating", column=RATING, points=len(SCALE), text=text, lowest=lowest, highest=highest)


class RatingTemplate(Template[WordRating]):
    task_type = WordRating
    settings_type = WordRatingSettings
    displays = (Heatmap, Bars, Highlights, OwnDisplay)
    item_noun = "sentence"
    calibrates = True
    required_questions = (rating_question(),)
    required_placeholders = {"rating": "{word}"}
    placeholder_help = "{word} stands for the word to rate."
    references = (references.SCHUFF,)

    @property
    def has_random_scores(self) -> bool:
        shown = (item.explanation_in(each) for item in self.task.outline for each in self.study.conditions)
        return not self.task.settings.score_source and not any(
            isinstance(each, TokenScores) for each in shown
        )

    @property
    def token_covariates(self) -> list[str]:
        return sorted({name for item in self.task.outline for name in item.data.token_covariates})

    @property
    def is_personal(self) -> bool:
        return any(condition.is_personal for condition in self.study.conditions)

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
        study, settings = self.study, self.task.settings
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
            return [
                "The debrief speaks of random scores, but the study shows a set of saliencies. Reword it "
                "under Settings."
            ]
        if not says_random and self.has_random_scores:
            return ["The scores are random, and the debrief does not seem to say so. Say so under Settings."]
        return []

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
            "shown_saliency": abs(displayed_scores(shown.drawn, display_of(trial))[target]),
            "signed_saliency": shown.scores[target],
            "language": self.study.text_language,
            "covariate_recipe": self.task.settings.covariate_recipe,
        }

    def _values_of(self, covariate: str) -> list[str | float]:
        return [value for item in self.task.outline for value in item.data.token_covariates[covariate]]

    @cached_property
    def _planted(self) -> OwnBiases:
        return OwnBiases.typical({name: self._values_of(name) for name in self.token_covariates})

    def notes(self) -> list[str]:
        if not self.study.simulated:
            return []
        return [PUBLISHED_READERS] if self.is_personal else [TYPICAL.describe(), *self._planted.describe()]

    def simulate(self, trials: Sequence[WordTrial], seed: int, careful: bool) -> list[Answer]:
        reader = (
            PublishedReader(seed, self.task.population)
            if self.is_personal
            else Reader(seed, own=self._planted)
        )
        answers: list[Answer] = []
        rated = 0
        for trial in trials:
            shown, display = trial.shown, display_of(trial)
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
        study, settings = self.study, self.task.settings
        rated = self.task.items_for(study.stages.main_task.items)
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
        order = "a fixed" if study.stages.main_task.fixed_order else "random"
        text = (
            f"Each participant rated one {token} in each of "
            f"{self.task.count_shown_in(study.stages.main_task)} {language_name(study.text_language)} "
            f"sentences of {span} tokens, from {settings.source}, in {order} order, on a scale from 1 "
            f"(“{scale.lowest}”) to 7 (“{scale.highest}”). The saliency scores {scores}."
        )
        if settings.perception_model and any(
            each.is_corrected and not each.is_personal for each in study.conditions
        ):
            text += f" {correcting.describe_correction(settings, study.text_language)}"
        return f"{text} {correcting.PERSONAL_METHOD}" if self.is_personal else text

    def provenance(self) -> list[str]:
        settings = self.task.settings
        sentences = [f"The sentences are from {settings.source}."] if self.task.stage_sizes else []
        if settings.model_source:
            sentences.append(f"This is a follow-up. Its correction comes from {settings.model_source}.")
        return sentences

    def dashboard(self) -> str:
        return ratings_against_saliency(self.study)


def _sizes(scores: Sequence[float]) -> list[float]:
    return [abs(score) for score in scores]
