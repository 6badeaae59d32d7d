"""What the forms of both kinds of power plan share."""

import re
from typing import Any

from django import forms

from explainee.errors import InputError
from explainee.power.plan import HOURLY_COST, PARTICIPANTS, REPLICATES, PlanError, sizes_in


class NumbersField(forms.CharField):
    """Several numbers, with commas or spaces between them."""

    def __init__(self, *, whole: bool = False, **options: Any) -> None:
        super().__init__(**options)
        self.whole = whole

    def prepare_value(self, value: Any) -> Any:
        return ", ".join(f"{each:g}" for each in value) if isinstance(value, list | tuple) else value

    def clean(self, value: Any) -> list[float]:
        text = super().clean(value).replace("−", "-")
        if not self.whole and re.search(r"(^|[\s-])0,\d", text):
            raise forms.ValidationError("Write decimals with a point, and a space after each comma.")
        try:
            return (
                [*map(int, sizes_in(text))] if self.whole else [*map(float, text.replace(",", " ").split())]
            )
        except ValueError:
            kind = "whole numbers" if self.whole else "numbers"
            raise forms.ValidationError(f"Enter {kind} with commas between them.") from None


class PlanForm(forms.Form):
    participants = NumbersField(
        whole=True, initial=PARTICIPANTS, help_text="The sizes to try, each for the whole study."
    )
    cost = forms.FloatField(
        label="Cost of one participant",
        required=False,
        help_text=f"With fees, in any currency. By default, {HOURLY_COST:g} an hour.",
    )
    excluded = forms.FloatField(
        label="Excluded (%)",
        initial=0,
        min_value=0,
        max_value=90,
        help_text="The percentage of participants who are paid, but excluded and replaced.",
    )
    alpha = forms.FloatField(label="Significance level", initial=0.05)
    replicates = forms.IntegerField(
        initial=REPLICATES,
        help_text="How many studies to simulate at each size. More give a more exact answer.",
    )
    seed = forms.IntegerField(initial=0)

    def shared_settings(self) -> dict[str, Any]:
        settings = {name: self.cleaned_data[name] for name in PlanForm.base_fields}
        return settings | {"excluded": settings["excluded"] / 100}

    def show_error(self, error: InputError) -> None:
        """Beside the field that is to blame, where there is one."""
        if isinstance(error, PlanError) and error.setting in self.fields:
            self.add_error(error.setting, error.reason)
        else:
            self.add_error(None, str(error))
