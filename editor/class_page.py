"""The page on which a researcher names and matches the items' classes, and hides fields of records."""

from collections import Counter
from typing import Any, cast

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from explainee.design.explanations import Parts
from explainee.design.questions import MAX_OPTIONS
from explainee.errors import InputError
from explainee.items.values import MAX_LABEL_CHARACTERS
from explainee.wording import counted
from paradigms.cases.choices import change_classes
from paradigms.cases.task import CaseTask
from paradigms.cases.template import CaseTemplate
from studies.admin.pages import render_page, researcher_of, study_page
from studies.forms import MaterialForm
from studies.models import Study
from studies.registry import task_of
from studies.services.class_names import class_name, describe_items
from studies.services.items import classes_of


class ClassesForm(MaterialForm):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.task = task = cast(CaseTask, task_of(self.study))
        self.classes = {} if task.has_open_answers else _numbered("class", classes_of(task))
        self.headings = _numbered("heading", task.headings)
        items = [task.classes(item) for item in task.outline]
        self.summary = describe_items(task, task.outline)
        truths, predictions = (
            Counter(each.truth for each in items),
            Counter(each.prediction for each in items),
        )
        for name, value in self.classes.items():
            self.fields[name] = forms.CharField(
                label=f"Name of “{value}”",
                initial=class_name(self.study, value),
                max_length=MAX_LABEL_CHARACTERS,
                help_text=(
                    f"It is the true class of {counted(truths[value], 'item')}, and the prediction for "
                    f"{counted(predictions[value], 'item')}."
                ),
            )
        stages = self.study.stages
        if stages.has_typed_answers or (stages.class_questions and any(map(task.has_classes, task.outline))):
            self.fields["typed"] = forms.BooleanField(
                label="People type their answers",
                required=False,
                initial=stages.has_typed_answers,
                help_text="For open questions. Otherwise every class is a button.",
            )
        self.are_buttons_in_doubt = cast(CaseTemplate, task.template).offers_open_answers_as_buttons
        if task.likely_synonyms or self.are_buttons_in_doubt:
            self.fields["distinct"] = forms.BooleanField(
                label="These classes differ",
                required=False,
                help_text="Tick this if each name really is a class of its own.",
            )
        for name, heading in self.headings.items():
            self.fields[name] = forms.CharField(
                label=f"Heading of “{heading}”",
                initial=task.settings.headings.get(heading, heading),
                max_length=MAX_LABEL_CHARACTERS,
                required=False,
            )
        if any(isinstance(item.data.input, Parts) for item in task.outline):
            self.fields["side_by_side"] = forms.BooleanField(
                label="Show an input's parts side by side", required=False, initial=task.settings.side_by_side
            )
        if names := task.field_names:
            hidden = [*task.settings.hidden_fields, *task.revealing_fields(task.outline)]
            self.fields["shown"] = forms.MultipleChoiceField(
                label="Fields that participants see",
                choices=[(name, name) for name in names],
                initial=[name for name in names if name not in hidden],
                widget=forms.CheckboxSelectMultiple,
                help_text="A field that gives the answer away is hidden until you tick it.",
            )

    def save(self) -> None:
        data = self.cleaned_data
        names = {value: data[name] for name, value in self.classes.items()}
        was_shown = self.fields["shown"].initial if "shown" in self.fields else []
        shown = {
            name: name in data["shown"]
            for name in self.task.field_names
            if not (name in was_shown and name in data["shown"])
        }
        headings = {heading: data[name] for name, heading in self.headings.items()}
        choices = {name: data.get(name) for name in ("distinct", "typed", "side_by_side")}
        change_classes(self.study, names, shown=shown, headings=headings, **choices)


def _numbered(prefix: str, values: list[str]) -> dict[str, str]:
    """Return the values by the names of their fields. A form with more than a hundred helps nobody."""
    return {f"{prefix}_{number}": value for number, value in enumerate(values[:MAX_OPTIONS])}


@study_page("classes", when=lambda study: study.is_draft and task_of(study).template.hides_the_model)
def choose_classes(request: HttpRequest, study: Study) -> HttpResponse:
    form = ClassesForm(request.POST or None, study=study, user=researcher_of(request))
    if form.is_valid():
        try:
            form.save()
        except InputError as error:
            form.add_error(None, str(error))
        else:
            messages.success(request, "The classes and fields were saved.")
            return redirect(study.page_url("classes"))
    return render_page(request, study, "editor/classes.html", form=form)
