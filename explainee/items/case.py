"""One case of an items file: what the model read, what it said, and the explanations of that."""

import re
from typing import Annotated, Any, Self

from pydantic import BeforeValidator, Field, field_validator, model_validator

from explainee.design.explanations import MAX_TEXT_CHARACTERS, MAX_TOKENS, Explanation, TokenScores
from explainee.design.part import Label, Name, Part, require_different
from explainee.items.explanations import explanation_from
from explainee.items.values import (
    as_text,
    column_name,
    holds_null_character,
    is_missing,
    is_number,
    quoted,
    tidy,
)

MAX_ITEMS = 1_000
MAX_FIELDS = 100
MAX_EXPLANATIONS = 50
MAX_COVARIATES = 50
MAX_LABEL_CHARACTERS = 200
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


class Case(Part):
    """An item as a researcher brings it. It takes the short forms of the items file, and its own dump."""

    id: Label
    input: str | dict[str, str]
    """A text, or a record's fields in their order."""
    prediction: Label | None = None
    truth: Label | None = None
    confidence: float | None = None
    """The model's confidence in its prediction, from 0 to 1."""
    explanations: dict[Label, WrittenExplanation] = Field(default={}, max_length=MAX_EXPLANATIONS)
    covariates: dict[Name, Covariate] = Field(default={}, max_length=MAX_COVARIATES)
    stage: Label | None = None
    """Which stage's items it belongs to, in lower case."""
    targets: list[int] | None = Field(default=None, min_length=1, max_length=MAX_TOKENS)
    """In word rating, the tokens that can be asked about, counted from 0."""
    token_covariates: dict[Name, list[Covariate]] = Field(default={}, max_length=MAX_COVARIATES)
    """In word rating, a value for each token."""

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
    def _text_or_record(cls, value: object) -> str | dict[str, str]:
        if isinstance(value, dict):
            return _record(value)
        if is_missing(value):
            raise ValueError("must not be empty")
        if not isinstance(value, str):
            raise ValueError(f"must be a text or an object of fields, not {quoted(value)}")
        text = tidy(value)
        _require_at_most(len(text), MAX_TEXT_CHARACTERS, "characters")
        _require_at_most(len(text.split()), MAX_TOKENS, "tokens")
        return text

    @field_validator("prediction", "truth", mode="before")
    @classmethod
    def _class_as_text(cls, value: object) -> str | None:
        if is_missing(value):
            return None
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
                if not words or len(explanation.scores) != len(words):
                    raise ValueError(
                        f"the scores of {quoted(name)} number {len(explanation.scores)}, but the input's "
                        f"words {len(words)}. Give its tokens too"
                    )
                self.explanations[name] = TokenScores(tokens=words, scores=explanation.scores)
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
                raise ValueError(f"the target {target} is no token. They count from 0 to {len(tokens) - 1}")
        if len(set(targets)) < len(targets):
            raise ValueError("a target is listed twice")
        for name, values in self.token_covariates.items():
            if len(values) != len(tokens):
                raise ValueError(f"the tokens number {len(tokens)}, but the values of {name} {len(values)}")
        return self


def _given(value: object) -> dict[str, object]:
    """The entries of an object that have a value."""
    if is_missing(value):
        return {}
    if not isinstance(value, dict):
        raise ValueError('must be an object that gives each a name, as in {"name": …}')
    return {str(name): entry for name, entry in value.items() if not is_missing(entry)}


def _record(fields: dict[Any, object]) -> dict[str, str]:
    _require_at_most(len(fields), MAX_FIELDS, "fields")
    record = {}
    for written_name, value in fields.items():
        name = as_text(written_name)
        if not 0 < len(name) <= MAX_LABEL_CHARACTERS:
            raise ValueError(f"a field's name must have 1 to {MAX_LABEL_CHARACTERS} characters")
        if name in record:
            raise ValueError(f"two fields are called {quoted(name)}")
        try:
            record[name] = "" if is_missing(value) else as_text(value)
        except ValueError as error:
            raise ValueError(f"the field {quoted(name)} {error}") from error
    if not any(record.values()):
        raise ValueError("must not be empty")
    _require_at_most(sum(map(len, record.values())), MAX_TEXT_CHARACTERS, "characters")
    return record


def _require_at_most(count: int, limit: int, things: str) -> None:
    if count > limit:
        raise ValueError(f"has {count:,} {things}, but the limit is {limit:,}")
