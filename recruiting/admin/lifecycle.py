"""Launching, pausing, resuming and closing a study."""

from hashlib import sha256
from typing import Any

from django import forms
from django.contrib import messages
from django.forms import model_to_dict
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_POST

from recruiting.admin.recruiting_form import FIELDS
from recruiting.recruiters.routes import recruitment_of, uses_platform
from recruiting.services import lifecycle, prices, recruiting
from studies.admin.lab import LabForm
from studies.admin.pages import render_page, researcher_of, study_page
from studies.forms import GuardedForm
from studies.models import Study
from studies.services import checks, consent
from studies.services.study_file import stream_study

ONLY_REHEARSED = (
    "This draft comes from simulated participants, so no person can take it. Rehearse it instead."
)


class LaunchForm(GuardedForm):
    """Launches what the researcher looked at, and nothing that was saved since."""

    confirmed_total = forms.IntegerField(required=False)

    def __init__(self, *args: Any, study: Study) -> None:
        super().__init__(*args)
        self.study = study

    def also_watched(self) -> dict[str, object]:
        offer = model_to_dict(recruitment_of(self.study), FIELDS[recruitment_of(self.study).route])
        digest = sha256()
        for piece in stream_study(self.study):
            digest.update(piece.encode())
        return {
            "the settings or the material": digest.hexdigest(),
            "the recruiting": offer,
            "the lab's details": consent.details_of(self.study),
        }


@study_page("launch")
def launch(request: HttpRequest, study: Study) -> HttpResponse:
    if not study.is_draft:
        return redirect(study)
    # Rehearsals and scripts launch such a draft, and bring simulated participants of their own.
    unfit = [ONLY_REHEARSED] if study.simulated else []
    if "ask_again" in request.POST:
        prices.forget(study)
        return redirect(study.page_url("launch"))
    price = prices.known_price(study) if uses_platform(study) else None
    is_asking = uses_platform(study) and price is None
    form = LaunchForm(request.POST if request.method == "POST" else None, study=study)
    check = lifecycle.check_launch(study, price)
    problems = check.problems + unfit
    if form.is_valid() and not problems and not is_asking:
        lifecycle.launch(
            study, researcher_of(request), confirmed_total=form.cleaned_data["confirmed_total"], price=price
        )
        messages.success(request, "The study is open.")
        return redirect(study)
    asks_for_lab = study.owner == request.user and checks.lacks_lab_details(study) and not study.simulated
    return render_page(
        request,
        study,
        "recruiting/launch.html",
        form=form,
        problems=[each for each in problems if not (asks_for_lab and each.startswith(checks.NO_LAB))],
        lab_form=LabForm() if asks_for_lab else None,
        check=check,
        confirmation=check.confirmation,
        price=price,
        is_asking=is_asking,
        extra_pay=recruiting.extra_pay(study),
    )


@study_page("pause")
@require_POST
def pause(request: HttpRequest, study: Study) -> HttpResponse:
    lifecycle.pause(study, researcher_of(request))
    return redirect(study)


@study_page("resume")
@require_POST
def resume(request: HttpRequest, study: Study) -> HttpResponse:
    lifecycle.resume(study, researcher_of(request))
    return redirect(study)


@study_page("close")
@require_POST
def close(request: HttpRequest, study: Study) -> HttpResponse:
    lifecycle.close(study, researcher_of(request))
    return redirect(study)
