import random
import re
from collections.abc import Mapping, Sequence
from typing import Any

import explainee
from explainee.correction import correct_many, shipped_model
from explainee.design import Slot
from explainee.design.conditions import Bars, Condition, Heatmap, Source
from explainee.design.explanations import TokenScores
from explainee.design.questions import Answer, Scale
from explainee.display import bars, heatmap
from explainee.display.pictures import showable
from explainee.errors import InputError
from explainee.files import Source as File
from explainee.perception.columns import BARS, CORRECTED, DISPLAY, HEATMAP, RATING, SCALE, SENTENCE
from explainee.perception.simulation import TYPICAL, Reader
from explainee.progress import Progress
from explainee.report import Analysis
from explainee.text import score_covariates
from paradigms.word_rating import material
from paradigms.word_rating.chart import ratings_against_saliency
from paradigms.word_rating.columns import COLUMNS
from paradigms.word_rating.data import (
    EXPLANATION,
    SAMPLE_SOURCE,
    SentenceData,
    ShownSentence,
    WordRatingSettings,
)
from paradigms.word_rating.forms import FitForm, SentencesForm
from studies.paradigm import Paradigm, TypedItem

Sentence = TypedItem[SentenceData]
# Far finer than a screen can show.
DECIMALS = 5


def rating_question(text: str = "", lowest: str = "", highest: str = "") -> Scale:
    return Scale(name="rating", column=RATING, points=len(SCALE), text=text, lowest=lowest, highest=highest)


class WordRating(Paradigm[WordRatingSettings, SentenceData, ShownSentence]):
    name = "word-rating"
    settings_type = WordRatingSettings
    data_type = SentenceData
    shown_type = ShownSentence
    presets = (
        Condition(key=HEATMAP, label="heatmap", source=Source(explanation=EXPLANATION), display=Heatmap()),
        Condition(
            key=CORRECTED,
            label="corrected heatmap",
            source=Source(explanation=EXPLANATION, corrected=True),
            display=Heatmap(),
        ),
        Condition(key=BARS, label="bars", source=Source(explanation=EXPLANATION), display=Bars()),
    )
    item_noun = "sentence"
    required_questions = (rating_question(),)
    required_placeholders = {"rating": "{word}"}
    placeholder_help = "{word} stands for the word to rate."
    columns = COLUMNS
    item_column = SENTENCE
    condition_column = DISPLAY
    material_form = SentencesForm
    analysis_form = FitForm
    analysis_job = "fit"
    analysis_actions = {"follow-up": "Make a follow-up study with this correction"}

    def use_sample_material(self, count: int | None = None) -> None:
        sentences = material.sample_sentences(self.study.text_language)
        material.use_sentences(self.study, sentences[:count], source=SAMPLE_SOURCE)

    def item_text(self, item: Sentence) -> str:
        return " ".join(item.data.tokens)

    def check(self) -> None:
        study, settings = self.study, self.settings
        for item in self.items:
            for explanation in item.explanations.values():
                if isinstance(explanation, TokenScores) and len(explanation.scores) != len(item.data.tokens):
                    raise InputError(f"The sentence {item.name!r} needs one score for each token.")
        if not self.items:
            return
        if not settings.covariate_recipe.startswith(f"{study.text_language}-"):
            raise InputError(
                "The sentences are in another language than the study names for its material. Choose them "
                "again under Material."
            )
        if any(condition.is_corrected for condition in study.conditions):
            if settings.perception_model is None:
                raise InputError("The corrected heatmap needs a perception model. Choose one under Material.")
            settings.perception_model.require_recipe(settings.covariate_recipe)
            if settings.perception_model.simulated and not study.simulated:
                raise InputError(
                    "The perception model was fitted on simulated participants, so it cannot correct for real"
                    " ones. Choose another under Material."
                )

    def warnings(self) -> list[str]:
        says_random = re.search("random|zufäll|zufall", self.study.stages.debrief.text, re.IGNORECASE)
        if says_random and self.settings.score_source:
            return ["The debrief speaks of random scores, but the study shows a set of saliencies."]
        if not says_random and not self.settings.score_source:
            return ["The scores are random, and the debrief does not seem to say so."]
        return []

    def show(self, item: Sentence, condition: Condition, rng: random.Random) -> ShownSentence:
        tokens, explanation = item.data.tokens, item.explanation_in(condition)
        if isinstance(explanation, TokenScores):
            scores = explanation.scores
        else:
            scores = [round(rng.random(), DECIMALS) for _ in tokens]
        target = int(rng.random() * len(tokens))
        return ShownSentence(
            display=condition.key,
            tokens=tokens,
            scores=scores,
            target=target,
            marked=item.data.marked,
            saliency=scores[target],
        )

    def build(self, slots: Sequence[Slot], rng: random.Random) -> list[ShownSentence]:
        trials = super().build(slots, rng)
        to_correct = [
            (slot, shown)
            for slot, shown in zip(slots, trials, strict=True)
            if self.study.condition(slot.condition).is_corrected
        ]
        if to_correct:
            assert self.settings.perception_model
            midway = len(self.items) // 2
            # All at once, which is far quicker than one by one.
            corrections = correct_many(
                self.settings.perception_model,
                [self.items[slot.item].data.covariates for slot, _ in to_correct],
                [shown.scores for _, shown in to_correct],
                display_indices=[
                    midway if slot.display_index is None else slot.display_index for slot, _ in to_correct
                ],
                reference=self.settings.reference,
            )
            for (_, shown), correction in zip(to_correct, corrections, strict=True):
                shown.corrected = [round(score, DECIMALS) for score in correction.corrected]
        return trials

    def stimulus(self, condition: Condition, shown: ShownSentence) -> str:
        draw = bars if isinstance(condition.display, Bars) else heatmap
        picture = draw(shown.tokens, shown.drawn, target=shown.target if shown.marked else None)
        return f'<div class="stimulus" lang="{self.study.text_language}">{picture.html}</div>'

    def placeholders(self, shown: ShownSentence) -> dict[str, str]:
        return {"word": showable(shown.tokens[shown.target])}

    def export_row(self, item: Sentence, shown: ShownSentence) -> dict[str, Any]:
        return {
            **item.data.covariates[shown.target],
            **score_covariates(shown.scores)[shown.target],
            "token": shown.tokens[shown.target],
            "sentence": " ".join(shown.tokens),
            "shown_saliency": shown.drawn[shown.target],
            "language": self.study.text_language,
            "covariate_recipe": self.settings.covariate_recipe,
        }

    def simulate(
        self, trials: Sequence[tuple[Sentence, Condition, ShownSentence]], seed: int, careful: bool
    ) -> list[Answer]:
        reader = Reader(seed)
        answers: list[Answer] = []
        rated = 0
        for item, condition, shown in trials:
            if not careful or shown.expected is not None:
                answers.append({})
                continue
            seen = {
                "display_index": rated,
                DISPLAY: BARS if isinstance(condition.display, Bars) else HEATMAP,
                "shown_rank": score_covariates(shown.drawn)[shown.target]["normalized_saliency_rank"],
            }
            answers.append({"rating": reader.rate(self.export_row(item, shown) | seen)})
            rated += 1
        return answers

    def describe(self) -> str:
        study, settings = self.study, self.settings
        lengths = [len(item.data.tokens) for item in self.items]
        span = " to ".join(map(str, sorted({min(lengths), max(lengths)})))
        ends = next(question for question in study.stages.questions if question.name == "rating").captions
        scores = "were uniform random draws, new for each participant"
        if settings.score_source:
            scores = f"were taken from the set “{settings.score_source}”"
        text = (
            f"Each participant rated one randomly chosen token in each of {len(lengths)}"
            f" {study.get_text_language_display()} sentences of {span} tokens, from {settings.source}, in"
            f" random order, on a scale from 1 (“{ends[1]}”) to 7 (“{ends[7]}”). "
            f"The saliency scores {scores}."
        )
        model = settings.perception_model
        if model and any(condition.is_corrected for condition in study.conditions):
            ratings = f"{model.origin.get('n_used', 'the')} ratings of an earlier study"
            if model.origin == shipped_model(study.text_language).origin:
                ratings = "the ratings that they published"
            text += (
                " Heatmaps were corrected for each trial by the algorithm of Schuff et al. (2022), with the"
                f" “{settings.reference}” reference context and a perception model fitted on {ratings}."
            )
        return text

    def provenance(self) -> list[str]:
        settings = self.settings
        sentences = [f"The sentences are from {settings.source}."] if self.items else []
        if settings.model_source:
            sentences.append(f"This is a follow-up. Its correction comes from {settings.model_source}.")
        return sentences

    def dashboard(self) -> str:
        return ratings_against_saliency(self.study)

    def analysis_defaults(self) -> dict[str, Any]:
        # German compounds are long, and Schuff et al. (2022) kept them all.
        return {"max_word_length": 0} if self.study.text_language == "de" else {}

    def analyse(self, ratings: File, options: Mapping[str, Any], progress: Progress) -> Analysis:
        """`options` are keyword arguments of `explainee.fit`."""
        remarks = [TYPICAL.describe()] if self.study.simulated else []
        return explainee.fit(ratings, title=self.study.title, remarks=remarks, progress=progress, **options)
