"""A decision study's own tabs."""

from decimal import Decimal

from django import forms
from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from justification.services import reports, returns
from recruiting.services.spending import currency_of
from studies.admin.pages import render_page, study_page
from studies.models import Study
from studies.money import to_minor


class BonusForm(forms.Form):
    places = forms.IntegerField(
        label="Top ranks",
        min_value=1,
        initial=2,
        help_text="Everyone who ties for the last of them gets it too.",
    )
    amount = forms.DecimalField(min_value=Decimal("0.01"), max_digits=7, decimal_places=2)


def _is_running(study: Study) -> bool:
    return study.kind == "decision" and not study.is_draft


@study_page("decisions", tab="Results", position=60, when=_is_running)
def results(request: HttpRequest, study: Study) -> HttpResponse:
    if request.method == "POST":
        return redirect(reports.start_report(study, request.user))
    usable = study.participants.usable().count()
    jobs = study.jobs.filter(kind=reports.KIND)[:20]
    return render_page(request, study, "justification/results.html", usable=usable, jobs=jobs)


@study_page("returns", tab="Ranking", position=65, when=_is_running)
def ranking(request: HttpRequest, study: Study) -> HttpResponse:
    form = BonusForm(request.POST or None)
    form.fields["amount"].label = f"Bonus each ({currency_of(study)})"
    if form.is_valid():
        amount = to_minor(str(form.cleaned_data["amount"]))
        count = returns.propose_top_bonuses(study, form.cleaned_data["places"], amount, request.user)
        messages.success(request, f"Bonuses proposed: {count}. Nothing is paid until you confirm.")
        return redirect(study.page_url("pay"))
    rows = Paginator(returns.ranking(study), 50).get_page(request.GET.get("page"))
    return render_page(request, study, "justification/ranking.html", form=form, rows=rows)
