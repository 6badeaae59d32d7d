from typing import Any

from django import forms
from django.urls import reverse
from django.utils.html import format_html

from explainee.errors import InputError
from explainee.wording import counted
from justification.models import DataSet
from paradigms.decision.data import DecisionSettings
from paradigms.decision.material import USUAL_COUNT, use_data_set
from studies.forms import MaterialForm
from studies.limits import MAX_ITEMS
from studies.models import visible_to
from studies.registry import task_of


class DataSetField(forms.ModelChoiceField):
    def label_from_instance(self, obj: Any) -> str:
        return f"{obj} ({counted(obj.size, 'row')}, {obj.created_at:%d %b %Y, %H:%M})"


class CasesForm(MaterialForm):
    data_set = DataSetField(DataSet.objects.none(), label="Justified data set", empty_label=None)
    act_on = forms.ChoiceField(
        label="Acting is right on",
        help_text="The class on which a participant should act: for stocks, rise. It is the positive class.",
    )
    count = forms.IntegerField(
        label="Cases",
        min_value=1,
        max_value=MAX_ITEMS,
        required=False,
        help_text=(
            f"Empty draws {USUAL_COUNT}, or all if there are fewer. They are drawn by the study's seed. Each "
            "participant decides on all, and sees no name or id."
        ),
    )
    wrong_percent = forms.IntegerField(
        label="Wrong advice (%)",
        min_value=0,
        max_value=100,
        required=False,
        help_text="If this is empty, cases are drawn at random. A good model is wrong too rarely to "
        "show who rejects wrong advice.",
    )
    samples = forms.BooleanField(
        label="Or the samples", required=False, help_text="Patients from a public data set on diabetes."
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
        classes = [(fields["data_set"].label_from_instance(each), each.classes) for each in ready]
        settings = DecisionSettings.model_validate(self.study.settings)
        count = self.study.items.count()
        self.initial = {
            "act_on": settings.act_on,
            "wrong_percent": settings.wrong_percent,
            "count": count or None,
        }
        namesakes = ready.filter(name=settings.data_set)
        in_use = list(namesakes.filter(pk=settings.data_set_id) if settings.data_set_id else namesakes)
        if len(in_use) == 1:
            self.initial["data_set"] = in_use[0].pk
        elif count:
            # As after an import, or in a colleague's study. Saving must not swap in other cases unasked.
            fields["data_set"].empty_label = f"Keep the study's own cases, from “{settings.data_set}”"
            fields["data_set"].required = False
            classes.append((fields["data_set"].empty_label, [settings.act_on]))
        groups = [(title, [(label, label) for label in labels]) for title, labels in classes]
        fields["act_on"].choices = [("", "Choose a class"), *groups]
        fields["act_on"].widget.attrs["data-group-of"] = "data_set"
        if self["samples"].data:
            fields["data_set"].required = fields["act_on"].required = False
        # Or a browser would ask for a data set even where the samples are ticked.
        self.use_required_attribute = False

    def save(self) -> None:
        if self.cleaned_data.pop("samples"):
            task_of(self.study).template.use_sample_material(self.cleaned_data["count"])
        elif self.cleaned_data["data_set"]:
            use_data_set(self.study, **self.cleaned_data)
        elif self.has_changed():
            raise InputError(
                "The data set of the study's own cases is not among yours, so they cannot be drawn again. "
                "Choose one that replaces them, or leave the other choices as they were."
            )
