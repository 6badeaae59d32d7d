"""What a word-rating study stores: its settings, its items and its trials."""

from typing import Annotated, Literal, NotRequired, Self

from pydantic import Field, model_validator
from typing_extensions import TypedDict

from explainee.correction import PerceptionModel, Reference
from explainee.design.limits import MAX_WORD_CHARACTERS, AtMost, Between, Word
from explainee.design.part import Name, Part
from explainee.items import samples
from explainee.text import MAX_TOKENS
from studies.task import Settings, Shown

SAMPLE_SOURCE = "the model-written samples that come with Explainee"
EXPLANATION = "saliency"
# Far finer than a screen can show.
DECIMALS = 5


class WordRatingSettings(Settings):
    public_names = (
        "covariate_recipe",
        "perception_model",
        "reference",
        "cautious",
        "only_where_it_helps",
    )
    neutral_sources = {
        "source": "the researcher's material",
        "score_source": "the researcher's saliencies",
        "model_source": "an earlier study",
    }
    shipped_sources = (SAMPLE_SOURCE, samples.SAMPLE_SOURCE)

    covariate_recipe: str = ""
    """The version of the definitions by which the items' covariates were worked out."""
    perception_model: PerceptionModel | None = None
    """What a corrected heatmap corrects for."""
    model_source: str = ""
    """In a follow-up, the analysis that gave the perception model."""
    reference: Reference = "average"
    cautious: bool = False
    """Whether sentences longer than the model has seen are corrected only gently."""
    only_where_it_helps: bool = False
    """Whether a word is corrected only where the published readers are expected to gain by it."""
    source: str = "a corpus"
    """Where the sentences came from. This and the rest only record the choices made under Material."""
    sources: dict[str, str] = {}
    """For items from files, the file of each stage."""
    score_source: str = ""
    corpus: int | None = None
    score_set: int | None = None
    min_tokens: int = 1
    max_tokens: int = MAX_TOKENS
    plain_only: bool = True
    sample_seed: int = 1


class WordCovariates(TypedDict):
    word_length: Annotated[int, Between(1, MAX_WORD_CHARACTERS)]
    sentence_length: Annotated[int, Between(1, MAX_TOKENS)]
    word_position: Annotated[int, Between(1, MAX_TOKENS)]
    capitalization: Literal["all_upper", "first_upper", "other"]
    dependency_relation: Word | None
    relative_word_frequency: Annotated[float, Between(0, 1)] | None
    lemma_polarity: NotRequired[Annotated[float, Between(-1, 1)] | None]


class SentenceData(Part):
    covariates: list[WordCovariates]
    tokens: list[Annotated[str, Field(min_length=1), AtMost(MAX_WORD_CHARACTERS)]] = Field(
        min_length=1, max_length=MAX_TOKENS
    )
    marked: bool
    """Whether a bracket marks the token to rate, because naming it would not tell which one is meant."""
    targets: list[Annotated[int, Field(ge=0)]] | None = Field(default=None, min_length=1)
    """The tokens from which the one to rate is drawn, counted from 0. Without them, any can be."""
    token_covariates: dict[Name, list[Word | float]] = {}
    """The researcher's own, each with a value for every token. They join the export and the model."""

    @model_validator(mode="after")
    def _covariates_for_each_token(self) -> Self:
        lengths = {len(self.covariates), *map(len, self.token_covariates.values())}
        if lengths != {len(self.tokens)}:
            raise ValueError("covariates need one entry for each token")
        if max(self.targets or [0]) >= len(self.tokens):
            raise ValueError(f"the targets must be below {len(self.tokens)}, since tokens count from 0")
        return self


class ShownSentence(Shown):
    display: str
    """The condition's key."""
    tokens: list[str]
    scores: list[float]
    corrected: list[float] | None = None
    reader: dict[str, float] | None = None
    """In a personal condition, the participant's estimated coefficients, for which it was corrected."""
    target: int
    marked: bool
    saliency: float
    """The size of the target's score. It stands apart from the list, so that the database can sum it up."""

    @property
    def sizes(self) -> list[float]:
        return [abs(score) for score in self.scores]

    @property
    def drawn(self) -> list[float]:
        return self.corrected or self.scores
