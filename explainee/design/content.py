"""An item as a study holds it: what the model read, what it said, and what is true."""

import unicodedata
from collections.abc import Mapping
from string import ascii_uppercase
from typing import Self

from pydantic import Field, model_validator

from explainee.design.explanations import (
    AnswerText,
    BaseExplanation,
    Fields,
    Map,
    Parts,
    Picture,
    RandomScores,
    Record,
    Section,
    Text,
    TokenScores,
    Words,
    is_absent,
    pieces_of,
)
from explainee.design.part import Part
from explainee.wording import folded

LETTERS = ascii_uppercase
"""They name an item's options, in the order in which those are shown."""
BETWEEN_TEXTS = "\n\n"


class Content(Part):
    input: Words | Record | Picture | Parts
    """A text, a record as pairs of a field's name and its value, a picture, or several such parts."""
    options: list[AnswerText | Picture] = Field(default=[], max_length=len(LETTERS), exclude_if=is_absent)
    """Its own answers to choose from. `truth` and `prediction` are then one of them, or its file's name."""
    prediction: AnswerText | None = None
    confidence: float | None = Field(default=None, ge=0, le=1)
    truth: AnswerText | None = None
    also_right: list[AnswerText] = Field(default=[], max_length=100, exclude_if=is_absent)
    """Where answers are typed, further ways to write the truth."""
    statement: str | None = Field(default=None, min_length=1, max_length=1_000, exclude_if=is_absent)
    """In a decision study, the prediction in a sentence, which is shown in its place."""
    return_if_acted: float | None = Field(default=None, ge=-1e100, le=1e100, exclude_if=is_absent)
    """In a decision study, what acting on the case earns."""

    @model_validator(mode="after")
    def _input_holds_no_explanation(self) -> Self:
        if isinstance(self.input, Parts | Picture) and (
            self.input.brings_advice
            or not all(isinstance(each, Text | Fields | Picture) for each in pieces_of(self.input))
        ):
            raise ValueError("an input can hold only texts, records and pictures")
        return self

    @property
    def parts(self) -> list[Section]:
        """The input, whatever its form."""
        if isinstance(self.input, Parts):
            return self.input.parts
        piece: BaseExplanation
        if isinstance(self.input, Picture):
            piece = self.input
        elif isinstance(self.input, str):
            piece = Text.model_construct(text=self.input)
        else:
            piece = Fields.model_construct(fields=self.input)
        return [Section.model_construct(content=piece)]

    @property
    def record(self) -> list[tuple[str, str]]:
        """The fields of all of its parts."""
        return [
            field for each in self.parts if isinstance(each.content, Fields) for field in each.content.fields
        ]

    @property
    def texts(self) -> list[tuple[str, str]]:
        """The heading and the words of each part that is a text, with line feeds for all line breaks."""
        written = (each for each in self.parts if isinstance(each.content, Text))
        return [(each.heading, "\n".join(getattr(each.content, "text", "").splitlines())) for each in written]

    @property
    def text(self) -> str | None:
        """All of its texts as one, in which words can be highlighted."""
        return BETWEEN_TEXTS.join(text for _, text in self.texts) or None

    @property
    def pictures(self) -> list[Picture]:
        """Those of its input."""
        return [each.content for each in self.parts if isinstance(each.content, Picture)]

    @property
    def option_values(self) -> list[str]:
        """What stands for each option in a stored answer, and in the exports."""
        return [each if isinstance(each, str) else each.file for each in self.options]

    def advised_by(self, explanation: BaseExplanation | None) -> Self:
        """Return the case with the explanation's own prediction and confidence, if it brings any."""
        if not (explanation and explanation.brings_advice):
            return self
        prediction, confidence = explanation.prediction or self.prediction, explanation.confidence
        # The item's confidence is in its own prediction, and says nothing of another.
        if confidence is None and prediction == self.prediction:
            confidence = self.confidence
        return self.model_copy(update={"prediction": prediction, "confidence": confidence})

    def meant_by(self, typed: str | None) -> str | None:
        """Return the truth or else the prediction, if an open answer is one of them in another spelling."""
        spellings = {folded(self.prediction): self.prediction} if self.prediction else {}
        if self.truth:
            spellings |= dict.fromkeys(map(folded, [self.truth, *self.also_right]), self.truth)
        return spellings.get(folded(typed)) if typed else None

    def option_fault(self, explanations: Mapping[str, BaseExplanation]) -> str | None:
        """Say why the options cannot be offered, if they cannot."""
        values = self.option_values
        if len(values) == 1:
            return "there is only one option"
        looks = [" ".join(unicodedata.normalize("NFC", each).split()) for each in values]
        if repeated := [each for each in looks if looks.count(each) > 1]:
            return f"the option “{repeated[0][:60]}” is given twice"
        named = {"the truth": self.truth, "the prediction": self.prediction}
        named |= {f"the prediction of “{name}”": each.prediction for name, each in explanations.items()}
        for role, value in named.items():
            if values and value is not None and value not in values:
                return f"{role}, “{value[:60]}”, is neither one of the options nor the letter of one"
        return None

    def explanation_fault(self, explanations: Mapping[str, BaseExplanation]) -> str | None:
        """Say why one of the explanations cannot be drawn for this case, if one cannot."""
        for name, explanation in explanations.items():
            for piece in pieces_of(explanation):
                if isinstance(piece, RandomScores) or (isinstance(piece, TokenScores) and not piece.tokens):
                    return f"the explanation “{name}” needs tokens and scores"
                if isinstance(piece, Map) and len(self.pictures) != 1:
                    return (
                        f"the map “{name}” is drawn over the input's picture, so the input needs exactly "
                        f"one, and it has {len(self.pictures)}"
                    )
        return None
