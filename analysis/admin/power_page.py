"""A study's Power tab, which plans for a difference between its conditions."""

from typing import Any

from django import forms
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from analysis.admin.power_fields import NumbersField, PlanForm
from analysis.models import PowerPlan
from analysis.services import power, power_plans
from explainee.errors import InputError
from explainee.power.conditions.assumptions import Assumptions, Spreads
from explainee.power.conditions.plan import REPLICATES, ComparisonPlan
from paradigms.word_rating.biases import Biases
from studies.admin.pages import render_page, researcher_of, study_page
from studies.models import Study

OWN_SETTINGS = ("first", "second", "differences", "trials")


class ComparisonForm(PlanForm):
    first = forms.ChoiceField(label="Compare")
    second = forms.ChoiceField(label="With")
    differences = NumbersField(label="Differences worth finding")
    level = forms.FloatField(label="Level in the first", help_text="From 0 to 1.")
    trials = forms.IntegerField(label="Trials", required=False)

    field_order = ["first", "second", "differences", "level", "participants", "trials"]

    def __init__(self, study: Study, measure: Assumptions, data: Any) -> None:
        initial = power_plans.usual_settings(study, measure) | dict(measure.spreads)
        super().__init__(data, initial=initial | {"level": measure.level, "replicates": REPLICATES})
        self.study = study
        self.measure = measure
        fields: Any = self.fields
        choices = [each for each in study.condition_labels.items() if each[0] not in measure.left_out_in]
        fields["first"].choices = fields["second"].choices = choices
        fields["differences"].help_text = (
            "The smallest differences that you want to detect, up to six. "
            f"Each is the second condition minus the first. {measure.unit}"
        )
        fields["trials"].help_text = (
            "In a task, for all of a participant's conditions together. By default, the study's "
            f"{len(measure.stages[-1].counted)}."
        )
        if measure.level is None:
            del fields["level"]
        for name in measure.spread_names:
            fields[name] = forms.FloatField(label=Spreads.model_fields[name].title)

    def sections(self) -> tuple[list[forms.BoundField], list[forms.BoundField]]:
        """The design's fields, and the standard deviations."""
        spreads = [self[name] for name in self.measure.spread_names]
        return [field for field in self if field not in spreads], spreads

    def plan(self) -> ComparisonPlan:
        data = self.cleaned_data
        return power_plans.comparison_plan(
            self.study,
            self.measure,
            spreads={name: data[name] for name in self.measure.spread_names},
            level=data.get("level"),
            **{name: data[name] for name in OWN_SETTINGS},
            **self.shared_settings(),
        )


@study_page("power", tab="Power")
def power_page(request: HttpRequest, study: Study) -> HttpResponse:
    context: dict[str, Any] = {
        "plans": PowerPlan.objects.filter(study=study, kind=power.PLAN),
        "has_biases": study.kind == Biases.kind,
    }
    try:
        measures = power_plans.measures_of(study)
    except InputError as error:
        return render_page(request, study, "analysis/power_page.html", obstacle=str(error), **context)
    measure = measures.get(request.GET.get("measure", "")) or next(iter(measures.values()))
    form = ComparisonForm(study, measure, request.POST if request.method == "POST" else None)
    if form.is_valid():
        try:
            job = power.start(researcher_of(request), f"Power: {measure.label}", form.plan(), study=study)
            return redirect("admin:analysis_powerplan_change", job.pk)
        except InputError as error:
            form.show_error(error)
    design, spreads = form.sections()
    context |= {"form": form, "design": design, "spreads": spreads, "measures": measures.values()}
    context["warning"] = power_plans.primary_outcome_warning(study, measures)
    return render_page(request, study, "analysis/power_page.html", **context)
