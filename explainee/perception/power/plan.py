"""What a power analysis of readers' biases simulates."""

import random
from collections.abc import Sequence
from typing import Annotated, Any, Literal, Self

from pydantic import Field, model_validator

from explainee.correction import PerceptionModel
from explainee.perception.columns import PLAIN_NAMES, SALIENCY
from explainee.power.plan import MAX_ANSWERS, BasePlan, PlanError, checked
from explainee.text import Sentence, covariate_recipe, word_covariates

SCALABLE = tuple(name for name in PLAIN_NAMES if name != SALIENCY)
TRIALS = 150
MAX_SENTENCES = 2_000


class Plan(BasePlan):
    """In the planned study, everyone rates one word of each of the same `trials` sentences.

    Without conditions, there is one display.
    """

    version: Literal[2] = 2
    model: PerceptionModel
    """Taken as the truth about the average reader."""
    scales: dict[str, Annotated[float, Field(ge=-10, le=10)]] = {}
    """By covariate, a factor on its effect and on its interactions. "all" stands for every other one."""
    bias_left: float = Field(0, ge=-10, le=10)
    """With several conditions, a further factor on every bias in the last one."""
    trials: int = Field(TRIALS, ge=5, le=1000)
    """In all of a participant's conditions together."""
    other_screens: int = Field(0, ge=0)
    """Those that are paid for but not analysed, such as traps."""
    words: list[list[dict[str, Any]]] = []
    """For each sentence, its words' covariates; with those of the scores, unless scores are random.

    Without any, sentences are made up to resemble the model's.
    """
    analysis: Literal["main", "interactions"] = "main"
    holm: bool = False

    @model_validator(mode="after")
    def _model_can_be_simulated(self) -> Self:
        if unknown := sorted(set(self.model.covariates) - {SALIENCY, *SCALABLE}):
            raise PlanError("model", f"It has a covariate that cannot be simulated: {', '.join(unknown)}.")
        cuts = self.model.cut_points
        if cuts != sorted(cuts) or len(self.model.scale_points) != len(cuts) + 1:
            raise PlanError("model", "Its cut points must increase, and be one fewer than its scale points.")
        if not self.covariates:
            raise PlanError(
                "model",
                "It has no effect but that of saliency, so there is no bias to detect. Choose another model.",
            )
        if absent := [name for name in self.scales if name not in ("all", *self.covariates)]:
            known = ", ".join(self.covariates)
            raise PlanError("scales", f"The model has no effect of {absent[0]} to scale, only of {known}.")
        return self

    @model_validator(mode="after")
    def _study_can_be_run(self) -> Self:
        if self.participants[0] * self.trials < 30 or self.participants[-1] * self.trials > MAX_ANSWERS:
            raise PlanError(
                "participants",
                f"Participants times ratings must be between 30 and {MAX_ANSWERS:,} at every size.",
            )
        if 0 < len(self.words) < self.trials:
            raise PlanError(
                "trials", f"{self.trials} ratings need as many sentences, but there are {len(self.words)}."
            )
        if self.analysis == "interactions" and len(self.conditions) > 1:
            raise PlanError(
                "analysis",
                "A study of several conditions is analysed without interactions. Choose the main effects.",
            )
        return self

    @property
    def covariates(self) -> list[str]:
        return [name for name in SCALABLE if name in self.model.covariates]

    @property
    def factors(self) -> dict[str, float]:
        return {name: self.scales.get(name, self.scales.get("all", 1)) for name in self.covariates}

    @property
    def screens(self) -> int:
        return self.trials + self.other_screens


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
    return checked(Plan, model=model, **settings)
