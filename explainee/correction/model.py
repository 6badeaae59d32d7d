"""The perception model: how important a word looks, given its colour and its context."""

from functools import cache
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal, Self

import numpy as np
from pydantic import Field, model_validator

from explainee.correction.terms import Number, Part, Term
from explainee.errors import InputError
from explainee.text.covariates import CATEGORICAL_COVARIATES, require_language
from explainee.wording import counted, listed

if TYPE_CHECKING:
    from explainee.files import Source

Reference = Literal["average", "paper"]
REFERENCES: tuple[Reference, ...] = ("average", "paper")
Shipped = Literal["default", "paper"]
"""The terms that predict new readers, or all of the paper's."""
SHIPPED_NAMES: tuple[Shipped, ...] = ("default", "paper")
SHIPPED = Path(__file__).parent / "shipped"
# The largest model, with neighbours and interactions, has 57.
MAX_TERMS = 200
MAX_FILE_BYTES = 20_000_000

Curve = Annotated[list[Number], Field(min_length=2)]


class References(Part):
    """How important each saliency looks when nothing biases it, at equal steps from 0 to 1."""

    average: Curve
    """The mean prediction over the training rows."""
    paper: Curve
    """The prediction in `paper_context`, the median of 10,001 random contexts."""
    paper_context: dict[str, float | str]


class PerceptionModel(Part):
    """A fitted model's terms as tables, averaged over its participants and sentences."""

    format: Literal["explainee-perception-model"]
    version: Literal[1]
    language: str | None
    recipe: str | None
    """How the training covariates were computed; None if not by Explainee."""
    display: str
    simulated: bool
    credit: str = ""
    origin: dict[str, str | int]
    intercept: Number
    cut_points: list[Number]
    scale_points: list[int]
    spreads: dict[str, Number]
    """Standard deviations of worker_intercept, worker_slope, sentence_intercept and sentence_slope."""
    references: References
    longest_sentence: int | None = None
    """In tokens, among those that its readers saw. Without it, the term of sentence length tells."""
    least_slope: Number = Field(default=0, ge=0)
    """Colours move as if the saliency curve were at least this steep. Where it is flat, they would leap."""
    terms: Annotated[list[Term], Field(max_length=MAX_TERMS)]

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        for axis in (axis for term in self.terms for axis in term.axes):
            if bool(axis.levels) != (axis.covariate in CATEGORICAL_COVARIATES):
                raise ValueError(f"{axis.covariate} must have {'points' if axis.levels else 'levels'}")
        if "saliency" not in self.covariates:
            raise ValueError("there is no term for saliency")
        return self

    @classmethod
    def load(cls, path: "str | PathLike[str] | Source") -> Self:
        from explainee.files import Source, read_json

        source = Source.open(path, MAX_FILE_BYTES)
        model = read_json(source, cls)
        account = f"a perception model of {model.display!r}, with terms for {listed(model.covariates)}"
        source.understood.show(account, (), ())
        return model

    def save(self, path: str | PathLike[str]) -> None:
        from explainee.files import replacing

        with replacing(Path(path)) as file:
            file.write(self.model_dump_json() + "\n")

    @property
    def covariates(self) -> list[str]:
        return list(dict.fromkeys(name for term in self.terms for name in term.covariates))

    def predict(self, columns: Any) -> np.ndarray:
        """Latent importance for a DataFrame or dict with the columns of a ratings table.

        A covariate that is absent, NaN or an unseen label has its average effect.
        """
        unknown = np.full(len(columns["saliency"]), np.nan)
        known = {name: columns.get(name, unknown) for name in self.covariates}
        return self.intercept + np.sum([term.at(known) for term in self.terms], axis=0)

    def unbiased(self, saliency: np.ndarray, reference: Reference) -> np.ndarray:
        """Latent importance of each saliency in the reference context."""
        if reference not in REFERENCES:
            raise InputError(f"The reference must be 'average' or 'paper', not {reference!r}.")
        curve = getattr(self.references, reference)
        return np.interp(saliency, np.linspace(0, 1, len(curve)), curve)

    def require_recipe(self, recipe: str) -> None:
        """Refuse covariates that were made another way than those the model was fitted on."""
        language = recipe.partition("-")[0]
        if self.language not in (None, language):
            raise InputError(
                f"The perception model is for the language {self.language!r}, but the text is in "
                f"{language!r}. Use a model of the text's language."
            )
        if self.recipe not in (None, recipe):
            raise InputError(
                f"The perception model was fitted on covariates of the recipe {self.recipe!r}, but these are "
                f"made by {recipe!r}. Use a model fitted on the same recipe."
            )

    def __repr__(self) -> str:
        terms = counted(len(self.terms), "term")
        return f"<PerceptionModel of {self.display!r}, recipe {self.recipe}, {terms}>"

    __str__ = __repr__


@cache
def shipped_model(language: str, name: Shipped = "default") -> PerceptionModel:
    """A model fitted on the ratings that Schuff et al. (2022) published for this language."""
    require_language(language)
    return PerceptionModel.model_validate_json((SHIPPED / shipped_file(language, name)).read_bytes())


def shipped_file(language: str, name: str) -> str:
    return f"{language}.json" if name == "default" else f"{language}-{name}.json"
