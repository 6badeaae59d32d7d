"""Limits that hold for all that comes in, but not for what an earlier release has stored."""

from dataclasses import dataclass
from typing import Annotated, Any

from pydantic import GetCoreSchemaHandler, GetJsonSchemaHandler, ValidationInfo
from pydantic_core import CoreSchema, core_schema

MAX_PAGE_CHARACTERS = 50_000
MAX_QUESTION_CHARACTERS = 2_000
MAX_WORDING_CHARACTERS = 1_000
MAX_WORD_CHARACTERS = 200

STORED = {"stored": True}
"""The context in which to validate what comes from the database."""


class _Limit:
    def check(self, value: Any) -> None:
        raise NotImplementedError

    def keywords(self) -> dict[str, float]:
        """As JSON Schema says it."""
        raise NotImplementedError

    def _validate(self, value: Any, info: ValidationInfo) -> Any:
        if info.context != STORED:
            self.check(value)
        return value

    def __get_pydantic_core_schema__(self, source: Any, handler: GetCoreSchemaHandler) -> CoreSchema:
        return core_schema.with_info_after_validator_function(self._validate, handler(source))

    def __get_pydantic_json_schema__(self, schema: CoreSchema, handler: GetJsonSchemaHandler) -> Any:
        return handler(schema) | self.keywords()


@dataclass(frozen=True)
class AtMost(_Limit):
    characters: int

    def check(self, value: str) -> None:
        if len(value) > self.characters:
            raise ValueError(f"has {len(value):,} characters, but the limit is {self.characters:,}")

    def keywords(self) -> dict[str, float]:
        return {"maxLength": self.characters}


@dataclass(frozen=True)
class Between(_Limit):
    least: int
    most: int

    def check(self, value: float) -> None:
        if not self.least <= value <= self.most:
            raise ValueError(f"must lie between {self.least:,} and {self.most:,}")

    def keywords(self) -> dict[str, float]:
        return {"minimum": self.least, "maximum": self.most}


PageText = Annotated[str, AtMost(MAX_PAGE_CHARACTERS)]
QuestionText = Annotated[str, AtMost(MAX_QUESTION_CHARACTERS)]
Wording = Annotated[str, AtMost(MAX_WORDING_CHARACTERS)]
"""A heading, or the label of an answer."""
Word = Annotated[str, AtMost(MAX_WORD_CHARACTERS)]
"""A token, a class or a category."""
