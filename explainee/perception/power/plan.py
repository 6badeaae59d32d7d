"""What a power analysis simulates."""

import random
from collections.abc import Sequence
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError, field_validator, model_validator

from explainee.correction import PerceptionModel
from explainee.errors import InputError
from explainee.perception.columns import PLAIN_NAMES, SALIENCY
from explainee.text import Sentence, covariate_recipe, word_covariates

SCALABLE = tuple(name for name in PLAIN_NAMES if name != SALIENCY)
PARTICIPANTS, TRIALS, REPLICATES = (10, 20, 30, 50, 80), 150, 100
MAX_RATINGS = 200_000
MAX_SENTENCES = 2_000
# For a cost that is not given: pay and fees for an hour, and the time for consent and for each rating.
HOURLY_COST, OPENING_SECONDS, RATING_SECONDS = 16.0, 180, 8


class Plan(BaseModel):
    """In the planned study, everyone rates one word of each of the same `trials` sentences."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    version: Literal[1] = 1
    model: PerceptionModel
    """Taken as the truth about readers."""
    scales: dict[str, Annotated[float, Field(ge=-10, le=10)]] = {}
    """By covariate, a factor on its effect and on its interactions. "all" stands for every other one."""
    participants: tuple[Annotated[int, Field(ge=2, le=1000)], ...] = Field(
        PARTICIPANTS, min_length=1, max_length=12
    )
    trials: int = Field(TRIALS, ge=5, le=1000)
    words: list[list[dict[str, Any]]] = []
    """For each sentence, its words' covariates; with those of the scores, unless scores are random.

    Without any, sentences are made up to resemble the model's.
    """
    analysis: Literal["main", "interactions"] = "main"
    alpha: float = Field(0.05, gt=0, le=0.5)
    holm: bool = False
    replicates: int = Field(REPLICATES, ge=1, le=2000)
    cost: float | None = Field(None, gt=0, le=1e6)
    """Of one participant, fees included, in any currency."""
    excluded: float = Field(0, ge=0, le=0.9)
    """The share of participants who are paid, but excluded and replaced."""
    seed: int = Field(0, ge=0)

    @field_validator("participants")
    @classmethod
    def _increasing(cls, sizes: tuple[int, ...]) -> tuple[int, ...]:
        return tuple(sorted(set(sizes)))

    @model_validator(mode="after")
    def _possible(self) -> Self:
        if unknown := sorted(set(self.model.covariates) - {SALIENCY, *SCALABLE}):
            raise ValueError(f"The model has a covariate that cannot be simulated: {', '.join(unknown)}")
        cuts = self.model.cut_points
        if cuts != sorted(cuts) or len(self.model.scale_points) != len(cuts) + 1:
            raise ValueError("The model's cut points must increase, and be one fewer than its scale points")
        if not self.covariates:
            raise ValueError("The model has no effect but that of saliency, so there is no bias to detect")
        if absent := [name for name in self.scales if name not in ("all", *self.covariates)]:
            raise ValueError(
                f"The model has no effect of {absent[0]} to scale, only of {', '.join(self.covariates)}"
            )
        if self.participants[0] * self.trials < 30 or self.participants[-1] * self.trials > MAX_RATINGS:
            raise ValueError(
                f"Participants times trials must be between 30 and {MAX_RATINGS:,} at every size"
            )
        if 0 < len(self.words) < self.trials:
            raise ValueError(f"{self.trials} trials need as many sentences, but there are {len(self.words)}")
        return self

    @property
    def covariates(self) -> list[str]:
        return [name for name in SCALABLE if name in self.model.covariates]

    @property
    def factors(self) -> dict[str, float]:
        return {name: self.scales.get(name, self.scales.get("all", 1)) for name in self.covariates}

    @property
    def cost_of_one(self) -> float:
        """Of one participant who is paid."""
        return self.cost or round(HOURLY_COST * (OPENING_SECONDS + RATING_SECONDS * self.trials) / 3600, 2)

    @property
    def cost_of_usable(self) -> float:
        return self.cost_of_one / (1 - self.excluded)


def make_plan(
    model: PerceptionModel, sentences: Sequence[Sentence] = (), language: str | None = None, **settings: Any
) -> Plan:
    """`settings` are the fields of `Plan`. `language` is that of the sentences, by default the model's."""
    language = language or model.language or "en"
    if len(sentences) > MAX_SENTENCES:
        sentences = random.Random(0).sample(sentences, MAX_SENTENCES)
    if sentences:
        model.require_recipe(covariate_recipe(language))
        settings["words"] = [word_covariates(sentence, language) for sentence in sentences]
    try:
        return Plan(model=model, **settings)
    except ValidationError as error:
        first = error.errors()[0]
        message = first["msg"].removeprefix("Value error, ")
        raise InputError(f"{first['loc'][0]}: {message}." if first["loc"] else f"{message}.") from None
