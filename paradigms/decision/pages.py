"""A decision study's own tab."""

from decimal import Decimal

from django import forms
from django.contrib import messages
from django.core.paginator import Paginator
from django.core.validators import MinValueValidator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from paradigms.decision import returns
from paradigms.decision.template import Decision
from recruiting.admin.recruiting_form import MoneyField
from recruiting.services.bonuses import LARGEST_BONUS
from recruiting.services.spending import currency_of
from studies.admin.pages import render_page, researcher_of, study_page
from studies.models import Study


class BonusForm(forms.Form):
    places = forms.IntegerField(
        label="Top ranks",
        min_value=1,
        initial=2,
        help_text="Everyone who ties for the last of them gets it too.",
    )
    amount = MoneyField(most=LARGEST_BONUS, validators=[MinValueValidator(Decimal("0.01"))])


def _is_running(study: Study) -> bool:
    return study.kind == Decision.kind and not study.is_draft


@study_page("returns", tab="Ranking", when=_is_running)
def ranking(request: HttpRequest, study: Study) -> HttpResponse:
    form = BonusForm(request.POST or None)
    form.fields["amount"].label = f"Bonus each ({currency_of(study)})"
    if form.is_valid():
        count = returns.propose_top_bonuses(
            study, form.cleaned_data["places"], form.cleaned_data["amount"], researcher_of(request)
        )
        messages.success(request, f"Bonuses proposed: {count}. Nothing is paid until you confirm.")
        return redirect(study.page_url("pay"))
    rows = Paginator(returns.ranking(study), 50).get_page(request.GET.get("page"))
    return render_page(request, study, "paradigms/ranking.html", form=form, rows=rows)
