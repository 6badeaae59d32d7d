"""An uploaded file of items, as it is understood, before anything depends on it, and one item's preview."""

from contextlib import suppress
from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from editor.preview import item_preview_html
from explainee.design.stages import EXAMPLE_ITEMS
from explainee.errors import InputError
from explainee.files import Source
from explainee.items.options import UnusableOptions
from explainee.items.reading import ROLES, CaseFile, describe_table, read_cases
from explainee.wording import counted
from paradigms.cases.blocks import input_blocks, plain_text
from paradigms.cases.data import CasesSettings
from paradigms.cases.template import CaseTemplate
from studies.admin.pages import render_page, study_page
from studies.admin.uploads import EncodingField
from studies.forms import GuardedForm
from studies.models import PendingItems, Study
from studies.registry import task_of
from studies.services import items

ADD, REPLACE = "add explanations", "replace explanations"
CASES_SHOWN = 5


class UnderstandingForm(GuardedForm):
    use = forms.ChoiceField(label="Use them as", required=False)
    encoding = EncodingField()
    leave_out = forms.BooleanField(
        label="Leave out the items whose options cannot be offered", required=False
    )

    def __init__(self, data: Any, *, study: Study, pending: PendingItems) -> None:
        super().__init__(data)
        self.study = study
        self.pending = pending
        self.source = Source(pending.name, bytes(pending.content))
        self.encoding_problem = ""
        self.quantities = task_of(study).template.reads_quantities
        try:
            chosen = self.source.with_encoding(self["encoding"].value())
            self.table = describe_table(chosen, quantities=self.quantities)
            self.source = chosen
        except InputError as error:
            self.table, self.encoding_problem = (
                describe_table(self.source, quantities=self.quantities),
                str(error),
            )
        choices = [("", "All the study's items, each for the stage that it names")]
        choices += [(stage, f"The items for “{stage}” only") for stage in items.stages_of(study)]
        if study.items.exists():
            choices.append((ADD, "More explanations for the study's items of the same ids"))
            choices.append((REPLACE, "The same, and replace explanations that have the same names"))
        use: Any = self.fields["use"]
        use.choices = choices
        for number, header in enumerate(self.table.headers if self.table else []):
            field = forms.ChoiceField(
                label=header, choices=ROLES.items(), initial=self.table and self.table.roles[header]
            )
            field.widget.attrs["aria-label"] = header
            self.fields[f"column_{number}"] = field
        self.initial["use"] = items.stage_in_name(study, pending.name)
        if self.initial["use"] == EXAMPLE_ITEMS and not study.items.exists():
            # A first file called example.csv is an example of a file, and not the instructions' example.
            self.initial["use"] = ""
        with suppress(InputError):
            if self.initial["use"] and any(
                case.stage for case in read_cases(self.source, leave_out=True).cases
            ):
                self.initial["use"] = ""

    def also_watched(self) -> dict[str, object]:
        return {
            "the file": self.pending.pk,
            "the material": self.study.items.values_list("pk", flat=True).first(),
        }

    def clean_encoding(self) -> str:
        if self.encoding_problem:
            raise forms.ValidationError(self.encoding_problem)
        return self.cleaned_data["encoding"]

    def columns(self) -> list[forms.BoundField]:
        return [field for field in self if field.name.startswith("column_")]

    def read(self) -> CaseFile:
        roles = {str(field.label): field.value() for field in self.columns()}
        leave_out = bool(self["leave_out"].value())
        return read_cases(
            self.source, roles if self.table else None, quantities=self.quantities, leave_out=leave_out
        )


@study_page("items", when=lambda study: study.is_draft)
def understand(request: HttpRequest, study: Study) -> HttpResponse:
    if (pending := PendingItems.objects.filter(study=study).first()) is None:
        return redirect(study.page_url("material"))
    try:
        form = UnderstandingForm(request.POST or None, study=study, pending=pending)
    except InputError as error:
        messages.error(request, str(error))
        return redirect(study.page_url("material"))
    read, problem, can_leave_out = None, "", bool(form["leave_out"].value())
    try:
        if not form.is_bound or form.is_valid():
            read = form.read()
        if read and form.is_bound and "look" not in request.POST:
            _use(request, study, read, form.source.file_name, form.cleaned_data["use"])
            pending.delete()
            task = task_of(study)
            needs_matching = isinstance(task.template, CaseTemplate) and (
                task.template.task.likely_synonyms or task.template.offers_open_answers_as_buttons
            )
            return redirect(study.page_url("classes" if needs_matching else "material"))
    except InputError as error:
        problem, can_leave_out = str(error), can_leave_out or isinstance(error, UnusableOptions)
    cases = read.cases[:CASES_SHOWN] if read else []
    first = [(case, plain_text(input_blocks(CasesSettings(), case))) for case in cases]
    return render_page(
        request,
        study,
        "editor/items.html",
        form=form,
        read=read,
        first=first,
        problem=problem,
        can_leave_out=can_leave_out,
    )


@study_page("item", when=lambda study: study.is_draft)
def one_item(request: HttpRequest, study: Study) -> HttpResponse:
    name = request.GET.get("name", "").replace("\0", "")
    preview = item_preview_html(study, name)
    return render_page(request, study, "editor/item.html", item=study.items.get(name=name), preview=preview)


def _use(request: HttpRequest, study: Study, read: CaseFile, name: str, use: str) -> None:
    if use in (ADD, REPLACE):
        notes = items.add_explanations(study, read.cases, replace=use == REPLACE)
    else:
        notes = items.use_cases(study, read.cases, f"the file “{name}”", use)
    conditions = ", ".join(study.condition_labels.values())
    messages.success(
        request,
        f"The study now has {counted(study.items.count(), 'item')}. Its conditions are: {conditions}.",
    )
    for note in notes:
        messages.warning(request, note)
