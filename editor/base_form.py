from collections.abc import Mapping
from copy import deepcopy
from typing import Any

from django import forms
from pydantic import BaseModel, ValidationError

from editor import edits
from editor.edits import Json
from explainee.design.conditions import EVERYONE, WITH_A_MODEL, WITHOUT_A_MODEL
from explainee.errors import InputError
from studies.forms import GuardedForm
from studies.models import Study
from studies.registry import task_of
from studies.services import drafts

NAME_RULE = "Use only Latin letters, digits and single hyphens or underscores between them"
CHOSEN = "chosen"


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

    def offer_audience(self, label: str, help_text: str) -> None:
        """Add the fields that say who gets the stage or the question in `initial`."""
        rules = (
            [EVERYONE, WITH_A_MODEL, WITHOUT_A_MODEL]
            if task_of(self.study).template.hides_the_model
            else [EVERYONE]
        )
        choices = {rule: rule.capitalize() for rule in rules} | {CHOSEN: "The conditions that I choose"}
        self.fields["shown_to"] = forms.ChoiceField(
            label=label, choices=choices.items(), required=False, help_text=help_text
        )
        self.fields["conditions"] = forms.MultipleChoiceField(
            choices=self.study.condition_labels.items(), required=False, widget=forms.CheckboxSelectMultiple
        )
        if isinstance(audience := self.initial.get("shown_to"), list):
            self.initial = {**self.initial, "shown_to": CHOSEN, "conditions": audience}

    def take_audience(self) -> Json:
        """Take the fields of `offer_audience` out of the cleaned values, and return what they say."""
        rule, keys = self.cleaned_data.pop("shown_to", None), self.cleaned_data.pop("conditions", None)
        if rule == CHOSEN and not keys:
            raise InputError("Conditions: Tick at least one.")
        return {"shown_to": keys if rule == CHOSEN else rule} if rule else {}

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
