"""The Results page's choice of columns."""

from typing import Any, cast

from django import forms
from django.http import QueryDict

from analysis.services import explorations
from explainee.errors import InputError
from explainee.outcomes.exports import default_roles
from paradigms.word_rating.forms import FitForm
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
        help_text="Each is tested, allowing for the others.",
    )
    engine = FitForm.base_fields["engine"]

    def __init__(self, study: Study, data: QueryDict | None) -> None:
        names = explorations.columns_of(study)
        defaults = default_roles(names)
        # The page's other form has an engine too.
        super().__init__(data, initial=vars(defaults), auto_id="explore_%s")
        self.study = study
        columns = [(name, name) for name in names]
        choices = {
            "outcome": [(name, name) for name in explorations.outcomes_among(names)],
            "condition": [("", "Nothing"), *columns],
            "item": [("", "None"), *columns],
            "covariates": [each for each in columns if each[0] not in (defaults.item, defaults.condition)],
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
