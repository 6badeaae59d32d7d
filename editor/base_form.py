from collections.abc import Mapping
from copy import deepcopy
from typing import Any

from pydantic import BaseModel, ValidationError

from editor import edits
from editor.edits import Json
from explainee.errors import InputError
from studies.forms import GuardedForm
from studies.models import Study
from studies.services import drafts

NAME_RULE = "Use only Latin letters, digits and single hyphens or underscores between them"


class DesignForm(GuardedForm):
    """Edits one part of a draft's design, which its page's query names."""

    heading = ""
    intro = ""

    def __init__(self, data: Any, files: Any, *, study: Study, query: Mapping[str, str]) -> None:
        super().__init__(data, files)
        self.study = study
        self.query = query
        self.design = drafts.design_of(study)
        self.preview_stage: int | None = None
        self.preview_condition = ""
        self.set_up()

    def set_up(self) -> None:
        """Add the fields, with their initial values, and say what the preview shows."""

    def edit(self, design: Json) -> None:
        """Put the cleaned values into the design."""
        raise NotImplementedError

    def edited_design(self) -> Json:
        design = deepcopy(self.design)
        self.edit(design)
        edits.repoint_traps(design)
        return design

    def also_watched(self) -> dict[str, object]:
        return {"the design": str(self.design)}

    def number(self, name: str) -> int | None:
        digits = self.query.get(name, "")
        return int(digits) if digits.isdecimal() and len(digits) < 5 else None

    def checked(self, part: type[BaseModel], values: Json) -> Json:
        """The part as JSON. What is wrong with it is said in the words of this form."""
        try:
            return part.model_validate(values).model_dump(mode="json")
        except ValidationError as error:
            problem = error.errors()[0]
            name = next((each for each in problem["loc"] if each in self.fields), None)
            cause = problem["msg"].removeprefix("Value error, ")
            if problem["type"] == "string_pattern_mismatch":
                cause = "It must contain {answer}" if problem["loc"][-1] == "text" else NAME_RULE
            cause = f"{cause[0].upper()}{cause[1:]}."
            raise InputError(f"{self[str(name)].label}: {cause}" if name else cause) from error
