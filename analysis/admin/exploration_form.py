"""The Results page's choice of columns."""

from typing import Any, cast

from django import forms
from django.http import QueryDict

from analysis.services import explorations
from explainee.analysis.roles import export_roles
from explainee.errors import InputError
from studies.models import Study


class ExplorationForm(forms.Form):
    outcome = forms.ChoiceField()
    family = forms.ChoiceField(
        label="Kind of outcome",
        choices={
            "": "Read it from the values",
            "binary": "Binary: two answers",
            "ordinal": "Ordinal: the points of a scale",
            "continuous": "Continuous: a measurement",
        }.items(),
        required=False,
    )
    condition = forms.ChoiceField(label="Compare by", required=False)
    item = forms.ChoiceField(
        required=False, help_text="Participants and items are both treated as a sample from many more."
    )
    covariates = forms.MultipleChoiceField(
        widget=forms.CheckboxSelectMultiple,
        required=False,
        help_text="Each covariate is tested, adjusted for the others.",
    )
    split = forms.ChoiceField(
        label="Split by", required=False, help_text="Also compare the conditions within each value of this."
    )
    engine = forms.ChoiceField(
        label="Additive mixed model",
        choices={"": "None", "mgcv": "By mgcv", "builtin": "By the built-in engine"}.items(),
        required=False,
        help_text="It draws the covariates' curves. The tests are the same without it.",
    )

    def __init__(self, study: Study, data: QueryDict | None) -> None:
        names = explorations.columns_of(study)
        outcomes, defaults = explorations.outcomes_of(study), export_roles(["worker_id", *names])
        (condition,) = defaults.condition or ("",)
        outcome = (
            study.plan.outcome if study.plan and study.plan.outcome in outcomes else next(iter(outcomes))
        )
        # The page's other form has an engine too.
        super().__init__(
            data,
            initial={"outcome": outcome, "item": defaults.item, "condition": condition},
            auto_id="explore_%s",
        )
        self.study = study
        columns = [(name, name) for name in names]
        choices = {
            "outcome": list(outcomes.items()),
            "condition": [("", "Nothing"), *columns],
            "item": [("", "None"), *columns],
            "covariates": [each for each in columns if each[0] not in (defaults.item, condition)],
            "split": [("", "Nothing"), *((name, name) for name in explorations.splits_of(study))],
        }
        for name, offered in choices.items():
            cast(forms.ChoiceField, self.fields[name]).choices = offered

    def clean(self) -> dict[str, Any]:
        """An empty item or condition means that there is none. Anything else that is empty is left open."""
        options = {
            name: value
            for name, value in self.cleaned_data.items()
            if value or (name in ("item", "condition") and name in self.data)
        }
        try:
            explorations.check(self.study, options)
        except InputError as error:
            raise forms.ValidationError(str(error)) from error
        return options
