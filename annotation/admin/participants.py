"""A study's participants and their comments."""

from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import Count, Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_POST

from annotation.models import Trial
from annotation.services import erasure
from annotation.services.rendering import trial_html
from explainee.errors import InputError
from studies.admin.pages import render_page, researcher_of, study_page
from studies.models import Participant, Study
from studies.registry import task_of
from studies.services import seats

FILTERS = {
    "all": Q(),
    "usable": Q(status=Participant.Status.COMPLETED, exclusion_reason=""),
    "working": Q(status=Participant.Status.ACTIVE),
    "excluded": ~Q(exclusion_reason=""),
    "flagged": ~Q(flags=[]),
}


def launched(study: Study) -> bool:
    return not study.is_draft


@study_page("participants", tab="Participants", when=launched)
def participants(request: HttpRequest, study: Study) -> HttpResponse:
    people = study.participants.counted()
    if request.method == "POST":
        _exclude_or_reinstate(request, list(people.filter(pseudonym__in=request.POST.getlist("participant"))))
        return redirect(request.get_full_path())
    shown = request.GET.get("show", "all")
    people = people.filter(FILTERS.get(shown, Q()))
    if wanted := request.GET.get("q", "").strip():
        people = people.known_as(wanted)
    rows = Paginator(people, 100).get_page(request.GET.get("page"))
    answered = Trial.objects.filter(participant__in=list(rows), answered_at__isnull=False)
    counts = dict(answered.values_list("participant").annotate(Count("pk")))
    table = [(participant, counts.get(participant.pk, 0)) for participant in rows]
    context = {"rows": rows, "table": table, "filters": FILTERS, "shown": shown, "wanted": wanted}
    return render_page(
        request, study, "annotation/participants.html", categories=seats.EXCLUSION_CATEGORIES, **context
    )


def _exclude_or_reinstate(request: HttpRequest, chosen: list[Participant]) -> None:
    if not chosen:
        raise InputError("Tick the participants first.")
    if "reinstate" in request.POST:
        changed = sum(seats.reinstate(participant, researcher_of(request)) for participant in chosen)
        done, why_not = (
            "taken back into",
            "not excluded, without data, or rejected or returned on the platform",
        )
    else:
        note, category = request.POST.get("reason", ""), request.POST.get("category", seats.BY_RESEARCHER)
        changed = sum(seats.exclude(each, note, researcher_of(request), category) for each in chosen)
        done, why_not = "excluded from", "without data"
    if changed:
        messages.success(request, f"{changed} {done} the data. Their pay is not affected.")
    if changed < len(chosen):
        messages.warning(request, f"{len(chosen) - changed} left as they were: {why_not}.")


@study_page("erase", when=launched)
@require_POST
def erase(request: HttpRequest, study: Study) -> HttpResponse:
    try:
        participant = erasure.erase(study, request.POST.get("identifier", ""), researcher_of(request))
    except InputError as error:
        messages.error(request, str(error))
    else:
        messages.success(request, f"The answers, comments and platform id of {participant} are erased.")
    return redirect(study.page_url("participants"))


@study_page("comments", tab="Comments", when=launched)
def comments(request: HttpRequest, study: Study) -> HttpResponse:
    task = task_of(study)
    trials = Trial.objects.filter(participant__in=study.participants.counted(), comment__gt="")
    rows = Paginator(trials.select_related("participant").order_by("-answered_at"), 30).get_page(
        request.GET.get("page")
    )
    table = [(trial, trial_html(task, trial)) for trial in rows]
    return render_page(request, study, "annotation/comments.html", rows=rows, table=table, task=task)
