import random
import re
from collections.abc import Mapping, Sequence
from typing import Any

from annotation.questions import choice_group, chosen, fill
from annotation.word_rating import material
from annotation.word_rating.chart import ratings_against_saliency
from annotation.word_rating.columns import COLUMNS
from annotation.word_rating.forms import SentencesForm
from explainee.correction import PerceptionModel, correct_many, shipped_model
from explainee.design import Slot
from explainee.display import bars, heatmap
from explainee.gamm.columns import BARS, CORRECTED, DISPLAY, HEATMAP, RATING, SCALE, SENTENCE
from explainee.gamm.simulation import Reader
from explainee.text import score_covariates
from studies.kinds import Json, TaskKind, Wording
from studies.models import Item, Study

# Far finer than a screen can show.
DECIMALS = 5


class WordRating(TaskKind):
    name = "word-rating"
    conditions = {HEATMAP: "heatmap", CORRECTED: "corrected heatmap", BARS: "bars"}
    wording = {
        "question": Wording("Question", "{word} stands for the word to rate.", ["{word}"]),
        "lowest": Wording("Label of rating 1"),
        "highest": Wording("Label of rating 7"),
        "trap": Wording(
            "Trap", "Takes the question's place. {answer} stands for the rating to give.", ["{answer}"]
        ),
    }
    material_form = SentencesForm
    item_noun = "sentences"
    main_answer = "rating"
    columns = COLUMNS
    condition_column = DISPLAY
    item_column = SENTENCE
    report_job = "fit"

    def check_material(self, study: Study, items: Sequence[Json]) -> None:
        material.check(study, items)

    def warnings(self, study: Study) -> list[str]:
        says_random = bool(re.search("random|zufäll|zufall", study.debrief, re.IGNORECASE))
        if says_random == bool(study.settings.get("score_source")):
            return [
                "The debrief speaks of random scores, but the study shows a set of saliencies."
                if says_random
                else "The scores are random, and the debrief does not seem to say so."
            ]
        return []

    def build(
        self, study: Study, items: Sequence[Item], slots: Sequence[Slot], chance: random.Random
    ) -> list[Json]:
        trials = [self._draw(items[slot.item].data, slot, chance) for slot in slots]
        corrected = [
            (slot, trial) for slot, trial in zip(slots, trials, strict=True) if slot.condition == CORRECTED
        ]
        if corrected:
            corrections = correct_many(
                PerceptionModel.model_validate(study.settings["perception_model"]),
                [items[slot.item].data["covariates"] for slot, _ in corrected],
                [trial["scores"] for _, trial in corrected],
                display_indices=[
                    len(items) // 2 if slot.display_index is None else slot.display_index
                    for slot, _ in corrected
                ],
                reference=study.settings.get("reference", "average"),
            )
            for (_, trial), correction in zip(corrected, corrections, strict=True):
                trial["corrected"] = [round(score, DECIMALS) for score in correction.corrected]
        for trial in trials:
            # Apart from the lists, so that the database can sum them up.
            trial["saliency"] = trial["scores"][trial["target"]]
        return trials

    def _draw(self, item: Json, slot: Slot, chance: random.Random) -> Json:
        tokens = item["tokens"]
        trial = {
            "display": slot.condition,
            "tokens": tokens,
            "scores": item["scores"] or [round(chance.random(), DECIMALS) for _ in tokens],
            "target": int(chance.random() * len(tokens)),
            "marked": item["marked"],
        }
        return trial | {"expected": SCALE[int(chance.random() * len(SCALE))]} if slot.is_trap else trial

    def render(self, study: Study, shown: Json) -> str:
        draw = bars if shown["display"] == BARS else heatmap
        picture = draw(shown["tokens"], _drawn(shown), target=shown["target"] if shown["marked"] else None)
        wording, word = study.wording, picture.tokens[shown["target"]]
        text = (
            wording["trap"].replace("{answer}", str(shown["expected"]))
            if "expected" in shown
            else wording["question"]
        )
        captions = {SCALE[0]: wording["lowest"], SCALE[-1]: wording["highest"]}
        question = choice_group(
            "rating", fill(text, word=word), [(value, captions.get(value, "")) for value in SCALE]
        )
        return f'<div class="stimulus" lang="{study.language}">{picture.html}</div>{question}'

    def clean_answer(self, shown: Json, answer: Mapping[str, Any]) -> Json:
        return {"rating": chosen(answer, "rating", SCALE)}

    def export_row(self, study: Study, item: Json, shown: Json, answer: Json) -> Json:
        target = shown["target"]
        return {
            **item["covariates"][target],
            **score_covariates(shown["scores"])[target],
            "token": shown["tokens"][target],
            "sentence": " ".join(shown["tokens"]),
            "shown_saliency": _drawn(shown)[target],
            RATING: answer.get("rating"),
            "language": study.language,
            "covariate_recipe": study.settings["covariate_recipe"],
        }

    def simulate(
        self, study: Study, trials: Sequence[tuple[Json, Json]], seed: int, careful: bool
    ) -> list[Json]:
        reader, chance = Reader(seed), random.Random(seed)
        ratings, seen = [], 0
        for item, shown in trials:
            if not careful:
                ratings.append(chance.choice(SCALE))
            elif "expected" in shown:
                ratings.append(shown["expected"])
            else:
                rank = score_covariates(_drawn(shown))[shown["target"]]["normalized_saliency_rank"]
                context = {"display_index": seen, DISPLAY: shown["display"], "shown_rank": rank}
                ratings.append(reader.rate(self.export_row(study, item, shown, {}) | context))
                seen += 1
        return [{"rating": rating} for rating in ratings]

    def describe(self, study: Study) -> str:
        lengths = [len(data["tokens"]) for data in study.items.values_list("data", flat=True)]
        settings = study.settings
        scores = (
            f"were taken from the set “{settings['score_source']}”"
            if settings.get("score_source")
            else "were uniform random draws, new for each participant"
        )
        span = " to ".join(map(str, sorted({min(lengths), max(lengths)})))
        text = (
            f"Each participant rated one randomly chosen token in each of {len(lengths)}"
            f" {study.get_language_display()} sentences of {span} tokens, from"
            f" {settings.get('source') or 'a corpus'}, in random order, on a scale from 1"
            f" (“{study.wording['lowest']}”) to 7 (“{study.wording['highest']}”). The saliency scores"
            f" {scores}."
        )
        if CORRECTED in study.conditions:
            reference = settings.get("reference", "average")
            model = PerceptionModel.model_validate(settings["perception_model"])
            ratings = (
                "the ratings that they published"
                if model.origin == shipped_model(study.language).origin
                else f"{model.origin.get('n_used', 'the')} ratings of an earlier study"
            )
            text += (
                " Heatmaps were corrected for each trial by the algorithm of Schuff et al. (2022), with the"
                f" “{reference}” reference context and a perception model fitted on {ratings}."
            )
        return text

    def use_sample_material(self, study: Study, count: int | None = None) -> None:
        sentences = material.sample_sentences(study.language)
        material.use_sentences(study, sentences[:count], source=material.SAMPLE_SOURCE)

    def dashboard(self, study: Study) -> str:
        return ratings_against_saliency(study, self.conditions)


def _drawn(shown: Json) -> list[float]:
    return shown.get("corrected") or shown["scores"]
