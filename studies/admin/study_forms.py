"""The forms that create and edit a study."""

from typing import Any

from django import forms
from django.contrib.auth.models import User
from django.utils.html import format_html
from django.utils.timezone import localtime

from studies.admin.uploads import SourceField
from studies.kinds import TEMPLATES, kind_of
from studies.models import Study, visible_to

MAX_WORDING_CHARACTERS = 1000
WORDING = "wording_"

SECTIONS = {
    "Study": ["title", "language", "places", "conditions", "within_subjects", "seed"],
    "Texts": ["consent", "instructions", WORDING, "debrief"],
    "Quality rules": [
        *("traps", "max_failed_traps", "min_median_seconds", "max_same_answer_percent"),
        *("screens_colour_vision", "min_window_width", "idle_minutes"),
    ],
    "People": ["excluded_studies", "shared_with"],
}
# A changed consent text becomes a new version; each participant keeps the one that they agreed to.
OPEN_AFTER_LAUNCH = ("title", "consent", "shared_with")


class NewStudyForm(forms.Form):
    template = forms.ChoiceField(widget=forms.RadioSelect, initial="sentiment-en")
    title = forms.CharField(
        max_length=120, required=False, help_text="Participants see it. You can change it later."
    )

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["template"].choices = [  # type: ignore[attr-defined]
            (name, format_html("<strong>{}</strong> {}", name, template.summary))
            for name, template in TEMPLATES.items()
        ]


class ImportForm(forms.Form):
    file = SourceField(help_text="A study file, as the Export page of any study gives it.")


class StudyForm(forms.ModelForm):
    conditions = forms.MultipleChoiceField(widget=forms.CheckboxSelectMultiple)

    class Meta:
        model = Study
        fields = [name for names in SECTIONS.values() for name in names if name != WORDING]
        widgets = dict.fromkeys(["excluded_studies", "shared_with"], forms.CheckboxSelectMultiple)

    def __init__(self, data: Any = None, *, instance: Study, user: Any) -> None:
        super().__init__(data, instance=instance)
        fields: dict[str, Any] = self.fields
        self.kind = kind_of(instance)
        fields["conditions"].choices = list(self.kind.conditions.items())
        earlier = visible_to(user, Study).filter(simulated=False).exclude(pk=instance.pk)
        # Those that a colleague chose stay chosen, though this researcher cannot see them.
        self.unseen = list(instance.excluded_studies.exclude(pk__in=earlier))
        fields["excluded_studies"].queryset = earlier
        # Clones and follow-ups share a title.
        fields["excluded_studies"].label_from_instance = lambda study: (
            f"{study} ({study.template}, {study.state}, made {localtime(study.created_at):%d %b %Y, %H:%M})"
        )
        fields["shared_with"].queryset = User.objects.filter(is_active=True).exclude(pk=instance.owner_id)
        for name, wording in self.kind.wording.items():
            fields[WORDING + name] = forms.CharField(
                label=wording.label,
                help_text=wording.help,
                initial=instance.wording.get(name),
                max_length=MAX_WORDING_CHARACTERS,
            )
        for name, field in fields.items():
            field.disabled = not instance.is_draft and name not in OPEN_AFTER_LAUNCH

    def sections(self) -> list[tuple[str, list[forms.BoundField]]]:
        return [
            (title, [self[name] for prefix in prefixes for name in self.fields if name.startswith(prefix)])
            for title, prefixes in SECTIONS.items()
        ]

    def clean(self) -> dict[str, Any]:
        data = self.cleaned_data
        for name, wording in self.kind.wording.items():
            if WORDING + name in data and (problem := wording.problem(data[WORDING + name])):
                self.add_error(WORDING + name, problem)
        self.instance.wording = {name: data.get(WORDING + name, "") for name in self.kind.wording}
        data["excluded_studies"] = [*data.get("excluded_studies", []), *self.unseen]
        return data
