"""One case of an items file: what the model read, what it said, and the explanations of that."""

import re
from typing import Annotated, Any, Self

from pydantic import BeforeValidator, Field, ValidationInfo, field_validator, model_validator

from explainee.design.content import Content
from explainee.design.explanations import (
    MAX_TEXT_CHARACTERS,
    MAX_TOKENS,
    Explanation,
    Picture,
    RandomScores,
    TokenScores,
)
from explainee.design.part import Label, Name, Part, require_different
from explainee.items.explanations import explanation_from, names_a_picture, parts_from, picture_from
from explainee.items.values import (
    MAX_LABEL_CHARACTERS,
    as_text,
    column_name,
    holds_null_character,
    is_missing,
    is_number,
    quoted,
    record_from,
    require_at_most,
    tidy,
)

MAX_ITEMS = 2_000
MAX_EXPLANATIONS = 50
MAX_COVARIATES = 50
NO_EXPLANATION = "none"
"""The condition without an explanation, whose name no explanation can take."""


def _covariate(value: object) -> object:
    if is_number(value):
        return value
    text = as_text(value)
    if len(text) > MAX_LABEL_CHARACTERS:
        raise ValueError(f"has {len(text):,} characters, but the limit is {MAX_LABEL_CHARACTERS}")
    return text


# With the number first, a refusal of infinity says that the number must be finite.
Covariate = Annotated[float | str, BeforeValidator(_covariate)]
WrittenExplanation = Annotated[Explanation, BeforeValidator(explanation_from)]


class Case(Content):
    """An item as a researcher brings it. It takes the short forms of the items file, and its own dump."""

    id: Label
    explanations: dict[Label, WrittenExplanation] = Field(default={}, max_length=MAX_EXPLANATIONS)
    covariates: dict[Name, Covariate] = Field(default={}, max_length=MAX_COVARIATES)
    stage: Label | None = None
    """Which stage's items it belongs to, in lower case."""
    targets: list[int] | None = Field(default=None, min_length=1, max_length=MAX_TOKENS)
    """In word rating, the tokens that can be asked about, counted from 0."""
    token_covariates: dict[Name, list[Covariate]] = Field(default={}, max_length=MAX_COVARIATES)
    """In word rating, a value for each token."""

    @property
    def content(self) -> Content:
        """What a study stores of it as an item's data."""
        return Content.model_construct(**{name: getattr(self, name) for name in Content.model_fields})

    @property
    def tokens(self) -> list[str]:
        """What `targets` and `token_covariates` count: the scored tokens, or else the text's words."""
        scored = self._scored_tokens()
        return scored[0] if scored else self._words()

    def _words(self) -> list[str]:
        return self.input.split() if isinstance(self.input, str) else []

    def _scored_tokens(self) -> list[list[str]]:
        return [
            each.tokens
            for each in self.explanations.values()
            if isinstance(each, TokenScores) and each.tokens
        ]

    @field_validator("*", mode="before")
    @classmethod
    def _can_be_stored(cls, value: object) -> object:
        if holds_null_character(value):
            raise ValueError("holds a null character, which the database cannot store")
        return value

    @field_validator("id", mode="before")
    @classmethod
    def _id_as_text(cls, value: object) -> str:
        if is_missing(value):
            raise ValueError("must not be empty")
        return as_text(value)

    @field_validator("input", mode="before")
    @classmethod
    def _input_in_any_form(cls, value: object) -> object:
        if isinstance(value, dict):
            return _input_from_keys(value)
        if isinstance(value, Part):
            return value
        if isinstance(value, list) and value and all(_is_pair(each) for each in value):
            return record_from(dict(value))
        if is_missing(value):
            raise ValueError("must not be empty")
        if not isinstance(value, str):
            raise ValueError(f"must be a text, an object of fields, a picture or parts, not {quoted(value)}")
        text = tidy(value)
        require_at_most(len(text), MAX_TEXT_CHARACTERS, "characters")
        require_at_most(len(text.split()), MAX_TOKENS, "tokens")
        return picture_from(text) if names_a_picture(text) else text

    @field_validator("options", mode="before")
    @classmethod
    def _texts_or_pictures(cls, value: object) -> list[object]:
        given = _listed(value)
        if any(map(is_missing, given)):
            raise ValueError("one of them is empty")
        # An exam's option can be a file's name, but hardly all of its options.
        are_pictures = all(isinstance(each, str) and names_a_picture(tidy(each)) for each in given)
        return [_option(each, are_pictures) for each in given]

    @field_validator("also_right", mode="before")
    @classmethod
    def _spellings(cls, value: object) -> list[str]:
        return [as_text(each) for each in _listed(value) if not is_missing(each)]

    @field_validator("prediction", "truth", mode="before")
    @classmethod
    def _class_as_text(cls, value: object, info: ValidationInfo) -> str | None:
        if is_missing(value):
            return None
        if info.data.get("options"):
            return as_text(value)
        # A data frame writes the class 1 as 1.0 once its column has a gap.
        return re.sub(r"^(-?\d+)[.,]00?$", r"\1", as_text(value))

    @field_validator("confidence", mode="before")
    @classmethod
    def _share(cls, value: Any) -> float | None:
        if is_missing(value):
            return None
        if isinstance(value, str):
            raise ValueError(f"must be a number without quotation marks, not the text {quoted(value)}")
        if not is_number(value) or not 0 <= value <= 1:
            raise ValueError(f"must be a number from 0 to 1, such as 0.81, not {quoted(value)}")
        return value

    @field_validator("stage", mode="before")
    @classmethod
    def _stage_in_lower_case(cls, value: object) -> str | None:
        return None if is_missing(value) else as_text(value).lower()

    @field_validator("explanations", mode="before")
    @classmethod
    def _named_explanations(cls, value: object) -> dict[str, object]:
        given = _given(value)
        names = [name.strip() for name in given]
        require_different(names, "explanations")
        if NO_EXPLANATION in map(str.casefold, names):
            raise ValueError(f"{NO_EXPLANATION!r} is the condition without an explanation. Use another name")
        return dict(zip(names, given.values(), strict=True))

    @field_validator("covariates", "token_covariates", mode="before")
    @classmethod
    def _named_as_columns(cls, value: object) -> dict[str, object]:
        given = _given(value)
        names = [column_name(name) for name in given]
        require_different(names, "columns of the exports")
        return dict(zip(names, given.values(), strict=True))

    @model_validator(mode="after")
    def _scores_have_tokens(self) -> Self:
        words = self._words()
        for name, explanation in self.explanations.items():
            if isinstance(explanation, TokenScores) and explanation.tokens is None:
                if not words:
                    raise ValueError(
                        f"the input is no text, so the scores of {quoted(name)} have no words to belong to. "
                        "If one column holds the text, choose it as the input"
                    )
                if len(explanation.scores) != len(words):
                    raise ValueError(
                        f"{quoted(name)} has {len(explanation.scores)} scores, but the input has "
                        f"{len(words)} words. Give one score for each word, or give its tokens too"
                    )
                self.explanations[name] = explanation.model_copy(update={"tokens": words})
        # Only word rating takes random scores.
        drawn = {name: each for name, each in self.explanations.items() if not isinstance(each, RandomScores)}
        if fault := self.explanation_fault(drawn):
            raise ValueError(fault)
        return self

    @model_validator(mode="after")
    def _word_rating_fits_the_tokens(self) -> Self:
        if self.targets is None and not self.token_covariates:
            return self
        tokens = self.tokens
        if not tokens:
            raise ValueError("targets and token_covariates need a text, not a record")
        if any(scored != tokens for scored in self._scored_tokens()):
            raise ValueError("targets and token_covariates need the same tokens in every explanation")
        targets = self.targets or []
        for target in targets:
            if not 0 <= target < len(tokens):
                raise ValueError(
                    f"the target {target} is not the index of a token. Tokens count from 0 to "
                    f"{len(tokens) - 1}"
                )
        if len(set(targets)) < len(targets):
            raise ValueError("a target is listed twice")
        for name, values in self.token_covariates.items():
            if len(values) != len(tokens):
                raise ValueError(
                    f"there are {len(tokens)} tokens but {len(values)} values of {name}. Give one for each "
                    "token"
                )
        return self


FILE_KEYS = frozenset(Case.model_fields) - {"statement", "return_if_acted"}


def _is_pair(value: object) -> bool:
    return (
        isinstance(value, list | tuple) and len(value) == 2 and all(isinstance(each, str) for each in value)
    )


def _input_from_keys(written: dict[Any, object]) -> object:
    if written.get("type") in ("picture", "parts") and written.keys() & {"file", "parts"}:
        return explanation_from(written)
    if set(written) in ({"picture"}, {"picture", "description"}):
        return explanation_from(written)
    if isinstance(written.get("parts"), list):
        if len(written) > 1:
            raise ValueError('has other keys beside "parts". Make them a part too')
        return parts_from(written["parts"], of_input=True)
    return record_from(written)


def _listed(value: object) -> list[object]:
    if is_missing(value):
        return []
    if not isinstance(value, list):
        raise ValueError(f'must be a list, as in ["Femur", "Tibia"], not {quoted(value)}')
    return value


def _option(written: object, is_picture: bool) -> str | Picture:
    if not isinstance(written, dict | Picture):
        return picture_from(as_text(written)) if is_picture else as_text(written)
    if isinstance(written, dict) and set(written) == {"text"}:
        return as_text(written["text"])
    option = explanation_from(written)
    if not isinstance(option, Picture) or option.brings_advice:
        raise ValueError('each must be a text, or a picture as in {"picture": "a.png"}')
    return option


def _given(value: object) -> dict[str, object]:
    """The entries of an object that have a value."""
    if is_missing(value):
        return {}
    if not isinstance(value, dict):
        raise ValueError('must be an object that gives each a name, as in {"name": …}')
    return {str(name): entry for name, entry in value.items() if not is_missing(entry)}
