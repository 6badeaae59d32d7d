from typing import Any

from django import forms
from django.urls import reverse
from django.utils.html import format_html

from justification.models import DataSet
from justification.services.material import use_data_set
from studies.kinds import MaterialForm
from studies.limits import MAX_ITEMS
from studies.models import visible_to


class DataSetField(forms.ModelChoiceField):
    def label_from_instance(self, obj: Any) -> str:
        return f"{obj} ({obj.size:,} rows, {obj.created_at:%d %b %Y, %H:%M})"


class DecisionMaterialForm(MaterialForm):
    data_set = DataSetField(DataSet.objects.none(), label="Justified data set", empty_label=None)
    act_on = forms.ChoiceField(
        label="Acting is right on",
        help_text="The class on which a participant should act: for stocks, rise. It is the positive class.",
    )
    count = forms.IntegerField(
        label="Cases",
        min_value=1,
        max_value=MAX_ITEMS,
        initial=24,
        help_text="Drawn by the study's seed. Each participant decides on all, and sees no name or id.",
    )
    wrong_percent = forms.IntegerField(
        label="Wrong advice (%)",
        min_value=0,
        max_value=100,
        required=False,
        help_text="Blank draws at random. A good model errs too rarely to show who rejects wrong advice.",
    )

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        fields: dict[str, Any] = self.fields
        ready = visible_to(self.user, DataSet).filter(size__isnull=False, has_outcomes=True)
        fields["data_set"].queryset = ready
        fields["data_set"].help_text = format_html(
            'It needs the true outcomes. To get one, <a href="{}">train or upload a classifier</a>.',
            reverse("admin:justification_classifier_add"),
        )
        labels = dict.fromkeys(label for data_set in ready for label in data_set.classes)
        fields["act_on"].choices = [("", "Choose a class"), *((label, label) for label in labels)]
        self.initial = {key: self.study.settings.get(key) for key in ("act_on", "wrong_percent")}

    def save(self) -> None:
        use_data_set(self.study, **self.cleaned_data)
