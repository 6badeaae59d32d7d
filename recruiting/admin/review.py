"""The Review tab: the platform's submissions beside our own records, and decisions on many at once."""

from typing import Any

from django import forms
from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import Prefetch
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from explainee.errors import InputError
from recruiting.recruiters.platform import Ground
from recruiting.recruiters.routes import recruiter_of, recruitment_of, uses_platform
from recruiting.services import recruiting, review
from recruiting.services.spending import places_awaiting_decision
from studies.admin.pages import render_page, researcher_of, study_page
from studies.models import Payment, Study

GROUNDS = {
    Ground.NO_DATA.value: "We hold no complete answers",
    Ground.FAILED_CHECKS.value: "Failed attention checks",
    Ground.TOO_FAST.value: "Three standard deviations too fast",
    Ground.LOW_EFFORT.value: "Plainly no effort",
}
MOST_REASONS_SHOWN = 10


class DecisionForm(forms.Form):
    ground = forms.ChoiceField(
        choices={"": "Choose one"} | GROUNDS,
        required=False,
        label="Ground for rejecting",
        help_text="It is checked against our records.",
    )
    message = forms.CharField(
        required=False,
        max_length=2000,
        widget=forms.Textarea({"rows": 3}),
        help_text="The participant reads this. For a rejection, Prolific needs at least 100 characters.",
    )


def chosen_ids(request: HttpRequest, name: str) -> list[int]:
    ids = [int(value) for value in request.POST.getlist(name) if value.isdecimal() and len(value) < 18]
    if not ids:
        raise InputError("Tick at least one row first.")
    return ids


def report(request: HttpRequest, outcome: review.Outcome, done: str) -> None:
    if outcome.done:
        messages.success(request, f"{done}: {outcome.done}.")
    if outcome.skipped:
        more = "; …" if len(outcome.skipped) > MOST_REASONS_SHOWN else "."
        reasons = "; ".join(outcome.skipped[:MOST_REASONS_SHOWN])
        messages.warning(request, f"{len(outcome.skipped)} left as they were. {reasons}{more}")


@study_page("review", tab="Review", when=lambda study: not study.is_draft and uses_platform(study))
def review_page(request: HttpRequest, study: Study) -> HttpResponse:
    action = request.POST.get("action")
    form = DecisionForm(request.POST if action in ("approve", "reject", "return") else None)
    if form.is_valid():
        try:
            _decide(request, study, action, form.cleaned_data)
        except InputError as error:
            form.add_error(None, str(error))
        else:
            return redirect(request.get_full_path())
    recruitment, undecided = recruitment_of(study), review.undecided(study)
    shown = study.submissions.all() if request.GET.get("show") == "all" else undecided
    # Posted, so that the id stays out of addresses and logs.
    if sought := request.POST.get("platform_id", "").replace("\0", "").strip():
        shown = study.submissions.filter(platform_id=sought)
    rewards = Payment.objects.filter(purpose=Payment.FOR_TAKING_PART).exclude(state=Payment.State.CANCELLED)
    shown = shown.select_related("participant").prefetch_related(Prefetch("payments", rewards, "rewards"))
    rows = Paginator(shown, 200).get_page(request.GET.get("page"))
    return render_page(
        request,
        study,
        "recruiting/review.html",
        rows=rows,
        lines=[(submission, review.findings(submission, recruitment)) for submission in rows],
        ticked=request.POST.getlist("submission"),
        sought=bool(sought),
        form=form,
        recruitment=recruitment,
        problems=recruiting.running_problems(study),
        awaiting_decision=places_awaiting_decision(study),
        recruiter=recruiter_of(study),
        undecided=undecided.count(),
        places=sum(study.postings.values_list("remote_places", flat=True)),
    )


def _decide(request: HttpRequest, study: Study, action: str | None, values: dict[str, Any]) -> None:
    ids = chosen_ids(request, "submission")
    if action == "approve":
        report(request, review.approve(study, ids, researcher_of(request)), "Approved")
    elif action == "return":
        report(
            request,
            review.request_return(study, ids, researcher_of(request), values["message"]),
            "Asked to return",
        )
    elif values["ground"]:
        outcome = review.reject(
            study, ids, researcher_of(request), Ground(values["ground"]), values["message"]
        )
        report(request, outcome, "Rejected")
    else:
        raise InputError("A rejection needs a ground.")
