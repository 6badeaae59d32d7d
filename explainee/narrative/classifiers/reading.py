"""A model file or a dict, as the kind of model that it holds."""

from os import PathLike
from typing import Any

from pydantic import RootModel, ValidationError

from explainee.errors import InputError
from explainee.files import Source, read_json
from explainee.files.documents import first_problem
from explainee.narrative.classifiers.linear import LinearModel
from explainee.narrative.classifiers.model_file import ModelFile
from explainee.narrative.classifiers.trees import TreeModel
from explainee.wording import counted, listed

MAX_MODEL_BYTES = 100_000_000


def read_model(model: ModelFile | dict[str, Any] | str | PathLike[str] | Source) -> ModelFile:
    if isinstance(model, ModelFile):
        return model
    if isinstance(model, dict):
        try:
            return _shape(model).model_validate(model)
        except ValidationError as error:
            raise InputError(f"The model: {first_problem(error)}") from error
    source = Source.open(model, MAX_MODEL_BYTES)
    if source.suffix in (".pkl", ".pickle", ".joblib") or source.data.startswith(b"\x80"):
        raise source.error(
            "this is a pickle, which is never loaded because it can run code. "
            "Write the model as JSON with explainee.narrative.export_model."
        )
    found = read_json(source, _shape(read_json(source, RootModel[dict[str, Any]]).root))
    classes = listed(map(str, found.classes))
    source.understood.show(f"a classifier of {classes}, by {counted(len(found.columns), 'column')}", (), ())
    return found


def _shape(document: dict[str, Any]) -> type[ModelFile]:
    return TreeModel if "trees" in document else LinearModel
