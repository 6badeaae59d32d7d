from typing import Any

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect

from analysis.admin.power_form import PowerForm
from analysis.models import PowerPlan
from analysis.services import power
from explainee.errors import InputError
from studies.admin.pages import render_admin, researcher_of
from studies.admin.scoped import ScopedAdmin
from studies.services import jobs


@admin.register(PowerPlan)
class PowerPlanAdmin(ScopedAdmin):
    list_display = ["title", "overall_state", "created_at"]

    @admin.display(description="state")
    def overall_state(self, plan: PowerPlan) -> str:
        return plan.as_a_whole().state

    def get_queryset(self, request: HttpRequest) -> QuerySet[PowerPlan]:
        return super().get_queryset(request).filter(kind=power.PLAN).prefetch_related("parts")

    def add_view(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        form = PowerForm(
            researcher_of(request), request.POST or None, request.FILES or None, initial=request.GET.dict()
        )
        if form.is_valid():
            try:
                title, study = form.cleaned_data["title"], form.cleaned_data["study"]
                job = power.start(researcher_of(request), title, *form.plan(), study=study)
                return redirect("admin:analysis_powerplan_change", job.pk)
            except InputError as error:
                form.show_error(error)
        design, scales = form.groups()
        return render_admin(
            request, "analysis/power_form.html", "Plan a sample size", form=form, design=design, scales=scales
        )

    def change_view(self, request: HttpRequest, object_id: str, *args: Any, **kwargs: Any) -> HttpResponse:
        plan = get_object_or_404(
            self.get_queryset(request), pk=int(object_id) if object_id.isdecimal() else 0
        )
        if request.method == "POST":
            (jobs.retry if "retry" in request.POST else jobs.cancel)(plan)
            return redirect(plan)
        result = power.result_of(plan)
        files = {name: result.file_url(name) for name in ("power.svg", "power.csv", "plan.json") if result}
        return render_admin(
            request,
            "analysis/power.html",
            plan.title,
            job=plan.as_a_whole(),
            result=result and result.result,
            files=files,
            planned_study=plan.study,
            plot=files.get("power.svg"),
        )
