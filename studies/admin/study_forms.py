"""The forms that create and edit a study."""

from typing import Any, cast

from django import forms
from django.conf import settings
from django.contrib.auth.models import User
from django.db.models import Q
from django.utils.timezone import localtime

from explainee.errors import InputError
from studies.admin.stage_fields import RULES, TEXTS, stage_fields
from studies.admin.uploads import SourceField
from studies.forms import GuardedModelForm
from studies.models import Study, visible_to
from studies.phrases import LANGUAGE_NAMES, language_name
from studies.registry import TEMPLATES, task_of
from studies.services import checks, consent, drafts, items, plans

SECTIONS = {
    "Study": [
        "seen",
        "title",
        "public_title",
        "language",
        "text_language",
        "places",
        "conditions",
        "within_subjects",
        "seed",
    ],
    TEXTS: [],
    RULES: ["max_failed_traps", "min_median_seconds", "max_same_answer_percent", "idle_minutes"],
    "People": ["excluded_studies", "shared_with"],
}
# A changed consent text becomes a new version; each participant keeps the one that they agreed to.
OPEN_AFTER_LAUNCH = ("seen", "title", "public_title", "consent", "shared_with")


class NewStudyForm(forms.Form):
    template = forms.ChoiceField(choices=lambda: [(name, name) for name in TEMPLATES])
    title = forms.CharField(
        max_length=120,
        required=False,
        help_text="Optional. Participants see it, unless you give them another under Settings.",
    )
    language = forms.ChoiceField(
        choices=[("", "The template's own"), *settings.LANGUAGES],
        required=False,
        help_text="The language that participants read. The translations are model-written: have a "
        "speaker read them.",
    )


class ImportForm(forms.Form):
    file = SourceField(help_text="A study file, as the Export page of any study gives it.")


class StudyForm(GuardedModelForm):
    conditions = forms.MultipleChoiceField(widget=forms.CheckboxSelectMultiple)

    class Meta:
        model = Study
        fields = [name for names in SECTIONS.values() for name in names if name not in ("seen", "conditions")]
        widgets = dict.fromkeys(["excluded_studies", "shared_with"], forms.CheckboxSelectMultiple)

    def __init__(self, data: Any = None, *, instance: Study, user: User) -> None:
        super().__init__(data, instance=instance)
        self.task = task_of(instance)
        self._offer_conditions()
        self._offer_people(user)
        for name in ("language", "text_language"):
            field = self.fields[name]
            choices = LANGUAGE_NAMES | {self.initial[name]: language_name(self.initial[name])}
            field.widget = forms.Select(choices=choices.items())
        self.stage_fields = list(stage_fields(self.task))
        for each in self.stage_fields:
            self.fields[each.name] = each.field
            self.initial[each.name] = getattr(each.part, each.attribute)
        for name, field in self.fields.items():
            field.disabled = field.disabled or (not instance.is_draft and name not in OPEN_AFTER_LAUNCH)

    def _offer_conditions(self) -> None:
        """The study's own, and those that its task or its items offer."""
        study = self.instance
        own = study.condition_labels
        names = set(items.offered_explanations(self.task)) if study.is_draft else set()
        presets = [
            each
            for each in self.task.template.presets
            if not names or not each.source or each.source.explanation in names
        ]
        offers = [] if study.factors or not study.is_draft else presets or items.offered_conditions(self.task)
        labels = {label.casefold() for label in own.values()}
        offers = [each for each in offers if each.key in own or each.label.casefold() not in labels]
        self.offered_conditions = {condition.key: condition for condition in [*offers, *study.conditions]}
        field: Any = self.fields["conditions"]
        field.choices = [(key, condition.label) for key, condition in self.offered_conditions.items()]
        field.disabled = bool(study.factors)
        field.help_text = "Their displays, more conditions and crossed factors are under Design."
        self.initial["conditions"] = list(own)

    def _offer_people(self, user: User) -> None:
        study, fields = self.instance, cast(dict[str, Any], self.fields)
        earlier = visible_to(user, Study).filter(simulated=False).exclude(pk=study.pk).defer("settings")
        # Those that a colleague chose stay chosen, though this researcher cannot see them.
        self.unseen = list(study.excluded_studies.exclude(pk__in=earlier))
        self.initial["excluded_studies"] = list(study.excluded_studies.filter(pk__in=earlier))
        fields["excluded_studies"].queryset = earlier
        # Clones share a title.
        fields["excluded_studies"].label_from_instance = lambda study: (
            f"{study} ({study.template}, {study.state}, made {localtime(study.created_at):%d %b %Y, %H:%M})"
        )
        # A colleague whose account is switched off for now stays on the list, so that a save keeps them.
        offered = Q(is_active=True) | Q(pk__in=study.shared_with.all())
        fields["shared_with"].queryset = User.objects.filter(offered).exclude(pk=study.owner_id)

    def also_watched(self) -> dict[str, object]:
        return {"the study's state (now launched)": self.instance.is_draft}

    def sections(self) -> list[tuple[str, list[forms.BoundField]]]:
        sections = []
        for title, names in SECTIONS.items():
            of_stages = [each.name for each in self.stage_fields if each.section == title]
            sections.append((title, [self[name] for name in [*of_stages, *names]]))
        return sections

    def clean_consent(self) -> str:
        # After the launch, what is saved here is live at once.
        text = self.cleaned_data["consent"]
        is_new = text.splitlines() != self.initial["consent"].strip().splitlines()
        blanks = checks.unfilled_blanks(consent.filled(text, self.instance.lab_details))
        if is_new and blanks and not self.instance.is_draft:
            raise forms.ValidationError(blanks)
        return text

    def full_clean(self) -> None:
        # Cleaning puts the form's values into the instance.
        with drafts.keeping_texts_in_step(self.instance):
            super().full_clean()

    def clean(self) -> dict[str, Any]:
        data = self.cleaned_data
        for each in self.stage_fields:
            if each.name in data and not each.field.disabled:
                setattr(each.part, each.attribute, data[each.name])
        for question, placeholder in self.task.template.required_placeholders.items():
            if placeholder not in data.get(f"question.{question}", placeholder):
                self.add_error(f"question.{question}", f"The text must contain {placeholder}.")
        # The order of the conditions decides who sees what, so an untouched list keeps its own.
        if set(data.get("conditions", ())) not in (set(), set(self.initial["conditions"])):
            self.instance.conditions = [
                self.offered_conditions[key] for key in dict.fromkeys(data["conditions"])
            ]
            try:
                plans.check_plan(self.task)
            except InputError as error:
                self.add_error("conditions", str(error))
        data["excluded_studies"] = [*data.get("excluded_studies", []), *self.unseen]
        return data
