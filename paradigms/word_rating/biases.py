"""The three studies of Schuff et al. (2022), as starting points."""

from typing import Any

from django.utils.translation import gettext as _

from explainee.design.conditions import Condition, Source
from explainee.design.displays import Bars, Heatmap
from explainee.design.stages import Debrief, Instructions, Screening, Stages, Traps, Trials
from explainee.perception.columns import BARS, CORRECTED, HEATMAP
from paradigms.parts import reading_reminder
from paradigms.word_rating import material
from paradigms.word_rating.data import EXPLANATION, SAMPLE_SOURCE
from paradigms.word_rating.forms import FitForm, SentencesForm
from paradigms.word_rating.template import RatingTemplate, rating_question
from studies.registry import register
from studies.services import consent


def instructions(text_language: str, *, all_displays: bool) -> str:
    """The paper framed its German sentences as fact checking, and its English ones as reviews."""
    if text_language == "de":
        model = _("A computer model has read sentences and decided whether what they say is true.")
    else:
        model = _("A computer model has read short reviews and decided whether each is positive or negative.")
    if all_displays:
        display = _(
            "You will see these sentences one at a time, with a colour behind each word or a bar above it. "
            "Both show how much the word mattered for the model's decision: **the stronger the red, or the "
            "higher the bar, the more it mattered.**"
        )
    else:
        display = _(
            "You will see these sentences one at a time. The colour behind a word shows how much the word "
            "mattered for the model's decision: **the stronger the red, the more it mattered.**"
        )
    paragraphs = [
        _("## What you will do"),
        f"{model} {display}",
        _(
            "We ask how important one word was **to the model**, from 1 (not important at all) to 7 (very "
            "important). Punctuation marks count as words. Go by what you are shown, not by your own opinion "
            "of the word."
        ),
        reading_reminder(),
    ]
    return "\n\n".join(paragraphs)


def debrief(*, all_displays: bool) -> str:
    paragraphs = [
        _("## Thank you"),
        _("All your answers have been saved."),
        _(
            "We study whether things that should not matter, such as the length of a word, change how "
            "important it looks. To find out, we drew the colours at random: they did not come from a real "
            "model."
        ),
    ]
    if all_displays:
        paragraphs.append(
            _("We also compare ways of showing importance, and adjusted some colours for this.")
        )
    return "\n\n".join(paragraphs)


def rating_trials() -> Trials:
    question = rating_question(
        _("How important was “{word}” to the model?"), _("not important at all"), _("very important")
    )
    trap = _("To show that you are reading, please choose {answer} for “{word}”.")
    return Trials(questions=[question], traps=Traps(question=question.name, text=trap))


EXAMPLE_SENTENCES = 60


class Biases(RatingTemplate):
    """A study whose report fits the paper's model of what biases readers."""

    kind = "word-rating"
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
    material_form = SentencesForm
    analysis_form = FitForm
    analysis_queue = "long"
    analysis_actions = {"follow-up": "Make a follow-up study with this correction"}

    def use_sample_material(self, count: int | None = None) -> None:
        sentences = material.sample_sentences(self.study.text_language)
        material.use_sentences(self.study, sentences[:count], source=SAMPLE_SOURCE)

    @classmethod
    def example_table(cls) -> list[dict[str, object]]:
        sentences = material.sample_sentences(cls.language)[:EXAMPLE_SENTENCES]
        return [{"id": each.id, "text": " ".join(token.form for token in each.tokens)} for each in sentences]

    def analysis_details(self) -> dict[str, Any]:
        """A covariate with any text among its values is a category."""
        kinds = {
            name: "category" if any(isinstance(value, str) for value in self._values_of(name)) else "number"
            for name in self.token_covariates
        }
        # German compounds are long, and Schuff et al. (2022) kept them all.
        return {"token_covariates": kinds, "max_word_length": 0 if self.study.text_language == "de" else None}


def _design(
    language: str, places: int, lengths: tuple[int, int], all_displays: bool = False
) -> dict[str, Any]:
    stages = Stages(
        [
            consent.standard(_("You will see short sentences and rate one word in each.")),
            Screening(),
            Instructions(text=instructions(language, all_displays=all_displays)),
            rating_trials(),
            Debrief(text=debrief(all_displays=all_displays)),
        ]
    )
    return {
        "title": _("How important is this word?"),
        "places": places,
        "conditions": list(Biases.presets if all_displays else Biases.presets[:1]),
        "stages": stages,
        "settings": {"min_tokens": lengths[0], "max_tokens": lengths[1]},
    }


@register
class SentimentEnglish(Biases):
    name = "sentiment-en"
    question = "What biases how people read a heatmap?"
    summary = "People rate one word of an English review, in a heatmap with random scores."

    @classmethod
    def design(cls) -> dict[str, Any]:
        return _design("en", places=50, lengths=(1, 11))


@register
class FactCheckGerman(Biases):
    name = "factcheck-de"
    question = "Do the same biases hold in German, and for another task?"
    summary = "People rate one word of a German sentence, for a model that checks facts."
    language = "de"

    @classmethod
    def design(cls) -> dict[str, Any]:
        return _design("de", places=25, lengths=(4, 19))


@register
class ThreeDisplays(Biases):
    name = "three-displays"
    question = "Do bars or a corrected heatmap remove those biases?"
    summary = "People rate words in a heatmap, a corrected heatmap and bars, in counterbalanced blocks."

    @classmethod
    def design(cls) -> dict[str, Any]:
        return _design("en", places=60, lengths=(1, 11), all_displays=True)
