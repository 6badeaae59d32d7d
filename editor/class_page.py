"""The page on which a researcher names and matches the items' classes, and hides fields of records."""

from collections import Counter
from typing import Any, cast

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from explainee.errors import InputError
from explainee.items.case import MAX_LABEL_CHARACTERS
from explainee.wording import counted
from paradigms.cases.choices import change_classes
from paradigms.cases.task import CaseTask
from studies.admin.pages import render_page, researcher_of, study_page
from studies.forms import MaterialForm
from studies.models import Study
from studies.registry import task_of
from studies.services.class_names import class_name, describe_classes
from studies.services.items import classes_of


class ClassesForm(MaterialForm):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.task = task = cast(CaseTask, task_of(self.study))
        self.classes = {f"class_{number}": value for number, value in enumerate(classes_of(task))}
        items = [task.classes(item) for item in task.outline]
        self.summary = describe_classes(self.study, items)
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
        if task.likely_synonyms:
            self.fields["distinct"] = forms.BooleanField(
                label="These classes differ",
                required=False,
                help_text="Tick this if each name above really is a class of its own.",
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
        change_classes(self.study, names, data.get("distinct"), shown)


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
